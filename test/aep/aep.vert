#version 310 es
// The Android Extension Pack in a vertex shader: output blocks, buffer and cube array textures,
// `precise`, and the limits that fold to constants.
#extension GL_ANDROID_extension_pack_es31a : require

in vec4 position;
in float height;
uniform highp samplerBuffer offsets;
uniform highp samplerCubeArray sky;

out Surface {
    centroid vec2 uv;
    vec4 light;
} surface;
sample out float depth;
flat out int samples;
precise out vec4 raised;

void main()
{
    raised = fma(position, vec4(height), texelFetch(offsets, gl_VertexID & 15));
    surface.uv = position.xy * 0.5;
    surface.light = textureLod(sky, vec4(position.xyz, 1.0), 0.0);
    depth = position.z / float(textureSize(offsets));
    samples = gl_MaxSamples;
    gl_Position = position;
}
