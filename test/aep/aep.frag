#version 310 es
// The Android Extension Pack in a fragment shader: sample variables, gl_Layer, gl_PrimitiveID, image
// atomics, and buffer, cube array and multisample array textures.
#extension GL_ANDROID_extension_pack_es31a : require
precision highp float;
precision highp int;

uniform highp samplerBuffer palette;
uniform highp samplerCubeArray sky;
uniform highp sampler2DMSArray frames;
layout(r32ui, binding = 0) uniform highp uimage2D hits;

centroid in vec3 direction;
sample in float fade;
layout(location = 0) out vec4 colour;
layout(location = 1) out ivec4 ids;

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    imageAtomicAdd(hits, pixel, 3u);
    colour = texture(sky, vec4(direction, 1.0)) * fade + texelFetch(palette, pixel.x);
    colour += texelFetch(frames, ivec3(pixel & 7, 1), gl_SampleID);
    colour.xy += gl_SamplePosition;
    ids = ivec4(gl_Layer, gl_PrimitiveID, gl_SampleMaskIn[0], gl_MaxSamples);
    gl_SampleMask[0] = 15;
}
