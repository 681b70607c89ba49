//! Precision inference. It runs forwards, as GLSL's does: loads, parameters and `gla.at` give a
//! precision, and an operation takes the highest of its operands.

use std::rc::Rc;

use lunargoo_gla::{Cfg, Memo, Opcode, Shader, Value, ValueId};
use lunargoo_lang::{Op, Precision, PrecisionRule, Type};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Values that have no precision of their own are left out.
#[derive(Clone, Default, PartialEq)]
pub struct Precisions(Rc<FxHashMap<ValueId, Precision>>);

/// The precision that a `gla.at` asks for.
pub fn asked_by(at: Value) -> Option<Precision> {
    Precision::ALL.get(at.operand(1).as_int()? as usize).copied()
}

/// The operands from which an instruction takes its precision.
pub fn sources<'c>(shader: &Shader, instruction: Value<'c>) -> impl Iterator<Item = Value<'c>> + use<'c> {
    let count = match (shader.op(instruction), instruction.opcode()) {
        (Some(Op::At | Op::Store), _) => 0,
        (Some(op), _) => match op.info().precision {
            PrecisionRule::Operands(count) => count,
            PrecisionRule::Fixed(_) => 0,
        },
        (None, Some(Opcode::Call)) if shader.called_function(instruction).is_some() => 0,
        (None, Some(Opcode::ExtractElement)) => 1,
        (None, Some(Opcode::InsertElement)) => 2,
        (None, _) if instruction.ty().is_void() => 0,
        (None, _) => u32::MAX,
    };
    instruction.operands().take(count as usize).filter(|operand| !operand.ty().is_bool())
}

impl Precisions {
    pub fn infer(shader: &Shader, function: Value) -> Self {
        thread_local!(static INFERRED: Memo<Precisions> = Memo::default());
        if shader.header.ceiling.is_none() {
            return Self::default();
        }
        INFERRED.with(|inferred| inferred.get(function, || Self::spread(shader, function)))
    }

    fn spread(shader: &Shader, function: Value) -> Self {
        let instructions = Cfg::new(function).instructions();
        let mut found = Self(Rc::new(FxHashMap::with_capacity_and_hasher(instructions.len(), FxBuildHasher)));
        if let Some(signature) = shader.signature(function) {
            for (argument, parameter) in function.arguments().into_iter().zip(signature.inputs()) {
                parameter.qualifiers.precision.inspect(|&precision| found.set(argument, precision));
            }
        }
        // Only a phi can come before what it takes.
        let mut pending = Vec::new();
        for instruction in instructions {
            if let Some(precision) = found.derive(shader, instruction) {
                found.set(instruction, precision);
            }
            pending.extend((instruction.is_phi()).then_some(instruction));
        }
        pending.reverse();
        while let Some(instruction) = pending.pop() {
            if let Some(precision) = found.derive(shader, instruction).filter(|&new| Some(new) > found.of(instruction))
            {
                found.set(instruction, precision);
                pending.extend(instruction.users());
            } else if instruction.is(Opcode::InsertValue) {
                // One part may have risen, though the highest has not.
                pending.extend(instruction.users().filter(|user| !user.is_phi()));
            }
        }
        found
    }

    /// Also for a comparison, whose bool result passes no precision on.
    pub fn of(&self, value: Value) -> Option<Precision> {
        self.0.get(&value.id()).copied()
    }

    pub fn set(&mut self, value: Value, precision: Precision) {
        Rc::make_mut(&mut self.0).insert(value.id(), precision);
    }

    fn derive(&self, shader: &Shader, instruction: Value) -> Option<Precision> {
        shader.header.ceiling?;
        if let Some(function) = shader.called_function(instruction) {
            return shader.signature(function)?.precision;
        }
        if let Some(callee) = shader.callee(instruction) {
            match callee.op.info().precision {
                _ if callee.op == Op::At => return asked_by(instruction),
                PrecisionRule::Fixed(precision) => return Some(precision),
                PrecisionRule::Operands(_) if callee.takes_place() => return shader.access(instruction)?.precision(),
                PrecisionRule::Operands(_) => {}
            }
        }
        if instruction.is(Opcode::ExtractValue) {
            return self.of_part(shader, instruction.operand(0), &instruction.indices());
        }
        sources(shader, instruction).fold(None, |highest, operand| highest.max(self.of(operand)))
    }

    fn of_part(&self, shader: &Shader, whole: Value, path: &[u32]) -> Option<Precision> {
        let mut ty: Type = shader.glsl_type(whole.ty())?;
        // What an inlined function gave back has a precision for each part.
        if matches!(ty, Type::Tuple(_)) && whole.is(Opcode::InsertValue) {
            return match whole.indices()[0] == path[0] {
                true => self.of_part(shader, whole.operand(1), &path[1..]),
                false => self.of_part(shader, whole.operand(0), path),
            };
        }
        let mut precision = self.of(whole);
        if let (Type::Tuple(_), Some(function)) = (&ty, shader.called_function(whole)) {
            precision = shader.signature(function)?.outputs()[path[0] as usize].1;
        }
        for &index in path {
            (precision, ty) = (ty.part_precision(index, precision), ty.part(index));
        }
        precision
    }
}
