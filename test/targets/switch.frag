#version 330
// options: --target 100
in vec4 value;
out vec4 colour;
void main() {
    vec4 sum = vec4(0.0);
    switch (int(abs(value.x) * 9.0)) {
    case 0: sum.x = value.y;
    case 1: sum.y = value.z; break;
    default: sum.z = value.w;
    case 3: case 5: if (value.y > 0.5) break; sum.w = 1.0;
    }
    colour = sum;
}
