//! Any LLVM value: an instruction, a constant, an argument, a global or a function.

use std::ffi::CStr;
use std::{fmt, iter};

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMValueRef;
use lunargoo_lang::Span;

use super::{Block, FloatPredicate, IntPredicate, Memo, Opcode, Ty, ffi, ffi_edit, text};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(pub(super) LLVMValueRef);

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let printed = ffi!(LLVMPrintValueToString(self.0));
        let result = f.write_str(ffi!(CStr::from_ptr(printed)).to_string_lossy().trim());
        ffi!(LLVMDisposeMessage(printed));
        result
    }
}

impl Value {
    pub(super) fn new(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    pub fn ty(self) -> Ty {
        Ty(ffi!(LLVMTypeOf(self.0)))
    }

    pub fn name(self) -> String {
        let mut length = 0;
        let start = ffi!(LLVMGetValueName2(self.0, &mut length));
        ffi!(text(start, length))
    }

    pub fn set_name(self, name: &str) {
        ffi!(LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()));
    }

    pub fn is_instruction(self) -> bool {
        !ffi!(LLVMIsAInstruction(self.0)).is_null()
    }

    /// Whether it is constant data. LLVM also counts globals and functions; this does not.
    pub fn is_constant(self) -> bool {
        !ffi!(LLVMIsAConstant(self.0)).is_null() && ffi!(LLVMIsAGlobalValue(self.0)).is_null()
    }

    /// `undef` or `poison`.
    pub fn is_undefined(self) -> bool {
        ffi!(LLVMIsUndef(self.0)) != 0
    }

    pub fn is_global(self) -> bool {
        !ffi!(LLVMIsAGlobalVariable(self.0)).is_null()
    }

    pub fn is_function(self) -> bool {
        !ffi!(LLVMIsAFunction(self.0)).is_null()
    }

    /// The bits of a constant integer of up to 64 bits.
    pub fn as_int(self) -> Option<u64> {
        let is_int = !ffi!(LLVMIsAConstantInt(self.0)).is_null();
        (is_int && self.ty().int_bits()? <= 64).then(|| ffi!(LLVMConstIntGetZExtValue(self.0)))
    }

    pub fn as_float(self) -> Option<f64> {
        let is_float = !ffi!(LLVMIsAConstantFP(self.0)).is_null();
        is_float.then(|| ffi!(LLVMConstRealGetDouble(self.0, &mut 0)))
    }

    /// A lane, element or member of a constant.
    pub fn element(self, index: u32) -> Option<Self> {
        if self.is_constant() { Self::new(ffi!(LLVMGetAggregateElement(self.0, index))) } else { None }
    }

    /// One entry for each use, so a user may come more than once.
    pub fn users(self) -> impl Iterator<Item = Self> {
        let present = |link: *mut _| (!<*mut _>::is_null(link)).then_some(link);
        iter::successors(present(ffi!(LLVMGetFirstUse(self.0))), move |&link| present(ffi!(LLVMGetNextUse(link))))
            .map(|link| Self(ffi!(LLVMGetUser(link))))
    }

    pub fn is_used(self) -> bool {
        self.users().next().is_some()
    }

    pub fn has_one_use(self) -> bool {
        self.users().take(2).count() == 1
    }

    pub fn replace_uses_with(self, other: Self) {
        assert!(self.ty() == other.ty(), "{other:?} cannot stand for {self:?}");
        ffi_edit!(LLVMReplaceAllUsesWith(self.0, other.0));
    }
}

/// Instructions.
impl Value {
    fn instruction(self) -> LLVMValueRef {
        assert!(self.is_instruction(), "{self:?} is no instruction");
        self.0
    }

    fn checked(self, opcodes: &[Opcode]) -> LLVMValueRef {
        assert!(self.opcode().is_some_and(|opcode| opcodes.contains(&opcode)), "{self:?} is none of {opcodes:?}");
        self.0
    }

    pub fn opcode(self) -> Option<Opcode> {
        self.is_instruction().then(|| ffi!(LLVMGetInstructionOpcode(self.0)))
    }

    pub fn is(self, opcode: Opcode) -> bool {
        self.opcode() == Some(opcode)
    }

    pub fn is_phi(self) -> bool {
        self.is(Opcode::LLVMPHI)
    }

    /// The callee of a call does not count, nor do the blocks of a terminator.
    pub fn operand_count(self) -> u32 {
        match self.opcode() {
            Some(Opcode::LLVMCall) => ffi!(LLVMGetNumArgOperands(self.0)),
            Some(Opcode::LLVMBr) => ffi!(LLVMIsConditional(self.0)) as u32,
            Some(Opcode::LLVMSwitch) => 1,
            Some(_) => ffi!(LLVMGetNumOperands(self.0)) as u32,
            None => 0,
        }
    }

    pub fn operand(self, index: u32) -> Self {
        assert!(index < self.operand_count(), "{self:?} has no operand {index}");
        Self(ffi!(LLVMGetOperand(self.0, index)))
    }

    pub fn operands(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        (0..self.operand_count()).map(move |index| Self(ffi!(LLVMGetOperand(self.0, index))))
    }

    pub fn set_operand(self, index: u32, value: Self) {
        assert!(self.operand(index).ty() == value.ty());
        ffi_edit!(LLVMSetOperand(self.0, index, value.0));
    }

    pub fn block(self) -> Block {
        Block(ffi!(LLVMGetInstructionParent(self.instruction())))
    }

    pub fn next(self) -> Option<Self> {
        Self::new(ffi!(LLVMGetNextInstruction(self.instruction())))
    }

    /// Uses that remain, which must themselves be dead, get `poison`.
    pub fn erase(self) {
        if self.is_used() {
            self.replace_uses_with(self.ty().poison());
        }
        ffi_edit!(LLVMInstructionEraseFromParent(self.instruction()));
    }

    /// Gives `other` this instruction's uses, and its name if it has none, and erases this one.
    pub fn replace_with(self, other: Self) {
        let name = self.name();
        self.replace_uses_with(other);
        self.erase();
        if !name.is_empty() && other.is_instruction() && other.name().is_empty() {
            other.set_name(&name);
        }
    }

    pub fn replace_with_zero(self) {
        if self.ty().is_void() { self.erase() } else { self.replace_with(self.ty().zero()) }
    }

    pub fn called(self) -> Option<Self> {
        self.is(Opcode::LLVMCall).then(|| Self(ffi!(LLVMGetCalledValue(self.0))))
    }

    pub fn incoming(self) -> impl Iterator<Item = (Self, Block)> + Clone {
        let phi = self.checked(&[Opcode::LLVMPHI]);
        (0..ffi!(LLVMCountIncoming(phi)))
            .map(move |index| ffi!((Self(LLVMGetIncomingValue(phi, index)), Block(LLVMGetIncomingBlock(phi, index)))))
    }

    pub fn incoming_from(self, block: Block) -> Option<Self> {
        self.incoming().find(|&(_, from)| from == block).map(|(value, _)| value)
    }

    pub fn add_incoming(self, mut value: Self, mut block: Block) {
        ffi_edit!(LLVMAddIncoming(self.checked(&[Opcode::LLVMPHI]), &mut value.0, &mut block.0, 1));
    }

    pub fn int_predicate(self) -> IntPredicate {
        ffi!(LLVMGetICmpPredicate(self.checked(&[Opcode::LLVMICmp])))
    }

    /// Whether LLVM found that both sides of this comparison have one sign.
    pub fn compares_same_sign(self) -> bool {
        ffi!(LLVMGetICmpSameSign(self.checked(&[Opcode::LLVMICmp]))) != 0
    }

    /// Whether LLVM found that the sides of this `or` have no bit in common.
    pub fn is_disjoint(self) -> bool {
        ffi!(LLVMGetIsDisjoint(self.checked(&[Opcode::LLVMOr]))) != 0
    }

    /// Whether two instructions compute the same from the same operands, down to what LLVM may assume of them.
    pub fn is_same_operation(self, other: Self) -> bool {
        let flags = |value: Self| match value.opcode() {
            Some(Opcode::LLVMAdd | Opcode::LLVMSub | Opcode::LLVMMul | Opcode::LLVMShl) => {
                ffi!([LLVMGetNSW(value.0), LLVMGetNUW(value.0)])
            }
            Some(Opcode::LLVMUDiv | Opcode::LLVMLShr | Opcode::LLVMAShr) => [ffi!(LLVMGetExact(value.0)), 0],
            Some(Opcode::LLVMOr) => [value.is_disjoint().into(), 0],
            Some(Opcode::LLVMICmp) => [value.compares_same_sign().into(), value.int_predicate() as i32],
            Some(Opcode::LLVMFCmp) => [0, value.float_predicate() as i32],
            _ => [0, 0],
        };
        self.opcode() == other.opcode()
            && self.ty() == other.ty()
            && flags(self) == flags(other)
            && match self.opcode() {
                Some(Opcode::LLVMCall) => self.called() == other.called(),
                Some(Opcode::LLVMShuffleVector) => self.shuffle_mask() == other.shuffle_mask(),
                Some(Opcode::LLVMExtractValue | Opcode::LLVMInsertValue) => self.indices() == other.indices(),
                Some(Opcode::LLVMTrunc | Opcode::LLVMZExt) => false,
                _ => true,
            }
    }

    /// Withdraws what LLVM has concluded about the bits of this instruction's operands.
    pub fn forget_operand_bits(self) {
        match self.opcode() {
            Some(Opcode::LLVMOr) => ffi!(LLVMSetIsDisjoint(self.0, 0)),
            Some(Opcode::LLVMShl) => ffi!({
                LLVMSetNSW(self.0, 0);
                LLVMSetNUW(self.0, 0)
            }),
            Some(Opcode::LLVMLShr | Opcode::LLVMAShr) => ffi!(LLVMSetExact(self.0, 0)),
            _ => {}
        }
    }

    pub fn float_predicate(self) -> FloatPredicate {
        ffi!(LLVMGetFCmpPredicate(self.checked(&[Opcode::LLVMFCmp])))
    }

    /// Where a lane of a shuffle comes from, among the lanes of both operands.
    pub fn shuffled_from(self, lane: u32) -> Option<u32> {
        let shuffle = self.checked(&[Opcode::LLVMShuffleVector]);
        assert!(lane < ffi!(LLVMGetNumMaskElements(shuffle)));
        ffi!(LLVMGetMaskValue(shuffle, lane)).try_into().ok()
    }

    pub fn shuffle_mask(self) -> Vec<Option<u32>> {
        (0..self.ty().lanes()).map(|lane| self.shuffled_from(lane)).collect()
    }

    pub fn indices(self) -> Vec<u32> {
        let raw = self.checked(&[Opcode::LLVMExtractValue, Opcode::LLVMInsertValue]);
        ffi!(std::slice::from_raw_parts(LLVMGetIndices(raw), LLVMGetNumIndices(raw) as usize)).to_vec()
    }

    /// The value and the destination of each case of a switch. Its default is its first successor.
    pub fn cases(self) -> Vec<(Self, Block)> {
        let switch = self.checked(&[Opcode::LLVMSwitch]);
        (1..ffi!(LLVMGetNumSuccessors(switch)))
            .map(|index| ffi!((Self(LLVMGetSwitchCaseValue(switch, index)), Block(LLVMGetSuccessor(switch, index)))))
            .collect()
    }

    pub fn span(self) -> Span {
        if !self.is_instruction() {
            return Span::default();
        }
        let mut length = 0;
        let file = ffi!(LLVMGetDebugLocFilename(self.0, &mut length));
        let file = ffi!(text(file, length as usize)).parse().unwrap_or(0);
        ffi!(Span { file, line: LLVMGetDebugLocLine(self.0), column: LLVMGetDebugLocColumn(self.0) })
    }
}

/// Functions and globals.
impl Value {
    fn function(self) -> LLVMValueRef {
        assert!(self.is_function(), "{self:?} is no function");
        self.0
    }

    pub fn entry(self) -> Option<Block> {
        Block::new(ffi!(LLVMGetFirstBasicBlock(self.function())))
    }

    pub fn blocks(self) -> impl Iterator<Item = Block> {
        iter::successors(self.entry(), |block| Block::new(ffi!(LLVMGetNextBasicBlock(block.0))))
    }

    /// A list rather than an iterator, so that the caller can change the function as it goes.
    pub fn instructions(self) -> Vec<Self> {
        thread_local!(static LISTS: Memo<Vec<Value>> = Memo::default());
        LISTS.with(|lists| lists.get(self, || self.blocks().flat_map(Block::instructions).collect()))
    }

    pub fn arguments(self) -> Vec<Self> {
        (0..ffi!(LLVMCountParams(self.function()))).map(|index| Self(ffi!(LLVMGetParam(self.0, index)))).collect()
    }

    pub fn initializer(self) -> Option<Self> {
        if self.is_global() { Self::new(ffi!(LLVMGetInitializer(self.0))) } else { None }
    }

    /// Removes an unused function or global from its module.
    pub fn delete(self) {
        assert!(!self.is_used());
        if self.is_global() {
            ffi_edit!(LLVMDeleteGlobal(self.0))
        } else {
            ffi_edit!(LLVMDeleteFunction(self.function()))
        }
    }
}
