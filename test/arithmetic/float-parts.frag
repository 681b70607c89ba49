#version 310 es
// Functions that take a float apart, and bit casts.
precision highp float;
precision highp int;
in vec2 p;
out vec4 result;

void main()
{
    int exponent;
    float whole;
    float mantissa = frexp(p.x, exponent);
    float part = modf(p.y * 4.0, whole);
    result = vec4(ldexp(mantissa, exponent + 1), part, whole, intBitsToFloat(floatBitsToInt(p.x) & 0x7FFFFFFF));
}
