//! How each language spells the steps.

use lunargoo_precomputation::{Node, Operation};

use crate::Language;

/// `$A`, `$B` and `$C` stand for the operands. An integer is unsigned in C and in Rust, and signed in JavaScript.
fn spellings(operation: Operation) -> [&'static str; 3] {
    use Operation::*;
    macro_rules! real {
        ($c:literal, $rust:literal) => {
            [
                concat!("(float)", $c, "((double)$A)"),
                concat!("($A as f64).", $rust, "() as f32"),
                concat!("Math.fround(Math.", $c, "($A))"),
            ]
        };
    }
    match operation {
        Add => ["$A + $B", "$A + $B", "Math.fround($A + $B)"],
        Subtract => ["$A - $B", "$A - $B", "Math.fround($A - $B)"],
        Multiply => ["$A * $B", "$A * $B", "Math.fround($A * $B)"],
        Divide => ["$A / $B", "$A / $B", "Math.fround($A / $B)"],
        Negate => ["-$A"; 3],
        Abs => ["fabsf($A)", "$A.abs()", "Math.abs($A)"],
        Floor => ["floorf($A)", "$A.floor()", "Math.floor($A)"],
        Flush => [
            "fabsf($A) < 1.17549435e-38f ? copysignf(0.0f, $A) : $A",
            "if $A.is_subnormal() { $A * 0.0 } else { $A }",
            "Math.abs($A) < 2 ** -126 ? $A * 0 : $A",
        ],
        Min => [
            "$B < $A || isnan($A) ? $B : $A",
            "if $B < $A || $A.is_nan() { $B } else { $A }",
            "$B < $A || $A !== $A ? $B : $A",
        ],
        Max => [
            "$A < $B || isnan($A) ? $B : $A",
            "if $A < $B || $A.is_nan() { $B } else { $A }",
            "$A < $B || $A !== $A ? $B : $A",
        ],
        Sqrt => real!("sqrt", "sqrt"),
        Sin => real!("sin", "sin"),
        Cos => real!("cos", "cos"),
        Tan => real!("tan", "tan"),
        Asin => real!("asin", "asin"),
        Acos => real!("acos", "acos"),
        Atan => real!("atan", "atan"),
        Tanh => real!("tanh", "tanh"),
        Exp => real!("exp", "exp"),
        Log => real!("log", "ln"),
        Log2 => real!("log2", "log2"),
        Exp2 => ["(float)exp2((double)$A)", "($A as f64).exp2() as f32", "Math.fround(2 ** $A)"],
        Atan2 => [
            "(float)atan2((double)$A, (double)$B)",
            "($A as f64).atan2($B as f64) as f32",
            "Math.fround(Math.atan2($A, $B))",
        ],
        Pow => [
            "(float)pow((double)$A, (double)$B)",
            "($A as f64).powf($B as f64) as f32",
            "$A === 1 ? 1 : Math.fround($A ** $B)",
        ],
        Less => ["$A < $B"; 3],
        LessEqual => ["$A <= $B"; 3],
        // So that no compiler warns of `==` on floats.
        Equal => ["$A <= $B && $B <= $A", "$A == $B", "$A === $B"],
        IntAdd => ["$A + $B", "$A.wrapping_add($B)", "$A + $B | 0"],
        IntSubtract => ["$A - $B", "$A.wrapping_sub($B)", "$A - $B | 0"],
        IntMultiply => ["$A * $B", "$A.wrapping_mul($B)", "Math.imul($A, $B)"],
        IntDivide => ["(uint32_t)((int32_t)$A / (int32_t)$B)", "($A as i32 / $B as i32) as u32", "$A / $B | 0"],
        UintDivide => ["$A / $B", "$A / $B", "($A >>> 0) / $B | 0"],
        BitAnd => ["$A & $B"; 3],
        BitOr => ["$A | $B"; 3],
        BitXor => ["$A ^ $B"; 3],
        ShiftLeft => ["$A << ($B & 31)", "$A.wrapping_shl($B)", "$A << $B"],
        IntShiftRight => {
            ["$A >> 31 ? ~(~$A >> ($B & 31)) : $A >> ($B & 31)", "($A as i32).wrapping_shr($B) as u32", "$A >> $B"]
        }
        UintShiftRight => ["$A >> ($B & 31)", "$A.wrapping_shr($B)", "$A >>> $B | 0"],
        IntLess => ["(int32_t)$A < (int32_t)$B", "($A as i32) < $B as i32", "$A < $B"],
        UintLess => ["$A < $B", "$A < $B", "$A >>> 0 < $B >>> 0"],
        IntEqual => ["$A == $B", "$A == $B", "$A === $B"],
        IntToFloat => ["(float)(int32_t)$A", "$A as i32 as f32", "Math.fround($A)"],
        UintToFloat => ["(float)$A", "$A as f32", "Math.fround($A >>> 0)"],
        FloatToInt => [
            "fabsf($A) < 2147483648.0f ? (uint32_t)(int32_t)$A : isnan($A) ? 0u : $A < 0.0f ? 0x80000000u : 0x7fffffffu",
            "$A as i32 as u32",
            "Math.min(Math.max($A, -2147483648), 2147483647) | 0",
        ],
        Select => ["$A ? $B : $C", "if $A { $B } else { $C }", "$A ? $B : $C"],
    }
}

/// The result of each step is in a variable `vN`.
pub fn spell(language: Language, operation: Operation, operands: &[Node]) -> String {
    let fill = |text: String, (place, node): (&str, &Node)| text.replace(place, &format!("v{node}"));
    ["$A", "$B", "$C"].into_iter().zip(operands).fold(spellings(operation)[language as usize].to_owned(), fill)
}

/// With the fewest digits that give it back. `words` are the language's for infinity and for NaN.
pub fn float(bits: u32, suffix: &str, [infinity, nan]: [&str; 2]) -> String {
    match f32::from_bits(bits) {
        value if value.is_nan() => nan.to_owned(),
        value if value.is_infinite() => format!("{}{infinity}", if value < 0.0 { "-" } else { "" }),
        value => format!("{value:?}{suffix}"),
    }
}
