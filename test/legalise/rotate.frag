#version 300 es
// LLVM makes a funnel shift of a rotation, and GLSL has none.
precision highp int;
out uvec2 result;

void main()
{
    uvec2 at = uvec2(gl_FragCoord.xy);
    uint x = at.x * 0x85EBCA6Bu, n = at.y & 31u;
    result = uvec2(x << 13 | x >> 19, x << n | x >> (-n & 31u));
}
