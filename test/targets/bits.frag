#version 400
// options: --target 300es
in vec4 value;
layout(location = 0) out ivec4 fields;
layout(location = 1) out ivec4 counts;
layout(location = 2) out uvec4 carries;
layout(location = 3) out ivec4 products;
void main() {
    uint a = uint(abs(value.x) * 4096.0) * 2654435761u, b = uint(abs(value.y) * 4096.0) * 2246822519u;
    int offset = int(a >> 28), count = int(b >> 28);
    fields = ivec4(bitfieldExtract(int(a), offset, count), bitfieldExtract(b, offset, count),
                   bitfieldInsert(a, b, offset, count), bitfieldReverse(a));
    counts = ivec4(bitCount(a), findLSB(b), findMSB(int(a) >> count), 0);
    float significand = frexp(floor(value.z * 8.0 - 3.0) * float(a), counts.w);
    counts.w += floatBitsToInt(ldexp(significand, count - 8));
    carries.x = uaddCarry(a, b, carries.y);
    carries.z = usubBorrow(a, b, carries.w);
    uvec2 wide;
    umulExtended(a, b, wide.x, wide.y);
    imulExtended(int(a), int(b), products.x, products.y);
    products.zw = ivec2(wide);
}
