#version 310 es
layout(local_size_x = 8) in;
layout(std430, binding = 0) buffer Data { highp uint total; mediump float weights[8]; lowp int marks[]; } data;
layout(rgba8, binding = 0) uniform readonly lowp image2D source;
layout(rgba16f, binding = 1) uniform writeonly mediump image2D target;
shared mediump vec4 tile[8];

void main() {
    mediump int lane = int(gl_LocalInvocationIndex);
    highp vec4 texel = imageLoad(source, ivec2(lane, 0));
    tile[lane] = texel * 3.0;
    barrier();
    mediump uint ticket = atomicAdd(data.total, 1u);
    data.weights[lane] *= texel.x;
    data.marks[lane + 1] += data.marks.length();
    imageStore(target, ivec2(ticket / 8u, lane), tile[7 - lane] * data.weights[lane]);
}
