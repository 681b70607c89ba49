#version 400
// After the barrier an invocation reads what its neighbour wrote.
layout(vertices = 2) out;
in float height[];
out float own[];
out float other[];

void main()
{
    own[gl_InvocationID] = height[gl_InvocationID] * 2.0;
    barrier();
    other[gl_InvocationID] = own[1 - gl_InvocationID];
    gl_TessLevelOuter[gl_InvocationID] = 2.0;
}
