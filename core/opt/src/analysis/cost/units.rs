//! What an instruction asks of a GPU once a driver has split it into lanes.

use std::ops::{Add, Mul};

use lunargoo_gla::{Access, Memory, Opcode, Shader, Value, trace_lane};
use lunargoo_lang::{Effects, Op, Stage, Storage};
use strum::{EnumCount, EnumIter, IntoStaticStr};

use crate::analysis::lanes::built_column;

/// A kind of work that has a price of its own. All but the last four count lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Unit {
    /// A sum, a product, or both at once.
    Plain,
    /// A comparison, a select or a bound.
    Choice,
    /// A reciprocal, a root, an exponential, a logarithm or a sine.
    Slow,
    /// A float made whole, a change of type, or a product or shift of integers.
    Whole,
    /// From 32 bits to 16, or back.
    Conversion,
    Uniform,
    Varying,
    Attribute,
    Output,
    /// A read of a texture.
    Lookup,
    /// An access to a buffer, an image, or an array by an index that varies.
    Memory,
    Branch,
    /// What every invocation does, whatever the shader says.
    Start,
}

/// How many of each [`Unit`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Units(pub [f32; Unit::COUNT]);

impl Mul<f32> for Unit {
    type Output = Units;

    fn mul(self, count: f32) -> Units {
        Units(std::array::from_fn(|unit| if unit == self as usize { count } else { 0.0 }))
    }
}

impl Mul<f32> for Units {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self(self.0.map(|count| count * factor))
    }
}

impl Add for Units {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|unit| self.0[unit] + other.0[unit]))
    }
}

impl Units {
    /// `is_given` says which values cost the shader nothing, and neither does what is computed from those alone.
    pub fn of(shader: &Shader, instruction: Value, is_given: &dyn Fn(Value) -> bool) -> Self {
        match (shader.access(instruction), shader.op(instruction)) {
            _ if is_given(instruction) => Self::default(),
            (Some(access), _) => of_access(shader, &access, is_given),
            (_, Some(op)) => of_operation(shader, instruction, op, is_given),
            _ if instruction.is(Opcode::Br) => Unit::Branch * f32::from(instruction.operand_count() > 1),
            _ if instruction.is(Opcode::Switch) => Unit::Branch * instruction.cases().len() as f32,
            _ => Self::default(),
        }
    }

    /// The same work at 16 bits, where arithmetic costs `half` as much.
    pub fn at_16_bits(mut self, half: f32) -> Self {
        [Unit::Plain, Unit::Choice].into_iter().for_each(|unit| self.0[unit as usize] *= half);
        self
    }
}

/// Larger values are copied in a loop, or not at all.
const MAX_SCALARS: u64 = 16;

pub(super) fn scalars(shader: &Shader, value: Value) -> f32 {
    let ty = value.ty();
    let size = if ty.is_struct_or_array() { shader.glsl_type(ty).map_or(1, |ty| ty.size()) } else { ty.lanes().into() };
    size.min(MAX_SCALARS) as f32
}

fn of_access(shader: &Shader, access: &Access, is_given: &dyn Fn(Value) -> bool) -> Units {
    let size = access.ty().size().min(MAX_SCALARS) as f32;
    let is_fixed = access.path.iter().all(|&index| is_given(index));
    match access.variable.storage {
        _ if access.ty().contains_opaque() || access.callee.op == Op::ArrayLength => Units::default(),
        Storage::In if shader.header.stage == Stage::Fragment => Unit::Varying * size,
        Storage::In => Unit::Attribute * size,
        Storage::Out | Storage::InOut if access.is_store() && access.call.operand(1).ty().is_vector() => {
            Unit::Output * access.written_lanes().count_ones() as f32
        }
        Storage::Out | Storage::InOut if access.is_store() => Unit::Output * size,
        _ if !is_fixed || matches!(access.memory, Memory::Shared | Memory::Volatile) => {
            Unit::Memory * (size / 4.0).ceil()
        }
        Storage::Uniform => Unit::Uniform * size,
        _ => Units::default(),
    }
}

fn of_operation(shader: &Shader, instruction: Value, op: Op, is_given: &dyn Fn(Value) -> bool) -> Units {
    use Op::*;
    use Unit::{Choice, Plain, Slow, Whole};
    let x = |index: u32| instruction.operand(index);
    let n = instruction.operands().map(|x| scalars(shader, x)).fold(scalars(shader, instruction), f32::max);
    let reciprocal = |divisor: Value| Slow * if is_given(divisor) { 0.0 } else { distinct_lanes(divisor) };
    let is_float = instruction.ty().is_float() || instruction.ty().is_struct_or_array();
    let is_saturation = || [x(1), x(2)].iter().zip([0.0, 1.0]).all(|(&bound, at)| bound == bound.ty().float(at));
    match op {
        Multiply if is_float && is_fused(shader, instruction, is_given) => Units::default(),
        Abs if is_float => Units::default(),
        Clamp if is_float && is_saturation() => Units::default(),
        Multiply | ShiftLeft | ShiftRight if !is_float => Whole * n,
        Divide | Remainder if !is_float && is_given(x(1)) => (Whole * 2.0 + Plain * 2.0) * n,
        Divide | Remainder if !is_float => (Slow * 1.0 + Whole * 6.0 + Plain * 8.0) * n,
        Divide => Plain * n + reciprocal(x(1)),
        Mod => (Plain * 2.0 + Whole * 1.0) * n + reciprocal(x(1)),
        Floor | Ceil | Trunc | Round | RoundEven | Convert => Whole * n,
        Fract => (Whole * 1.0 + Plain * 1.0) * n,
        Less | LessEqual | Greater | GreaterEqual | Equal | NotEqual | Same | Different | Select | Min | Max
        | Clamp | Step | Sign | And | Or | Any | All => Choice * (op.info().cost as f32 * n),
        Not => Units::default(),
        Sqrt | InverseSqrt | Exp2 | Log2 => Slow * n,
        Sin | Cos | Exp | Log => (Slow * 1.0 + Plain * 1.0) * n,
        Pow => (Slow * 1.0 + Plain * 1.0) * n + reciprocal(x(0)),
        Tan | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh => (Slow * 3.0 + Plain * 3.0) * n,
        Asin | Acos | Atan => (Slow * 1.0 + Plain * 9.0 + Choice * 3.0) * n,
        SmoothStep if is_given(x(0)) && is_given(x(1)) => Plain * (5.0 * n),
        SmoothStep => Plain * (6.0 * n) + reciprocal(x(1)),
        Length => Plain * n + Slow * 1.0,
        Distance | Normalize => Plain * (2.0 * n) + Slow * 1.0,
        Refract => Plain * (3.0 * n + 4.0) + Slow * 1.0 + Choice * n,
        MatrixProduct => Plain * products(shader, instruction),
        FixedTransform => Plain * 16.0,
        Index if is_given(x(1)) => Units::default(),
        Index => Choice * n,
        _ => match op.info().effects {
            Effects::Derivative | Effects::Fetch if x(0).ty().is_struct_or_array() => Unit::Lookup * 1.0,
            Effects::Observe | Effects::Write | Effects::Barrier => Unit::Memory * 1.0,
            _ => Plain * (op.info().cost as f32 * n),
        },
    }
}

/// A sum takes over the first of its products that nothing else needs.
fn is_fused(shader: &Shader, product: Value, is_given: &dyn Fn(Value) -> bool) -> bool {
    let can_fuse = |&x: &Value| shader.op(x) == Some(Op::Multiply) && x.has_one_use() && !is_given(x);
    let sum = product.users().next().filter(|&user| matches!(shader.op(user), Some(Op::Add | Op::Subtract)));
    sum.is_some_and(|sum| sum.operands().find(can_fuse) == Some(product))
}

fn distinct_lanes(value: Value) -> f32 {
    let first = trace_lane(value, 0);
    1.0 + (1..value.ty().lanes()).filter(|&lane| trace_lane(value, lane) != first).count() as f32
}

/// One for each term of each lane, but for those that a known 0 or 1 takes away.
fn products(shader: &Shader, product: Value) -> f32 {
    let unknown_lanes = |vector: Value| {
        let known = |lane: u32| trace_lane(vector, lane).and_then(|(x, _)| x.as_float());
        (0..vector.ty().lanes()).filter(|&lane| !matches!(known(lane), Some(0.0 | 1.0))).count() as f32
    };
    let parts = |x: Value| shader.glsl_type(x.ty()).map_or(1, |ty| ty.part_count());
    let unknown_share = |x: Value| match x.ty().is_vector() {
        true => unknown_lanes(x) / scalars(shader, x),
        false => {
            let rows = scalars(shader, x) / parts(x) as f32;
            (0..parts(x)).map(|column| built_column(x, column).map_or(rows, unknown_lanes)).sum::<f32>()
                / scalars(shader, x)
        }
    };
    parts(product.operand(0)) as f32 * scalars(shader, product) * product.operands().map(unknown_share).product::<f32>()
}
