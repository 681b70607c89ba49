//! What a step is given to change a shader with.

use std::ops::Deref;

use lunargoo_gla::{Block, Builder, Cfg, Opcode, Typed, Value};
use lunargoo_lang::{Direction, Op, Parameter, Precision, Qualifiers, Signature, Type};

use crate::names::Name;
use crate::probe::Probe;
use crate::slots::{self, Form};
use crate::subject::Subject;
use crate::survey::Survey;

pub struct Edit<'e, 's> {
    pub subject: &'e mut Subject<'s>,
    /// Starts the name of all that the step makes.
    pub fresh: &'e str,
}

impl<'s> Deref for Edit<'_, 's> {
    type Target = Subject<'s>;

    fn deref(&self) -> &Subject<'s> {
        self.subject
    }
}

impl<'s> Edit<'_, 's> {
    /// With no place and no source line.
    pub fn builder(&self) -> Builder<'s> {
        Builder::new(self.shader)
    }

    pub fn before(&self, instruction: Value<'s>) -> Builder<'s> {
        slots::before(self.shader, instruction)
    }

    pub fn identifier(&self, role: &str) -> String {
        format!("{}_{role}", self.fresh)
    }

    /// Lets later steps refer to `value`, unless LLVM folded it to something that was there.
    pub fn name(&mut self, role: &str, value: Value<'s>) -> Value<'s> {
        if !value.is_constant() && self.names.of(value).is_none() {
            self.subject.names.give(Name::made_by(self.fresh, role), value);
        }
        value
    }

    pub fn name_copy(&mut self, original: Value, copy: Value<'s>) {
        if let Some(name) = self.names.of(original).map(|name| name.copied_by(self.fresh)) {
            self.subject.names.give(name, copy);
        }
    }

    /// `new` takes the uses and the name of `old`.
    pub fn replace(&mut self, old: Value<'s>, new: Value<'s>) {
        self.subject.names.pass_on(old, Some(new).filter(|new| new.is_instruction()));
        old.replace_with(new);
    }

    /// The false condition, named `test`.
    pub fn never(&mut self, b: &Builder<'s>, probe: &Probe) -> Value<'s> {
        let test = probe.never(self, b);
        self.name("test", test)
    }

    /// Ends `block` with what `build` makes, in place of its terminator. The new one is named `role`.
    pub fn end_with(&mut self, block: Block<'s>, role: &str, build: impl FnOnce(&mut Self, &Builder<'s>)) {
        let old = block.terminator();
        build(self, &self.before(old));
        let new = old.previous().expect("a terminator was built");
        self.subject.names.pass_on(old, Some(new));
        old.erase();
        self.name(role, new);
    }

    /// A block that only jumps to `to`, by an instruction named `role`.
    pub fn path_to(&mut self, to: Block<'s>, role: &str) -> Block<'s> {
        let (b, block) = (self.builder(), Block::append_to(to.function(), role));
        b.move_to_end(block);
        b.jump(to);
        self.name(role, block.terminator());
        block
    }

    /// Puts `if (false) goto to;` before `instruction`. `survey` is from before the step.
    pub fn add_dead_edge(&mut self, survey: &Survey, instruction: Value<'s>, probe: &Probe, to: Block) {
        let (head, rest) = (instruction.block(), instruction.split_block("live"));
        self.end_with(head, "choice", |edit, b| b.branch(edit.never(b, probe), to, rest));
        let cfg = Cfg::new(head.function());
        let node = |value: Value| cfg.node_of(value).expect("no step leaves a block unreachable");
        for value in cfg.instructions().into_iter().filter(|value| !value.is(Opcode::Alloca)) {
            slots::demote(self.shader, &survey.precisions, value, |user| !cfg.dominates(node(value), node(user)));
        }
    }

    /// A function named for the step. Returns it with a builder in its body, which follows an entry for variables.
    pub fn add_function(&self, role: &str, result: &Form, parameters: Vec<Parameter>) -> (Value<'s>, Builder<'s>) {
        let (name, precision) = (self.identifier(role), result.precision);
        let function = self.shader.add_function(&Signature { name, result: result.ty.clone(), precision, parameters });
        let (b, [entry, start]) = (self.builder(), ["entry", "start"].map(|name| Block::append_to(function, name)));
        b.move_to_end(entry);
        b.jump(start);
        b.move_to_end(start);
        (function, b)
    }
}

pub fn parameter(name: &str, form: &Form, direction: Direction) -> Parameter {
    let qualifiers = Qualifiers::of_precision(form.precision);
    Parameter { name: name.to_owned(), ty: form.ty.clone(), direction, qualifiers }
}

/// An operation at the precision of `form`, to which its operands have been brought.
pub fn compute<'c>(b: &Builder<'c>, op: Op, form: &Form, operands: &[Value<'c>]) -> Value<'c> {
    let operands: Vec<Typed> = operands.iter().map(|&value| Typed::new(value, form.ty.clone())).collect();
    let result = if op.mirrored().is_some() { Type::BOOL.with_lanes(form.ty.lanes()) } else { form.ty.clone() };
    // Below highp an integer need not have the 32 bits that LLVM's rewrites rely on.
    match form.ty.is_integer() && form.precision.is_some_and(|precision| precision < Precision::High) {
        true => b.opaque_op(op, &result, &operands),
        false => b.op(op, &result, &operands),
    }
}

/// 0 in every lane of an integer type, from a condition that is false.
pub fn zero_from<'c>(b: &Builder<'c>, never: Value<'c>, form: &Form) -> Value<'c> {
    let lane = form.ty.with_lanes(1);
    let zero = b.op(Op::Convert, &lane, &[Typed::new(never, Type::BOOL)]);
    b.splat(b.cast_down(zero, &lane, form.precision), form.ty.lanes())
}
