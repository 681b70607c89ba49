#version 330
// GLSL forbids recursion.
int count(int n) { return n > 0 ? count(n - 1) + 1 : 0; }

void main()
{
    gl_Position = vec4(count(gl_VertexID));
}
