#version 450
// The same ballot in both arms sees different invocations, so the two are not merged.
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 8) in;
layout(r32ui, binding = 0) writeonly uniform uimage1D masks;

void main()
{
    uint mask;
    if (gl_LocalInvocationIndex < 3u)
        mask = subgroupBallot(true).x;
    else
        mask = subgroupBallot(true).x;
    imageStore(masks, int(gl_LocalInvocationIndex), uvec4(mask));
}
