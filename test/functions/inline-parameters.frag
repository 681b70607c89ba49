#version 330
// Parameters are copied in and out, so passing one variable twice makes no alias.
in vec2 p;
out vec3 result;

float split(float whole, inout float kept, out float part)
{
    kept *= 2.0;
    part = whole * 0.25;
    whole += 1.0;
    return whole + kept;
}

void main()
{
    float a = p.x, b;
    float c = split(a, a, b);
    result = vec3(a, b, c * p.y);
}
