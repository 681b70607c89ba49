//! Picks a part of a variable to read or write.

use super::Generator;
use super::types::{INT, Type, UINT};
use crate::Scalar;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// With indices that are expressions of at most this depth.
    Read(u32),
    Write,
    /// With constant indices only, so that it does not matter when they are evaluated.
    FixedWrite,
}

impl Generator {
    pub(super) fn place(&mut self, wanted: Type, access: Access) -> Option<String> {
        (0..12).find_map(|_| {
            let variable = self.variables[self.rng.usize(..self.variables.len())].clone();
            let is_allowed = variable.is_writable || matches!(access, Access::Read(_));
            is_allowed.then(|| self.part(variable.name, variable.ty, wanted, access)).flatten()
        })
    }

    fn part(&mut self, path: String, ty: Type, wanted: Type, access: Access) -> Option<String> {
        let is_vector = matches!(ty, Type::Vector(_, 2..));
        if ty == wanted && !(is_vector && self.one_in(3)) {
            return Some(path);
        }
        match (ty, wanted) {
            (Type::Vector(kind, lanes @ 2..), Type::Vector(wanted_kind, count)) if kind == wanted_kind => {
                if count == 1 && self.one_in(5) {
                    return Some(format!("{path}[{}]", self.index(lanes, access)));
                }
                let mut letters: Vec<char> = "xyzw".chars().take(lanes).collect();
                if let Access::Read(_) = access {
                    letters = (0..count).map(|_| self.pick(&letters)).collect();
                }
                self.rng.shuffle(&mut letters);
                Some(format!("{path}.{}", String::from_iter(letters.get(..count)?)))
            }
            (Type::Vector(..), _) => None,
            (Type::Array(element, length), _) => {
                let index = self.index(length, access);
                self.part(format!("{path}[{index}]"), *element, wanted, access)
            }
            (Type::Matrix(size), _) => {
                let index = self.index(size, access);
                self.part(format!("{path}[{index}]"), Type::Vector(Scalar::Float, size), wanted, access)
            }
            (Type::Struct(_, members), _) => {
                let (name, member) = self.pick(members);
                self.part(format!("{path}.{name}"), member, wanted, access)
            }
        }
    }

    fn index(&mut self, length: usize, access: Access) -> String {
        let depth = match access {
            Access::Read(depth) => depth.checked_sub(1),
            Access::Write => Some(1),
            Access::FixedWrite => None,
        };
        let Some(depth) = depth.filter(|_| !self.is_old() && !self.one_in(3)) else {
            return self.rng.usize(..length).to_string();
        };
        match self.rng.u8(..3) {
            0 => format!("{} % {length}u", self.expression(UINT, depth)),
            1 => format!("clamp({}, 0, {})", self.expression(INT, depth), length - 1),
            _ => format!("{} & {}", self.expression(INT, depth), length - 1),
        }
    }
}
