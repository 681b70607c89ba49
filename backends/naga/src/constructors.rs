//! Constructors, conversions and bit casts.

use lunargoo_lang::{Constant, Result, Scalar, Type};
use lunargoo_tree::{Expr, Kind};
use naga::Expression;

use crate::Writer;
use crate::values::Value;

impl Writer<'_> {
    pub fn construct(&mut self, expr: &Expr) -> Result<Value> {
        let ty = &expr.ty;
        self.ty(ty)?;
        let Some(scalar) = ty.scalar().filter(|_| !ty.is_aggregate()) else {
            let parts = self.expressions(&expr.operands)?;
            return self.compose(ty, &parts);
        };
        // Scalars and vectors, of the right kind of number.
        let mut runs = Vec::new();
        for operand in &expr.operands {
            let value = match &operand.kind {
                Kind::Constant(known) => {
                    self.constant(&Constant::new(known.ty.with_scalar(scalar), known.scalars.clone()))?
                }
                _ => self.expression(operand)?,
            };
            for vector in if value.ty.is_matrix() { self.parts(&value) } else { vec![value] } {
                runs.push(self.convert(&vector, scalar)?);
            }
        }
        let is_one_scalar = runs.len() == 1 && runs[0].ty.is_scalar();
        let &Type::Matrix { columns, rows, .. } = ty else {
            return if is_one_scalar { Ok(self.splat(&runs[0], ty.lanes())) } else { self.lanes(&runs, 0, ty) };
        };
        let column = |column: u32| match is_one_scalar || expr.operands[0].ty.is_matrix() {
            true => self.over_identity(&runs, column, &ty.part(0)),
            false => self.lanes(&runs, column * rows, &ty.part(0)),
        };
        let columns = (0..columns).map(column).collect::<Result<Vec<_>>>()?;
        self.compose(ty, &columns)
    }

    /// A vector of the lanes of `runs` laid end to end, from `start`.
    fn lanes(&mut self, runs: &[Value], start: u32, ty: &Type) -> Result<Value> {
        let (mut parts, mut first) = (Vec::new(), 0);
        for run in runs {
            let wanted = (0..run.ty.lanes()).filter(|lane| (start..start + ty.lanes()).contains(&(first + lane)));
            parts.extend(wanted.clone().next().map(|_| self.swizzle(run, wanted)));
            first += run.ty.lanes();
        }
        self.compose(ty, &parts)
    }

    /// A column of the identity with `given` laid over it: a scalar for its diagonal, or the columns of a matrix.
    fn over_identity(&mut self, given: &[Value], column: u32, ty: &Type) -> Result<Value> {
        let mut parts = Vec::new();
        if let Some(own) = given.get(column as usize).filter(|own| !own.ty.is_scalar()) {
            parts.push(self.swizzle(own, 0..own.ty.lanes().min(ty.lanes())));
        }
        for row in parts.first().map_or(0, |part| part.ty.lanes())..ty.lanes() {
            parts.push(match given {
                [diagonal] if row == column => diagonal.clone(),
                _ => self.number(&ty.with_lanes(1), f64::from(row == column))?,
            });
        }
        self.compose(ty, &parts)
    }

    /// A scalar or a vector, as lanes of `to`.
    pub fn convert(&mut self, value: &Value, to: Scalar) -> Result<Value> {
        if value.ty.scalar() == Some(to) {
            return Ok(value.clone());
        }
        let ([expr], target) = (self.not_all_constant([value])?, self.scalar(to)?);
        Ok(self.value(&value.ty.with_scalar(to), Expression::As { expr, target }))
    }

    pub fn bit_cast(&mut self, value: &Value, to: &Type) -> Result<Value> {
        let ([expr], ty) = (self.not_all_constant([value])?, self.ty(to)?);
        Ok(self.value(to, Expression::Bitcast { expr, ty }))
    }
}
