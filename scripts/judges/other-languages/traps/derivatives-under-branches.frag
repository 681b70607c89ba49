#version 330
// Every pixel of a quad takes one side, which Tint cannot know.
uniform sampler2D map;
in vec2 uv;
out vec4 colour;
void main() {
    vec2 p = gl_FragCoord.xy * mat2(0.02, 0.003, -0.004, 0.01);
    colour = vec4(uv, 0.0, 1.0);
    if (gl_FragCoord.x < 6.0) return;
    if (gl_FragCoord.y > 16.0) colour += texture(map, p) + vec4(dFdx(p), dFdy(p)) * 50.0;
    else colour.xy += fwidth(p) * 50.0;
    if (gl_FragCoord.y > 28.0) discard;
    for (int i = 0; i < int(gl_FragCoord.x) / 8; i++) colour += texture(map, p + float(i) * 0.1);
}
