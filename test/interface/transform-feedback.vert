#version 440
// Transform feedback qualifiers and a redeclared gl_PerVertex survive.
in vec4 position;
out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[1]; };
layout(xfb_buffer = 0, xfb_offset = 16, xfb_stride = 32) out vec4 moved;

void main()
{
    moved = position + 1.0;
    gl_Position = position;
    gl_ClipDistance[0] = position.y;
}
