//! A name for everything. The interface keeps its own; all else keeps its source name unless that is taken.

use std::rc::Rc;

use lunargoo_lang::{
    CooperativeMatrix, CooperativeMatrixUse, Extent, Glsl, Op, Scalar, Storage, Struct, Target, Type, built_in, feature,
};
use lunargoo_tree::{Function, Global, Kind, Local, Stmt, Tree};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Style, hints};

const SUBGROUP_SCOPE: u32 = 3;

pub struct Names {
    /// The structs that the output declares, each after those that it contains.
    pub declared_structs: Vec<Rc<Struct>>,
    structs: FxHashMap<String, String>,
    members: FxHashMap<String, Vec<String>>,
    /// `None` for one of the shader's own that nothing uses.
    pub globals: Vec<Option<String>>,
    pub functions: Vec<String>,
    /// For each function. `None` for one that is not declared.
    pub locals: Vec<Vec<Option<String>>>,
    /// Of the specialisation constants, by their names in types.
    constants: FxHashMap<String, String>,
    /// For a function that is declared only for what it requires of SPIR-V.
    pub requirements: String,
    /// Whether `gl_ScopeSubgroup` can be named.
    has_scopes: bool,
    /// Before 1.30, only an extension has that type.
    has_uint: bool,
}

#[derive(Default)]
struct Scope<'a> {
    outer: Option<&'a Scope<'a>>,
    target: Option<&'a Target>,
    /// Counts the short names given so far, where source names are to be hidden.
    short_names: Option<usize>,
    /// With the last suffix given to each.
    taken: FxHashMap<String, u32>,
}

impl Scope<'_> {
    fn has(&self, name: &str) -> bool {
        self.taken.contains_key(name)
            || self.target.is_some_and(|target| target.reserves(name, true))
            || self.outer.is_some_and(|outer| outer.has(name))
    }

    fn reserve(&mut self, name: &str) -> String {
        self.avoid(name);
        name.to_owned()
    }

    fn avoid(&mut self, name: &str) {
        if !self.taken.contains_key(name) {
            self.taken.insert(name.to_owned(), 0);
        }
    }

    fn fresh(&mut self, wanted: &str) -> String {
        while let Some(count) = &mut self.short_names {
            let name = short_name(*count);
            *count += 1;
            if !self.has(&name) {
                return self.reserve(&name);
            }
        }
        let mut name = wanted.to_owned();
        while self.has(&name) {
            let suffix = self.taken.entry(wanted.to_owned()).or_default();
            *suffix += 1;
            // Two underscores in a row are reserved.
            name = format!("{}_{suffix}", wanted.trim_end_matches('_'));
        }
        self.reserve(&name)
    }
}

/// `a` to `Z`, and then a letter with a number, which no keyword is.
fn short_name(index: usize) -> String {
    let letter = ('a'..='z').chain('A'..='Z').nth(index % 52).unwrap_or('a');
    if index < 52 { letter.into() } else { format!("{letter}{}", index / 52 - 1) }
}

impl Names {
    pub fn choose(tree: &Tree, target: &Target, style: Style) -> Self {
        let obfuscate = style.is_obfuscated;
        let mut scope = Scope { target: Some(target), short_names: obfuscate.then_some(0), ..Scope::default() };
        let renamed = |name: &str| tree.renames.get(name).map_or(name, String::as_str).to_owned();
        let (mut used_globals, mut interface_structs, mut other_structs) =
            (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
        tree.walk_expressions(&mut |expr| {
            expr.ty.note_structs(&mut other_structs);
            match &expr.kind {
                Kind::Global(global) => _ = used_globals.insert(*global),
                Kind::Op(Op::BFloatDot, _) => scope.avoid(Op::Dot.info().name),
                Kind::Op(op, name) if op.info().glsl != Glsl::Special => scope.avoid(name),
                _ => {}
            }
        });
        for variable in tree.variables().filter(|variable| variable.storage.is_interface()) {
            variable.ty.note_structs(&mut interface_structs);
            scope.reserve(&renamed(&variable.name));
            let members =
                variable.block().filter(|_| variable.name.is_empty()).into_iter().flat_map(|block| &block.members);
            members.for_each(|member| _ = scope.reserve(&renamed(&member.name)));
        }
        for signature in tree.functions.iter().map(|function| &function.signature) {
            signature
                .parameters
                .iter()
                .map(|parameter| &parameter.ty)
                .chain([&signature.result])
                .for_each(|ty| ty.note_structs(&mut other_structs));
        }
        scope.reserve("main");
        let subroutines: Vec<String> = tree.header.subroutines.iter().map(|it| scope.reserve(&it.name)).collect();
        tree.reserved_names.iter().for_each(|name| _ = scope.reserve(name));
        // The printer spells infinities with it.
        scope.reserve(Op::UintBitsToFloat.info().name);

        let (fixed, free): (Vec<_>, Vec<_>) =
            tree.structs.iter().partition(|fields| interface_structs.contains(&fields.key) || fields.is_built_in());
        let (mut structs, mut given) = (FxHashMap::<String, String>::default(), FxHashSet::default());
        for fields in &fixed {
            // Two units may each have a struct of one name. Blocks of one name differ in their storage.
            let name = renamed(fields.name());
            let is_second = !given.insert(name.clone()) && !fields.is_block;
            structs.insert(fields.key.clone(), if is_second { scope.fresh(&name) } else { scope.reserve(&name) });
        }
        structs.extend(
            free.iter()
                .filter(|fields| other_structs.contains(&fields.key))
                .map(|fields| (fields.key.clone(), scope.fresh(&renamed(fields.name())))),
        );
        let is_declared = |fields: &&Rc<Struct>| {
            structs.contains_key(&fields.key) && !fields.is_block && !built_in::is_reserved(&structs[&fields.key])
        };
        let declared_structs = tree.structs.iter().filter(is_declared).cloned().collect();

        let globals = tree.globals.iter().enumerate().map(|(index, global)| match global.variable.storage {
            Storage::Const | Storage::Private => {
                used_globals.contains(&index).then(|| scope.fresh(&global.variable.name))
            }
            _ => Some(renamed(&global.variable.name)),
        });
        let globals = globals.collect();
        let last = tree.functions.len() - 1;
        let functions = tree.functions.iter().enumerate().map(|(index, f)| match &f.signature.name {
            _ if index == last => "main".into(),
            name if subroutines.contains(name) => name.clone(),
            name => scope.fresh(name),
        });
        let functions = functions.collect();
        let locals = tree.functions.iter().map(|function| name_locals(tree, function, &scope, style)).collect();
        let members = |fields: &Rc<Struct>| {
            let is_hidden = obfuscate && !fixed.contains(&fields);
            let names = fields
                .members
                .iter()
                .enumerate()
                .map(|(index, m)| if is_hidden { short_name(index) } else { renamed(&m.name) });
            (fields.key.clone(), names.collect())
        };
        let constants = tree.variables().filter(|variable| variable.storage == Storage::Specialised);
        Self {
            constants: constants.map(|variable| (variable.name.clone(), renamed(&variable.name))).collect(),
            requirements: Scope { outer: Some(&scope), ..Scope::default() }.fresh("spirvRequirements"),
            has_scopes: target.has(Op::ControlBarrier.info().since),
            has_uint: target.version.has(feature::FULL_INTEGERS),
            declared_structs,
            structs,
            members: tree.structs.iter().map(members).collect(),
            globals,
            functions,
            locals,
        }
    }

    /// Those that the output declares, each with its name.
    pub fn declared_globals<'t>(&self, tree: &'t Tree) -> impl Iterator<Item = (&'t Global, &str)> {
        let named = tree.globals.iter().zip(&self.globals).filter_map(|(it, name)| Some((it, name.as_deref()?)));
        named.filter(|(global, _)| !global.variable.is_built_in() || global.variable.is_redeclared)
    }

    pub fn of_member(&self, fields: &Struct, index: usize) -> &str {
        &self.members[&fields.key][index]
    }

    /// With no array dimensions.
    pub fn of_type(&self, ty: &Type) -> String {
        match ty.innermost() {
            Type::Struct(fields) => self.structs[&fields.key].clone(),
            Type::Reference(key) => self.structs[&**key].clone(),
            Type::Vector(Scalar::Uint, 1) if !self.has_uint => "unsigned int".into(),
            Type::Cooperative(matrix) => self.of_cooperative(matrix),
            other => other.to_string(),
        }
    }

    fn of_cooperative(&self, matrix: &CooperativeMatrix) -> String {
        let [mut scope, rows, columns] = matrix.extents.each_ref().map(|extent| match extent {
            Extent::Fixed(number) => number.to_string(),
            Extent::Specialised(name) => self.constants[&**name].clone(),
        });
        if self.has_scopes && matrix.extents[0] == Extent::Fixed(SUBGROUP_SCOPE) {
            scope = "gl_ScopeSubgroup".into();
        }
        let usage = match matrix.usage {
            CooperativeMatrixUse::MatrixAKHR => "gl_MatrixUseA",
            CooperativeMatrixUse::MatrixBKHR => "gl_MatrixUseB",
            CooperativeMatrixUse::MatrixAccumulatorKHR => "gl_MatrixUseAccumulator",
        };
        format!("coopmat<{}, {scope}, {rows}, {columns}, {usage}>", <&str>::from(matrix.scalar))
    }
}

fn name_locals(tree: &Tree, function: &Function, outer: &Scope<'_>, style: Style) -> Vec<Option<String>> {
    let mut declared: Vec<usize> = (0..function.signature.parameters.len()).collect();
    for statement in &function.body {
        statement.walk(&mut |statement| {
            declared.extend(if let Stmt::Declare(local, _) = statement { Some(*local) } else { None })
        });
    }
    let mut scope = Scope { outer: Some(outer), short_names: outer.short_names, ..Scope::default() };
    let mut names = vec![None; function.locals.len()];
    // The source's own names have the first pick.
    let (named, nameless): (Vec<_>, Vec<_>) =
        declared.into_iter().partition(|&local| style.is_obfuscated || function.locals[local].name.is_some());
    for local in named {
        names[local] = Some(scope.fresh(function.locals[local].name.as_deref().unwrap_or_default()));
    }
    if style.is_compact {
        scope.short_names.get_or_insert(0);
    }
    let hints = if nameless.is_empty() { Vec::new() } else { hints::suggest(tree, function) };
    for local in nameless {
        names[local] = Some(scope.fresh(&hints[local].clone().unwrap_or_else(|| hashed(&function.locals[local]))));
    }
    names
}

fn hashed(local: &Local) -> String {
    let digits =
        (0..4).map(|place| char::from_digit(((local.hash >> 16) / 36_u64.pow(place) % 36) as u32, 36).unwrap_or('0'));
    "H_".chars().chain(digits).collect()
}
