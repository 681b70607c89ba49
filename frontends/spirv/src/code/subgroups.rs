//! Operations that the invocations of a subgroup make together.

use lunargoo_lang::ops::spirv::{Form, Instruction as Code};
use lunargoo_lang::{Literal, Op, Scalar, Type};
use rspirv::spirv::{GroupOperation, Op as S, Scope};

use super::{Lowering, Operand};
use crate::binary::Instruction;
use crate::problem::{Result, ensure, refuse};

pub fn is_collective(opcode: S) -> bool {
    let is_group = |op: &Op| matches!(op.info().spirv.form, Form::Group(_) | Form::QuadSwap(_));
    opcode == S::SubgroupBallotKHR || Op::from_spirv(Code::Core(opcode)).iter().any(is_group)
}

impl<'c> Lowering<'c> {
    pub fn collective(&mut self, i: &Instruction) -> Result<Operand<'c>> {
        if i.op == S::SubgroupBallotKHR {
            return self.old_ballot(i);
        }
        ensure!(
            self.unit.integer(i.word(0)?)? == Scope::Subgroup as u32,
            "a group other than the subgroup is not supported"
        );
        let (code, mut ids) = (Code::Core(i.op), i.from(1)?);
        let rows = Op::from_spirv(code);
        let form = match rows[0].info().spirv.form {
            Form::Group(Some(_)) => {
                ids = i.from(2)?;
                Form::Group(Some(i.choice(1, GroupOperation::from_u32)?))
            }
            Form::QuadSwap(_) => {
                let direction = self.unit.integer(i.word(2)?)?;
                ids = &ids[..1];
                Form::QuadSwap(direction)
            }
            form => form,
        };
        // One instruction rotates, in clusters or not.
        let fits = |op: &&Op| op.info().spirv.form == form && (**op != Op::SubgroupRotate || ids.len() == 2);
        let Some(&op) = rows.iter().find(fits) else { refuse!("GLSL has no such subgroup operation") };
        let mut operands = self.values(ids)?;
        if let (Form::Group(Some(GroupOperation::ClusteredReduce)), &[_, size]) = (form, ids) {
            operands[1] = self.constant(size)?;
        }
        if let (Op::SubgroupClusteredRotate, &[_, _, size]) = (op, ids) {
            operands[2] = self.constant(size)?;
        }
        match operands.first().and_then(|first| first.ty.scalar()) {
            Some(Scalar::Int8 | Scalar::Uint8) => self.unit.need(&["GL_EXT_shader_subgroup_extended_types_int8"]),
            Some(Scalar::Int16 | Scalar::Uint16) => self.unit.need(&["GL_EXT_shader_subgroup_extended_types_int16"]),
            Some(Scalar::Int64 | Scalar::Uint64) => self.unit.need(&["GL_EXT_shader_subgroup_extended_types_int64"]),
            Some(Scalar::Half) => self.unit.need(&["GL_EXT_shader_subgroup_extended_types_float16"]),
            _ => {}
        }
        // An index that is not constant needs SPIR-V 1.5 to be broadcast from, and none to be shuffled from.
        let is_dynamic = op == Op::SubgroupBroadcast && operands.get(1).is_some_and(|index| !index.value.is_constant());
        let (op, code) =
            if is_dynamic { (Op::SubgroupShuffle, Code::Core(S::GroupNonUniformShuffle)) } else { (op, code) };
        self.apply(op, code, &operands, &self.unit.ty(i.ty)?, self.stated(i))
    }

    /// That of `GL_ARB_shader_ballot` gives 64 bits, which SPIR-V has in the first two of four lanes.
    fn old_ballot(&mut self, i: &Instruction) -> Result<Operand<'c>> {
        let (vote, pair) = (self.value_of(i.word(0)?, &Type::BOOL)?, Type::UINT.with_lanes(2));
        let bits = self.compute(Op::Ballot, &[vote], &Type::Vector(Scalar::Uint64, 1), None);
        Ok(self.join(&[self.reinterpret(bits, &pair)?, self.number(&pair, Literal::Int(0))], self.ceiling()))
    }
}
