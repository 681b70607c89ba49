#version 150
// An output that serves as a variable is written once.
in vec4 position;
out vec4 colour;

void main()
{
    colour = position;
    colour.xy *= 2.0;
    colour.w = colour.x + colour.z;
    gl_Position = colour;
}
