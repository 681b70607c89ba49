//! What may run on a path where the source did not run it.

use lunargoo_gla::{Memory, Opcode, Shader, Value};
use lunargoo_lang::{Effects, Op};

/// A branch may be all that keeps an index in range, even a constant one if the length is not known yet.
pub fn can_always_run(shader: &Shader, instruction: Value) -> bool {
    match (shader.access(instruction), shader.callee(instruction)) {
        (Some(access), _) => {
            let is_in_range =
                access.constant_path().is_some() && access.indexed_types().iter().all(|ty| ty.part_count() > 0);
            access.callee.op == Op::Load && access.memory == Memory::Constant && is_in_range
        }
        (_, Some(callee)) => {
            callee.op.info().effects == Effects::Pure && !matches!(callee.op, Op::Index | Op::NonUniform)
        }
        _ => !matches!(instruction.opcode(), Some(Opcode::Call | Opcode::Phi | Opcode::Load | Opcode::Store)),
    }
}
