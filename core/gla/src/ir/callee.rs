//! The declaration behind a `gla.*` call. Its name says all that there is to know about it.

use std::fmt::Write;
use std::rc::Rc;

use lunargoo_lang::{Op, Type};

use super::metadata::FindStruct;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passing {
    Value,
    /// Comes back in the result's tuple.
    Out,
    /// A variable, as the first operand. The path into it follows the other operands.
    Place,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Callee {
    pub op: Op,
    /// The row's name, or another spelling of it, or the name of a built-in with no row.
    pub name: Rc<str>,
    /// Reached by `precise` or `invariant`: to be left as it is.
    pub is_exact: bool,
    pub result: Type,
    pub parameters: Vec<(Passing, Type)>,
}

impl Callee {
    pub fn new(op: Op, result: Type, operands: impl IntoIterator<Item = Type>) -> Self {
        let parameters = operands.into_iter().map(|ty| (Passing::Value, ty)).collect();
        Self { op, name: op.info().name.into(), is_exact: false, result, parameters }
    }

    /// The operations that one type describes.
    pub(super) fn of_type(op: Op, ty: Type) -> Option<Self> {
        let (result, parameters) = match op {
            Op::Load => (ty.clone(), vec![(Passing::Place, ty)]),
            Op::Store => {
                (Type::Void, vec![(Passing::Place, ty.clone()), (Passing::Value, ty), (Passing::Value, Type::INT)])
            }
            Op::At => (ty.clone(), vec![(Passing::Value, ty), (Passing::Value, Type::INT)]),
            Op::Precise => (ty.clone(), vec![(Passing::Value, ty)]),
            _ => return None,
        };
        Some(Self { parameters, ..Self::new(op, result, []) })
    }

    pub fn takes_place(&self) -> bool {
        self.parameters.first().is_some_and(|(passing, _)| *passing == Passing::Place)
    }

    /// The types of the operands of a call, but for any path.
    pub fn inputs(&self) -> impl Iterator<Item = &Type> {
        self.parameters.iter().filter(|(passing, _)| *passing != Passing::Out).map(|(_, ty)| ty)
    }

    pub fn returned_type(&self) -> Type {
        let mut outputs =
            self.parameters.iter().filter(|(passing, _)| *passing == Passing::Out).map(|(_, ty)| ty).peekable();
        if outputs.peek().is_none() {
            return self.result.clone();
        }
        Type::Tuple(
            Some(&self.result).filter(|result| **result != Type::Void).into_iter().chain(outputs).cloned().collect(),
        )
    }

    pub(super) fn mangled_name(&self) -> String {
        let mut name = format!("gla.{}{}", if self.is_exact { "exact." } else { "" }, self.name);
        if matches!(self.op, Op::Load | Op::Store | Op::At | Op::Precise) {
            return format!("{name}.{}", self.parameters[0].1);
        }
        if self.result != Type::Void || !self.parameters.is_empty() {
            _ = write!(name, ".{}", self.result);
        }
        for (passing, ty) in &self.parameters {
            let prefix = match passing {
                Passing::Value => "",
                Passing::Out => "out-",
                Passing::Place => "ref-",
            };
            _ = write!(name, ".{prefix}{ty}");
        }
        name
    }

    pub(super) fn from_mangled_name(mangled: &str, structs: FindStruct) -> Option<Self> {
        let rest = mangled.strip_prefix("gla.")?;
        let mut words = rest.strip_prefix("exact.").unwrap_or(rest).split('.');
        let name = words.next()?;
        let (op, result) = (Op::named(name), Type::parse(words.next().unwrap_or("void"), structs)?);
        let parameter = |word: &str| {
            let (passing, ty) = match word.split_once('-') {
                Some(("out", ty)) => (Passing::Out, ty),
                Some((_, ty)) => (Passing::Place, ty),
                None => (Passing::Value, word),
            };
            Some((passing, Type::parse(ty, structs)?))
        };
        let parameters = words.map(parameter).collect::<Option<_>>()?;
        let general = Self { op, name: name.into(), is_exact: rest.starts_with("exact."), result, parameters };
        Some(Self::of_type(op, general.result.clone()).unwrap_or(general))
    }
}
