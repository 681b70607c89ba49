#version 300 es
// Invariance survives on a built-in output and on a declared one.
uniform mat4 transform;
in vec4 position;
invariant gl_Position;
invariant out float depth;

void main()
{
    gl_Position = transform * position;
    depth = gl_Position.z * 0.5;
}
