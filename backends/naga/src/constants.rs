//! Values that are known, in a function or at the top of the module.

use lunargoo_lang::{Constant, Literal, Result, Scalar, Type};
use naga::{Expression, Handle};

use crate::Writer;
use crate::types::vector_size;
use crate::values::Value;

/// There is no literal for infinity or NaN, and the shortest digits of the largest float are too large for WGSL.
fn has_literal(scalar: &Literal) -> bool {
    scalar.float().abs() < f32::MAX.into()
}

pub fn is_literal(constant: &Constant) -> bool {
    constant.scalars.iter().all(has_literal)
}

/// One step of a constant, with the parts that come before it.
enum Form {
    Whole(Expression),
    Splat(Constant),
    Parts(Handle<naga::Type>),
}

impl Writer<'_> {
    fn form(&mut self, constant: &Constant) -> Result<Form> {
        let ty = &constant.ty;
        let is_zero = |scalar: &Literal| scalar.float().to_bits() == 0;
        Ok(match *ty {
            Type::Vector(scalar, 1) => {
                let (float, int) = (constant.scalars[0].float(), constant.scalars[0].int());
                self.scalar(scalar)?;
                Form::Whole(Expression::Literal(match scalar {
                    Scalar::Bool => naga::Literal::Bool(float != 0.0),
                    Scalar::Int => naga::Literal::I32(int as i32),
                    Scalar::Uint => naga::Literal::U32(int as u32),
                    Scalar::Half => naga::Literal::F16(half::f16::from_f64(float)),
                    _ => naga::Literal::F32(float as f32),
                }))
            }
            Type::Vector(..) if constant.uniform_value().is_some() => Form::Splat(constant.part(0)),
            _ if ty.is_aggregate() && constant.scalars.iter().all(is_zero) => {
                Form::Whole(Expression::ZeroValue(self.ty(ty)?))
            }
            _ => Form::Parts(self.ty(ty)?),
        })
    }

    fn build(
        &mut self,
        constant: &Constant,
        part: fn(&mut Self, &Constant) -> Result<Handle<Expression>>,
    ) -> Result<Expression> {
        Ok(match self.form(constant)? {
            Form::Whole(expression) => expression,
            Form::Splat(lane) => {
                Expression::Splat { size: vector_size(constant.ty.lanes()), value: part(self, &lane)? }
            }
            Form::Parts(ty) => {
                let parts = (0..constant.ty.part_count()).map(|index| {
                    let own = constant.part(index);
                    let ty = self.held_as(&constant.ty, index).unwrap_or(own.ty);
                    part(self, &Constant { ty, scalars: own.scalars })
                });
                Expression::Compose { ty, components: parts.collect::<Result<_>>()? }
            }
        })
    }

    /// It must be [literal](is_literal).
    pub fn global_constant(&mut self, constant: &Constant) -> Result<Handle<Expression>> {
        let (expression, span) = (self.build(constant, Self::global_constant)?, self.span());
        Ok(self.module.global_expressions.append(expression, span))
    }

    pub fn constant(&mut self, constant: &Constant) -> Result<Value> {
        if constant.ty.is_scalar() && !is_literal(constant) {
            let scalar = constant.ty.scalar().expect("it is a scalar");
            let bits = self.number(&Type::UINT, (constant.scalars[0].float() as f32).to_bits().into())?;
            let float = self.bit_cast(&bits, &Type::FLOAT)?;
            return self.convert(&float, scalar);
        }
        let expression = self.build(constant, |writer, part| Ok(writer.constant(part)?.handle))?;
        Ok(self.value(&constant.ty, expression))
    }

    /// In every lane.
    pub fn number(&mut self, ty: &Type, value: f64) -> Result<Value> {
        self.constant(&Constant::splat(ty.clone(), Literal::Float(value)))
    }

    pub fn zero(&mut self, ty: &Type) -> Result<Value> {
        if ty.is_aggregate() {
            let zero = Expression::ZeroValue(self.ty(ty)?);
            return Ok(self.value(ty, zero));
        }
        self.number(ty, 0.0)
    }
}
