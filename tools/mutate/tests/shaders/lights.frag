#version 300 es
precision mediump float;
uniform sampler2D albedo;
uniform vec3 lights[4];
uniform int count;
in vec3 normal;
in highp vec2 uv;
out vec4 colour;

float shade(vec3 light) {
    float level = dot(normal, light);
    if (level < 0.25)
        level = 0.25;
    return level;
}

void main() {
    vec4 base = texture(albedo, uv * 2.0);
    float total = 0.0;
    for (int i = 0; i < count; i++) {
        int index = i & 3;
        total += shade(lights[index]);
        total = total * 0.875;
    }
    float gain = total > 1.0 ? 0.5 : total;
    colour = base * gain + dFdx(base);
}
