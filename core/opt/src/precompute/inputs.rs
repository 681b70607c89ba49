//! The application's uniforms, as the host knows them.

use std::ops::Range;

use lunargoo_gla::{Opcode, Shader, Value};
use lunargoo_lang::{Scalar, Storage, Type};
use lunargoo_precomputation::{ScalarKind, Uniform};
use rustc_hash::{FxHashMap, FxHashSet};

pub fn kind_of(ty: &Type) -> Option<ScalarKind> {
    match ty.scalar().filter(|_| ty.is_number())? {
        Scalar::Float => Some(ScalarKind::Float),
        Scalar::Int => Some(ScalarKind::Int),
        Scalar::Uint => Some(ScalarKind::Uint),
        Scalar::Bool => Some(ScalarKind::Bool),
        _ => None,
    }
}

/// The columns and the rows of a number.
pub fn shape_of(ty: &Type) -> (u32, u32) {
    if let &Type::Matrix { columns, rows, .. } = ty { (columns, rows) } else { (1, ty.lanes()) }
}

/// The variables whose values the application has.
pub struct Inputs<'s>(FxHashSet<Value<'s>>);

impl<'s> Inputs<'s> {
    /// It does not know a built-in uniform, and need never have set one that has an initialiser.
    pub fn new(shader: &'s Shader) -> Self {
        let mut namesakes: FxHashMap<String, Vec<Value>> = FxHashMap::default();
        for (root, variable) in shader.globals_of(Storage::Uniform) {
            if !variable.is_built_in() && root.initializer().is_none() {
                namesakes.entry(variable.visible_name().to_owned()).or_default().push(root);
            }
        }
        // A module may give two blocks one name.
        Self(namesakes.into_values().filter(|roots| roots.len() == 1).flatten().collect())
    }

    /// The variable that `value` reads, the uniform in that, and which of its scalars. Every index must be a constant
    /// within range.
    pub fn read_by(&self, shader: &Shader, mut value: Value<'s>) -> Option<(Value<'s>, Uniform, Range<usize>)> {
        let mut parts = Vec::new();
        while value.is(Opcode::ExtractValue) {
            (parts, value) = ([value.indices(), parts].concat(), value.operand(0));
        }
        let load = shader.access(value).filter(|load| load.is_load() && self.0.contains(&load.root))?;
        let (variable, mut path) = (&load.variable, load.constant_path()?.into_iter().chain(parts));
        let mut name = if variable.name.is_empty() { "" } else { variable.visible_name() }.to_owned();
        let mut ty = variable.ty.clone();
        while !ty.element().unwrap_or(&ty).is_number() {
            let index = path.next().filter(|&index| index < ty.part_count())?;
            name += &match &ty {
                Type::Struct(fields) if name.is_empty() => fields.members[index as usize].name.clone(),
                Type::Struct(fields) => format!(".{}", fields.members[index as usize].name),
                _ => format!("[{index}]"),
            };
            ty = ty.part(index);
        }
        let (kind, (columns, rows)) = (kind_of(ty.innermost())?, shape_of(ty.innermost()));
        let (uniform, mut start) = (Uniform::new(name, kind, columns, rows, ty.element().map(|_| ty.part_count())), 0);
        for index in path {
            ty = (index < ty.part_count()).then(|| ty.part(index))?;
            start += index as usize * ty.size() as usize;
        }
        ty.is_number().then(|| (load.root, uniform, start..start + ty.size() as usize))
    }
}
