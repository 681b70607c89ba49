//! The types of shaders. Unlike LLVM's, they know signedness, matrices and the names of members.

use std::fmt;
use std::rc::Rc;

use strum::IntoEnumIterator;

use crate::{BuiltIn, CooperativeMatrix, Handle, Image, Precision, Qualifiers, Scalar, Usage, built_in};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    /// A scalar is a vector of one lane.
    Vector(Scalar, u32),
    Matrix {
        scalar: Scalar,
        columns: u32,
        rows: u32,
    },
    /// The length is 0 where it is known only at run time.
    Array(Rc<Type>, u32),
    /// Its length is the specialisation constant of this name. It has no parts that can be counted.
    SpecialisedArray(Rc<Type>, Rc<str>),
    Struct(Rc<Struct>),
    Opaque(Handle),
    /// It has elements, but only the driver knows how many. It is no number, so no rule of arithmetic applies to it.
    Cooperative(Rc<CooperativeMatrix>),
    /// The address of a buffer block, by the block's key. See [`crate::Variable::is_referenced`].
    Reference(Rc<str>),
    /// What a call with `out` parameters gives: its result, if any, and then those.
    Tuple(Rc<[Type]>),
}

/// A struct, or the type of an interface block.
#[derive(Debug)]
pub struct Struct {
    /// Unique in the shader, unlike the name: `$Light`, `$Light$1`.
    pub key: String,
    pub is_block: bool,
    pub members: Vec<Member>,
}

impl Struct {
    pub fn name(&self) -> &str {
        self.key.split('$').nth(1).unwrap_or_default()
    }

    pub fn is_built_in(&self) -> bool {
        built_in::is_reserved(self.name())
    }
}

impl PartialEq for Struct {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for Struct {}

impl std::hash::Hash for Struct {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub name: String,
    pub ty: Type,
    pub qualifiers: Qualifiers,
}

impl Member {
    pub fn built_in(&self) -> Option<BuiltIn> {
        BuiltIn::named(&self.name)
    }
}

/// What [`Type::size`] takes a specialised length to be: too long to copy part by part.
const NOMINAL_LENGTH: u64 = 1 << 10;

impl Type {
    pub const BOOL: Self = Self::Vector(Scalar::Bool, 1);
    pub const INT: Self = Self::Vector(Scalar::Int, 1);
    pub const UINT: Self = Self::Vector(Scalar::Uint, 1);
    pub const FLOAT: Self = Self::Vector(Scalar::Float, 1);

    pub fn as_string(&self) -> Option<&str> {
        if let Self::Opaque(Handle::String(text)) = self { Some(text) } else { None }
    }

    /// Of an array of either kind.
    pub fn element(&self) -> Option<&Self> {
        if let Self::Array(element, _) | Self::SpecialisedArray(element, _) = self { Some(element) } else { None }
    }

    pub fn cooperative(&self) -> Option<&CooperativeMatrix> {
        if let Self::Cooperative(matrix) = self { Some(matrix) } else { None }
    }

    /// The specialisation constants that it or its elements are sized by. Those of members are left out.
    pub fn sizing_constants(&self) -> impl Iterator<Item = &Rc<str>> {
        let levels = std::iter::successors(Some(self), |ty| ty.element());
        let lengths = levels.filter_map(|ty| if let Self::SpecialisedArray(_, name) = ty { Some(name) } else { None });
        lengths.chain(self.innermost().cooperative().into_iter().flat_map(CooperativeMatrix::constants))
    }

    /// What a vector, a matrix or an array of them is made of.
    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Self::Vector(scalar, _) | Self::Matrix { scalar, .. } => Some(*scalar),
            Self::Array(element, _) | Self::SpecialisedArray(element, _) => element.scalar(),
            _ => None,
        }
    }

    pub fn with_scalar(&self, scalar: Scalar) -> Self {
        match self {
            Self::Vector(_, lanes) => Self::Vector(scalar, *lanes),
            &Self::Matrix { columns, rows, .. } => Self::Matrix { scalar, columns, rows },
            Self::Array(element, length) => Self::Array(Rc::new(element.with_scalar(scalar)), *length),
            Self::SpecialisedArray(element, length) => {
                Self::SpecialisedArray(Rc::new(element.with_scalar(scalar)), Rc::clone(length))
            }
            other => other.clone(),
        }
    }

    pub fn with_sign(&self, signed: bool) -> Self {
        match self.scalar() {
            Some(scalar) if scalar != scalar.with_sign(signed) => self.with_scalar(scalar.with_sign(signed)),
            _ => self.clone(),
        }
    }

    /// The same kind of vector with another number of lanes.
    pub fn with_lanes(&self, lanes: u32) -> Self {
        match self {
            Self::Vector(scalar, _) => Self::Vector(*scalar, lanes),
            other => other.clone(),
        }
    }

    /// The lanes of a vector. Any other type counts as one.
    pub fn lanes(&self) -> u32 {
        if let Self::Vector(_, lanes) = self { *lanes } else { 1 }
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Vector(_, 1))
    }

    pub fn is_float(&self) -> bool {
        self.scalar().is_some_and(Scalar::is_float)
    }

    pub fn is_integer(&self) -> bool {
        self.scalar().is_some_and(Scalar::is_integer)
    }

    pub fn is_signed(&self) -> bool {
        self.scalar().is_some_and(Scalar::is_signed)
    }

    pub fn is_bool(&self) -> bool {
        self.scalar() == Some(Scalar::Bool)
    }

    pub fn is_matrix(&self) -> bool {
        matches!(self, Self::Matrix { .. })
    }

    /// A scalar, a vector or a matrix.
    pub fn is_number(&self) -> bool {
        matches!(self, Self::Vector(..) | Self::Matrix { .. })
    }

    pub fn is_runtime_array(&self) -> bool {
        matches!(self, Self::Array(_, 0))
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Self::Array(..) | Self::SpecialisedArray(..) | Self::Struct(_) | Self::Tuple(_))
    }

    /// Adds the key of each struct in it, at any depth.
    pub fn note_structs(&self, keys: &mut rustc_hash::FxHashSet<String>) {
        if let Self::Struct(fields) = self.innermost()
            && !keys.contains(&fields.key)
        {
            keys.insert(fields.key.clone());
            fields.members.iter().for_each(|member| member.ty.note_structs(keys));
        }
    }

    /// The type with its array dimensions taken off.
    pub fn innermost(&self) -> &Self {
        self.element().map_or(self, Self::innermost)
    }

    /// What it is, or is an array of.
    pub fn handle(&self) -> Option<&Handle> {
        if let Self::Opaque(handle) = self.innermost() { Some(handle) } else { None }
    }

    /// Likewise.
    pub fn image(&self) -> Option<Image> {
        if let Handle::Image(image) = self.handle()? { Some(*image) } else { None }
    }

    /// Whether it is an image of this usage, or an array of them.
    pub fn has_usage(&self, usage: Usage) -> bool {
        self.image().is_some_and(|image| image.usage == usage)
    }

    pub fn is_counter(&self) -> bool {
        self.handle() == Some(&Handle::Counter)
    }

    pub fn is_ray_query(&self) -> bool {
        self.handle() == Some(&Handle::RayQuery)
    }

    /// Whether a precision qualifier applies to it.
    pub fn takes_precision(&self) -> bool {
        self.handle().is_some_and(|handle| !handle.is_for_rays())
            || matches!(self.scalar(), Some(Scalar::Int | Scalar::Uint | Scalar::Float))
    }

    /// Whether it, or a part of it at any depth, passes `test`.
    pub fn contains(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Array(element, _) | Self::SpecialisedArray(element, _) => element.contains(test),
                Self::Struct(fields) => fields.members.iter().any(|member| member.ty.contains(test)),
                Self::Tuple(parts) => parts.iter().any(|part| part.contains(test)),
                _ => false,
            }
    }

    pub fn contains_opaque(&self) -> bool {
        self.contains(&|ty| matches!(ty, Self::Opaque(_)))
    }

    pub fn contains_cooperative(&self) -> bool {
        self.contains(&|ty| ty.cooperative().is_some())
    }

    pub fn contains_array(&self) -> bool {
        self.contains(&|ty| ty.element().is_some())
    }

    pub fn contains_specialised_array(&self) -> bool {
        self.contains(&|ty| matches!(ty, Self::SpecialisedArray(..)))
    }

    /// The number of lanes, columns, elements or members.
    pub fn part_count(&self) -> u32 {
        match self {
            Self::Void | Self::Opaque(_) | Self::Reference(_) | Self::SpecialisedArray(..) | Self::Vector(_, 1) => 0,
            Self::Cooperative(_) => 0,
            Self::Vector(_, count) | Self::Matrix { columns: count, .. } | Self::Array(_, count) => *count,
            Self::Struct(fields) => fields.members.len() as u32,
            Self::Tuple(parts) => parts.len() as u32,
        }
    }

    /// The type of a lane, column, element or member.
    pub fn part(&self, index: u32) -> Self {
        match self {
            Self::Vector(scalar, _) => Self::Vector(*scalar, 1),
            Self::Matrix { scalar, rows, .. } => Self::Vector(*scalar, *rows),
            Self::Array(element, _) | Self::SpecialisedArray(element, _) => Self::clone(element),
            Self::Struct(fields) => fields.members[index as usize].ty.clone(),
            Self::Tuple(parts) => parts[index as usize].clone(),
            Self::Cooperative(matrix) => Self::Vector(matrix.scalar, 1),
            Self::Void | Self::Opaque(_) | Self::Reference(_) => unreachable!("{self} has no parts"),
        }
    }

    /// The precision of a part, where the whole has precision `whole`.
    pub fn part_precision(&self, index: u32, whole: Option<Precision>) -> Option<Precision> {
        match self {
            Self::Struct(fields) => fields.members[index as usize].qualifiers.precision,
            Self::Cooperative(_) => self.part(index).takes_precision().then_some(Precision::High),
            _ => whole,
        }
    }

    /// The number of scalars in it.
    pub fn size(&self) -> u64 {
        match self {
            Self::Void => 0,
            Self::Opaque(_) | Self::Reference(_) | Self::Cooperative(_) => 1,
            Self::SpecialisedArray(element, _) => element.size().saturating_mul(NOMINAL_LENGTH),
            Self::Vector(_, lanes) => u64::from(*lanes),
            Self::Matrix { columns, rows, .. } => u64::from(columns * rows),
            Self::Array(element, length) => element.size().saturating_mul(u64::from(*length)),
            Self::Struct(_) | Self::Tuple(_) => {
                (0..self.part_count()).fold(0, |sum, index| sum.saturating_add(self.part(index).size()))
            }
        }
    }

    /// Reads what [`fmt::Display`] wrote, tuples aside.
    pub fn parse(text: &str, find_struct: &dyn Fn(&str) -> Option<Rc<Struct>>) -> Option<Self> {
        if let Some((name, rest)) = text.split_once('[') {
            let (length, inner) = rest.split_once(']')?;
            let element = Rc::new(Self::parse(&format!("{name}{inner}"), find_struct)?);
            return Some(match length.parse() {
                Err(_) if !length.is_empty() => Self::SpecialisedArray(element, length.into()),
                number => Self::Array(element, number.unwrap_or(0)),
            });
        }
        if let Some(key) = text.strip_prefix('&') {
            return Some(Self::Reference(key.into()));
        }
        if text.starts_with('$') {
            return find_struct(text).map(Self::Struct);
        }
        if let Some(matrix) = CooperativeMatrix::parse(text) {
            return Some(Self::Cooperative(Rc::new(matrix)));
        }
        let with_prefix = |prefix: &str| Scalar::iter().find(|scalar| scalar.vector_prefix() == prefix);
        if let Some((prefix, lanes)) = text.split_once("vec") {
            return Some(Self::Vector(with_prefix(prefix)?, lanes.parse().ok()?));
        }
        if let Some((prefix, shape)) = text.split_once("mat") {
            let (columns, rows) = shape.split_once('x').unwrap_or((shape, shape));
            let scalar = with_prefix(prefix)?;
            return Some(Self::Matrix { scalar, columns: columns.parse().ok()?, rows: rows.parse().ok()? });
        }
        Some(match text.parse() {
            Ok(scalar) => Self::Vector(scalar, 1),
            Err(_) if text == "void" => Self::Void,
            Err(_) => Self::Opaque(Handle::parse(text)?),
        })
    }

    /// The array dimensions as GLSL writes them, such as `[3][2]`.
    pub fn dimensions(&self) -> String {
        match self {
            Self::Array(element, 0) => format!("[]{}", element.dimensions()),
            Self::Array(element, length) => format!("[{length}]{}", element.dimensions()),
            Self::SpecialisedArray(element, length) => format!("[{length}]{}", element.dimensions()),
            _ => String::new(),
        }
    }
}

/// The GLSL name, except that a struct shows its key.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Vector(scalar, 1) => f.write_str(scalar.into()),
            Self::Vector(scalar, lanes) => write!(f, "{}vec{lanes}", scalar.vector_prefix()),
            Self::Matrix { scalar, columns, rows } if columns == rows => {
                write!(f, "{}mat{rows}", scalar.vector_prefix())
            }
            Self::Matrix { scalar, columns, rows } => write!(f, "{}mat{columns}x{rows}", scalar.vector_prefix()),
            Self::Reference(key) => write!(f, "&{key}"),
            Self::Array(..) | Self::SpecialisedArray(..) => write!(f, "{}{}", self.innermost(), self.dimensions()),
            Self::Struct(fields) => f.write_str(&fields.key),
            Self::Opaque(handle) => handle.fmt(f),
            Self::Cooperative(matrix) => matrix.fmt(f),
            Self::Tuple(parts) => write!(f, "({})", parts.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_back() {
        let names = ["void", "uint", "u16vec3", "dmat2x4", "mat3", "bvec2[3][]", "isampler2DArray[2]", "&$Node[N][2]"];
        for name in names.into_iter().chain(["bf16vec2", "coopmat<bfloat16_t,3,vecs,16,2>[N]"]) {
            assert_eq!(Type::parse(name, &|_| None).unwrap().to_string(), name);
        }
    }

    #[test]
    fn a_string_reads_back() {
        let ty = Type::parse(&Handle::String("vec[%f]. é".into()).to_string(), &|_| None).unwrap();
        assert_eq!((ty.as_string(), Type::FLOAT.as_string()), (Some("vec[%f]. é"), None));
    }

    #[test]
    fn the_first_dimension_is_the_outermost() {
        let ty = Type::parse("float[3][2]", &|_| None).unwrap();
        assert_eq!((ty.part_count(), ty.part(0).part_count(), ty.size()), (3, 2, 6));
    }
}
