#version 430
// WGSL wants a type of its own for what is atomic, even in a vector or in a struct that is copied.
layout(local_size_x = 4) in;
struct Node { int count; float value; };
layout(std430, binding = 0) buffer Nodes { Node nodes[16]; ivec2 pairs[8]; uint words[]; };
void main() {
    uint i = gl_GlobalInvocationID.x + 8u * gl_GlobalInvocationID.y;
    words[i] = i + 3u;
    words[i + 16u] = atomicExchange(words[i], 100u) + words[i];
    Node copy = nodes[i];
    copy.value += float(atomicAdd(nodes[i].count, -7));
    copy.count += nodes[i].count;
    nodes[i] = copy;
    atomicAdd(pairs[i & 7u].y, 2);
}
