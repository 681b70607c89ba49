//! Operators and built-in functions, other than those of textures, memory and subgroups.

use lunargoo_lang::ops::spirv::Form;
use lunargoo_lang::{Constant, Effects, Language, Op, Result, Scalar, Stage, Type};
use lunargoo_tree::{Expr, Kind};
use naga::{
    BinaryOperator as Binary, DerivativeAxis, DerivativeControl, Expression, MathFunction as Math, RelationalFunction,
    Statement, UnaryOperator,
};

use crate::Writer;
use crate::values::Value;

#[rustfmt::skip]
fn operator(op: Op) -> Option<Binary> {
    Some(match op {
        Op::Add => Binary::Add, Op::Subtract => Binary::Subtract, Op::Multiply | Op::MatrixProduct => Binary::Multiply,
        Op::Divide => Binary::Divide, Op::Remainder => Binary::Modulo,
        Op::ShiftLeft => Binary::ShiftLeft, Op::ShiftRight => Binary::ShiftRight,
        Op::BitAnd => Binary::And, Op::BitOr => Binary::InclusiveOr, Op::BitXor => Binary::ExclusiveOr,
        Op::And => Binary::LogicalAnd, Op::Or => Binary::LogicalOr,
        Op::Less => Binary::Less, Op::LessEqual => Binary::LessEqual, Op::Greater => Binary::Greater,
        Op::GreaterEqual => Binary::GreaterEqual, Op::Equal => Binary::Equal, Op::NotEqual => Binary::NotEqual,
        _ => return None,
    })
}

#[rustfmt::skip]
fn function(op: Op) -> Option<Math> {
    Some(match op {
        Op::Radians => Math::Radians, Op::Degrees => Math::Degrees,
        Op::Sin => Math::Sin, Op::Cos => Math::Cos, Op::Tan => Math::Tan,
        Op::Asin => Math::Asin, Op::Acos => Math::Acos, Op::Atan => Math::Atan,
        Op::Sinh => Math::Sinh, Op::Cosh => Math::Cosh, Op::Tanh => Math::Tanh,
        Op::Asinh => Math::Asinh, Op::Acosh => Math::Acosh, Op::Atanh => Math::Atanh,
        Op::Pow => Math::Pow, Op::Exp => Math::Exp, Op::Log => Math::Log, Op::Exp2 => Math::Exp2, Op::Log2 => Math::Log2,
        Op::Sqrt => Math::Sqrt, Op::InverseSqrt => Math::InverseSqrt, Op::Abs => Math::Abs, Op::Sign => Math::Sign,
        Op::Floor => Math::Floor, Op::Ceil => Math::Ceil, Op::Trunc => Math::Trunc, Op::Fract => Math::Fract,
        // In each of the languages, naga's goes to the even number.
        Op::Round | Op::RoundEven => Math::Round,
        Op::Min => Math::Min, Op::Max => Math::Max, Op::Clamp => Math::Clamp, Op::Mix => Math::Mix,
        Op::Step => Math::Step, Op::SmoothStep => Math::SmoothStep, Op::Fma => Math::Fma, Op::Ldexp => Math::Ldexp,
        Op::PackUnorm2x16 => Math::Pack2x16unorm, Op::UnpackUnorm2x16 => Math::Unpack2x16unorm,
        Op::PackSnorm2x16 => Math::Pack2x16snorm, Op::UnpackSnorm2x16 => Math::Unpack2x16snorm,
        Op::PackUnorm4x8 => Math::Pack4x8unorm, Op::UnpackUnorm4x8 => Math::Unpack4x8unorm,
        Op::PackSnorm4x8 => Math::Pack4x8snorm, Op::UnpackSnorm4x8 => Math::Unpack4x8snorm,
        Op::PackHalf2x16 => Math::Pack2x16float, Op::UnpackHalf2x16 => Math::Unpack2x16float,
        Op::Length => Math::Length, Op::Distance => Math::Distance, Op::Dot => Math::Dot, Op::Cross => Math::Cross,
        Op::Normalize => Math::Normalize, Op::FaceForward => Math::FaceForward, Op::Reflect => Math::Reflect,
        Op::Refract => Math::Refract, Op::Transpose => Math::Transpose, Op::Determinant => Math::Determinant,
        Op::BitfieldExtract => Math::ExtractBits, Op::BitfieldInsert => Math::InsertBits,
        Op::BitfieldReverse => Math::ReverseBits, Op::BitCount => Math::CountOneBits,
        Op::FindLSB => Math::FirstTrailingBit, Op::FindMSB => Math::FirstLeadingBit,
        Op::CountLeadingZeros => Math::CountLeadingZeros, Op::CountTrailingZeros => Math::CountTrailingZeros,
        _ => return None,
    })
}

#[rustfmt::skip]
fn derivative(op: Op) -> Option<(DerivativeAxis, DerivativeControl)> {
    use DerivativeAxis::*;
    use DerivativeControl::{Coarse, Fine, None as Any};
    Some(match op {
        Op::DFdx => (X, Any), Op::DFdy => (Y, Any), Op::Fwidth => (Width, Any),
        Op::DFdxFine => (X, Fine), Op::DFdyFine => (Y, Fine), Op::FwidthFine => (Width, Fine),
        Op::DFdxCoarse => (X, Coarse), Op::DFdyCoarse => (Y, Coarse), Op::FwidthCoarse => (Width, Coarse),
        _ => return None,
    })
}

pub fn known(expr: &Expr) -> Option<&Constant> {
    if let Kind::Constant(constant) = &expr.kind { Some(constant) } else { None }
}

/// Whether it is a constant whose every lane passes `test`.
pub fn is_known_to(expr: &Expr, test: impl Fn(f64) -> bool) -> bool {
    known(expr).is_some_and(|constant| constant.floats().into_iter().all(test))
}

/// Whether both are constants, and each pair of lanes passes `test`.
fn are_known_to(first: &Expr, second: &Expr, test: fn(f64, f64) -> bool) -> bool {
    let lanes = |expr| known(expr).map(|constant| constant.floats().into_iter().cycle().take(12));
    lanes(first).zip(lanes(second)).is_some_and(|(first, second)| first.zip(second).all(|(a, b)| test(a, b)))
}

impl Writer<'_> {
    pub fn operation(&mut self, op: Op, call: &Expr) -> Result<Option<Value>> {
        let info = op.info();
        match (op, info.spirv.form) {
            (Op::Discard | Op::Terminate | Op::Demote, _) => {
                self.push(Statement::Kill);
                // The invocation goes on as a helper, as on most drivers for GLSL. It must still leave its loops.
                if op != Op::Demote && self.body.loop_depth > 0 {
                    self.leave()?;
                }
                Ok(None)
            }
            (Op::ControlBarrier | Op::MemoryBarrier, _) => self.barrier(op, call).map(|()| None),
            (Op::ArrayLength, _) => self.array_length(&call.operands[0]).map(Some),
            (_, Form::Atomic) => self.atomic(op, call),
            (_, Form::Lookup(lookup)) => self.lookup(lookup, call).map(Some),
            _ if call.operands.first().is_some_and(|first| first.ty.contains_opaque()) => {
                self.image_operation(op, call)
            }
            _ if info.effects == Effects::Collective => self.subgroup_operation(op, call).map(Some),
            (Op::Select | Op::And | Op::Or, _) if self.must_branch(call) => self.branch(op, call).map(Some),
            _ if matches!(info.effects, Effects::Pure | Effects::Derivative) => {
                let operands = self.expressions(&call.operands)?;
                self.pure(op, call, operands).map(Some)
            }
            _ => self.unknown(call),
        }
    }

    pub fn unknown<T>(&self, call: &Expr) -> Result<T> {
        let Kind::Op(_, name) = &call.kind else { unreachable!("it is an operation") };
        self.cannot_write(&format!("`{name}`"))
    }

    /// naga computes all operands first. That is harmless but for a call, and for an index where nothing checks it.
    fn must_branch(&self, choice: &Expr) -> bool {
        let mut is_guarded = !matches!(choice.ty, Type::Vector(..));
        choice.operands[1..].iter().for_each(|operand| {
            operand.walk(&mut |inner| {
                is_guarded |= match inner.kind {
                    Kind::Index => inner.known_index().is_none() && self.language != Language::Wgsl,
                    Kind::Op(op, _) => op.info().effects == Effects::Write,
                    Kind::Call(_) => true,
                    _ => false,
                };
            });
        });
        is_guarded && choice.operands[0].ty.is_scalar()
    }

    fn branch(&mut self, op: Op, choice: &Expr) -> Result<Value> {
        let (truth, operands) = (Expr::truth(op == Op::Or), &choice.operands);
        let sides = match op {
            Op::And => [&operands[1], &truth],
            Op::Or => [&truth, &operands[1]],
            _ => [&operands[1], &operands[2]],
        };
        let (condition, result) =
            (self.expression(&operands[0])?.handle, self.variable(self.own_name("chosen"), &choice.ty)?);
        let [accept, reject] = sides.map(|side| {
            self.nested(|writer| {
                let value = writer.expression(side)?;
                writer.store(&result, &value)
            })
        });
        self.push(Statement::If { condition, accept: accept?, reject: reject? });
        self.load(&result)
    }

    fn pure(&mut self, op: Op, call: &Expr, mut operands: Vec<Value>) -> Result<Value> {
        let ty = &call.ty;
        self.ty(ty)?;
        if ty.is_matrix() && op.info().per_lane {
            return self.by_columns(op, call, &operands);
        }
        if op.info().per_lane && !matches!(op, Op::Multiply | Op::Select | Op::BitfieldExtract | Op::BitfieldInsert) {
            operands = operands.iter().map(|operand| self.splat(operand, ty.lanes())).collect();
        }
        match (op, &operands[..]) {
            (Op::Precise, [value]) => self.precise(value.clone(), None),
            (Op::Convert, [value]) => self.convert(value, ty.scalar().unwrap_or(Scalar::Float)),
            (Op::Select, [test, yes, no]) => self.select(test, yes, no),
            (Op::Mix, [no, yes, test]) if test.ty.is_bool() => self.select(test, yes, no),
            (Op::Negate, [value]) if ty.scalar() == Some(Scalar::Uint) => {
                let zero = self.zero(ty)?;
                self.binary(ty, Binary::Subtract, &zero, value)
            }
            (Op::Negate | Op::Not | Op::BitNot, [value]) => {
                let op = match op {
                    Op::Negate => UnaryOperator::Negate,
                    Op::Not => UnaryOperator::LogicalNot,
                    _ => UnaryOperator::BitwiseNot,
                };
                let [expr] = self.not_all_constant([value])?;
                Ok(self.value(ty, Expression::Unary { op, expr }))
            }
            (Op::Any | Op::All, [value]) if value.ty.is_scalar() => Ok(value.clone()),
            (Op::Any | Op::All, [value]) => {
                let fun = if op == Op::Any { RelationalFunction::Any } else { RelationalFunction::All };
                let [argument] = self.not_all_constant([value])?;
                Ok(self.value(ty, Expression::Relational { fun, argument }))
            }
            (Op::Same | Op::Different, [left, right]) => self.compare(op == Op::Same, left, right),
            (Op::IsNan | Op::IsInf, [value]) => self.classify(op, ty, value),
            (Op::FloatBitsToInt | Op::FloatBitsToUint | Op::IntBitsToFloat | Op::UintBitsToFloat, [value]) => {
                self.bit_cast(value, ty)
            }
            (Op::Min3 | Op::Max3 | Op::Mid3, [a, b, c]) => self.of_three(op, [a, b, c]),
            (_, [left, right]) if operator(op).is_some() => self.operator(op, call, left, right),
            (_, [value]) if derivative(op).is_some() && self.stage() == Stage::Fragment => {
                let ((axis, ctrl), expr) =
                    (derivative(op).expect("it has one"), self.convert(value, Scalar::Float)?.handle);
                let slope = self.value(&ty.with_scalar(Scalar::Float), Expression::Derivative { axis, ctrl, expr });
                self.convert(&slope, ty.scalar().expect("it is a float"))
            }
            _ => match function(op) {
                Some(fun) => self.function(fun, call, operands),
                None => self.unknown(call),
            },
        }
    }

    /// The languages have little arithmetic on whole matrices.
    fn by_columns(&mut self, op: Op, call: &Expr, operands: &[Value]) -> Result<Value> {
        let ty = &call.ty;
        match (op, operands) {
            (Op::Add | Op::Subtract, [left, right]) if left.ty == right.ty => self.operator(op, call, left, right),
            (Op::Multiply, [left, right]) if left.ty != right.ty => self.operator(op, call, left, right),
            _ => {
                let (of_column, mut columns) = (Expr { ty: ty.part(0), ..call.clone() }, Vec::new());
                for column in 0..ty.part_count() {
                    let own = operands.iter().map(|operand| self.part(operand, column)).collect();
                    columns.push(self.pure(op, &of_column, own)?);
                }
                self.compose(ty, &columns)
            }
        }
    }

    fn operator(&mut self, op: Op, call: &Expr, left: &Value, right: &Value) -> Result<Value> {
        let stated = &call.operands[1];
        let right = match op {
            Op::ShiftLeft | Op::ShiftRight => {
                match known(stated).filter(|_| is_known_to(stated, |n| (0.0..32.0).contains(&n))) {
                    Some(count) => {
                        let lanes = count.scalars.iter().copied().cycle();
                        self.constant(&Constant::new(call.ty.with_scalar(Scalar::Uint), lanes))?
                    }
                    None => {
                        let count = self.at_run_time(right)?;
                        self.convert(&count, Scalar::Uint)?
                    }
                }
            }
            Op::Divide | Op::Remainder if call.ty.is_integer() && !is_known_to(stated, |n| n != 0.0) => {
                self.at_run_time(right)?
            }
            _ => right.clone(),
        };
        self.binary(&call.ty, operator(op).expect("the caller checked"), left, &right)
    }

    pub fn select(&mut self, test: &Value, yes: &Value, no: &Value) -> Result<Value> {
        let [yes, no] = [yes, no].map(|side| self.splat(side, test.ty.lanes()));
        // Up to HLSL 2018 a vector of bools needs `?:`, and from 2021 on `select`.
        if self.language == Language::Hlsl && !test.ty.is_scalar() {
            let lane = |lane| {
                let [test, yes, no] = [test, &yes, &no].map(|whole| self.part(whole, lane));
                self.select(&test, &yes, &no)
            };
            let lanes = (0..test.ty.lanes()).map(lane).collect::<Result<Vec<_>>>()?;
            return self.compose(&yes.ty, &lanes);
        }
        let [condition, accept, reject] = self.not_all_constant([test, &yes, &no])?;
        Ok(self.value(&yes.ty, Expression::Select { condition, accept, reject }))
    }

    /// Of whole values. The languages compare only lane by lane.
    fn compare(&mut self, is_same: bool, left: &Value, right: &Value) -> Result<Value> {
        if let Type::Vector(_, lanes) = left.ty {
            let (op, fun) = if is_same {
                (Binary::Equal, RelationalFunction::All)
            } else {
                (Binary::NotEqual, RelationalFunction::Any)
            };
            let each = self.binary(&Type::Vector(Scalar::Bool, lanes), op, left, right)?;
            return Ok(if lanes == 1 {
                each
            } else {
                self.value(&Type::BOOL, Expression::Relational { fun, argument: each.handle })
            });
        }
        let pairs = self.parts(left).into_iter().zip(self.parts(right));
        let mut results =
            pairs.map(|(left, right)| self.compare(is_same, &left, &right)).collect::<Result<Vec<_>>>()?;
        // In pairs, so that the brackets stay shallow.
        let join = if is_same { Binary::LogicalAnd } else { Binary::LogicalOr };
        while results.len() > 1 {
            let joined = results.chunks(2).map(|pair| match pair {
                [first, second] => self.binary(&Type::BOOL, join, first, second),
                _ => Ok(pair[0].clone()),
            });
            results = joined.collect::<Result<_>>()?;
        }
        Ok(results.remove(0))
    }

    /// By the bits, since WGSL has no such functions, and any of the compilers may take every float to be finite.
    fn classify(&mut self, op: Op, ty: &Type, value: &Value) -> Result<Value> {
        let (float, unsigned) = (self.convert(value, Scalar::Float)?, ty.with_scalar(Scalar::Uint));
        let (bits, mask) = (self.bit_cast(&float, &unsigned)?, self.number(&unsigned, i32::MAX.into())?);
        let (size, infinity) =
            (self.arithmetic(Binary::And, &bits, &mask)?, self.number(&unsigned, f32::INFINITY.to_bits().into())?);
        self.binary(ty, if op == Op::IsNan { Binary::Greater } else { Binary::Equal }, &size, &infinity)
    }

    fn of_three(&mut self, op: Op, [a, b, c]: [&Value; 3]) -> Result<Value> {
        let mut pick = |fun, x: &Value, y: &Value| self.math(&a.ty, fun, &[x.clone(), y.clone()]);
        let fun = if op == Op::Min3 { Math::Min } else { Math::Max };
        let first = pick(fun, a, b)?;
        if op != Op::Mid3 {
            return pick(fun, &first, c);
        }
        let (low, high) = (pick(Math::Min, a, b)?, pick(Math::Min, &first, c)?);
        pick(Math::Max, &low, &high)
    }

    fn function(&mut self, fun: Math, call: &Expr, mut operands: Vec<Value>) -> Result<Value> {
        let (ty, stated, first) = (&call.ty, &call.operands, operands[0].clone());
        match fun {
            Math::Atan if operands.len() == 2 => return self.math(ty, Math::Atan2, &operands),
            Math::Clamp if !are_known_to(&stated[1], &stated[2], |low, high| low <= high) => {
                let raised = self.math(ty, Math::Max, &operands[..2])?;
                return self.math(ty, Math::Min, &[raised, operands[2].clone()]);
            }
            Math::SmoothStep if !are_known_to(&stated[0], &stated[1], |low, high| low < high) => {
                return self.smooth_step(&operands);
            }
            Math::Dot if first.ty.is_scalar() => return self.binary(ty, Binary::Multiply, &first, &operands[1]),
            Math::Length if first.ty.is_scalar() => return self.math(ty, Math::Abs, &operands),
            Math::Distance | Math::Normalize | Math::FaceForward | Math::Reflect | Math::Refract
                if first.ty.is_scalar() =>
            {
                // They take only vectors, and a second lane of 0 changes nothing.
                let (zero, wide) = (self.zero(ty)?, ty.with_lanes(2));
                for operand in operands.iter_mut().take(if fun == Math::Refract { 2 } else { 3 }) {
                    *operand = self.compose(&wide, &[operand.clone(), zero.clone()])?;
                }
                let result = self.math(if fun == Math::Distance { ty } else { &wide }, fun, &operands)?;
                return Ok(self.part(&result, 0));
            }
            Math::Ldexp => operands[1] = self.at_run_time(&operands[1])?,
            Math::ExtractBits | Math::InsertBits => {
                let offset = operands.len() - 2;
                let fits =
                    are_known_to(&stated[offset], &stated[offset + 1], |a, b| a >= 0.0 && b >= 0.0 && a + b <= 32.0);
                for (operand, stated) in operands.iter_mut().zip(stated).skip(offset) {
                    *operand = match known(stated).filter(|_| fits) {
                        Some(number) => self.number(&Type::UINT, number.floats()[0])?,
                        None => self.convert(operand, Scalar::Uint)?,
                    };
                }
            }
            Math::CountOneBits | Math::FirstTrailingBit | Math::FirstLeadingBit => return self.count_bits(fun, first),
            _ => {}
        }
        self.math(ty, fun, &operands)
    }

    /// These give the type that they take. DXC 1.6 loses track of the sign of what they take and give, so in HLSL
    /// they take no sign, and the result is cast by its bits.
    fn count_bits(&mut self, fun: Math, mut value: Value) -> Result<Value> {
        if self.language != Language::Hlsl {
            let count = self.math(&value.ty.clone(), fun, &[value])?;
            return self.convert(&count, Scalar::Int);
        }
        let unsigned = value.ty.with_scalar(Scalar::Uint);
        if fun == Math::FirstLeadingBit && value.ty.is_signed() {
            let last = self.number(&Type::UINT, 31.0)?;
            let signs = self.arithmetic(Binary::ShiftRight, &value, &last)?;
            value = self.arithmetic(Binary::ExclusiveOr, &value, &signs)?;
        }
        let bits = if value.ty == unsigned { value } else { self.bit_cast(&value, &unsigned)? };
        let count = self.math(&unsigned, fun, &[bits])?;
        self.bit_cast(&count, &unsigned.with_scalar(Scalar::Int))
    }

    /// By GLSL's formula. Shaders count on it for edges in the wrong order, which Metal leaves undefined.
    fn smooth_step(&mut self, operands: &[Value]) -> Result<Value> {
        let [low, high, x] = operands else { unreachable!("it has three operands") };
        let (past, width) = (self.arithmetic(Binary::Subtract, x, low)?, self.arithmetic(Binary::Subtract, high, low)?);
        let share = self.arithmetic(Binary::Divide, &past, &width)?;
        let t = self.math(&x.ty, Math::Saturate, &[share])?;
        let (two, three) = (self.number(&x.ty, 2.0)?, self.number(&x.ty, 3.0)?);
        let (square, twice) =
            (self.arithmetic(Binary::Multiply, &t, &t)?, self.arithmetic(Binary::Multiply, &two, &t)?);
        let rest = self.arithmetic(Binary::Subtract, &three, &twice)?;
        self.arithmetic(Binary::Multiply, &square, &rest)
    }
}
