#version 450
// Specialisation constants in code, in the lengths of arrays, and in the size of the work group.
layout(local_size_x = 2, local_size_x_id = 0) in;
layout(constant_id = 1) const int COUNT = 3;
layout(constant_id = 2) const bool REVERSES = false;
layout(constant_id = 3) const float SCALE = 0.5;
const uint DOUBLED = uint(COUNT) * 2u + (REVERSES ? 1u : 0u);
layout(binding = 0) uniform Given { vec4 given[COUNT]; };
layout(binding = 1) buffer Results { vec4 results[]; };
shared float seen[gl_WorkGroupSize.x];

void main() {
    float values[DOUBLED];
    for (int i = 0; i < values.length(); i++) values[i] = given[i % COUNT][i & 3] * SCALE;
    uint own = gl_LocalInvocationID.x;
    seen[own] = values[REVERSES ? DOUBLED - 1 - own : own];
    barrier();
    results[gl_GlobalInvocationID.x] = vec4(seen[gl_WorkGroupSize.x - 1 - own], values.length(), gl_WorkGroupSize.xy);
}
