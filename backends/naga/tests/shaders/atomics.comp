// options: --target msl
// Only the numbers that atomic operations are given get an atomic type.
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Bins { uvec2 range; uint plain; uint counts[]; };
shared uint first;

void main() {
    first = 0u;
    barrier();
    uint old = atomicCompSwap(first, 0u, gl_LocalInvocationIndex);
    atomicMax(range.y, old);
    if (old < uint(counts.length()) && counts[old] > 0u) plain = range.x;
}
