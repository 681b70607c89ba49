#version 300 es
// A mediump integer is widened by what it is multiplied with, and literals take no part in that.
in mediump ivec2 cell;
uniform highp int stride;
flat out highp ivec2 offsets;

void main()
{
    highp int row = cell.y;
    offsets = ivec2(row * 4096, (cell.x + 1) * stride);
}
