#version 330
// options: --target 100
uniform float given[3];
in vec4 value;
out vec4 colour;
const float weights[3] = float[](0.25, 0.5, 0.125);
void main() {
    float built[3] = float[](value.x, value.y, given[2]);
    float copy[3] = given;
    if (value.z > 0.5) copy = built;
    float sum = 0.0;
    for (int i = 0; i < 3; i++) sum += copy[i] * weights[i];
    colour = vec4(sum, copy == built, copy != given, given.length());
}
