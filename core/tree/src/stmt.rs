//! Statements.

use lunargoo_lang::{BranchHint, Constant, LoopHint};

use crate::expr::{Expr, Position};

#[derive(Clone, Debug, PartialEq)]
pub enum Stmt {
    Declare(usize, Option<Expr>),
    Assign(Expr, Expr),
    /// A call for its effect, or `discard` and its kin.
    Evaluate(Expr),
    If(Expr, Vec<Stmt>, Vec<Stmt>, Option<BranchHint>),
    Loop(Loop),
    Switch(Expr, Vec<Case>, Option<BranchHint>),
    Break,
    Continue,
    Return(Option<Expr>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Loop {
    /// One declaration or assignment, or none.
    pub start: Vec<Stmt>,
    pub test: Option<Expr>,
    /// Assignments that run after the body and after each `continue`.
    pub step: Vec<Stmt>,
    pub body: Vec<Stmt>,
    /// As in `do ... while`. Such a loop has a test, and no start or step.
    pub tests_last: bool,
    pub hint: Option<LoopHint>,
    pub position: Position,
}

/// It falls through to the next unless it ends in a jump.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub values: Vec<Constant>,
    pub is_default: bool,
    pub body: Vec<Stmt>,
}

impl Stmt {
    /// What the source asks for it, as GLSL's attribute is spelled.
    pub fn hint(&self) -> Option<&'static str> {
        match self {
            Self::If(.., hint) | Self::Switch(.., hint) => hint.map(Into::into),
            Self::Loop(of) => of.hint.map(Into::into),
            _ => None,
        }
    }

    /// That of its outermost expression that has one. The value of an assignment counts before its target.
    pub fn position(&self) -> Position {
        let mut found = if let Self::Loop(of) = self { of.position } else { Position::default() };
        let mut level: Vec<&Expr> = self.expressions().rev().collect();
        while found.0.line == 0 && !level.is_empty() {
            found = level.iter().map(|expr| expr.position).find(|own| own.0.line > 0).unwrap_or_default();
            level = level.iter().flat_map(|expr| &expr.operands).collect();
        }
        found
    }

    /// The expressions that belong to it, not to a statement within it.
    pub fn expressions(&self) -> impl DoubleEndedIterator<Item = &Expr> {
        let (first, second) = match self {
            Self::Assign(target, value) => (Some(target), Some(value)),
            Self::Evaluate(value) | Self::If(value, ..) | Self::Switch(value, ..) => (Some(value), None),
            Self::Declare(_, value) | Self::Return(value) | Self::Loop(Loop { test: value, .. }) => {
                (value.as_ref(), None)
            }
            Self::Break | Self::Continue => (None, None),
        };
        first.into_iter().chain(second)
    }

    pub fn expressions_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Expr> {
        let (first, second) = match self {
            Self::Assign(target, value) => (Some(target), Some(value)),
            Self::Evaluate(value) | Self::If(value, ..) | Self::Switch(value, ..) => (Some(value), None),
            Self::Declare(_, value) | Self::Return(value) | Self::Loop(Loop { test: value, .. }) => {
                (value.as_mut(), None)
            }
            Self::Break | Self::Continue => (None, None),
        };
        first.into_iter().chain(second)
    }

    /// Calls `rewrite` on each whole expression in it, at any depth.
    pub fn rewrite_roots(&mut self, rewrite: &mut impl FnMut(&mut Expr)) {
        self.expressions_mut().for_each(&mut *rewrite);
        self.lists_mut().into_iter().flatten().for_each(|statement| statement.rewrite_roots(rewrite));
    }

    pub fn lists(&self) -> Vec<&Vec<Self>> {
        match self {
            Self::If(_, then, otherwise, _) => vec![then, otherwise],
            Self::Loop(Loop { start, step, body, .. }) => vec![start, body, step],
            Self::Switch(_, cases, _) => cases.iter().map(|case| &case.body).collect(),
            _ => Vec::new(),
        }
    }

    pub fn lists_mut(&mut self) -> Vec<&mut Vec<Self>> {
        match self {
            Self::If(_, then, otherwise, _) => vec![then, otherwise],
            Self::Loop(Loop { start, step, body, .. }) => vec![start, body, step],
            Self::Switch(_, cases, _) => cases.iter_mut().map(|case| &mut case.body).collect(),
            _ => Vec::new(),
        }
    }

    /// Calls `visit` on it and on every statement in it.
    pub fn walk<'s>(&'s self, visit: &mut impl FnMut(&'s Self)) {
        visit(self);
        self.lists().into_iter().flatten().for_each(|statement| statement.walk(visit));
    }

    /// Calls `visit` on every expression in it, at any depth.
    pub fn walk_expressions<'s>(&'s self, visit: &mut impl FnMut(&'s Expr)) {
        self.walk(&mut |statement| statement.expressions().for_each(|expr| expr.walk(visit)));
    }
}

/// Whether control never comes out at the end of `list`.
pub fn ends_in_jump(list: &[Stmt]) -> bool {
    match list.last() {
        Some(Stmt::Break | Stmt::Continue | Stmt::Return(_)) => true,
        Some(Stmt::Evaluate(expr)) => expr.op().is_some_and(|op| op.info().effects.ends_invocation()),
        Some(Stmt::If(_, then, otherwise, _)) => ends_in_jump(then) && ends_in_jump(otherwise),
        _ => false,
    }
}
