#version 310 es
// The Android Extension Pack in a geometry shader: instancing, blocks, layers, primitive ids and point size.
#extension GL_ANDROID_extension_pack_es31a : require
#extension GL_EXT_geometry_point_size : require

layout(lines, invocations = 2) in;
layout(points, max_vertices = 2) out;

in Surface {
    centroid vec2 uv;
} surface[];
out Dot {
    centroid vec2 uv;
} point;
sample out float fade;

void main()
{
    for (int i = 0; i < gl_in.length(); ++i) {
        gl_Position = gl_in[i].gl_Position;
        gl_PointSize = gl_in[i].gl_PointSize * 2.0;
        gl_Layer = gl_InvocationID;
        gl_PrimitiveID = gl_PrimitiveIDIn + i;
        point.uv = surface[i].uv;
        fade = surface[1 - i].uv.x;
        EmitVertex();
    }
    EndPrimitive();
}
