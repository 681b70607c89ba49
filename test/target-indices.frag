#version 330
// options: --target 100
uniform vec4 palette[4];
in vec4 value;
out vec4 colour;
void main() {
    int chosen = int(fract(value.x) * 3.0);
    vec2 marks[3] = vec2[](value.xy, value.zw, value.yz);
    marks[chosen].y = value[chosen];
    vec4 sum = palette[chosen + 1];
    for (int i = 0; i < 200 && sum.x < 4.0; i++) sum += abs(sin(sum)) * 0.25;
    colour = sum + vec4(marks[1], marks[2 - chosen]);
}
