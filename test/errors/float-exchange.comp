#version 320 es
// options: --target 430
// The desktop has image atomics from 4.20, but for floats only from 4.50.
layout(local_size_x = 1) in;
layout(r32f, binding = 0) uniform highp image2D heights;

void main()
{
    imageAtomicExchange(heights, ivec2(gl_GlobalInvocationID.xy), 0.5);
}
