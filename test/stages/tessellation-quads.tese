#version 410
// The primitive, spacing, winding and point mode survive.
layout(quads, fractional_even_spacing, cw, point_mode) in;

void main()
{
    vec4 low = mix(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_TessCoord.x);
    vec4 high = mix(gl_in[2].gl_Position, gl_in[3].gl_Position, gl_TessCoord.x);
    gl_Position = mix(low, high, gl_TessCoord.y);
}
