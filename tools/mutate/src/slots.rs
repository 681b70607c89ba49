//! Steps work on IR with no phis. A value that must cross a new edge goes through a plain slot, of which the middle
//! end makes phis again.

use lunargoo_gla::{Builder, Opcode, Shader, Value, source_name};
use lunargoo_lang::{Op, Precision, Type};
use lunargoo_opt::analysis::precision::{self, Precisions};

use crate::signs::type_of;

/// A value's type and precision, which a variable needs if it is to hold the value and change no operation.
#[derive(Clone, Debug)]
pub struct Form {
    pub ty: Type,
    pub precision: Option<Precision>,
}

impl Form {
    /// A value with no precision of its own runs at the ceiling.
    pub fn new(shader: &Shader, ty: Type, precision: Option<Precision>) -> Self {
        Self { precision: precision.or(shader.header.ceiling).filter(|_| ty.takes_precision()), ty }
    }

    pub fn of(shader: &Shader, precisions: &Precisions, value: Value) -> Self {
        Self::new(shader, type_of(shader, value), precisions.of(value))
    }

    /// A slot has no declaration, but each read of one that is below the ceiling has a precision cast.
    pub fn of_slot(shader: &Shader, slot: Value) -> Self {
        let loads = slot.users().filter(|user| user.is(Opcode::Load));
        let cast = |reader: Value| shader.is_call_of(reader, Op::At).then(|| precision::asked_by(reader)).flatten();
        let casts: Option<Vec<Precision>> = loads.flat_map(Value::users).map(cast).collect();
        Self::new(shader, type_of(shader, slot), casts.and_then(|casts| casts.into_iter().max()))
    }

    pub fn cast_down<'c>(&self, b: &Builder<'c>, value: Value<'c>) -> Value<'c> {
        b.cast_down(value, &self.ty, self.precision)
    }

    pub fn read<'c>(&self, b: &Builder<'c>, slot: Value) -> Value<'c> {
        self.cast_down(b, b.load_slot(slot))
    }
}

pub fn before<'c>(shader: &'c Shader, instruction: Value) -> Builder<'c> {
    let b = Builder::new(shader);
    b.move_before(instruction);
    b
}

/// Stores `value` in a new slot, from which the users that `is_far` picks then read it.
pub fn demote<'c>(shader: &Shader, precisions: &Precisions, value: Value<'c>, is_far: impl Fn(Value<'c>) -> bool) {
    let mut far = value.uses();
    far.retain(|&(user, _)| is_far(user));
    if far.is_empty() {
        return;
    }
    let (form, b) = (Form::of(shader, precisions, value), before(shader, value.next().expect("it is no terminator")));
    let slot = b.add_slot(value.block().function(), &source_name(value).unwrap_or_default(), &form.ty);
    b.store_slot(slot, value);
    for (user, index) in far {
        b.move_before(user);
        user.set_operand(index, form.read(&b, slot));
    }
}

/// Gives each phi a slot, which is written at the end of each block that leads to it.
pub fn remove_phis(shader: &Shader, precisions: &Precisions, function: Value) {
    let phis = function.blocks().flat_map(|block| block.phis());
    let phis: Vec<(Value, Form)> = phis.map(|phi| (phi, Form::of(shader, precisions, phi))).collect();
    for (phi, form) in phis {
        let b = before(shader, phi.block().start());
        let slot = b.add_slot(function, "", &form.ty);
        let value = form.read(&b, slot);
        for (incoming, from) in phi.incoming() {
            b.move_before(from.terminator());
            b.store_slot(slot, incoming);
        }
        phi.replace_with(value);
    }
}

/// Leaves nothing in the entry but variables and their first values, so that no step moves or copies those.
pub fn isolate_entry(function: Value) {
    let entry = function.entry().expect("the function has a body");
    let last = entry.instructions().filter(|i| i.is(Opcode::Alloca)).last();
    let mut first = last.and_then(Value::next).unwrap_or(entry.start());
    let is_first_value =
        |i: Value| i.is(Opcode::Store) && Some(i.operand(1)) == last && i.operand(0) == i.operand(0).ty().zero();
    if is_first_value(first) {
        first = first.next().expect("a store is no terminator");
    }
    first.split_block("start");
}
