#version 300 es
// A return from main keeps the outputs written before it.
in vec4 position;
out float fog;

void main()
{
    gl_Position = position;
    fog = 0.0;
    if (position.z < 0.5)
        return;
    fog = exp(-position.z);
    gl_Position.w += fog;
}
