//! WebGL 1 takes only the loops and indices of Appendix A of the ES 1.00 specification. Others are
//! made to fit where that is cheap, and warned of where it is not.

use crate::analysis::{Cfg, Loop};
use crate::diagnostic::Diagnostic;
use crate::interface::{Stage, Storage};
use crate::ir::{Access, AccessKind, Builder, Shader, Typed};
use crate::llvm::{Opcode, Value};
use crate::ops::{Effects, Op};
use crate::structure::{Expr, Kind, Program, Stmt};
use crate::types::Type;

/// A choice between more parts than this costs more than a driver that needs none should pay.
const MAX_CHOICES: u32 = 16;

/// What an index may be made of, in one function.
pub(super) struct Indices<'s> {
    shader: &'s Shader,
    counters: Vec<Value>,
}

impl<'s> Indices<'s> {
    pub fn new(shader: &'s Shader, cfg: &Cfg) -> Self {
        Self { shader, counters: cfg.loops.iter().filter_map(|of| constant_counter(shader, cfg, of)).collect() }
    }

    pub fn allows(&self, index: Value) -> bool {
        self.allows_within(index, 0)
    }

    fn allows_within(&self, value: Value, depth: u32) -> bool {
        const MAX_DEPTH: u32 = 8;
        let computes =
            || self.shader.op(value).is_some_and(|op| op.info().effects == Effects::Pure) && depth < MAX_DEPTH;
        value.is_constant()
            || self.counters.contains(&value)
            || (computes() && value.operands().all(|operand| self.allows_within(operand, depth + 1)))
    }

    /// The places in the path whose indices WebGL 1 refuses.
    fn refused_in(&self, access: &Access) -> Vec<usize> {
        let is_free = access.variable.storage == Storage::Uniform
            && self.shader.header.stage == Stage::Vertex
            && !access.ty().contains_opaque();
        (0..access.path.len()).filter(|&place| !is_free && !self.allows(access.path[place])).collect()
    }

    fn is_refused_index_of_value(&self, instruction: Value) -> bool {
        self.shader.is_call_of(instruction, Op::Index) && !self.allows(instruction.operand(1))
    }
}

/// Turns a refused index into something small into a choice between all its parts.
pub(super) fn choose_parts_by_select(b: &Builder<'_>, function: Value) {
    let (shader, cfg) = (b.shader, Cfg::new(function));
    let indices = Indices::new(shader, &cfg);
    for instruction in cfg.instructions() {
        b.move_before(instruction);
        if let Some(access) = shader.access(instruction) {
            let (refused, types) = (indices.refused_in(&access), access.indexed_types());
            let places: Vec<(usize, u32)> = refused.iter().map(|&place| (place, types[place].part_count())).collect();
            let choices = places.iter().fold(1, |product: u32, place| product.saturating_mul(place.1));
            if places.is_empty() || !is_worth_choosing(choices, access.ty()) {
                continue;
            }
            match access.kind {
                AccessKind::Load => instruction.replace_with(load_any(b, &access, access.path.clone(), &places)),
                AccessKind::Store { value, mask } if !access.variable.is_built_in() => {
                    store_any(b, &access, &places, value, mask);
                    instruction.erase();
                }
                _ => {}
            }
        } else if indices.is_refused_index_of_value(instruction)
            && let Some(whole) = shader.callee(instruction).and_then(|callee| callee.inputs().next().cloned())
            && is_worth_choosing(whole.part_count(), &whole.part(0))
        {
            let part = |index: u32| b.extract(instruction.operand(0), index);
            instruction.replace_with(choose(b, instruction.operand(1), whole.part_count(), part));
        }
    }
}

/// WebGL has no `?:` of structs or arrays.
fn is_worth_choosing(choices: u32, part: &Type) -> bool {
    (1..=MAX_CHOICES).contains(&choices) && matches!(part, Type::Vector(..) | Type::Matrix { .. })
}

fn is_index(b: &Builder<'_>, index: Value, part: u32) -> Value {
    let index = Typed::new(index, Type::INT);
    b.compare(Op::Equal, &index, &index.with(b.index(part)))
}

/// The one of `count` parts that `index` names.
pub(super) fn choose(b: &Builder<'_>, index: Value, count: u32, part: impl Fn(u32) -> Value) -> Value {
    (1..count).fold(part(0), |earlier, next| b.select(is_index(b, index, next), part(next), earlier))
}

/// `places` has each place in the path to try all indices at, and how many there are.
fn load_any(b: &Builder<'_>, access: &Access, path: Vec<Value>, places: &[(usize, u32)]) -> Value {
    let Some((&(place, count), rest)) = places.split_first() else { return b.load(access.root, &path, access.ty()) };
    choose(b, path[place], count, |part| {
        let mut path = path.clone();
        path[place] = b.index(part);
        load_any(b, access, path, rest)
    })
}

fn store_any(b: &Builder<'_>, access: &Access, places: &[(usize, u32)], value: Value, mask: u32) {
    for mut choice in 0..places.iter().map(|place| place.1).product() {
        let (mut path, mut stored) = (access.path.clone(), value);
        let mut tests = Vec::new();
        for &(place, count) in places {
            tests.push(is_index(b, path[place], choice % count));
            path[place] = b.index(choice % count);
            choice /= count;
        }
        let old = b.load(access.root, &path, access.ty());
        tests.into_iter().for_each(|test| stored = b.select(test, stored, old));
        b.store(access.root, &path, &Typed::new(stored, access.ty().clone()), mask);
    }
}

/// `for (...; i < 8 && more; ...)` leaves by a `break` when there is no `more`.
pub(super) fn move_extra_tests_into_bodies(program: &mut Program) {
    program.functions.iter_mut().for_each(|function| move_extra_tests(&mut function.body));
}

fn move_extra_tests(list: &mut [Stmt]) {
    for statement in list {
        statement.lists_mut().into_iter().for_each(|inner| move_extra_tests(inner));
        let Stmt::Loop(of) = statement else { continue };
        let ([Stmt::Declare(counter, _)], Some(test)) = (&of.start[..], &of.test) else { continue };
        let mut tests = Vec::new();
        add_conjuncts(test, &mut tests);
        let is_bound = |test: &Expr| {
            test.op().and_then(Op::mirrored).is_some()
                && test.operands.iter().any(|side| side.kind == Kind::Local(*counter))
                && test.operands.iter().any(|side| matches!(side.kind, Kind::Constant(_)))
        };
        let Some(bound) = tests.iter().position(is_bound).filter(|_| tests.len() > 1) else { continue };
        let mut bound = tests.remove(bound);
        if let Some(mirrored) =
            bound.op().and_then(Op::mirrored).filter(|_| bound.operands[0].kind != Kind::Local(*counter))
        {
            bound.kind = Kind::op(mirrored);
            bound.operands.reverse();
        }
        of.test = Some(bound);
        of.body.splice(..0, tests.into_iter().map(|test| Stmt::If(test.negated(), vec![Stmt::Break], Vec::new())));
    }
}

fn add_conjuncts(test: &Expr, all: &mut Vec<Expr>) {
    if test.op() == Some(Op::And) {
        test.operands.iter().for_each(|operand| add_conjuncts(operand, all));
    } else {
        all.push(test.clone());
    }
}

pub(super) fn check(shader: &Shader) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for function in shader.functions_in_call_order() {
        let cfg = Cfg::new(function);
        let indices = Indices::new(shader, &cfg);
        for of in cfg.loops.iter().filter(|of| constant_counter(shader, &cfg, of).is_none()) {
            let span =
                cfg.blocks[of.header].instructions().map(Value::span).find(|span| span.line > 0).unwrap_or_default();
            let message =
                "WebGL 1 will refuse this loop, which is not a `for` loop with a constant start, bound and step";
            warnings.push(Diagnostic::warning(span, message));
        }
        for instruction in cfg.instructions() {
            let name = match shader.access(instruction) {
                Some(access) if !indices.refused_in(&access).is_empty() => format!(" into `{}`", access.variable.name),
                None if indices.is_refused_index_of_value(instruction) => String::new(),
                _ => continue,
            };
            let message =
                format!("WebGL 1 will refuse this index{name}, which is not made of constants and loop indices");
            warnings.push(Diagnostic::warning(instruction.span(), message));
        }
    }
    warnings.sort_by_key(|warning| (warning.span.file, warning.span.line));
    warnings.dedup_by(|a, b| a.span.line == b.span.line && a.message == b.message);
    warnings
}

/// The loop's index, if the printed loop will have the form of Appendix A.
fn constant_counter(shader: &Shader, cfg: &Cfg, of: &Loop) -> Option<Value> {
    let (header, &[latch]) = (cfg.blocks[of.header], &of.latches[..]) else { return None };
    let (branch, successors) = (header.terminator(), &cfg.successors[of.header]);
    if !branch.is(Opcode::LLVMBr) || successors.iter().all(|&to| of.contains(to)) {
        return None;
    }
    let plain = |value: Value| shader.without_precision(value);
    let counts = |&phi: &Value| {
        let Some(step) = phi.incoming_from(cfg.blocks[latch]).map(plain) else { return false };
        let adds = |side: u32| plain(step.operand(side)) == phi && step.operand(1 - side).is_constant();
        cfg.entry_of(of).and_then(|entry| phi.incoming_from(entry)).is_some_and(Value::is_constant)
            && match shader.op(step) {
                Some(Op::Add) => adds(0) || adds(1),
                Some(Op::Subtract) => adds(0),
                _ => false,
            }
    };
    let mut tests = vec![branch.operand(0)];
    while let Some(test) = tests.pop() {
        let is_and =
            shader.op(test) == Some(Op::And) || (test.is(Opcode::LLVMSelect) && test.operand(2).as_int() == Some(0));
        if is_and && of.contains(successors[0]) {
            tests.extend([test.operand(1), test.operand(0)]);
            continue;
        }
        let test = if shader.op(test) == Some(Op::Not) { test.operand(0) } else { test };
        if shader.op(test).and_then(Op::mirrored).is_some() && test.operands().any(Value::is_constant) {
            let counter =
                test.operands().map(plain).filter(|value| value.is_phi() && value.block() == header).find(counts);
            if counter.is_some() {
                return counter;
            }
        }
    }
    None
}
