//! Which lanes of each vector anything needs.

use lunargoo_gla::{Access, Opcode, Shader, Value, trace_lane, trace_moves};
use lunargoo_lang::Op;
use rustc_hash::FxHashMap;

/// A bit for each lane. A vector that is left out is not needed at all.
pub type Demanded<'c> = FxHashMap<Value<'c>, u32>;

/// The one value that these lanes all come from, and where they are in it.
pub fn common_source<'c>(lanes: impl Iterator<Item = (Value<'c>, u32)>) -> Option<(Value<'c>, Vec<u32>)> {
    let (sources, lanes): (Vec<_>, _) = lanes.map(|(value, lane)| trace_lane(value, lane)).collect::<Option<_>>()?;
    sources.iter().all(|&source| source == sources[0]).then(|| (sources[0], lanes))
}

/// The value that a constructor put in a column.
pub fn built_column(mut matrix: Value<'_>, column: u32) -> Option<Value<'_>> {
    while matrix.is(Opcode::InsertValue) {
        if matrix.indices()[0] == column {
            return Some(matrix.operand(1));
        }
        matrix = matrix.operand(0);
    }
    matrix.element(column)
}

pub fn lanes_in(mask: u32, width: u32) -> impl Iterator<Item = u32> {
    (0..width).filter(move |lane| mask >> lane & 1 == 1)
}

pub fn is_per_lane(shader: &Shader, instruction: Value) -> bool {
    // A shader may be able to store a narrow type and convert it, but not to swizzle it.
    let is_narrow = |value: Value| {
        shader.glsl_type(value.ty()).and_then(|ty| ty.scalar()).is_some_and(|scalar| matches!(scalar.bits(), 8 | 16))
    };
    let converts_narrow_type = || is_narrow(instruction) || instruction.operands().any(is_narrow);
    let splits = |op: Op| op.info().per_lane && !(op == Op::Convert && converts_narrow_type());
    // Exact arithmetic is spelled alike, whichever of its lanes a shader uses.
    instruction.ty().is_vector()
        && (instruction.is_phi() || (shader.op(instruction).is_some_and(splits) && !shader.is_exact(instruction)))
}

pub fn demanded<'c>(shader: &Shader, instructions: &[Value<'c>]) -> Demanded<'c> {
    let mut pending: Vec<(Value, u32)> = Vec::new();
    for &user in instructions {
        let moves_lanes = matches!(user.opcode(), Some(Opcode::ShuffleVector | Opcode::InsertElement));
        if user.is(Opcode::ExtractElement) {
            pending.extend(trace_lane(user, 0));
        } else if let Some(store) = shader.access(user).filter(|access| access.is_store()) {
            pending.extend(lanes_in(store.written_lanes(), store.ty().lanes()).map(|lane| (user.operand(1), lane)));
        } else if !moves_lanes && !is_per_lane(shader, user) {
            pending.extend(user.operands().flat_map(|x| (0..x.ty().lanes()).map(move |lane| (x, lane))));
        }
    }
    let mut demanded = Demanded::default();
    let is_computed_vector = |(source, _): &(Value, u32)| source.ty().is_vector() && !source.is_constant();
    while let Some((value, lane)) = pending.pop() {
        let Some((source, lane)) = trace_moves(value, lane).filter(is_computed_vector) else {
            continue;
        };
        let mask = demanded.entry(source).or_default();
        if *mask >> lane & 1 == 0 && is_per_lane(shader, source) {
            pending.extend(source.operands().filter(|operand| operand.ty().is_vector()).map(|operand| (operand, lane)));
        }
        *mask |= 1 << lane;
    }
    demanded
}

pub fn demanded_in(shader: &Shader) -> Demanded<'_> {
    demanded(shader, &shader.instructions().collect::<Vec<_>>())
}

/// The lanes of a vector that an access reads, or all bits if it is no plain load of one.
pub fn read_by(access: &Access, demanded: &Demanded) -> u32 {
    match access.is_load() && access.call.ty().is_vector() {
        true => demanded.get(&access.call).copied().unwrap_or(0),
        false => u32::MAX,
    }
}
