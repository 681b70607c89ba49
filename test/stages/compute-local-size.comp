#version 430
// gl_WorkGroupSize folds, and the declared size stays.
layout(local_size_x = 4, local_size_y = 2) in;
layout(r32ui, binding = 0) uniform uimage2D counts;

void main()
{
    imageAtomicAdd(counts, ivec2(gl_GlobalInvocationID.xy), gl_WorkGroupSize.x * gl_WorkGroupSize.y);
}
