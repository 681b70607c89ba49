//! Values known at compile time.

use crate::{Scalar, Type};

/// One scalar. An integer holds its mathematical value, whatever its width and signedness.
#[derive(Clone, Copy, Debug)]
pub enum Literal {
    Bool(bool),
    Int(i128),
    Float(f64),
}

/// Floats are equal if their bits are.
impl PartialEq for Literal {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            _ => false,
        }
    }
}

impl Literal {
    pub fn float(self) -> f64 {
        match self {
            Self::Bool(value) => f64::from(u8::from(value)),
            Self::Int(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    pub fn int(self) -> i128 {
        match self {
            Self::Bool(value) => i128::from(value),
            Self::Int(value) => value,
            Self::Float(value) => value as i128,
        }
    }

    pub fn is_true(self) -> bool {
        self.float() != 0.0
    }

    /// Converts as a GLSL constructor does: floats round to the width, and integers wrap.
    pub fn to(self, scalar: Scalar) -> Self {
        match (scalar, self) {
            (Scalar::Bool, _) => Self::Bool(self.is_true()),
            (Scalar::Double, _) => Self::Float(self.float()),
            (Scalar::Float, Self::Int(value)) => Self::Float(f64::from(value as f32)),
            (Scalar::Float, _) => Self::Float(f64::from(self.float() as f32)),
            (Scalar::Half, _) => Self::Float(half::f16::from_f64_const(self.float()).to_f64()),
            // Towards zero, as glslang writes such a constant.
            (Scalar::BFloat, _) => Self::Float(f32::from_bits((self.float() as f32).to_bits() & !0xFFFF).into()),
            _ => {
                let spare = 128 - scalar.bits();
                let shifted = self.int() << spare;
                Self::Int(if scalar.is_signed() { shifted >> spare } else { (shifted as u128 >> spare) as i128 })
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    pub ty: Type,
    /// Every scalar in it, in order. Matrices go column by column. A cooperative matrix has one for all its elements.
    pub scalars: Vec<Literal>,
}

impl Constant {
    /// Converts each scalar to its place in `ty`. Any that are missing are zero.
    pub fn new(ty: Type, scalars: impl IntoIterator<Item = Literal>) -> Self {
        fn fill(ty: &Type, from: &mut dyn Iterator<Item = Literal>, into: &mut Vec<Literal>) {
            if let Some(scalar) = ty.scalar().or(ty.cooperative().map(|matrix| matrix.scalar)) {
                into.extend((0..ty.size()).map(|_| from.next().unwrap_or(Literal::Int(0)).to(scalar)));
            } else if let Type::Opaque(_) | Type::Reference(_) = ty {
                into.push(from.next().unwrap_or(Literal::Int(0)));
            } else {
                (0..ty.part_count()).for_each(|index| fill(&ty.part(index), from, into));
            }
        }
        let mut converted = Vec::new();
        fill(&ty, &mut scalars.into_iter(), &mut converted);
        Self { ty, scalars: converted }
    }

    pub fn splat(ty: Type, value: Literal) -> Self {
        Self::new(ty, std::iter::repeat(value))
    }

    pub fn zero(ty: Type) -> Self {
        Self::new(ty, [])
    }

    pub fn part(&self, index: u32) -> Self {
        let ty = self.ty.part(index);
        let start = match self.ty {
            Type::Struct(_) | Type::Tuple(_) => (0..index).map(|earlier| self.ty.part(earlier).size()).sum(),
            _ => u64::from(index) * ty.size(),
        };
        let scalars = self.scalars[start as usize..][..ty.size() as usize].to_vec();
        Self { ty, scalars }
    }

    /// The value in every lane, if they are all the same.
    pub fn uniform_value(&self) -> Option<Literal> {
        let first = *self.scalars.first()?;
        self.scalars.iter().all(|&scalar| scalar == first).then_some(first)
    }

    pub fn floats(&self) -> Vec<f64> {
        self.scalars.iter().map(|scalar| scalar.float()).collect()
    }
}

/// For messages.
impl std::fmt::Display for Constant {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.ty, self.scalars.first()) {
            (Type::Vector(Scalar::Double, 1), Some(Literal::Float(value))) => write!(f, "{value:?}"),
            (Type::Vector(_, 1), Some(Literal::Float(value))) => write!(f, "{:?}", *value as f32),
            (Type::Vector(_, 1), Some(Literal::Int(value))) => write!(f, "{value}"),
            (Type::Vector(_, 1), Some(Literal::Bool(value))) => write!(f, "{value}"),
            (ty, _) => {
                let parts: Vec<String> = (0..ty.part_count()).map(|index| self.part(index).to_string()).collect();
                write!(f, "{}({})", ty.to_string().trim_start_matches('$'), parts.join(", "))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_wrap_to_their_width() {
        assert_eq!(Literal::Int(-1).to(Scalar::Uint), Literal::Int(0xFFFF_FFFF));
        assert_eq!(Literal::Int(0x8000).to(Scalar::Int16), Literal::Int(-0x8000));
        assert_eq!(Literal::Float(-2.9).to(Scalar::Int), Literal::Int(-2));
    }
}
