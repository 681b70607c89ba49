//! A local with no initialiser reads as zero. Where its declaration runs more than once, as in a loop, it must not keep
//! what it held the time before.
//!
//! That is free for all that becomes plain values. An array that stays in memory costs a store for each element. WebGL
//! pays that, and its shaders may rest on it. No other driver does, so there a long one is cleared only if the shader
//! starts by reading it.

use lunargoo_gla::{Operand, Typed, reachable};
use lunargoo_lang::{Diagnostic, Op, Precision, Qualifiers, Result, Span, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::function::Lowering;
use super::globals::is_zeroed;
use super::places::{Base, Place};
use crate::ast::{self, Kind, Literal, Node, Program};

/// An array with more vectors and matrices than this is long.
const MAX_PARTS: u64 = 16;
/// The most that a mediump integer is sure to reach in ES 1.00.
const MAX_MEDIUMP_COUNT: u32 = 1023;

/// What first happens to a variable after its declaration, in the order of the text.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    Read,
    /// Perhaps only of a part, or under a condition.
    Write,
    /// It is surely written, all of it.
    Fill,
}

#[derive(Default)]
struct Declared {
    /// How many branches and loops are around the declaration.
    depth: usize,
    /// The elements or members that have surely been written.
    filled: FxHashSet<i64>,
    start: Option<Start>,
}

/// The declarations of one function, by symbol.
#[derive(Default)]
pub struct Unset(FxHashMap<usize, Declared>);

impl Unset {
    pub fn find(function: &Node, program: &Program) -> Self {
        let mut unset = Self::default();
        unset.visit(function, 0, program);
        unset
    }

    fn visit(&mut self, node: &Node, depth: usize, program: &Program) {
        match &node.kind {
            Kind::Declare(symbol) => _ = self.0.insert(*symbol, Declared { depth, ..Declared::default() }),
            Kind::Symbol(symbol) => self.note(*symbol, Start::Read),
            Kind::Assign { operator: None, target, value } => {
                self.visit(value, depth, program);
                if !self.fills(target, depth, program) {
                    self.visit_written(target, depth, program);
                }
            }
            // An argument may come out.
            Kind::Call(_, arguments) => arguments.iter().for_each(|it| self.visit_written(it, depth, program)),
            kind => {
                let branches = matches!(kind, Kind::Selection { .. } | Kind::Loop { .. } | Kind::Switch(..))
                    || matches!(kind, Kind::Operator(symbol, _) if symbol == "&&" || symbol == "||");
                node.for_each_child(|it| self.visit(it, depth + usize::from(branches), program));
            }
        }
    }

    fn visit_written(&mut self, target: &Node, depth: usize, program: &Program) {
        target.root_symbol().into_iter().for_each(|(symbol, _)| self.note(symbol, Start::Write));
        self.visit(target, depth, program);
    }

    fn note(&mut self, symbol: usize, start: Start) {
        self.0.entry(symbol).and_modify(|declared| _ = declared.start.get_or_insert(start));
    }

    /// Whether `target` is a variable, or a known element or member of one, that is written whenever it is declared.
    fn fills(&mut self, target: &Node, depth: usize, program: &Program) -> bool {
        let (whole, part) = match &target.kind {
            Kind::Member(whole, member) => (&**whole, Some(i64::from(*member))),
            Kind::Index(whole, index) => {
                let Kind::Constant(value) = &index.kind else { return false };
                let [Literal::Integer(index)] = value[..] else { return false };
                (&**whole, Some(index))
            }
            _ => (target, None),
        };
        let Kind::Symbol(symbol) = whole.kind else { return false };
        let Some(declared) = self.0.get_mut(&symbol).filter(|declared| declared.depth == depth) else { return false };
        declared.filled.extend(part);
        if part.is_none() || declared.filled.len() == part_count(program, whole.ty) {
            declared.start.get_or_insert(Start::Fill);
        }
        true
    }
}

/// How many elements, members, columns or lanes it has.
fn part_count(program: &Program, ty: usize) -> usize {
    let ty = &program.types[ty];
    match (ty.dimensions.first(), &ty.base) {
        (Some(&length), _) => length as usize,
        (None, &ast::Base::Struct(fields)) => program.structs[fields].members.len(),
        _ => (if ty.columns > 0 { ty.columns } else { ty.rows }) as usize,
    }
}

/// The functions, by mangled name, that a loop calls, at any depth.
pub fn called_in_loops<'n>(functions: &[&'n Node]) -> FxHashSet<&'n str> {
    fn calls<'n>(node: &'n Node, is_in_loop: bool, found: &mut Vec<(&'n str, bool)>) {
        if let Kind::Call(name, _) = &node.kind {
            found.push((name, is_in_loop));
        }
        let is_in_loop = is_in_loop || matches!(node.kind, Kind::Loop { .. });
        node.for_each_child(|child| calls(child, is_in_loop, found));
    }
    let mut callees: FxHashMap<&str, Vec<(&str, bool)>> = FxHashMap::default();
    for node in functions {
        if let Kind::Function(function) = &node.kind {
            calls(node, false, callees.entry(&function.name).or_default());
        }
    }
    let in_loops = callees.values().flatten().filter(|call| call.1).map(|call| call.0).collect();
    reachable(in_loops, |name, next| next.extend(callees.get(name).into_iter().flatten().map(|call| call.0)))
}

impl<'c> Lowering<'c> {
    pub fn declare(&mut self, symbol: usize, span: Span) -> Result<()> {
        if is_zeroed(&self.unit.program.symbols[symbol]) {
            return self.local(symbol, span).and_then(|place| self.zero(&place, span));
        }
        let is_in_loop = self.exits.on_continue.is_some();
        let version = self.unit.shader.header.version;
        let clears_long = match self.unset.0.get(&symbol).and_then(|declared| declared.start) {
            _ if !is_in_loop && !self.is_called_in_loop => return Ok(()),
            None | Some(Start::Fill) => return Ok(()),
            Some(Start::Write) => version.is_es() && version.number <= 300,
            Some(Start::Read) => true,
        };
        let place = self.local(symbol, span)?;
        // A slot is cleared where its function starts.
        let is_clear = !is_in_loop && matches!(place.base, Base::Slot(_));
        let has_zero = !place.ty.contains(&|ty| !ty.is_aggregate() && ty.scalar().is_none());
        let is_wanted = !is_clear && (clears_long || parts(&place.ty) <= MAX_PARTS);
        if is_wanted && has_zero && !place.ty.contains_specialised_array() {
            self.clear(&place);
        }
        Ok(())
    }

    /// For the initialiser `{}`.
    pub fn zero(&mut self, variable: &Place<'c>, span: Span) -> Result<()> {
        if variable.ty.contains_specialised_array() {
            let message = "`= {}` on an array of specialised length is supported only in shared memory";
            return Err(Diagnostic::error(span, message).at_token(&variable.name));
        }
        self.clear(variable);
        Ok(())
    }

    /// Part by part, since the oldest versions cannot assign an array.
    fn clear(&mut self, place: &Place<'c>) {
        if matches!(place.ty, Type::Array(..)) && parts(&place.ty) > MAX_PARTS {
            self.clear_in_loop(place);
        } else if place.ty.is_aggregate() {
            (0..place.ty.part_count()).for_each(|index| self.clear(&place.clone().step(self.b.index(index))));
        } else {
            let value = self.unit.shader.llvm_type(&place.ty).zero();
            self.write(place, Operand { value, ty: place.ty.clone(), precision: None });
        }
    }

    fn clear_in_loop(&mut self, array: &Place<'c>) {
        let length = array.ty.part_count();
        let precision =
            array.precision.map(|_| if length <= MAX_MEDIUMP_COUNT { Precision::Medium } else { Precision::High });
        let counter = self.new_variable("element", &Type::INT, &Qualifiers::of_precision(precision), false);
        let [first, one, end] = [0, 1, length].map(|number| Typed::new(self.b.index(number), Type::INT));
        self.write(&counter, Operand { value: first.value, ty: Type::INT, precision });
        let [header, body, merge] = ["loop", "body", "merge"].map(|name| self.new_block(name));
        self.jump(header);
        self.enter(header);
        let marker = self.b.loop_marker();
        let index = Typed::new(self.read(&counter).value, Type::INT);
        self.b.branch(self.b.compare(Op::Less, &index, &end), body, merge);
        self.enter(body);
        self.b.signal(Op::Body);
        self.clear(&array.clone().step(index.value));
        let value = self.b.op(Op::Add, &Type::INT, &[index, one]);
        self.write(&counter, Operand { value, ty: Type::INT, precision });
        self.jump(header);
        self.enter(merge);
        self.b.opaque_op(Op::Merge, &Type::Void, &[marker]);
    }
}

fn parts(ty: &Type) -> u64 {
    match ty {
        Type::Array(element, length) => parts(element).saturating_mul((*length).into()),
        _ if ty.is_aggregate() => (0..ty.part_count()).map(|index| parts(&ty.part(index))).fold(0, u64::saturating_add),
        _ => 1,
    }
}
