#version 430
// A load must stay on its own side of a store, a call and an atomic operation.
layout(local_size_x = 1) in;
struct Pair { int first; ivec2 rest[2]; };
layout(std430, binding = 0) buffer Data { int next[4]; Pair pairs[16]; mat2 turns[8]; int sums[]; };
int total;
int bump(uint at) { for (int i = 0; i <= next[at]; i++) total += ++sums[at]; return total; }
void main() {
    uint at = gl_WorkGroupID.x + 2u * gl_WorkGroupID.y;
    total = 5;
    int before = sums[at], old = total;
    int after = bump(at) * 3 + bump(at);
    sums[at + 4u] = before + 100 * old + 1000 * after;
    int held = sums[at + 8u];
    sums[at + 12u] = held + 10 * atomicAdd(sums[at + 8u], 7);
    // The store changes the index that it went by.
    uint base = 4u * at;
    pairs[base].first = 0;
    pairs[base + uint(pairs[base].first)] = Pair(2, ivec2[](ivec2(before), pairs[base].rest[0].yx));
    turns[at] = mat2(turns[at][1], turns[at][0]);
    turns[at + 4u] *= turns[at + 4u];
}
