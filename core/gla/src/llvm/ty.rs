//! LLVM's types, and constants of them.

use std::ffi::CStr;

use inkwell::llvm_sys::LLVMTypeKind as Kind;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMTypeRef;

use super::{Value, ffi};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty(pub(super) LLVMTypeRef);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Void,
    Int(u32),
    Float(u32),
    Vector(Ty, u32),
    Array(Ty, u32),
    /// The name is empty for a literal struct.
    Struct(String, Vec<Ty>),
    Other,
}

impl Ty {
    fn kind(self) -> Kind {
        ffi!(LLVMGetTypeKind(self.0))
    }

    pub fn shape(self) -> Shape {
        match self.kind() {
            Kind::LLVMVoidTypeKind => Shape::Void,
            Kind::LLVMIntegerTypeKind => Shape::Int(ffi!(LLVMGetIntTypeWidth(self.0))),
            Kind::LLVMHalfTypeKind => Shape::Float(16),
            Kind::LLVMFloatTypeKind => Shape::Float(32),
            Kind::LLVMDoubleTypeKind => Shape::Float(64),
            Kind::LLVMVectorTypeKind => Shape::Vector(self.lane(), self.lanes()),
            Kind::LLVMArrayTypeKind => {
                ffi!(Shape::Array(Self(LLVMGetElementType(self.0)), LLVMGetArrayLength2(self.0) as u32))
            }
            Kind::LLVMStructTypeKind => {
                let name = ffi!(LLVMGetStructName(self.0));
                let name = if name.is_null() { "".into() } else { ffi!(CStr::from_ptr(name)).to_string_lossy() };
                let count = ffi!(LLVMCountStructElementTypes(self.0));
                let members = (0..count).map(|index| Self(ffi!(LLVMStructGetTypeAtIndex(self.0, index))));
                Shape::Struct(name.into_owned(), members.collect())
            }
            _ => Shape::Other,
        }
    }

    pub fn is_void(self) -> bool {
        self.kind() == Kind::LLVMVoidTypeKind
    }

    pub fn is_vector(self) -> bool {
        self.kind() == Kind::LLVMVectorTypeKind
    }

    pub fn is_pointer(self) -> bool {
        self.kind() == Kind::LLVMPointerTypeKind
    }

    pub fn is_struct_or_array(self) -> bool {
        matches!(self.kind(), Kind::LLVMStructTypeKind | Kind::LLVMArrayTypeKind)
    }

    /// Whether it is a float or a vector of them.
    pub fn is_float(self) -> bool {
        matches!(self.lane().kind(), Kind::LLVMHalfTypeKind | Kind::LLVMFloatTypeKind | Kind::LLVMDoubleTypeKind)
    }

    /// The width of an integer, or of the lanes of a vector of them.
    pub fn int_bits(self) -> Option<u32> {
        let lane = self.lane();
        (lane.kind() == Kind::LLVMIntegerTypeKind).then(|| ffi!(LLVMGetIntTypeWidth(lane.0)))
    }

    pub fn is_bool(self) -> bool {
        self.int_bits() == Some(1)
    }

    pub fn lanes(self) -> u32 {
        if self.is_vector() { ffi!(LLVMGetVectorSize(self.0)) } else { 1 }
    }

    /// The type of one lane. Anything but a vector is its own lane.
    pub fn lane(self) -> Self {
        if self.is_vector() { Self(ffi!(LLVMGetElementType(self.0))) } else { self }
    }

    pub fn with_lanes(self, lanes: u32) -> Self {
        if lanes == 1 { self.lane() } else { Self(ffi!(LLVMVectorType(self.lane().0, lanes))) }
    }

    /// Integers of the given width, with as many lanes as this.
    pub fn with_int_bits(self, bits: u32) -> Self {
        Self(ffi!(LLVMIntTypeInContext(LLVMGetTypeContext(self.0), bits))).with_lanes(self.lanes())
    }

    pub fn array(self, length: u32) -> Self {
        Self(ffi!(LLVMArrayType2(self.0, u64::from(length))))
    }

    pub fn function(self, parameters: &[Self], is_variadic: bool) -> Self {
        let mut raw: Vec<_> = parameters.iter().map(|ty| ty.0).collect();
        Self(ffi!(LLVMFunctionType(self.0, raw.as_mut_ptr(), raw.len() as u32, is_variadic.into())))
    }

    pub fn zero(self) -> Value {
        Value(ffi!(LLVMConstNull(self.0)))
    }

    pub fn poison(self) -> Value {
        Value(ffi!(LLVMGetPoison(self.0)))
    }

    /// The low bits of `value`, in every lane.
    pub fn int(self, value: i128) -> Value {
        let bits = self.int_bits().expect("an integer type").min(64);
        let words = [value as u64 & (u64::MAX >> (64 - bits)), (value >> 64) as u64];
        self.splat(Value(ffi!(LLVMConstIntOfArbitraryPrecision(self.lane().0, 2, words.as_ptr()))))
    }

    /// `value`, rounded, in every lane.
    pub fn float(self, value: f64) -> Value {
        assert!(self.is_float());
        self.splat(Value(ffi!(LLVMConstReal(self.lane().0, value))))
    }

    fn splat(self, lane: Value) -> Value {
        if self.is_vector() { self.aggregate(&vec![lane; self.lanes() as usize]) } else { lane }
    }

    /// A constant vector, array or struct.
    pub fn aggregate(self, parts: &[Value]) -> Value {
        assert!(parts.iter().all(|part| part.is_constant()));
        let mut raw: Vec<_> = parts.iter().map(|part| part.0).collect();
        let (start, count) = (raw.as_mut_ptr(), raw.len() as u32);
        Value(match self.kind() {
            Kind::LLVMVectorTypeKind => ffi!(LLVMConstVector(start, count)),
            Kind::LLVMArrayTypeKind => ffi!(LLVMConstArray2(LLVMGetElementType(self.0), start, count.into())),
            Kind::LLVMStructTypeKind => ffi!(LLVMConstNamedStruct(self.0, start, count)),
            _ => unreachable!("only aggregates have parts"),
        })
    }
}
