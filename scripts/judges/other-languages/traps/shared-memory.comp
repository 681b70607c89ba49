#version 430
layout(local_size_x = 16) in;
layout(std430, binding = 0) buffer Data { vec4 data[]; };
shared vec3 sums[16];
shared uint large;
shared bool seen;
shared int least;
void main() {
    uint i = gl_LocalInvocationIndex, at = i + 16u * (gl_WorkGroupID.x + 2u * gl_WorkGroupID.y);
    if (i == 0u) { large = 0u; seen = false; least = 2; }
    sums[i] = data[at].xyz;
    barrier();
    if (data[at].w > 0.5) { atomicAdd(large, 1u); atomicMin(least, 5 - int(i)); seen = true; }
    for (int step = 3; step >= 0; step--) {
        if (i < 1u << step) sums[i].zx += sums[i + (1u << step)].zx;
        memoryBarrierShared();
        barrier();
    }
    data[at] = vec4(sums[i / 2u], seen ? int(large) + 32 * least : 99);
}
