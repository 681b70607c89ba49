//! Small changes to declarations and expressions, which the rewrites of the interface share.

use std::rc::Rc;

use crate::interface::{Layout, Qualifiers, Storage, Variable};
pub(super) use crate::layout::number as layout_value;
use crate::ops::Op;
use crate::structure::{Expr, Kind, Program};
use crate::types::{Scalar, Type};

pub(super) fn set_layout(qualifiers: &mut Qualifiers, name: &str, value: u32) {
    remove_layout(qualifiers, name);
    qualifiers.layout.push(Layout { name: name.into(), value: Some(value.into()) });
}

/// Returns whether it was there.
pub(super) fn remove_layout(qualifiers: &mut Qualifiers, name: &str) -> bool {
    let count = qualifiers.layout.len();
    qualifiers.layout.retain(|entry| entry.name != name);
    qualifiers.layout.len() < count
}

pub(super) fn with_layout(name: &str) -> Qualifiers {
    Qualifiers { layout: vec![Layout { name: name.into(), value: None }], ..Qualifiers::default() }
}

/// Takes a variable that no code will name out of the interface.
pub(super) fn retire(program: &mut Program, global: usize) {
    program.globals[global].variable = Variable::new("unused", Type::BOOL, Storage::Private, Qualifiers::default());
    program.globals[global].initializer = None;
}

/// `element`, in arrays like those of `outer`.
pub(super) fn in_arrays_of(outer: &Type, element: &Type) -> Type {
    if let Type::Array(inner, length) = outer {
        Type::Array(Rc::new(in_arrays_of(inner, element)), *length)
    } else {
        element.clone()
    }
}

/// Over all dimensions. What is no array has one.
pub(super) fn element_count(ty: &Type) -> u32 {
    if let Type::Array(element, length) = ty { length.saturating_mul(element_count(element)) } else { 1 }
}

pub(super) fn handle_name(ty: &Type) -> Option<&str> {
    if let Type::Opaque(name) = ty.innermost() { Some(name) } else { None }
}

/// Gives every variable, parameter and expression the handle type that `rename` has for its own.
pub(super) fn rename_handles(program: &mut Program, rename: impl Fn(&str) -> Option<String>) {
    let retype = |ty: &mut Type| {
        if let Some(new) = handle_name(ty).and_then(&rename) {
            *ty = in_arrays_of(ty, &Type::Opaque(new.into()));
        }
    };
    program.globals.iter_mut().for_each(|global| retype(&mut global.variable.ty));
    for function in &mut program.functions {
        function.signature.parameters.iter_mut().for_each(|parameter| retype(&mut parameter.ty));
        function.locals.iter_mut().for_each(|local| retype(&mut local.ty));
    }
    program.rewrite_expressions(&mut |expr| retype(&mut expr.ty));
}

/// Puts `new` wherever the code names the variable.
pub(super) fn replace_global(program: &mut Program, global: usize, new: &Expr) {
    program.rewrite_expressions(&mut |expr| {
        if expr.kind == Kind::Global(global) {
            expr.clone_from(new);
        }
    });
}

/// The built-in input of that name, which is added if the shader has not used it.
pub(super) fn built_in_input(program: &mut Program, name: &str, ty: Type) -> Expr {
    let qualifiers = Qualifiers::of_precision(highp(program));
    match program.globals.iter().position(|global| global.variable.name == name) {
        Some(known) => program.global(known),
        None => program.add_global(Variable::new(name, ty, Storage::In, qualifiers)),
    }
}

/// `highp`, where the output has precisions.
pub(super) fn highp(program: &Program) -> Option<crate::types::Precision> {
    program.header.ceiling.and(Some(crate::types::Precision::High))
}

/// It has the type of its first operand.
pub(super) fn arithmetic(op: Op, left: Expr, right: Expr) -> Expr {
    let (ty, precision) = (left.ty.clone(), left.precision.max(right.precision));
    Expr { kind: Kind::op(op), ty, precision, operands: vec![left, right] }
}

pub(super) fn construct(ty: Type, operands: Vec<Expr>) -> Expr {
    let precision = operands.iter().filter_map(|operand| operand.precision).max();
    Expr { kind: Kind::Construct, ty, precision, operands }
}

pub(super) fn converted(value: Expr, scalar: Scalar) -> Expr {
    if value.ty.scalar() == Some(scalar) { value } else { construct(value.ty.with_scalar(scalar), vec![value]) }
}

/// The members and the indices that lead from a variable to a part of it.
pub(super) struct Path {
    pub global: usize,
    pub members: Vec<u32>,
    /// Each with the length of its array, outermost first.
    pub indices: Vec<(Expr, u32)>,
}

impl Path {
    pub fn of(expr: &Expr) -> Option<Self> {
        if let Kind::Global(global) = expr.kind {
            return Some(Self { global, members: Vec::new(), indices: Vec::new() });
        }
        let mut path = Self::of(expr.operands.first().filter(|_| matches!(expr.kind, Kind::Member(_) | Kind::Index))?)?;
        match expr.kind {
            Kind::Member(member) => path.members.push(member),
            _ => path.indices.push((expr.operands[1].clone(), expr.operands[0].ty.part_count())),
        }
        Some(path)
    }

    /// The place of the part, if all its arrays were one.
    pub fn flat_index(&self) -> Option<Expr> {
        let (first, rest) = self.indices.split_first()?;
        Some(rest.iter().fold(first.0.clone(), |row, (index, length)| sum(product(row, *length), index.clone())))
    }
}

pub(super) fn sum(left: Expr, right: Expr) -> Expr {
    match (left.as_index(), right.as_index()) {
        (Some(left), Some(right)) => Expr::index(left.wrapping_add(right)),
        (Some(0), _) => right,
        (_, Some(0)) => left,
        _ => arithmetic(Op::Add, converted(left, Scalar::Int), converted(right, Scalar::Int)),
    }
}

fn product(index: Expr, length: u32) -> Expr {
    match index.as_index() {
        Some(index) => Expr::index(index.wrapping_mul(length)),
        None => arithmetic(Op::Multiply, converted(index, Scalar::Int), Expr::index(length)),
    }
}
