//! Conversions between numbers, and the same bits as another type.

use lunargoo_lang::ops::spirv::Instruction as Code;
use lunargoo_lang::{Literal, Op, Precision, Scalar, Type};
use rspirv::spirv::Op as S;

use super::{Lowering, Operand};
use crate::binary::Instruction;
use crate::problem::{Result, ensure, refuse};

const ADDRESS: Type = Type::Vector(Scalar::Uint64, 1);
const ADDRESS_HALVES: Type = Type::Vector(Scalar::Uint, 2);

/// The bits of each lane and the number of lanes, for a scalar or vector of numbers.
fn shape(ty: &Type) -> Option<(u32, u32)> {
    if let Type::Vector(scalar, lanes) = ty { (*scalar != Scalar::Bool).then(|| (scalar.bits(), *lanes)) } else { None }
}

fn unsigned(bits: u32, lanes: u32) -> Type {
    Type::Vector(Scalar::integer(bits, false).expect("a number has that width"), lanes)
}

impl<'c> Lowering<'c> {
    /// `None` for any other instruction.
    pub fn conversion(&mut self, i: &Instruction) -> Result<Option<Operand<'c>>> {
        // Whether the operand and the result are signed, or `None` for floats.
        let (from, to) = match i.op {
            S::ConvertFToU | S::ConvertFToS => (None, Some(i.op == S::ConvertFToS)),
            S::ConvertUToF | S::ConvertSToF => (Some(i.op == S::ConvertSToF), None),
            S::UConvert | S::SConvert => (Some(i.op == S::SConvert), Some(i.op == S::SConvert)),
            S::FConvert | S::QuantizeToF16 => (None, None),
            S::Bitcast | S::ConvertPtrToU | S::ConvertUToPtr => {
                let (operand, ty) = (self.value(i.word(0)?)?, self.unit.ty(i.ty)?);
                return self.reinterpret(operand, &ty).map(Some);
            }
            _ => return Ok(None),
        };
        ensure!(!self.rounds_otherwise(i), "GLSL cannot choose how a conversion rounds");
        let (operand, ty) = (self.value(i.word(0)?)?, self.unit.ty(i.ty)?);
        let is_kind = |ty: &Type, sign: Option<bool>| shape(ty).is_some() && ty.is_float() == sign.is_none();
        let fits = is_kind(&operand.ty, from) && is_kind(&ty, to) && operand.ty.lanes() == ty.lanes();
        ensure!(fits, "this cannot convert a `{}` to a `{ty}`", operand.ty);
        if i.op == S::QuantizeToF16 {
            ensure!(operand.ty.scalar() == Some(Scalar::Float), "a `{}` cannot be quantised", operand.ty);
            return self.quantise(operand).map(Some);
        }
        let operand = self.b.hold(operand, self.stated(i)).with_sign(from == Some(true));
        let result = self.convert(&operand, &ty.with_sign(to == Some(true)), self.stated(i));
        Ok(Some(result.with_sign(ty.is_signed())))
    }

    pub fn rounds_otherwise(&self, conversion: &Instruction) -> bool {
        self.unit.module.has(conversion.id, rspirv::spirv::Decoration::FPRoundingMode)
    }

    pub fn convert(&self, operand: &Operand<'c>, to: &Type, precision: Option<Precision>) -> Operand<'c> {
        if operand.ty == *to {
            operand.clone()
        } else {
            self.compute(Op::Convert, std::slice::from_ref(operand), to, precision)
        }
    }

    /// To or from a buffer reference.
    pub fn cast(&self, operand: &Operand, to: &Type) -> Operand<'c> {
        Operand::new(self.b.opaque_op(Op::Cast, to, &[operand.typed()]), to.clone(), self.ceiling())
    }

    /// On the bits, since `packHalf2x16` keeps subnormal halves, and may round what is too large down to a finite one.
    /// `RelaxedPrecision` has no effect on this instruction.
    fn quantise(&self, operand: Operand<'c>) -> Result<Operand<'c>> {
        const SIGN: u32 = 1 << 31;
        const LOST_BITS: u32 = f32::MANTISSA_DIGITS - half::f16::MANTISSA_DIGITS;
        const LOST: u32 = (1 << LOST_BITS) - 1;
        let (floats, ty, ceiling) = (operand.ty.clone(), operand.ty.with_scalar(Scalar::Uint), self.ceiling());
        let number = |value: u32| self.number(&ty, Literal::Int(value.into()));
        let apply = |op: Op, a: &Operand<'c>, b: Operand<'c>| self.compute(op, &[a.clone(), b], &ty, ceiling);
        let bits = self.reinterpret(operand, &ty)?;
        let size = apply(Op::BitAnd, &bits, number(!SIGN));
        // To the nearest, and from halfway to the even one.
        let odd = apply(Op::BitAnd, &apply(Op::ShiftRight, &size, number(LOST_BITS)), number(1));
        let raised = apply(Op::Add, &apply(Op::Add, &size, number(LOST / 2)), odd);
        let mut result = apply(Op::BitAnd, &raised, number(!LOST));
        for (op, limit, then) in [
            (Op::Less, half::f16::MIN_POSITIVE.to_f32(), 0.0),
            (Op::GreaterEqual, 65520.0, f32::INFINITY),
            (Op::Greater, f32::INFINITY, f32::NAN),
        ] {
            let sides = [size.clone(), number(limit.to_bits())];
            let is_past = self.compute(op, &sides, &ty.with_scalar(Scalar::Bool), ceiling);
            result = self.compute(Op::Select, &[is_past, number(then.to_bits()), result], &ty, ceiling);
        }
        self.reinterpret(apply(Op::BitOr, &result, apply(Op::BitAnd, &bits, number(SIGN))), &floats)
    }

    pub fn reinterpret(&self, operand: Operand<'c>, to: &Type) -> Result<Operand<'c>> {
        let is_reference = |ty: &Type| matches!(ty, Type::Reference(_));
        if operand.ty.with_sign(true) == to.with_sign(true) && (shape(to).is_some() || is_reference(to)) {
            return Ok(operand.with_sign(to.is_signed()));
        }
        if is_reference(&operand.ty) && is_reference(to) {
            return Ok(self.cast(&operand, to));
        }
        if is_reference(&operand.ty) || is_reference(to) {
            let number = if is_reference(to) { &operand.ty } else { to };
            let bits = if number.is_scalar() { ADDRESS } else { ADDRESS_HALVES };
            if bits == ADDRESS_HALVES {
                self.unit.need(&["GL_EXT_buffer_reference_uvec2"]);
            }
            return match is_reference(to) {
                true => Ok(self.cast(&self.reinterpret(operand, &bits)?, to)),
                false => self.reinterpret(self.cast(&operand, &bits), to),
            };
        }
        let (Some((from_bits, from_lanes)), Some((to_bits, to_lanes))) = (shape(&operand.ty), shape(to)) else {
            refuse!("a `{}` cannot be read as a `{to}`", operand.ty)
        };
        ensure!(from_bits * from_lanes == to_bits * to_lanes, "a `{}` and a `{to}` differ in size", operand.ty);
        if let Some(result) = self.cast_at_once(&operand, to) {
            return Ok(result);
        }
        if from_lanes > 1 && to_lanes > 1 && from_bits != to_bits {
            // One part for each lane of the wider type.
            let parts = from_lanes.min(to_lanes);
            let part = |part: u32| {
                let lanes: Vec<u32> = (part * from_lanes / parts..(part + 1) * from_lanes / parts).collect();
                self.reinterpret(self.lanes(&operand, &lanes), &to.with_lanes(to_lanes / parts))
            };
            return Ok(self.join(&(0..parts).map(part).collect::<Result<Vec<_>>>()?, self.ceiling()));
        }
        // Every change of width is there for integers.
        let between = match (operand.ty.is_float(), to.is_float()) {
            (true, _) => unsigned(from_bits, from_lanes),
            (_, true) => unsigned(to_bits, to_lanes),
            _ => refuse!("GLSL cannot read a `{}` as a `{to}`", operand.ty),
        };
        let Some(between) = self.cast_at_once(&operand, &between) else {
            refuse!("GLSL cannot read a `{}` as a `{to}`", operand.ty)
        };
        self.reinterpret(between, to)
    }

    /// With one built-in function, if there is one.
    fn cast_at_once(&self, operand: &Operand<'c>, to: &Type) -> Option<Operand<'c>> {
        let rows = [Op::from_spirv(Code::Core(S::Bitcast)), &[Op::PackDouble2x32, Op::UnpackDouble2x32]].concat();
        let is_alike = |a: &Type, b: &Type| a.with_sign(true) == b.with_sign(true);
        let find = |is_same: &dyn Fn(&Type, &Type) -> bool| {
            rows.iter().find_map(|&op| {
                let overloads = self.unit.overloads(op);
                let found =
                    overloads.iter().find(|own| is_same(&own.result, to) && is_same(&own.inputs[0], &operand.ty))?;
                Some((op, found.inputs[0].is_signed(), found.result.clone()))
            })
        };
        let general = || {
            let op = match (shape(&operand.ty)?, shape(to)?) {
                _ if operand.ty.is_float() || to.is_float() => return None,
                ((8, 2), (16, 1)) => Op::Pack16,
                ((8, 4), (32, 1)) => Op::Pack32,
                ((16 | 32, 1), (8, _)) => Op::Unpack8,
                _ => return None,
            };
            Some((op, to.is_signed(), to.clone()))
        };
        let (op, signed, result) = find(&|a, b| a == b).or_else(|| find(&is_alike)).or_else(general)?;
        let ceiling = self.ceiling();
        let operand = self.b.hold(operand.clone(), ceiling).with_sign(signed);
        Some(self.compute(op, &[operand], &result, ceiling).with_sign(to.is_signed()))
    }
}
