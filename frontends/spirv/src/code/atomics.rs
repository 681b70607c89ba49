//! Atomic operations on buffers, shared memory, images and counters.

use lunargoo_lang::ops::spirv::{
    BUFFER_MEMORY, COUNTER_MEMORY, Form, IMAGE_MEMORY, Instruction as Code, SHARED_MEMORY,
};
use lunargoo_lang::{Handle, Keyword, Literal, Op, Scalar, Storage, Type, Variable};
use rspirv::spirv::{MemorySemantics, Op as S, StorageClass};

use super::places::Place;
use super::{Item, Lowering, Operand};
use crate::binary::Instruction;
use crate::problem::{Result, ensure, refuse};

pub fn is_atomic(opcode: S) -> bool {
    let is_atomic = |op: &Op| matches!(op.info().spirv.form, Form::Atomic | Form::ImageAtomic | Form::Counter);
    Op::from_spirv(Code::Core(opcode)).iter().any(is_atomic)
}

fn row(opcode: S, form: Form, ty: &Type) -> Result<Op> {
    let code = Code::Core(opcode);
    let fits = |op: &&Op| {
        op.info().spirv.form == form && ty.scalar().and_then(|scalar| op.info().spirv.instruction(scalar)) == Some(code)
    };
    let takes_floats = matches!(opcode, S::AtomicFAddEXT | S::AtomicFMinEXT | S::AtomicFMaxEXT | S::AtomicExchange);
    let is_number = ty.is_scalar()
        && (ty.scalar().is_some_and(|scalar| scalar.is_integer() && scalar.bits() >= 32)
            || (ty.is_float() && takes_floats));
    match Op::from_spirv(code).iter().find(fits).filter(|_| is_number) {
        Some(&op) => Ok(op),
        None if is_number && matches!(opcode, S::AtomicSMin | S::AtomicSMax | S::AtomicUMin | S::AtomicUMax) => {
            refuse!("GLSL compares a `{ty}` atomically only by its own signedness")
        }
        None => refuse!("GLSL has no such atomic operation on a `{ty}`"),
    }
}

/// Whether the variable has `keyword`, or the member of its block that `place` is in.
fn is_qualified(variable: &Variable, place: &Place, keyword: Keyword) -> bool {
    let dimensions = std::iter::successors(variable.ty.element(), |ty| ty.element()).count();
    let member = || variable.block()?.members.get(place.path.get(dimensions)?.as_int()? as usize);
    variable.qualifiers.has(keyword) || member().is_some_and(|member| member.qualifiers.has(keyword))
}

impl<'c> Lowering<'c> {
    /// A read of shared memory, or a write of `new`, that no compiler may move or drop.
    pub fn volatile_access(&self, place: &Place<'c>, new: Option<Operand<'c>>) -> Result<Operand<'c>> {
        let ty = &place.ty;
        ensure!([Type::INT, Type::UINT].contains(ty), "GLSL has no volatile access to a `{ty}` in shared memory");
        let op = if new.is_some() { Op::AtomicExchange } else { Op::AtomicAdd };
        let operand = new.unwrap_or_else(|| self.number(ty, Literal::Int(0)));
        Ok(Operand::new(self.on_place(op, place, &[operand], ty)?, ty.clone(), self.ceiling()))
    }

    pub fn atomic(&mut self, i: &Instruction) -> Result<Option<Operand<'c>>> {
        let [pointer, scope, semantics] = i.words()?;
        let (scope, mut semantics) =
            (self.unit.integer(scope)?, MemorySemantics::from_bits_truncate(self.unit.integer(semantics)?));
        // Drivers order the memory that the operation is on, whether or not the semantics name it.
        semantics |= match self.unit.pointer_type(self.unit.module.type_id(pointer)?)?.0 {
            StorageClass::Workgroup => SHARED_MEMORY,
            StorageClass::Image => IMAGE_MEMORY,
            StorageClass::AtomicCounter => COUNTER_MEMORY,
            _ => BUFFER_MEMORY,
        };
        let both_directions = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::SEQUENTIALLY_CONSISTENT;
        // GLSL's atomics order nothing else.
        if semantics.intersects(MemorySemantics::RELEASE | both_directions) {
            self.fence(scope, semantics)?;
        }
        let result = match self.item(pointer)? {
            Item::Texel { operands, loads_plainly: true } if i.op == S::AtomicLoad => {
                let scalar = operands[0].ty.image().map_or(Scalar::Bool, |image| image.scalar);
                let texel = self.on_handle(Op::ImageLoad, &operands, &Type::Vector(scalar, 4));
                self.lanes(&texel, &[0])
            }
            Item::Texel { operands, .. } => self.image_atomic(i, operands)?,
            _ => self.memory_atomic(i)?,
        };
        if semantics.intersects(MemorySemantics::ACQUIRE | both_directions) {
            self.fence(scope, semantics)?;
        }
        Ok((i.op != S::AtomicStore).then_some(result))
    }

    /// The instruction that GLSL has for `i` on a `ty`, and its operands in GLSL's order.
    fn arguments(&mut self, i: &Instruction, ty: &Type) -> Result<(S, Vec<Operand<'c>>)> {
        let number = |lowering: &Self, value: i128| vec![lowering.number(ty, Literal::Int(value))];
        ensure!(ty.is_scalar(), "a `{ty}` cannot be changed atomically");
        Ok(match i.op {
            S::AtomicLoad => (
                if ty.is_float() { S::AtomicFAddEXT } else { S::AtomicIAdd },
                vec![self.number(ty, Literal::Float(-0.0))],
            ),
            S::AtomicIIncrement => (S::AtomicIAdd, number(self, 1)),
            S::AtomicIDecrement => (S::AtomicIAdd, number(self, -1)),
            S::AtomicISub if ty.is_integer() => {
                let amount = self.value_of(i.word(3)?, ty)?;
                (S::AtomicIAdd, vec![self.compute(Op::Negate, &[amount], ty, self.ceiling())])
            }
            S::AtomicCompareExchange => (i.op, vec![self.value_of(i.word(5)?, ty)?, self.value_of(i.word(4)?, ty)?]),
            S::AtomicStore => (S::AtomicExchange, vec![self.value_of(i.word(3)?, ty)?]),
            _ => (i.op, vec![self.value_of(i.word(3)?, ty)?]),
        })
    }

    fn memory_atomic(&mut self, i: &Instruction) -> Result<Operand<'c>> {
        let place = self.pointer(i.word(0)?)?;
        if place.ty == Type::Opaque(Handle::Counter) {
            return self.read(&place).and_then(|counter| self.counter(i, counter));
        }
        let variable = self
            .variable_of(&place)
            .filter(|variable| matches!(variable.storage, Storage::Buffer | Storage::Shared | Storage::TaskPayload));
        let Some(variable) = variable else { refuse!("an atomic operation is on neither a buffer nor shared memory") };
        let is_read_only = is_qualified(&variable, &place, Keyword::ReadOnly);
        ensure!(i.op == S::AtomicLoad || !is_read_only, "an atomic operation changes memory that is not writable");
        let is_volatile_float = place.ty.is_float() && is_qualified(&variable, &place, Keyword::Volatile);
        if i.op == S::AtomicLoad && (is_read_only || is_volatile_float) {
            return self.read(&place);
        }
        let (opcode, operands) = self.arguments(i, &place.ty)?;
        if place.ty.is_float() {
            self.unit.need(&["GL_EXT_shader_atomic_float", "GL_EXT_shader_atomic_float2"]);
        }
        let value = self.on_place(row(opcode, Form::Atomic, &place.ty)?, &place, &operands, &place.ty)?;
        Ok(Operand::new(value, place.ty, self.ceiling()))
    }

    fn image_atomic(&mut self, i: &Instruction, mut texel: Vec<Operand<'c>>) -> Result<Operand<'c>> {
        let image = texel[0].ty.image();
        let ty = Type::Vector(image.map_or(Scalar::Bool, |image| image.scalar), 1);
        let (opcode, operands) = self.arguments(i, &ty)?;
        texel.extend(operands);
        Ok(self.on_handle(row(opcode, Form::ImageAtomic, &ty)?, &texel, &ty))
    }

    fn counter(&mut self, i: &Instruction, counter: Operand) -> Result<Operand<'c>> {
        let (opcode, operands) = match i.op {
            S::AtomicLoad | S::AtomicIIncrement | S::AtomicIDecrement => (i.op, Vec::new()),
            S::AtomicISub => (i.op, vec![self.value_of(i.word(3)?, &Type::UINT)?]),
            _ => self.arguments(i, &Type::UINT)?,
        };
        let op = row(opcode, Form::Counter, &Type::UINT)?;
        let result = self.on_handle(op, &[vec![counter], operands].concat(), &Type::UINT);
        if op != Op::AtomicCounterDecrement {
            return Ok(result);
        }
        // GLSL gives the new value, and SPIR-V the old.
        let one = self.number(&Type::UINT, Literal::Int(1));
        Ok(self.compute(Op::Add, &[result.clone(), one], &Type::UINT, result.precision))
    }
}
