#version 330
struct Layer { sampler2D maps[2]; float gain; };
uniform Layer layers[2];
uniform sampler2D list[3];
in vec2 uv;
out vec4 colour;
vec4 look(sampler2D map, float gain) { return gain * textureLod(map, uv, 0.0); }
vec4 both(Layer layer) { return look(layer.maps[0], layer.gain) - look(layer.maps[1], 2.0); }
void main() {
    colour = both(layers[1]) + look(layers[0].maps[1], 3.0) + look(list[2], 5.0) + look(list[0], 7.0);
}
