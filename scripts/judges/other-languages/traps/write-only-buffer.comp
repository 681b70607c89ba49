#version 310 es
layout(local_size_x = 2, local_size_y = 3, local_size_z = 2) in;
layout(std430, binding = 0) writeonly buffer Ids { uvec4 ids[]; };
layout(std430, binding = 1) readonly buffer Offsets { uint offsets[]; };
void main() {
    uint at = 3u * (gl_LocalInvocationIndex + 12u * (gl_WorkGroupID.x + 2u * gl_WorkGroupID.y));
    ids[at] = uvec4(gl_GlobalInvocationID, offsets[at]);
    ids[at + 1u] = uvec4(gl_LocalInvocationID + 10u * gl_WorkGroupSize, offsets.length());
    ids[at + 2u].wzy = gl_WorkGroupID;
}
