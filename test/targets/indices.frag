#version 400
// options: --target 100
struct Light { vec4 tint; float power; };
uniform Light lights[4];
uniform sampler2D layers[2];
uniform int layer;
in vec4 value;
out vec4 colour;
void main() {
    int chosen = int(fract(value.x) * 3.0);
    mat3 marks = mat3(value.xyz, value.yzw, value.zwx);
    marks[chosen][2 - chosen] = value[chosen];
    Light light = lights[chosen + 1];
    colour = light.tint * light.power + texture(layers[layer & 1], value.xy);
    colour[chosen] += dot(marks[chosen], marks[1]);
    for (int i = 0; 200 > i && colour.x < 2.0; i++) colour += abs(cos(colour)) * 0.25 + 0.125;
}
