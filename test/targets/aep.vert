#version 450
// options: --target 310es-aep
uniform vec2 scale = vec2(2, 0.5);
uniform samplerBuffer offsets;
layout(location = 0) in vec4 position;
out gl_PerVertex { vec4 gl_Position; float gl_PointSize; };
out Surface { vec2 uv; flat int index; } surface;
void main() {
    surface.uv = position.xy * scale + gl_VertexID;
    surface.index = gl_VertexID;
    precise vec4 moved = fma(position, vec4(2), texelFetch(offsets, gl_VertexID & 3));
    gl_Position = moved;
    gl_PointSize = 2;
}
