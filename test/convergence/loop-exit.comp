#version 450
// The ballot on the way out sees only the invocations that leave in that turn, so it stays in the loop.
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 8) in;
layout(std430, binding = 0) buffer Data { uint values[]; };

void main()
{
    uint id = gl_LocalInvocationIndex;
    for (uint turn = 0u; ; ++turn) {
        if (turn >= values[id]) {
            values[id] = subgroupBallot(true).x;
            break;
        }
    }
}
