//! The operations of a function in each of its three forms, under names that do not depend on the form.
//!
//! Only what computes with numbers is listed. Swizzles, constructors, selects, indexing and
//! conversions of sign or from bool only move bits. Operations on literals alone are folded by
//! whoever reads the text.

use std::fmt;

use lunargoo_frontend_glslang::ast::{Kind, Node};
use lunargoo_gla::{Shader, Value};
use lunargoo_lang::{Effects, Glsl, Op, Precision, Type};
use lunargoo_tree::{Expr, Stmt};

use crate::rules::Rules;
use crate::tree::{Class, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Shape {
    name: &'static str,
    is_float: bool,
    size: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Operation {
    pub shape: Shape,
    pub precision: Option<Precision>,
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` of {} {}", self.name, self.size, if self.is_float { "float" } else { "int" })
    }
}

impl Operation {
    pub fn is_store(&self) -> bool {
        self.shape.name == Op::Store.info().name
    }

    /// `first` is the class of the first operand.
    fn new(op: Op, result: Class, first: Class, size: usize, precision: Option<Precision>) -> Option<Self> {
        let name = match op {
            Op::Load | Op::At | Op::Precise | Op::Index | Op::Select | Op::ArrayLength | Op::Unknown => return None,
            Op::Convert if !first.is_number() || kind_of(first) == kind_of(result) => return None,
            // `x + -1` is printed as `x - 1`, and a comparison may be negated or mirrored.
            Op::Add | Op::Subtract => "sum",
            Op::Less | Op::LessEqual | Op::Greater | Op::GreaterEqual => "order",
            Op::Equal | Op::NotEqual | Op::Same | Op::Different => "equality",
            Op::Multiply | Op::MatrixProduct => "product",
            _ => op.info().name,
        };
        let class = if result == Class::Bool { first } else { result };
        let shape = Shape { name, is_float: class == Class::Float, size };
        (class.is_number() && op.info().effects != Effects::Marker).then_some(Self { shape, precision })
    }

    fn of_types(op: Op, result: &Type, first: Option<&Type>, precision: Option<Precision>) -> Option<Self> {
        Self::new(op, class_of(result), first.map_or(Class::Other, class_of), result.size() as usize, precision)
    }
}

fn kind_of(class: Class) -> Class {
    if class == Class::Uint { Class::Int } else { class }
}

fn class_of(ty: &Type) -> Class {
    match ty.innermost() {
        ty if ty.is_bool() => Class::Bool,
        ty if !ty.takes_precision() => Class::Other,
        ty if ty.is_float() => Class::Float,
        ty if ty.is_integer() => Class::Int,
        _ => Class::Other,
    }
}

/// Without stores, which the structurizer adds and removes.
pub(crate) fn in_bottom_ir(shader: &Shader, function: Value) -> Vec<Operation> {
    let operation = |instruction: Value| {
        let (op, precision) = (shader.op(instruction)?, shader.precision(instruction));
        if let Some(callee) = shader.callee(instruction) {
            return Operation::of_types(op, &callee.result, callee.inputs().next(), precision);
        }
        let first = shader.glsl_type(instruction.operand(0).ty());
        Operation::of_types(op, &shader.glsl_type(instruction.ty())?, first.as_ref(), precision)
    };
    function.instructions().into_iter().filter_map(operation).collect()
}

/// In the order of the text, each after its operands, with the precision that it took from Bottom IR.
pub(crate) fn in_structure(function: &lunargoo_tree::Function) -> Vec<Operation> {
    let mut list = StructureList { function, found: Vec::new() };
    list.statements(&function.body);
    list.found
}

struct StructureList<'f> {
    function: &'f lunargoo_tree::Function,
    found: Vec<Operation>,
}

impl StructureList<'_> {
    fn statements(&mut self, list: &[Stmt]) {
        for statement in list {
            match statement {
                Stmt::Declare(index, Some(value)) => {
                    self.assignment(&Expr::local(*index, &self.function.locals[*index]), value);
                }
                Stmt::Assign(target, value) => self.assignment(target, value),
                Stmt::Loop(found) => {
                    self.statements(&found.start);
                    found.test.iter().for_each(|test| self.expression(test));
                    self.statements(&found.body);
                    self.statements(&found.step);
                }
                _ => {
                    statement.expressions().for_each(|expr| self.expression(expr));
                    statement.lists().into_iter().for_each(|list| self.statements(list));
                }
            }
        }
    }

    fn assignment(&mut self, target: &Expr, value: &Expr) {
        self.expression(target);
        // `a[i + 1] += x` states its index once.
        let sides = match value.op().filter(|op| matches!(op.info().glsl, Glsl::Infix(_))) {
            Some(Op::Add | Op::Multiply) => 2,
            Some(_) => 1,
            None => 0,
        };
        match (0..sides).find(|&side| is_spelled_alike(&value.operands[side], target)) {
            Some(side) => {
                self.expression(&value.operands[1 - side]);
                self.operation(value);
            }
            None => self.expression(value),
        }
        self.found.extend(Operation::of_types(Op::Store, &target.ty, None, target.precision));
    }

    fn expression(&mut self, expr: &Expr) {
        if !is_literal(expr) {
            expr.operands.iter().for_each(|operand| self.expression(operand));
            self.operation(expr);
        }
    }

    fn operation(&mut self, expr: &Expr) {
        let op = match expr.kind {
            lunargoo_tree::Kind::Op(Op::Mix, _) if expr.operands[2].ty.is_bool() => return,
            lunargoo_tree::Kind::Op(op, _) => op,
            lunargoo_tree::Kind::Construct if expr.operands.len() == 1 => Op::Convert,
            _ => return,
        };
        self.found.extend(Operation::of_types(op, &expr.ty, expr.operands.first().map(|o| &o.ty), expr.precision));
    }
}

fn is_spelled_alike(a: &Expr, b: &Expr) -> bool {
    a.kind == b.kind && a.ty == b.ty && a.operands.iter().zip(&b.operands).all(|(a, b)| is_spelled_alike(a, b))
}

fn is_literal(expr: &Expr) -> bool {
    match expr.kind {
        lunargoo_tree::Kind::Constant(_) => true,
        lunargoo_tree::Kind::Call(_) => false,
        _ => !expr.operands.is_empty() && expr.operands.iter().all(is_literal),
    }
}

/// In the same order as [`in_structure`], with the precision that the ES rules give.
pub(crate) fn in_tree<'n>(tree: &Tree, rules: &Rules<'_>, node: &'n Node, found: &mut Vec<(Operation, &'n Node)>) {
    if is_literal_node(node) {
        return;
    }
    node.children().into_iter().for_each(|child| in_tree(tree, rules, child, found));
    found.extend(of_node(tree, rules, node).map(|operation| (operation, node)));
    if let Kind::Assign { target, .. } | Kind::Step { target, .. } = &node.kind {
        let store =
            Operation::new(Op::Store, tree.class(target.ty), Class::Other, tree.size(target.ty), rules.of(target));
        found.extend(store.map(|store| (store, node)));
    }
}

/// What the node itself computes.
pub(crate) fn of_node(tree: &Tree, rules: &Rules<'_>, node: &Node) -> Option<Operation> {
    let op = match &node.kind {
        Kind::Operator(symbol, operands) if symbol == "-" && operands.len() == 1 => Op::Negate,
        Kind::Operator(symbol, _) | Kind::Assign { operator: Some(symbol), .. } => Op::spelled(symbol)?,
        Kind::Step { .. } => Op::Add,
        Kind::Construct(operands) if operands.len() == 1 => Op::Convert,
        Kind::BuiltIn { name, arguments, .. } if name == "mix" && tree.class(arguments[2].ty) == Class::Bool => {
            return None;
        }
        Kind::BuiltIn { name, .. } => Op::named(name),
        _ => return None,
    };
    let first = node.children().first().map_or(Class::Other, |first| tree.class(first.ty));
    Operation::new(op, tree.class(node.ty), first, tree.size(node.ty), rules.of(node))
}

fn is_literal_node(node: &Node) -> bool {
    match &node.kind {
        Kind::Constant(_) | Kind::Table(_) => true,
        Kind::Operator(..) | Kind::Construct(_) | Kind::BuiltIn { .. } | Kind::Swizzle(..) | Kind::Index(..) => {
            let children = node.children();
            !children.is_empty() && children.into_iter().all(is_literal_node)
        }
        _ => false,
    }
}
