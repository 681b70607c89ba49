#version 330
// Strict mode keeps an added zero and a division, which change bits.
// options: --float strict
in vec2 p;
out vec2 result;

void main()
{
    float zero = 0.0;
    result = vec2(p.x + zero, p.y / 3.0);
}
