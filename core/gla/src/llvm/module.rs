//! A module, and what it takes to fill and optimise one.

use std::ffi::{CStr, CString};
use std::{iter, ptr};

use inkwell::context::Context;
use inkwell::debug_info::{
    AsDIScope, DIFlags, DIFlagsConstants, DWARFEmissionKind, DWARFSourceLanguage, DebugInfoBuilder,
    debug_metadata_version,
};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMAttributeRef, LLVMMetadataRef, LLVMModuleRef, LLVMValueRef};
use inkwell::llvm_sys::{LLVMAttributeFunctionIndex, LLVMLinkage};
use inkwell::module::FlagBehavior;
use inkwell::types::AsTypeRef;
use inkwell::values::AnyValue;

use super::{Builder, Handle, Metadata, Node, Ty, Value, ffi, ffi_edit};
use crate::cache::Cache;

unsafe extern "C" {
    fn lunargoo_add_attributes(function: LLVMValueRef, attributes: *const LLVMAttributeRef, count: usize);
    fn lunargoo_next_definition(module: LLVMModuleRef, last: LLVMValueRef) -> LLVMValueRef;
}

/// Fixed, so that LLVM decides the same on every host. Only 32-bit integers are native.
const DATA_LAYOUT: &CStr = c"e-n32";

/// A module in a context of its own, so that threads share nothing.
pub struct Module {
    // Each field borrows from those after it, and so is dropped before them.
    lines: Option<DebugInfoBuilder<'static>>,
    inner: inkwell::module::Module<'static>,
    pub(super) context: Context,
    scopes: Cache<u32, LLVMMetadataRef>,
}

/// An attribute of a function or of one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    Named(&'static str),
    /// `memory(...)`, in LLVM's encoding: a read bit and a write bit for each kind of memory.
    Memory(u64),
}

impl Attribute {
    pub const NO_MEMORY: Self = Self::Memory(0);
    pub const READS_ARGUMENT: Self = Self::Memory(0b01);
    pub const WRITES_ARGUMENT: Self = Self::Memory(0b11);
    pub const READS_HIDDEN: Self = Self::Memory(0b01_00);
    pub const WRITES_HIDDEN: Self = Self::Memory(0b11_00);

    fn parts(self) -> (u32, u64) {
        let (name, value) = match self {
            Self::Named(name) => (name, 0),
            Self::Memory(bits) => ("memory", bits),
        };
        (inkwell::attributes::Attribute::get_named_enum_kind_id(name), value)
    }
}

impl Value<'_> {
    fn attribute(self, attribute: Attribute) -> LLVMAttributeRef {
        let (kind, value) = attribute.parts();
        ffi!(LLVMCreateEnumAttribute(self.context(), kind, value))
    }

    pub fn add_attribute(self, attribute: Attribute) {
        if self.is_function() {
            self.add_attributes([attribute]);
        } else {
            assert!(self.called().is_some());
            ffi!(LLVMAddCallSiteAttribute(self.raw(), LLVMAttributeFunctionIndex, self.attribute(attribute)));
        }
    }

    pub fn add_attributes(self, attributes: impl IntoIterator<Item = Attribute>) {
        assert!(self.is_function());
        let raw = Vec::from_iter(attributes.into_iter().map(|attribute| self.attribute(attribute)));
        ffi!(lunargoo_add_attributes(self.raw(), raw.as_ptr(), raw.len()));
    }

    pub fn remove_attribute(self, attribute: Attribute) {
        if self.is_function() {
            ffi!(LLVMRemoveEnumAttributeAtIndex(self.raw(), LLVMAttributeFunctionIndex, attribute.parts().0));
        } else {
            assert!(self.called().is_some());
            ffi!(LLVMRemoveCallSiteEnumAttribute(self.raw(), LLVMAttributeFunctionIndex, attribute.parts().0));
        }
    }

    /// Whether a function has the attribute.
    pub fn has_attribute(self, attribute: Attribute) -> bool {
        assert!(self.is_function());
        let (kind, value) = attribute.parts();
        let found = ffi!(LLVMGetEnumAttributeAtIndex(self.raw(), LLVMAttributeFunctionIndex, kind));
        !found.is_null() && ffi!(LLVMGetEnumAttributeValue(found)) == value
    }

    /// Lets LLVM drop a function that nothing calls.
    pub fn make_internal(self) {
        assert!(self.is_function() || self.is_global());
        ffi!(LLVMSetLinkage(self.raw(), LLVMLinkage::LLVMInternalLinkage));
    }
}

fn wrap<'c>(value: impl AnyValue<'c>) -> Value<'c> {
    Value::of(value.as_value_ref())
}

fn c_string(text: &str) -> CString {
    CString::new(text).expect("names hold no NUL")
}

/// Lets a module be stored beside its context.
fn detach(module: inkwell::module::Module) -> inkwell::module::Module<'static> {
    // SAFETY: the module points to LLVM's context, not to inkwell's value, so moving that is harmless;
    // and `Module` drops the context last.
    unsafe { std::mem::transmute(module) }
}

impl Drop for Module {
    fn drop(&mut self) {
        super::memo::count_edit();
    }
}

impl Module {
    pub fn empty() -> Self {
        let context = Context::create();
        let inner = context.create_module("shader");
        ffi!(LLVMSetDataLayout(inner.as_mut_ptr(), DATA_LAYOUT.as_ptr()));
        let version = context.i32_type().const_int(debug_metadata_version().into(), false);
        inner.add_basic_value_flag("Debug Info Version", FlagBehavior::Warning, version);
        let inner = detach(inner);
        let (language, kind) = (DWARFSourceLanguage::C, DWARFEmissionKind::LineTablesOnly);
        let (lines, _) = inner
            .create_debug_info_builder(false, language, "0", "", "", true, "", 0, "", kind, 0, false, false, "", "");
        Self { lines: Some(lines), inner, context, scopes: Cache::default() }
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let context = Context::create();
        let buffer = inkwell::memory_buffer::MemoryBuffer::create_from_memory_range_copy(text.as_bytes(), "shader");
        let inner = detach(context.create_module_from_ir(buffer).map_err(|error| error.to_string())?);
        Ok(Self { lines: None, inner, context, scopes: Cache::default() })
    }

    /// The text of the module, without source lines.
    pub fn print(&self) -> String {
        let copy = self.inner.clone();
        copy.strip_debug_info();
        copy.print_to_string().to_string()
    }

    pub fn verify(&self) -> Result<(), String> {
        self.inner.verify().map_err(|error| error.to_string())
    }

    pub(super) fn raw(&self) -> LLVMModuleRef {
        self.inner.as_mut_ptr()
    }

    pub fn builder(&self) -> Builder<'_> {
        Builder::new(self)
    }

    pub fn void(&self) -> Ty<'_> {
        Ty::of(self.context.void_type().as_type_ref())
    }

    pub fn pointer(&self) -> Ty<'_> {
        Ty::of(self.context.ptr_type(inkwell::AddressSpace::default()).as_type_ref())
    }

    pub fn int(&self, bits: u32) -> Ty<'_> {
        self.void().with_int_bits(bits)
    }

    pub fn float(&self, bits: u32) -> Ty<'_> {
        let ty = match bits {
            16 => self.context.f16_type(),
            32 => self.context.f32_type(),
            _ => self.context.f64_type(),
        };
        Ty::of(ty.as_type_ref())
    }

    pub fn bfloat(&self) -> Ty<'_> {
        Ty::of(self.context.bf16_type().as_type_ref())
    }

    /// The struct of that name, made if it is new. With no name it is a literal struct.
    pub fn structure(&self, name: &str, members: &[Ty]) -> Ty<'_> {
        let mut raw = Ty::all_raw_for(members, &self.context);
        let (context, start, count) = (self.context.raw(), raw.as_mut_ptr(), raw.len() as u32);
        if name.is_empty() {
            return Ty::of(ffi!(LLVMStructTypeInContext(context, start, count, 0)));
        }
        if let Some(known) = self.context.get_struct_type(name) {
            return Ty::of(known.as_type_ref());
        }
        let ty = self.context.opaque_struct_type(name).as_type_ref();
        ffi!(LLVMStructSetBody(ty, start, count, 0));
        Ty::of(ty)
    }

    pub fn functions(&self) -> Vec<Value<'_>> {
        let first = Value::new(ffi!(LLVMGetFirstFunction(self.raw())));
        iter::successors(first, |function| Value::new(ffi!(LLVMGetNextFunction(function.raw())))).collect()
    }

    /// The functions that have a body.
    pub fn definitions(&self) -> Vec<Value<'_>> {
        let after = |last: LLVMValueRef| Value::new(ffi!(lunargoo_next_definition(self.raw(), last)));
        iter::successors(after(ptr::null_mut()), |function| after(function.raw())).collect()
    }

    pub fn globals(&self) -> Vec<Value<'_>> {
        self.inner.get_globals().map(wrap).collect()
    }

    pub fn function(&self, name: &str) -> Option<Value<'_>> {
        self.inner.get_function(name).map(wrap)
    }

    pub fn add_function(&self, name: &str, ty: Ty) -> Value<'_> {
        let name = c_string(name);
        Value::of(ffi_edit!(LLVMAddFunction(self.raw(), name.as_ptr(), ty.raw_for(&self.context))))
    }

    pub fn add_global(&self, name: &str, ty: Ty, initializer: Option<Value>) -> Value<'_> {
        let name = c_string(name);
        let global = ffi!(LLVMAddGlobal(self.raw(), ty.raw_for(&self.context), name.as_ptr()));
        if let Some(initializer) = initializer {
            ffi!(LLVMSetInitializer(global, initializer.raw_for(ty)));
        }
        Value::of(global)
    }

    pub fn named_metadata(&self, name: &str) -> Vec<Node<'_>> {
        self.inner.get_global_metadata(name).into_iter().map(|node| Node(wrap(node))).collect()
    }

    pub fn node(&self, items: Vec<Metadata>) -> Node<'_> {
        Node::new(items, &self.context)
    }

    pub fn add_named_metadata(&self, name: &str, items: Vec<Metadata>) {
        self.add_named_node(name, self.node(items));
    }

    pub fn add_named_node(&self, name: &str, node: Node) {
        let name = c_string(name);
        ffi!(LLVMAddNamedMetadataOperand(self.raw(), name.as_ptr(), node.0.raw_for(&self.context)));
    }

    /// What the source lines of a file belong to. The file is named by its index.
    ///
    /// No function is tied to one, so a line is the same wherever its code is inlined, and LLVM makes no copies of it.
    pub(super) fn scope_of(&self, file: u32) -> LLVMMetadataRef {
        *self.scopes.borrow_mut().entry(file).or_insert_with(|| {
            let lines = self.lines.as_ref().expect("only a front end gives lines");
            let file = lines.create_file(&file.to_string(), "");
            let ty = lines.create_subroutine_type(file, None, &[], DIFlags::ZERO);
            let outer = file.as_debug_info_scope();
            lines.create_function(outer, "", None, file, 0, ty, true, true, 0, DIFlags::ZERO, true).as_mut_ptr()
        })
    }
}
