//! The rows: the variant, its name in IR and GLSL, its prototype, and all that differs from the
//! defaults of [`OpInfo::new`].

use super::Effects::{Access, Anything, Barrier, Collective, Derivative, Fetch, Kill, Marker, Observe, Write};
use super::Fold::{Lane, Pair, Real, Whole};
use super::Glsl::{Infix, Prefix, Relation};
use super::{OpInfo, expand, fold};
use crate::constant::Literal::{Bool, Float, Int};
use crate::target::Since;
use crate::types::Precision::{High, Low, Medium};
use crate::types::{Scalar, Type};

const fn both(desktop: u16, es: u16) -> Since {
    Since::both(desktop, es)
}

const fn desktop(version: u16) -> Since {
    Since::desktop(version)
}

const fn extension(names: &'static [&'static str]) -> Since {
    Since::extension(names)
}

macro_rules! subgroup {
    ($part:literal) => {
        extension(&[concat!("GL_KHR_shader_subgroup_", $part)])
    };
}

const V130: Since = both(130, 300);
const V400: Since = both(400, 310).or(&["GL_ARB_gpu_shader5"]);
const BALLOT: Since = extension(&["GL_ARB_shader_ballot"]);
const BIT_CASTS: Since = both(330, 300).or(&["GL_ARB_shader_bit_encoding", "GL_ARB_gpu_shader5"]);
const BUFFERS: Since = both(430, 310).or(&["GL_ARB_shader_storage_buffer_object", "GL_ARB_compute_shader"]);
const CLOCK: Since = extension(&["GL_ARB_shader_clock"]);
const COUNTERS: Since = both(420, 310).or(&["GL_ARB_shader_atomic_counters"]);
const COUNTER_OPS: Since = desktop(460).or(&["GL_ARB_shader_atomic_counter_ops"]);
const DEMOTE: Since = extension(&["GL_EXT_demote_to_helper_invocation"]);
const DERIVATIVES: Since = both(110, 300).or(&["GL_OES_standard_derivatives"]);
const DERIVATIVE_CONTROL: Since = desktop(450).or(&["GL_ARB_derivative_control"]);
const DOUBLES: Since = desktop(400).or(&["GL_ARB_gpu_shader_fp64"]);
const EXPLICIT_LEVEL: Since = V130.or(&["GL_EXT_shader_texture_lod", "GL_ARB_shader_texture_lod"]);
const FMA: Since = both(400, 320).or(&["GL_ARB_gpu_shader5", "GL_EXT_gpu_shader5", "GL_OES_gpu_shader5"]);
const GATHER: Since = both(400, 310).or(&["GL_ARB_texture_gather", "GL_ARB_gpu_shader5"]);
const GEOMETRY: Since = both(150, 320).or(&["GL_EXT_geometry_shader", "GL_OES_geometry_shader"]);
const IMAGES: Since = both(420, 310).or(&["GL_ARB_shader_image_load_store"]);
const IMAGE_ATOMICS: Since = both(420, 320).or(&["GL_ARB_shader_image_load_store", "GL_OES_shader_image_atomic"]);
const INT64: Since = crate::target::feature::INT64_ARITHMETIC;
const INTEL: Since = extension(&["GL_INTEL_shader_integer_functions2"]);
const INTERLOCK: Since = extension(&["GL_ARB_fragment_shader_interlock"]);
const INTERPOLATION: Since = both(400, 320).or(&["GL_ARB_gpu_shader5", "GL_OES_shader_multisample_interpolation"]);
const PACK_2X16: Since = both(420, 300).or(&["GL_ARB_shading_language_packing"]);
const PACK_4X8: Since = both(400, 310).or(&["GL_ARB_shading_language_packing", "GL_ARB_gpu_shader5"]);
const PACK_UNORM: Since = both(400, 300).or(PACK_4X8.extensions);
const SAMPLE_COUNTS: Since = desktop(450).or(&["GL_ARB_shader_texture_image_samples"]);
const SMALL_TYPES: Since = extension(&["GL_EXT_shader_explicit_arithmetic_types"]);
const TRINARY: Since = extension(&["GL_AMD_shader_trinary_minmax"]);
const VOTE: Since = desktop(460).or(&["GL_ARB_shader_group_vote"]);

macro_rules! operations {
    ($($op:ident $name:literal $prototype:literal $(.$property:ident($($value:expr)?))*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $($op),*
        }

        impl Op {
            pub const ALL: &[Self] = &[$(Self::$op),*];

            pub fn info(self) -> &'static OpInfo {
                static ROWS: &[OpInfo] = &[$(OpInfo::new($name, $prototype)$(.$property($($value)?))*),*];
                &ROWS[self as usize]
            }
        }
    };
}

operations! {
    // The IR's own operations. `ir/mod.rs` explains them.
    Load "load" "any(any)" .effects(Access).special().cost(0);
    Store "store" "void(any, any, int)" .effects(Access).special().cost(0);
    ArrayLength "arrayLength" "int(any)" .special().gives(High).since(both(430, 310));
    Index "index" "any(any, int)" .special().precision_of_first(1);
    At "at" "any(any, int)" .per_lane().special().cost(0);
    Precise "precise" "any(any)" .special().cost(0);
    Loop "loop" "int()" .effects(Marker).special().cost(0);
    Body "body" "void()" .effects(Marker).special().cost(0);
    Merge "merge" "void(int)" .effects(Marker).special().cost(0);
    Discard "discard" "void()" .effects(Kill).special();
    Terminate "terminateInvocation" "void()" .effects(Kill).special().since(extension(&["GL_EXT_terminate_invocation"]));
    Demote "demote" "void()" .effects(Anything).special().since(DEMOTE);
    Unknown "unknown" "any(...)" .effects(Anything).precision_of_first(0);

    // Operators.
    Add "add" "genN(genN, genN)" .per_lane().glsl(Infix("+")).exactly(Lane(fold::add));
    Subtract "subtract" "genN(genN, genN)" .per_lane().glsl(Infix("-")).exactly(Lane(fold::subtract));
    Multiply "multiply" "genN(genN, genN)" .per_lane().glsl(Infix("*")).exactly(Lane(fold::multiply));
    Divide "divide" "genN(genN, genN)" .per_lane().glsl(Infix("/")).about(Lane(fold::divide)).cost(4);
    Remainder "remainder" "genI(genI, genI)" .per_lane().glsl(Infix("%")).exactly(Lane(fold::remainder)).cost(8).since(V130)
        .or_else(expand::remainder);
    Negate "negate" "genN(genN)" .per_lane().glsl(Prefix("-")).exactly(Lane(fold::negate)).cost(0);
    ShiftLeft "shiftLeft" "genI(genI, genI)" .per_lane().glsl(Infix("<<")).precision_of_first(1).since(V130)
        .exactly(Lane(|x, s| fold::shift(x, s, |value, count| value << count))).or_else(expand::shift_left);
    ShiftRight "shiftRight" "genI(genI, genI)" .per_lane().glsl(Infix(">>")).precision_of_first(1).since(V130)
        .exactly(Lane(|x, s| fold::shift(x, s, |value, count| value >> count))).or_else(expand::shift_right);
    BitAnd "bitAnd" "genI(genI, genI)" .per_lane().glsl(Infix("&")).since(V130).exactly(Lane(|x, _| Some(Int(x[0].int() & x[1].int()))))
        .or_else(expand::bit_and);
    BitOr "bitOr" "genI(genI, genI)" .per_lane().glsl(Infix("|")).since(V130).exactly(Lane(|x, _| Some(Int(x[0].int() | x[1].int())))).or_else(expand::bit_or);
    BitXor "bitXor" "genI(genI, genI)" .per_lane().glsl(Infix("^")).since(V130).exactly(Lane(|x, _| Some(Int(x[0].int() ^ x[1].int())))).or_else(expand::bit_xor);
    BitNot "bitNot" "genI(genI)" .per_lane().glsl(Prefix("~")).since(V130).exactly(Lane(|x, _| Some(Int(!x[0].int()))))
        .or_else(expand::bit_not);
    And "and" "bool(bool, bool)" .glsl(Infix("&&")).exactly(Lane(|x, _| Some(Bool(x[0].is_true() && x[1].is_true()))));
    Or "or" "bool(bool, bool)" .glsl(Infix("||")).exactly(Lane(|x, _| Some(Bool(x[0].is_true() || x[1].is_true()))));
    Not "not" "genB(genB)" .per_lane().glsl(Relation("!")).exactly(Lane(|x, _| Some(Bool(!x[0].is_true()))));
    Less "lessThan" "genB(genN, genN)" .per_lane().glsl(Relation("<"))
        .exactly(Lane(|x, _| Some(Bool(fold::order(x)?.is_lt()))));
    LessEqual "lessThanEqual" "genB(genN, genN)" .per_lane().glsl(Relation("<="))
        .exactly(Lane(|x, _| Some(Bool(fold::order(x)?.is_le()))));
    Greater "greaterThan" "genB(genN, genN)" .per_lane().glsl(Relation(">"))
        .exactly(Lane(|x, _| Some(Bool(fold::order(x)?.is_gt()))));
    GreaterEqual "greaterThanEqual" "genB(genN, genN)" .per_lane().glsl(Relation(">="))
        .exactly(Lane(|x, _| Some(Bool(fold::order(x)?.is_ge()))));
    Equal "equal" "genB(genT, genT)" .per_lane().glsl(Relation("=="))
        .exactly(Lane(|x, _| Some(Bool(fold::order(x)?.is_eq()))));
    NotEqual "notEqual" "genB(genT, genT)" .per_lane().glsl(Relation("!="))
        .exactly(Lane(|x, _| Some(Bool(fold::order(x)?.is_ne()))));
    Same "same" "bool(any, any)" .glsl(Infix("==")).exactly(Whole(|x, _| fold::truth(fold::same(x))))
        .or_else(expand::same);
    Different "different" "bool(any, any)" .glsl(Infix("!=")).exactly(Whole(|x, _| fold::truth(!fold::same(x))))
        .or_else(expand::different);
    Select "select" "any(genB, any, any)" .per_lane().special().exactly(Lane(|x, _| Some(if x[0].is_true() { x[1] } else { x[2] })));
    Convert "convert" "any(any)" .per_lane().special().exactly(Whole(fold::convert));
    MatrixProduct "matrixProduct" "any(any, any)" .glsl(Infix("*")).about(Whole(fold::matrix_product)).cost(4);

    // Angles and exponentials.
    Radians "radians" "genF(genF)" .per_lane().about(Real(|x| x[0].to_radians()));
    Degrees "degrees" "genF(genF)" .per_lane().about(Real(|x| x[0].to_degrees()));
    Sin "sin" "genF(genF)" .per_lane().about(Real(|x| libm::sin(x[0]))).cost(4);
    Cos "cos" "genF(genF)" .per_lane().about(Real(|x| libm::cos(x[0]))).cost(4);
    Tan "tan" "genF(genF)" .per_lane().about(Real(|x| libm::tan(x[0]))).cost(12);
    Asin "asin" "genF(genF)" .per_lane().about(Real(|x| libm::asin(x[0]))).cost(16);
    Acos "acos" "genF(genF)" .per_lane().about(Real(|x| libm::acos(x[0]))).cost(16);
    Atan "atan" "genF(genF, ...)" .per_lane().about(Real(fold::atan)).cost(16);
    Sinh "sinh" "genF(genF)" .per_lane().about(Real(|x| libm::sinh(x[0]))).cost(12).since(V130)
        .or_else(expand::sinh);
    Cosh "cosh" "genF(genF)" .per_lane().about(Real(|x| libm::cosh(x[0]))).cost(12).since(V130)
        .or_else(expand::cosh);
    Tanh "tanh" "genF(genF)" .per_lane().about(Real(|x| libm::tanh(x[0]))).cost(12).since(V130)
        .or_else(expand::tanh);
    Asinh "asinh" "genF(genF)" .per_lane().about(Real(|x| libm::asinh(x[0]))).cost(16).since(V130)
        .or_else(expand::asinh);
    Acosh "acosh" "genF(genF)" .per_lane().about(Real(|x| libm::acosh(x[0]))).cost(16).since(V130)
        .or_else(expand::acosh);
    Atanh "atanh" "genF(genF)" .per_lane().about(Real(|x| libm::atanh(x[0]))).cost(16).since(V130)
        .or_else(expand::atanh);
    Pow "pow" "genF(genF, genF)" .per_lane().about(Real(fold::pow)).cost(9);
    Exp "exp" "genF(genF)" .per_lane().about(Real(|x| libm::exp(x[0]))).cost(5);
    Log "log" "genF(genF)" .per_lane().about(Real(|x| fold::of_positive(x, libm::log))).cost(5);
    Exp2 "exp2" "genF(genF)" .per_lane().about(Real(|x| libm::exp2(x[0]))).cost(4);
    Log2 "log2" "genF(genF)" .per_lane().about(Real(|x| fold::of_positive(x, libm::log2))).cost(4);
    Sqrt "sqrt" "genF(genF)" .per_lane().about(Real(|x| libm::sqrt(x[0]))).cost(4);
    InverseSqrt "inversesqrt" "genF(genF)" .per_lane().about(Real(|x| 1.0 / fold::of_positive(x, libm::sqrt))).cost(4);

    // Common functions.
    Abs "abs" "genS(genS)" .per_lane().exactly(Lane(fold::abs)).or_else(expand::abs);
    Sign "sign" "genS(genS)" .per_lane().exactly(Lane(fold::sign)).cost(2).or_else(expand::sign);
    Floor "floor" "genF(genF)" .per_lane().exactly(Real(|x| libm::floor(x[0])));
    Ceil "ceil" "genF(genF)" .per_lane().exactly(Real(|x| libm::ceil(x[0])));
    Trunc "trunc" "genF(genF)" .per_lane().exactly(Real(|x| libm::trunc(x[0]))).since(V130)
        .or_else(expand::trunc);
    Round "round" "genF(genF)" .per_lane().exactly(Real(fold::round)).since(V130).or_else(expand::round_even);
    RoundEven "roundEven" "genF(genF)" .per_lane().exactly(Real(|x| libm::rint(x[0]))).since(V130)
        .or_else(expand::round_even);
    Fract "fract" "genF(genF)" .per_lane().about(Real(|x| x[0] - libm::floor(x[0])));
    Mod "mod" "genF(genF, genF)" .per_lane().about(Lane(fold::modulo)).cost(6);
    Modf "modf" "genF(genF, out genF)" .since(V130).cost(2)
        .exactly(Pair(|x, _| Some(libm::modf(x[0].float())).map(|(part, whole)| (Float(part), Float(whole)))))
        .or_else(expand::modf);
    Min "min" "genN(genN, genN)" .per_lane().exactly(Lane(fold::min)).or_else(expand::min);
    Max "max" "genN(genN, genN)" .per_lane().exactly(Lane(fold::max)).or_else(expand::max);
    Clamp "clamp" "genN(genN, genN, genN)" .per_lane().exactly(Lane(fold::clamp)).cost(2)
        .or_else(expand::clamp);
    Min3 "min3" "genN(genN, genN, genN)" .per_lane().exactly(Lane(fold::min)).since(TRINARY);
    Max3 "max3" "genN(genN, genN, genN)" .per_lane().exactly(Lane(fold::max)).since(TRINARY);
    Mid3 "mid3" "genN(genN, genN, genN)" .per_lane().exactly(Lane(fold::median)).since(TRINARY);
    Mix "mix" "genF(genF, genF, genF)" .per_lane().about(Real(|x| x[0] * (1.0 - x[2]) + x[1] * x[2])).cost(2);
    Step "step" "genF(genF, genF)" .per_lane().exactly(Real(|x| if x[1] < x[0] { 0.0 } else { 1.0 }));
    SmoothStep "smoothstep" "genF(genF, genF, genF)" .per_lane().about(Real(fold::smoothstep)).cost(11);
    IsNan "isnan" "genB(genF)" .per_lane().exactly(Lane(|x, _| Some(Bool(x[0].float().is_nan())))).since(V130).or_else(expand::is_nan);
    IsInf "isinf" "genB(genF)" .per_lane().exactly(Lane(|x, _| Some(Bool(x[0].float().is_infinite())))).since(V130)
        .or_else(expand::is_infinite);
    Fma "fma" "genF(genF, genF, genF)" .per_lane().about(Real(|x| libm::fma(x[0], x[1], x[2]))).since(FMA)
        .or_else(expand::fma);
    Frexp "frexp" "genF(genF, out ivecN)" .exactly(Pair(fold::frexp)).gives(High).cost(2).since(V400).or_else(expand::frexp);
    Ldexp "ldexp" "genF(genF, ivecN)" .per_lane().exactly(Lane(fold::ldexp)).gives(High).since(V400).or_else(expand::ldexp);

    // The same bits as another type.
    FloatBitsToInt "floatBitsToInt" "ivecN(vecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(BIT_CASTS);
    IntBitsToFloat "intBitsToFloat" "vecN(ivecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(BIT_CASTS);
    FloatBitsToUint "floatBitsToUint" "uvecN(vecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(BIT_CASTS);
    UintBitsToFloat "uintBitsToFloat" "vecN(uvecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(BIT_CASTS);
    DoubleBitsToInt64 "doubleBitsToInt64" "i64vecN(dvecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(INT64);
    Int64BitsToDouble "int64BitsToDouble" "dvecN(i64vecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(INT64);
    DoubleBitsToUint64 "doubleBitsToUint64" "u64vecN(dvecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(INT64);
    Uint64BitsToDouble "uint64BitsToDouble" "dvecN(u64vecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(INT64);
    Float16BitsToInt16 "float16BitsToInt16" "i16vecN(f16vecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES);
    Int16BitsToFloat16 "int16BitsToFloat16" "f16vecN(i16vecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES);
    Float16BitsToUint16 "float16BitsToUint16" "u16vecN(f16vecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES);
    Uint16BitsToFloat16 "uint16BitsToFloat16" "f16vecN(u16vecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES);
    HalfBitsToInt16 "halfBitsToInt16" "i16vecN(f16vecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES);
    Int16BitsToHalf "int16BitsToHalf" "f16vecN(i16vecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES);
    HalfBitsToUint16 "halfBitsToUint16" "u16vecN(f16vecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES);
    Uint16BitsToHalf "uint16BitsToHalf" "f16vecN(u16vecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES);
    PackDouble2x32 "packDouble2x32" "double(uvec2)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(DOUBLES);
    UnpackDouble2x32 "unpackDouble2x32" "uvec2(double)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(DOUBLES);
    PackInt2x32 "packInt2x32" "int64_t(ivec2)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(INT64);
    UnpackInt2x32 "unpackInt2x32" "ivec2(int64_t)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(INT64);
    PackUint2x32 "packUint2x32" "uint64_t(uvec2)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(INT64);
    UnpackUint2x32 "unpackUint2x32" "uvec2(uint64_t)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(INT64);
    PackFloat2x16 "packFloat2x16" "uint(f16vec2)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES);
    UnpackFloat2x16 "unpackFloat2x16" "f16vec2(uint)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES);
    PackInt2x16 "packInt2x16" "int(i16vec2)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES);
    UnpackInt2x16 "unpackInt2x16" "i16vec2(int)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES);
    PackUint2x16 "packUint2x16" "uint(u16vec2)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES);
    UnpackUint2x16 "unpackUint2x16" "u16vec2(uint)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES);
    PackInt4x16 "packInt4x16" "int64_t(i16vec4)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES);
    UnpackInt4x16 "unpackInt4x16" "i16vec4(int64_t)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES);
    PackUint4x16 "packUint4x16" "uint64_t(u16vec4)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES);
    UnpackUint4x16 "unpackUint4x16" "u16vec4(uint64_t)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES);
    Pack16 "pack16" "any(genI)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES);
    Pack32 "pack32" "any(genI)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES);
    Pack64 "pack64" "any(genI)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES);
    Unpack8 "unpack8" "any(genI)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES);
    Unpack16 "unpack16" "any(genI)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES);
    Unpack32 "unpack32" "any(genI)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES);

    // Packing.
    PackUnorm2x16 "packUnorm2x16" "uint(vec2)" .gives(High).cost(4).since(PACK_UNORM)
        .about(Whole(|x, _| fold::pack_normalised(x, Scalar::Uint16)))
        .or_else(|r| expand::pack_normalised(r, false));
    UnpackUnorm2x16 "unpackUnorm2x16" "vec2(uint)" .gives(High).cost(2).since(PACK_UNORM)
        .about(Whole(|x, _| fold::unpack_normalised(x, Scalar::Uint16)))
        .or_else(|r| expand::unpack_normalised(r, false));
    PackSnorm2x16 "packSnorm2x16" "uint(vec2)" .gives(High).cost(4).since(PACK_2X16)
        .about(Whole(|x, _| fold::pack_normalised(x, Scalar::Int16)))
        .or_else(|r| expand::pack_normalised(r, true));
    UnpackSnorm2x16 "unpackSnorm2x16" "vec2(uint)" .gives(High).cost(2).since(PACK_2X16)
        .about(Whole(|x, _| fold::unpack_normalised(x, Scalar::Int16)))
        .or_else(|r| expand::unpack_normalised(r, true));
    PackUnorm4x8 "packUnorm4x8" "uint(vec4)" .gives(High).cost(4).since(PACK_4X8)
        .about(Whole(|x, _| fold::pack_normalised(x, Scalar::Uint8)))
        .or_else(|r| expand::pack_normalised(r, false));
    UnpackUnorm4x8 "unpackUnorm4x8" "vec4(uint)" .gives(Medium).cost(2).since(PACK_4X8)
        .about(Whole(|x, _| fold::unpack_normalised(x, Scalar::Uint8)))
        .or_else(|r| expand::unpack_normalised(r, false));
    PackSnorm4x8 "packSnorm4x8" "uint(vec4)" .gives(High).cost(4).since(PACK_4X8)
        .about(Whole(|x, _| fold::pack_normalised(x, Scalar::Int8)))
        .or_else(|r| expand::pack_normalised(r, true));
    UnpackSnorm4x8 "unpackSnorm4x8" "vec4(uint)" .gives(Medium).cost(2).since(PACK_4X8)
        .about(Whole(|x, _| fold::unpack_normalised(x, Scalar::Int8)))
        .or_else(|r| expand::unpack_normalised(r, true));
    PackHalf2x16 "packHalf2x16" "uint(vec2)" .gives(High).cost(2).since(PACK_2X16).exactly(Whole(fold::pack_half))
        .or_else(expand::pack_half);
    UnpackHalf2x16 "unpackHalf2x16" "vec2(uint)" .gives(Medium).since(PACK_2X16)
        .exactly(Whole(|x, _| fold::reinterpret(x, &Type::Vector(Scalar::Half, 2))))
        .or_else(expand::unpack_half);

    // Geometry and matrices.
    Length "length" "scalar(genF)" .about(Whole(|x, _| fold::reals([libm::sqrt(fold::dot(&x[0], &x[0]))]))).cost(2);
    Distance "distance" "scalar(genF, genF)" .about(Whole(fold::distance)).cost(3);
    Dot "dot" "scalar(genF, genF)" .about(Whole(|x, _| fold::reals([fold::dot(&x[0], &x[1])])));
    Cross "cross" "genF(genF, genF)" .about(Whole(fold::cross)).cost(2);
    Normalize "normalize" "genF(genF)" .about(Whole(fold::normalize)).cost(3);
    FaceForward "faceforward" "genF(genF, genF, genF)" .about(Whole(fold::face_forward)).cost(2);
    Reflect "reflect" "genF(genF, genF)" .about(Whole(fold::reflect)).cost(2);
    Refract "refract" "genF(genF, genF, scalar)" .about(Whole(fold::refract)).cost(6);
    FixedTransform "ftransform" "vec4()" .cost(4).since(desktop(110)).or_else(expand::fixed_transform);
    MatrixCompMult "matrixCompMult" "mat(mat, mat)" .exactly(Lane(fold::multiply));
    OuterProduct "outerProduct" "mat(genF, genF)" .exactly(Whole(fold::outer_product)).since(both(120, 300))
        .or_else(expand::outer_product);
    Transpose "transpose" "mat(mat)" .exactly(Whole(fold::transpose)).cost(0).since(both(120, 300))
        .or_else(expand::transpose);
    Determinant "determinant" "scalar(mat)" .about(Whole(fold::determinant)).cost(2).since(both(150, 300))
        .or_else(expand::determinant);
    // The specification has it from 1.40, but glslang only from 1.50.
    Inverse "inverse" "mat(mat)" .about(Whole(fold::inverse)).cost(6).since(both(150, 300))
        .or_else(expand::inverse);
    Any "any" "bool(genB)" .exactly(Whole(|x, _| fold::truth(x[0].scalars.iter().any(|lane| lane.is_true()))));
    All "all" "bool(genB)" .exactly(Whole(|x, _| fold::truth(x[0].scalars.iter().all(|lane| lane.is_true()))));
    Noise1 "noise1" "any(genF)" .cost(16).since(desktop(110));
    Noise2 "noise2" "any(genF)" .cost(16).since(desktop(110));
    Noise3 "noise3" "any(genF)" .cost(16).since(desktop(110));
    Noise4 "noise4" "any(genF)" .cost(16).since(desktop(110));

    // Integer functions.
    AddCarry "uaddCarry" "uvecN(uvecN, uvecN, out uvecN)" .gives(High).cost(2).since(V400)
        .exactly(Pair(|x, _| Some(x[0].int() + x[1].int()).map(|sum| (Int(sum), Int(sum >> 32)))))
        .or_else(expand::add_carry);
    SubtractBorrow "usubBorrow" "uvecN(uvecN, uvecN, out uvecN)" .gives(High).cost(2).since(V400)
        .exactly(Pair(|x, _| Some((Int(x[0].int() - x[1].int()), Bool(x[0].int() < x[1].int())))))
        .or_else(expand::subtract_borrow);
    UnsignedMultiplyExtended "umulExtended" "void(uvecN, uvecN, out uvecN, out uvecN)" .gives(High).cost(2).since(V400)
        .exactly(Pair(fold::multiply_extended)).or_else(expand::multiply_extended);
    SignedMultiplyExtended "imulExtended" "void(ivecN, ivecN, out ivecN, out ivecN)" .gives(High).cost(2).since(V400)
        .exactly(Pair(fold::multiply_extended)).or_else(expand::multiply_extended);
    BitfieldExtract "bitfieldExtract" "genI(genI, int, int)" .per_lane().precision_of_first(1).since(V400).exactly(Lane(fold::bitfield_extract))
        .or_else(expand::bitfield_extract);
    BitfieldInsert "bitfieldInsert" "genI(genI, genI, int, int)" .per_lane().precision_of_first(2).since(V400).exactly(Lane(fold::bitfield_insert))
        .or_else(expand::bitfield_insert);
    BitfieldReverse "bitfieldReverse" "genI(genI)" .per_lane().gives(High).since(V400)
        .exactly(Lane(|x, s| fold::count_bits(x, s, |bits, _| bits.reverse_bits() as i128)))
        .or_else(expand::bitfield_reverse);
    BitCount "bitCount" "genI(genI)" .per_lane().gives(Low).since(V400)
        .exactly(Lane(|x, s| fold::count_bits(x, s, |bits, _| bits.count_ones().into())))
        .or_else(expand::bit_count);
    FindLSB "findLSB" "genI(genI)" .per_lane().gives(Low).since(V400)
        .exactly(Lane(|x, s| fold::count_bits(x, s, |bits, width| if bits == 0 { -1 } else { (bits.trailing_zeros() + width - 128).into() })))
        .or_else(expand::find_lsb);
    FindMSB "findMSB" "genI(genI)" .per_lane().gives(Low).since(V400).exactly(Lane(fold::find_msb))
        .or_else(expand::find_msb);
    CountLeadingZeros "countLeadingZeros" "uvecN(uvecN)" .per_lane().since(INTEL)
        .exactly(Lane(|x, s| fold::count_bits(x, s, |bits, width| bits.leading_zeros().min(width).into())));
    CountTrailingZeros "countTrailingZeros" "uvecN(uvecN)" .per_lane().since(INTEL)
        .exactly(Lane(|x, s| fold::count_bits(x, s, |bits, width| (bits.trailing_zeros() + width - 128).into())));
    AbsoluteDifference "absoluteDifference" "genI(genI, genI)" .per_lane().since(INTEL)
        .exactly(Lane(|x, _| Some(Int((x[0].int() - x[1].int()).abs()))));
    AddSaturate "addSaturate" "genI(genI, genI)" .per_lane().since(INTEL)
        .exactly(Lane(|x, s| fold::saturate(x[0].int() + x[1].int(), s)));
    SubtractSaturate "subtractSaturate" "genI(genI, genI)" .per_lane().since(INTEL)
        .exactly(Lane(|x, s| fold::saturate(x[0].int() - x[1].int(), s)));
    Average "average" "genI(genI, genI)" .per_lane().since(INTEL)
        .exactly(Lane(|x, _| Some(Int((x[0].int() + x[1].int()) >> 1))));
    AverageRounded "averageRounded" "genI(genI, genI)" .per_lane().since(INTEL)
        .exactly(Lane(|x, _| Some(Int((x[0].int() + x[1].int() + 1) >> 1))));
    Multiply32x16 "multiply32x16" "genI(genI, genI)" .per_lane().since(INTEL)
        .exactly(Lane(|x, s| Some(Int(x[0].int() * x[1].to(Scalar::Int16.with_sign(s.is_signed())).int()))));

    // Derivatives and interpolation.
    DFdx "dFdx" "genF(genF)" .per_lane().effects(Derivative).cost(2).since(DERIVATIVES);
    DFdy "dFdy" "genF(genF)" .per_lane().effects(Derivative).cost(2).since(DERIVATIVES);
    Fwidth "fwidth" "genF(genF)" .per_lane().effects(Derivative).cost(5).since(DERIVATIVES);
    DFdxFine "dFdxFine" "genF(genF)" .per_lane().effects(Derivative).cost(2).since(DERIVATIVE_CONTROL);
    DFdyFine "dFdyFine" "genF(genF)" .per_lane().effects(Derivative).cost(2).since(DERIVATIVE_CONTROL);
    FwidthFine "fwidthFine" "genF(genF)" .per_lane().effects(Derivative).cost(5).since(DERIVATIVE_CONTROL);
    DFdxCoarse "dFdxCoarse" "genF(genF)" .per_lane().effects(Derivative).cost(2).since(DERIVATIVE_CONTROL);
    DFdyCoarse "dFdyCoarse" "genF(genF)" .per_lane().effects(Derivative).cost(2).since(DERIVATIVE_CONTROL);
    FwidthCoarse "fwidthCoarse" "genF(genF)" .per_lane().effects(Derivative).cost(5).since(DERIVATIVE_CONTROL);
    InterpolateAtCentroid "interpolateAtCentroid" "genF(genF)" .lookup(Derivative).since(INTERPOLATION);
    InterpolateAtSample "interpolateAtSample" "genF(genF, int)" .lookup(Derivative).since(INTERPOLATION);
    InterpolateAtOffset "interpolateAtOffset" "genF(genF, genF)" .lookup(Derivative).since(INTERPOLATION);

    // Textures. Old spellings such as `texture2DLod` share these rows.
    Texture "texture" "any(any, any, ...)" .lookup(Derivative);
    TextureProj "textureProj" "any(any, any, ...)" .lookup(Derivative);
    TextureOffset "textureOffset" "any(any, any, ...)" .lookup(Derivative).since(V130);
    TextureProjOffset "textureProjOffset" "any(any, any, ...)" .lookup(Derivative).since(V130);
    TextureLod "textureLod" "any(any, any, any, ...)" .lookup(Fetch).since(EXPLICIT_LEVEL);
    TextureProjLod "textureProjLod" "any(any, any, any, ...)" .lookup(Fetch).since(EXPLICIT_LEVEL);
    TextureGrad "textureGrad" "any(any, any, any, ...)" .lookup(Fetch).since(EXPLICIT_LEVEL);
    TextureProjGrad "textureProjGrad" "any(any, any, any, ...)" .lookup(Fetch).since(EXPLICIT_LEVEL);
    TextureLodOffset "textureLodOffset" "any(any, any, ...)" .lookup(Fetch).since(V130);
    TextureProjLodOffset "textureProjLodOffset" "any(any, any, ...)" .lookup(Fetch).since(V130);
    TextureGradOffset "textureGradOffset" "any(any, any, ...)" .lookup(Fetch).since(V130);
    TextureProjGradOffset "textureProjGradOffset" "any(any, any, ...)" .lookup(Fetch).since(V130);
    TexelFetch "texelFetch" "any(any, any, ...)" .lookup(Fetch).since(V130);
    TexelFetchOffset "texelFetchOffset" "any(any, any, ...)" .lookup(Fetch).since(V130);
    TextureGather "textureGather" "any(any, any, ...)" .lookup(Fetch).since(GATHER);
    TextureGatherOffset "textureGatherOffset" "any(any, any, ...)" .lookup(Fetch).since(GATHER);
    TextureGatherOffsets "textureGatherOffsets" "any(any, any, ...)" .lookup(Fetch).since(FMA);
    TextureSize "textureSize" "ivecN(any, ...)" .effects(Fetch).gives(High).since(V130);
    TextureQueryLod "textureQueryLod" "any(any, any)" .lookup(Derivative).since(desktop(400).or(&["GL_ARB_texture_query_lod"]));
    TextureQueryLevels "textureQueryLevels" "int(any)" .effects(Fetch).gives(High).since(desktop(430).or(&["GL_ARB_texture_query_levels"]));
    TextureSamples "textureSamples" "int(any)" .effects(Fetch).gives(High).since(SAMPLE_COUNTS);

    // Images, atomics and counters.
    ImageSize "imageSize" "ivecN(any)" .effects(Fetch).gives(High).since(both(430, 310).or(&["GL_ARB_shader_image_size"]));
    ImageSamples "imageSamples" "int(any)" .effects(Fetch).gives(High).since(SAMPLE_COUNTS);
    ImageLoad "imageLoad" "any(any, any, ...)" .lookup(Observe).since(IMAGES);
    ImageStore "imageStore" "void(any, any, any, ...)" .lookup(Write).since(IMAGES);
    ImageAtomicAdd "imageAtomicAdd" "any(any, any, any, ...)" .effects(Write).gives(High).cost(8).since(IMAGE_ATOMICS);
    ImageAtomicMin "imageAtomicMin" "any(any, any, any, ...)" .effects(Write).gives(High).cost(8).since(IMAGE_ATOMICS);
    ImageAtomicMax "imageAtomicMax" "any(any, any, any, ...)" .effects(Write).gives(High).cost(8).since(IMAGE_ATOMICS);
    ImageAtomicAnd "imageAtomicAnd" "any(any, any, any, ...)" .effects(Write).gives(High).cost(8).since(IMAGE_ATOMICS);
    ImageAtomicOr "imageAtomicOr" "any(any, any, any, ...)" .effects(Write).gives(High).cost(8).since(IMAGE_ATOMICS);
    ImageAtomicXor "imageAtomicXor" "any(any, any, any, ...)" .effects(Write).gives(High).cost(8).since(IMAGE_ATOMICS);
    ImageAtomicExchange "imageAtomicExchange" "any(any, any, any, ...)" .effects(Write).gives(High).cost(8).since(IMAGE_ATOMICS);
    ImageAtomicCompSwap "imageAtomicCompSwap" "any(any, any, any, ...)" .effects(Write).gives(High).cost(8).since(IMAGE_ATOMICS);
    AtomicAdd "atomicAdd" "genN(genN, genN, ...)" .effects(Write).gives(High).cost(8).since(BUFFERS);
    AtomicMin "atomicMin" "genN(genN, genN, ...)" .effects(Write).gives(High).cost(8).since(BUFFERS);
    AtomicMax "atomicMax" "genN(genN, genN, ...)" .effects(Write).gives(High).cost(8).since(BUFFERS);
    AtomicAnd "atomicAnd" "genN(genN, genN, ...)" .effects(Write).gives(High).cost(8).since(BUFFERS);
    AtomicOr "atomicOr" "genN(genN, genN, ...)" .effects(Write).gives(High).cost(8).since(BUFFERS);
    AtomicXor "atomicXor" "genN(genN, genN, ...)" .effects(Write).gives(High).cost(8).since(BUFFERS);
    AtomicExchange "atomicExchange" "genN(genN, genN, ...)" .effects(Write).gives(High).cost(8).since(BUFFERS);
    AtomicCompSwap "atomicCompSwap" "genN(genN, genN, ...)" .effects(Write).gives(High).cost(8).since(BUFFERS);
    AtomicCounter "atomicCounter" "uint(any)" .effects(Observe).gives(High).since(COUNTERS);
    AtomicCounterIncrement "atomicCounterIncrement" "uint(any)" .effects(Write).gives(High).cost(8).since(COUNTERS);
    AtomicCounterDecrement "atomicCounterDecrement" "uint(any)" .effects(Write).gives(High).cost(8).since(COUNTERS);
    AtomicCounterSubtract "atomicCounterSubtract" "uint(any, uint, ...)" .effects(Write).gives(High).cost(8).since(COUNTER_OPS);
    AtomicCounterAdd "atomicCounterAdd" "uint(any, uint, ...)" .effects(Write).gives(High).cost(8).since(COUNTER_OPS);
    AtomicCounterMin "atomicCounterMin" "uint(any, uint, ...)" .effects(Write).gives(High).cost(8).since(COUNTER_OPS);
    AtomicCounterMax "atomicCounterMax" "uint(any, uint, ...)" .effects(Write).gives(High).cost(8).since(COUNTER_OPS);
    AtomicCounterAnd "atomicCounterAnd" "uint(any, uint, ...)" .effects(Write).gives(High).cost(8).since(COUNTER_OPS);
    AtomicCounterOr "atomicCounterOr" "uint(any, uint, ...)" .effects(Write).gives(High).cost(8).since(COUNTER_OPS);
    AtomicCounterXor "atomicCounterXor" "uint(any, uint, ...)" .effects(Write).gives(High).cost(8).since(COUNTER_OPS);
    AtomicCounterExchange "atomicCounterExchange" "uint(any, uint, ...)" .effects(Write).gives(High).cost(8).since(COUNTER_OPS);
    AtomicCounterCompSwap "atomicCounterCompSwap" "uint(any, uint, ...)" .effects(Write).gives(High).cost(8).since(COUNTER_OPS);

    // Ordering, and the output of a geometry shader.
    Barrier "barrier" "void()" .effects(Barrier).since(both(400, 310).or(&["GL_ARB_tessellation_shader"]));
    MemoryBarrier "memoryBarrier" "void(...)" .effects(Write).since(IMAGES);
    MemoryBarrierAtomicCounter "memoryBarrierAtomicCounter" "void()" .effects(Write).since(BUFFERS);
    MemoryBarrierBuffer "memoryBarrierBuffer" "void()" .effects(Write).since(BUFFERS);
    MemoryBarrierImage "memoryBarrierImage" "void()" .effects(Write).since(BUFFERS);
    MemoryBarrierShared "memoryBarrierShared" "void()" .effects(Write).since(BUFFERS);
    GroupMemoryBarrier "groupMemoryBarrier" "void()" .effects(Write).since(BUFFERS);
    BeginInvocationInterlock "beginInvocationInterlockARB" "void()" .effects(Barrier).since(INTERLOCK);
    EndInvocationInterlock "endInvocationInterlockARB" "void()" .effects(Barrier).since(INTERLOCK);
    EmitVertex "EmitVertex" "void()" .effects(Anything).since(GEOMETRY);
    EndPrimitive "EndPrimitive" "void()" .effects(Anything).since(GEOMETRY);
    EmitStreamVertex "EmitStreamVertex" "void(int)" .effects(Anything).since(desktop(400).or(&["GL_ARB_gpu_shader5"]));
    EndStreamPrimitive "EndStreamPrimitive" "void(int)" .effects(Anything).since(desktop(400).or(&["GL_ARB_gpu_shader5"]));
    Clock "clockARB" "uint64_t()" .effects(Write).since(CLOCK);
    Clock2x32 "clock2x32ARB" "uvec2()" .effects(Write).gives(High).since(CLOCK);
    HelperInvocation "helperInvocationEXT" "bool()" .effects(Observe).since(DEMOTE);

    // Votes, ballots and subgroups.
    AnyInvocation "anyInvocation" "bool(bool)" .effects(Collective).since(VOTE);
    AllInvocations "allInvocations" "bool(bool)" .effects(Collective).since(VOTE);
    AllInvocationsEqual "allInvocationsEqual" "bool(bool)" .effects(Collective).since(VOTE);
    Ballot "ballotARB" "uint64_t(bool)" .effects(Collective).since(BALLOT);
    ReadInvocation "readInvocationARB" "genN(genN, uint)" .effects(Collective).since(BALLOT);
    ReadFirstInvocation "readFirstInvocationARB" "genN(genN)" .effects(Collective).since(BALLOT);
    SubgroupBarrier "subgroupBarrier" "void()" .effects(Barrier).since(subgroup!("basic"));
    SubgroupMemoryBarrier "subgroupMemoryBarrier" "void()" .effects(Write).since(subgroup!("basic"));
    SubgroupMemoryBarrierBuffer "subgroupMemoryBarrierBuffer" "void()" .effects(Write).since(subgroup!("basic"));
    SubgroupMemoryBarrierImage "subgroupMemoryBarrierImage" "void()" .effects(Write).since(subgroup!("basic"));
    SubgroupMemoryBarrierShared "subgroupMemoryBarrierShared" "void()" .effects(Write).since(subgroup!("basic"));
    SubgroupElect "subgroupElect" "bool()" .effects(Collective).since(subgroup!("basic"));
    SubgroupAll "subgroupAll" "bool(bool)" .effects(Collective).since(subgroup!("vote"));
    SubgroupAny "subgroupAny" "bool(bool)" .effects(Collective).since(subgroup!("vote"));
    SubgroupAllEqual "subgroupAllEqual" "bool(genT)" .effects(Collective).since(subgroup!("vote"));
    SubgroupBroadcast "subgroupBroadcast" "genT(genT, uint)" .effects(Collective).since(subgroup!("ballot"));
    SubgroupBroadcastFirst "subgroupBroadcastFirst" "genT(genT)" .effects(Collective).since(subgroup!("ballot"));
    SubgroupBallot "subgroupBallot" "uvec4(bool)" .effects(Collective).gives(High).since(subgroup!("ballot"));
    SubgroupInverseBallot "subgroupInverseBallot" "bool(uvec4)" .effects(Collective).since(subgroup!("ballot"));
    SubgroupBallotBitExtract "subgroupBallotBitExtract" "bool(uvec4, uint)" .effects(Collective).since(subgroup!("ballot"));
    SubgroupBallotBitCount "subgroupBallotBitCount" "uint(uvec4)" .effects(Collective).since(subgroup!("ballot"));
    SubgroupBallotInclusiveBitCount "subgroupBallotInclusiveBitCount" "uint(uvec4)" .effects(Collective).since(subgroup!("ballot"));
    SubgroupBallotExclusiveBitCount "subgroupBallotExclusiveBitCount" "uint(uvec4)" .effects(Collective).since(subgroup!("ballot"));
    SubgroupBallotFindLSB "subgroupBallotFindLSB" "uint(uvec4)" .effects(Collective).since(subgroup!("ballot"));
    SubgroupBallotFindMSB "subgroupBallotFindMSB" "uint(uvec4)" .effects(Collective).since(subgroup!("ballot"));
    SubgroupShuffle "subgroupShuffle" "genT(genT, uint)" .effects(Collective).since(subgroup!("shuffle"));
    SubgroupShuffleXor "subgroupShuffleXor" "genT(genT, uint)" .effects(Collective).since(subgroup!("shuffle"));
    SubgroupShuffleUp "subgroupShuffleUp" "genT(genT, uint)" .effects(Collective).since(subgroup!("shuffle_relative"));
    SubgroupShuffleDown "subgroupShuffleDown" "genT(genT, uint)" .effects(Collective).since(subgroup!("shuffle_relative"));
    SubgroupAdd "subgroupAdd" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"));
    SubgroupMul "subgroupMul" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"));
    SubgroupMin "subgroupMin" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"));
    SubgroupMax "subgroupMax" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"));
    SubgroupAnd "subgroupAnd" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"));
    SubgroupOr "subgroupOr" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"));
    SubgroupXor "subgroupXor" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"));
    SubgroupInclusiveAdd "subgroupInclusiveAdd" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"));
    SubgroupInclusiveMul "subgroupInclusiveMul" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"));
    SubgroupInclusiveMin "subgroupInclusiveMin" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"));
    SubgroupInclusiveMax "subgroupInclusiveMax" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"));
    SubgroupInclusiveAnd "subgroupInclusiveAnd" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"));
    SubgroupInclusiveOr "subgroupInclusiveOr" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"));
    SubgroupInclusiveXor "subgroupInclusiveXor" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"));
    SubgroupExclusiveAdd "subgroupExclusiveAdd" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"));
    SubgroupExclusiveMul "subgroupExclusiveMul" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"));
    SubgroupExclusiveMin "subgroupExclusiveMin" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"));
    SubgroupExclusiveMax "subgroupExclusiveMax" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"));
    SubgroupExclusiveAnd "subgroupExclusiveAnd" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"));
    SubgroupExclusiveOr "subgroupExclusiveOr" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"));
    SubgroupExclusiveXor "subgroupExclusiveXor" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"));
    SubgroupClusteredAdd "subgroupClusteredAdd" "genT(genT, uint)" .effects(Collective).since(subgroup!("clustered"));
    SubgroupClusteredMul "subgroupClusteredMul" "genT(genT, uint)" .effects(Collective).since(subgroup!("clustered"));
    SubgroupClusteredMin "subgroupClusteredMin" "genT(genT, uint)" .effects(Collective).since(subgroup!("clustered"));
    SubgroupClusteredMax "subgroupClusteredMax" "genT(genT, uint)" .effects(Collective).since(subgroup!("clustered"));
    SubgroupClusteredAnd "subgroupClusteredAnd" "genT(genT, uint)" .effects(Collective).since(subgroup!("clustered"));
    SubgroupClusteredOr "subgroupClusteredOr" "genT(genT, uint)" .effects(Collective).since(subgroup!("clustered"));
    SubgroupClusteredXor "subgroupClusteredXor" "genT(genT, uint)" .effects(Collective).since(subgroup!("clustered"));
    SubgroupQuadBroadcast "subgroupQuadBroadcast" "genT(genT, uint)" .effects(Collective).since(subgroup!("quad"));
    SubgroupQuadSwapHorizontal "subgroupQuadSwapHorizontal" "genT(genT)" .effects(Collective).since(subgroup!("quad"));
    SubgroupQuadSwapVertical "subgroupQuadSwapVertical" "genT(genT)" .effects(Collective).since(subgroup!("quad"));
    SubgroupQuadSwapDiagonal "subgroupQuadSwapDiagonal" "genT(genT)" .effects(Collective).since(subgroup!("quad"));
}
