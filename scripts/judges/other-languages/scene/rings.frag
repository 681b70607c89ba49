#version 330
uniform sampler2D paint;
layout(std140) uniform Rings { vec3 tints[2]; mat2 weave; float haze; };
in vec3 normal;
in vec2 uv;
flat in int ring;
out vec4 colour;

void main() {
    float light = 0.25 + 0.75 * max(dot(normalize(normal), normalize(vec3(0.3, 0.8, 0.6))), 0.0);
    vec3 base = mix(tints[ring], textureLod(paint, uv + 0.1 * weave * uv, 0.0).rgb, 0.5);
    if (!gl_FrontFacing) base = vec3(1.0, 0.1, 0.1);
    if (mod(gl_FragCoord.y, 16.0) < 3.0 && gl_FragCoord.x < 40.0) discard;
    // Each of these tells up from down.
    float height = gl_FragCoord.y / 128.0, slope = 20.0 * dFdy(gl_FragCoord.y * 0.01);
    colour = vec4(base * light + haze * vec3(0.0, 0.2 * height, slope), gl_FragCoord.z + gl_FragCoord.w);
}
