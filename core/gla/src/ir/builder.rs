//! Builds IR from rows of the operation table.

use std::ops::Deref;

use lunargoo_lang::{Constant, Literal, LoopHint, Op, Precision, Scalar, Type, Variable};
use rustc_hash::FxHashMap;

use super::values::NAME_END;
use super::{Access, Callee, Memory, Native, Operand, Passing, Shader, native, source_name};
use crate::llvm::{self, Attribute, Opcode, Value};

/// A value with what LLVM does not know of its type.
#[derive(Clone, Debug)]
pub struct Typed<'c> {
    pub value: Value<'c>,
    pub ty: Type,
}

impl<'c> Typed<'c> {
    pub fn new(value: Value<'c>, ty: Type) -> Self {
        Self { value, ty }
    }

    /// Another value of the same type.
    pub fn with(&self, value: Value<'c>) -> Self {
        Self { value, ty: self.ty.clone() }
    }
}

pub struct Builder<'c> {
    pub shader: &'c Shader,
    inner: llvm::Builder<'c>,
}

impl<'c> Deref for Builder<'c> {
    type Target = llvm::Builder<'c>;

    fn deref(&self) -> &Self::Target {
        &self.inner
    }
}

impl<'c> Builder<'c> {
    pub fn new(shader: &'c Shader) -> Self {
        Self { shader, inner: shader.module.builder() }
    }

    /// One of LLVM's instructions where that means the same for all operands, and else a call.
    pub fn op(&self, op: Op, result: &Type, operands: &[Typed<'c>]) -> Value<'c> {
        // No rule of the other floats holds for a bfloat, so it has rows that nothing rewrites.
        let converts = |scalar| [&operands[0].ty, result].iter().any(|ty| ty.scalar() == Some(scalar));
        let op = match op {
            // Neither language converts between these two.
            Op::Convert if converts(Scalar::BFloat) && converts(Scalar::Bool) => {
                let wide = self.build(op, &result.with_scalar(Scalar::Float), &[&operands[0]]);
                return self.op(op, result, &[wide]);
            }
            Op::Convert if converts(Scalar::BFloat) => Op::Cast,
            Op::Dot if result.scalar() == Some(Scalar::BFloat) => Op::BFloatDot,
            _ => op,
        };
        self.native_op(op, result, operands).unwrap_or_else(|| self.opaque_op(op, result, operands))
    }

    /// As [`Self::op`], for a result that is an operand in its turn.
    pub fn build(&self, op: Op, result: &Type, operands: &[&Typed<'c>]) -> Typed<'c> {
        Typed::new(self.op(op, result, &operands.iter().copied().cloned().collect::<Vec<_>>()), result.clone())
    }

    pub fn constant(&self, constant: Constant) -> Typed<'c> {
        Typed::new(self.shader.llvm_constant(&constant), constant.ty)
    }

    /// `value` in every lane.
    pub fn number(&self, ty: &Type, value: Literal) -> Typed<'c> {
        self.constant(Constant::splat(ty.clone(), value))
    }

    /// Always a call, which LLVM cannot see into.
    pub fn opaque_op(&self, op: Op, result: &Type, operands: &[Typed]) -> Value<'c> {
        let callee = Callee::new(op, result.clone(), operands.iter().map(|operand| operand.ty.clone()));
        self.call_op(&callee, &operands.iter().map(|operand| operand.value).collect::<Vec<_>>())
    }

    pub fn call_op(&self, callee: &Callee, operands: &[Value]) -> Value<'c> {
        let exact = self.shader.is_controlled(callee).then(|| Callee { is_exact: true, ..callee.clone() });
        self.call(self.shader.declare(exact.as_ref().unwrap_or(callee)), operands)
    }

    fn native_op(&self, op: Op, result: &Type, operands: &[Typed<'c>]) -> Option<Value<'c>> {
        if op == Op::Select {
            return Some(self.select(operands[0].value, operands[1].value, operands[2].value));
        }
        let (Type::Vector(scalar, _), Type::Vector(to, lanes)) = (&operands.first()?.ty, result) else { return None };
        // LLVM folds as it builds, and by its own rules.
        let has_own_rules = self.shader.header.intrinsics.has_own_rules_for(*scalar);
        if has_own_rules || operands.iter().any(|operand| !matches!(operand.ty, Type::Vector(..))) {
            return None;
        }
        let operand = |index: usize| self.splat(operands[index].value, *lanes);
        if let Some((float, signed, unsigned)) = native::predicates(op) {
            return Some(match scalar.is_float() {
                true => self.float_compare(float, operand(0), operand(1)),
                false => self.int_compare(if scalar.is_signed() { signed } else { unsigned }, operand(0), operand(1)),
            });
        }
        let opcode = match op {
            Op::Negate if scalar.is_float() => return Some(self.float_negate(operand(0))),
            Op::Negate => return Some(self.binary(Opcode::Sub, operands[0].value.ty().zero(), operand(0))),
            Op::Not | Op::BitNot => return Some(self.not(operand(0))),
            Op::Convert if scalar.with_sign(true) == to.with_sign(true) => return Some(operand(0)),
            Op::And => Opcode::And,
            Op::Or => Opcode::Or,
            Op::Divide if scalar.is_float() => Opcode::FDiv,
            Op::Add | Op::Subtract | Op::Multiply | Op::BitAnd | Op::BitOr | Op::BitXor => {
                Native::opcode(op, scalar.is_float(), true)?
            }
            _ => return None,
        };
        Some(self.binary(opcode, operand(0), operand(1)))
    }

    /// Lane by lane.
    pub fn compare(&self, op: Op, left: &Typed<'c>, right: &Typed<'c>) -> Value<'c> {
        self.op(op, &left.ty.with_scalar(Scalar::Bool), &[left.clone(), right.clone()])
    }

    pub fn copy_with(&self, instruction: Value, operands: impl IntoIterator<Item = Value<'c>>) -> Value<'c> {
        let copy = self.copy(instruction);
        (0..).zip(operands).for_each(|(index, operand)| copy.set_operand(index, operand));
        copy
    }

    /// A scalar in every lane. A vector stays as it is.
    pub fn splat(&self, value: Value<'c>, lanes: u32) -> Value<'c> {
        if value.ty().lanes() == lanes {
            return value;
        }
        let blank = value.ty().with_lanes(lanes).poison();
        self.shuffle(self.insert(blank, 0, value), blank, &vec![Some(0); lanes as usize])
    }

    pub fn swizzle(&self, value: Value<'c>, lanes: &[u32]) -> Value<'c> {
        match lanes {
            _ if lanes.iter().copied().eq(0..value.ty().lanes()) => value,
            [lane] => self.extract(value, *lane),
            _ if !value.ty().is_vector() => self.splat(value, lanes.len() as u32),
            _ => self.shuffle(value, value.ty().poison(), &lanes.iter().copied().map(Some).collect::<Vec<_>>()),
        }
    }

    /// `base` with `source` written to the given lanes, as in `base.zx = source`.
    pub fn write_lanes(&self, base: Value<'c>, lanes: &[u32], source: Value<'c>) -> Value<'c> {
        if let [lane] = lanes {
            return self.insert(base, *lane, source);
        }
        let from = |lane: u32| lanes.iter().position(|&written| written == lane).map(|from| from as u32);
        let spread = self.shuffle(source, source.ty().poison(), &(0..base.ty().lanes()).map(from).collect::<Vec<_>>());
        if base.is_undefined() { spread } else { self.blend(base, spread, lanes.iter().map(|lane| 1 << lane).sum()) }
    }

    /// `base` with the lanes in `mask` taken from `other`.
    pub fn blend(&self, base: Value, other: Value<'c>, mask: u32) -> Value<'c> {
        let width = base.ty().lanes();
        if mask == 0 || mask == (1 << width) - 1 {
            return other;
        }
        self.shuffle(base, other, &(0..width).map(|lane| Some(lane + width * (mask >> lane & 1))).collect::<Vec<_>>())
    }

    /// A vector, matrix, array or struct from its parts.
    pub fn assemble(&self, ty: &Type, parts: impl IntoIterator<Item = Value<'c>>) -> Value<'c> {
        let (ty, parts): (_, Vec<Value>) = (self.shader.llvm_type(ty), parts.into_iter().collect());
        if parts.len() > 4 && parts.iter().all(|part| part.is_constant()) {
            return ty.aggregate(&parts);
        }
        (0..).zip(parts).fold(ty.poison(), |whole, (index, part)| self.insert(whole, index, part))
    }

    /// A lane, column, element or member.
    pub fn part(&self, whole: &Typed<'c>, index: u32) -> Typed<'c> {
        Typed::new(self.extract(whole.value, index), whole.ty.part(index))
    }

    pub fn extract_path(&self, whole: Value<'c>, path: &[u32]) -> Value<'c> {
        path.iter().fold(whole, |value, &index| self.extract(value, index))
    }

    /// `whole` with `update` applied to the part at `path`.
    pub fn update_path(&self, whole: Value<'c>, path: &[u32], update: &dyn Fn(Value<'c>) -> Value<'c>) -> Value<'c> {
        match path {
            [] => update(whole),
            [index, rest @ ..] => {
                self.insert(whole, *index, self.update_path(self.extract(whole, *index), rest, update))
            }
        }
    }

    /// A part chosen at run time, or by a constant.
    pub fn index_into(&self, whole: &Typed<'c>, index: Value) -> Typed<'c> {
        match index.as_int().filter(|&index| index < whole.ty.part_count().into()) {
            Some(index) => self.part(whole, index as u32),
            None if whole.ty.cooperative().is_some() && whole.value.is_constant() => self.part(whole, 0),
            None => {
                let (ty, index) = (whole.ty.part(0), Typed::new(index, Type::INT));
                Typed::new(self.opaque_op(Op::Index, &ty, &[whole.clone(), index]), ty)
            }
        }
    }

    pub fn index_path(&self, whole: Typed<'c>, path: &[Value]) -> Value<'c> {
        path.iter().fold(whole, |whole, &index| self.index_into(&whole, index)).value
    }

    /// Gives `phi` what `convert` makes of each incoming value of `old`, at the end of its predecessor.
    pub fn fill_phi(&self, phi: Value, old: Value<'c>, mut convert: impl FnMut(Value<'c>) -> Value<'c>) {
        // Two edges from one block must bring the same value.
        let mut made = FxHashMap::default();
        for (value, from) in old.incoming() {
            self.move_before(from.terminator());
            phi.add_incoming(*made.entry(from).or_insert_with(|| convert(value)), from);
        }
    }

    /// A precision cast, `gla.at`. Constants have no precision, and aggregates have it part by part.
    pub fn at(&self, value: Value<'c>, ty: &Type, precision: Option<Precision>) -> Value<'c> {
        let is_number = ty.is_number() && ty.takes_precision();
        match precision {
            Some(precision) if is_number && !value.is_constant() => {
                self.call_of_type(Op::At, ty, &[value, self.index(precision as u32)])
            }
            _ => value,
        }
    }

    /// A cast only if `precision` is below the ceiling, at which `value` would run if it were a choice of constants.
    pub fn cast_down(&self, value: Value<'c>, ty: &Type, precision: Option<Precision>) -> Value<'c> {
        self.at(value, ty, precision.filter(|_| precision < self.shader.header.ceiling))
    }

    pub fn precise(&self, value: Value, ty: &Type) -> Value<'c> {
        self.call_of_type(Op::Precise, ty, &[value])
    }

    fn call_of_type(&self, op: Op, ty: &Type, operands: &[Value]) -> Value<'c> {
        self.call_op(&Callee::of_type(op, ty.clone()).expect("one type describes it"), operands)
    }

    /// Remembers that the variable `name` held `value`.
    pub fn name(&self, value: Value, name: &str) {
        let value = self.shader.without_precision(value);
        let is_variable = self.shader.is_call_of(value, Op::Load) || value.is(Opcode::Load);
        if value.is_instruction() && !is_variable && !name.is_empty() && !value.has_name() {
            value.set_name(&[name, NAME_END].concat());
        }
    }

    /// Remembers that the variable which held `old` holds `new`.
    pub fn name_after(&self, new: Value, old: Value) {
        self.name(new, &source_name(old).unwrap_or_default());
    }

    /// Runs `build` at the start of `function`, where `alloca`s belong.
    fn at_entry(&self, function: Value, build: impl FnOnce(&Self) -> Value<'c>) -> Value<'c> {
        let (b, entry) = (Self::new(self.shader), function.entry().expect("the function has a body"));
        match entry.instructions().next() {
            Some(first) => b.move_before(first),
            None => b.move_to_end(entry),
        }
        build(&b)
    }

    /// A plain slot, which starts as zero. The middle end makes SSA values of it.
    pub fn add_slot(&self, function: Value, name: &str, ty: &Type) -> Value<'c> {
        self.at_entry(function, |b| {
            let ty = self.shader.llvm_type(ty);
            let slot = b.alloca(ty);
            b.name(slot, name);
            b.store_slot(slot, ty.zero());
            slot
        })
    }

    pub fn add_local(&self, function: Value, variable: &Variable) -> Value<'c> {
        self.at_entry(function, |b| {
            let root = b.alloca(self.shader.llvm_type(&variable.ty));
            b.name(root, &variable.name);
            self.shader.describe_variable(root, variable);
            root
        })
    }

    pub fn load(&self, root: Value, path: &[Value], ty: &Type) -> Value<'c> {
        let load = self.call_of_type(Op::Load, ty, &[&[root], path].concat());
        load.add_attribute(match self.memory(root) {
            Memory::Constant => Attribute::NO_MEMORY,
            Memory::Private => Attribute::READS_ARGUMENT,
            Memory::Shared => Attribute::READS_HIDDEN,
            Memory::Volatile => Attribute::WRITES_HIDDEN,
        });
        load
    }

    /// `mask` has a bit for each lane to write, or is 0 for the whole value.
    pub fn store(&self, root: Value, path: &[Value], value: &Typed, mask: u32) {
        let mask = if mask == (1 << value.ty.lanes()) - 1 { 0 } else { mask };
        let store = self.call_of_type(Op::Store, &value.ty, &[&[root, value.value, self.index(mask)], path].concat());
        store.add_attribute(if self.memory(root) == Memory::Private {
            Attribute::WRITES_ARGUMENT
        } else {
            Attribute::WRITES_HIDDEN
        });
    }

    /// An atomic, an interpolation or a length, of the `ty` that `path` leads to. `callee` gets its parameters here.
    pub fn call_on_place(
        &self,
        mut callee: Callee,
        root: Value,
        path: &[Value],
        ty: &Type,
        rest: &[Operand],
    ) -> Value<'c> {
        callee.parameters.push((Passing::Place, ty.clone()));
        callee.parameters.extend(rest.iter().map(|operand| (Passing::Value, operand.ty.clone())));
        self.call_op(&callee, &[&[root], &Operand::values(rest)[..], path].concat())
    }

    /// Loads a part of what `access` reaches.
    pub fn load_part(&self, access: &Access, more: &[Value]) -> Value<'c> {
        let ty = more.iter().fold(access.ty().clone(), |ty, index| ty.part(index.as_int().unwrap_or(0) as u32));
        self.load(access.root, &[&access.path, more].concat(), &ty)
    }

    fn memory(&self, root: Value) -> Memory {
        Memory::of(&self.shader.variable(root).expect("only variables are loaded and stored"), self.shader.header.stage)
    }

    /// The `gla.loop` of a header, for its `gla.merge` to name.
    pub fn loop_marker(&self) -> Typed<'c> {
        self.hinted_loop_marker(None)
    }

    pub fn hinted_loop_marker(&self, hint: Option<LoopHint>) -> Typed<'c> {
        let hint = hint.map(|hint| Typed::new(self.index(hint as u32), Type::INT));
        Typed::new(self.opaque_op(Op::Loop, &Type::INT, hint.as_slice()), Type::INT)
    }

    /// An operation with no operands and no result.
    pub fn signal(&self, op: Op) {
        self.opaque_op(op, &Type::Void, &[]);
    }
}
