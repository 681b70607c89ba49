#version 330
// Locals that hide an input and a built-in function must not hide them after inlining.
in float x;
out vec2 result;

float wave(float t)
{
    float x = t * t, cos = x + 1.0;
    return x * cos + sin(cos);
}

void main()
{
    float w = wave(x + 1.0);
    result = vec2(w * x, cos(w));
}
