#version 330
// LLVM finds saturating arithmetic and a byte swap, and GLSL has neither.
out uvec3 result;

void main()
{
    uint a = uint(gl_FragCoord.x) * 0x08123457u, b = uint(gl_FragCoord.y) * 0x07654321u;
    uint swapped = a << 24 | (a & 0xFF00u) << 8 | (a >> 8 & 0xFF00u) | a >> 24;
    result = uvec3(a > b ? a - b : 0u, a + b < a ? 0xFFFFFFFFu : a + b, swapped);
}
