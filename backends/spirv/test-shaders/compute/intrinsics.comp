#version 450
#extension GL_EXT_spirv_intrinsics : require
// Instructions that write through a pointer: into a local, a global and a buffer.
layout(local_size_x = 1) in;
layout(set = 0, binding = 1) buffer Data { float numbers[]; };

spirv_instruction(id = 81) float lane(vec3 whole, spirv_literal int which);
spirv_instruction(id = 62) void put(spirv_by_reference float place, float value);
spirv_instruction(set = "GLSL.std.450", id = 35) float split(float value, spirv_by_reference float whole);

float last = 4.0;

void main() {
    float whole = 7.0;
    numbers[2] = split(numbers[0], whole);
    numbers[3] = whole;
    float before = last;
    put(last, 5.0);
    numbers[4] = before + last;
    put(numbers[5], lane(vec3(1.0, numbers[1], 2.0), 1));
}
