#version 130
// Only the chosen arm of ?: is evaluated, and the comma operator goes from left to right.
in vec2 p;
out vec3 result;

void main()
{
    float a = p.x, b = p.y;
    float c = a < b ? (a *= 2.0, a + b) : (b -= 1.0, a * b);
    result = vec3(a, b, c);
}
