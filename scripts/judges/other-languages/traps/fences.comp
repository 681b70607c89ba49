#version 430
// WGSL has no fence that is not also a barrier.
layout(local_size_x = 8) in;
layout(std430, binding = 0) coherent buffer Data { uint data[]; };
layout(binding = 1) uniform atomic_uint counters[2];
void main() {
    uint at = gl_GlobalInvocationID.x + 16u * gl_GlobalInvocationID.y;
    data[at] = at * 3u;
    groupMemoryBarrier();
    barrier();
    data[at + 32u] = data[at ^ 5u];
    atomicCounterIncrement(counters[1]);
    if (at == 0u) data[64] = atomicCounterDecrement(counters[0]);
}
