#version 460
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 4) in;
layout(buffer_reference) buffer Node;
struct Link { Node to; float weight; };
layout(buffer_reference, scalar, buffer_reference_align = 8) buffer Node { Link next; vec3 position; uint visits; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer Number { float value; };
layout(buffer_reference) writeonly buffer Results { vec4 sums[]; };
layout(push_constant) uniform Push { Node head; Results results; uvec2 numbers; Number other; };

bool isSet(Node node) {
    return uvec2(node) != uvec2(0u);
}

void main() {
    vec3 sum = vec3(0.0);
    Node last;
    for (Node node = head; isSet(node) && node.next.weight > 0.0; node = node.next.to) {
        sum += node.position * node.next.weight;
        atomicAdd(node.visits, 1u);
        last = node;
    }
    Number number = Number(numbers) + gl_LocalInvocationIndex;
    float before = number.value;
    other.value = 5.0;
    results.sums[gl_LocalInvocationIndex] = vec4(sum + last.position, before + number.value);
}
