#version 450
#extension GL_EXT_null_initializer : require
layout(local_size_x = 4) in;
layout(constant_id = 0) const int BINS = 4;
layout(set = 0, binding = 1) buffer Data { uint numbers[]; };
struct Tally { uint count; vec2 where; };
shared uint bins[BINS] = {};
shared Tally tally = {};
uint seen[20] = {};

void main() {
    uint i = gl_LocalInvocationIndex;
    atomicAdd(bins[numbers[i] % 4u], 1u);
    atomicAdd(tally.count, i);
    seen[numbers[i] % 20u] = 5u;
    uint sum = seen[i];
    for (uint trip = 0u; trip < numbers[4] % 3u + 2u; trip++) {
        uint own[3] = {};
        own[(i + trip) % 3u] += trip + 1u;
        sum += own[i % 3u];
    }
    barrier();
    numbers[8u + i] = bins[i] + 10u * tally.count + 100u * sum;
}
