//! Makes LLVM's own instructions. Those on constants fold at once.

use std::cell::Cell;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::{LLVMInstructionGetDebugLoc, LLVMInstructionSetDebugLoc};
use inkwell::llvm_sys::prelude::{LLVMBuilderRef, LLVMMetadataRef};
use inkwell::values::AsValueRef;
use lunargoo_lang::Span;

use super::{Block, FloatPredicate, Handle, IntPredicate, Module, NO_NAME, Opcode, Ty, Value, ValueId, ffi, ffi_edit};

unsafe extern "C" {
    fn lunargoo_new_location(scope: LLVMMetadataRef, line: u32, column: u32) -> LLVMMetadataRef;
}

#[derive(Clone, Copy)]
enum Line {
    At(Span),
    /// An instruction's location, which lives as long as the context. It may be null.
    As(LLVMMetadataRef),
}

pub struct Builder<'c> {
    inner: inkwell::builder::Builder<'c>,
    module: &'c Module,
    /// What LLVM's builder has yet to be told. Nothing is built at most places.
    before: Cell<Option<Value<'static>>>,
    line: Cell<Option<Line>>,
    /// The instruction or the block that LLVM's builder points at.
    position: Cell<Option<ValueId>>,
}

impl<'c> Builder<'c> {
    pub(super) fn new(module: &'c Module) -> Self {
        let (before, line, position) = Default::default();
        Self { inner: module.context.create_builder(), module, before, line, position }
    }

    fn positioned(&self) -> LLVMBuilderRef {
        // Building at a value uses it.
        self.position.get().map(ValueId::address);
        let raw = self.inner.as_mut_ptr();
        if let Some(instruction) = self.before.take() {
            ffi!(LLVMPositionBuilderBefore(raw, self.own(instruction)));
        }
        raw
    }

    /// For a call that makes an instruction.
    fn raw(&self) -> LLVMBuilderRef {
        let raw = self.positioned();
        let location = self.line.take().map(|line| match line {
            Line::At(Span { file, line, column }) => {
                ffi!(lunargoo_new_location(self.module.scope_of(file), line, column))
            }
            Line::As(location) => location,
        });
        if let Some(location) = location {
            ffi!(LLVMSetCurrentDebugLocation2(raw, location));
        }
        raw
    }

    fn own<H: Handle>(&self, handle: H) -> H::Raw {
        handle.raw_for(&self.module.context)
    }

    pub fn move_to_end(&self, block: Block) {
        self.position.set(Some(block.id()));
        self.before.set(None);
        ffi!(LLVMPositionBuilderAtEnd(self.inner.as_mut_ptr(), self.own(block)));
    }

    /// New instructions go before `instruction`, and take its source line.
    pub fn move_before(&self, instruction: Value) {
        assert!(instruction.is_instruction());
        self.position.set(Some(instruction.id()));
        self.line.set(Some(Line::As(ffi!(LLVMInstructionGetDebugLoc(self.own(instruction))))));
        self.before.set(Some(instruction.unbound()));
    }

    pub fn block(&self) -> Block<'c> {
        Block::new(ffi!(LLVMGetInsertBlock(self.positioned()))).expect("the builder has a position")
    }

    pub fn set_span(&self, span: Span) {
        self.line.set(Some(Line::At(span)));
    }

    pub fn index(&self, index: u32) -> Value<'c> {
        Value::of(self.module.context.i32_type().const_int(index.into(), false).as_value_ref())
    }

    /// Moves an instruction here. It keeps its source line.
    pub fn take(&self, instruction: Value) {
        assert!(instruction.is_instruction());
        let (name, line) = (instruction.name(), ffi!(LLVMInstructionGetDebugLoc(self.own(instruction))));
        let builder = self.raw();
        ffi_edit!(LLVMInstructionRemoveFromParent(self.own(instruction)));
        ffi_edit!(LLVMInsertIntoBuilder(builder, self.own(instruction)));
        instruction.set_name(&name);
        if !line.is_null() {
            ffi!(LLVMInstructionSetDebugLoc(self.own(instruction), line));
        }
    }

    pub fn copy(&self, instruction: Value) -> Value<'c> {
        assert!(instruction.is_instruction());
        let copy = ffi!(LLVMInstructionClone(self.own(instruction)));
        ffi_edit!(LLVMInsertIntoBuilder(self.raw(), copy));
        Value::of(copy)
    }

    pub fn binary(&self, opcode: Opcode, left: Value, right: Value) -> Value<'c> {
        assert!(left.ty() == right.ty(), "{opcode:?} of {left:?} and {right:?}");
        Value::of(ffi_edit!(LLVMBuildBinOp(self.raw(), opcode.into(), self.own(left), self.own(right), NO_NAME)))
    }

    pub fn float_negate(&self, value: Value) -> Value<'c> {
        Value::of(ffi_edit!(LLVMBuildFNeg(self.raw(), self.own(value), NO_NAME)))
    }

    pub fn not(&self, value: Value) -> Value<'c> {
        Value::of(ffi_edit!(LLVMBuildNot(self.raw(), self.own(value), NO_NAME)))
    }

    pub fn int_compare(&self, predicate: IntPredicate, left: Value, right: Value) -> Value<'c> {
        Value::of(ffi_edit!(LLVMBuildICmp(self.raw(), predicate.into(), self.own(left), self.own(right), NO_NAME)))
    }

    pub fn float_compare(&self, predicate: FloatPredicate, left: Value, right: Value) -> Value<'c> {
        Value::of(ffi_edit!(LLVMBuildFCmp(self.raw(), predicate.into(), self.own(left), self.own(right), NO_NAME)))
    }

    pub fn cast(&self, opcode: Opcode, value: Value, to: Ty) -> Value<'c> {
        Value::of(ffi_edit!(LLVMBuildCast(self.raw(), opcode.into(), self.own(value), self.own(to), NO_NAME)))
    }

    pub fn select(&self, condition: Value, if_true: Value, if_false: Value) -> Value<'c> {
        Value::of(ffi_edit!(LLVMBuildSelect(
            self.raw(),
            self.own(condition),
            self.own(if_true),
            self.own(if_false),
            NO_NAME
        )))
    }

    /// A lane, column, element or member. A scalar is its own lane.
    pub fn extract(&self, whole: Value<'c>, index: u32) -> Value<'c> {
        if whole.ty().is_vector() {
            Value::of(ffi_edit!(LLVMBuildExtractElement(self.raw(), self.own(whole), self.index(index).raw(), NO_NAME)))
        } else if whole.ty().is_struct_or_array() {
            Value::of(ffi_edit!(LLVMBuildExtractValue(self.raw(), self.own(whole), index, NO_NAME)))
        } else {
            whole
        }
    }

    pub fn insert(&self, whole: Value<'c>, index: u32, part: Value<'c>) -> Value<'c> {
        if whole.ty().is_vector() {
            Value::of(ffi_edit!(LLVMBuildInsertElement(
                self.raw(),
                self.own(whole),
                self.own(part),
                self.index(index).raw(),
                NO_NAME
            )))
        } else if whole.ty().is_struct_or_array() {
            Value::of(ffi_edit!(LLVMBuildInsertValue(self.raw(), self.own(whole), self.own(part), index, NO_NAME)))
        } else {
            part
        }
    }

    /// Picks from the lanes of two vectors of one type. `None` leaves a lane undefined.
    pub fn shuffle(&self, first: Value, second: Value, mask: &[Option<u32>]) -> Value<'c> {
        let index = self.index(0).ty();
        let lanes: Vec<_> = mask.iter().map(|lane| lane.map_or(index.poison(), |lane| self.index(lane))).collect();
        let mask = index.with_lanes(lanes.len() as u32).aggregate(&lanes);
        Value::of(ffi_edit!(LLVMBuildShuffleVector(self.raw(), self.own(first), self.own(second), mask.raw(), NO_NAME)))
    }

    /// The value of arithmetic, a comparison or a move whose operands are all constant.
    pub fn evaluate(&self, instruction: Value<'c>) -> Option<Value<'c>> {
        use Opcode::*;
        let opcode = instruction.opcode().filter(|_| instruction.operands().all(Value::is_constant))?;
        let x = |index: u32| instruction.operand(index);
        let lane = |index: u32| x(index).as_int().map(|lane| lane as u32);
        Some(match opcode {
            FAdd | FSub | FMul | FDiv | Add | Sub | Mul | And | Or | Xor => self.binary(opcode, x(0), x(1)),
            Shl | LShr | AShr => self.binary(opcode, x(0), x(1)),
            FNeg => self.float_negate(x(0)),
            FCmp => self.float_compare(instruction.float_predicate(), x(0), x(1)),
            ICmp => self.int_compare(instruction.int_predicate(), x(0), x(1)),
            Select => self.select(x(0), x(1), x(2)),
            ExtractElement => self.extract(x(0), lane(1)?),
            InsertElement => self.insert(x(0), lane(2)?, x(1)),
            ShuffleVector => self.shuffle(x(0), x(1), &instruction.shuffle_mask()),
            ExtractValue => instruction.indices().into_iter().try_fold(x(0), Value::element)?,
            InsertValue => match instruction.indices()[..] {
                [index] => self.insert(x(0), index, x(1)),
                _ => return None,
            },
            _ => return None,
        })
    }

    pub fn alloca(&self, ty: Ty) -> Value<'c> {
        Value::of(ffi_edit!(LLVMBuildAlloca(self.raw(), self.own(ty), NO_NAME)))
    }

    pub fn load_slot(&self, slot: Value) -> Value<'c> {
        assert!(slot.is(Opcode::Alloca));
        Value::of(ffi_edit!(LLVMBuildLoad2(self.raw(), LLVMGetAllocatedType(self.own(slot)), self.own(slot), NO_NAME)))
    }

    pub fn store_slot(&self, slot: Value, value: Value) {
        ffi_edit!(LLVMBuildStore(self.raw(), self.own(value), self.own(slot)));
    }

    /// LLVM neither moves nor drops it.
    pub fn load_volatile(&self, slot: Value) -> Value<'c> {
        let load = self.load_slot(slot);
        ffi!(LLVMSetVolatile(load.raw(), 1));
        load
    }

    pub fn store_volatile(&self, slot: Value, value: Value) {
        ffi_edit!(LLVMSetVolatile(LLVMBuildStore(self.raw(), self.own(value), self.own(slot)), 1));
    }

    pub fn phi(&self, ty: Ty) -> Value<'c> {
        Value::of(ffi_edit!(LLVMBuildPhi(self.raw(), self.own(ty), NO_NAME)))
    }

    pub fn call(&self, function: Value, arguments: &[Value]) -> Value<'c> {
        assert!(function.is_function());
        let mut raw = Value::all_raw_for(arguments, &self.module.context);
        let ty = ffi!(LLVMGlobalGetValueType(self.own(function)));
        Value::of(ffi_edit!(LLVMBuildCall2(
            self.raw(),
            ty,
            self.own(function),
            raw.as_mut_ptr(),
            raw.len() as u32,
            NO_NAME
        )))
    }

    pub fn jump(&self, to: Block) {
        ffi_edit!(LLVMBuildBr(self.raw(), self.own(to)));
    }

    pub fn branch(&self, condition: Value, if_true: Block, if_false: Block) {
        ffi_edit!(LLVMBuildCondBr(self.raw(), self.own(condition), self.own(if_true), self.own(if_false)));
    }

    pub fn switch(&self, selector: Value, default: Block, cases: &[(Value, Block)]) {
        let switch = ffi_edit!(LLVMBuildSwitch(self.raw(), self.own(selector), self.own(default), cases.len() as u32));
        for &(value, block) in cases {
            assert!(value.as_int().is_some() && value.ty() == selector.ty());
            ffi_edit!(LLVMAddCase(switch, self.own(value), self.own(block)));
        }
    }

    pub fn ret(&self, value: Option<Value>) {
        ffi_edit!(LLVMBuildRet(self.raw(), value.map_or(std::ptr::null_mut(), |value| self.own(value))));
    }

    pub fn unreachable(&self) {
        ffi_edit!(LLVMBuildUnreachable(self.raw()));
    }
}
