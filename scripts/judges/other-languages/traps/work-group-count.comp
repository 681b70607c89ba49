#version 430
layout(local_size_x = 4) in;
layout(std430, binding = 0) buffer Counts { uvec4 counts[]; };
void main() {
    uint at = gl_GlobalInvocationID.x + gl_GlobalInvocationID.y * gl_NumWorkGroups.x * 4u;
    counts[at] = uvec4(gl_NumWorkGroups, at);
}
