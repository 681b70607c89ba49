// options: --target vulkan
#version 460
layout(local_size_x = 1) in;
layout(binding = 0) uniform atomic_uint hits;
layout(binding = 0, offset = 8) uniform atomic_uint bins[2][3];
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 0, r32ui) uniform uimage2DRect counts;
uniform uint row;

uint drain(atomic_uint counter) { return atomicCounterDecrement(counter); }

void main() {
    results[0] = atomicCounterIncrement(hits);
    memoryBarrierAtomicCounter();
    results[1] = drain(bins[row][2]);
    results[2] = atomicCounterSubtract(bins[1][0], row) + atomicCounter(hits);
    imageAtomicAdd(counts, ivec2(row), 1u);
}
