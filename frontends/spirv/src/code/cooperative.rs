//! Cooperative matrices. SPIR-V says in each instruction whether their integers have a sign, and GLSL in their types.

use std::rc::Rc;

use lunargoo_lang::ops::spirv::Instruction as Code;
use lunargoo_lang::{CooperativeMatrix, Literal, Op, Scalar, Storage, Type};
use rspirv::spirv::{CooperativeMatrixOperands as Flags, CooperativeMatrixUse as Use, Op as S};

use super::places::{Base, Place};
use super::{Lowering, Operand};
use crate::binary::{Id, Instruction};
use crate::problem::{Result, ensure, refuse};

fn with_scalar(matrix: &CooperativeMatrix, scalar: Scalar) -> Type {
    Type::Cooperative(Rc::new(CooperativeMatrix { scalar, ..matrix.clone() }))
}

impl<'c> Lowering<'c> {
    fn matrix(&mut self, id: Id) -> Result<(Operand<'c>, CooperativeMatrix)> {
        let operand = self.value_that(id, "a cooperative matrix", |ty| ty.cooperative().is_some())?;
        let matrix = operand.ty.cooperative().expect("it was checked").clone();
        Ok((operand, matrix))
    }

    fn make(&self, ty: &Type, from: &Operand<'c>) -> Operand<'c> {
        Operand::new(self.b.make_cooperative(ty, &from.typed()), ty.clone(), None)
    }

    /// With integers read as `signed` says, if it does.
    fn matrix_with_sign(&mut self, id: Id, signed: Option<bool>) -> Result<Operand<'c>> {
        let (operand, matrix) = self.matrix(id)?;
        let scalar = signed.map_or(matrix.scalar, |signed| matrix.scalar.with_sign(signed));
        Ok(self.make(&with_scalar(&matrix, scalar), &operand))
    }

    fn on_matrices(&self, op: Op, operands: &[Operand<'c>], ty: &Type) -> Operand<'c> {
        let operands: Vec<_> = operands.iter().map(Operand::typed).collect();
        Operand::new(self.b.opaque_op(op, ty, &operands), ty.clone(), None)
    }

    /// An instruction that computes a cooperative matrix, or its length, from values. `None` for any other.
    pub fn cooperative(&mut self, i: &Instruction) -> Result<Option<Operand<'c>>> {
        if i.op == S::CooperativeMatrixLengthKHR {
            let ty = self.unit.ty(i.word(0)?)?;
            ensure!(ty.cooperative().is_some(), "a `{ty}` is no cooperative matrix");
            let length = Operand::new(self.b.cooperative_length(&ty), Type::INT, self.ceiling());
            return Ok(Some(length.with_sign(self.unit.ty(i.ty)?.is_signed())));
        }
        let Some(ty @ Type::Cooperative(_)) = (i.ty != 0).then(|| self.unit.ty(i.ty)).transpose()? else {
            return Ok(None);
        };
        let matrix = ty.cooperative().expect("it was matched");
        let result = match (i.op, i.operands) {
            (S::CompositeExtract | S::CompositeInsert | S::CopyLogical | S::Select, _) => return Ok(None),
            (S::CompositeConstruct, &[element]) => {
                let element = self.value_of(element, &ty.part(0))?;
                self.b.hold(element, self.ceiling())
            }
            (S::MatrixTimesScalar, &[whole, factor]) => {
                let (whole, factor) = (self.value_of(whole, &ty)?, self.value_of(factor, &ty.part(0))?);
                self.on_matrices(Op::CooperativeScale, &[whole, self.b.hold(factor, self.ceiling())], &ty)
            }
            (S::CooperativeMatrixMulAddKHR, _) => self.multiply_and_add(i, matrix)?,
            (S::FConvert | S::SConvert | S::UConvert | S::Bitcast, &[from])
            | (S::ConvertFToS | S::ConvertFToU | S::ConvertSToF | S::ConvertUToF, &[from]) => {
                self.convert_matrix(i, from, matrix)?
            }
            _ => self.elementwise(i, matrix)?,
        };
        Ok(Some(self.make(&ty, &result)))
    }

    fn convert_matrix(&mut self, i: &Instruction, from: Id, to: &CooperativeMatrix) -> Result<Operand<'c>> {
        // Whether the operand and the result are signed, or `None` for floats.
        let signs = match i.op {
            S::FConvert => [None, None],
            S::ConvertFToS | S::ConvertFToU => [None, Some(i.op == S::ConvertFToS)],
            S::ConvertSToF | S::ConvertUToF => [Some(i.op == S::ConvertSToF), None],
            _ => [Some(i.op == S::SConvert); 2],
        };
        let (given, own) = self.matrix(from)?;
        let fits = own.has_shape_of(to)
            && [own.scalar, to.scalar].map(Scalar::is_float) == signs.map(|sign| sign.is_none())
            && (i.op != S::Bitcast || own.scalar.bits() == to.scalar.bits());
        ensure!(fits, "GLSL cannot make a `{to}` of a `{own}` like this");
        ensure!(!self.rounds_otherwise(i), "GLSL cannot choose how a conversion rounds");
        if i.op == S::Bitcast {
            return Ok(given);
        }
        let given = self.matrix_with_sign(from, signs[0])?;
        Ok(self.make(&with_scalar(to, to.scalar.with_sign(signs[1] == Some(true))), &given))
    }

    fn elementwise(&mut self, i: &Instruction, result: &CooperativeMatrix) -> Result<Operand<'c>> {
        let code = Code::Core(i.op);
        let Some((plain, op)) = Op::from_spirv(code).iter().find_map(|&op| Some((op, op.elementwise()?))) else {
            refuse!("this instruction cannot give a cooperative matrix")
        };
        let signed = plain.info().spirv.signedness(code).unwrap_or(result.scalar.is_signed());
        let scalar = result.scalar.with_sign(signed);
        let operands = i.operands.iter().map(|&id| self.matrix_with_sign(id, Some(signed)));
        let (operands, ty) = (operands.collect::<Result<Vec<_>>>()?, with_scalar(result, scalar));
        let fits = plain.info().spirv.instruction(scalar) == Some(code)
            && operands.len() == if plain == Op::Negate { 1 } else { 2 }
            && operands.iter().all(|operand| operand.ty == ty);
        ensure!(fits, "the operands do not fit a `{result}`");
        Ok(self.on_matrices(op, &operands, &ty))
    }

    fn multiply_and_add(&mut self, i: &Instruction, result: &CooperativeMatrix) -> Result<Operand<'c>> {
        let mask = i.operands.get(3).copied().unwrap_or(0);
        let Some(flags) = Flags::from_bits(mask) else { refuse!("there are no matrix operands {mask:#x}") };
        let signs = [
            Flags::MATRIX_A_SIGNED_COMPONENTS_KHR,
            Flags::MATRIX_B_SIGNED_COMPONENTS_KHR,
            Flags::MATRIX_C_SIGNED_COMPONENTS_KHR,
        ];
        let signed = i.words::<3>()?.into_iter().zip(signs);
        let operands = signed.map(|(id, sign)| self.matrix_with_sign(id, Some(flags.contains(sign))));
        let mut operands = operands.collect::<Result<Vec<_>>>()?;
        let uses = operands.iter().filter_map(|operand| Some(operand.ty.cooperative()?.usage));
        ensure!(uses.eq([Use::MatrixAKHR, Use::MatrixBKHR, Use::MatrixAccumulatorKHR]), "a matrix has another use");
        let ty =
            with_scalar(result, result.scalar.with_sign(flags.contains(Flags::MATRIX_RESULT_SIGNED_COMPONENTS_KHR)));
        ensure!(ty == operands[2].ty, "GLSL cannot add to a `{}` and give a `{ty}`", operands[2].ty);
        let saturates = flags & Flags::SATURATING_ACCUMULATION_KHR;
        operands
            .extend((!saturates.is_empty()).then(|| self.number(&Type::INT, Literal::Int(saturates.bits().into()))));
        Ok(self.on_matrices(Op::CooperativeMulAdd, &operands, &ty))
    }

    /// The array that `pointer` leads into, and the element, the stride and the layout.
    fn tile(&mut self, pointer: Id, layout: Id, stride: Option<&Id>) -> Result<(Place<'c>, Vec<Operand<'c>>)> {
        let mut place = self.pointer(pointer)?;
        let variable = self.variable_of(&place).filter(|own| matches!(own.storage, Storage::Buffer | Storage::Shared));
        let is_number = matches!(place.ty, Type::Vector(..)) && !place.ty.is_bool();
        let (Some(variable), Some(element), true) = (variable, place.path.pop(), is_number) else {
            refuse!("a cooperative matrix lies in a buffer or in shared memory, among scalars or vectors")
        };
        place.ty = place.path.iter().fold(variable.ty.clone(), |ty, index| ty.part(index.as_int().unwrap_or(0) as u32));
        ensure!(place.ty.element().is_some(), "GLSL can find a cooperative matrix only in an array with no padding");
        let Some(&stride) = stride else { refuse!("a cooperative matrix with no stride is not supported") };
        let (stride, layout) = (self.index(stride)?.with_sign(false), self.constant(layout)?.with_sign(true));
        ensure!(layout.ty == Type::INT, "the layout is a `{}`", layout.ty);
        let element = Operand::new(element, Type::UINT, self.ceiling());
        Ok((place, vec![element, stride.with_sign(false), layout]))
    }

    pub fn load_cooperative(&mut self, i: &Instruction) -> Result<Operand<'c>> {
        let ((array, rest), ty) = (self.tile(i.word(0)?, i.word(1)?, i.operands.get(2))?, self.unit.ty(i.ty)?);
        ensure!(ty.cooperative().is_some(), "a `{ty}` is no cooperative matrix");
        let Base::Memory(root) = array.base else { unreachable!("it is a variable") };
        Ok(Operand::new(self.b.load_cooperative(root, &array.path, &array.ty, &rest, &ty), ty, None))
    }

    pub fn store_cooperative(&mut self, i: &Instruction) -> Result<()> {
        let (array, mut rest) = self.tile(i.word(0)?, i.word(2)?, i.operands.get(3))?;
        self.check_writable(&array)?;
        rest.insert(0, self.matrix(i.word(1)?)?.0);
        self.on_place(Op::CooperativeStore, &array, &rest, &Type::Void).map(drop)
    }
}
