#version 450
#extension GL_ARB_shader_clock : require
#extension GL_EXT_shader_realtime_clock : require
#extension GL_ARB_gpu_shader_int64 : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 1) buffer Data { uint numbers[]; };

void main() {
    uvec2 start = clockRealtime2x32EXT();
    uint64_t ticks = clockARB();
    for (uint i = 0u; i < numbers[0]; i++) numbers[4u + i] = clock2x32ARB().x;
    numbers[1] = uint(clockARB() - ticks);
    numbers[2] = uint(clockRealtimeEXT()) - start.x;
}
