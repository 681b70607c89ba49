//! Types.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use lunargoo_lang as inner;

use super::shader::Form;
use super::{Layout, Variable};

/// The least precision that a number needs. They are ordered from the lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Precision {
    Low,
    Medium,
    High,
}

impl Precision {
    pub(super) fn of(precision: inner::Precision) -> Self {
        match precision {
            inner::Precision::Low => Self::Low,
            inner::Precision::Medium => Self::Medium,
            inner::Precision::High => Self::High,
        }
    }
}

/// One number, with its width in bits, or one truth value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Scalar {
    Bool,
    Int(u32),
    Uint(u32),
    Float(u32),
    /// The upper 16 bits of a `float`.
    BFloat16,
}

impl Scalar {
    fn of(scalar: inner::Scalar) -> Self {
        match scalar {
            inner::Scalar::Bool => Self::Bool,
            inner::Scalar::BFloat => Self::BFloat16,
            _ if scalar.is_float() => Self::Float(scalar.bits()),
            _ if scalar.is_signed() => Self::Int(scalar.bits()),
            _ => Self::Uint(scalar.bits()),
        }
    }
}

/// One of GLSL's types.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Type<'a> {
    Void,
    Scalar(Scalar),
    #[non_exhaustive]
    Vector {
        scalar: Scalar,
        lanes: u32,
    },
    #[non_exhaustive]
    Matrix {
        scalar: Scalar,
        columns: u32,
        rows: u32,
    },
    Array(Array<'a>),
    Struct(Struct<'a>),
    /// A sampler, a texture, an image, a subpass input, an atomic counter, an acceleration structure or a ray query,
    /// by its name in GLSL.
    Handle(&'a str),
    /// The address of a block of this type. It is followed by using it as the index of the global array whose layout
    /// has `buffer_reference`.
    Reference(Struct<'a>),
    /// The format of `debugPrintfEXT`.
    String,
    /// The invocations of a group each hold some of its elements. A constant has one number, for all of them.
    Cooperative(Cooperative<'a>),
}

impl<'a> Type<'a> {
    pub(super) fn of(form: &'a Form<'a>, ty: &'a inner::Type) -> Self {
        match ty {
            inner::Type::Void => Self::Void,
            &inner::Type::Vector(scalar, 1) => Self::Scalar(Scalar::of(scalar)),
            &inner::Type::Vector(scalar, lanes) => Self::Vector { scalar: Scalar::of(scalar), lanes },
            &inner::Type::Matrix { scalar, columns, rows } => {
                Self::Matrix { scalar: Scalar::of(scalar), columns, rows }
            }
            inner::Type::Array(..) | inner::Type::SpecialisedArray(..) => Self::Array(Array { form, ty }),
            inner::Type::Struct(fields) => Self::Struct(Struct { form, fields }),
            inner::Type::Opaque(inner::Handle::String(_)) => Self::String,
            inner::Type::Opaque(handle) => Self::Handle(name_of(handle)),
            inner::Type::Reference(key) => {
                let fields = form.tree.structs.iter().find(|fields| *fields.key == **key);
                Self::Reference(Struct { form, fields: fields.expect("a reference is to a known block") })
            }
            inner::Type::Cooperative(matrix) => Self::Cooperative(Cooperative { form, matrix }),
            inner::Type::Tuple(_) => unreachable!("the tree has no tuples"),
        }
    }
}

/// There are only so many, and each is kept once.
fn name_of(handle: &inner::Handle) -> &'static str {
    static NAMES: Mutex<BTreeMap<String, &str>> = Mutex::new(BTreeMap::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    names.entry(handle.to_string()).or_insert_with_key(|name| name.clone().leak())
}

/// The length of an array, or a number in the type of a cooperative matrix.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Length<'a> {
    /// Known now.
    Fixed(u32),
    /// Known only to the application, as at the end of a buffer.
    Open,
    /// The value of a specialisation constant.
    Specialised(Variable<'a>),
}

/// The type of an array.
#[derive(Clone, Copy)]
pub struct Array<'a> {
    form: &'a Form<'a>,
    ty: &'a inner::Type,
}

impl<'a> Array<'a> {
    /// The type of its elements.
    pub fn element(self) -> Type<'a> {
        Type::of(self.form, self.ty.element().expect("it is an array"))
    }

    /// How many there are.
    pub fn length(self) -> Length<'a> {
        match self.ty {
            inner::Type::SpecialisedArray(_, name) => {
                Length::Specialised(Variable::new(self.form, None, self.form.tree.specialised(name)))
            }
            _ if self.ty.part_count() == 0 => Length::Open,
            _ => Length::Fixed(self.ty.part_count()),
        }
    }
}

impl fmt::Debug for Array<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{:?}; {:?}]", self.element(), self.length())
    }
}

/// The type of a cooperative matrix.
#[derive(Clone, Copy)]
pub struct Cooperative<'a> {
    form: &'a Form<'a>,
    matrix: &'a inner::CooperativeMatrix,
}

impl<'a> Cooperative<'a> {
    /// The type of its elements.
    pub fn scalar(self) -> Scalar {
        Scalar::of(self.matrix.scalar)
    }

    /// Its scope, by SPIR-V's number, its rows and its columns.
    pub fn extents(self) -> [Length<'a>; 3] {
        self.matrix.extents.each_ref().map(|extent| match extent {
            inner::Extent::Fixed(number) => Length::Fixed(*number),
            inner::Extent::Specialised(name) => {
                Length::Specialised(Variable::new(self.form, None, self.form.tree.specialised(name)))
            }
        })
    }

    /// 0 for the left factor, 1 for the right one, and 2 for an accumulator.
    pub fn usage(self) -> u32 {
        self.matrix.usage as u32
    }
}

impl fmt::Debug for Cooperative<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.matrix, f)
    }
}

/// The type of a struct or of a block. Two may have one name, and are then unequal.
#[derive(Clone, Copy)]
pub struct Struct<'a> {
    form: &'a Form<'a>,
    fields: &'a inner::Struct,
}

impl<'a> Struct<'a> {
    /// From the source.
    pub fn name(self) -> &'a str {
        self.form.renamed(self.fields.name())
    }

    /// Whether it is an interface block.
    pub fn is_block(self) -> bool {
        self.fields.is_block
    }

    /// In order.
    pub fn members(self) -> impl Iterator<Item = Member<'a>> {
        self.fields.members.iter().map(move |member| Member { form: self.form, member })
    }
}

impl PartialEq for Struct<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.fields == other.fields
    }
}

impl Eq for Struct<'_> {}

impl fmt::Debug for Struct<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A member of a struct or of a block.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    form: &'a Form<'a>,
    member: &'a inner::Member,
}

impl<'a> Member<'a> {
    /// From the source.
    pub fn name(self) -> &'a str {
        self.form.renamed(&self.member.name)
    }

    /// Its type.
    pub fn ty(self) -> Type<'a> {
        Type::of(self.form, &self.member.ty)
    }

    /// `None` where the type or the language has none.
    pub fn precision(self) -> Option<Precision> {
        self.member.qualifiers.precision.map(Precision::of)
    }

    /// Its own qualifiers that are one word. Those of its block apply too.
    pub fn keywords(self) -> impl Iterator<Item = &'a str> {
        self.member.qualifiers.keywords.iter().map(|&keyword| keyword.into())
    }

    /// The entries of its own `layout(...)`.
    pub fn layouts(self) -> impl Iterator<Item = Layout<'a>> {
        self.member.qualifiers.layout.iter().map(Layout::of)
    }
}

impl fmt::Debug for Member<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {:?}", self.name(), self.ty())
    }
}
