#version 320 es
// interpolateAt* needs the input itself, not a copy of it.
precision highp float;
in vec4 shades[2];
out vec4 result;

void main()
{
    result = vec4(interpolateAtCentroid(shades[1]).xy, interpolateAtOffset(shades[0], vec2(0.25, 0.0)).zw);
}
