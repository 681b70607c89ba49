//! Makes LLVM's own instructions. Those on constants fold at once.

use inkwell::context::Context;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::{LLVMDIBuilderCreateDebugLocation, LLVMInstructionGetDebugLoc};
use inkwell::llvm_sys::prelude::LLVMBuilderRef;
use lunargoo_lang::Span;

use super::{Block, FloatPredicate, IntPredicate, NO_NAME, Opcode, Scope, Ty, Value, ffi, ffi_edit};

pub struct Builder<'c> {
    inner: inkwell::builder::Builder<'c>,
    context: &'c Context,
}

impl<'c> Builder<'c> {
    pub(super) fn new(context: &'c Context) -> Self {
        Self { inner: context.create_builder(), context }
    }

    fn raw(&self) -> LLVMBuilderRef {
        self.inner.as_mut_ptr()
    }

    pub fn move_to_end(&self, block: Block) {
        ffi!(LLVMPositionBuilderAtEnd(self.raw(), block.0));
    }

    /// New instructions go before `instruction`, and take its source line.
    pub fn move_before(&self, instruction: Value) {
        assert!(instruction.is_instruction());
        ffi!(LLVMPositionBuilderBefore(self.raw(), instruction.0));
        ffi!(LLVMSetCurrentDebugLocation2(self.raw(), LLVMInstructionGetDebugLoc(instruction.0)));
    }

    pub fn block(&self) -> Block {
        Block::new(ffi!(LLVMGetInsertBlock(self.raw()))).expect("the builder has a place")
    }

    pub fn set_span(&self, span: Span, scope: Scope) {
        let no_caller = std::ptr::null_mut();
        let location =
            ffi!(LLVMDIBuilderCreateDebugLocation(self.context.raw(), span.line, span.column, scope.0, no_caller));
        ffi!(LLVMSetCurrentDebugLocation2(self.raw(), location));
    }

    pub fn index(&self, index: u32) -> Value {
        Ty(ffi!(LLVMInt32TypeInContext(self.context.raw()))).int(index.into())
    }

    /// Moves an instruction here.
    pub fn take(&self, instruction: Value) {
        assert!(instruction.is_instruction());
        let name = instruction.name();
        ffi_edit!(LLVMInstructionRemoveFromParent(instruction.0));
        ffi_edit!(LLVMInsertIntoBuilder(self.raw(), instruction.0));
        instruction.set_name(&name);
    }

    pub fn copy(&self, instruction: Value) -> Value {
        assert!(instruction.is_instruction());
        let copy = ffi!(LLVMInstructionClone(instruction.0));
        ffi_edit!(LLVMInsertIntoBuilder(self.raw(), copy));
        Value(copy)
    }

    pub fn binary(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        assert!(left.ty() == right.ty(), "{opcode:?} of {left:?} and {right:?}");
        Value(ffi_edit!(LLVMBuildBinOp(self.raw(), opcode, left.0, right.0, NO_NAME)))
    }

    pub fn float_negate(&self, value: Value) -> Value {
        Value(ffi_edit!(LLVMBuildFNeg(self.raw(), value.0, NO_NAME)))
    }

    pub fn not(&self, value: Value) -> Value {
        Value(ffi_edit!(LLVMBuildNot(self.raw(), value.0, NO_NAME)))
    }

    pub fn int_compare(&self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        Value(ffi_edit!(LLVMBuildICmp(self.raw(), predicate, left.0, right.0, NO_NAME)))
    }

    pub fn float_compare(&self, predicate: FloatPredicate, left: Value, right: Value) -> Value {
        Value(ffi_edit!(LLVMBuildFCmp(self.raw(), predicate, left.0, right.0, NO_NAME)))
    }

    pub fn cast(&self, opcode: Opcode, value: Value, to: Ty) -> Value {
        Value(ffi_edit!(LLVMBuildCast(self.raw(), opcode, value.0, to.0, NO_NAME)))
    }

    pub fn select(&self, condition: Value, if_true: Value, if_false: Value) -> Value {
        Value(ffi_edit!(LLVMBuildSelect(self.raw(), condition.0, if_true.0, if_false.0, NO_NAME)))
    }

    /// A lane, column, element or member. A scalar is its own lane.
    pub fn extract(&self, whole: Value, index: u32) -> Value {
        if whole.ty().is_vector() {
            Value(ffi_edit!(LLVMBuildExtractElement(self.raw(), whole.0, self.index(index).0, NO_NAME)))
        } else if whole.ty().is_struct_or_array() {
            Value(ffi_edit!(LLVMBuildExtractValue(self.raw(), whole.0, index, NO_NAME)))
        } else {
            whole
        }
    }

    pub fn insert(&self, whole: Value, index: u32, part: Value) -> Value {
        if whole.ty().is_vector() {
            Value(ffi_edit!(LLVMBuildInsertElement(self.raw(), whole.0, part.0, self.index(index).0, NO_NAME)))
        } else if whole.ty().is_struct_or_array() {
            Value(ffi_edit!(LLVMBuildInsertValue(self.raw(), whole.0, part.0, index, NO_NAME)))
        } else {
            part
        }
    }

    /// Picks from the lanes of two vectors of one type. `None` leaves a lane undefined.
    pub fn shuffle(&self, first: Value, second: Value, mask: &[Option<u32>]) -> Value {
        let index = self.index(0).ty();
        let lanes: Vec<_> = mask.iter().map(|lane| lane.map_or(index.poison(), |lane| self.index(lane))).collect();
        let mask = index.with_lanes(lanes.len() as u32).aggregate(&lanes);
        Value(ffi_edit!(LLVMBuildShuffleVector(self.raw(), first.0, second.0, mask.0, NO_NAME)))
    }

    /// The value of arithmetic, a comparison or a move whose operands are all constant.
    pub fn evaluate(&self, instruction: Value) -> Option<Value> {
        use Opcode::*;
        let opcode = instruction.opcode().filter(|_| instruction.operands().all(Value::is_constant))?;
        let x = |index: u32| instruction.operand(index);
        let lane = |index: u32| x(index).as_int().map(|lane| lane as u32);
        Some(match opcode {
            LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFDiv | LLVMAdd | LLVMSub | LLVMMul | LLVMAnd | LLVMOr | LLVMXor => {
                self.binary(opcode, x(0), x(1))
            }
            LLVMShl | LLVMLShr | LLVMAShr => self.binary(opcode, x(0), x(1)),
            LLVMFNeg => self.float_negate(x(0)),
            LLVMFCmp => self.float_compare(instruction.float_predicate(), x(0), x(1)),
            LLVMICmp => self.int_compare(instruction.int_predicate(), x(0), x(1)),
            LLVMSelect => self.select(x(0), x(1), x(2)),
            LLVMExtractElement => self.extract(x(0), lane(1)?),
            LLVMInsertElement => self.insert(x(0), lane(2)?, x(1)),
            LLVMShuffleVector => self.shuffle(x(0), x(1), &instruction.shuffle_mask()),
            LLVMExtractValue => instruction.indices().into_iter().try_fold(x(0), Value::element)?,
            LLVMInsertValue => match instruction.indices()[..] {
                [index] => self.insert(x(0), index, x(1)),
                _ => return None,
            },
            _ => return None,
        })
    }

    pub fn alloca(&self, ty: Ty) -> Value {
        Value(ffi_edit!(LLVMBuildAlloca(self.raw(), ty.0, NO_NAME)))
    }

    pub fn load_slot(&self, slot: Value) -> Value {
        assert!(slot.is(Opcode::LLVMAlloca));
        Value(ffi_edit!(LLVMBuildLoad2(self.raw(), LLVMGetAllocatedType(slot.0), slot.0, NO_NAME)))
    }

    pub fn store_slot(&self, slot: Value, value: Value) {
        ffi_edit!(LLVMBuildStore(self.raw(), value.0, slot.0));
    }

    pub fn phi(&self, ty: Ty) -> Value {
        Value(ffi_edit!(LLVMBuildPhi(self.raw(), ty.0, NO_NAME)))
    }

    pub fn call(&self, function: Value, arguments: &[Value]) -> Value {
        assert!(function.is_function());
        let mut raw: Vec<_> = arguments.iter().map(|argument| argument.0).collect();
        let ty = ffi!(LLVMGlobalGetValueType(function.0));
        Value(ffi_edit!(LLVMBuildCall2(self.raw(), ty, function.0, raw.as_mut_ptr(), raw.len() as u32, NO_NAME)))
    }

    pub fn jump(&self, to: Block) {
        ffi_edit!(LLVMBuildBr(self.raw(), to.0));
    }

    pub fn branch(&self, condition: Value, if_true: Block, if_false: Block) {
        ffi_edit!(LLVMBuildCondBr(self.raw(), condition.0, if_true.0, if_false.0));
    }

    pub fn switch(&self, selector: Value, default: Block, cases: &[(Value, Block)]) {
        let switch = ffi_edit!(LLVMBuildSwitch(self.raw(), selector.0, default.0, cases.len() as u32));
        for (value, block) in cases {
            assert!(value.as_int().is_some() && value.ty() == selector.ty());
            ffi_edit!(LLVMAddCase(switch, value.0, block.0));
        }
    }

    pub fn ret(&self, value: Option<Value>) {
        ffi_edit!(LLVMBuildRet(self.raw(), value.map_or(std::ptr::null_mut(), |value| value.0)));
    }

    pub fn unreachable(&self) {
        ffi_edit!(LLVMBuildUnreachable(self.raw()));
    }
}
