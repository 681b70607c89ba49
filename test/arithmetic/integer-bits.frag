#version 420
// Bit fields, packing, and the functions that have an out parameter.
in vec2 p;
out uvec4 result;

void main()
{
    uvec2 at = uvec2(gl_FragCoord.xy) * 0x9E3779B9u;
    uint carry;
    uint sum = uaddCarry(at.x, at.y, carry);
    result = uvec4(bitfieldExtract(sum, 4, 9), carry, bitCount(at.x) + findMSB(at.y), packUnorm2x16(step(0.5, p)));
}
