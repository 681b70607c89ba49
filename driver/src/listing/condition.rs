//! What an `#if` of the output tests.

use std::fmt;

use lunargoo_frontend_glslang::setting::{Question, opposite};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Condition {
    Is(Question, bool),
    /// The order stays, since ES lets a macro be read only once it is known to be defined.
    Both(Box<[Self; 2]>),
    Either(Box<[Self; 2]>),
}

impl Condition {
    pub fn negated(&self) -> Self {
        match self {
            Self::Is(question, holds) => Self::Is(question.clone(), !holds),
            Self::Both(parts) => Self::Either(Box::new(parts.each_ref().map(Self::negated))),
            Self::Either(parts) => Self::Both(Box::new(parts.each_ref().map(Self::negated))),
        }
    }

    /// The line that opens a conditional.
    pub fn directive(&self) -> String {
        match self {
            Self::Is(Question::Defined(name), true) => format!("#ifdef {name}\n"),
            Self::Is(Question::Defined(name), false) => format!("#ifndef {name}\n"),
            _ => format!("#if {self}\n"),
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let not = |holds: &bool| if *holds { "" } else { "!" };
        let tight = |part: &Self| if let Self::Either(_) = part { format!("({part})") } else { part.to_string() };
        match self {
            Self::Is(Question::Defined(name), holds) => write!(f, "{}defined({name})", not(holds)),
            Self::Is(Question::Compares(name, operator, number), holds) => {
                match (if *holds { operator } else { opposite(operator) }, number) {
                    ("!=", 0) => f.write_str(name),
                    (operator, _) => write!(f, "{name} {operator} {number}"),
                }
            }
            Self::Is(Question::Holds(formula), holds) => write!(f, "{}{formula}", not(holds)),
            Self::Both(parts) => write!(f, "{} && {}", tight(&parts[0]), tight(&parts[1])),
            Self::Either(parts) => write!(f, "{} || {}", parts[0], parts[1]),
        }
    }
}
