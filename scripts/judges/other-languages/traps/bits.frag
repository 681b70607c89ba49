#version 430
uniform int bias;
layout(location = 0) out ivec4 shifted;
layout(location = 1) out ivec4 found;
layout(location = 2) out uvec4 fields;
layout(location = 3) out uvec4 wide;
void main() {
    ivec2 cell = ivec2(gl_FragCoord.xy);
    int n = (cell.x - 16) * 123456789 + bias, width = cell.y + (cell.x & 1);
    uint u = uint(n);
    shifted = ivec4(ivec2(n, -n) >> cell.y, n << uint(cell.y), int(u >> cell.y));
    found = ivec4(findMSB(cell.x - 16), findMSB(u >> cell.y), findLSB(n << cell.y), bitCount(n));
    fields = uvec4(bitfieldExtract(n, 32 - width, width), bitfieldExtract(u, 0, width),
                   bitfieldInsert(u, ~u, 32 - width, width), bitfieldReverse(n));
    uint high, low, carry, borrow;
    int signedHigh, signedLow;
    umulExtended(u, u * 77u, high, low);
    imulExtended(n, n ^ 0x5555, signedHigh, signedLow);
    wide = uvec4(high ^ low, signedHigh, uaddCarry(u, low, carry), usubBorrow(u, high, borrow));
    wide.zw += uvec2(carry, borrow) * 1000u;
}
