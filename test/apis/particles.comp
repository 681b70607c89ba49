// options: --target 310es
#version 450
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x_id = 0) in;
layout(constant_id = 0) const uint WIDTH = 4;
layout(set = 2, binding = 0, scalar) buffer Particles { float mass; layout(offset = 48) vec4 places[]; };
layout(set = 0, binding = 1, std430) uniform Step { vec3 gravity; float time; };
layout(set = 0, binding = 0) buffer Totals { uint moved; };
shared float partial[WIDTH];

void main() {
    partial[gl_LocalInvocationIndex] = places[gl_GlobalInvocationID.x].w;
    barrier();
    places[gl_GlobalInvocationID.x].xyz += gravity * time * partial[WIDTH - 1u] / mass;
    atomicAdd(moved, 1u);
}
