#version 430
// A constant table of two dimensions, read at run-time indices.
const int dither[2][2] = {{0, 2}, {3, 1}};
out int result;

void main()
{
    ivec2 at = ivec2(gl_FragCoord.xy) & 1;
    result = dither[at.y][at.x] * dither[0].length();
}
