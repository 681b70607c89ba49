#version 440
// A block keeps its layout, its unused members and its array size.
layout(std140, binding = 2, row_major) uniform Camera {
    mat4 view;
    layout(column_major) mat3 unused;
    layout(offset = 128) vec4 shift;
} cameras[2];
layout(location = 3) in vec4 position;

void main()
{
    gl_Position = cameras[1].view * position + cameras[0].shift;
}
