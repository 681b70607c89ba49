//! LLVM's own instructions, as rows of the operation table.

use std::ops::Range;

use lunargoo_lang::Op;
use smallvec::SmallVec;

use crate::llvm::{FloatPredicate as F, IntPredicate as I, Opcode, Value};

/// What one of LLVM's instructions computes.
#[derive(Clone, Debug)]
pub struct Native<'c> {
    pub op: Op,
    pub operands: SmallVec<[Value<'c>; 3]>,
    /// Whether integer operands are read as signed, where that matters.
    pub signed: Option<bool>,
}

const BINARY: [(Opcode, Op, Option<bool>); 15] = [
    (Opcode::FAdd, Op::Add, None),
    (Opcode::FSub, Op::Subtract, None),
    (Opcode::FMul, Op::Multiply, None),
    (Opcode::FDiv, Op::Divide, None),
    (Opcode::Add, Op::Add, None),
    (Opcode::Sub, Op::Subtract, None),
    (Opcode::Mul, Op::Multiply, None),
    (Opcode::UDiv, Op::Divide, Some(false)),
    (Opcode::URem, Op::Remainder, Some(false)),
    (Opcode::Shl, Op::ShiftLeft, None),
    (Opcode::LShr, Op::ShiftRight, Some(false)),
    (Opcode::AShr, Op::ShiftRight, Some(true)),
    (Opcode::And, Op::BitAnd, None),
    (Opcode::Or, Op::BitOr, None),
    (Opcode::Xor, Op::BitXor, None),
];

/// Each comparison for floats, for signed integers and for unsigned ones.
const COMPARISONS: [(Op, F, I, I); 6] = [
    (Op::Less, F::OLT, I::SLT, I::ULT),
    (Op::LessEqual, F::OLE, I::SLE, I::ULE),
    (Op::Greater, F::OGT, I::SGT, I::UGT),
    (Op::GreaterEqual, F::OGE, I::SGE, I::UGE),
    (Op::Equal, F::OEQ, I::EQ, I::EQ),
    (Op::NotEqual, F::UNE, I::NE, I::NE),
];

pub(super) fn predicates(op: Op) -> Option<(F, I, I)> {
    COMPARISONS.iter().find(|row| row.0 == op).map(|&(_, float, signed, unsigned)| (float, signed, unsigned))
}

impl<'c> Native<'c> {
    /// The opcode for a binary operation, whether or not it is safe for every operand.
    pub fn opcode(op: Op, is_float: bool, signed: bool) -> Option<Opcode> {
        let rows = if is_float { &BINARY[..4] } else { &BINARY[4..] };
        rows.iter().find(|row| row.1 == op && row.2.is_none_or(|sign| sign == signed)).map(|row| row.0)
    }

    /// `None` for calls, phis, lane moves, terminators, and all that the legaliser rewrites.
    pub fn of(instruction: Value<'c>) -> Option<Self> {
        let (op, signed, places) = Self::read(instruction)?;
        let mut operands = SmallVec::new();
        places.for_each(|index| operands.push(instruction.operand(index)));
        Some(Self { op, operands, signed })
    }

    pub fn op_of(instruction: Value) -> Option<Op> {
        Some(Self::read(instruction)?.0)
    }

    /// With the places of its operands among the instruction's.
    #[inline]
    fn read(instruction: Value) -> Option<(Op, Option<bool>, Range<u32>)> {
        let opcode = instruction.opcode()?;
        let native = |op, signed| Some((op, signed, 0..instruction.operand_count()));
        let unary = |op, index| Some((op, None, index..index + 1));
        let is_bool = || instruction.ty().is_bool();
        match opcode {
            Opcode::Call | Opcode::ShuffleVector | Opcode::ExtractElement | Opcode::InsertElement | Opcode::Phi => None,
            Opcode::FNeg => native(Op::Negate, None),
            Opcode::Sub if !is_bool() && instruction.operand(0) == instruction.ty().zero() => unary(Op::Negate, 1),
            Opcode::Xor if instruction.operand(1) == instruction.ty().int(-1) => {
                unary(if is_bool() { Op::Not } else { Op::BitNot }, 0)
            }
            Opcode::Xor if is_bool() => native(Op::NotEqual, None),
            Opcode::And | Opcode::Or if is_bool() && !instruction.ty().is_vector() => {
                native(if opcode == Opcode::And { Op::And } else { Op::Or }, None)
            }
            Opcode::Select => native(Op::Select, None),
            Opcode::FCmp => native(COMPARISONS.iter().find(|row| row.1 == instruction.float_predicate())?.0, None),
            Opcode::ICmp => {
                let predicate = instruction.int_predicate();
                let &(op, _, signed, unsigned) =
                    COMPARISONS.iter().find(|row| row.2 == predicate || row.3 == predicate)?;
                let orders_bools = signed != unsigned && instruction.operand(0).ty().is_bool();
                let sign_matters = signed != unsigned && !instruction.compares_same_sign();
                native(op, sign_matters.then_some(predicate == signed)).filter(|_| !orders_bools)
            }
            _ if is_bool() => None,
            _ => BINARY.iter().find(|row| row.0 == opcode).and_then(|row| native(row.1, row.2)),
        }
    }
}
