#version 310 es
// No value is forwarded across a barrier.
layout(local_size_x = 4) in;
layout(std430, binding = 0) writeonly buffer Result { uint sums[]; };
shared uint cells[4];

void main()
{
    uint id = gl_LocalInvocationIndex;
    cells[id] = id * 7u + gl_WorkGroupID.x;
    memoryBarrierShared();
    barrier();
    sums[gl_GlobalInvocationID.x] = cells[id] + cells[3u - id] * 2u;
}
