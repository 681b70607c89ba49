//! WGSL takes a barrier only where its own analysis proves that all invocations of a work group arrive together. No
//! directive turns that off, so this finds what a browser would refuse, and gives the line.
//!
//! It follows the uniformity analysis of WGSL, but a variable that may differ anywhere differs everywhere.
//!
//! Needs: buffers and images that say whether they are `readonly`.

use lunargoo_lang::{BuiltIn, Direction, Effects, Keyword, Language, Op, Result, Site, Span, Storage};
use lunargoo_tree::{Expr, Kind, Stmt, Tree};

use crate::Transform;
use crate::uses::globals_outside_main;

pub const REFUSE_DIVERGENT_BARRIERS: Transform = Transform::checked(
    "refuse-divergent-barriers",
    |target| target.language == Language::Wgsl,
    |stage| check(stage.tree),
);

/// What may differ between invocations, in one function.
#[derive(Clone, Default, PartialEq)]
struct Varying {
    locals: Vec<bool>,
    /// Whether it is called.
    entry: bool,
    result: bool,
}

/// The jumps that a statement may take.
#[derive(Clone, Copy, Default)]
struct Jumps {
    breaks: bool,
    continues: bool,
    returns: bool,
}

impl Jumps {
    fn or(self, other: Self) -> Self {
        Self {
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
            returns: self.returns || other.returns,
        }
    }

    fn any(self) -> bool {
        self.breaks || self.continues || self.returns
    }
}

struct Analysis<'t> {
    tree: &'t Tree,
    globals: Vec<bool>,
    functions: Vec<Varying>,
    function: usize,
    /// The loops whose later trips are divergent.
    loops: Vec<*const Stmt>,
    barrier: Option<Span>,
}

fn is_barrier(expr: &Expr) -> bool {
    matches!(expr.op(), Some(Op::Barrier | Op::ControlBarrier))
}

fn check(tree: &Tree) -> Result<()> {
    let mut has_barrier = false;
    tree.walk_expressions(&mut |expr| has_barrier |= is_barrier(expr));
    if !has_barrier {
        return Ok(());
    }
    // An input that other functions read reaches them through a private variable.
    let globals = tree.variables().zip(globals_outside_main(tree)).map(|(own, is_copied)| match own.storage {
        Storage::In => is_copied || !matches!(own.built_in(), Some(BuiltIn::WorkGroupId | BuiltIn::NumWorkGroups)),
        Storage::Uniform | Storage::Buffer if own.qualifiers.has(Keyword::ReadOnly) => false,
        Storage::Uniform => own.ty.has_usage(lunargoo_lang::Usage::Storage),
        storage => !matches!(storage, Storage::Const | Storage::Specialised),
    });
    let uniform = |locals: usize| Varying { locals: vec![false; locals], ..Varying::default() };
    let functions = tree.functions.iter().map(|function| uniform(function.locals.len())).collect();
    let mut analysis =
        Analysis { tree, globals: globals.collect(), functions, function: 0, loops: Vec::new(), barrier: None };
    loop {
        let before = (analysis.functions.clone(), analysis.loops.len());
        for (index, function) in tree.functions.iter().enumerate().rev() {
            analysis.function = index;
            analysis.list(&function.body, analysis.functions[index].entry);
        }
        if let Some(span) = analysis.barrier {
            let message = "WGSL takes a barrier only where every invocation is sure to reach it, and the way to this one \
                           depends on the invocation or on memory that can change";
            return Err(Site::Code(span).error(message.into()));
        }
        if before == (analysis.functions.clone(), analysis.loops.len()) {
            return Ok(());
        }
    }
}

impl Analysis<'_> {
    /// Returns the jumps in it, and whether its end is divergent.
    fn list(&mut self, list: &[Stmt], mut is_divergent: bool) -> (Jumps, bool) {
        let mut all = Jumps::default();
        for statement in list {
            let (jumps, is_divergent_inside) = self.statement(statement, is_divergent);
            // Invocations meet again after a statement, unless some may have jumped out of it.
            is_divergent |= jumps.any() && is_divergent_inside;
            all = all.or(jumps);
        }
        (all, is_divergent)
    }

    fn statement(&mut self, statement: &Stmt, is_divergent: bool) -> (Jumps, bool) {
        let is_divergent_again = self.loops.contains(&std::ptr::from_ref(statement));
        let mut varies = is_divergent || is_divergent_again;
        if let Stmt::Loop(of) = statement {
            self.list(&of.start, is_divergent);
        }
        let is_reached_apart = varies;
        statement.expressions().for_each(|expr| varies |= self.expr(expr, is_reached_apart));
        let (mut jumps, mut is_inside_divergent) = (Jumps::default(), varies);
        for inner in statement.lists().into_iter().skip(usize::from(matches!(statement, Stmt::Loop(_)))) {
            let (own, ends_divergent) = self.list(inner, varies);
            (jumps, is_inside_divergent) = (jumps.or(own), is_inside_divergent || ends_divergent);
        }
        match statement {
            Stmt::Declare(local, Some(_)) => self.functions[self.function].locals[*local] |= varies,
            Stmt::Assign(target, _) => self.assign(target, varies),
            Stmt::Break => jumps.breaks = true,
            Stmt::Continue => jumps.continues = true,
            Stmt::Return(_) => {
                jumps.returns = true;
                self.functions[self.function].result |= varies;
            }
            Stmt::Switch(..) => jumps.breaks = false,
            Stmt::Loop(_) => {
                self.loops
                    .extend((is_inside_divergent && !is_divergent_again).then_some(std::ptr::from_ref(statement)));
                (jumps.breaks, jumps.continues) = (false, false);
            }
            _ => {}
        }
        (jumps, is_inside_divergent)
    }

    fn assign(&mut self, place: &Expr, varies: bool) {
        if let Kind::Local(local) = place.root().kind {
            self.functions[self.function].locals[local] |= varies;
        }
    }

    fn expr(&mut self, expr: &Expr, is_divergent: bool) -> bool {
        let operands: Vec<bool> = expr.operands.iter().map(|operand| self.expr(operand, is_divergent)).collect();
        match expr.kind {
            Kind::Global(global) => self.globals[global],
            Kind::Local(local) => self.functions[self.function].locals[local],
            Kind::Call(callee) => {
                self.functions[callee].entry |= is_divergent;
                for (at, parameter) in self.tree.functions[callee].signature.parameters.iter().enumerate() {
                    self.functions[callee].locals[at] |= operands[at];
                    if parameter.direction != Direction::In {
                        self.assign(&expr.operands[at], is_divergent || self.functions[callee].locals[at]);
                    }
                }
                self.functions[callee].result || operands.contains(&true)
            }
            Kind::Op(Op::ArrayLength, _) => false,
            _ => {
                self.barrier = self.barrier.or((is_divergent && is_barrier(expr)).then_some(expr.position.0));
                operands.contains(&true) || expr.op().is_some_and(|op| op.info().effects == Effects::Collective)
            }
        }
    }
}
