//! Spells, for a neighbour in GLSL, what a module hands to it or takes from it.

use std::fmt::Write;

use lunargoo_gl::Numeric;
use lunargoo_lang::Scalar;
use spirv::{StorageClass, Word};

use super::module::{Module, Type, Variable};
use super::{Trouble, unfit, varyings};

/// A scalar or a vector that the harness feeds or watches.
#[derive(Clone)]
pub struct Column {
    /// For reports, and to draw its values by.
    pub name: String,
    pub ty: Numeric,
    /// As the neighbour spells it.
    pub place: String,
}

#[derive(Default)]
pub struct Payload {
    structs: String,
    /// A type and a name.
    declarator: String,
    pub columns: Vec<Column>,
}

pub fn spelled(ty: Numeric) -> String {
    let (scalar, columns, rows) = (ty.scalar, ty.columns as u32, ty.rows as u32);
    if columns > 1 {
        lunargoo_lang::Type::Matrix { scalar, columns, rows }
    } else {
        lunargoo_lang::Type::Vector(scalar, rows)
    }
    .to_string()
}

/// Statements that give `columns` the words of `table` from `row` on.
pub fn loading<'c>(columns: impl IntoIterator<Item = &'c Column>) -> String {
    let (mut text, mut at) = (String::new(), 0..);
    for Column { ty, place, .. } in columns {
        let words = Vec::from_iter(at.by_ref().take(ty.rows).map(|at| format!("table[row + {at}]"))).join(", ");
        let words = format!("{}({words})", spelled(Numeric { scalar: Scalar::Uint, ..*ty }));
        let convert = if ty.scalar.is_float() { "uintBitsToFloat".to_owned() } else { spelled(*ty) };
        _ = writeln!(text, "{place} = {convert}({words});");
    }
    text
}

/// Statements that copy `columns` to `seen` from `row` on.
pub fn storing<'c>(columns: impl IntoIterator<Item = &'c Column>) -> String {
    let (mut text, mut at) = (String::new(), 0..);
    for Column { ty, place, .. } in columns {
        let convert = if ty.scalar.is_float() { "floatBitsToUint" } else { "uint" };
        for (lane, at) in "xyzw".chars().take(ty.rows).zip(at.by_ref()) {
            _ = writeln!(text, "seen[row + {at}] = {convert}({place}.{lane});");
        }
    }
    text
}

pub fn words(columns: &[Column]) -> usize {
    columns.iter().map(|column| column.ty.rows).sum()
}

impl Payload {
    /// That of the variables of `class` that the module uses. It is empty if there is none, or if they are unlike.
    pub fn of(module: &Module, class: StorageClass, name: &str) -> Result<Self, Trouble> {
        let all = module.used_variables(class).map(|variable| Self::of_variable(module, variable, name));
        let mut all: Vec<Self> = all.collect::<Result<_, _>>()?;
        all.dedup_by_key(|own| own.declaration(""));
        Ok(all.pop().filter(|_| all.is_empty()).unwrap_or_default())
    }

    fn of_variable(module: &Module, variable: Variable, name: &str) -> Result<Self, Trouble> {
        let (mut payload, mut leaves, mut places) = (Self::default(), Vec::new(), Vec::new());
        varyings::flatten(
            module,
            variable.ty,
            module.name((variable.id, None)).unwrap_or(name).to_owned(),
            &mut leaves,
        );
        let is_plain = |ty: &Numeric| ty.scalar == Scalar::Bool || ty.scalar.bits() == 32;
        if let Some((name, _)) = leaves.iter().find(|leaf| leaf.1.filter(is_plain).is_none()) {
            return unfit(format!("`{name}` has a type that cannot be passed or read back"));
        }
        payload.declarator = payload.declare(module, variable.ty, name, name);
        list_places(module, variable.ty, name.to_owned(), &mut places);
        let column = |((name, ty), place): ((String, Option<Numeric>), String)| Some(Column { name, ty: ty?, place });
        payload.columns = leaves.into_iter().zip(places).filter_map(column).collect();
        Ok(payload)
    }

    /// `stem` makes the names of its structs unique.
    fn declare(&mut self, module: &Module, ty: Word, name: &str, stem: &str) -> String {
        match module.ty(ty) {
            Type::Array(element, length) => {
                self.declare(module, element, &format!("{name}[{}]", length.unwrap_or(1)), stem)
            }
            Type::Struct(members) => {
                let member = |(at, own)| self.declare(module, own, &format!("m{at}"), &format!("{stem}_{at}")) + "; ";
                let members: String = members.into_iter().enumerate().map(member).collect();
                _ = writeln!(self.structs, "struct Of_{stem} {{ {members}}};");
                format!("Of_{stem} {name}")
            }
            _ => format!("{} {name}", module.numeric(ty).map(spelled).unwrap_or_default()),
        }
    }

    /// Nothing if it is empty.
    pub fn declaration(&self, qualifiers: &str) -> String {
        if self.columns.is_empty() {
            String::new()
        } else {
            format!("{}{qualifiers} {};\n", self.structs, self.declarator)
        }
    }
}

/// In the order of [`varyings::flatten`].
fn list_places(module: &Module, ty: Word, place: String, places: &mut Vec<String>) {
    match module.ty(ty) {
        Type::Numeric(own) if own.columns > 1 => places.extend((0..own.columns).map(|at| format!("{place}[{at}]"))),
        Type::Array(element, length) => {
            (0..length.unwrap_or(0)).for_each(|at| list_places(module, element, format!("{place}[{at}]"), places));
        }
        Type::Struct(members) => {
            members
                .into_iter()
                .enumerate()
                .for_each(|(at, own)| list_places(module, own, format!("{place}.m{at}"), places));
        }
        _ => places.push(place),
    }
}
