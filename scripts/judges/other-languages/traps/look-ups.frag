#version 330
uniform sampler2D plain;
uniform sampler3D volume;
uniform samplerCube sky;
uniform sampler2DArray layers;
in vec4 v;
layout(location = 0) out vec4 projected;
layout(location = 1) out vec4 levels;
layout(location = 2) out vec4 others;
layout(location = 3) out vec4 offsets;
void main() {
    vec4 p = vec4(v.xyz, 2.0 + v.w * v.w) * vec4(0.2, 0.2, 0.2, 1.0);
    vec2 uv = gl_FragCoord.xy / 128.0;
    projected = textureProj(plain, p) + 2.0 * textureProj(plain, p.xyw) + 4.0 * textureProjLod(volume, p, 1.0);
    levels = textureLod(plain, v.xy, 2.0) + 2.0 * texture(plain, uv * 8.0, 1.0)
        + 4.0 * textureGrad(plain, v.zw, vec2(0.25, 0.0), vec2(0.0, 0.5));
    // The layer is rounded, and clamped to those that there are.
    others = textureLod(sky, v.xyz - 0.5, 0.0) + 2.0 * texture(layers, vec3(uv, gl_FragCoord.x * 0.17 - 1.5));
    offsets = textureOffset(plain, uv, ivec2(-3, 2)) + 2.0 * textureLodOffset(volume, v.xyz, 0.0, ivec3(1, -1, 2));
}
