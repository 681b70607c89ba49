#version 120
// The largest index gives an array its size, even after that use is optimised away.
uniform vec4 rows[];
attribute vec4 position;

void main()
{
    vec4 unused = rows[5];
    gl_Position = position * rows[1];
}
