#version 400
// options: --target 100
in vec4 value;
layout(location = 0) out vec4 rounded;
layout(location = 1) out vec4 tested;
void main() {
    // Quarters, so that ties of both parities and signs come up.
    vec4 x = floor(value * 16.0 - 8.0) * 0.25;
    float whole;
    float part = modf(x.w, whole);
    rounded = vec4(roundEven(x.x), trunc(x.y), part, whole);
    float huge = x.z > 0.0 ? exp2(200.0 + x.z) : x.z;
    tested = vec4(round(x.z + 0.125), isinf(huge), isnan(value.x), fma(x.x, x.y, x.z));
}
