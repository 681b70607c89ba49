#version 310 es
// The Android Extension Pack in an evaluation shader: `patch` inputs, `ccw`, point size, `centroid`
// and a `precise` position.
#extension GL_ANDROID_extension_pack_es31a : require
#extension GL_EXT_tessellation_point_size : require

layout(triangles, fractional_odd_spacing, ccw) in;

centroid in vec3 cornerNormal[];
patch in vec4 centre;
patch in Extent {
    vec2 size;
    float lift;
} extent;
centroid out vec3 normal;
flat out int id;
precise gl_Position;

void main()
{
    vec3 w = gl_TessCoord;
    normal = w.x * cornerNormal[0] + w.y * cornerNormal[1] + w.z * cornerNormal[2];
    gl_Position = w.x * gl_in[0].gl_Position + w.y * gl_in[1].gl_Position + centre * extent.lift;
    gl_PointSize = gl_in[0].gl_PointSize + extent.size.y * gl_TessLevelInner[0];
    id = gl_PrimitiveID;
}
