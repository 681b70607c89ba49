#version 310 es
layout(local_size_x = 8) in;
layout(std430, binding = 0) buffer Data { uint values[64]; uint totals[8]; } data;
shared uint partial[8];

struct Range { uint low; uint high; };

void widen(inout Range range, uint by) {
    switch (by & 3u) {
    case 0u: range.low >>= 1;
    case 1u: range.high += by; break;
    case 2u: return;
    default: range.low ^= by;
    }
    range.high++;
}

void main() {
    uint own = gl_LocalInvocationID.x;
    Range range = Range(own, 1u);
    uint seen[2] = uint[2](0u, 0u);
    for (uint i = 0u; i < 4u; i++) {
        widen(range, data.values[own * 4u + i]);
        seen[range.high & 1u]++;
    }
    partial[own] = range.low + range.high * seen[1];
    for (uint width = 4u; width > 0u; width /= 2u) {
        memoryBarrierShared();
        barrier();
        if (own < width) partial[own] += partial[own + width];
    }
    if (own == 0u) data.totals[gl_WorkGroupID.x + 2u * gl_WorkGroupID.y] = partial[0];
}
