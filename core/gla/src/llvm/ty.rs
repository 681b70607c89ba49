//! LLVM's types, and constants of them.

use std::ffi::CStr;

use inkwell::llvm_sys::LLVMTypeKind as Kind;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMContextRef, LLVMTypeRef};
use lunargoo_lang::Scalar;

use super::{Borrow, Handle, Value, ffi};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty<'c>(LLVMTypeRef, Borrow<'c>);

impl Handle for Ty<'_> {
    type Raw = LLVMTypeRef;

    #[inline]
    fn raw(self) -> LLVMTypeRef {
        self.0
    }

    fn context(self) -> LLVMContextRef {
        ffi!(LLVMGetTypeContext(self.0))
    }
}

/// For what has no [`Ty::scalar`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape<'c> {
    Void,
    Array(Ty<'c>, u32),
    /// The name is empty for a literal struct.
    Struct(String, Vec<Ty<'c>>),
    Other,
}

/// A type seen as a vector. As in `bridge/queries.cpp`.
#[repr(C)]
struct Lanes {
    kind: LaneKind,
    bits: u16,
    count: u32,
}

#[derive(PartialEq, Eq)]
#[repr(u8)]
#[expect(dead_code, reason = "the bridge makes them")]
enum LaneKind {
    Other,
    Int,
    Float,
    BFloat,
}

unsafe extern "C" {
    fn lunargoo_lanes(ty: LLVMTypeRef) -> Lanes;
}

impl<'c> Ty<'c> {
    #[inline]
    pub(super) fn of(raw: LLVMTypeRef) -> Self {
        Self(raw, Borrow::default())
    }

    /// As [`Value::unbound`].
    pub(crate) fn unbound(self) -> Ty<'static> {
        Ty::of(self.0)
    }

    #[inline]
    fn kind(self) -> Kind {
        ffi!(LLVMGetTypeKind(self.raw()))
    }

    #[inline]
    fn as_lanes(self) -> Lanes {
        ffi!(lunargoo_lanes(self.raw()))
    }

    /// What GLSL calls it or its lanes, with integers taken as signed.
    #[inline]
    pub fn scalar(self) -> Option<Scalar> {
        let Lanes { kind, bits, .. } = self.as_lanes();
        match (kind, bits) {
            (LaneKind::Other, _) => None,
            (LaneKind::Int, 1) => Some(Scalar::Bool),
            (LaneKind::Int, _) => Scalar::integer(bits.into(), true),
            (LaneKind::Float, 16) => Some(Scalar::Half),
            (LaneKind::Float, 32) => Some(Scalar::Float),
            (LaneKind::Float, _) => Some(Scalar::Double),
            (LaneKind::BFloat, _) => Some(Scalar::BFloat),
        }
    }

    pub fn shape(self) -> Shape<'c> {
        match self.kind() {
            Kind::LLVMVoidTypeKind => Shape::Void,
            Kind::LLVMArrayTypeKind => {
                ffi!(Shape::Array(Self::of(LLVMGetElementType(self.raw())), LLVMGetArrayLength2(self.raw()) as u32))
            }
            Kind::LLVMStructTypeKind => {
                let name = ffi!(LLVMGetStructName(self.raw()));
                let name = if name.is_null() { "".into() } else { ffi!(CStr::from_ptr(name)).to_string_lossy() };
                let count = ffi!(LLVMCountStructElementTypes(self.raw()));
                let members = (0..count).map(|index| Self::of(ffi!(LLVMStructGetTypeAtIndex(self.raw(), index))));
                Shape::Struct(name.into_owned(), members.collect())
            }
            _ => Shape::Other,
        }
    }

    #[inline]
    pub fn is_void(self) -> bool {
        self.kind() == Kind::LLVMVoidTypeKind
    }

    #[inline]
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
    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self.as_lanes().kind, LaneKind::Float | LaneKind::BFloat)
    }

    /// The width of an integer, or of the lanes of a vector of them.
    #[inline]
    pub fn int_bits(self) -> Option<u32> {
        let lanes = self.as_lanes();
        (lanes.kind == LaneKind::Int).then_some(lanes.bits.into())
    }

    #[inline]
    pub fn is_bool(self) -> bool {
        self.int_bits() == Some(1)
    }

    #[inline]
    pub fn lanes(self) -> u32 {
        self.as_lanes().count
    }

    /// The type of one lane. Anything but a vector is its own lane.
    pub fn lane(self) -> Self {
        if self.is_vector() { Self::of(ffi!(LLVMGetElementType(self.raw()))) } else { self }
    }

    pub fn with_lanes(self, lanes: u32) -> Self {
        if lanes == 1 { self.lane() } else { Self::of(ffi!(LLVMVectorType(self.lane().raw(), lanes))) }
    }

    /// Integers of the given width, with as many lanes as this.
    pub fn with_int_bits(self, bits: u32) -> Self {
        Self::of(ffi!(LLVMIntTypeInContext(self.context(), bits))).with_lanes(self.lanes())
    }

    pub fn array(self, length: u32) -> Self {
        Self::of(ffi!(LLVMArrayType2(self.raw(), u64::from(length))))
    }

    pub fn function(self, parameters: &[Self], is_variadic: bool) -> Self {
        let mut raw = Self::all_raw_for(parameters, self);
        Self::of(ffi!(LLVMFunctionType(self.raw(), raw.as_mut_ptr(), raw.len() as u32, is_variadic.into())))
    }

    pub fn zero(self) -> Value<'c> {
        Value::of(ffi!(LLVMConstNull(self.raw())))
    }

    pub fn poison(self) -> Value<'c> {
        Value::of(ffi!(LLVMGetPoison(self.raw())))
    }

    /// The low bits of `value`, in every lane.
    pub fn int(self, value: i128) -> Value<'c> {
        let bits = self.int_bits().expect("an integer type").min(64);
        let words = [value as u64 & (u64::MAX >> (64 - bits)), (value >> 64) as u64];
        self.splat(Value::of(ffi!(LLVMConstIntOfArbitraryPrecision(self.lane().raw(), 2, words.as_ptr()))))
    }

    /// `value`, rounded, in every lane.
    pub fn float(self, value: f64) -> Value<'c> {
        assert!(self.is_float());
        self.splat(Value::of(ffi!(LLVMConstReal(self.lane().raw(), value))))
    }

    fn splat(self, lane: Value<'c>) -> Value<'c> {
        if self.is_vector() { self.aggregate(&vec![lane; self.lanes() as usize]) } else { lane }
    }

    /// A constant vector, array or struct.
    pub fn aggregate(self, parts: &[Value]) -> Value<'c> {
        assert!(parts.iter().all(|part| part.is_constant()));
        let mut raw = Value::all_raw_for(parts, self);
        let (start, count) = (raw.as_mut_ptr(), raw.len() as u32);
        Value::of(match self.kind() {
            Kind::LLVMVectorTypeKind => ffi!(LLVMConstVector(start, count)),
            Kind::LLVMArrayTypeKind => ffi!(LLVMConstArray2(LLVMGetElementType(self.raw()), start, count.into())),
            Kind::LLVMStructTypeKind => ffi!(LLVMConstNamedStruct(self.raw(), start, count)),
            _ => unreachable!("only aggregates have parts"),
        })
    }
}
