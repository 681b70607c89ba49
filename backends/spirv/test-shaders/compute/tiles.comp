#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
// A product of tiles whose sizes the application chooses.
layout(local_size_x = 8) in;
layout(constant_id = 0) const uint ROWS = 8;
layout(constant_id = 1) const uint WIDTH = 16;
layout(constant_id = 2) const uint STRIPS = 2;
const uint COLUMNS = WIDTH / 2;

#define Left coopmat<float16_t, gl_ScopeSubgroup, ROWS, 8, gl_MatrixUseA>
#define Right coopmat<float16_t, gl_ScopeSubgroup, 8, COLUMNS, gl_MatrixUseB>
#define Sum coopmat<float, gl_ScopeSubgroup, ROWS, COLUMNS, gl_MatrixUseAccumulator>
#define Narrow coopmat<float16_t, gl_ScopeSubgroup, ROWS, COLUMNS, gl_MatrixUseAccumulator>

layout(set = 0, binding = 1) buffer Data { uint steps; float scale; float numbers[]; };
shared f16vec2 staged[32];
shared float16_t rounded[ROWS * COLUMNS];

Sum rectified(Sum tile) {
    for (int i = 0; i < tile.length(); i++) tile[i] = max(tile[i], 1.0);
    return tile;
}

void main() {
    Sum sums[STRIPS];
    for (uint strip = 0; strip < STRIPS; strip++) sums[strip] = Sum(0.0);
    for (uint step = 0; step < steps % 4u + 1u; step++) {
        for (uint i = gl_LocalInvocationIndex; i < 32; i += 8) staged[i] = f16vec2(i % 5u, step + i % 3u);
        barrier();
        Left left;
        coopMatLoad(left, staged, 0, 4, gl_CooperativeMatrixLayoutRowMajor);
        for (uint strip = 0; strip < STRIPS; strip++) {
            Right right;
            coopMatLoad(right, staged, 0, 4, gl_CooperativeMatrixLayoutColumnMajor);
            sums[strip] = coopMatMulAdd(left, right * float16_t(strip + 1), sums[strip]);
        }
        barrier();
    }
    Sum total = rectified(-sums[0] + sums[1] * scale);
    coopMatStore(total, numbers, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
    coopMatStore(Narrow(sums[1]), rounded, 0, 8, gl_CooperativeMatrixLayoutColumnMajor);
    barrier();
    numbers[64 + gl_LocalInvocationIndex] = rounded[gl_LocalInvocationIndex * 3];
}
