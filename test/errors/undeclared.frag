#version 330
// A name that was never declared.
out vec4 colour;

void main()
{
    colour = vec4(brightness);
}
