#version 450
#extension GL_EXT_spirv_intrinsics : require
// Floats round towards zero, and subnormal ones are zero.
spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4468], 4463, 32);
spirv_execution_mode(capabilities = [4465], 4460, 32);
layout(local_size_x = 1) in;
layout(set = 0, binding = 1) buffer Data { float numbers[]; };

float less(float a, float b) { return a - b; }

void main() {
    float one = 1.0, tiny = 1e-40;
    int odd = 16777219;
    numbers[0] = less(one, 1e-10);
    numbers[1] = numbers[1] * one;
    numbers[2] = tiny > 0.0 ? 1.0 : 2.0;
    numbers[3] = float(odd);
    numbers[4] = numbers[4] * 3.0 * 5.0;
}
