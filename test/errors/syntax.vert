#version 300 es
// A missing semicolon.
void main()
{
    gl_Position = vec4(0.0)
}
