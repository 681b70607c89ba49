//! Renames what has a name that the target reserves.

use lunargoo_lang::built_in::stand_in;
use lunargoo_lang::{Needs, Target, Type};
use lunargoo_tree::{Kind, Tree};
use rustc_hash::FxHashSet;

use crate::Transform;
use crate::names::with_suffix;

/// Only names that a printer may not change are decided here: those of the interface and of members.
pub const RENAME_RESERVED: Transform =
    Transform::of_stage("rename-reserved", Target::is_named, |stage| avoid_reserved(stage.tree, &mut stage.needs));

fn avoid_reserved(tree: &mut Tree, needs: &mut Needs<'_>) {
    respell_private_names(tree, needs.target);
    let mut called: FxHashSet<String> = FxHashSet::default();
    tree.walk_expressions(&mut |expr| {
        if let Kind::Op(op, name) = &expr.kind
            && op.is_function()
        {
            called.insert(name.to_string());
        }
    });
    // With whether it is in the global scope, and whether the application can see it.
    let mut names: Vec<(String, bool, bool)> = Vec::new();
    for variable in
        tree.globals.iter().map(|global| &global.variable).filter(|variable| variable.storage.is_interface())
    {
        names.push((variable.name.clone(), true, true));
        let nameless_block = variable.block().filter(|_| variable.name.is_empty());
        names.extend(
            nameless_block.iter().flat_map(|block| &block.members).map(|member| (member.name.clone(), true, true)),
        );
    }
    for fields in &tree.structs {
        let is_it = |ty: &Type| matches!(ty, Type::Struct(other) if other == fields);
        let holders: Vec<_> = tree
            .globals
            .iter()
            .map(|global| &global.variable)
            .filter(|v| v.storage.is_interface() && v.ty.contains(&is_it))
            .collect();
        if fields.is_built_in() && holders.iter().any(|variable| !variable.is_built_in()) {
            tree.renames.insert(fields.name().to_owned(), stand_in(fields.name()));
        }
        let is_named_here = !holders.is_empty() || in_allowed_form(fields.name(), needs.target).is_some();
        names.extend(is_named_here.then(|| (fields.name().to_owned(), true, fields.is_block)));
        names.extend(fields.members.iter().map(|member| (member.name.clone(), false, !holders.is_empty())));
    }
    let taken: FxHashSet<&str> = names.iter().map(|name| name.0.as_str()).collect();
    for (name, is_global, is_visible) in &names {
        let is_reserved = needs.target.reserves(name, *is_global) || (*is_global && called.contains(name));
        let respelled = in_allowed_form(name, needs.target);
        if (is_reserved || respelled.is_some()) && !tree.renames.contains_key(name) {
            let is_taken = |new: &str| taken.contains(new) || tree.renames.values().any(|given| given == new);
            let stem = respelled.as_ref().unwrap_or(name);
            let new = if is_taken(stem) { with_suffix(stem, is_taken) } else { stem.clone() };
            if *is_visible {
                needs.warn(name, format!("the target reserves the name `{name}`, so it becomes `{new}`"));
            }
            tree.renames.insert(name.clone(), new);
        }
    }
}

/// The printer avoids reserved words by a suffix, which cannot mend the form of a name.
fn respell_private_names(tree: &mut Tree, target: &Target) {
    let globals = tree.globals.iter_mut().map(|global| &mut global.variable).filter(|v| !v.storage.is_interface());
    let in_functions = tree.functions.iter_mut().flat_map(|function| {
        function.locals.iter_mut().filter_map(|local| local.name.as_mut()).chain([&mut function.signature.name])
    });
    for name in globals.map(|variable| &mut variable.name).chain(in_functions) {
        if let Some(new) = in_allowed_form(name, target) {
            *name = new;
        }
    }
}

/// WebGL keeps two prefixes for itself, and refuses two underscores in a row. `None` if `name` will do.
fn in_allowed_form(name: &str, target: &Target) -> Option<String> {
    let has_prefix = name.starts_with("webgl_") || name.starts_with("_webgl_");
    let is_for_webgl = target.version.is_es() && target.version.number <= 300;
    (is_for_webgl && (has_prefix || name.contains("__"))).then(|| {
        let words: Vec<&str> = name.split('_').filter(|word| !word.is_empty()).collect();
        format!("gla_{}", words.join("_"))
    })
}
