#version 310 es
// Formats and memory qualifiers of images survive.
layout(local_size_x = 4, local_size_y = 2) in;
layout(rgba32f, binding = 0) readonly uniform highp image2D source;
layout(r32f, binding = 1) restrict writeonly uniform highp image2D target;

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    vec4 texel = imageLoad(source, imageSize(source) - 1 - at);
    imageStore(target, at, vec4(dot(texel.rgb, vec3(0.25, 0.5, 0.25))));
}
