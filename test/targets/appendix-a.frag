#version 330
// options: --target 100
uniform vec4 lights[100];
uniform int count;
in vec2 uv;
out vec4 colour;
void main() {
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 100; i++) {
        if (i >= count) break;
        sum += lights[i] * distance(uv, lights[99 - i].xy);
    }
    colour = sum;
}
