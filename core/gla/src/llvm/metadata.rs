//! Metadata as plain trees.

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMContextRef, LLVMMetadataRef};

use super::{Handle, Value, ValueId, ffi, ffi_edit, text};

#[derive(Clone, Debug, PartialEq)]
pub enum Metadata<'c> {
    Text(String),
    /// A constant, a global or a function.
    Value(Value<'c>),
    List(Vec<Self>),
}

/// A list as LLVM holds it. Equal lists are one node, which lives as long as the context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node<'c>(pub(super) Value<'c>);

impl<'c> Metadata<'c> {
    fn intern(&self, owner: impl Handle) -> LLVMMetadataRef {
        let context = owner.context();
        match self {
            Self::Text(text) => ffi!(LLVMMDStringInContext2(context, text.as_ptr().cast(), text.len())),
            Self::Value(value) => ffi!(LLVMValueAsMetadata(value.raw_for(owner))),
            Self::List(items) => {
                let mut raw: Vec<_> = items.iter().map(|item| item.intern(owner)).collect();
                ffi!(LLVMMDNodeInContext2(context, raw.as_mut_ptr(), raw.len()))
            }
        }
    }

    fn read(value: Value<'c>) -> Self {
        if !ffi!(LLVMIsAMDString(value.raw())).is_null() {
            let mut length = 0;
            let start = ffi!(LLVMGetMDString(value.raw(), &mut length));
            Self::Text(ffi!(text(start, length as usize)))
        } else if ffi!(LLVMIsAMDNode(value.raw())).is_null() {
            Self::Value(value)
        } else {
            Self::List(Node(value).items())
        }
    }
}

impl<'c> Node<'c> {
    pub(super) fn new(items: Vec<Metadata>, owner: impl Handle) -> Self {
        Self(Value::of(ffi!(LLVMMetadataAsValue(owner.context(), Metadata::List(items).intern(owner)))))
    }

    /// As [`Value::unbound`].
    pub(crate) fn unbound(self) -> Node<'static> {
        Node(self.0.unbound())
    }

    pub fn id(self) -> ValueId {
        self.0.id()
    }

    pub fn items(self) -> Vec<Metadata<'c>> {
        let mut raw = vec![std::ptr::null_mut(); ffi!(LLVMGetMDNodeNumOperands(self.0.raw())) as usize];
        ffi!(LLVMGetMDNodeOperands(self.0.raw(), raw.as_mut_ptr()));
        raw.into_iter().filter_map(Value::new).map(Metadata::read).collect()
    }
}

impl<'c> Value<'c> {
    fn metadata_kind(self, kind: &str) -> (LLVMContextRef, u32) {
        assert!(self.is_instruction() || self.is_global() || self.is_function());
        let context = self.context();
        (context, ffi!(LLVMGetMDKindIDInContext(context, kind.as_ptr().cast(), kind.len() as u32)))
    }

    /// What is attached to an instruction, a global or a function.
    pub fn metadata(self, kind: &str) -> Option<Node<'c>> {
        let (context, kind) = self.metadata_kind(kind);
        if self.is_instruction() {
            return Value::new(ffi!(LLVMGetMetadata(self.raw(), kind))).map(Node);
        }
        let mut count = 0;
        let entries = ffi!(LLVMGlobalCopyAllMetadata(self.raw(), &mut count));
        let found = (0..count as u32).find(|&index| ffi!(LLVMValueMetadataEntriesGetKind(entries, index)) == kind);
        let node =
            found.map(|index| ffi!(LLVMMetadataAsValue(context, LLVMValueMetadataEntriesGetMetadata(entries, index))));
        ffi!(LLVMDisposeValueMetadataEntries(entries));
        node.map(|raw| Node(Value::of(raw)))
    }

    pub fn set_metadata(self, kind: &str, items: Vec<Metadata>) {
        self.attach(kind, Node::new(items, self));
    }

    pub fn attach(self, kind: &str, node: Node) {
        let (kind, node) = (self.metadata_kind(kind).1, node.0.raw_for(self));
        if self.is_instruction() {
            ffi_edit!(LLVMSetMetadata(self.raw(), kind, node));
        } else {
            ffi_edit!(LLVMGlobalSetMetadata(self.raw(), kind, LLVMValueAsMetadata(node)));
        }
    }

    /// Puts `property` on the loop that this branch closes.
    pub fn set_loop_property(self, property: &str) {
        use inkwell::llvm_sys::debuginfo::{LLVMMetadataReplaceAllUsesWith, LLVMTemporaryMDNode};
        let (context, kind) = self.metadata_kind("llvm.loop");
        // A loop's node starts with a reference to itself.
        let placeholder = ffi!(LLVMTemporaryMDNode(context, std::ptr::null_mut(), 0));
        let mut items = [placeholder, Metadata::List(vec![Metadata::Text(property.to_owned())]).intern(self)];
        let node = ffi!(LLVMMDNodeInContext2(context, items.as_mut_ptr(), items.len()));
        ffi!(LLVMMetadataReplaceAllUsesWith(placeholder, node));
        ffi_edit!(LLVMSetMetadata(self.raw(), kind, LLVMMetadataAsValue(context, node)));
    }
}
