// An output must be indexed by gl_InvocationID itself, even where its value is known.
#version 400
layout(vertices = 3) out;
out float weight[];

void main()
{
    if (gl_InvocationID == 0)
        weight[gl_InvocationID] = 2.0;
}
