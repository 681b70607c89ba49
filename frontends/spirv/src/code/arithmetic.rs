//! The instructions that are a row of the operation table, and those that are made of a few rows.

use lunargoo_gla::{Callee, Passing};
use lunargoo_lang::ops::spirv::{Form, Instruction as Code};
use lunargoo_lang::{Effects, Glsl, Op, Precision, Scalar, Stage, Type};
use rspirv::spirv::{Op as S, Scope};

use super::{Lowering, Operand};
use crate::binary::{Id, Instruction};
use crate::problem::{Result, ensure, refuse};

fn is_floats(ty: &Type) -> bool {
    matches!(ty, Type::Vector(scalar, _) if scalar.is_float() && *scalar != Scalar::BFloat)
}

fn is_integers(ty: &Type) -> bool {
    matches!(ty, Type::Vector(..)) && ty.is_integer()
}

/// The columns and rows of a matrix. A vector is one column.
fn extent(ty: &Type) -> (u32, u32) {
    if let &Type::Matrix { columns, rows, .. } = ty { (columns, rows) } else { (1, ty.lanes()) }
}

impl<'c> Lowering<'c> {
    /// An instruction that the table knows as `code`. `None` if it has no result.
    pub fn row(&mut self, i: &Instruction, code: Code, ids: &[Id]) -> Result<Option<Operand<'c>>> {
        let is_plain =
            |op: &&Op| matches!(op.info().spirv.form, Form::Plain | Form::Pair) && op.info().effects != Effects::Kill;
        let Some(&op) = Op::from_spirv(code).iter().find(is_plain) else {
            match code {
                Code::Standard(name) => refuse!("the instruction {name:?} is not supported"),
                _ => refuse!("this instruction is not supported here"),
            }
        };
        self.check_stage(op)?;
        let operands = match (op, ids) {
            (Op::EmitStreamVertex | Op::EndStreamPrimitive, &[stream]) => vec![self.constant(stream)?],
            _ => self.values(ids)?,
        };
        let ty = if i.ty == 0 { Type::Void } else { self.unit.ty(i.ty)? };
        if op.info().spirv.form == Form::Pair {
            ensure!(matches!(ty, Type::Struct(_)) && ty.part_count() == 2, "the result is no struct of two members");
            let pair = self.pair(op, code, &operands, [ty.part(0), ty.part(1)], self.stated(i))?;
            return self.assemble(&ty, pair.into(), None).map(Some);
        }
        let precision =
            if matches!(op.info().glsl, Glsl::Relation(_)) { self.enough_for(i, &operands) } else { self.stated(i) };
        let result = self.apply(op, code, &operands, &ty, precision)?;
        Ok((ty != Type::Void).then_some(result))
    }

    pub fn check_stage(&self, op: Op) -> Result<()> {
        let stages: &[Stage] = match op {
            Op::EmitVertex | Op::EndPrimitive | Op::EmitStreamVertex | Op::EndStreamPrimitive => &[Stage::Geometry],
            Op::Demote | Op::HelperInvocation | Op::BeginInvocationInterlock | Op::EndInvocationInterlock => {
                &[Stage::Fragment]
            }
            Op::SetMeshOutputs => &[Stage::Mesh],
            Op::EmitMeshTasks => &[Stage::Task],
            Op::TraceRay => &[Stage::RayGeneration, Stage::ClosestHit, Stage::Miss],
            Op::ExecuteCallable => &[Stage::RayGeneration, Stage::ClosestHit, Stage::Miss, Stage::Callable],
            Op::ReportIntersection => &[Stage::Intersection],
            Op::IgnoreIntersection | Op::TerminateRay => &[Stage::AnyHit],
            _ if op.info().effects == Effects::Derivative => {
                &[Stage::Fragment, Stage::Compute, Stage::Task, Stage::Mesh]
            }
            _ => return Ok(()),
        };
        let stage = self.unit.entry.stage;
        ensure!(stages.contains(&stage), "a `{}` shader has no `{}`", <&str>::from(stage), op.info().name);
        Ok(())
    }

    /// `op` on operands whose types are checked against its prototype, and read with the signs that `code` gives them.
    pub fn apply(
        &self,
        op: Op,
        code: Code,
        operands: &[Operand<'c>],
        ty: &Type,
        precision: Option<Precision>,
    ) -> Result<Operand<'c>> {
        let types: Vec<Type> = operands.iter().map(|operand| operand.ty.clone()).collect();
        let mut overload = self.unit.overload(op, code, &types, ty)?;
        let lanes = types.first().map_or(1, Type::lanes);
        let fits = (op != Op::Cross || lanes == 3) && (!matches!(op, Op::Any | Op::All) || lanes > 1);
        ensure!(fits, "an operand has {lanes} lanes");
        if matches!(op, Op::BitCount | Op::FindLSB | Op::FindMSB) {
            overload.result = overload.result.with_sign(true);
        }
        let mut operands = operands.to_vec();
        // The sign says how an integer widens, so that comes first.
        self.level(op, &mut operands, precision);
        let operands = operands.into_iter().zip(&overload.inputs);
        let operands: Vec<Operand> = operands.map(|(operand, own)| operand.with_sign(own.is_signed())).collect();
        Ok(self.compute(op, &operands, &overload.result, precision).with_sign(ty.is_signed()))
    }

    /// An operation with two results of these types, in the order that SPIR-V has them.
    pub fn pair(
        &self,
        op: Op,
        code: Code,
        operands: &[Operand<'c>],
        types: [Type; 2],
        precision: Option<Precision>,
    ) -> Result<[Operand<'c>; 2]> {
        let is_product = matches!(op, Op::UnsignedMultiplyExtended | Op::SignedMultiplyExtended);
        let inputs: Vec<Type> = operands.iter().map(|operand| operand.ty.clone()).collect();
        let overload = self.unit.overload(op, code, &inputs, if is_product { &Type::Void } else { &types[0] })?;
        let mut operands = operands.to_vec();
        let precision = self.level(op, &mut operands, precision);
        let outputs = overload.outputs.iter().map(|ty| (Passing::Out, ty.clone()));
        let mut callee = Callee::new(op, overload.result, overload.inputs);
        callee.parameters.extend(outputs);
        let (returned, tuple) = (self.b.call_op(&callee, &Operand::values(&operands)), callee.returned_type());
        let part = |place: u32| {
            // GLSL gives the high half of a product first.
            let (index, ty) = (place ^ u32::from(is_product), &types[place as usize]);
            let fits = tuple.part(index).with_sign(true) == ty.with_sign(true);
            ensure!(fits, "`{}` cannot give a `{ty}`", op.info().name);
            Ok(Operand::new(self.b.extract(returned, index), ty.clone(), precision))
        };
        Ok([part(0)?, part(1)?])
    }

    /// The instructions whose operands are not those of a prototype, or that have no row. `None` for any other.
    pub fn irregular(&mut self, i: &Instruction) -> Result<Option<Operand<'c>>> {
        Ok(Some(match i.op {
            S::VectorTimesScalar | S::MatrixTimesScalar | S::VectorTimesMatrix | S::MatrixTimesVector => {
                self.product(i)?
            }
            S::MatrixTimesMatrix | S::OuterProduct => self.product(i)?,
            S::Transpose => {
                let matrix = self.value(i.word(0)?)?;
                let Type::Matrix { scalar, columns, rows } = matrix.ty else {
                    refuse!("a `{}` cannot be transposed", matrix.ty)
                };
                let ty = Type::Matrix { scalar, columns: rows, rows: columns };
                self.compute(Op::Transpose, &[matrix], &ty, self.stated(i))
            }
            S::ShiftLeftLogical | S::ShiftRightLogical | S::ShiftRightArithmetic => {
                let base = self.value_that(i.word(0)?, "an integer", is_integers)?;
                let count = self.value_that(i.word(1)?, "a count for each lane", |ty| {
                    is_integers(ty) && ty.lanes() == base.ty.lanes()
                })?;
                let (declared, is_left) = (self.unit.ty(i.ty)?.is_signed(), i.op == S::ShiftLeftLogical);
                let base = self.b.hold(base, self.stated(i)).with_sign(if is_left {
                    declared
                } else {
                    i.op == S::ShiftRightArithmetic
                });
                let op = if is_left { Op::ShiftLeft } else { Op::ShiftRight };
                self.compute(op, &[base.clone(), count], &base.ty, self.stated(i)).with_sign(declared)
            }
            S::LogicalAnd | S::LogicalOr => {
                let left = self.value_that(i.word(0)?, "a bool", |ty| ty.is_bool() && !ty.is_aggregate())?;
                let (right, op) =
                    (self.value_of(i.word(1)?, &left.ty)?, if i.op == S::LogicalAnd { Op::And } else { Op::Or });
                self.compute(op, &[left, right.clone()], &right.ty, None)
            }
            S::Dot if self.unit.ty(i.ty)? == Type::Vector(Scalar::BFloat, 1) => {
                let ty = self.unit.ty(i.ty)?;
                let left = self.value_that(i.word(0)?, "a vector of its result", |own| own.with_lanes(1) == ty)?;
                let right = self.value_of(i.word(1)?, &left.ty)?;
                self.compute(Op::BFloatDot, &[left, right], &ty, None)
            }
            S::SRem | S::FRem => self.remainder(i)?,
            // Under `-V` it is the source's own `%`.
            S::SMod if self.unit.source.is_none() => self.remainder(i)?,
            S::FOrdNotEqual | S::FUnordEqual | S::FUnordLessThan | S::FUnordGreaterThan => {
                self.unusual_comparison(i)?
            }
            S::FUnordLessThanEqual | S::FUnordGreaterThanEqual => self.unusual_comparison(i)?,
            S::ReadClockKHR => {
                let op = match Scope::from_u32(self.unit.integer(i.word(0)?)?) {
                    Some(Scope::Subgroup) => Op::Clock2x32,
                    Some(Scope::Device) => Op::RealTime2x32,
                    _ => refuse!("only the subgroup and the device have a clock"),
                };
                let halves = self.compute(op, &[], &Type::UINT.with_lanes(2), self.stated(i));
                self.reinterpret(halves, &self.unit.ty(i.ty)?)?
            }
            _ => return Ok(None),
        }))
    }

    fn product(&mut self, i: &Instruction) -> Result<Operand<'c>> {
        let operands = self.values(&i.words::<2>()?)?;
        let (left, right) = (&operands[0].ty, &operands[1].ty);
        let scalar = left.scalar().filter(|scalar| scalar.is_float() && right.scalar() == Some(*scalar));
        let scalar = scalar.filter(|&scalar| scalar != Scalar::BFloat && !left.is_aggregate() && !right.is_aggregate());
        let (op, (columns, rows)) = match (i.op, extent(left), extent(right)) {
            (S::VectorTimesScalar, whole @ (1, 2..), (1, 1)) | (S::MatrixTimesScalar, whole @ (2.., _), (1, 1)) => {
                (Op::Multiply, whole)
            }
            (S::VectorTimesMatrix, (1, lanes), (columns @ 2.., rows)) if lanes == rows => {
                (Op::MatrixProduct, (1, columns))
            }
            (S::MatrixTimesVector, (inner @ 2.., rows), (columns @ 1, other))
            | (S::MatrixTimesMatrix, (inner @ 2.., rows), (columns @ 2.., other))
                if inner == other =>
            {
                (Op::MatrixProduct, (columns, rows))
            }
            (S::OuterProduct, (1, rows @ 2..), (1, columns @ 2..)) => (Op::OuterProduct, (columns, rows)),
            _ => (Op::Unknown, (0, 0)),
        };
        let Some(scalar) = scalar.filter(|_| op != Op::Unknown) else {
            refuse!("this cannot multiply a `{left}` and a `{right}`")
        };
        let ty = if columns == 1 { Type::Vector(scalar, rows) } else { Type::Matrix { scalar, columns, rows } };
        Ok(self.compute(op, &operands, &ty, self.stated(i)))
    }

    /// Those that answer otherwise than GLSL's operators if a side is NaN.
    fn unusual_comparison(&mut self, i: &Instruction) -> Result<Operand<'c>> {
        let left = self.value_that(i.word(0)?, "a float", is_floats)?;
        let sides = [left.clone(), self.value_of(i.word(1)?, &left.ty)?];
        let (bools, precision) = (left.ty.with_scalar(Scalar::Bool), self.enough_for(i, &sides));
        let test = |op: Op| self.compute(op, &sides, &bools, precision);
        let ordered = match i.op {
            S::FUnordLessThan => test(Op::GreaterEqual),
            S::FUnordGreaterThan => test(Op::LessEqual),
            S::FUnordLessThanEqual => test(Op::Greater),
            S::FUnordGreaterThanEqual => test(Op::Less),
            _ => self.compute(Op::Or, &[test(Op::Less), test(Op::Greater)], &bools, None),
        };
        Ok(if i.op == S::FOrdNotEqual { ordered } else { self.compute(Op::Not, &[ordered], &bools, None) })
    }
}
