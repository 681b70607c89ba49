#version 310 es
// The Android Extension Pack in a control shader: `patch` on a variable and on a block, point
// size, `centroid` and `precise`. The bounding box has tests of its own.
#extension GL_ANDROID_extension_pack_es31a : require
#extension GL_EXT_tessellation_point_size : require

layout(vertices = 3) out;

centroid in vec3 normal[];
centroid out vec3 cornerNormal[];
patch out vec4 centre;
patch out Extent {
    vec2 size;
    int id;
} extent;

void main()
{
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    gl_out[gl_InvocationID].gl_PointSize = gl_in[gl_InvocationID].gl_PointSize + 1.0;
    cornerNormal[gl_InvocationID] = normalize(normal[gl_InvocationID]);

    vec4 low = min(gl_in[0].gl_Position, gl_in[1].gl_Position);
    vec4 high = max(gl_in[0].gl_Position, gl_in[1].gl_Position);
    precise vec4 middle = low * 0.3 + high * 0.7;
    centre = middle;
    extent.size = high.xy - low.xy;
    extent.id = gl_PrimitiveID + gl_PatchVerticesIn;
    gl_TessLevelOuter[0] = 2.0;
    gl_TessLevelOuter[1] = 3.0;
    gl_TessLevelOuter[2] = 2.0;
    gl_TessLevelInner[0] = 2.0;
}
