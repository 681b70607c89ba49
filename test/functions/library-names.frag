// options: --disable inline
// A shader's own functions may have the names of the C library's, and mean something else.
#version 450
uniform float u;
uniform int k;
out vec4 colour;

float fabsf(float x) { return x * x + 1.0; }
int isdigit(int n) { return n * 3 + k; }
double cos(double x) { return 1.0 - x * x * 0.5; }

void main()
{
    colour = vec4(fabsf(u), isdigit(k), cos(0.5lf), fabsf(-2.0));
}
