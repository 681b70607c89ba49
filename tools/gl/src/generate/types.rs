//! The types that random shaders use.

use std::fmt;

use crate::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// A scalar is a vector of one lane. A float is only ever a small whole number, so that arithmetic is exact
    /// however it is regrouped.
    Vector(Scalar, usize),
    /// A square one.
    Matrix(usize),
    Array(&'static Type, usize),
    Struct(&'static str, &'static [(&'static str, Type)]),
}

pub const INT: Type = Type::Vector(Scalar::Int, 1);
pub const UINT: Type = Type::Vector(Scalar::Uint, 1);
pub const BOOL: Type = Type::Vector(Scalar::Bool, 1);

/// ES 1.00 can say this one.
pub const PLAIN: Type = Type::Struct("Plain", &[("a", INT), ("b", Type::Vector(Scalar::Int, 2)), ("c", BOOL)]);
pub const NESTED: Type =
    Type::Struct("Nested", &[("plain", PLAIN), ("v", Type::Vector(Scalar::Uint, 3)), ("list", Type::Array(&INT, 3))]);

pub const AGGREGATES: [Type; 8] = [
    Type::Array(&Type::Vector(Scalar::Float, 3), 2),
    PLAIN,
    NESTED,
    Type::Array(&INT, 3),
    Type::Array(&UINT, 4),
    Type::Array(&Type::Vector(Scalar::Int, 2), 2),
    Type::Array(&PLAIN, 2),
    Type::Array(&Type::Array(&INT, 3), 2),
];

impl Type {
    /// The path from `whole` to each of its scalars.
    pub fn scalars(self, whole: &str) -> Vec<(String, Scalar)> {
        match self {
            Self::Vector(kind, 1) => vec![(whole.to_owned(), kind)],
            Self::Vector(kind, lanes) => {
                "xyzw".chars().take(lanes).map(|lane| (format!("{whole}.{lane}"), kind)).collect()
            }
            Self::Array(element, length) => {
                (0..length).flat_map(|i| element.scalars(&format!("{whole}[{i}]"))).collect()
            }
            Self::Matrix(size) => {
                (0..size).flat_map(|i| Self::Vector(Scalar::Float, size).scalars(&format!("{whole}[{i}]"))).collect()
            }
            Self::Struct(_, members) => {
                members.iter().flat_map(|(name, ty)| ty.scalars(&format!("{whole}.{name}"))).collect()
            }
        }
    }

    /// Empty unless it is a struct.
    pub fn definition(self) -> String {
        let Self::Struct(name, members) = self else { return String::new() };
        let members: Vec<String> = members.iter().map(|(name, ty)| format!("{ty} {name};")).collect();
        format!("struct {name} {{ {} }};", members.join(" "))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Vector(kind, lanes) => lunargoo_lang::Type::Vector(kind, lanes as u32).fmt(f),
            Self::Matrix(size) => write!(f, "mat{size}"),
            Self::Array(Self::Array(element, inner), length) => write!(f, "{element}[{length}][{inner}]"),
            Self::Array(element, length) => write!(f, "{element}[{length}]"),
            Self::Struct(name, _) => f.write_str(name),
        }
    }
}
