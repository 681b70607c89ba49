#version 450
#extension GL_ARB_gpu_shader_int64 : require
// Constructors, conversions, and the operations whose operands SPIR-V takes otherwise. All results are exact.
layout(local_size_x = 4) in;
layout(binding = 0) uniform Given { vec4 given[32]; mat4 square; mat3x2 wide; };
struct Row { mat4 m[3]; vec4 v[6]; ivec4 i[4]; uvec4 u[4]; };
layout(binding = 1) buffer Results { Row rows[]; };

void main() {
    uint id = gl_WorkGroupID.x * 4 + gl_LocalInvocationIndex;
    vec4 a = given[id], b = given[id + 8];
    ivec4 i = ivec4(a * 4.0);
    uvec4 u = floatBitsToUint(b) + uvec4(i);
    Row row;
    row.m[0] = mat4(mat2(a)) + mat4(b.x) - 2.0 * mat4(wide) / 4.0;
    row.m[1] = matrixCompMult(-square, outerProduct(a, b)) + mat4(mat3(a.xy, b, i.zyx));
    row.m[2] = transpose(square) * mat4(mat3(square)) + (a.x > 0.0 ? square : mat4(a, b, b, a));
    row.v[0] = vec4(a.zx, b.wy) + vec4(a.xy, b.x, a.w) + vec4(mat2(square)) * b.y;
    row.v[1] = mix(a, b, lessThan(a, b)) + clamp(a, -1.0, b.x * b.x) + step(b.y, a) + mod(a, 2.0);
    row.v[2] = modf(a, row.v[3]) + a * square + square * b;
    row.v[4] = frexp(b, row.i[0]) + vec4(bvec4(i & 1)) + vec4(dvec4(a) * double(b.z));
    row.v[5] = vec4(dot(a.x, b.x), a[id & 3], determinant(mat2(b)), ldexp(a.y, i.x & 3));
    row.v[5][i.y & 3] = 7.0;
    row.i[1] = (i >> 1) + (i << (id & 3)) + abs(i) % 5 + i / 3 + min(i, 2) + sign(i) + findMSB(i) + findMSB(u);
    imulExtended(i, ivec4(u), row.i[2], row.i[3]);
    row.u[0] = uaddCarry(u, u.yzwx, row.u[1]) + bitfieldInsert(u, u.wzyx, i.x & 7, 9) + (u >> 3) / 7u;
    row.u[2] = uvec4(bitfieldExtract(i, 2, 3)) + bitfieldExtract(u, 20, 9) + uvec4(bitCount(u)) + max(u, u.y);
    int64_t wide_sum = int64_t(u.x) * 3l + int64_t(i.y) + int64_t(uint64_t(i.z) >> 40);
    row.u[3] = uvec4(unpackInt2x32(wide_sum), packHalf2x16(a.xy), uint(wide_sum) ^ uint(any(equal(i, i.yzwx))));
    if (id < 2) rows[id] = row;
    if (id == 7) rows[2] = row;
}
