#version 450
#extension GL_EXT_bfloat16 : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 32) in;
layout(constant_id = 0) const bfloat16_t BIAS = bfloat16_t(1.5);
layout(set = 0, binding = 1) buffer Data { bf16vec4 lanes; float wide[8]; uint16_t bits; float16_t other; bfloat16_t brief[]; };
shared bfloat16_t staged[256];

void main() {
    uint i = gl_LocalInvocationIndex;
    // Each of these loses bits, and must stay.
    wide[0] = float(bfloat16_t(wide[1]));
    other = float16_t(bfloat16_t(other));
    staged[i] = i > 3u ? brief[i] : bfloat16_t(i);
    barrier();
    bf16vec2 pair = bf16vec2(staged[1], BIAS);
    wide[2] = float(dot(lanes.zy, pair)) + float(dot(lanes, bf16vec4(bfloat16_t(2.0))));
    brief[0] = uintBitsToBFloat16EXT(bfloat16BitsToUintEXT(brief[1]) ^ bits);
    brief[2] = uintBitsToBFloat16EXT(uint16_t(0x4049));
    brief[3] = i > 1u ? bfloat16_t(1.0) : bfloat16_t(0.0);
    wide[3] = float(int(lanes.w));

    coopmat<bfloat16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA> a;
    coopmat<bfloat16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB> b;
    coopMatLoad(a, staged, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
    coopMatLoad(b, brief, 256, 16, gl_CooperativeMatrixLayoutRowMajor);
    coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> sum;
    sum = coopMatMulAdd(a, b, coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>(0.0));
    coopMatStore(coopmat<bfloat16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>(sum), brief, 512, 16, 0);
}
