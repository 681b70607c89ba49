#version 400
uniform sampler2D list[4];
uniform Tint { vec4 tint; } tints[4];
uniform int pick;
in vec2 uv;
out vec4 colour;
void main() {
    colour = textureLod(list[pick], uv, 0.0) + tints[3 - pick].tint;
}
