//! Any LLVM value: an instruction, a constant, an argument, a global or a function.

use std::ffi::CStr;
use std::sync::LazyLock;
use std::{array, fmt, iter};

use inkwell::llvm_sys::LLVMOpcode;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMContextRef, LLVMUseRef, LLVMValueRef};
use lunargoo_lang::Span;
use rustc_hash::FxHashSet;

use super::{Block, Borrow, FloatPredicate, Handle, IntPredicate, Memo, Opcode, Ty, ValueId, ffi, ffi_edit, text};

// From `bridge/queries.cpp`.
unsafe extern "C" {
    fn lunargoo_value_kind(value: LLVMValueRef) -> u8;
    safe fn lunargoo_opcode_of_kind(kind: u8, opcode: &mut LLVMOpcode) -> bool;
    fn lunargoo_is_constant_data(value: LLVMValueRef) -> bool;
    fn lunargoo_operand_count(value: LLVMValueRef) -> u32;
    fn lunargoo_operand(value: LLVMValueRef, index: u32) -> LLVMValueRef;
    fn lunargoo_called(value: LLVMValueRef) -> LLVMValueRef;
    fn lunargoo_read_int(value: LLVMValueRef, bits: &mut u64) -> bool;
    fn lunargoo_read_float(value: LLVMValueRef, lane: u32, number: &mut f64) -> bool;
}

/// By the kind of value.
static OPCODES: LazyLock<[Option<Opcode>; 256]> = LazyLock::new(|| {
    let mut opcode = LLVMOpcode::LLVMRet;
    array::from_fn(|kind| lunargoo_opcode_of_kind(kind as u8, &mut opcode).then(|| opcode.into()))
});

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value<'c>(ValueId, Borrow<'c>);

impl Handle for Value<'_> {
    type Raw = LLVMValueRef;

    #[inline]
    fn raw(self) -> LLVMValueRef {
        self.0.address()
    }

    fn context(self) -> LLVMContextRef {
        ffi!(LLVMGetValueContext(self.raw()))
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let printed = ffi!(LLVMPrintValueToString(self.raw()));
        let result = f.write_str(ffi!(CStr::from_ptr(printed)).to_string_lossy().trim());
        ffi!(LLVMDisposeMessage(printed));
        result
    }
}

impl<'c> Value<'c> {
    #[inline]
    pub(super) fn of(raw: LLVMValueRef) -> Self {
        Self(ValueId::of(raw), Borrow::default())
    }

    #[inline]
    pub(super) fn new(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then(|| Self::of(raw))
    }

    /// For a cache that gives it out only to one who borrows its module.
    pub(crate) fn unbound(self) -> Value<'static> {
        Value(self.0, Borrow::default())
    }

    pub fn id(self) -> ValueId {
        self.0
    }

    #[inline]
    pub fn ty(self) -> Ty<'c> {
        Ty::of(ffi!(LLVMTypeOf(self.raw())))
    }

    pub fn has_name(self) -> bool {
        let mut length = 0;
        ffi!(LLVMGetValueName2(self.raw(), &mut length));
        length > 0
    }

    pub fn name(self) -> String {
        let mut length = 0;
        let start = ffi!(LLVMGetValueName2(self.raw(), &mut length));
        ffi!(text(start, length))
    }

    pub fn set_name(self, name: &str) {
        ffi!(LLVMSetValueName2(self.raw(), name.as_ptr().cast(), name.len()));
    }

    #[inline]
    pub fn is_instruction(self) -> bool {
        !ffi!(LLVMIsAInstruction(self.raw())).is_null()
    }

    /// Whether it is constant data. LLVM also counts globals and functions; this does not.
    #[inline]
    pub fn is_constant(self) -> bool {
        ffi!(lunargoo_is_constant_data(self.raw()))
    }

    /// `undef` or `poison`.
    #[inline]
    pub fn is_undefined(self) -> bool {
        ffi!(LLVMIsUndef(self.raw())) != 0
    }

    #[inline]
    pub fn is_global(self) -> bool {
        !ffi!(LLVMIsAGlobalVariable(self.raw())).is_null()
    }

    pub fn is_function(self) -> bool {
        !ffi!(LLVMIsAFunction(self.raw())).is_null()
    }

    /// The bits of a constant integer of up to 64 bits.
    #[inline]
    pub fn as_int(self) -> Option<u64> {
        let mut bits = 0;
        ffi!(lunargoo_read_int(self.raw(), &mut bits)).then_some(bits)
    }

    pub fn as_float(self) -> Option<f64> {
        self.float_in(0).filter(|_| !self.ty().is_vector())
    }

    /// A lane of a constant vector of floats. A scalar serves every lane.
    #[inline]
    pub fn float_in(self, lane: u32) -> Option<f64> {
        let mut number = 0.0;
        ffi!(lunargoo_read_float(self.raw(), lane, &mut number)).then_some(number)
    }

    /// A lane, element or member of a constant.
    pub fn element(self, index: u32) -> Option<Self> {
        if self.is_constant() { Self::new(ffi!(LLVMGetAggregateElement(self.raw(), index))) } else { None }
    }

    /// One entry for each use, so a user may come more than once.
    pub fn users(self) -> impl Iterator<Item = Self> {
        let with_user = |link: LLVMUseRef| (!link.is_null()).then(|| (link, Self::of(ffi!(LLVMGetUser(link)))));
        let next = move |&(link, user): &(LLVMUseRef, Self)| {
            // The link is a part of its user, and so is gone if that is.
            user.raw();
            with_user(ffi!(LLVMGetNextUse(link)))
        };
        iter::successors(with_user(ffi!(LLVMGetFirstUse(self.raw()))), next).map(|(_, user)| user)
    }

    /// Each operand that is this value, as its user and its index.
    pub fn uses(self) -> Vec<(Self, u32)> {
        let mut seen = FxHashSet::default();
        let has_one_use = self.has_one_use();
        let users = self.users().filter(|&user| has_one_use || seen.insert(user));
        let operands = users.flat_map(|user| (0..user.operand_count()).map(move |index| (user, index)));
        operands.filter(|&(user, index)| user.operand(index) == self).collect()
    }

    #[inline]
    pub fn is_used(self) -> bool {
        !ffi!(LLVMGetFirstUse(self.raw())).is_null()
    }

    pub fn has_one_use(self) -> bool {
        self.is_used() && ffi!(LLVMGetNextUse(LLVMGetFirstUse(self.raw()))).is_null()
    }

    pub fn replace_uses_with(self, other: Self) {
        assert!(self.ty() == other.ty(), "{other:?} cannot stand for {self:?}");
        ffi_edit!(LLVMReplaceAllUsesWith(self.raw(), other.raw()));
    }
}

/// Instructions.
impl<'c> Value<'c> {
    fn instruction(self) -> LLVMValueRef {
        assert!(self.is_instruction(), "{self:?} is no instruction");
        self.raw()
    }

    fn checked(self, opcodes: &[Opcode]) -> LLVMValueRef {
        assert!(self.opcode().is_some_and(|opcode| opcodes.contains(&opcode)), "{self:?} is none of {opcodes:?}");
        self.raw()
    }

    #[inline]
    pub fn opcode(self) -> Option<Opcode> {
        OPCODES[usize::from(ffi!(lunargoo_value_kind(self.raw())))]
    }

    #[inline]
    pub fn is(self, opcode: Opcode) -> bool {
        self.opcode() == Some(opcode)
    }

    #[inline]
    pub fn is_phi(self) -> bool {
        self.is(Opcode::Phi)
    }

    /// The callee of a call does not count, nor do the blocks of a terminator.
    #[inline]
    pub fn operand_count(self) -> u32 {
        ffi!(lunargoo_operand_count(self.raw()))
    }

    #[inline]
    pub fn operand(self, index: u32) -> Self {
        let operand = Self::new(ffi!(lunargoo_operand(self.raw(), index)));
        operand.unwrap_or_else(|| panic!("{self:?} has no operand {index}"))
    }

    pub fn operands(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        (0..self.operand_count()).map(move |index| self.operand(index))
    }

    pub fn set_operand(self, index: u32, value: Self) {
        assert!(self.operand(index).ty() == value.ty());
        ffi_edit!(LLVMSetOperand(self.raw(), index, value.raw()));
    }

    #[inline]
    pub fn block(self) -> Block<'c> {
        Block::of(ffi!(LLVMGetInstructionParent(self.instruction())))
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
        if !name.is_empty() && other.is_instruction() && !other.has_name() {
            other.set_name(&name);
        }
    }

    pub fn replace_with_zero(self) {
        if self.ty().is_void() { self.erase() } else { self.replace_with(self.ty().zero()) }
    }

    #[inline]
    pub fn called(self) -> Option<Self> {
        Self::new(ffi!(lunargoo_called(self.raw())))
    }

    pub fn incoming(self) -> impl Iterator<Item = (Self, Block<'c>)> + Clone {
        let block = move |index| Block::of(ffi!(LLVMGetIncomingBlock(self.raw(), index)));
        (0..ffi!(LLVMCountIncoming(self.checked(&[Opcode::Phi]))))
            .map(move |index| (Self::of(ffi!(LLVMGetIncomingValue(self.raw(), index))), block(index)))
    }

    pub fn incoming_from(self, block: Block) -> Option<Self> {
        self.incoming().find(|&(_, from)| from == block).map(|(value, _)| value)
    }

    /// The instruction before which an operand must be ready. For a phi, that ends a predecessor.
    pub fn place_of_operand(self, index: u32) -> Self {
        if self.is_phi() {
            self.incoming().nth(index as usize).expect("it has that operand").1.terminator()
        } else {
            self
        }
    }

    pub fn add_incoming(self, value: Self, block: Block) {
        let (mut value, mut block) = (value.raw_for(self), block.raw_for(self));
        ffi_edit!(LLVMAddIncoming(self.checked(&[Opcode::Phi]), &mut value, &mut block, 1));
    }

    pub fn int_predicate(self) -> IntPredicate {
        ffi!(LLVMGetICmpPredicate(self.checked(&[Opcode::ICmp]))).into()
    }

    /// Whether LLVM found that both sides of this comparison have one sign.
    pub fn compares_same_sign(self) -> bool {
        ffi!(LLVMGetICmpSameSign(self.checked(&[Opcode::ICmp]))) != 0
    }

    /// Whether LLVM found that the sides of this `or` have no bit in common.
    pub fn is_disjoint(self) -> bool {
        ffi!(LLVMGetIsDisjoint(self.checked(&[Opcode::Or]))) != 0
    }

    /// Whether two instructions compute the same from the same operands, down to what LLVM may assume of them.
    pub fn is_same_operation(self, other: Self) -> bool {
        let flags = |value: Self| match value.opcode() {
            Some(Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl) => {
                ffi!([LLVMGetNSW(value.raw()), LLVMGetNUW(value.raw())])
            }
            Some(Opcode::UDiv | Opcode::LShr | Opcode::AShr) => [ffi!(LLVMGetExact(value.raw())), 0],
            Some(Opcode::Or) => [value.is_disjoint().into(), 0],
            Some(Opcode::ICmp) => [value.compares_same_sign().into(), value.int_predicate() as i32],
            Some(Opcode::FCmp) => [0, value.float_predicate() as i32],
            _ => [0, 0],
        };
        self.opcode() == other.opcode()
            && self.ty() == other.ty()
            && flags(self) == flags(other)
            && match self.opcode() {
                Some(Opcode::Call) => self.called() == other.called(),
                Some(Opcode::ShuffleVector) => self.shuffle_mask() == other.shuffle_mask(),
                Some(Opcode::ExtractValue | Opcode::InsertValue) => self.indices() == other.indices(),
                Some(Opcode::Trunc | Opcode::ZExt) => false,
                _ => true,
            }
    }

    /// Withdraws what LLVM has concluded about the bits of this instruction's operands.
    pub fn forget_operand_bits(self) {
        match self.opcode() {
            Some(Opcode::Or) => ffi!(LLVMSetIsDisjoint(self.raw(), 0)),
            Some(Opcode::Shl) => ffi!({
                LLVMSetNSW(self.raw(), 0);
                LLVMSetNUW(self.raw(), 0)
            }),
            Some(Opcode::LShr | Opcode::AShr) => ffi!(LLVMSetExact(self.raw(), 0)),
            _ => {}
        }
    }

    pub fn float_predicate(self) -> FloatPredicate {
        ffi!(LLVMGetFCmpPredicate(self.checked(&[Opcode::FCmp]))).into()
    }

    /// Where a lane of a shuffle comes from, among the lanes of both operands.
    pub fn shuffled_from(self, lane: u32) -> Option<u32> {
        let shuffle = self.checked(&[Opcode::ShuffleVector]);
        assert!(lane < ffi!(LLVMGetNumMaskElements(shuffle)));
        ffi!(LLVMGetMaskValue(shuffle, lane)).try_into().ok()
    }

    pub fn shuffle_mask(self) -> Vec<Option<u32>> {
        (0..self.ty().lanes()).map(|lane| self.shuffled_from(lane)).collect()
    }

    pub fn indices(self) -> Vec<u32> {
        let raw = self.checked(&[Opcode::ExtractValue, Opcode::InsertValue]);
        ffi!(std::slice::from_raw_parts(LLVMGetIndices(raw), LLVMGetNumIndices(raw) as usize)).to_vec()
    }

    /// The value and the destination of each case of a switch. Its default is its first successor.
    pub fn cases(self) -> Vec<(Self, Block<'c>)> {
        let switch = self.checked(&[Opcode::Switch]);
        (1..ffi!(LLVMGetNumSuccessors(switch)))
            .map(|index| {
                ffi!((Self::of(LLVMGetSwitchCaseValue(switch, index)), Block::of(LLVMGetSuccessor(switch, index))))
            })
            .collect()
    }

    pub fn span(self) -> Span {
        if !self.is_instruction() {
            return Span::default();
        }
        let mut length = 0;
        let file = ffi!(LLVMGetDebugLocFilename(self.raw(), &mut length));
        let file = ffi!(text(file, length as usize)).parse().unwrap_or(0);
        ffi!(Span { file, line: LLVMGetDebugLocLine(self.raw()), column: LLVMGetDebugLocColumn(self.raw()) })
    }
}

/// Functions and globals.
impl<'c> Value<'c> {
    fn function(self) -> LLVMValueRef {
        assert!(self.is_function(), "{self:?} is no function");
        self.raw()
    }

    pub fn entry(self) -> Option<Block<'c>> {
        Block::new(ffi!(LLVMGetFirstBasicBlock(self.function())))
    }

    pub fn blocks(self) -> impl Iterator<Item = Block<'c>> {
        iter::successors(self.entry(), |block| Block::new(ffi!(LLVMGetNextBasicBlock(block.raw()))))
    }

    /// A list rather than an iterator, so that the caller can change the function as it goes.
    pub fn instructions(self) -> Vec<Self> {
        thread_local!(static LISTS: Memo<Vec<Value<'static>>> = Memo::default());
        LISTS.with(|lists| lists.get(self, || self.unbound().blocks().flat_map(Block::instructions).collect()))
    }

    pub fn returns(self) -> impl Iterator<Item = Self> {
        self.blocks().map(Block::terminator).filter(|end| end.is(Opcode::Return))
    }

    pub fn arguments(self) -> Vec<Self> {
        (0..ffi!(LLVMCountParams(self.function())))
            .map(|index| Self::of(ffi!(LLVMGetParam(self.raw(), index))))
            .collect()
    }

    pub fn initializer(self) -> Option<Self> {
        if self.is_global() { Self::new(ffi!(LLVMGetInitializer(self.raw()))) } else { None }
    }

    /// Removes an unused function or global from its module.
    pub fn delete(self) {
        assert!(!self.is_used());
        if self.is_global() {
            ffi_edit!(LLVMDeleteGlobal(self.raw()))
        } else {
            ffi_edit!(LLVMDeleteFunction(self.function()))
        }
    }
}
