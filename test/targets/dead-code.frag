#version 450
// options: --target 100
uniform dvec2 unused;
in vec2 uv;
out vec4 colour;
const bool exact = false;
float squared(double x) { return float(x * x); }
void main() {
    uint bits = floatBitsToUint(uv.x) ^ 5u;
    colour = vec4(exact ? squared(uv.x) + float(bits) : uv.y);
}
