#version 300 es
// Unrolling turns the table of weights into literals.
precision highp float;
uniform sampler2D image;
in vec2 uv;
out vec4 colour;
const float weights[3] = float[](0.25, 0.5, 0.25);

void main()
{
    colour = vec4(0.0);
    for (int i = 0; i < 3; ++i)
        colour += weights[i] * texture(image, uv + vec2(i - 1, 0) * 0.125);
}
