#version 330
// options: --target 120
in vec4 value;
layout(location = 0) out vec4 forward;
layout(location = 1) out vec4 back;
void main() {
    forward = vec4(sinh(value.x), cosh(value.y), tanh(value.z * 4.0), tanh(value.w * 200.0));
    back = vec4(asinh(value.x), asinh(value.w - 9.0), acosh(1.5 + abs(value.y)), atanh(fract(value.z) - 0.5));
}
