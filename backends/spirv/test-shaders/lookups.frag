#version 450
// Each way in which SPIR-V arranges the operands of a lookup.
uniform sampler1D line;
uniform sampler2D plane;
uniform isampler3D volume;
uniform usampler2DArray layers;
uniform sampler2DShadow depths;
uniform sampler2DArrayShadow layer_depths;
uniform samplerCubeShadow cube_depths;
uniform samplerCubeArrayShadow cubes_depths;
in vec4 p;
layout(location = 0) out vec4 plain;
layout(location = 1) out vec4 projected;
layout(location = 2) out vec4 compared;
layout(location = 3) out vec4 gathered;

void main() {
    vec4 q = vec4(p.xyz, abs(p.w) + 1.0);
    ivec3 texel = ivec3(abs(p.xyz) * 4.0) & 1;
    plain = texture(line, p.x, 1.0) + textureOffset(plane, p.xy, ivec2(1, -2), 0.5) + textureLodOffset(plane, p.zw, 1.0, ivec2(3, 1));
    plain += textureGradOffset(plane, p.xy, p.zw, p.yx, ivec2(2, 0)) + vec4(texelFetchOffset(volume, texel, 0, ivec3(1, 0, 1)));
    plain += vec4(textureSize(layers, 1), textureQueryLevels(plane)) + textureQueryLod(plane, p.xy).xyxy;
    projected = textureProj(line, q) + textureProj(plane, q) + textureProjLod(plane, q.yxw, 1.0);
    projected += vec4(textureProjOffset(volume, q, ivec3(1))) + textureProjGrad(plane, q, p.xy, p.zw);
    compared = vec4(texture(depths, p.xyz), textureProj(depths, q), texture(layer_depths, p), texture(cube_depths, p));
    compared += 2.0 * vec4(texture(cubes_depths, p, p.y), textureLod(depths, p.wzy, 1.0), textureOffset(depths, p.xyz, ivec2(1)), 0.0);
    gathered = textureGather(plane, p.xy) + vec4(textureGather(layers, p.xyz, 2)) + textureGather(depths, p.xy, p.z);
    gathered += textureGatherOffset(plane, p.xy, texel.xy, 1) + textureGatherOffset(depths, p.zw, p.x, ivec2(1, 2));
    gathered += textureGatherOffsets(plane, p.yx, ivec2[](ivec2(0), ivec2(1), ivec2(2, 0), ivec2(-1, 3)), 3);
}
