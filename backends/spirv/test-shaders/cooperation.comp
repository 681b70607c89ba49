#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_memory_scope_semantics : require
// Shared memory, barriers, atomics and subgroups.
layout(local_size_x = 16) in;
layout(binding = 0) uniform Given { vec4 given[32]; };
layout(binding = 1) coherent buffer Results { uint total; int least; uint most; uint swapped[32]; ivec4 results[]; };
shared ivec2 sums[16];
shared uint count;

void main() {
    uint id = gl_GlobalInvocationID.x, own = gl_LocalInvocationID.x;
    int n = int(given[id].x * 4.0);
    if (own == 0) count = 0;
    sums[own] = ivec2(n, 1);
    barrier();
    for (uint width = 8; width > 0; width >>= 1) {
        if (own < width) sums[own].yx += sums[own + width].yx;
        memoryBarrierShared();
        barrier();
    }
    atomicAdd(count, own, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
    barrier();
    atomicAdd(total, count);
    atomicMin(least, n);
    atomicMax(most, uint(n));
    atomicCompSwap(swapped[id], n > 0 ? swapped[id] : 1u, id);
    results[2 * id] = ivec4(sums[0], subgroupInclusiveAdd(n), subgroupMin(uint(n)));
    results[2 * id + 1] = ivec4(subgroupBallotBitCount(subgroupBallot(n > 0)), subgroupAny(n > 20), subgroupMax(n), 0);
}
