//! Single instructions: their sharing, their precision, and those that only move parts about.

use lunargoo_lang::{Precision, Type};
use lunargoo_tree::Expr;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Op, Word};

use crate::Writer;
use crate::module::{Key, ids, literals, statement};

#[derive(Clone, Debug)]
pub struct Value {
    pub id: Word,
    pub ty: Type,
    /// Whether it is mediump or lowp, and so what is merely moved out of it.
    pub is_relaxed: bool,
}

impl Value {
    pub fn operand(&self) -> Operand {
        Operand::IdRef(self.id)
    }
}

pub fn is_low(precision: Option<Precision>) -> bool {
    precision.is_some_and(|precision| precision < Precision::High)
}

pub fn is_relaxed(ty: &Type, precision: Option<Precision>) -> bool {
    is_low(precision) && ty.takes_precision()
}

/// What `OpSpecConstantOp` may do in a shader of SPIR-V 1.3.
fn can_specialise(op: Op) -> bool {
    use Op::*;
    let comparisons = IEqual as u32..=SLessThanEqual as u32;
    let bitwise = ShiftRightLogical as u32..=Not as u32;
    comparisons.contains(&(op as u32))
        || bitwise.contains(&(op as u32))
        || matches!(op, SConvert | FConvert | SNegate | IAdd | ISub | IMul | UDiv | SDiv | UMod | SMod | Select)
        || matches!(op, VectorShuffle | CompositeExtract | CompositeInsert)
        || matches!(op, LogicalOr | LogicalAnd | LogicalNot | LogicalEqual | LogicalNotEqual)
}

/// The variables that an operation of [`Form::Pair`] writes.
pub fn outputs_of_pair(expr: &Expr) -> &[Expr] {
    &expr.operands[expr.operands.len() - if expr.ty == Type::Void { 2 } else { 1 }..]
}

impl Writer<'_> {
    pub fn push(&mut self, op: Op, operands: Vec<Operand>) {
        self.append(statement(op, operands));
    }

    /// A new instruction, which goes if nothing uses it.
    pub fn emit(&mut self, op: Op, ty: Word, is_relaxed: bool, operands: Vec<Operand>) -> Word {
        let id = self.module.id();
        if is_relaxed {
            self.module.mark(id, Decoration::RelaxedPrecision);
        }
        let leads_to_resource =
            matches!(op, Op::AccessChain | Op::Load | Op::SampledImage | Op::Image | Op::ImageTexelPointer);
        let is_non_uniform =
            |operand: &Operand| operand.id_ref_any().is_some_and(|id| self.module.non_uniform.contains(&id));
        if leads_to_resource && operands.iter().any(is_non_uniform) {
            self.module.mark_non_uniform(id);
        }
        self.append(Instruction::new(op, Some(ty), Some(id), operands));
        id
    }

    /// As `emit`, unless an equal instruction has run on every way here.
    pub fn reuse(&mut self, op: Op, ty: Word, is_relaxed: bool, operands: Vec<Operand>) -> Word {
        if self.body.function.is_none() {
            return self.specialise(op, ty, operands);
        }
        let key: (Key, bool) = ((op, Some(ty), operands), is_relaxed);
        if let Some(&known) = self.body.available.get(&key) {
            return known;
        }
        let id = self.emit(op, ty, is_relaxed, key.0.2.clone());
        self.body.available.insert(key.clone(), id);
        self.body.became_available.push(key);
        id
    }

    /// Outside functions, all that is computed is derived from specialisation constants.
    fn specialise(&mut self, op: Op, ty: Word, mut operands: Vec<Operand>) -> Word {
        if !can_specialise(op) {
            self.refuse("constant_id", format!("SPIR-V cannot derive a specialisation constant by `Op{op:?}`"));
        }
        operands.insert(0, Operand::LiteralSpecConstantOpInteger(op));
        let id = self.module.share(Op::SpecConstantOp, Some(ty), operands);
        self.module.constants.insert(id, true);
        id
    }

    /// An instruction whose result depends on its operands alone.
    pub fn compute(&mut self, op: Op, ty: &Type, is_relaxed: bool, operands: Vec<Operand>) -> Value {
        let result = self.plain(ty);
        Value { id: self.reuse(op, result, is_relaxed, operands), ty: ty.clone(), is_relaxed }
    }

    /// An instruction whose result also depends on where it runs.
    pub fn observe(&mut self, op: Op, ty: &Type, is_relaxed: bool, operands: Vec<Operand>) -> Value {
        let result = self.plain(ty);
        Value { id: self.emit(op, result, is_relaxed, operands), ty: ty.clone(), is_relaxed }
    }

    /// An instruction that stays even if nothing uses its result.
    pub fn perform(&mut self, op: Op, ty: &Type, is_relaxed: bool, operands: Vec<Operand>) -> Value {
        let value = self.observe(op, ty, is_relaxed, operands);
        self.module.kept.insert(value.id);
        value
    }

    /// An instruction with no result.
    pub fn act(&mut self, op: Op, operands: Vec<Operand>) -> Value {
        self.push(op, operands);
        self.undefined(&Type::Void)
    }

    pub fn undefined(&mut self, ty: &Type) -> Value {
        let result = self.plain(ty);
        Value { id: self.module.share(Op::Undef, Some(result), Vec::new()), ty: ty.clone(), is_relaxed: false }
    }

    /// From one id for each lane, column, element or member.
    pub fn composite(&mut self, ty: &Type, is_relaxed: bool, parts: Vec<Word>) -> Value {
        let is_relaxed = is_relaxed && ty.takes_precision();
        let constants = parts.iter().try_fold(false, |any, part| Some(any | self.module.constants.get(part)?));
        let id = match constants {
            Some(is_specialised) => {
                let op = if is_specialised { Op::SpecConstantComposite } else { Op::ConstantComposite };
                let result = self.plain(ty);
                let id = self.module.share(op, Some(result), ids(parts.iter().copied()));
                self.module.constants.insert(id, is_specialised);
                id
            }
            None => self.compute(Op::CompositeConstruct, ty, is_relaxed, ids(parts.iter().copied())).id,
        };
        self.module.parts.insert(id, parts);
        Value { id, ty: ty.clone(), is_relaxed }
    }

    pub fn part(&mut self, whole: &Value, index: u32) -> Value {
        self.extract(whole, &[index], whole.is_relaxed)
    }

    pub fn parts(&mut self, whole: &Value) -> Vec<Value> {
        (0..whole.ty.part_count()).map(|index| self.part(whole, index)).collect()
    }

    /// Undefined if the path leaves the composite. A scalar is its own lane.
    pub fn extract(&mut self, whole: &Value, mut path: &[u32], is_relaxed: bool) -> Value {
        let (ty, steps) = follow(&whole.ty, path);
        let Some(steps) = steps else { return self.undefined(&ty) };
        let (mut id, is_relaxed) = (whole.id, is_relaxed && ty.takes_precision());
        path = &path[..steps];
        while let Some((parts, (&first, rest))) = self.module.parts.get(&id).zip(path.split_first()) {
            (id, path) = (parts[first as usize], rest);
        }
        if path.is_empty() {
            return Value { id, ty, is_relaxed };
        }
        self.compute(Op::CompositeExtract, &ty, is_relaxed, [ids([id]), literals(path.iter().copied())].concat())
    }

    /// `whole` with another part. It stays as it is if the path leaves it.
    pub fn insert(&mut self, whole: &Value, path: &[u32], part: &Value) -> Value {
        match follow(&whole.ty, path).1 {
            None => whole.clone(),
            Some(0) => Value { id: part.id, ..whole.clone() },
            Some(steps) => {
                let operands = [ids([part.id, whole.id]), literals(path[..steps].iter().copied())].concat();
                self.compute(Op::CompositeInsert, &whole.ty, whole.is_relaxed, operands)
            }
        }
    }

    pub fn swizzle(&mut self, whole: &Value, lanes: &[u32], is_relaxed: bool) -> Value {
        let ty = whole.ty.with_lanes(lanes.len() as u32);
        let is_relaxed = is_relaxed && ty.takes_precision();
        if lanes.len() == 1 {
            self.extract(whole, lanes, is_relaxed)
        } else if lanes.iter().copied().eq(0..whole.ty.lanes()) {
            Value { is_relaxed, ..whole.clone() }
        } else if whole.ty.is_scalar() || self.module.parts.contains_key(&whole.id) {
            let parts = lanes.iter().map(|&lane| self.part(whole, lane).id).collect();
            self.composite(&ty, is_relaxed, parts)
        } else {
            self.shuffle([whole, whole], lanes, is_relaxed)
        }
    }

    /// The lanes of the second vector are numbered after those of the first.
    pub fn shuffle(&mut self, [first, second]: [&Value; 2], lanes: &[u32], is_relaxed: bool) -> Value {
        let ty = first.ty.with_lanes(lanes.len() as u32);
        let operands = [ids([first.id, second.id]), literals(lanes.iter().copied())].concat();
        self.compute(Op::VectorShuffle, &ty, is_relaxed && ty.takes_precision(), operands)
    }

    /// A scalar in every lane. A vector stays as it is.
    pub fn spread(&mut self, value: &Value, lanes: u32) -> Value {
        if value.ty.is_scalar() {
            self.swizzle(value, &vec![0; lanes as usize], value.is_relaxed)
        } else {
            value.clone()
        }
    }

    /// By one bool, or by one for each lane.
    pub fn select(&mut self, condition: &Value, [yes, no]: [&Value; 2], is_relaxed: bool) -> Value {
        let lanes = condition.ty.lanes().max(yes.ty.lanes());
        let [condition, yes, no] = [condition, yes, no].map(|value| self.spread(value, lanes));
        self.compute(Op::Select, &yes.ty, is_relaxed && yes.ty.takes_precision(), ids([condition.id, yes.id, no.id]))
    }
}

/// The type at the end of `path`, and how many of its steps go into a composite, or `None` if one is out of range.
fn follow(whole: &Type, path: &[u32]) -> (Type, Option<usize>) {
    path.iter().fold((whole.clone(), Some(0)), |(ty, steps), &index| match ty {
        Type::Vector(_, 1) => (ty, steps),
        Type::SpecialisedArray(..) | Type::Cooperative(_) => (ty.part(index), steps.map(|steps| steps + 1)),
        _ => (ty.part(index), steps.filter(|_| index < ty.part_count()).map(|steps| steps + 1)),
    })
}
