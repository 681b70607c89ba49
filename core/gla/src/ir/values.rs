//! Between LLVM's types and constants and ours.

use std::rc::Rc;

use lunargoo_lang::{Constant, Literal, Scalar, Type};

use super::Shader;
use crate::llvm::{Opcode, Shape, Ty, Value};

/// Ends a source name within a value's name, to which LLVM adds prefixes and suffixes.
pub(super) const NAME_END: &str = "$";

/// The source variable that held `value`.
pub fn source_name(value: Value) -> Option<String> {
    let name = value.name();
    Some(name.split_once(NAME_END)?.0.rsplit('.').next()?.to_owned()).filter(|name| !name.is_empty())
}

/// Follows one lane back through shuffles, inserts and extracts, to the value and lane that it came
/// from. `None` if it is undefined.
pub fn trace_lane(value: Value<'_>, lane: u32) -> Option<(Value<'_>, u32)> {
    let (source, lane) = trace_moves(value, lane)?;
    if source.is_constant() && source.ty().is_vector() {
        return source.element(lane).filter(|element| !element.is_undefined()).map(|element| (element, 0));
    }
    Some((source, lane))
}

/// The constant float in one lane.
pub fn float_in_lane(value: Value, lane: u32) -> Option<f64> {
    trace_moves(value, lane).and_then(|(source, lane)| source.float_in(lane))
}

/// As [`trace_lane`], but it ends at a constant vector, since reading a lane of one as a value is slow.
pub fn trace_moves(mut value: Value<'_>, mut lane: u32) -> Option<(Value<'_>, u32)> {
    loop {
        let index = |operand: u32| value.operand(operand).as_int().map(|index| index as u32);
        (value, lane) = match value.opcode() {
            Some(Opcode::ShuffleVector) => {
                let (from, width) = (value.shuffled_from(lane)?, value.operand(0).ty().lanes());
                (value.operand(from / width), from % width)
            }
            Some(Opcode::InsertElement) if index(2) == Some(lane) => (value.operand(1), 0),
            Some(Opcode::InsertElement) if index(2).is_some() => (value.operand(0), lane),
            Some(Opcode::ExtractElement) if index(1).is_some() => (value.operand(0), index(1)?),
            Some(_) => return Some((value, lane)),
            None => return (!value.is_undefined()).then_some((value, lane)),
        };
    }
}

impl Shader {
    pub fn llvm_type<'c>(&'c self, ty: &Type) -> Ty<'c> {
        let parts = || (0..ty.part_count()).map(|index| self.llvm_type(&ty.part(index))).collect::<Vec<_>>();
        match ty {
            Type::Void => self.module.void(),
            Type::Vector(Scalar::BFloat, lanes) => self.module.bfloat().with_lanes(*lanes),
            Type::Vector(scalar, lanes) if scalar.is_float() => self.module.float(scalar.bits()).with_lanes(*lanes),
            Type::Vector(scalar, lanes) => self.module.int(scalar.bits()).with_lanes(*lanes),
            Type::Array(element, length) => self.llvm_type(element).array(*length),
            Type::Matrix { .. } | Type::Struct(_) => {
                self.named_type(ty, || self.module.structure(&ty.to_string(), &parts()))
            }
            Type::Opaque(_) | Type::Reference(_) => {
                self.named_type(ty, || self.module.structure(&ty.to_string(), &[self.module.int(64)]))
            }
            Type::SpecialisedArray(..) | Type::Cooperative(_) => {
                self.named_type(ty, || self.module.structure(&ty.to_string(), &[self.llvm_type(&ty.part(0))]))
            }
            Type::Tuple(_) => self.module.structure("", &parts()),
        }
    }

    fn named_type<'c>(&self, ty: &Type, make: impl FnOnce() -> Ty<'c>) -> Ty<'c> {
        if let Some(&known) = self.cache.named_types.borrow().get(ty) {
            return known;
        }
        let made = make();
        self.cache.named_types.borrow_mut().insert(ty.clone(), made.unbound());
        made
    }

    /// With integers taken as signed. `None` for what GLSL has no type for, such as `i3`.
    pub fn glsl_type(&self, ty: Ty) -> Option<Type> {
        if let Some(scalar) = ty.scalar() {
            let lanes = ty.lanes();
            return ((2..=4).contains(&lanes) || !ty.is_vector()).then_some(Type::Vector(scalar, lanes));
        }
        Some(match ty.shape() {
            Shape::Void => Type::Void,
            Shape::Array(element, length) => Type::Array(Rc::new(self.glsl_type(element)?), length),
            Shape::Struct(name, parts) if name.is_empty() => {
                Type::Tuple(parts.into_iter().map(|part| self.glsl_type(part)).collect::<Option<_>>()?)
            }
            Shape::Struct(name, _) => Type::parse(&name, &|key| self.find_struct(key))?,
            Shape::Other => return None,
        })
    }

    pub fn llvm_constant<'c>(&'c self, constant: &Constant) -> Value<'c> {
        let ty = self.llvm_type(&constant.ty);
        match (&constant.ty, constant.scalars.first()) {
            (Type::Vector(_, 1), Some(&Literal::Float(value))) => ty.float(value),
            (Type::Vector(_, 1), Some(value)) => ty.int(value.int()),
            (Type::Opaque(_) | Type::Reference(_) | Type::SpecialisedArray(..), _) => ty.zero(),
            (Type::Cooperative(_), _) => ty.aggregate(&[self.llvm_constant(&constant.part(0))]),
            (whole, _) => ty.aggregate(
                &(0..whole.part_count()).map(|index| self.llvm_constant(&constant.part(index))).collect::<Vec<_>>(),
            ),
        }
    }

    /// What a global starts as, if it says.
    pub fn initializer(&self, global: Value, ty: &Type) -> Option<Constant> {
        self.constant(global.initializer()?, ty)
    }

    /// `value` read as `ty`, if it is constant. Undefined parts read as zero.
    pub fn constant(&self, value: Value, ty: &Type) -> Option<Constant> {
        fn gather(value: Value, ty: &Type, into: &mut Vec<Literal>) -> Option<()> {
            if value.is_undefined() || matches!(ty, Type::Opaque(_) | Type::Reference(_)) {
                into.extend((0..ty.size()).map(|_| Literal::Int(0)));
            } else if ty.is_scalar() {
                into.push(
                    value.as_float().map(Literal::Float).or(value.as_int().map(|bits| Literal::Int(bits.into())))?,
                );
            } else {
                let count = if ty.cooperative().is_some() { 1 } else { ty.part_count() };
                for index in 0..count {
                    match value.float_in(index) {
                        Some(lane) => into.push(Literal::Float(lane)),
                        None => gather(value.element(index)?, &ty.part(index), into)?,
                    }
                }
            }
            Some(())
        }
        if !value.is_constant() {
            return None;
        }
        let mut scalars = Vec::new();
        gather(value, ty, &mut scalars)?;
        Some(Constant::new(ty.clone(), scalars))
    }
}
