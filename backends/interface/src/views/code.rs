//! Statements and expressions.

use std::fmt;

use lunargoo_lang as inner;
use lunargoo_lang::Op;
use lunargoo_tree::{self as tree, Expr, Kind, Stmt};

use super::shader::Form;
use super::{Function, Precision, Type, Variable};

/// As in GLSL. `break` and `continue` refer to the innermost construct that takes them.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Statement<'a> {
    /// The variable lives to the end of the list that declares it.
    #[non_exhaustive]
    Declare {
        variable: Variable<'a>,
        value: Option<Expression<'a>>,
    },
    /// The target is a variable, or a member, an element or a swizzle of a target.
    #[non_exhaustive]
    Assign {
        target: Expression<'a>,
        value: Expression<'a>,
    },
    /// A call for its effect, or an operation such as `discard` or `barrier`.
    Evaluate(Expression<'a>),
    #[non_exhaustive]
    If {
        condition: Expression<'a>,
        then: Vec<Self>,
        otherwise: Vec<Self>,
    },
    /// `for (start; test; step) body`, or `do body while (test)` if it `tests_last`.
    #[non_exhaustive]
    Loop {
        start: Vec<Self>,
        test: Option<Expression<'a>>,
        step: Vec<Self>,
        body: Vec<Self>,
        tests_last: bool,
    },
    #[non_exhaustive]
    Switch {
        selector: Expression<'a>,
        cases: Vec<Case<'a>>,
    },
    Break,
    Continue,
    Return(Option<Expression<'a>>),
}

/// One arm of a `switch`. It falls through to the next unless it ends in a jump.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Case<'a> {
    /// Its labels.
    pub values: Vec<Literal>,
    /// Whether `default` leads here too.
    pub is_default: bool,
    /// Its statements.
    pub body: Vec<Statement<'a>>,
}

impl<'a> Statement<'a> {
    pub(super) fn list(function: Function<'a>, list: &'a [Stmt]) -> Vec<Self> {
        list.iter().map(|statement| Self::of(function, statement)).collect()
    }

    fn of(function: Function<'a>, statement: &'a Stmt) -> Self {
        let Function { form, index } = function;
        let view = |expr: &'a Expr| Expression { form, function: Some(index), expr };
        let list = |list: &'a Vec<Stmt>| Self::list(function, list);
        let case = |case: &'a tree::Case| Case {
            values: case.values.iter().map(|value| Literal::of(value.scalars[0])).collect(),
            is_default: case.is_default,
            body: list(&case.body),
        };
        match statement {
            Stmt::Declare(local, value) => {
                Self::Declare { variable: Variable::new(form, Some(index), *local), value: value.as_ref().map(view) }
            }
            Stmt::Assign(target, value) => Self::Assign { target: view(target), value: view(value) },
            Stmt::Evaluate(value) => Self::Evaluate(view(value)),
            Stmt::If(test, then, otherwise, _) => {
                Self::If { condition: view(test), then: list(then), otherwise: list(otherwise) }
            }
            Stmt::Loop(found) => Self::Loop {
                start: list(&found.start),
                test: found.test.as_ref().map(view),
                step: list(&found.step),
                body: list(&found.body),
                tests_last: found.tests_last,
            },
            Stmt::Switch(selector, cases, _) => {
                Self::Switch { selector: view(selector), cases: cases.iter().map(case).collect() }
            }
            Stmt::Break => Self::Break,
            Stmt::Continue => Self::Continue,
            Stmt::Return(value) => Self::Return(value.as_ref().map(view)),
        }
    }
}

/// One scalar of a constant.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Literal {
    Bool(bool),
    /// Its mathematical value, whatever its width and sign.
    Int(i128),
    /// Already rounded to its width.
    Float(f64),
}

impl Literal {
    fn of(literal: inner::Literal) -> Self {
        match literal {
            inner::Literal::Bool(value) => Self::Bool(value),
            inner::Literal::Int(value) => Self::Int(value),
            inner::Literal::Float(value) => Self::Float(value),
        }
    }
}

/// What an [`Expression`] computes.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ExpressionKind<'a> {
    /// Every scalar of it, in order. Matrices go column by column.
    Constant(Vec<Literal>),
    Variable(Variable<'a>),
    /// Of a struct or a block, by its place there.
    #[non_exhaustive]
    Member {
        of: Expression<'a>,
        index: usize,
    },
    /// An element of an array, a column of a matrix or a lane of a vector.
    #[non_exhaustive]
    Index {
        of: Expression<'a>,
        index: Expression<'a>,
    },
    #[non_exhaustive]
    Swizzle {
        of: Expression<'a>,
        lanes: &'a [u32],
    },
    /// GLSL's constructor of the expression's type. It also converts, and fills a vector from one scalar.
    Construct(Vec<Expression<'a>>),
    /// A built-in function by its name in the latest GLSL, or an operator such as `add`, `lessThan` or `select`.
    /// A scalar operand serves every lane. An operand that is written to is a target, as of an assignment.
    #[non_exhaustive]
    Operation {
        name: &'a str,
        operands: Vec<Expression<'a>>,
    },
    #[non_exhaustive]
    Call {
        function: Function<'a>,
        arguments: Vec<Expression<'a>>,
    },
    /// The format of `debugPrintfEXT`.
    String(String),
}

/// Its operands may be evaluated in any order. `and`, `or` and `select` may evaluate all of theirs, unless an index in
/// one could be out of range.
#[derive(Clone, Copy)]
pub struct Expression<'a> {
    pub(super) form: &'a Form<'a>,
    pub(super) function: Option<usize>,
    pub(crate) expr: &'a Expr,
}

impl<'a> Expression<'a> {
    /// The type of its value.
    pub fn ty(self) -> Type<'a> {
        Type::of(self.form, &self.expr.ty)
    }

    /// The precision that it runs at, which a comparison has too. `None` for a constant, and where the type or the
    /// language has none.
    pub fn precision(self) -> Option<Precision> {
        self.expr.precision.map(Precision::of)
    }

    /// What it computes.
    pub fn kind(self) -> ExpressionKind<'a> {
        let operand = |index: usize| Self { expr: &self.expr.operands[index], ..self };
        let operands = || (0..self.expr.operands.len()).map(operand).collect();
        match &self.expr.kind {
            Kind::Constant(constant) => constant.ty.as_string().map_or_else(
                || ExpressionKind::Constant(constant.scalars.iter().copied().map(Literal::of).collect()),
                |text| ExpressionKind::String(text.to_owned()),
            ),
            Kind::Global(index) => ExpressionKind::Variable(Variable::new(self.form, None, *index)),
            Kind::Local(index) => ExpressionKind::Variable(Variable::new(self.form, self.function, *index)),
            Kind::Member(index) => ExpressionKind::Member { of: operand(0), index: *index as usize },
            Kind::Index => ExpressionKind::Index { of: operand(0), index: operand(1) },
            Kind::Swizzle(lanes) => ExpressionKind::Swizzle { of: operand(0), lanes },
            Kind::Construct => ExpressionKind::Construct(operands()),
            Kind::Op(Op::Unknown, name) => ExpressionKind::Operation { name, operands: operands() },
            Kind::Op(op, _) => ExpressionKind::Operation { name: op.info().name, operands: operands() },
            &Kind::Call(index) => {
                ExpressionKind::Call { function: Function { form: self.form, index }, arguments: operands() }
            }
        }
    }
}

impl fmt::Debug for Expression<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind().fmt(f)
    }
}
