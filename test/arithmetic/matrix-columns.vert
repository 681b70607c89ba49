#version 100
// A matrix that is built and changed by columns, and multiplied from the left.
attribute vec3 position;
attribute float angle;

void main()
{
    mat3 turn = mat3(1.0);
    turn[0].xy = vec2(cos(angle), sin(angle));
    turn[1][0] = -sin(angle);
    turn[1][1] = cos(angle);
    gl_Position = vec4(position * turn, 1.0);
}
