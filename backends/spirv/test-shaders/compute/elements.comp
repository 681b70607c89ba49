#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types_int8 : require
// Matrices as plain values: chosen, held in structs, and taken apart.
layout(local_size_x = 8) in;
#define Tile(type, use) coopmat<type, gl_ScopeSubgroup, 8, 8, gl_MatrixUse##use>
#define Real Tile(float, Accumulator)

layout(set = 0, binding = 1) buffer Data { uint mode; float scale; uint words[]; };
struct Pair { Real first; float weight; Real second; };
Real kept;

void halve(inout Real tile, out Real before) {
    before = tile;
    tile /= Real(2.0);
}

void main() {
    Tile(int8_t, A) a;
    Tile(uint8_t, B) b;
    coopMatLoad(a, words, 0, 2, gl_CooperativeMatrixLayoutRowMajor);
    coopMatLoad(b, words, 16, 2, gl_CooperativeMatrixLayoutRowMajor);
    Tile(int, Accumulator) whole = coopMatMulAdd(a, b, Tile(int, Accumulator)(3), gl_MatrixOperandsSaturatingAccumulation);
    whole = whole / Tile(int, Accumulator)(-2) - whole * whole;

    Pair pair = Pair(Real(whole), scale, Real(scale));
    halve(pair.first, kept);
    Real chosen = mode > 2u ? pair.first : kept;
    chosen *= pair.second;
    chosen *= pair.weight;
    Real both[2] = {Real(1.0), Real(2.0)};
    Real changed = both[1];
    changed[1] = chosen[0] + Real(4.0)[0];
    if (gl_LocalInvocationIndex == 1u) changed[0] += (2.0 * kept[1]);
    coopMatStore(changed + chosen * both[mode & 1u], words, 32, 8, gl_CooperativeMatrixLayoutRowMajor);
    coopMatStore(Tile(uint, Accumulator)(whole), words, 96, 8, gl_CooperativeMatrixLayoutRowMajor);
}
