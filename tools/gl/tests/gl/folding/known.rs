//! Known values for the rows that llvmpipe cannot run.

use lunargoo_lang::Op::{self, *};
use lunargoo_lang::{Constant, Literal, Type};

/// The row, its operands and its result.
const KNOWN: &[(Op, &[&str], &str)] = &[
    // It has no 8-bit or 16-bit types, and 32 bits cannot stand in for them here.
    (Float16BitsToInt16, &["f16vec2 1.0 -2.0"], "i16vec2 0x3C00 -16384"),
    (Int16BitsToFloat16, &["i16vec2 0x3800 -16384"], "f16vec2 0.5 -2.0"),
    (Float16BitsToUint16, &["f16vec2 65504.0 -0.0"], "u16vec2 0x7BFF 0x8000"),
    (Uint16BitsToFloat16, &["u16vec2 0x7BFF 0xBE00"], "f16vec2 65504.0 -1.5"),
    (HalfBitsToInt16, &["float16_t -1.0"], "int16_t -17408"),
    (Int16BitsToHalf, &["int16_t -17408"], "float16_t -1.0"),
    (HalfBitsToUint16, &["float16_t -1.0"], "uint16_t 0xBC00"),
    (Uint16BitsToHalf, &["uint16_t 0x4200"], "float16_t 3.0"),
    (PackFloat2x16, &["f16vec2 1.0 -2.0"], "uint 0xC0003C00"),
    (UnpackFloat2x16, &["uint 0xC0003C00"], "f16vec2 1.0 -2.0"),
    (PackInt2x16, &["i16vec2 -1 2"], "int 0x0002FFFF"),
    (UnpackInt2x16, &["int -65535"], "i16vec2 1 -1"),
    (PackUint2x16, &["u16vec2 0x1234 0xFEDC"], "uint 0xFEDC1234"),
    (UnpackUint2x16, &["uint 0xFEDC1234"], "u16vec2 0x1234 0xFEDC"),
    (PackInt4x16, &["i16vec4 -1 2 -2 4"], "int64_t 0x0004FFFE0002FFFF"),
    (UnpackInt4x16, &["int64_t -65535"], "i16vec4 1 -1 -1 -1"),
    (PackUint4x16, &["u16vec4 1 2 3 0xFFFF"], "uint64_t 0xFFFF000300020001"),
    (UnpackUint4x16, &["uint64_t 0xFFFF000300020001"], "u16vec4 1 2 3 0xFFFF"),
    (Pack16, &["i8vec2 -1 1"], "int16_t 0x01FF"),
    (Pack32, &["u8vec4 1 2 3 0xFF"], "uint 0xFF030201"),
    (Pack32, &["i16vec2 0 -1"], "int -65536"),
    (Pack64, &["uvec2 1 0x80000000"], "uint64_t 0x8000000000000001"),
    (Unpack8, &["int 0x01FF807F"], "i8vec4 127 -128 -1 1"),
    (Unpack16, &["uint64_t 0x0004000300020001"], "u16vec4 1 2 3 4"),
    (Unpack32, &["int64_t -2"], "ivec2 -2 -1"),
    // It lacks GL_INTEL_shader_integer_functions2.
    (CountLeadingZeros, &["uvec4 0 1 0x10000 0xFFFFFFFF"], "uvec4 32 31 15 0"),
    (CountTrailingZeros, &["uvec4 0 1 0x30000 0x80000000"], "uvec4 32 0 16 31"),
    (AbsoluteDifference, &["ivec2 -2147483648 3", "ivec2 0x7FFFFFFF 10"], "uvec2 0xFFFFFFFF 7"),
    (AbsoluteDifference, &["uint 1", "uint 0xFFFFFFFF"], "uint 0xFFFFFFFE"),
    (AddSaturate, &["ivec3 0x7FFFFFFF -2147483647 2", "ivec3 1 -5 3"], "ivec3 0x7FFFFFFF -2147483648 5"),
    (AddSaturate, &["uint64_t 0xFFFFFFFFFFFFFFFE", "uint64_t 5"], "uint64_t 0xFFFFFFFFFFFFFFFF"),
    (SubtractSaturate, &["ivec2 -2147483647 0", "ivec2 5 -2147483648"], "ivec2 -2147483648 0x7FFFFFFF"),
    (SubtractSaturate, &["uvec2 3 5", "uvec2 5 3"], "uvec2 0 2"),
    (Average, &["ivec3 0x7FFFFFFF -3 2", "ivec3 0x7FFFFFFF 0 3"], "ivec3 0x7FFFFFFF -2 2"),
    (AverageRounded, &["uvec2 0xFFFFFFFF 2", "uvec2 0xFFFFFFFE 3"], "uvec2 0xFFFFFFFF 3"),
    (AverageRounded, &["int -3", "int 0"], "int -1"),
    (Multiply32x16, &["ivec2 3 0x40000001", "ivec2 0x1FFFF 4"], "ivec2 -3 4"),
    (Multiply32x16, &["uint 3", "uint 0x1FFFF"], "uint 0x2FFFD"),
];

pub fn is_listed(op: Op) -> bool {
    KNOWN.iter().any(|known| known.0 == op)
}

/// Reads a type and then its scalars.
fn constant(text: &str) -> Constant {
    let (ty, scalars) = text.split_once(' ').expect("a type and scalars");
    let literal = |word: &str| match word.strip_prefix("0x") {
        Some(digits) => Literal::Int(i128::from_str_radix(digits, 16).expect("hexadecimal")),
        None if word.contains('.') => Literal::Float(word.parse().expect("a float")),
        None => Literal::Int(word.parse().expect("an integer")),
    };
    Constant { ty: Type::parse(ty, &|_| None).expect("a type"), scalars: scalars.split(' ').map(literal).collect() }
}

#[test]
fn rows_that_llvmpipe_lacks_fold_to_known_values() {
    for &(op, operands, result) in KNOWN {
        let (operands, result): (Vec<_>, _) = (operands.iter().copied().map(constant).collect(), constant(result));
        assert_eq!(op.info().fold.and_then(|fold| fold.apply(&result.ty, &operands)), Some(result), "{op:?}");
    }
}
