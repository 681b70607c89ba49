//! The default precisions of an ES or Vulkan shader, chosen so that the fewest declarations need their own.

use lunargoo_lang::{Precision, Stage, Type};
use lunargoo_tree::Tree;

use crate::names::Names;

pub struct Defaults {
    float: Option<Precision>,
    int: Option<Precision>,
    /// Outside ES, all is highp unless it says otherwise.
    is_es: bool,
    /// The `precision` statements that make them so.
    pub statements: Vec<String>,
    /// Whether any declaration differs from them.
    pub has_exceptions: bool,
}

impl Defaults {
    pub fn choose(tree: &Tree, names: &Names) -> Self {
        let is_es = tree.header.version.is_es();
        let mut defaults = Self { float: None, int: None, is_es, statements: Vec::new(), has_exceptions: false };
        let Some(ceiling) = tree.header.ceiling else { return defaults };
        let declared = declarations(tree, names);
        let is_fragment = is_es && tree.header.stage == Stage::Fragment;
        let mut choose = |name: &str, is_kind: fn(&Type) -> bool, given: Option<Precision>| {
            let votes =
                |precision: Precision| declared.iter().filter(|(ty, own)| is_kind(ty) && *own == precision).count();
            // A statement is worth about three qualifiers.
            let score =
                |&precision: &Precision| (votes(precision) + if Some(precision) == given { 3 } else { 0 }, precision);
            let chosen = Precision::ALL
                .into_iter()
                .filter(|&precision| precision <= ceiling || Some(precision) == given)
                .max_by_key(score);
            defaults
                .statements
                .extend(chosen.filter(|_| chosen != given).map(|chosen| format!("precision {chosen} {name};")));
            chosen
        };
        defaults.float = choose("float", Type::is_float, (!is_fragment).then_some(Precision::High));
        defaults.int =
            choose("int", Type::is_integer, Some(if is_fragment { Precision::Medium } else { Precision::High }));
        defaults.has_exceptions =
            declared.iter().any(|(ty, precision)| defaults.qualifier(ty, Some(*precision)).is_some());
        defaults
    }

    /// What a declaration must say to get `precision`.
    pub fn qualifier(&self, ty: &Type, precision: Option<Precision>) -> Option<Precision> {
        let default = match ty.innermost() {
            Type::Opaque(_) if !self.is_es => Some(Precision::High),
            Type::Opaque(handle) if matches!(&*handle.to_string(), "sampler2D" | "samplerCube") => Some(Precision::Low),
            Type::Opaque(_) => ty.is_counter().then_some(Precision::High),
            _ if ty.is_float() => self.float,
            _ => self.int,
        };
        precision.filter(|_| ty.takes_precision() && precision != default)
    }
}

fn declarations<'p>(tree: &'p Tree, names: &'p Names) -> Vec<(&'p Type, Precision)> {
    let mut found: Vec<(&Type, Option<Precision>)> = Vec::new();
    let globals: Vec<_> = names.declared_globals(tree).map(|(global, _)| &global.variable).collect();
    found.extend(globals.iter().map(|variable| (&variable.ty, variable.qualifiers.precision)));
    let structs = names
        .declared_structs
        .iter()
        .map(|fields| &**fields)
        .chain(globals.iter().filter_map(|variable| variable.block()));
    found.extend(structs.flat_map(|fields| &fields.members).map(|member| (&member.ty, member.qualifiers.precision)));
    for (function, names) in tree.functions.iter().zip(&names.locals) {
        found.push((&function.signature.result, function.signature.precision));
        found.extend(
            function
                .locals
                .iter()
                .zip(names)
                .filter(|(_, name)| name.is_some())
                .map(|(local, _)| (&local.ty, local.precision)),
        );
    }
    found.into_iter().filter_map(|(ty, precision)| Some((ty, precision?))).collect()
}
