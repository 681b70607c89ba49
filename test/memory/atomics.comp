#version 430
// Atomics stay though their results are unused.
layout(local_size_x = 4) in;
layout(std430, binding = 0) coherent buffer Totals { uint sum; int highest; };
layout(binding = 0, offset = 4) uniform atomic_uint visits;

void main()
{
    atomicAdd(sum, gl_LocalInvocationIndex);
    atomicMax(highest, int(gl_GlobalInvocationID.x) * 100);
    atomicCounterIncrement(visits);
}
