//! Expressions with no side effects, in the shapes that LLVM's `instcombine` rewrites.

use super::places::Access;
use super::types::{BOOL, INT, Type};
use super::{Dialect, Generator};
use crate::Scalar;

pub const EDGES: [u32; 14] = [
    0x7F,
    0x80,
    0xFF,
    0x100,
    0x7FFF,
    0xFF00,
    0xFFFF,
    0x1_0000,
    0x00FF_00FF,
    0x5555_5555,
    0x7FFF_FFFF,
    0x8000_0000,
    0xFFFF_FF00,
    0xFFFF_FFFF,
];

const RELATIONS: [(&str, &str); 6] = [
    ("<", "lessThan"),
    ("<=", "lessThanEqual"),
    (">", "greaterThan"),
    (">=", "greaterThanEqual"),
    ("==", "equal"),
    ("!=", "notEqual"),
];

// In a form, `A`, `B` and `C` stand for operands of the result's type `T`, `K` for a literal, `N` for
// a shift count and `Q` for a bool. The same letter is the same operand.

/// None is more than a few times its operands, so that ES 1.00 does not overflow.
const SMALL_FORMS: &[&str] = &[
    "(A + B)",
    "(A - B)",
    "(A + K)",
    "(K - A)",
    "(-A)",
    "(A * 2)",
    "(A * -3)",
    "(A / 2)",
    "(A / 3)",
    "(Q ? A : B)",
    "(Q ? K : T(0))",
    "(A - A / 4 * 4)",
    "(-A - 1)",
    "(A + A)",
    "(A * T(Q))",
    "(A - T(Q))",
];

const WIDE_FORMS: &[&str] = &[
    "(A + B)",
    "(A - B)",
    "(A * B)",
    "(A + K)",
    "(A * K)",
    "(K - A)",
    "(-A)",
    "(~A)",
    "(A & B)",
    "(A | B)",
    "(A ^ B)",
    "(A & K)",
    "(A | K)",
    "(A ^ K)",
    "(A << N)",
    "(A >> N)",
    "(A << (B & T(31)))",
    "(A >> (B & T(31)))",
    "((A << N) >> N)",
    "((A >> N) << N)",
    "((A << N) | (A >> (32 - N)))",
    "((A << N) | (B >> (32 - N)))",
    "((A >> N) & K)",
    "((A & K) | (B & ~K))",
    "((A & B) + (A | B))",
    "((A ^ B) & C ^ B)",
    "(A & (A - T(1)))",
    "(A & -A)",
    "(A / ((B & T(15)) + T(1)))",
    "(A / T(N))",
    "(A / T(8))",
    "((A & T(0x7FFFFFFF)) % ((B & T(15)) + T(1)))",
    "((A & T(0xFFFF)) % T(N))",
    "min(A, B)",
    "max(A, B)",
    "min(A, K)",
    "max(A, K)",
    "clamp(A, T(2), T(N + 2))",
    "(max(A, B) - B)",
    "(max(A, B) - min(A, B))",
    "(Q ? A : B)",
    "(Q ? K : T(0))",
    "(Q ? A + K : A)",
    "(A + T(Q))",
    "(A & -T(Q))",
    "(((A & T(255)) + (B & T(255))) & T(255))",
    "((A << 24) | ((A & T(0xFF00)) << 8) | ((A >> 8) & T(0xFF00)) | ((A >> 24) & T(255)))",
];

const SIGNED_FORMS: &[&str] = &["abs(A)", "sign(A)", "((A ^ (A >> 31)) - (A >> 31))", "(A >> 31)", "(A / T(-4))"];

pub const SCALAR_FORMS: &[&str] = &[
    "(A < B ? A : B)",
    "(A > B ? A - B : T(0))",
    "(A < T(0) ? -A : A)",
    "(A > B ? T(1) : A < B ? T(-1) : T(0))",
    "(A == K ? B : A)",
    "(A < T(0) ? T(-1) : T(0))",
    "T(float(A - A / T(16) * T(16)) * 2.0)",
];

const WIDE_SCALAR_FORMS: &[&str] = &["(A + B < A ? T(-1) : A + B)", "((A & T(4)) != T(0) ? B | K : B)"];

const BIT_FORMS: &[&str] = &[
    "T(bitCount(A))",
    "T(findLSB(A))",
    "T(findMSB(A))",
    "bitfieldReverse(A)",
    "bitfieldExtract(A, N / 2, 9)",
    "bitfieldInsert(A, B, N / 2, 5)",
];

const TESTS: &[&str] = &[
    "(A > K && A < K + T(9))",
    "(A == T(1) || A == T(2) || A == T(5))",
    "(A < T(0) || A > T(6))",
    "(A == T(0) && B == T(0))",
    "(A < T(0) || B < T(0))",
    "(A - B > T(0))",
    "(A != T(2) && A != T(3))",
];

const WIDE_TESTS: &[&str] = &[
    "((A & K) == T(0))",
    "((A & T(1)) != T(0))",
    "((A & (A - T(1))) == T(0))",
    "((A ^ B) < T(0))",
    "(A + B < A)",
    "((A >> N) == T(0))",
];

impl Generator {
    pub(super) fn literal(&mut self, ty: Type) -> String {
        let Type::Vector(kind, 1) = ty else { return self.construct(ty, Self::literal) };
        let bits = if !self.is_old() && self.one_in(4) { self.pick(&EDGES) } else { self.rng.i32(-3..10) as u32 };
        match (kind, bits as i32) {
            (Scalar::Bool, _) => self.rng.bool().to_string(),
            (Scalar::Float, _) => format!("({}.0)", self.rng.i8(-3..6)),
            (Scalar::Uint, _) => format!("{bits}u"),
            (_, i32::MIN) => "(-2147483647 - 1)".to_owned(),
            (_, value @ ..0) => format!("({value})"),
            (_, value) => value.to_string(),
        }
    }

    fn construct(&mut self, ty: Type, mut part: impl FnMut(&mut Self, Type) -> String) -> String {
        let parts: Vec<String> = match ty {
            Type::Vector(kind, lanes) => {
                (0..if self.one_in(4) { 1 } else { lanes }).map(|_| part(self, Type::Vector(kind, 1))).collect()
            }
            Type::Matrix(size) => (0..size).map(|_| part(self, Type::Vector(Scalar::Float, size))).collect(),
            Type::Array(element, length) => (0..length).map(|_| part(self, *element)).collect(),
            Type::Struct(_, members) => members.iter().map(|member| part(self, member.1)).collect(),
        };
        format!("{ty}({})", parts.join(", "))
    }

    /// A value to keep in a variable, where floats, and the integers of ES 1.00, must not keep growing.
    pub(super) fn stored(&mut self, ty: Type, depth: u32) -> String {
        match ty {
            Type::Vector(Scalar::Int, lanes) if self.is_old() => {
                let floats = Type::Vector(Scalar::Float, lanes);
                format!("{ty}(clamp({floats}({}), -99.0, 99.0))", self.expression(ty, depth))
            }
            Type::Vector(Scalar::Float, _) => format!("clamp({}, -99.0, 99.0)", self.expression(ty, depth)),
            _ => self.expression(ty, depth),
        }
    }

    fn leaf(&mut self, ty: Type, depth: u32) -> String {
        self.place(ty, Access::Read(depth)).unwrap_or_else(|| self.literal(ty))
    }

    pub(super) fn expression(&mut self, ty: Type, depth: u32) -> String {
        if depth == 0 || self.one_in(6) {
            return self.leaf(ty, depth);
        }
        let depth = depth - 1;
        match ty {
            Type::Vector(_, 2..) if self.one_in(5) => self.construct(ty, |this, ty| this.expression(ty, depth)),
            Type::Vector(Scalar::Bool, 1) => self.test(depth),
            Type::Vector(Scalar::Bool, lanes) => self.lane_test(lanes, depth),
            Type::Vector(Scalar::Float, lanes) => self.float(lanes, depth),
            Type::Vector(kind, lanes) => self.integer(kind, lanes, depth),
            Type::Matrix(_) if self.one_in(2) => {
                let forms = ["(-A)", "(Q ? A : B)", "(A * T(-1.0))", "transpose(A)"];
                let form = self.pick(&forms[..if self.is_old() { 3 } else { 4 }]);
                self.fill(form, ty, depth)
            }
            Type::Struct(..) if self.one_in(3) => self.fill("(Q ? A : B)", ty, depth),
            _ if self.one_in(2) => self.leaf(ty, 1),
            _ => self.construct(ty, |this, ty| this.stored(ty, depth.min(1))),
        }
    }

    fn integer(&mut self, kind: Scalar, lanes: usize, depth: u32) -> String {
        let ty = Type::Vector(kind, lanes);
        if ty == INT
            && !self.is_old()
            && self.one_in(6)
            && let Some(call) = self.call(|function| function.is_pure)
        {
            return call;
        }
        let forms = match self.rng.u8(..16) {
            0 => {
                // A negative float has no `uint`.
                let other = match self.rng.u8(..3) {
                    0 => Scalar::Bool,
                    1 if kind == Scalar::Int => Scalar::Float,
                    _ => self.integer_kind(),
                };
                return format!("{ty}({})", self.expression(Type::Vector(other, lanes), depth));
            }
            1 if lanes < 4 => {
                let whole = self.expression(Type::Vector(kind, 4), depth + 1);
                return format!("{whole}.{}", &"wyxz"[self.rng.usize(..=4 - lanes)..][..lanes]);
            }
            2 | 3 if lanes == 1 => SCALAR_FORMS,
            _ if self.is_old() => SMALL_FORMS,
            4 if lanes == 1 => WIDE_SCALAR_FORMS,
            5 if kind == Scalar::Int => SIGNED_FORMS,
            6 if self.dialect == Dialect::Desktop430 => BIT_FORMS,
            7 if self.dialect == Dialect::Es310 => {
                let choice = self.expression(Type::Vector(Scalar::Bool, lanes), depth);
                return format!("mix({}, {choice})", self.fill("A, B", ty, depth));
            }
            _ => WIDE_FORMS,
        };
        let form = self.pick(forms);
        self.fill(form, ty, depth)
    }

    fn test(&mut self, depth: u32) -> String {
        let number = Type::Vector(self.number_kind(), 1);
        let (form, ty) = match self.rng.u8(..12) {
            0 | 1 => (self.pick(&["(A && B)", "(A || B)", "(A ^^ B)", "(!A)", "(A ? B : C)", "(A == B)"]), BOOL),
            2 => (self.pick(&["any(A)", "all(A)"]), Type::Vector(Scalar::Bool, self.rng.usize(2..=4))),
            3 => (self.pick(&["(A == B)", "(A != B)"]), self.any_type()),
            4 | 5 => (self.pick(TESTS), number),
            6 | 7 if !self.is_old() => (self.pick(WIDE_TESTS), Type::Vector(self.integer_kind(), 1)),
            _ => {
                let form = format!("(A {} {})", self.relation(), self.pick(&["B", "K"]));
                return self.fill(&form, number, depth);
            }
        };
        self.fill(form, ty, if matches!(ty, Type::Vector(Scalar::Bool, _)) { depth.max(1) } else { depth })
    }

    fn lane_test(&mut self, lanes: usize, depth: u32) -> String {
        if self.one_in(4) {
            let form = self.pick(&["not(A)", "equal(A, B)", "notEqual(A, B)", "(Q ? A : B)"]);
            return self.fill(form, Type::Vector(Scalar::Bool, lanes), depth);
        }
        let (form, kind) = (format!("{}(A, {})", self.pick(&RELATIONS).1, self.pick(&["B", "K"])), self.number_kind());
        self.fill(&form, Type::Vector(kind, lanes), depth)
    }

    pub(super) fn relation(&mut self) -> &'static str {
        self.pick(&RELATIONS).0
    }

    pub(super) fn fill(&mut self, form: &str, ty: Type, depth: u32) -> String {
        let mut operands: Vec<(&str, String)> = Vec::new();
        let mut text = String::new();
        for piece in form.split_inclusive(|letter: char| !letter.is_alphanumeric()) {
            let (word, rest) = piece.split_at(piece.trim_end_matches(|letter: char| !letter.is_alphanumeric()).len());
            let known = operands.iter().find(|operand| operand.0 == word).map(|operand| operand.1.clone());
            let operand = known.unwrap_or_else(|| match word {
                // An operand that is written many times stays small.
                "A" | "B" | "C" => self.expression(ty, if form.matches(word).count() > 2 { 0 } else { depth }),
                "K" => self.literal(ty),
                "N" => self.pick(&[1, 2, 3, 5, 8, 16, 24, 31]).to_string(),
                "Q" => self.test(depth.saturating_sub(1)),
                "T" => ty.to_string(),
                _ => self.float_operand(word, ty, depth).unwrap_or_else(|| word.to_owned()),
            });
            text += &operand;
            text += rest;
            operands.push((word, operand));
        }
        text
    }
}
