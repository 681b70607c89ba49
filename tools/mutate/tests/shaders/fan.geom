#version 150
layout(triangles) in;
layout(triangle_strip, max_vertices = 6) out;
in vec3 tint[];
out vec3 colour;

void corner(int index, float scale) {
    colour = tint[index] * scale;
    gl_Position = gl_in[index].gl_Position * scale;
    EmitVertex();
}

void main() {
    for (int copy = 1; copy <= 2; copy++) {
        if (copy == 2 && tint[0].r < 0.3) return;
        for (int i = 0; i < 3; i++) corner(i, float(copy));
        EndPrimitive();
    }
}
