//! Memory that invocations share: atomic operations, barriers, and the lengths of buffers.

use lunargoo_lang::ops::spirv::{BUFFER_MEMORY, IMAGE_MEMORY, SHARED_MEMORY};
use lunargoo_lang::{Op, Result, Scalar, Type};
use lunargoo_tree::Expr;
use naga::{AtomicFunction, Barrier, BinaryOperator, Block, Expression, PredeclaredType, Statement};

use crate::Writer;
use crate::layouts::Shape;
use crate::values::{Place, Value};

impl Writer<'_> {
    pub fn atomic(&mut self, op: Op, call: &Expr) -> Result<Option<Value>> {
        let count = match op {
            Op::AtomicLoad => 0,
            Op::AtomicCompSwap => 2,
            _ => 1,
        };
        // Any others are a scope, and then kinds of memory with semantics. These languages have only relaxed atomics.
        let (operands, stated) = call.operands[1..].split_at(count);
        if stated.iter().skip(2).step_by(2).any(|semantics| semantics.as_index() != Some(0)) {
            return self.lacks("atomic operations that order other memory");
        }
        let (place, operands) = (self.place(&call.operands[0])?, self.expressions(operands)?);
        let fun = match op {
            _ if *place.shape != Shape::Atomic => return self.unknown(call),
            Op::AtomicLoad => return self.load(&place).map(Some),
            Op::AtomicStore => return self.store(&place, &operands[0]).map(|()| None),
            Op::AtomicCompSwap => return self.compare_and_swap(&place, &operands[0], &operands[1]).map(Some),
            Op::AtomicAdd => AtomicFunction::Add,
            Op::AtomicMin => AtomicFunction::Min,
            Op::AtomicMax => AtomicFunction::Max,
            Op::AtomicAnd => AtomicFunction::And,
            Op::AtomicOr => AtomicFunction::InclusiveOr,
            Op::AtomicXor => AtomicFunction::ExclusiveOr,
            Op::AtomicExchange => AtomicFunction::Exchange { compare: None },
            _ => return self.unknown(call),
        };
        let ty = self.ty(&call.ty)?;
        let handle = self.reserve(Expression::AtomicResult { ty, comparison: false });
        self.push(Statement::Atomic { pointer: place.pointer, fun, value: operands[0].handle, result: Some(handle) });
        Ok(Some(Value { handle, ty: call.ty.clone() }))
    }

    /// That of WGSL and Metal may fail for no reason, and then give the very value that means success in GLSL.
    fn compare_and_swap(&mut self, place: &Place, expected: &Value, new: &Value) -> Result<Value> {
        let scalar = self.scalar(new.ty.scalar().expect("it is an integer"))?;
        let ty = self.module.generate_predeclared_type(PredeclaredType::AtomicCompareExchangeWeakResult(scalar));
        let found = self.variable(self.own_name("found"), &new.ty)?;
        let body = self.nested(|writer| {
            let base = writer.reserve(Expression::AtomicResult { ty, comparison: true });
            let fun = AtomicFunction::Exchange { compare: Some(expected.handle) };
            writer.push(Statement::Atomic { pointer: place.pointer, fun, value: new.handle, result: Some(base) });
            let old = writer.value(&new.ty, Expression::AccessIndex { base, index: 0 });
            let is_swapped = writer.value(&Type::BOOL, Expression::AccessIndex { base, index: 1 });
            writer.store(&found, &old)?;
            let differs = writer.binary(&Type::BOOL, BinaryOperator::NotEqual, &old, expected)?;
            let condition = writer.binary(&Type::BOOL, BinaryOperator::LogicalOr, &is_swapped, &differs)?.handle;
            writer.push(Statement::If {
                condition,
                accept: Block::from_vec(vec![Statement::Break]),
                reject: Block::new(),
            });
            Ok(())
        })?;
        self.push(Statement::Loop { body, continuing: Block::new(), break_if: None });
        self.load(&found)
    }

    /// The transform `join-fences` has given it the scope of a work group, unless that could not be.
    pub fn barrier(&mut self, op: Op, call: &Expr) -> Result<()> {
        let numbers: Option<Vec<u32>> = call.operands.iter().map(Expr::as_index).collect();
        let Some(&[2, .., memory, _]) = numbers.as_deref() else { return self.unknown(call) };
        let kinds =
            [(BUFFER_MEMORY, Barrier::STORAGE), (SHARED_MEMORY, Barrier::WORK_GROUP), (IMAGE_MEMORY, Barrier::TEXTURE)];
        let flags =
            kinds.into_iter().filter(|row| memory & row.0.bits() != 0).fold(Barrier::empty(), |all, row| all | row.1);
        self.push(if op == Op::ControlBarrier {
            Statement::ControlBarrier(flags)
        } else {
            Statement::MemoryBarrier(flags)
        });
        Ok(())
    }

    pub fn array_length(&mut self, array: &Expr) -> Result<Value> {
        let pointer = self.place(array)?.pointer;
        let length = self.value(&Type::UINT, Expression::ArrayLength(pointer));
        self.convert(&length, Scalar::Int)
    }
}
