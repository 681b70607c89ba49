#version 400
// Each output keeps its stream.
layout(points) in;
layout(points, max_vertices = 2) out;
layout(stream = 0) out vec2 drawn;
layout(stream = 1) out vec2 saved;

void main()
{
    drawn = gl_in[0].gl_Position.xy;
    EmitStreamVertex(0);
    saved = gl_in[0].gl_Position.zw;
    EmitStreamVertex(1);
}
