#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_scalar_block_layout : require
// A linked list of scalar layout, built and walked through buffer references.
layout(local_size_x = 1) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference, scalar, buffer_reference_align = 8) buffer Node { Node next; vec3 value; float weights[3]; };
layout(push_constant) uniform Pushed { Node first; float count; };

Node at(uint index) {
    uvec2 address = uvec2(first);
    uint carry;
    address.x = uaddCarry(address.x, 32 * index + 512 * gl_WorkGroupID.x, carry);
    return Node(address + uvec2(0, carry));
}

void main() {
    uint length = 4 + uint(abs(count)) % 4;
    for (uint i = 0; i < length; i++) at(i).next = at((i + 3) % length);
    Node node = at(0);
    vec3 sum = vec3(0.0);
    for (uint i = 0; i < length; i++) {
        sum += node.value * node.weights[i % 3];
        node.value.zx = sum.xy;
        node = node.next;
    }
    // Addresses differ between runs.
    for (uint i = 0; i < length; i++) at(i).next = Node(uvec2(0));
}
