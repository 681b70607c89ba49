#version 300 es
// options: --gpu adreno --tolerance 0.004 --range *=0..1
// The blend runs at mediump. The coordinate, the alpha test, the normal and the highlight stay highp.
precision highp float;
uniform highp sampler2D albedo;
uniform vec3 tint, fog, light;
uniform vec2 scale;
in vec2 uv;
in vec3 normal, paint;
in float haze;
out vec4 colour;

void main()
{
    vec4 texel = texture(albedo, uv * scale);
    if (texel.a * haze < 0.1)
        discard;
    vec3 surface = texel.rgb * paint * tint;
    float highlight = pow(max(dot(normalize(normal), normalize(light)), 0.0), 32.0);
    colour = vec4(surface * 0.5 + fog * haze * 0.25 + highlight * 0.25, 1.0);
}
