#version 150
// Emitting a vertex makes the outputs undefined, so the same colour is stored again each time.
layout(points) in;
layout(line_strip, max_vertices = 2) out;
in vec3 tint[];
out vec3 colour;

void main()
{
    for (int i = 0; i < 2; ++i) {
        colour = tint[0];
        gl_Position = gl_in[0].gl_Position + vec4(i, 0, 0, 0);
        EmitVertex();
    }
}
