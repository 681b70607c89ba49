#version 330
// A short loop stays a loop when unrolling is turned off.
// options: --disable unroll
in float x;
out float result;

void main()
{
    float v = x;
    for (int i = 0; i < 3; ++i)
        v = sin(v) + x;
    result = v;
}
