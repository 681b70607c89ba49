#version 420
// Redeclared built-in variables keep their qualifiers.
layout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord;
layout(depth_greater) out float gl_FragDepth;
out vec2 result;

void main()
{
    result = gl_FragCoord.xy;
    gl_FragDepth = gl_FragCoord.z * 0.5 + 0.5;
}
