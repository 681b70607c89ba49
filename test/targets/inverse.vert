// options: --target 140
// glslang has no `inverse` in 1.40, so it is expanded there too.
#version 330
uniform mat2 turn;
in vec2 corner;

void main()
{
    gl_Position = vec4(inverse(turn) * corner, 0.0, 1.0);
}
