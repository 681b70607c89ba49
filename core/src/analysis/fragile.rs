//! The values in which one last bit can change the picture.
//!
//! `floor(i / n)` is meant to be exact for whole numbers, `x / 41.0 >= 1.0` to hold at 41, and a position to be the
//! same in two passes. So each value gets the [`Need`] of the most demanding use that it can reach, in one backward
//! walk through calls and memory. A use that is not listed here as harmless makes its operands fragile.

use rustc_hash::FxHashMap;

use crate::interface::{Stage, Storage, Variable};
use crate::ir::{AccessKind, Shader, trace_lane};
use crate::llvm::{Opcode, Value};
use crate::ops::Op;

/// A factor above this can bring an error into an 8-bit colour from terms that have cancelled.
const MAX_HARMLESS_FACTOR: f64 = 256.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// It reaches only colours, and smoothly.
    Tolerant,
    /// Its error must stay small beside the value itself, as under a root. What cancels to give it is fragile.
    Magnified,
    /// Every bit counts, and the sign of zero.
    Fragile,
    /// Plain arithmetic leads from it straight to a step such as `floor`. Even `--float fast` leaves it alone.
    Stepped,
}

/// What a later stage needs of the outputs that only it reads, by their visible names.
pub type OutputNeeds = FxHashMap<String, Need>;

/// It knows values by their handles, so it is outdated once one is erased.
pub struct Needs(FxHashMap<Value, Need>);

impl Needs {
    pub fn find(shader: &Shader, outputs: &OutputNeeds) -> Self {
        let mut walk = Walk { shader, needs: FxHashMap::default(), owners: FxHashMap::default(), pending: Vec::new() };
        for function in shader.functions() {
            walk.owners.extend((0..).zip(function.arguments()).map(|(index, argument)| (argument, (function, index))));
            // The last is taken first, so most values are settled by the time that they are visited.
            walk.pending.extend(function.instructions());
        }
        for (root, variable) in shader.globals() {
            walk.raise(root, need_outside(shader.header.stage, &variable, outputs));
        }
        while let Some(value) = walk.pending.pop() {
            walk.visit(value);
        }
        Self(walk.needs)
    }

    /// For an instruction or a variable.
    pub fn of(&self, value: Value) -> Need {
        self.0.get(&value).copied().unwrap_or(Need::Tolerant)
    }
}

/// What others may do with a variable once the shader has written it.
fn need_outside(stage: Stage, variable: &Variable, outputs: &OutputNeeds) -> Need {
    match variable.storage {
        Storage::Out | Storage::InOut if stage == Stage::Fragment && !is_position(&variable.name) => Need::Tolerant,
        Storage::Out | Storage::InOut => outputs.get(variable.visible_name()).copied().unwrap_or(Need::Fragile),
        Storage::Buffer | Storage::Shared => Need::Fragile,
        _ => Need::Tolerant,
    }
}

/// The built-in outputs that the depth test compares between passes.
pub fn is_position(name: &str) -> bool {
    matches!(name, "gl_Position" | "gl_FragDepth" | "gl_FragDepthEXT")
}

struct Walk<'s> {
    shader: &'s Shader,
    /// A function stands for what it returns, and a variable for all that is stored in it.
    needs: FxHashMap<Value, Need>,
    /// The function of each argument, and its place there.
    owners: FxHashMap<Value, (Value, u32)>,
    pending: Vec<Value>,
}

impl Walk<'_> {
    fn need(&self, value: Value) -> Need {
        self.needs.get(&value).copied().unwrap_or(Need::Tolerant)
    }

    fn raise(&mut self, value: Value, need: Need) {
        // An integer or a bool can only come from a float by a step, which has its own need.
        if need > self.need(value) && !value.is_constant() && value.ty().int_bits().is_none() {
            self.needs.insert(value, need);
            self.pending.push(value);
        }
    }

    fn visit(&mut self, value: Value) {
        let (shader, need) = (self.shader, self.need(value));
        if value.is_function() {
            let returns = value.blocks().map(|block| block.terminator()).filter(|end| end.is(Opcode::LLVMRet));
            returns.flat_map(Value::operands).for_each(|result| self.raise(result, need));
        } else if value.is_global() || value.is(Opcode::LLVMAlloca) {
            for access in shader.accesses(value) {
                if let AccessKind::Store { value, .. } = access.kind {
                    self.raise(value, need);
                }
            }
        } else if let Some(&(function, index)) = self.owners.get(&value) {
            function.users().for_each(|call| self.raise(call.operand(index), need));
        } else if let Some(function) = shader.called_function(value) {
            self.raise(function, need);
        } else {
            match shader.op(value) {
                Some(Op::Store) => {}
                Some(Op::Load) => self.raise(value.operand(0), need),
                Some(op) => self.visit_operation(value, op, need),
                None => {
                    let passed = if only_moves(value) { need } else { Need::Fragile };
                    value.operands().for_each(|operand| self.raise(operand, passed));
                }
            }
        }
    }

    fn visit_operation(&mut self, operation: Value, op: Op, need: Need) {
        if need == Need::Magnified && can_cancel(operation, op) {
            return self.raise(operation, Need::Fragile);
        }
        let is_stepped = has_steps(operation, op) || (need == Need::Stepped && is_plain(op));
        for (index, operand) in (0..).zip(operation.operands()) {
            let passed = need.clamp(least_need(operation, op, index), Need::Fragile);
            self.raise(operand, if is_stepped { Need::Stepped } else { passed });
        }
    }
}

fn only_moves(instruction: Value) -> bool {
    use Opcode::*;
    matches!(
        instruction.opcode(),
        Some(
            LLVMExtractElement
                | LLVMInsertElement
                | LLVMShuffleVector
                | LLVMExtractValue
                | LLVMInsertValue
                | LLVMPHI
                | LLVMFreeze
                | LLVMRet
        )
    )
}

/// The largest lane of a constant, whatever its sign.
fn constant_size(value: Value) -> Option<f64> {
    let lanes = (0..value.ty().lanes()).filter(|_| value.ty().is_float()).filter_map(|lane| trace_lane(value, lane));
    lanes.map(|(lane, _)| lane.as_float().map(f64::abs)).reduce(|a, b| Some(a?.max(b?)))?
}

/// What an operation needs of an operand, however tolerant its own uses are.
fn least_need(operation: Value, op: Op, index: u32) -> Need {
    use Op::*;
    let constant = |index: u32| constant_size(operation.operand(index));
    match op {
        Add | Subtract | Negate | Abs | Min | Max | Clamp | Min3 | Max3 | Mid3 | Mix | Fma | Select | At | Index
        | Precise | Radians | Degrees | Tanh | Transpose | Length | Distance | Cross | Reflect | MatrixProduct => {
            Need::Tolerant
        }
        Convert if operation.ty().is_float() => Need::Tolerant,
        Multiply | Dot if constant(1 - index).is_some_and(|size| size > MAX_HARMLESS_FACTOR) => Need::Magnified,
        Multiply | Dot => Need::Tolerant,
        Divide if index == 0 && constant(1).is_some_and(|size| size * MAX_HARMLESS_FACTOR >= 1.0) => Need::Tolerant,
        Divide if index == 0 => Need::Magnified,
        Sqrt | Pow | Exp | Exp2 | Log | Log2 | Normalize => Need::Magnified,
        // Edges that are close together make a step.
        SmoothStep => match constant(0).zip(constant(1)) {
            Some((a, b)) if (a - b).abs() * MAX_HARMLESS_FACTOR >= a.max(b).max(1.0) => Need::Tolerant,
            _ => Need::Fragile,
        },
        _ => Need::Fragile,
    }
}

/// Whether the result can be far smaller than the terms that it is made of, and than their errors.
fn can_cancel(operation: Value, op: Op) -> bool {
    use Op::*;
    match op {
        Dot => operation.operand(0) != operation.operand(1),
        Add | Subtract | Fma | Mix | Cross | MatrixProduct | Reflect | Distance | SmoothStep | Log | Log2 => true,
        _ => false,
    }
}

fn has_steps(operation: Value, op: Op) -> bool {
    use Op::*;
    match op {
        Floor | Ceil | Trunc | Round | RoundEven | Fract | Mod | Modf | FloatBitsToInt | FloatBitsToUint => true,
        Convert => !operation.ty().is_float(),
        // A product is zero in any order.
        Equal | NotEqual | Same | Different => operation.operands().all(|x| x != x.ty().zero()),
        _ => false,
    }
}

/// What passes through anything else differs between drivers already.
fn is_plain(op: Op) -> bool {
    use Op::*;
    matches!(op, Add | Subtract | Multiply | Divide | Negate | Dot | Sin | Cos | Abs | Min | Max | Clamp | Select | At)
}
