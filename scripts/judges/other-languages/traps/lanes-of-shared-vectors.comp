#version 430
// Four invocations each store to a lane of one vector, so no store may write the others back.
layout(local_size_x = 4) in;
layout(std430, binding = 0) buffer Data { vec4 lanes[4], halves[4], copies[4]; };
shared vec4 gathered;
void main() {
    uint i = gl_LocalInvocationIndex, group = gl_WorkGroupID.x + 2u * gl_WorkGroupID.y;
    lanes[group][i] += float(i + 1u);
    gathered[i] = lanes[group][i];
    if (i < 2u) {
        if (i == 0u) halves[group].zx = vec2(5.0, 6.0); else halves[group].yw = vec2(7.0, 8.0);
    }
    barrier();
    if (i == 0u) copies[group] = gathered;
}
