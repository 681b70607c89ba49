#version 330
// Literals keep every bit, from the smallest normal float to the largest.
in vec4 position;
flat out ivec2 ends;

void main()
{
    gl_Position = position * vec4(0.1, 1.17549435e-38, 16777216.0, 1.00000012) + vec4(0.0, 0.0, 0.0, -3.0e30);
    ends = ivec2(-2147483647 - 1, 2147483647);
}
