//! Holds 8-bit and 16-bit values in 32-bit variables, where the target has them only in blocks.

use lunargoo_lang::{Capabilities, Scalar, Type};
use lunargoo_tree::{Expr, Kind, Local, Stmt};

pub(super) fn widen_variables(body: &mut Vec<Stmt>, locals: &mut [Local], target: &Capabilities) {
    let mut is_widened = vec![false; locals.len()];
    for (local, is_widened) in locals.iter_mut().zip(&mut is_widened) {
        let wide = match local.ty {
            Type::Vector(Scalar::Half, _) if !target.float16_arithmetic => Scalar::Float,
            Type::Vector(scalar, _)
                if scalar.is_integer() && scalar.bits() < 32 && !target.has_integer_arithmetic(scalar.bits()) =>
            {
                Scalar::Int.with_sign(scalar.is_signed())
            }
            _ => continue,
        };
        (local.ty, *is_widened) = (local.ty.with_scalar(wide), true);
    }
    if is_widened.contains(&true) {
        Widener { locals, is_widened }.list(body);
    }
}

struct Widener<'a> {
    locals: &'a [Local],
    is_widened: Vec<bool>,
}

fn converted(value: Expr, ty: &Type) -> Expr {
    Expr::new(Kind::Construct, ty.clone(), None, vec![value])
}

impl Widener<'_> {
    /// A variable or a swizzle of one, at its new type.
    fn widened(&self, expr: &Expr) -> Option<Expr> {
        match &expr.kind {
            Kind::Local(index) if self.is_widened[*index] => Some(Expr::local(*index, &self.locals[*index])),
            Kind::Swizzle(_) => {
                let whole = self.widened(&expr.operands[0])?;
                Some(Expr::new(expr.kind.clone(), whole.ty.with_lanes(expr.ty.lanes()), None, vec![whole]))
            }
            _ => None,
        }
    }

    fn read(&self, expr: &mut Expr) {
        match self.widened(expr) {
            Some(wide) => *expr = converted(wide, &expr.ty),
            None => expr.operands.iter_mut().for_each(|operand| self.read(operand)),
        }
    }

    fn list(&self, list: &mut Vec<Stmt>) {
        for statement in list {
            match statement {
                Stmt::Assign(target, value) => {
                    self.read(value);
                    match self.widened(target) {
                        Some(wide) => (*value, *target) = (converted(value.clone(), &wide.ty), wide),
                        None => self.read(target),
                    }
                }
                _ => {
                    statement.expressions_mut().for_each(|expr| self.read(expr));
                    statement.lists_mut().into_iter().for_each(|inner| self.list(inner));
                }
            }
        }
    }
}
