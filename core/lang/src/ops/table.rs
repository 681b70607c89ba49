//! The rows: the variant, its name in IR and GLSL, its prototype, and all that differs from the
//! defaults of [`OpInfo::new`].

use spirv::GroupOperation::{ClusteredReduce, ExclusiveScan, InclusiveScan, Reduce};
use spirv::{GlslStd450Op as G, Op as S, Scope, SpvAmdShaderTrinaryMinmaxOp as T};

use super::Effects::{
    Access, Anything, Barrier, Collective, Derivative, Fetch, Finish, Kill, Marker, Observe, Pure, Write,
};
use super::Fold::{Lane, Pair, Real, Whole};
use super::Glsl::{Infix, Prefix, Relation};
use super::spirv::{
    ALL_MEMORY, BUFFER_MEMORY, COUNTER_MEMORY, Form, IMAGE_MEMORY, Level, SHARED_MEMORY, Spirv, clamped, clock,
    elementwise, ext, exts, fence, integer_dot, integers, numbers, op, project, sample, sparse, sparse_clamped,
    trinary,
};
use super::{OpInfo, fold};
use crate::Literal::{Bool, Float, Int};
use crate::Precision::{High, Low, Medium};
use crate::feature::{BFLOAT16, MESHES, QUAD_CONTROL, RAY_TRACING};
use crate::{Scalar, Since, Type};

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
const CLAMPED: Since = extension(&["GL_ARB_sparse_texture_clamp"]);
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
const INT64: Since = crate::version::feature::INT64_ARITHMETIC;
const INTEGER_DOT: Since = extension(&["GL_EXT_integer_dot_product"]);
const INTEL: Since = extension(&["GL_INTEL_shader_integer_functions2"]);
const INTERLOCK: Since = extension(&["GL_ARB_fragment_shader_interlock"]);
const INTERPOLATION: Since = both(400, 320).or(&["GL_ARB_gpu_shader5", "GL_OES_shader_multisample_interpolation"]);
const PACK_2X16: Since = both(420, 300).or(&["GL_ARB_shading_language_packing"]);
const PACK_4X8: Since = both(400, 310).or(&["GL_ARB_shading_language_packing", "GL_ARB_gpu_shader5"]);
const PACK_UNORM: Since = both(400, 300).or(PACK_4X8.extensions);
const REAL_TIME: Since = extension(&["GL_EXT_shader_realtime_clock"]);
const SAMPLE_COUNTS: Since = desktop(450).or(&["GL_ARB_shader_texture_image_samples"]);
const SCOPES: Since = extension(&["GL_KHR_memory_scope_semantics"]);
const SMALL_TYPES: Since = extension(&["GL_EXT_shader_explicit_arithmetic_types"]);
const SPARSE: Since = extension(&["GL_ARB_sparse_texture2"]);
const TRINARY: Since = extension(&["GL_AMD_shader_trinary_minmax"]);
const VOTE: Since = desktop(460).or(&["GL_ARB_shader_group_vote", "GL_EXT_shader_group_vote"]);

const GROUP_ADD: Spirv = numbers(S::GroupNonUniformFAdd, S::GroupNonUniformIAdd, S::GroupNonUniformIAdd);
const GROUP_MUL: Spirv = numbers(S::GroupNonUniformFMul, S::GroupNonUniformIMul, S::GroupNonUniformIMul);
const GROUP_MIN: Spirv = numbers(S::GroupNonUniformFMin, S::GroupNonUniformSMin, S::GroupNonUniformUMin);
const GROUP_MAX: Spirv = numbers(S::GroupNonUniformFMax, S::GroupNonUniformSMax, S::GroupNonUniformUMax);
const GROUP_AND: Spirv = op(S::GroupNonUniformBitwiseAnd).bools(S::GroupNonUniformLogicalAnd);
const GROUP_OR: Spirv = op(S::GroupNonUniformBitwiseOr).bools(S::GroupNonUniformLogicalOr);
const GROUP_XOR: Spirv = op(S::GroupNonUniformBitwiseXor).bools(S::GroupNonUniformLogicalXor);

macro_rules! operations {
    ($($op:ident $name:literal $prototype:literal $(.$property:ident($($value:expr),*))*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $($op),*
        }

        impl Op {
            pub const ALL: &[Self] = &[$(Self::$op),*];

            pub fn info(self) -> &'static OpInfo {
                static ROWS: &[OpInfo] = &[$(OpInfo::new($name, $prototype)$(.$property($($value),*))*),*];
                &ROWS[self as usize]
            }
        }
    };
}

operations! {
    // The IR's own operations. `ir/mod.rs` explains them.
    Load "load" "any(any)" .effects(Access).special().cost(0).spirv(Spirv::SPECIAL);
    Store "store" "void(any, any, int)" .effects(Access).special().cost(0).spirv(Spirv::SPECIAL);
    ArrayLength "arrayLength" "int(any)" .special().gives(High).since(both(430, 310)).spirv(Spirv::SPECIAL);
    Index "index" "any(any, int)" .special().precision_of_first(1).spirv(Spirv::SPECIAL);
    At "at" "any(any, int)" .per_lane().special().cost(0);
    Precise "precise" "any(any)" .special().cost(0);
    Loop "loop" "int(...)" .effects(Marker).special().cost(0);
    Body "body" "void()" .effects(Marker).special().cost(0);
    Merge "merge" "void(int)" .effects(Marker).special().cost(0);
    Discard "discard" "void()" .effects(Kill).special().spirv(op(S::Kill));
    Terminate "terminateInvocation" "void()" .effects(Kill).special().since(extension(&["GL_EXT_terminate_invocation"]))
        .spirv(op(S::TerminateInvocation));
    Demote "demote" "void()" .effects(Anything).special().since(DEMOTE).spirv(op(S::DemoteToHelperInvocation));
    Unknown "unknown" "any(...)" .effects(Anything).precision_of_first(0);

    // Operators.
    Add "add" "genN(genN, genN)" .per_lane().glsl(Infix("+")).exactly(Lane(fold::add))
        .spirv(numbers(S::FAdd, S::IAdd, S::IAdd));
    Subtract "subtract" "genN(genN, genN)" .per_lane().glsl(Infix("-")).exactly(Lane(fold::subtract))
        .spirv(numbers(S::FSub, S::ISub, S::ISub));
    Multiply "multiply" "genN(genN, genN)" .per_lane().glsl(Infix("*")).exactly(Lane(fold::multiply))
        .spirv(numbers(S::FMul, S::IMul, S::IMul));
    Divide "divide" "genN(genN, genN)" .per_lane().glsl(Infix("/")).about(Lane(fold::divide)).cost(4)
        .spirv(numbers(S::FDiv, S::SDiv, S::UDiv));
    Remainder "remainder" "genI(genI, genI)" .per_lane().glsl(Infix("%")).exactly(Lane(fold::remainder)).cost(8).since(V130)
        .expands().spirv(integers(S::SMod, S::UMod));
    Negate "negate" "genN(genN)" .per_lane().glsl(Prefix("-")).exactly(Lane(fold::negate)).cost(0)
        .spirv(numbers(S::FNegate, S::SNegate, S::SNegate));
    ShiftLeft "shiftLeft" "genI(genI, genI)" .per_lane().glsl(Infix("<<")).precision_of_first(1).since(V130)
        .exactly(Lane(|x, s| fold::shift(x, s, |value, count| value << count))).expands()
        .spirv(op(S::ShiftLeftLogical));
    ShiftRight "shiftRight" "genI(genI, genI)" .per_lane().glsl(Infix(">>")).precision_of_first(1).since(V130)
        .exactly(Lane(|x, s| fold::shift(x, s, |value, count| value >> count))).expands()
        .spirv(integers(S::ShiftRightArithmetic, S::ShiftRightLogical));
    BitAnd "bitAnd" "genI(genI, genI)" .per_lane().glsl(Infix("&")).since(V130).exactly(Lane(|x, _| Some(Int(x[0].int() & x[1].int()))))
        .expands().spirv(op(S::BitwiseAnd));
    BitOr "bitOr" "genI(genI, genI)" .per_lane().glsl(Infix("|")).since(V130).exactly(Lane(|x, _| Some(Int(x[0].int() | x[1].int())))).expands()
        .spirv(op(S::BitwiseOr));
    BitXor "bitXor" "genI(genI, genI)" .per_lane().glsl(Infix("^")).since(V130).exactly(Lane(|x, _| Some(Int(x[0].int() ^ x[1].int())))).expands()
        .spirv(op(S::BitwiseXor));
    BitNot "bitNot" "genI(genI)" .per_lane().glsl(Prefix("~")).since(V130).exactly(Lane(|x, _| Some(Int(!x[0].int()))))
        .expands().spirv(op(S::Not));
    And "and" "bool(bool, bool)" .glsl(Infix("&&")).exactly(Lane(|x, _| Some(Bool(x[0].is_true() && x[1].is_true()))))
        .spirv(op(S::LogicalAnd));
    Or "or" "bool(bool, bool)" .glsl(Infix("||")).exactly(Lane(|x, _| Some(Bool(x[0].is_true() || x[1].is_true()))))
        .spirv(op(S::LogicalOr));
    Not "not" "genB(genB)" .per_lane().glsl(Relation("!")).exactly(Lane(|x, _| Some(Bool(!x[0].is_true()))))
        .spirv(op(S::LogicalNot));
    Less "lessThan" "genB(genN, genN)" .per_lane().glsl(Relation("<"))
        .exactly(Lane(|x, _| Some(Bool(fold::order(x)?.is_lt()))))
        .spirv(numbers(S::FOrdLessThan, S::SLessThan, S::ULessThan));
    LessEqual "lessThanEqual" "genB(genN, genN)" .per_lane().glsl(Relation("<="))
        .exactly(Lane(|x, _| Some(Bool(fold::order(x)?.is_le()))))
        .spirv(numbers(S::FOrdLessThanEqual, S::SLessThanEqual, S::ULessThanEqual));
    Greater "greaterThan" "genB(genN, genN)" .per_lane().glsl(Relation(">"))
        .exactly(Lane(|x, _| Some(Bool(fold::order(x)?.is_gt()))))
        .spirv(numbers(S::FOrdGreaterThan, S::SGreaterThan, S::UGreaterThan));
    GreaterEqual "greaterThanEqual" "genB(genN, genN)" .per_lane().glsl(Relation(">="))
        .exactly(Lane(|x, _| Some(Bool(fold::order(x)?.is_ge()))))
        .spirv(numbers(S::FOrdGreaterThanEqual, S::SGreaterThanEqual, S::UGreaterThanEqual));
    Equal "equal" "genB(genT, genT)" .per_lane().glsl(Relation("=="))
        .exactly(Lane(|x, _| Some(Bool(fold::order(x)?.is_eq()))))
        .spirv(numbers(S::FOrdEqual, S::IEqual, S::IEqual).bools(S::LogicalEqual));
    NotEqual "notEqual" "genB(genT, genT)" .per_lane().glsl(Relation("!="))
        .exactly(Lane(|x, _| Some(Bool(fold::order(x)?.is_ne()))))
        .spirv(numbers(S::FUnordNotEqual, S::INotEqual, S::INotEqual).bools(S::LogicalNotEqual));
    Same "same" "bool(any, any)" .glsl(Infix("==")).exactly(Whole(|x, _| fold::truth(fold::same(x))))
        .expands().spirv(Spirv::SPECIAL);
    Different "different" "bool(any, any)" .glsl(Infix("!=")).exactly(Whole(|x, _| fold::truth(!fold::same(x))))
        .expands().spirv(Spirv::SPECIAL);
    Select "select" "any(genB, any, any)" .per_lane().special().exactly(Lane(|x, _| Some(if x[0].is_true() { x[1] } else { x[2] })))
        .spirv(Spirv::SPECIAL);
    Convert "convert" "any(any)" .per_lane().special().exactly(Whole(fold::convert)).spirv(Spirv::SPECIAL);
    MatrixProduct "matrixProduct" "any(any, any)" .glsl(Infix("*")).about(Whole(fold::matrix_product)).cost(4)
        .spirv(Spirv::SPECIAL).expands();

    // Angles and exponentials.
    Radians "radians" "genF(genF)" .per_lane().about(Real(|x| x[0].to_radians())).spirv(ext(G::Radians))
        .expands();
    Degrees "degrees" "genF(genF)" .per_lane().about(Real(|x| x[0].to_degrees())).spirv(ext(G::Degrees))
        .expands();
    Sin "sin" "genF(genF)" .per_lane().about(Real(|x| libm::sin(x[0]))).cost(4).spirv(ext(G::Sin));
    Cos "cos" "genF(genF)" .per_lane().about(Real(|x| libm::cos(x[0]))).cost(4).spirv(ext(G::Cos));
    Tan "tan" "genF(genF)" .per_lane().about(Real(|x| libm::tan(x[0]))).cost(12).spirv(ext(G::Tan))
        .expands();
    Asin "asin" "genF(genF)" .per_lane().about(Real(|x| libm::asin(x[0]))).cost(16).spirv(ext(G::Asin));
    Acos "acos" "genF(genF)" .per_lane().about(Real(|x| libm::acos(x[0]))).cost(16).spirv(ext(G::Acos));
    Atan "atan" "genF(genF, ...)" .per_lane().about(Real(fold::atan)).cost(16).spirv(ext(G::Atan));
    Sinh "sinh" "genF(genF)" .per_lane().about(Real(|x| libm::sinh(x[0]))).cost(12).since(V130)
        .expands().spirv(ext(G::Sinh));
    Cosh "cosh" "genF(genF)" .per_lane().about(Real(|x| libm::cosh(x[0]))).cost(12).since(V130)
        .expands().spirv(ext(G::Cosh));
    Tanh "tanh" "genF(genF)" .per_lane().about(Real(|x| libm::tanh(x[0]))).cost(12).since(V130)
        .expands().spirv(ext(G::Tanh));
    Asinh "asinh" "genF(genF)" .per_lane().about(Real(|x| libm::asinh(x[0]))).cost(16).since(V130)
        .expands().spirv(ext(G::Asinh));
    Acosh "acosh" "genF(genF)" .per_lane().about(Real(|x| libm::acosh(x[0]))).cost(16).since(V130)
        .expands().spirv(ext(G::Acosh));
    Atanh "atanh" "genF(genF)" .per_lane().about(Real(|x| libm::atanh(x[0]))).cost(16).since(V130)
        .expands().spirv(ext(G::Atanh));
    Pow "pow" "genF(genF, genF)" .per_lane().about(Real(fold::pow)).cost(9).spirv(ext(G::Pow)).expands();
    Exp "exp" "genF(genF)" .per_lane().about(Real(|x| libm::exp(x[0]))).cost(5).spirv(ext(G::Exp)).expands();
    Log "log" "genF(genF)" .per_lane().about(Real(|x| fold::of_positive(x, libm::log))).cost(5).spirv(ext(G::Log))
        .expands();
    Exp2 "exp2" "genF(genF)" .per_lane().about(Real(|x| libm::exp2(x[0]))).cost(4).spirv(ext(G::Exp2));
    Log2 "log2" "genF(genF)" .per_lane().about(Real(|x| fold::of_positive(x, libm::log2))).cost(4).spirv(ext(G::Log2));
    Sqrt "sqrt" "genF(genF)" .per_lane().about(Real(|x| libm::sqrt(x[0]))).cost(4).spirv(ext(G::Sqrt));
    InverseSqrt "inversesqrt" "genF(genF)" .per_lane().about(Real(|x| 1.0 / fold::of_positive(x, libm::sqrt))).cost(4)
        .spirv(ext(G::InverseSqrt)).expands();

    // Common functions.
    Abs "abs" "genS(genS)" .per_lane().exactly(Lane(fold::abs)).expands()
        .spirv(exts([Some(G::FAbs), Some(G::SAbs), None]));
    Sign "sign" "genS(genS)" .per_lane().exactly(Lane(fold::sign)).cost(2).expands()
        .spirv(exts([Some(G::FSign), Some(G::SSign), None]));
    Floor "floor" "genF(genF)" .per_lane().exactly(Real(|x| libm::floor(x[0]))).spirv(ext(G::Floor));
    Ceil "ceil" "genF(genF)" .per_lane().exactly(Real(|x| libm::ceil(x[0]))).spirv(ext(G::Ceil)).expands();
    Trunc "trunc" "genF(genF)" .per_lane().exactly(Real(|x| libm::trunc(x[0]))).since(V130)
        .expands().spirv(ext(G::Trunc));
    Round "round" "genF(genF)" .per_lane().exactly(Real(fold::round)).since(V130).expands()
        .spirv(ext(G::Round));
    RoundEven "roundEven" "genF(genF)" .per_lane().exactly(Real(|x| libm::rint(x[0]))).since(V130)
        .expands().spirv(ext(G::RoundEven));
    Fract "fract" "genF(genF)" .per_lane().about(Real(|x| x[0] - libm::floor(x[0]))).spirv(ext(G::Fract))
        .expands();
    Mod "mod" "genF(genF, genF)" .per_lane().about(Lane(fold::modulo)).cost(6).spirv(op(S::FMod))
        .expands();
    Modf "modf" "genF(genF, out genF)" .since(V130).cost(2)
        .exactly(Pair(|x, _| Some(libm::modf(x[0].float())).map(|(part, whole)| (Float(part), Float(whole)))))
        .expands().spirv(ext(G::ModfStruct).form(Form::Pair));
    Min "min" "genN(genN, genN)" .per_lane().exactly(Lane(fold::min)).expands()
        .spirv(exts([Some(G::FMin), Some(G::SMin), Some(G::UMin)]));
    Max "max" "genN(genN, genN)" .per_lane().exactly(Lane(fold::max)).expands()
        .spirv(exts([Some(G::FMax), Some(G::SMax), Some(G::UMax)]));
    Clamp "clamp" "genN(genN, genN, genN)" .per_lane().exactly(Lane(fold::clamp)).cost(2)
        .expands().spirv(exts([Some(G::FClamp), Some(G::SClamp), Some(G::UClamp)]));
    Min3 "min3" "genN(genN, genN, genN)" .per_lane().exactly(Lane(fold::min)).since(TRINARY)
        .spirv(trinary([T::FMin3AMD, T::SMin3AMD, T::UMin3AMD]));
    Max3 "max3" "genN(genN, genN, genN)" .per_lane().exactly(Lane(fold::max)).since(TRINARY)
        .spirv(trinary([T::FMax3AMD, T::SMax3AMD, T::UMax3AMD]));
    Mid3 "mid3" "genN(genN, genN, genN)" .per_lane().exactly(Lane(fold::median)).since(TRINARY)
        .spirv(trinary([T::FMid3AMD, T::SMid3AMD, T::UMid3AMD]));
    Mix "mix" "genF(genF, genF, genF)" .per_lane().about(Real(|x| x[0] * (1.0 - x[2]) + x[1] * x[2])).cost(2)
        .spirv(ext(G::FMix)).expands();
    Step "step" "genF(genF, genF)" .per_lane().exactly(Real(|x| if x[1] < x[0] { 0.0 } else { 1.0 }))
        .spirv(ext(G::Step)).expands();
    SmoothStep "smoothstep" "genF(genF, genF, genF)" .per_lane().about(Real(fold::smoothstep)).cost(11)
        .spirv(ext(G::SmoothStep)).expands();
    IsNan "isnan" "genB(genF)" .per_lane().exactly(Lane(|x, _| Some(Bool(x[0].float().is_nan())))).since(V130).expands()
        .spirv(op(S::IsNan));
    IsInf "isinf" "genB(genF)" .per_lane().exactly(Lane(|x, _| Some(Bool(x[0].float().is_infinite())))).since(V130)
        .expands().spirv(op(S::IsInf));
    Fma "fma" "genF(genF, genF, genF)" .per_lane().about(Real(|x| libm::fma(x[0], x[1], x[2]))).since(FMA)
        .expands().spirv(ext(G::Fma));
    Frexp "frexp" "genF(genF, out ivecN)" .exactly(Pair(fold::frexp)).gives(High).cost(2).since(V400).expands()
        .spirv(ext(G::FrexpStruct).form(Form::Pair));
    Ldexp "ldexp" "genF(genF, ivecN)" .per_lane().exactly(Lane(fold::ldexp)).gives(High).since(V400).expands()
        .spirv(ext(G::Ldexp));

    // The same bits as another type.
    FloatBitsToInt "floatBitsToInt" "ivecN(vecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(BIT_CASTS)
        .spirv(op(S::Bitcast));
    IntBitsToFloat "intBitsToFloat" "vecN(ivecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(BIT_CASTS)
        .spirv(op(S::Bitcast));
    FloatBitsToUint "floatBitsToUint" "uvecN(vecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(BIT_CASTS)
        .spirv(op(S::Bitcast));
    UintBitsToFloat "uintBitsToFloat" "vecN(uvecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(BIT_CASTS)
        .spirv(op(S::Bitcast));
    DoubleBitsToInt64 "doubleBitsToInt64" "i64vecN(dvecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(INT64)
        .spirv(op(S::Bitcast));
    Int64BitsToDouble "int64BitsToDouble" "dvecN(i64vecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(INT64)
        .spirv(op(S::Bitcast));
    DoubleBitsToUint64 "doubleBitsToUint64" "u64vecN(dvecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(INT64)
        .spirv(op(S::Bitcast));
    Uint64BitsToDouble "uint64BitsToDouble" "dvecN(u64vecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(INT64)
        .spirv(op(S::Bitcast));
    Float16BitsToInt16 "float16BitsToInt16" "i16vecN(f16vecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES)
        .spirv(op(S::Bitcast));
    Int16BitsToFloat16 "int16BitsToFloat16" "f16vecN(i16vecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES)
        .spirv(op(S::Bitcast));
    Float16BitsToUint16 "float16BitsToUint16" "u16vecN(f16vecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES)
        .spirv(op(S::Bitcast));
    Uint16BitsToFloat16 "uint16BitsToFloat16" "f16vecN(u16vecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES)
        .spirv(op(S::Bitcast));
    HalfBitsToInt16 "halfBitsToInt16" "i16vecN(f16vecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES)
        .spirv(op(S::Bitcast));
    Int16BitsToHalf "int16BitsToHalf" "f16vecN(i16vecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES)
        .spirv(op(S::Bitcast));
    HalfBitsToUint16 "halfBitsToUint16" "u16vecN(f16vecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES)
        .spirv(op(S::Bitcast));
    Uint16BitsToHalf "uint16BitsToHalf" "f16vecN(u16vecN)" .per_lane().exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES)
        .spirv(op(S::Bitcast));
    BFloatBitsToInt "bfloat16BitsToIntEXT" "i16vecN(bf16vecN)" .gives(High).cost(0).since(BFLOAT16)
        .spirv(op(S::Bitcast));
    IntBitsToBFloat "intBitsToBFloat16EXT" "bf16vecN(i16vecN)" .gives(High).cost(0).since(BFLOAT16)
        .spirv(op(S::Bitcast));
    BFloatBitsToUint "bfloat16BitsToUintEXT" "u16vecN(bf16vecN)" .gives(High).cost(0).since(BFLOAT16)
        .spirv(op(S::Bitcast));
    UintBitsToBFloat "uintBitsToBFloat16EXT" "bf16vecN(u16vecN)" .gives(High).cost(0).since(BFLOAT16)
        .spirv(op(S::Bitcast));
    PackDouble2x32 "packDouble2x32" "double(uvec2)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(DOUBLES)
        .spirv(ext(G::PackDouble2x32));
    UnpackDouble2x32 "unpackDouble2x32" "uvec2(double)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(DOUBLES)
        .spirv(ext(G::UnpackDouble2x32));
    PackInt2x32 "packInt2x32" "int64_t(ivec2)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(INT64)
        .spirv(op(S::Bitcast));
    UnpackInt2x32 "unpackInt2x32" "ivec2(int64_t)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(INT64)
        .spirv(op(S::Bitcast));
    PackUint2x32 "packUint2x32" "uint64_t(uvec2)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(INT64)
        .spirv(op(S::Bitcast));
    UnpackUint2x32 "unpackUint2x32" "uvec2(uint64_t)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(INT64)
        .spirv(op(S::Bitcast));
    PackFloat2x16 "packFloat2x16" "uint(f16vec2)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES)
        .spirv(op(S::Bitcast));
    UnpackFloat2x16 "unpackFloat2x16" "f16vec2(uint)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES)
        .spirv(op(S::Bitcast));
    PackInt2x16 "packInt2x16" "int(i16vec2)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES)
        .spirv(op(S::Bitcast));
    UnpackInt2x16 "unpackInt2x16" "i16vec2(int)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES)
        .spirv(op(S::Bitcast));
    PackUint2x16 "packUint2x16" "uint(u16vec2)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES)
        .spirv(op(S::Bitcast));
    UnpackUint2x16 "unpackUint2x16" "u16vec2(uint)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES)
        .spirv(op(S::Bitcast));
    PackInt4x16 "packInt4x16" "int64_t(i16vec4)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES)
        .spirv(op(S::Bitcast));
    UnpackInt4x16 "unpackInt4x16" "i16vec4(int64_t)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES)
        .spirv(op(S::Bitcast));
    PackUint4x16 "packUint4x16" "uint64_t(u16vec4)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES)
        .spirv(op(S::Bitcast));
    UnpackUint4x16 "unpackUint4x16" "u16vec4(uint64_t)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES)
        .spirv(op(S::Bitcast));
    Pack16 "pack16" "any(genI)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES)
        .spirv(op(S::Bitcast));
    Pack32 "pack32" "any(genI)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES)
        .spirv(op(S::Bitcast));
    Pack64 "pack64" "any(genI)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES)
        .spirv(op(S::Bitcast));
    Unpack8 "unpack8" "any(genI)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES)
        .spirv(op(S::Bitcast));
    Unpack16 "unpack16" "any(genI)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES)
        .spirv(op(S::Bitcast));
    Unpack32 "unpack32" "any(genI)" .exactly(Whole(fold::reinterpret)).gives(High).cost(0).since(SMALL_TYPES)
        .spirv(op(S::Bitcast));

    // Packing.
    PackUnorm2x16 "packUnorm2x16" "uint(vec2)" .gives(High).cost(4).since(PACK_UNORM)
        .about(Whole(|x, _| fold::pack_normalised(x, Scalar::Uint16)))
        .expands().spirv(ext(G::PackUnorm2x16));
    UnpackUnorm2x16 "unpackUnorm2x16" "vec2(uint)" .gives(High).cost(2).since(PACK_UNORM)
        .about(Whole(|x, _| fold::unpack_normalised(x, Scalar::Uint16)))
        .expands().spirv(ext(G::UnpackUnorm2x16));
    PackSnorm2x16 "packSnorm2x16" "uint(vec2)" .gives(High).cost(4).since(PACK_2X16)
        .about(Whole(|x, _| fold::pack_normalised(x, Scalar::Int16)))
        .expands().spirv(ext(G::PackSnorm2x16));
    UnpackSnorm2x16 "unpackSnorm2x16" "vec2(uint)" .gives(High).cost(2).since(PACK_2X16)
        .about(Whole(|x, _| fold::unpack_normalised(x, Scalar::Int16)))
        .expands().spirv(ext(G::UnpackSnorm2x16));
    PackUnorm4x8 "packUnorm4x8" "uint(vec4)" .gives(High).cost(4).since(PACK_4X8)
        .about(Whole(|x, _| fold::pack_normalised(x, Scalar::Uint8)))
        .expands().spirv(ext(G::PackUnorm4x8));
    UnpackUnorm4x8 "unpackUnorm4x8" "vec4(uint)" .gives(Medium).cost(2).since(PACK_4X8)
        .about(Whole(|x, _| fold::unpack_normalised(x, Scalar::Uint8)))
        .expands().spirv(ext(G::UnpackUnorm4x8));
    PackSnorm4x8 "packSnorm4x8" "uint(vec4)" .gives(High).cost(4).since(PACK_4X8)
        .about(Whole(|x, _| fold::pack_normalised(x, Scalar::Int8)))
        .expands().spirv(ext(G::PackSnorm4x8));
    UnpackSnorm4x8 "unpackSnorm4x8" "vec4(uint)" .gives(Medium).cost(2).since(PACK_4X8)
        .about(Whole(|x, _| fold::unpack_normalised(x, Scalar::Int8)))
        .expands().spirv(ext(G::UnpackSnorm4x8));
    PackHalf2x16 "packHalf2x16" "uint(vec2)" .gives(High).cost(2).since(PACK_2X16).exactly(Whole(fold::pack_half))
        .expands().spirv(ext(G::PackHalf2x16));
    UnpackHalf2x16 "unpackHalf2x16" "vec2(uint)" .gives(Medium).since(PACK_2X16)
        .exactly(Whole(|x, _| fold::reinterpret(x, &Type::Vector(Scalar::Half, 2))))
        .expands().spirv(ext(G::UnpackHalf2x16));

    // Geometry and matrices.
    Length "length" "scalar(genF)" .about(Whole(|x, _| fold::reals([libm::sqrt(fold::dot(&x[0], &x[0]))]))).cost(2)
        .spirv(ext(G::Length)).expands();
    Distance "distance" "scalar(genF, genF)" .about(Whole(fold::distance)).cost(3).spirv(ext(G::Distance))
        .expands();
    Dot "dot" "scalar(genF, genF)" .about(Whole(|x, _| fold::reals([fold::dot(&x[0], &x[1])]))).spirv(op(S::Dot))
        .expands();
    Cross "cross" "genF(genF, genF)" .about(Whole(fold::cross)).cost(2).spirv(ext(G::Cross)).expands();
    Normalize "normalize" "genF(genF)" .about(Whole(fold::normalize)).cost(3).spirv(ext(G::Normalize))
        .expands();
    FaceForward "faceforward" "genF(genF, genF, genF)" .about(Whole(fold::face_forward)).cost(2)
        .spirv(ext(G::FaceForward)).expands();
    Reflect "reflect" "genF(genF, genF)" .about(Whole(fold::reflect)).cost(2).spirv(ext(G::Reflect))
        .expands();
    Refract "refract" "genF(genF, genF, scalar)" .about(Whole(fold::refract)).cost(6).spirv(ext(G::Refract))
        .expands();
    FixedTransform "ftransform" "vec4()" .cost(4).since(desktop(110)).expands();
    MatrixCompMult "matrixCompMult" "mat(mat, mat)" .exactly(Lane(fold::multiply)).spirv(op(S::FMul))
        .expands();
    OuterProduct "outerProduct" "mat(genF, genF)" .exactly(Whole(fold::outer_product)).since(both(120, 300))
        .expands().spirv(op(S::OuterProduct));
    Transpose "transpose" "mat(mat)" .exactly(Whole(fold::transpose)).cost(0).since(both(120, 300))
        .expands().spirv(op(S::Transpose));
    Determinant "determinant" "scalar(mat)" .about(Whole(fold::determinant)).cost(2).since(both(150, 300))
        .expands().spirv(ext(G::Determinant));
    // The specification has it from 1.40, but glslang only from 1.50.
    Inverse "inverse" "mat(mat)" .about(Whole(fold::inverse)).cost(6).since(both(150, 300))
        .expands().spirv(ext(G::MatrixInverse));
    Any "any" "bool(genB)" .exactly(Whole(|x, _| fold::truth(x[0].scalars.iter().any(|lane| lane.is_true()))))
        .spirv(op(S::Any)).expands();
    All "all" "bool(genB)" .exactly(Whole(|x, _| fold::truth(x[0].scalars.iter().all(|lane| lane.is_true()))))
        .spirv(op(S::All)).expands();
    Noise1 "noise1" "any(genF)" .cost(16).since(desktop(110));
    Noise2 "noise2" "any(genF)" .cost(16).since(desktop(110));
    Noise3 "noise3" "any(genF)" .cost(16).since(desktop(110));
    Noise4 "noise4" "any(genF)" .cost(16).since(desktop(110));

    // Integer functions.
    AddCarry "uaddCarry" "uvecN(uvecN, uvecN, out uvecN)" .gives(High).cost(2).since(V400)
        .exactly(Pair(|x, _| Some(x[0].int() + x[1].int()).map(|sum| (Int(sum), Int(sum >> 32)))))
        .expands().spirv(op(S::IAddCarry).form(Form::Pair));
    SubtractBorrow "usubBorrow" "uvecN(uvecN, uvecN, out uvecN)" .gives(High).cost(2).since(V400)
        .exactly(Pair(|x, _| Some((Int(x[0].int() - x[1].int()), Bool(x[0].int() < x[1].int())))))
        .expands().spirv(op(S::ISubBorrow).form(Form::Pair));
    UnsignedMultiplyExtended "umulExtended" "void(uvecN, uvecN, out uvecN, out uvecN)" .gives(High).cost(2).since(V400)
        .exactly(Pair(fold::multiply_extended)).expands()
        .spirv(op(S::UMulExtended).form(Form::Pair));
    SignedMultiplyExtended "imulExtended" "void(ivecN, ivecN, out ivecN, out ivecN)" .gives(High).cost(2).since(V400)
        .exactly(Pair(fold::multiply_extended)).expands()
        .spirv(op(S::SMulExtended).form(Form::Pair));
    BitfieldExtract "bitfieldExtract" "genI(genI, int, int)" .per_lane().precision_of_first(1).since(V400).exactly(Lane(fold::bitfield_extract))
        .expands().spirv(integers(S::BitFieldSExtract, S::BitFieldUExtract));
    BitfieldInsert "bitfieldInsert" "genI(genI, genI, int, int)" .per_lane().precision_of_first(2).since(V400).exactly(Lane(fold::bitfield_insert))
        .expands().spirv(op(S::BitFieldInsert));
    BitfieldReverse "bitfieldReverse" "genI(genI)" .per_lane().gives(High).since(V400)
        .exactly(Lane(|x, s| fold::count_bits(x, s, |bits, _| bits.reverse_bits() as i128)))
        .expands().spirv(op(S::BitReverse));
    BitCount "bitCount" "genI(genI)" .per_lane().gives(Low).since(V400)
        .exactly(Lane(|x, s| fold::count_bits(x, s, |bits, _| bits.count_ones().into())))
        .expands().spirv(op(S::BitCount));
    FindLSB "findLSB" "genI(genI)" .per_lane().gives(Low).since(V400)
        .exactly(Lane(|x, s| fold::count_bits(x, s, |bits, width| if bits == 0 { -1 } else { (bits.trailing_zeros() + width - 128).into() })))
        .expands().spirv(ext(G::FindILsb));
    FindMSB "findMSB" "genI(genI)" .per_lane().gives(Low).since(V400).exactly(Lane(fold::find_msb))
        .expands().spirv(exts([None, Some(G::FindSMsb), Some(G::FindUMsb)]));
    CountLeadingZeros "countLeadingZeros" "uvecN(uvecN)" .per_lane().since(INTEL)
        .exactly(Lane(|x, s| fold::count_bits(x, s, |bits, width| bits.leading_zeros().min(width).into())))
        .spirv(op(S::UCountLeadingZerosINTEL));
    CountTrailingZeros "countTrailingZeros" "uvecN(uvecN)" .per_lane().since(INTEL)
        .exactly(Lane(|x, s| fold::count_bits(x, s, |bits, width| (bits.trailing_zeros() + width - 128).into())))
        .spirv(op(S::UCountTrailingZerosINTEL));
    AbsoluteDifference "absoluteDifference" "genI(genI, genI)" .per_lane().since(INTEL)
        .exactly(Lane(|x, _| Some(Int((x[0].int() - x[1].int()).abs()))))
        .spirv(integers(S::AbsISubINTEL, S::AbsUSubINTEL));
    AddSaturate "addSaturate" "genI(genI, genI)" .per_lane().since(INTEL)
        .exactly(Lane(|x, s| fold::saturate(x[0].int() + x[1].int(), s)))
        .spirv(integers(S::IAddSatINTEL, S::UAddSatINTEL));
    SubtractSaturate "subtractSaturate" "genI(genI, genI)" .per_lane().since(INTEL)
        .exactly(Lane(|x, s| fold::saturate(x[0].int() - x[1].int(), s)))
        .spirv(integers(S::ISubSatINTEL, S::USubSatINTEL));
    Average "average" "genI(genI, genI)" .per_lane().since(INTEL)
        .exactly(Lane(|x, _| Some(Int((x[0].int() + x[1].int()) >> 1))))
        .spirv(integers(S::IAverageINTEL, S::UAverageINTEL));
    AverageRounded "averageRounded" "genI(genI, genI)" .per_lane().since(INTEL)
        .exactly(Lane(|x, _| Some(Int((x[0].int() + x[1].int() + 1) >> 1))))
        .spirv(integers(S::IAverageRoundedINTEL, S::UAverageRoundedINTEL));
    Multiply32x16 "multiply32x16" "genI(genI, genI)" .per_lane().since(INTEL)
        .exactly(Lane(|x, s| Some(Int(x[0].int() * x[1].to(Scalar::Int16.with_sign(s.is_signed())).int()))))
        .spirv(integers(S::IMul32x16INTEL, S::UMul32x16INTEL));
    IntegerDot "dotEXT" "genI(genI, genI)" .gives(High).since(INTEGER_DOT).spirv(integer_dot(false));
    IntegerDotAdd "dotAccSatEXT" "genI(genI, genI, genI)" .gives(High).since(INTEGER_DOT).spirv(integer_dot(false));
    PackedDot "dotPacked4x8EXT" "int(int, int)" .gives(High).since(INTEGER_DOT).spirv(integer_dot(true));
    PackedDotAdd "dotPacked4x8AccSatEXT" "int(int, int, int)" .gives(High).since(INTEGER_DOT).spirv(integer_dot(true));

    // GLSL calls it `dot`. It cannot be taken apart as that can.
    BFloatDot "bfloat16Dot" "bfloat16_t(bf16vecN, bf16vecN)" .special().gives(High).since(BFLOAT16).spirv(Spirv::SPECIAL);

    // Cooperative matrices. A load or a store takes the matrix, an array, an element of that, a stride and a layout.
    CooperativeLoad "coopMatLoad" "void(out any, any, genI, uint, int)" .cooperative(Barrier);
    CooperativeStore "coopMatStore" "void(any, any, genI, uint, int)" .cooperative(Barrier);
    CooperativeMulAdd "coopMatMulAdd" "any(any, any, any, ...)" .cooperative(Collective);
    CooperativeLength "coopMatLength" "int(any)" .cooperative(Pure).special().cost(0);
    CooperativeConvert "coopMatConvert" "any(any)" .cooperative(Collective).special();
    CooperativeScale "coopMatScale" "any(any, any)" .cooperative(Collective).glsl(Infix("*"));
    CooperativeAdd "coopMatAdd" "any(any, any)" .cooperative(Collective).glsl(Infix("+")).spirv(elementwise(Op::Add));
    CooperativeSubtract "coopMatSubtract" "any(any, any)" .cooperative(Collective).glsl(Infix("-")).spirv(elementwise(Op::Subtract));
    CooperativeMultiply "coopMatMultiply" "any(any, any)" .cooperative(Collective).glsl(Infix("*")).spirv(elementwise(Op::Multiply));
    CooperativeDivide "coopMatDivide" "any(any, any)" .cooperative(Collective).glsl(Infix("/")).spirv(elementwise(Op::Divide));
    CooperativeNegate "coopMatNegate" "any(any)" .cooperative(Collective).glsl(Prefix("-")).spirv(elementwise(Op::Negate));

    // Derivatives and interpolation.
    DFdx "dFdx" "genF(genF)" .per_lane().effects(Derivative).cost(2).since(DERIVATIVES).spirv(op(S::DPdx));
    DFdy "dFdy" "genF(genF)" .per_lane().effects(Derivative).cost(2).since(DERIVATIVES).spirv(op(S::DPdy));
    Fwidth "fwidth" "genF(genF)" .per_lane().effects(Derivative).cost(5).since(DERIVATIVES).spirv(op(S::Fwidth))
        .expands();
    DFdxFine "dFdxFine" "genF(genF)" .per_lane().effects(Derivative).cost(2).since(DERIVATIVE_CONTROL)
        .spirv(op(S::DPdxFine));
    DFdyFine "dFdyFine" "genF(genF)" .per_lane().effects(Derivative).cost(2).since(DERIVATIVE_CONTROL)
        .spirv(op(S::DPdyFine));
    FwidthFine "fwidthFine" "genF(genF)" .per_lane().effects(Derivative).cost(5).since(DERIVATIVE_CONTROL)
        .spirv(op(S::FwidthFine));
    DFdxCoarse "dFdxCoarse" "genF(genF)" .per_lane().effects(Derivative).cost(2).since(DERIVATIVE_CONTROL)
        .spirv(op(S::DPdxCoarse));
    DFdyCoarse "dFdyCoarse" "genF(genF)" .per_lane().effects(Derivative).cost(2).since(DERIVATIVE_CONTROL)
        .spirv(op(S::DPdyCoarse));
    FwidthCoarse "fwidthCoarse" "genF(genF)" .per_lane().effects(Derivative).cost(5).since(DERIVATIVE_CONTROL)
        .spirv(op(S::FwidthCoarse));
    InterpolateAtCentroid "interpolateAtCentroid" "genF(genF)" .lookup(Derivative).since(INTERPOLATION)
        .spirv(ext(G::InterpolateAtCentroid));
    InterpolateAtSample "interpolateAtSample" "genF(genF, int)" .lookup(Derivative).since(INTERPOLATION)
        .spirv(ext(G::InterpolateAtSample));
    InterpolateAtOffset "interpolateAtOffset" "genF(genF, genF)" .lookup(Derivative).since(INTERPOLATION)
        .spirv(ext(G::InterpolateAtOffset));

    // Textures. Old spellings such as `texture2DLod` share these rows.
    Texture "texture" "any(any, any, ...)" .lookup(Derivative).spirv(sample(Level::Implicit, 0));
    TextureProj "textureProj" "any(any, any, ...)" .lookup(Derivative).spirv(project(Level::Implicit, 0));
    TextureOffset "textureOffset" "any(any, any, ...)" .lookup(Derivative).since(V130)
        .spirv(sample(Level::Implicit, 1));
    TextureProjOffset "textureProjOffset" "any(any, any, ...)" .lookup(Derivative).since(V130)
        .spirv(project(Level::Implicit, 1));
    TextureLod "textureLod" "any(any, any, any, ...)" .lookup(Fetch).since(EXPLICIT_LEVEL)
        .spirv(sample(Level::Explicit, 0));
    TextureProjLod "textureProjLod" "any(any, any, any, ...)" .lookup(Fetch).since(EXPLICIT_LEVEL)
        .spirv(project(Level::Explicit, 0));
    TextureGrad "textureGrad" "any(any, any, any, ...)" .lookup(Fetch).since(EXPLICIT_LEVEL)
        .spirv(sample(Level::Gradients, 0));
    TextureProjGrad "textureProjGrad" "any(any, any, any, ...)" .lookup(Fetch).since(EXPLICIT_LEVEL)
        .spirv(project(Level::Gradients, 0));
    TextureLodOffset "textureLodOffset" "any(any, any, ...)" .lookup(Fetch).since(V130)
        .spirv(sample(Level::Explicit, 1));
    TextureProjLodOffset "textureProjLodOffset" "any(any, any, ...)" .lookup(Fetch).since(V130)
        .spirv(project(Level::Explicit, 1));
    TextureGradOffset "textureGradOffset" "any(any, any, ...)" .lookup(Fetch).since(V130)
        .spirv(sample(Level::Gradients, 1));
    TextureProjGradOffset "textureProjGradOffset" "any(any, any, ...)" .lookup(Fetch).since(V130)
        .spirv(project(Level::Gradients, 1));
    TexelFetch "texelFetch" "any(any, any, ...)" .lookup(Fetch).since(V130).spirv(sample(Level::Fetch, 0));
    TexelFetchOffset "texelFetchOffset" "any(any, any, ...)" .lookup(Fetch).since(V130).spirv(sample(Level::Fetch, 1));
    TextureGather "textureGather" "any(any, any, ...)" .lookup(Fetch).since(GATHER).spirv(sample(Level::Gather, 0));
    TextureGatherOffset "textureGatherOffset" "any(any, any, ...)" .lookup(Fetch).since(GATHER)
        .spirv(sample(Level::Gather, 1));
    TextureGatherOffsets "textureGatherOffsets" "any(any, any, ...)" .lookup(Fetch).since(FMA)
        .spirv(sample(Level::Gather, 4));
    TextureSize "textureSize" "ivecN(any, ...)" .effects(Fetch).gives(High).since(V130).spirv(Spirv::SPECIAL);
    TextureQueryLod "textureQueryLod" "any(any, any)" .lookup(Derivative).since(desktop(400).or(&["GL_ARB_texture_query_lod", "GL_EXT_texture_query_lod"]))
        .spirv(op(S::ImageQueryLod));
    TextureQueryLevels "textureQueryLevels" "int(any)" .effects(Fetch).gives(High).since(desktop(430).or(&["GL_ARB_texture_query_levels"]))
        .spirv(op(S::ImageQueryLevels));
    TextureSamples "textureSamples" "int(any)" .effects(Fetch).gives(High).since(SAMPLE_COUNTS)
        .spirv(op(S::ImageQuerySamples));

    // Textures that are not wholly resident.
    TexelsResident "sparseTexelsResidentARB" "bool(int)" .gives(High).since(SPARSE).spirv(op(S::ImageSparseTexelsResident));
    SparseTexture "sparseTextureARB" "int(any, any, ...)" .sparse_lookup(Derivative).since(SPARSE)
        .spirv(sparse(Level::Implicit, 0));
    SparseTextureClamp "sparseTextureClampARB" "int(any, any, ...)" .sparse_lookup(Derivative).since(CLAMPED)
        .spirv(sparse_clamped(Level::Implicit, 0));
    TextureClamp "textureClampARB" "any(any, any, ...)" .lookup(Derivative).since(CLAMPED)
        .spirv(clamped(Level::Implicit, 0));
    SparseTextureOffset "sparseTextureOffsetARB" "int(any, any, ...)" .sparse_lookup(Derivative).since(SPARSE)
        .spirv(sparse(Level::Implicit, 1));
    SparseTextureOffsetClamp "sparseTextureOffsetClampARB" "int(any, any, ...)" .sparse_lookup(Derivative).since(CLAMPED)
        .spirv(sparse_clamped(Level::Implicit, 1));
    TextureOffsetClamp "textureOffsetClampARB" "any(any, any, ...)" .lookup(Derivative).since(CLAMPED)
        .spirv(clamped(Level::Implicit, 1));
    SparseTextureLod "sparseTextureLodARB" "int(any, any, ...)" .sparse_lookup(Fetch).since(SPARSE)
        .spirv(sparse(Level::Explicit, 0));
    SparseTextureLodOffset "sparseTextureLodOffsetARB" "int(any, any, ...)" .sparse_lookup(Fetch).since(SPARSE)
        .spirv(sparse(Level::Explicit, 1));
    SparseTextureGrad "sparseTextureGradARB" "int(any, any, ...)" .sparse_lookup(Fetch).since(SPARSE)
        .spirv(sparse(Level::Gradients, 0));
    SparseTextureGradClamp "sparseTextureGradClampARB" "int(any, any, ...)" .sparse_lookup(Fetch).since(CLAMPED)
        .spirv(sparse_clamped(Level::Gradients, 0));
    TextureGradClamp "textureGradClampARB" "any(any, any, ...)" .lookup(Fetch).since(CLAMPED)
        .spirv(clamped(Level::Gradients, 0));
    SparseTextureGradOffset "sparseTextureGradOffsetARB" "int(any, any, ...)" .sparse_lookup(Fetch).since(SPARSE)
        .spirv(sparse(Level::Gradients, 1));
    SparseTextureGradOffsetClamp "sparseTextureGradOffsetClampARB" "int(any, any, ...)" .sparse_lookup(Fetch).since(CLAMPED)
        .spirv(sparse_clamped(Level::Gradients, 1));
    TextureGradOffsetClamp "textureGradOffsetClampARB" "any(any, any, ...)" .lookup(Fetch).since(CLAMPED)
        .spirv(clamped(Level::Gradients, 1));
    SparseTexelFetch "sparseTexelFetchARB" "int(any, any, ...)" .sparse_lookup(Fetch).since(SPARSE)
        .spirv(sparse(Level::Fetch, 0));
    SparseTexelFetchOffset "sparseTexelFetchOffsetARB" "int(any, any, ...)" .sparse_lookup(Fetch).since(SPARSE)
        .spirv(sparse(Level::Fetch, 1));
    SparseTextureGather "sparseTextureGatherARB" "int(any, any, ...)" .sparse_lookup(Fetch).since(SPARSE)
        .spirv(sparse(Level::Gather, 0));
    SparseTextureGatherOffset "sparseTextureGatherOffsetARB" "int(any, any, ...)" .sparse_lookup(Fetch).since(SPARSE)
        .spirv(sparse(Level::Gather, 1));
    SparseTextureGatherOffsets "sparseTextureGatherOffsetsARB" "int(any, any, ...)" .sparse_lookup(Fetch).since(SPARSE)
        .spirv(sparse(Level::Gather, 4));

    // Images, atomics and counters.
    ImageSize "imageSize" "ivecN(any)" .effects(Fetch).gives(High).since(both(430, 310).or(&["GL_ARB_shader_image_size"]))
        .spirv(Spirv::SPECIAL);
    ImageSamples "imageSamples" "int(any)" .effects(Fetch).gives(High).since(SAMPLE_COUNTS)
        .spirv(op(S::ImageQuerySamples));
    ImageLoad "imageLoad" "any(any, any, ...)" .lookup(Observe).since(IMAGES).spirv(Spirv::SPECIAL);
    SparseImageLoad "sparseImageLoadARB" "int(any, any, ...)" .sparse_lookup(Observe).since(SPARSE).spirv(Spirv::SPECIAL);
    ImageStore "imageStore" "void(any, any, any, ...)" .lookup(Write).since(IMAGES).spirv(Spirv::SPECIAL);
    ImageAtomicAdd "imageAtomicAdd" "any(any, any, any, ...)" .effects(Write).gives(High).cost(8).since(IMAGE_ATOMICS)
        .spirv(numbers(S::AtomicFAddEXT, S::AtomicIAdd, S::AtomicIAdd).form(Form::ImageAtomic));
    ImageAtomicMin "imageAtomicMin" "any(any, any, any, ...)" .effects(Write).gives(High).cost(8).since(IMAGE_ATOMICS)
        .spirv(numbers(S::AtomicFMinEXT, S::AtomicSMin, S::AtomicUMin).form(Form::ImageAtomic));
    ImageAtomicMax "imageAtomicMax" "any(any, any, any, ...)" .effects(Write).gives(High).cost(8).since(IMAGE_ATOMICS)
        .spirv(numbers(S::AtomicFMaxEXT, S::AtomicSMax, S::AtomicUMax).form(Form::ImageAtomic));
    ImageAtomicAnd "imageAtomicAnd" "any(any, any, any, ...)" .effects(Write).gives(High).cost(8).since(IMAGE_ATOMICS)
        .spirv(op(S::AtomicAnd).form(Form::ImageAtomic));
    ImageAtomicOr "imageAtomicOr" "any(any, any, any, ...)" .effects(Write).gives(High).cost(8).since(IMAGE_ATOMICS)
        .spirv(op(S::AtomicOr).form(Form::ImageAtomic));
    ImageAtomicXor "imageAtomicXor" "any(any, any, any, ...)" .effects(Write).gives(High).cost(8).since(IMAGE_ATOMICS)
        .spirv(op(S::AtomicXor).form(Form::ImageAtomic));
    ImageAtomicExchange "imageAtomicExchange" "any(any, any, any, ...)" .effects(Write).gives(High).cost(8).since(IMAGE_ATOMICS)
        .spirv(op(S::AtomicExchange).form(Form::ImageAtomic));
    ImageAtomicCompSwap "imageAtomicCompSwap" "any(any, any, any, ...)" .effects(Write).gives(High).cost(8).since(IMAGE_ATOMICS)
        .spirv(op(S::AtomicCompareExchange).form(Form::ImageAtomic));
    AtomicAdd "atomicAdd" "genN(genN, genN, ...)" .effects(Write).gives(High).cost(8).since(BUFFERS)
        .spirv(numbers(S::AtomicFAddEXT, S::AtomicIAdd, S::AtomicIAdd).form(Form::Atomic));
    AtomicMin "atomicMin" "genN(genN, genN, ...)" .effects(Write).gives(High).cost(8).since(BUFFERS)
        .spirv(numbers(S::AtomicFMinEXT, S::AtomicSMin, S::AtomicUMin).form(Form::Atomic));
    AtomicMax "atomicMax" "genN(genN, genN, ...)" .effects(Write).gives(High).cost(8).since(BUFFERS)
        .spirv(numbers(S::AtomicFMaxEXT, S::AtomicSMax, S::AtomicUMax).form(Form::Atomic));
    AtomicAnd "atomicAnd" "genN(genN, genN, ...)" .effects(Write).gives(High).cost(8).since(BUFFERS)
        .spirv(op(S::AtomicAnd).form(Form::Atomic));
    AtomicOr "atomicOr" "genN(genN, genN, ...)" .effects(Write).gives(High).cost(8).since(BUFFERS)
        .spirv(op(S::AtomicOr).form(Form::Atomic));
    AtomicXor "atomicXor" "genN(genN, genN, ...)" .effects(Write).gives(High).cost(8).since(BUFFERS)
        .spirv(op(S::AtomicXor).form(Form::Atomic));
    AtomicExchange "atomicExchange" "genN(genN, genN, ...)" .effects(Write).gives(High).cost(8).since(BUFFERS)
        .spirv(op(S::AtomicExchange).form(Form::Atomic));
    AtomicCompSwap "atomicCompSwap" "genN(genN, genN, ...)" .effects(Write).gives(High).cost(8).since(BUFFERS)
        .spirv(op(S::AtomicCompareExchange).form(Form::Atomic));
    AtomicCounter "atomicCounter" "uint(any)" .effects(Observe).gives(High).since(COUNTERS)
        .spirv(op(S::AtomicLoad).form(Form::Counter));
    AtomicCounterIncrement "atomicCounterIncrement" "uint(any)" .effects(Write).gives(High).cost(8).since(COUNTERS)
        .spirv(op(S::AtomicIIncrement).form(Form::Counter));
    AtomicCounterDecrement "atomicCounterDecrement" "uint(any)" .effects(Write).gives(High).cost(8).since(COUNTERS)
        .spirv(op(S::AtomicIDecrement).form(Form::Counter));
    AtomicCounterSubtract "atomicCounterSubtract" "uint(any, uint, ...)" .effects(Write).gives(High).cost(8).since(COUNTER_OPS)
        .spirv(op(S::AtomicISub).form(Form::Counter));
    AtomicCounterAdd "atomicCounterAdd" "uint(any, uint, ...)" .effects(Write).gives(High).cost(8).since(COUNTER_OPS)
        .spirv(op(S::AtomicIAdd).form(Form::Counter));
    AtomicCounterMin "atomicCounterMin" "uint(any, uint, ...)" .effects(Write).gives(High).cost(8).since(COUNTER_OPS)
        .spirv(op(S::AtomicUMin).form(Form::Counter));
    AtomicCounterMax "atomicCounterMax" "uint(any, uint, ...)" .effects(Write).gives(High).cost(8).since(COUNTER_OPS)
        .spirv(op(S::AtomicUMax).form(Form::Counter));
    AtomicCounterAnd "atomicCounterAnd" "uint(any, uint, ...)" .effects(Write).gives(High).cost(8).since(COUNTER_OPS)
        .spirv(op(S::AtomicAnd).form(Form::Counter));
    AtomicCounterOr "atomicCounterOr" "uint(any, uint, ...)" .effects(Write).gives(High).cost(8).since(COUNTER_OPS)
        .spirv(op(S::AtomicOr).form(Form::Counter));
    AtomicCounterXor "atomicCounterXor" "uint(any, uint, ...)" .effects(Write).gives(High).cost(8).since(COUNTER_OPS)
        .spirv(op(S::AtomicXor).form(Form::Counter));
    AtomicCounterExchange "atomicCounterExchange" "uint(any, uint, ...)" .effects(Write).gives(High).cost(8).since(COUNTER_OPS)
        .spirv(op(S::AtomicExchange).form(Form::Counter));
    AtomicCounterCompSwap "atomicCounterCompSwap" "uint(any, uint, ...)" .effects(Write).gives(High).cost(8).since(COUNTER_OPS)
        .spirv(op(S::AtomicCompareExchange).form(Form::Counter));

    // Vulkan.
    Combine "combine" "any(any, any)" .special().precision_of_first(1).cost(0).spirv(op(S::SampledImage));
    Cast "cast" "any(any)" .special().cost(0).gives(High).spirv(Spirv::SPECIAL);
    NonUniform "nonuniformEXT" "any(any)" .cost(0).since(extension(&["GL_EXT_nonuniform_qualifier"])).spirv(Spirv::SPECIAL);
    SubpassLoad "subpassLoad" "any(any, ...)" .lookup(Observe).spirv(Spirv::SPECIAL);
    DebugPrintf "debugPrintfEXT" "void(any, ...)" .effects(Write).precision_of_first(0)
        .since(extension(&["GL_EXT_debug_printf"])).spirv(Spirv::SPECIAL);
    AtomicLoad "atomicLoad" "genN(genN, ...)" .effects(Write).gives(High).since(SCOPES)
        .spirv(op(S::AtomicLoad).form(Form::Atomic));
    AtomicStore "atomicStore" "void(genN, genN, ...)" .effects(Write).gives(High).since(SCOPES)
        .spirv(op(S::AtomicStore).form(Form::Atomic));
    ImageAtomicLoad "imageAtomicLoad" "any(any, any, ...)" .effects(Write).gives(High).since(SCOPES)
        .spirv(op(S::AtomicLoad).form(Form::ImageAtomic));
    ImageAtomicStore "imageAtomicStore" "void(any, any, ...)" .effects(Write).gives(High).since(SCOPES)
        .spirv(op(S::AtomicStore).form(Form::ImageAtomic));
    ControlBarrier "controlBarrier" "void(...)" .effects(Barrier).since(SCOPES).spirv(Spirv::SPECIAL);

    // Meshes and rays. The last operand of a trace or a call is the location of its payload.
    SetMeshOutputs "SetMeshOutputsEXT" "void(uint, uint)" .effects(Barrier).gives(High).since(MESHES)
        .spirv(op(S::SetMeshOutputsEXT));
    EmitMeshTasks "EmitMeshTasksEXT" "void(uint, uint, uint)" .effects(Finish).gives(High).since(MESHES)
        .spirv(Spirv::SPECIAL);
    TraceRay "traceRayEXT" "void(accelerationStructureEXT, uint, uint, uint, uint, uint, vec3, float, vec3, float, int)"
        .effects(Write).gives(High).cost(64).since(RAY_TRACING).spirv(Spirv::SPECIAL);
    ExecuteCallable "executeCallableEXT" "void(uint, int)" .effects(Write).gives(High).cost(32).since(RAY_TRACING)
        .spirv(Spirv::SPECIAL);
    ReportIntersection "reportIntersectionEXT" "bool(float, uint)" .effects(Write).gives(High).cost(32).since(RAY_TRACING)
        .spirv(op(S::ReportIntersectionKHR));
    IgnoreIntersection "ignoreIntersectionEXT" "void()" .effects(Kill).special().since(RAY_TRACING)
        .spirv(op(S::IgnoreIntersectionKHR));
    TerminateRay "terminateRayEXT" "void()" .effects(Kill).special().since(RAY_TRACING).spirv(op(S::TerminateRayKHR));
    QueryInitialize "rayQueryInitializeEXT" "void(rayQueryEXT, accelerationStructureEXT, uint, uint, vec3, float, vec3, float)"
        .query(Write, S::RayQueryInitializeKHR);
    QueryProceed "rayQueryProceedEXT" "bool(rayQueryEXT)"
        .query(Write, S::RayQueryProceedKHR).cost(64);
    QueryTerminate "rayQueryTerminateEXT" "void(rayQueryEXT)"
        .query(Write, S::RayQueryTerminateKHR);
    QueryGenerateIntersection "rayQueryGenerateIntersectionEXT" "void(rayQueryEXT, float)"
        .query(Write, S::RayQueryGenerateIntersectionKHR);
    QueryConfirmIntersection "rayQueryConfirmIntersectionEXT" "void(rayQueryEXT)"
        .query(Write, S::RayQueryConfirmIntersectionKHR);
    QueryRayTMin "rayQueryGetRayTMinEXT" "float(rayQueryEXT)"
        .query(Observe, S::RayQueryGetRayTMinKHR);
    QueryRayFlags "rayQueryGetRayFlagsEXT" "uint(rayQueryEXT)"
        .query(Observe, S::RayQueryGetRayFlagsKHR);
    QueryWorldRayOrigin "rayQueryGetWorldRayOriginEXT" "vec3(rayQueryEXT)"
        .query(Observe, S::RayQueryGetWorldRayOriginKHR);
    QueryWorldRayDirection "rayQueryGetWorldRayDirectionEXT" "vec3(rayQueryEXT)"
        .query(Observe, S::RayQueryGetWorldRayDirectionKHR);
    QueryCandidateAabbOpaque "rayQueryGetIntersectionCandidateAABBOpaqueEXT" "bool(rayQueryEXT)"
        .query(Observe, S::RayQueryGetIntersectionCandidateAABBOpaqueKHR);
    QueryType "rayQueryGetIntersectionTypeEXT" "uint(rayQueryEXT, bool)"
        .query(Observe, S::RayQueryGetIntersectionTypeKHR);
    QueryT "rayQueryGetIntersectionTEXT" "float(rayQueryEXT, bool)"
        .query(Observe, S::RayQueryGetIntersectionTKHR);
    QueryInstanceCustomIndex "rayQueryGetIntersectionInstanceCustomIndexEXT" "int(rayQueryEXT, bool)"
        .query(Observe, S::RayQueryGetIntersectionInstanceCustomIndexKHR);
    QueryInstanceId "rayQueryGetIntersectionInstanceIdEXT" "int(rayQueryEXT, bool)"
        .query(Observe, S::RayQueryGetIntersectionInstanceIdKHR);
    QueryRecordOffset "rayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetEXT" "uint(rayQueryEXT, bool)"
        .query(Observe, S::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR);
    QueryGeometryIndex "rayQueryGetIntersectionGeometryIndexEXT" "int(rayQueryEXT, bool)"
        .query(Observe, S::RayQueryGetIntersectionGeometryIndexKHR);
    QueryPrimitiveIndex "rayQueryGetIntersectionPrimitiveIndexEXT" "int(rayQueryEXT, bool)"
        .query(Observe, S::RayQueryGetIntersectionPrimitiveIndexKHR);
    QueryBarycentrics "rayQueryGetIntersectionBarycentricsEXT" "vec2(rayQueryEXT, bool)"
        .query(Observe, S::RayQueryGetIntersectionBarycentricsKHR);
    QueryFrontFace "rayQueryGetIntersectionFrontFaceEXT" "bool(rayQueryEXT, bool)"
        .query(Observe, S::RayQueryGetIntersectionFrontFaceKHR);
    QueryObjectRayDirection "rayQueryGetIntersectionObjectRayDirectionEXT" "vec3(rayQueryEXT, bool)"
        .query(Observe, S::RayQueryGetIntersectionObjectRayDirectionKHR);
    QueryObjectRayOrigin "rayQueryGetIntersectionObjectRayOriginEXT" "vec3(rayQueryEXT, bool)"
        .query(Observe, S::RayQueryGetIntersectionObjectRayOriginKHR);
    QueryObjectToWorld "rayQueryGetIntersectionObjectToWorldEXT" "mat4x3(rayQueryEXT, bool)"
        .query(Observe, S::RayQueryGetIntersectionObjectToWorldKHR);
    QueryWorldToObject "rayQueryGetIntersectionWorldToObjectEXT" "mat4x3(rayQueryEXT, bool)"
        .query(Observe, S::RayQueryGetIntersectionWorldToObjectKHR);

    // Ordering, and the output of a geometry shader.
    Barrier "barrier" "void()" .effects(Barrier).since(both(400, 310).or(&["GL_ARB_tessellation_shader"]))
        .spirv(Spirv::SPECIAL);
    MemoryBarrier "memoryBarrier" "void(...)" .effects(Write).since(IMAGES).spirv(fence(Scope::Device, ALL_MEMORY));
    MemoryBarrierAtomicCounter "memoryBarrierAtomicCounter" "void()" .effects(Write).since(BUFFERS)
        .spirv(fence(Scope::Device, COUNTER_MEMORY));
    MemoryBarrierBuffer "memoryBarrierBuffer" "void()" .effects(Write).since(BUFFERS)
        .spirv(fence(Scope::Device, BUFFER_MEMORY));
    MemoryBarrierImage "memoryBarrierImage" "void()" .effects(Write).since(BUFFERS)
        .spirv(fence(Scope::Device, IMAGE_MEMORY));
    MemoryBarrierShared "memoryBarrierShared" "void()" .effects(Write).since(BUFFERS)
        .spirv(fence(Scope::Device, SHARED_MEMORY));
    GroupMemoryBarrier "groupMemoryBarrier" "void()" .effects(Write).since(BUFFERS)
        .spirv(fence(Scope::Workgroup, ALL_MEMORY));
    BeginInvocationInterlock "beginInvocationInterlockARB" "void()" .effects(Barrier).since(INTERLOCK)
        .spirv(op(S::BeginInvocationInterlockEXT));
    EndInvocationInterlock "endInvocationInterlockARB" "void()" .effects(Barrier).since(INTERLOCK)
        .spirv(op(S::EndInvocationInterlockEXT));
    EmitVertex "EmitVertex" "void()" .effects(Anything).since(GEOMETRY).spirv(op(S::EmitVertex));
    EndPrimitive "EndPrimitive" "void()" .effects(Anything).since(GEOMETRY).spirv(op(S::EndPrimitive));
    EmitStreamVertex "EmitStreamVertex" "void(int)" .effects(Anything).since(desktop(400).or(&["GL_ARB_gpu_shader5"]))
        .spirv(op(S::EmitStreamVertex));
    EndStreamPrimitive "EndStreamPrimitive" "void(int)" .effects(Anything).since(desktop(400).or(&["GL_ARB_gpu_shader5"]))
        .spirv(op(S::EndStreamPrimitive));
    Clock "clockARB" "uint64_t()" .effects(Write).since(CLOCK).spirv(clock(Scope::Subgroup));
    Clock2x32 "clock2x32ARB" "uvec2()" .effects(Write).gives(High).since(CLOCK).spirv(clock(Scope::Subgroup));
    RealTime "clockRealtimeEXT" "uint64_t()" .effects(Write).since(REAL_TIME).spirv(clock(Scope::Device));
    RealTime2x32 "clockRealtime2x32EXT" "uvec2()" .effects(Write).gives(High).since(REAL_TIME).spirv(clock(Scope::Device));
    HelperInvocation "helperInvocationEXT" "bool()" .effects(Observe).since(DEMOTE).spirv(op(S::IsHelperInvocationEXT));

    // Votes, ballots and subgroups.
    AnyInvocation "anyInvocation" "bool(bool)" .effects(Collective).since(VOTE).spirv(op(S::SubgroupAnyKHR));
    AllInvocations "allInvocations" "bool(bool)" .effects(Collective).since(VOTE).spirv(op(S::SubgroupAllKHR));
    AllInvocationsEqual "allInvocationsEqual" "bool(bool)" .effects(Collective).since(VOTE)
        .spirv(op(S::SubgroupAllEqualKHR));
    Ballot "ballotARB" "uint64_t(bool)" .effects(Collective).since(BALLOT).spirv(Spirv::SPECIAL);
    ReadInvocation "readInvocationARB" "genN(genN, uint)" .effects(Collective).since(BALLOT)
        .spirv(op(S::SubgroupReadInvocationKHR));
    ReadFirstInvocation "readFirstInvocationARB" "genN(genN)" .effects(Collective).since(BALLOT)
        .spirv(op(S::SubgroupFirstInvocationKHR));
    SubgroupBarrier "subgroupBarrier" "void()" .effects(Barrier).since(subgroup!("basic")).spirv(Spirv::SPECIAL);
    SubgroupMemoryBarrier "subgroupMemoryBarrier" "void()" .effects(Write).since(subgroup!("basic"))
        .spirv(fence(Scope::Subgroup, ALL_MEMORY));
    SubgroupMemoryBarrierBuffer "subgroupMemoryBarrierBuffer" "void()" .effects(Write).since(subgroup!("basic"))
        .spirv(fence(Scope::Subgroup, BUFFER_MEMORY));
    SubgroupMemoryBarrierImage "subgroupMemoryBarrierImage" "void()" .effects(Write).since(subgroup!("basic"))
        .spirv(fence(Scope::Subgroup, IMAGE_MEMORY));
    SubgroupMemoryBarrierShared "subgroupMemoryBarrierShared" "void()" .effects(Write).since(subgroup!("basic"))
        .spirv(fence(Scope::Subgroup, SHARED_MEMORY));
    SubgroupElect "subgroupElect" "bool()" .effects(Collective).since(subgroup!("basic"))
        .spirv(op(S::GroupNonUniformElect).form(Form::Group(None)));
    SubgroupAll "subgroupAll" "bool(bool)" .effects(Collective).since(subgroup!("vote"))
        .spirv(op(S::GroupNonUniformAll).form(Form::Group(None)));
    SubgroupAny "subgroupAny" "bool(bool)" .effects(Collective).since(subgroup!("vote"))
        .spirv(op(S::GroupNonUniformAny).form(Form::Group(None)));
    SubgroupAllEqual "subgroupAllEqual" "bool(genT)" .effects(Collective).since(subgroup!("vote"))
        .spirv(op(S::GroupNonUniformAllEqual).form(Form::Group(None)));
    SubgroupBroadcast "subgroupBroadcast" "genT(genT, uint)" .effects(Collective).since(subgroup!("ballot"))
        .spirv(op(S::GroupNonUniformBroadcast).form(Form::Group(None)));
    SubgroupBroadcastFirst "subgroupBroadcastFirst" "genT(genT)" .effects(Collective).since(subgroup!("ballot"))
        .spirv(op(S::GroupNonUniformBroadcastFirst).form(Form::Group(None)));
    SubgroupBallot "subgroupBallot" "uvec4(bool)" .effects(Collective).gives(High).since(subgroup!("ballot"))
        .spirv(op(S::GroupNonUniformBallot).form(Form::Group(None)));
    SubgroupInverseBallot "subgroupInverseBallot" "bool(uvec4)" .effects(Collective).since(subgroup!("ballot"))
        .spirv(op(S::GroupNonUniformInverseBallot).form(Form::Group(None)));
    SubgroupBallotBitExtract "subgroupBallotBitExtract" "bool(uvec4, uint)" .effects(Collective).since(subgroup!("ballot"))
        .spirv(op(S::GroupNonUniformBallotBitExtract).form(Form::Group(None)));
    SubgroupBallotBitCount "subgroupBallotBitCount" "uint(uvec4)" .effects(Collective).since(subgroup!("ballot"))
        .spirv(op(S::GroupNonUniformBallotBitCount).group(Reduce));
    SubgroupBallotInclusiveBitCount "subgroupBallotInclusiveBitCount" "uint(uvec4)" .effects(Collective).since(subgroup!("ballot"))
        .spirv(op(S::GroupNonUniformBallotBitCount).group(InclusiveScan));
    SubgroupBallotExclusiveBitCount "subgroupBallotExclusiveBitCount" "uint(uvec4)" .effects(Collective).since(subgroup!("ballot"))
        .spirv(op(S::GroupNonUniformBallotBitCount).group(ExclusiveScan));
    SubgroupBallotFindLSB "subgroupBallotFindLSB" "uint(uvec4)" .effects(Collective).since(subgroup!("ballot"))
        .spirv(op(S::GroupNonUniformBallotFindLSB).form(Form::Group(None)));
    SubgroupBallotFindMSB "subgroupBallotFindMSB" "uint(uvec4)" .effects(Collective).since(subgroup!("ballot"))
        .spirv(op(S::GroupNonUniformBallotFindMSB).form(Form::Group(None)));
    SubgroupShuffle "subgroupShuffle" "genT(genT, uint)" .effects(Collective).since(subgroup!("shuffle"))
        .spirv(op(S::GroupNonUniformShuffle).form(Form::Group(None)));
    SubgroupShuffleXor "subgroupShuffleXor" "genT(genT, uint)" .effects(Collective).since(subgroup!("shuffle"))
        .spirv(op(S::GroupNonUniformShuffleXor).form(Form::Group(None)));
    SubgroupShuffleUp "subgroupShuffleUp" "genT(genT, uint)" .effects(Collective).since(subgroup!("shuffle_relative"))
        .spirv(op(S::GroupNonUniformShuffleUp).form(Form::Group(None)));
    SubgroupShuffleDown "subgroupShuffleDown" "genT(genT, uint)" .effects(Collective).since(subgroup!("shuffle_relative"))
        .spirv(op(S::GroupNonUniformShuffleDown).form(Form::Group(None)));
    SubgroupRotate "subgroupRotate" "genT(genT, uint)" .effects(Collective).since(subgroup!("rotate"))
        .spirv(op(S::GroupNonUniformRotateKHR).form(Form::Group(None)));
    SubgroupClusteredRotate "subgroupClusteredRotate" "genT(genT, uint, uint)" .effects(Collective).since(subgroup!("rotate"))
        .spirv(op(S::GroupNonUniformRotateKHR).form(Form::Group(None)));
    SubgroupAdd "subgroupAdd" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"))
        .spirv(GROUP_ADD.group(Reduce));
    SubgroupMul "subgroupMul" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"))
        .spirv(GROUP_MUL.group(Reduce));
    SubgroupMin "subgroupMin" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"))
        .spirv(GROUP_MIN.group(Reduce));
    SubgroupMax "subgroupMax" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"))
        .spirv(GROUP_MAX.group(Reduce));
    SubgroupAnd "subgroupAnd" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"))
        .spirv(GROUP_AND.group(Reduce));
    SubgroupOr "subgroupOr" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"))
        .spirv(GROUP_OR.group(Reduce));
    SubgroupXor "subgroupXor" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"))
        .spirv(GROUP_XOR.group(Reduce));
    SubgroupInclusiveAdd "subgroupInclusiveAdd" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"))
        .spirv(GROUP_ADD.group(InclusiveScan));
    SubgroupInclusiveMul "subgroupInclusiveMul" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"))
        .spirv(GROUP_MUL.group(InclusiveScan));
    SubgroupInclusiveMin "subgroupInclusiveMin" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"))
        .spirv(GROUP_MIN.group(InclusiveScan));
    SubgroupInclusiveMax "subgroupInclusiveMax" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"))
        .spirv(GROUP_MAX.group(InclusiveScan));
    SubgroupInclusiveAnd "subgroupInclusiveAnd" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"))
        .spirv(GROUP_AND.group(InclusiveScan));
    SubgroupInclusiveOr "subgroupInclusiveOr" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"))
        .spirv(GROUP_OR.group(InclusiveScan));
    SubgroupInclusiveXor "subgroupInclusiveXor" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"))
        .spirv(GROUP_XOR.group(InclusiveScan));
    SubgroupExclusiveAdd "subgroupExclusiveAdd" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"))
        .spirv(GROUP_ADD.group(ExclusiveScan));
    SubgroupExclusiveMul "subgroupExclusiveMul" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"))
        .spirv(GROUP_MUL.group(ExclusiveScan));
    SubgroupExclusiveMin "subgroupExclusiveMin" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"))
        .spirv(GROUP_MIN.group(ExclusiveScan));
    SubgroupExclusiveMax "subgroupExclusiveMax" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"))
        .spirv(GROUP_MAX.group(ExclusiveScan));
    SubgroupExclusiveAnd "subgroupExclusiveAnd" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"))
        .spirv(GROUP_AND.group(ExclusiveScan));
    SubgroupExclusiveOr "subgroupExclusiveOr" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"))
        .spirv(GROUP_OR.group(ExclusiveScan));
    SubgroupExclusiveXor "subgroupExclusiveXor" "genT(genT)" .effects(Collective).since(subgroup!("arithmetic"))
        .spirv(GROUP_XOR.group(ExclusiveScan));
    SubgroupClusteredAdd "subgroupClusteredAdd" "genT(genT, uint)" .effects(Collective).since(subgroup!("clustered"))
        .spirv(GROUP_ADD.group(ClusteredReduce));
    SubgroupClusteredMul "subgroupClusteredMul" "genT(genT, uint)" .effects(Collective).since(subgroup!("clustered"))
        .spirv(GROUP_MUL.group(ClusteredReduce));
    SubgroupClusteredMin "subgroupClusteredMin" "genT(genT, uint)" .effects(Collective).since(subgroup!("clustered"))
        .spirv(GROUP_MIN.group(ClusteredReduce));
    SubgroupClusteredMax "subgroupClusteredMax" "genT(genT, uint)" .effects(Collective).since(subgroup!("clustered"))
        .spirv(GROUP_MAX.group(ClusteredReduce));
    SubgroupClusteredAnd "subgroupClusteredAnd" "genT(genT, uint)" .effects(Collective).since(subgroup!("clustered"))
        .spirv(GROUP_AND.group(ClusteredReduce));
    SubgroupClusteredOr "subgroupClusteredOr" "genT(genT, uint)" .effects(Collective).since(subgroup!("clustered"))
        .spirv(GROUP_OR.group(ClusteredReduce));
    SubgroupClusteredXor "subgroupClusteredXor" "genT(genT, uint)" .effects(Collective).since(subgroup!("clustered"))
        .spirv(GROUP_XOR.group(ClusteredReduce));
    SubgroupQuadBroadcast "subgroupQuadBroadcast" "genT(genT, uint)" .effects(Collective).since(subgroup!("quad"))
        .spirv(op(S::GroupNonUniformQuadBroadcast).form(Form::Group(None)));
    SubgroupQuadSwapHorizontal "subgroupQuadSwapHorizontal" "genT(genT)" .effects(Collective).since(subgroup!("quad"))
        .spirv(op(S::GroupNonUniformQuadSwap).form(Form::QuadSwap(0)));
    SubgroupQuadSwapVertical "subgroupQuadSwapVertical" "genT(genT)" .effects(Collective).since(subgroup!("quad"))
        .spirv(op(S::GroupNonUniformQuadSwap).form(Form::QuadSwap(1)));
    SubgroupQuadSwapDiagonal "subgroupQuadSwapDiagonal" "genT(genT)" .effects(Collective).since(subgroup!("quad"))
        .spirv(op(S::GroupNonUniformQuadSwap).form(Form::QuadSwap(2)));
    SubgroupQuadAll "subgroupQuadAll" "bool(bool)" .effects(Collective).since(QUAD_CONTROL).spirv(op(S::GroupNonUniformQuadAllKHR));
    SubgroupQuadAny "subgroupQuadAny" "bool(bool)" .effects(Collective).since(QUAD_CONTROL).spirv(op(S::GroupNonUniformQuadAnyKHR));
}
