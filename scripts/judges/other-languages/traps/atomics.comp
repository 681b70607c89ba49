#version 430
layout(local_size_x = 8) in;
struct Bin { uint hits; float weight; };
layout(std430, binding = 0) buffer Totals {
    uint least, most, ored, anded, xored, winners, slot, plain; Bin bins[4];
};
layout(std430, binding = 1) buffer Own { ivec2 own[]; };
layout(binding = 2, offset = 4) uniform atomic_uint tickets;
void main() {
    uint i = gl_GlobalInvocationID.x + 16u * gl_GlobalInvocationID.y;
    atomicMin(least, i + 1u);
    atomicMax(most, 5u - i);
    atomicOr(ored, 1u << i);
    atomicAnd(anded, ~(i & 1u));
    atomicXor(xored, i * i * 37u);
    atomicAdd(bins[i & 3u].hits, i);
    if (atomicCompSwap(slot, 1u, 77u) == 1u) atomicAdd(winners, 10u);
    atomicCounterIncrement(tickets);
    if (i == 0u) plain = uint(bins[2].weight * 0.0) + 9u;
}
