//! The arithmetic in which one last bit can change the picture.
//!
//! `floor(i / n)` is meant to be exact for whole numbers, and `fract(sin(x) * 43758.5)` to magnify
//! every bit. Regrouping either is allowed, and would still be seen. So plain arithmetic that leads
//! to a step in the result is rounded as it was written.

use rustc_hash::FxHashSet;

use super::Term;
use crate::ir::Shader;
use crate::llvm::{Opcode, Value};
use crate::ops::Op;

pub fn find(shader: &Shader, instructions: &[Value]) -> FxHashSet<Value> {
    let mut pending: Vec<Value> =
        instructions.iter().filter(|&&i| has_steps(shader, i)).flat_map(|i| i.operands()).collect();
    let mut fragile = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if value.ty().is_float() && is_plain(shader, value) && fragile.insert(value) {
            pending.extend(value.operands());
        }
    }
    fragile
}

fn has_steps(shader: &Shader, instruction: Value) -> bool {
    match shader.op(instruction) {
        Some(Op::Floor | Op::Ceil | Op::Trunc | Op::Round | Op::RoundEven | Op::Fract | Op::Mod | Op::Modf) => true,
        Some(Op::FloatBitsToInt | Op::FloatBitsToUint) => true,
        Some(Op::Convert) => !instruction.ty().is_float(),
        // A product is zero in any order.
        Some(Op::Equal | Op::NotEqual | Op::Same | Op::Different) => Term::of(shader, instruction)
            .is_some_and(|term| term.operands.iter().all(|x| x.value != x.value.ty().zero())),
        _ => false,
    }
}

/// What passes through anything else differs between drivers already.
fn is_plain(shader: &Shader, value: Value) -> bool {
    use Opcode::{LLVMExtractElement, LLVMInsertElement, LLVMPHI, LLVMShuffleVector};
    match shader.op(value) {
        Some(Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::Negate | Op::Dot) => true,
        Some(Op::Sin | Op::Cos | Op::Abs | Op::Min | Op::Max | Op::Clamp | Op::Select | Op::At) => true,
        Some(_) => false,
        None => matches!(value.opcode(), Some(LLVMExtractElement | LLVMInsertElement | LLVMShuffleVector | LLVMPHI)),
    }
}
