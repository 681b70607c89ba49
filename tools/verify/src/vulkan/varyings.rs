//! The inputs and outputs of a stage, one scalar or vector at a time.

use std::collections::HashSet;
use std::fmt;

use lunargoo_gl::Numeric;
use lunargoo_lang::{Scalar, Stage};
use spirv::{BuiltIn, Decoration, StorageClass, Word};

use super::module::{Module, Target, Type, Variable, ids, is_chain, word};
use super::{Trouble, unfit};

/// Those that the stage before must write.
const PASSED: [BuiltIn; 4] = [BuiltIn::Position, BuiltIn::PointSize, BuiltIn::ClipDistance, BuiltIn::CullDistance];
const QUALIFIERS: [Decoration; 7] = [
    Decoration::Flat,
    Decoration::NoPerspective,
    Decoration::Centroid,
    Decoration::Sample,
    Decoration::Patch,
    Decoration::PerPrimitiveEXT,
    Decoration::Invariant,
];
/// No driver has room for as many.
const MAX_VARYINGS: usize = 1024;

/// What both sides know a varying by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// With its component.
    Location(u32, u32),
    /// With its element, if it is an array.
    BuiltIn(BuiltIn, Option<usize>),
}

#[derive(Clone)]
pub struct Varying {
    pub name: String,
    pub place: Place,
    pub ty: Numeric,
    /// It has an element for each vertex, or for each primitive of a mesh.
    pub is_arrayed: bool,
    pub is_used: bool,
    pub qualifiers: Vec<Decoration>,
    pub variable: Variable,
    /// Its variable, or the member of a block that holds it.
    pub holder: Target,
}

impl fmt::Display for Place {
    /// A built-in is as GLSL spells it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Location(location, 0) => write!(f, "location {location}"),
            Self::Location(location, component) => write!(f, "location {location}, component {component}"),
            Self::BuiltIn(BuiltIn::PrimitiveId, _) => f.write_str("gl_PrimitiveID"),
            Self::BuiltIn(built_in, None) => write!(f, "gl_{built_in:?}"),
            Self::BuiltIn(built_in, Some(element)) => write!(f, "gl_{built_in:?}[{element}]"),
        }
    }
}

impl Place {
    pub fn component(self) -> usize {
        if let Self::Location(_, component) = self { component as usize } else { 0 }
    }
}

impl Varying {
    pub fn is_built_in(&self) -> bool {
        matches!(self.place, Place::BuiltIn(..))
    }

    pub fn has(&self, qualifier: Decoration) -> bool {
        self.qualifiers.contains(&qualifier)
    }

    /// The value of a decoration on it or around it.
    pub fn decoration(&self, module: &Module, decoration: Decoration) -> Option<u32> {
        module.decoration(self.holder, decoration).or(module.decoration((self.variable.id, None), decoration))
    }
}

/// In the order of their declarations. Of the built-in inputs, only those that the stage before must write.
pub fn of(module: &Module, class: StorageClass) -> Result<Vec<Varying>, Trouble> {
    let mut all = Vec::new();
    for variable in module.variables().filter(|variable| variable.class == class) {
        let whole = (variable.id, None);
        let (is_arrayed, ty) = match module.ty(variable.ty) {
            Type::Array(element, _) if is_arrayed(module, variable, element) => (true, element),
            _ => (false, variable.ty),
        };
        let name = module.name(whole).unwrap_or_default();
        let mut location = module.decoration(whole, Decoration::Location).unwrap_or(0);
        let parts = match module.ty(ty) {
            Type::Struct(members) if module.decoration((ty, None), Decoration::Block).is_some() => {
                let used = used_members(module, variable, is_arrayed);
                let part = |(index, own)| {
                    let is_used = used.as_ref().is_none_or(|used| used.contains(&index));
                    ((ty, Some(index)), own, format!("{name}.{}", module.member_name(ty, index)), is_used)
                };
                (0..).zip(members).map(part).collect()
            }
            _ => vec![(whole, ty, name.to_owned(), module.is_used(variable.id))],
        };
        for (holder, ty, name, is_used) in parts {
            let built_in = module.built_in(holder);
            let is_passed =
                |own| PASSED.contains(&own) || (class == StorageClass::Output && module.stage != Stage::Mesh);
            if built_in.is_some_and(|own| {
                !is_used || !(is_passed(own) || (own == BuiltIn::PrimitiveId && class == StorageClass::Output))
            }) {
                continue;
            }
            let decoration =
                |decoration| module.decoration(holder, decoration).or(module.decoration(whole, decoration));
            let qualifiers = Vec::from_iter(QUALIFIERS.into_iter().filter(|&own| decoration(own).is_some()));
            location = module.decoration(holder, Decoration::Location).unwrap_or(location);
            let mut leaves = Vec::new();
            flatten(module, ty, String::new(), &mut leaves);
            for (element, (suffix, ty)) in leaves.into_iter().enumerate() {
                let place = match built_in {
                    Some(built_in) => Place::BuiltIn(built_in, (!suffix.is_empty()).then_some(element)),
                    None => Place::Location(location, decoration(Decoration::Component).unwrap_or(0)),
                };
                let name = match name.trim_start_matches('.') {
                    name if name.is_empty() || built_in.is_some() => place.to_string(),
                    name => format!("{name}{suffix}"),
                };
                let Some(ty) = ty.filter(|ty| ty.scalar.bits() == 32 && ty.scalar != Scalar::Bool) else {
                    return unfit(format!("`{name}` has a type that cannot be passed or read back"));
                };
                location += 1;
                all.push(Varying {
                    name,
                    place,
                    ty,
                    is_arrayed,
                    is_used,
                    qualifiers: qualifiers.clone(),
                    variable,
                    holder,
                });
            }
        }
    }
    Ok(all)
}

/// Whether the outermost array of `variable`, whose elements are `element`, is one of vertices or primitives.
fn is_arrayed(module: &Module, variable: Variable, element: Word) -> bool {
    let is_input = variable.class == StorageClass::Input;
    let is_patch =
        [(variable.id, None), (element, Some(0))].iter().any(|&it| module.decoration(it, Decoration::Patch).is_some());
    let is_of_vertex = !is_patch && module.built_in((variable.id, None)).is_none_or(|own| PASSED.contains(&own));
    match module.stage {
        Stage::TessellationControl => is_of_vertex,
        Stage::TessellationEvaluation | Stage::Geometry => is_of_vertex && is_input,
        Stage::Mesh => !is_input,
        _ => module.decoration((variable.id, None), Decoration::PerVertexKHR).is_some(),
    }
}

/// `None` if it is used as a whole.
fn used_members(module: &Module, variable: Variable, is_arrayed: bool) -> Option<HashSet<u32>> {
    let uses = module.instructions().filter(|instruction| ids(instruction).any(|id| id == variable.id));
    let member = |it| module.integer(word(it, 1 + usize::from(is_arrayed))).filter(|_| is_chain(it));
    uses.map(|instruction| member(instruction).map(|index| index as u32)).collect()
}

/// What takes a location of its own, with what comes after the name of the whole. The type is `None` if it is no number.
pub fn flatten(module: &Module, ty: Word, suffix: String, leaves: &mut Vec<(String, Option<Numeric>)>) {
    match module.ty(ty) {
        Type::Numeric(own) if own.columns == 1 => leaves.push((suffix, Some(own))),
        Type::Numeric(own) => {
            leaves.extend((0..own.columns).map(|at| (format!("{suffix}[{at}]"), Some(Numeric { columns: 1, ..own }))));
        }
        Type::Array(element, Some(length)) if leaves.len() + length <= MAX_VARYINGS => {
            (0..length).for_each(|at| flatten(module, element, format!("{suffix}[{at}]"), leaves));
        }
        Type::Struct(members) => {
            for (index, own) in (0..).zip(members) {
                flatten(module, own, format!("{suffix}.{}", module.member_name(ty, index)), leaves);
            }
        }
        _ => leaves.push((suffix, None)),
    }
}
