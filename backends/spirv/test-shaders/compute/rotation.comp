#version 450
#extension GL_KHR_shader_subgroup_rotate : require
layout(local_size_x = 8) in;
layout(constant_id = 0) const uint CLUSTER = 2;
layout(set = 0, binding = 1) buffer Data { uint numbers[]; };

void main() {
    uint i = gl_LocalInvocationIndex, own = numbers[i];
    uint next = subgroupRotate(own, 1u);
    uvec2 pair = subgroupClusteredRotate(uvec2(own, i), 1u, 4u);
    uint other = subgroupClusteredRotate(own, 1u, CLUSTER);
    if (i < 3u) numbers[8u + i] = next;
    numbers[16u + i] = pair.x + pair.y + other;
}
