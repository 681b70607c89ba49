//! The cost models. [`Units`] says what an instruction asks of a GPU, and a [`Model`] what one GPU pays for that.
//! [`work`] and [`size`] are rough measures that hold for all.

mod estimate;
mod gpus;
mod prices;
mod units;

pub use estimate::{count, estimate};
pub use gpus::{Gpu, Model};
use lunargoo_gla::{Opcode, Shader, Value};
use lunargoo_lang::{Op, Precision};
pub use prices::Prices;
use rustc_hash::FxHashSet;
pub use units::{Unit, Units};

/// About how many scalar instructions a GPU spends on it. Moves are free.
pub fn work(shader: &Shader, instruction: Value) -> u32 {
    let Some(op) = shader.op(instruction) else { return 0 };
    let size = |value: Value| shader.glsl_type(value.ty()).map_or(1, |ty| ty.size().min(16) as u32);
    let widest = if op == Op::Index { 1 } else { instruction.operands().map(size).fold(size(instruction), u32::max) };
    op.info().cost * widest
}

/// What `gpu` pays each time that it runs the instruction at this precision.
pub fn price(shader: &Shader, gpu: Gpu, instruction: Value, precision: Option<Precision>) -> f32 {
    let (model, units) = (gpu.model(), Units::of(shader, instruction, &|value| value.is_constant()));
    model.price(if prices::is_half(precision) { units.at_16_bits(model.half) } else { units })
}

/// Those of `candidates` that are worth moving, with their operands. A uniform or a swizzle costs nothing where it is,
/// and goes only with the work that needs it. Each candidate comes after its operands.
pub fn worth_moving<'c>(shader: &Shader, candidates: &[Value<'c>]) -> FxHashSet<Value<'c>> {
    let mut moved = FxHashSet::default();
    for &i in candidates.iter().rev() {
        if work(shader, i) > 0 || moved.contains(&i) {
            moved.extend(i.operands().chain([i]));
        }
    }
    moved
}

/// About how many operators and calls it adds to the text.
pub fn size(shader: &Shader, instruction: Value) -> u32 {
    match shader.op(instruction) {
        Some(Op::At | Op::Precise | Op::Body | Op::Merge) => 0,
        // A name is as long as an operator and its operand, once it has a path.
        Some(Op::Load) => u32::from(instruction.operand_count() > 1),
        Some(Op::Store | Op::MatrixProduct) => 2,
        Some(_) => 1,
        None if instruction.is(Opcode::Br) => 2 * instruction.operand_count(),
        None => u32::from(instruction.is(Opcode::Call) || instruction.is(Opcode::Switch)),
    }
}
