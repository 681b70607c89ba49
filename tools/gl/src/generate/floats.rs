//! Float and matrix arithmetic whose result is a whole number, however it is regrouped.
//!
//! Beside the letters of all forms, `L`, `M` and `P` stand for variables or literals of type `T`, `S` for a scalar
//! one, and `U`, `V` and `W` for matrices. None is larger than 99, so a sum of 16 products of three is still exact.
//! `R` and `G` stand for small values whose range a compiler can work out, and `F` for a literal near those.

use super::Generator;
use super::expressions::SCALAR_FORMS;
use super::types::{INT, Type};
use crate::Scalar;

/// Whole numbers give whole numbers, none more than a few times as large.
const FORMS: &[&str] = &[
    "(A + B)",
    "(A - B)",
    "(-A)",
    "(A * 2.0)",
    "(K - A)",
    "(A * K)",
    "(A * 1.0 + 0.0)",
    "(A * sign(B))",
    "(A * T(Q))",
    "(Q ? A : B)",
    "(Q ? -A : A)",
    "(Q ? A + K : A)",
    "(Q ? A * K : B * K)",
    "abs(A)",
    "min(A, B)",
    "max(A, K)",
    "(-max(-A, -B))",
    "min(max(A, K), B)",
    "clamp(A, -3.0, 5.0)",
    "step(A, B)",
    "floor(A * 0.5)",
    "ceil(A / 4.0)",
    "mod(A, 4.0)",
    "(fract(A * 0.25) * 4.0)",
    "(A * 0.5 - floor(A * 0.5)) * 2.0",
    "mix(A, B, step(K, C))",
    "T(dot(A, sign(B)))",
];

const PRODUCTS: &[&str] = &[
    "L * M + L * P",
    "L * M - P * M",
    "L * S + M * S + P",
    "L * S * M",
    "S * L * 2.0 - M * S * 4.0",
    "2.0 * L * 0.5 * M * K",
    "(L * K) * (M * 2.0)",
    "(L + K) * 2.0 - K",
    "(L + M) * (L - M)",
    "L * L * L + L * L * K + L",
    "-L * -M - -P",
    "-(L - M) * P",
    "L * 8.0 / 4.0 / 2.0 * M",
    "L / 4.0 * (M * 4.0)",
    "L + (M - L) * P",
    "L * (1.0 - S) + M * S",
    "mix(L, M, S)",
    "mix(L, M, K)",
    "mix(T(0), L, M) + mix(P, P, M)",
    "mix(L, T(1), M)",
    "abs(L) * abs(M) - abs(-P)",
    "max(L * M, L * P)",
    "min(L * K, M * K)",
    "T(dot(L * S, M))",
    "T(dot(L, K) + dot(M, K))",
    "T(dot(L, M) + dot(P, M))",
    "L * dot(M, P)",
    "reflect(L, M)",
    "faceforward(L, M, P)",
    "smoothstep(-2.0, 2.0, L) * 64.0 + M",
];

/// A driver may be a little off, so these are rounded.
const INEXACT: &[&str] = &[
    "sqrt(L * L)",
    "pow(abs(K) + 1.0, T(3))",
    "pow(min(abs(L), 9.0) + 1.0, T(2))",
    "pow(L * L + 2.0 * abs(L) + 1.0, T(0.5))",
    "pow(T(2), clamp(L, 0.0, 5.0))",
    "L * 3.0 / 3.0",
    "L * (abs(M) + 1.0) / (abs(M) + 1.0)",
    "L * (abs(S) + 1.0) / (abs(S) + 1.0) + M * (abs(S) + 1.0) / (abs(S) + 1.0)",
    "1.0 / inversesqrt(L * L * 4.0 + abs(L) * 4.0 + 1.0)",
    "log2(exp2(clamp(L, -8.0, 8.0)))",
    "exp2(clamp(L, 0.0, 3.0)) * exp2(clamp(M, 0.0, 2.0))",
    "T(length(L) * length(L)) - dot(L, L) + M",
    "T(distance(vec2(S * 3.0, 1.0), vec2(0.0, 1.0 - S * 4.0)))",
    "L * normalize(vec2(3.0, 4.0) * (abs(S) + 1.0)).y * 5.0",
    "degrees(radians(L))",
];

/// For a vector of any size.
const MATRICES: &[&str] = &[
    "U * L",
    "L * U",
    "U * V * L",
    "L * (U * V)",
    "U * (V * L) + M",
    "U * S * L",
    "U * (L * S)",
    "U * L + U * M",
    "U * L - V * L",
    "(U + V) * L",
    "(U * V)[1] + (V * U)[0]",
    "(-U) * L + (W - S)[1]",
    "matrixCompMult(U, V) * L",
    "U * K",
    "T(dot(U * L, M))",
    "U[0] * L.x + U[1] * L.y",
];

/// ES 1.00 has none of these.
const NEWER_MATRICES: &[&str] = &[
    "transpose(U) * L",
    "L * transpose(U * V)",
    "outerProduct(L, M) * P",
    "T(determinant(mat2(U)))",
    "T(mat2x4(U) * L.yx)",
    "T((L.xyx * mat2x3(U) * mat4x2(V)).wzyx)",
    "T(mat4(U) * vec4(L.xy, 0.0, 1.0))",
];

/// They give a `vec4`, of which the first lanes are taken.
const LANES: &[&str] = &[
    "T(L.x * M.x, L.y * M.y, L.z * M.z, L.w * M.w)",
    "T(L.x + M.y, L.y + M.x, L.z - M.z, L.w + M.w)",
    "T(L.w * S, L.z * S, M.x * S, 1.0)",
    "T(L.xy * M.zw, L.zw * P.xy).zxwy",
    "T(L.x * M.x + L.y * M.y + L.z * M.z)",
    "T(L.x * M.x + L.y * M.y + L.z * M.z + L.w, L.x + L.y, S, 0.0)",
    "T(dot(T(L.xyz, 1.0), M), dot(T(L.xy, 0.0, 0.0), P), dot(L, T(0, 1, 0, -1)), S)",
    "(L * T(1, 0, 2, -1) + T(0, S, 0, 1)).wzyx",
    "T(cross(L.xyz, M.xyz), S)",
    "T(cross(L.xyz, K.xyz), dot(cross(L.xyz, M.xyz), P.xyz))",
    "T(L.yzx * M.zxy - L.zxy * M.yzx, 1.0)",
    "(U * T(L.xyz, 1.0)).zwxy",
    "(U * V * T(L.xyz, 0.0)).wyxz",
    "T(dot(U[0], L), dot(U[1], L), dot(U[2], L), dot(U[3], L))",
    "U[0] * L.x + U[1] * L.y + U[2] * L.z + U[3]",
    "T(min(L.x, M.x), min(L.y, M.y), abs(L.z), abs(L.w)).xxzw * P.yzzx",
    "T(Q ? L.x : M.x, Q ? L.y : M.y, Q ? M.zw : L.zw)",
];

/// Multiples of a quarter.
const RANGED: &[&str] = &[
    "sign(L)",
    "step(L, M)",
    "fract(L * 0.25)",
    "clamp(L * 0.25, 0.0, 1.0)",
    "clamp(L * 0.5, -2.0, 1.0)",
    "(mod(L, 4.0) * 0.5)",
    "(-abs(sign(L)))",
    "min(abs(L), 2.0)",
    "max(-(L * L), -1.0)",
    "(1.0 - fract(L * 0.25))",
    "(Q ? T(0.25) : T(-1))",
    "T(Q)",
];

const ON_RANGES: &[&str] = &[
    "min(R, F)",
    "max(R * G, F)",
    "abs(R - G)",
    "abs(R * G + F)",
    "sign(R + F)",
    "step(F, R + G)",
    "floor(R + F)",
    "fract(R * F)",
    "ceil(R - G)",
    "clamp(R * G, 0.0, 1.0)",
    "clamp(R + F, 0.0, 1.0)",
    "clamp(mix(R, G, F), -1.0, 1.0)",
    "mod(R + F, 1.0)",
    "min(R, G + F)",
    "T(max(dot(R, G), 0.0))",
    "(dot(R, T(1)) < dot(F, T(1)) ? R : G)",
    "(dot(R, G) >= 0.0 ? F : G)",
];

impl Generator {
    pub(super) fn float(&mut self, lanes: usize, depth: u32) -> String {
        let ty = Type::Vector(Scalar::Float, lanes);
        let (forms, around) = match self.rng.u8(..20) {
            0..=2 => return format!("{ty}{}", self.fill("(A - A / 16 * 16)", Type::Vector(Scalar::Int, lanes), depth)),
            3 | 4 if lanes == 1 => (SCALAR_FORMS, "X"),
            3 | 4 if self.is_old() || self.one_in(2) => (MATRICES, "(mod(X, 64.0) - 32.0)"),
            3 | 4 => (NEWER_MATRICES, "(mod(X, 64.0) - 32.0)"),
            5 | 6 => {
                let form = format!("(mod({}, 64.0) - 32.0).{}", self.pick(LANES), &"xyzw"[..lanes]);
                return self.fill(&form, Type::Vector(Scalar::Float, 4), depth);
            }
            7..=10 => (PRODUCTS, "(mod(X, 64.0) - 32.0)"),
            11 => (INEXACT, "floor(X + 0.5)"),
            12..=14 => (ON_RANGES, "floor(X * 8.0)"),
            _ => (FORMS, "(X)"),
        };
        let form = around.replace('X', self.pick(forms));
        self.fill(&form, ty, depth)
    }

    /// What one of this file's letters stands for.
    pub(super) fn float_operand(&mut self, letter: &str, ty: Type, depth: u32) -> Option<String> {
        let Type::Vector(Scalar::Float, lanes) = ty else { return None };
        Some(match letter {
            "L" | "M" | "P" => self.varied_leaf(ty),
            "S" => self.varied_leaf(Type::Vector(Scalar::Float, 1)),
            "U" | "V" | "W" => self.varied_leaf(Type::Matrix(lanes)),
            "R" | "G" => {
                let form = self.pick(RANGED);
                self.fill(form, ty, depth)
            }
            "F" => format!("{ty}({:?})", f32::from(self.rng.i8(-5..=8)) / 4.0),
            _ => return None,
        })
    }

    /// Products of literals would only test folding, so there are floats in scope that hang on the input.
    fn varied_leaf(&mut self, ty: Type) -> String {
        match ty {
            _ if self.one_in(3) => self.expression(ty, 0),
            Type::Matrix(size) => format!("mat{size}({})", self.pick(&["first", "second"])),
            _ => {
                let lanes = ty.scalars("").len();
                let column = format!("{}[{}]", self.pick(&["first", "second"]), self.rng.u8(..4));
                let swizzle = if self.one_in(3) { "wxzy" } else { "xyzw" };
                format!("{column}.{}", &swizzle[..lanes])
            }
        }
    }

    /// A sum over a loop, in which some factors never change.
    pub(super) fn loop_sum(&mut self) {
        let (ty, sum, i) = (Type::Vector(Scalar::Float, self.rng.usize(1..=4)), self.name("v"), self.name("i"));
        let term =
            self.pick(&["L * (M + float(I)) * sign(S)", "(L * float(I) + M) * P", "L * M", "(L - float(I)) / 4.0 * K"]);
        let trips = if self.is_old() { "3".to_owned() } else { self.fill("min(A, 4)", INT, 0) };
        let (start, sign) = (self.pick(&["T(0)", "P"]), self.pick(&["+", "-"]));
        let [start, term] = [start, term].map(|form| self.fill(&form.replace('I', &i), ty, 0));
        self.line(format!(
            "{ty} {sum} = {start}; for (int {i} = 0; {i} < {trips}; {i}++) {sum} {sign}= {term}; {sum} = mod({sum} * 4.0, 64.0);"
        ));
        self.bring_into_scope(&sum, ty, true);
    }
}
