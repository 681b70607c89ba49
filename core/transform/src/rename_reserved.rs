//! Renames what has a name that the target reserves.

use lunargoo_lang::built_in::stand_in;
use lunargoo_lang::{LayoutName, Op, Site, Stage, Target, Type, Variable, feature};
use lunargoo_tree::{Kind, Tree};
use rustc_hash::FxHashSet;

use crate::names::with_suffix;
use crate::{Lowering, Transform, lone_stage};

/// Only names that a printer may not change are decided here: those of the interface and of members.
pub const RENAME_RESERVED: Transform = Transform::of_program("rename-reserved", Target::is_named, rename_alike);

/// The stages match by name, so what one renames all do.
fn rename_alike(stages: &mut [Lowering<'_>]) {
    let mut called: FxHashSet<String> = FxHashSet::default();
    for stage in &*stages {
        stage.tree.walk_expressions(&mut |expr| {
            if let Kind::Op(op, name) = &expr.kind
                && op.is_function()
            {
                called.insert(name.to_string());
            }
        });
    }
    let names: Vec<_> = stages.iter_mut().map(|stage| fixed_names(stage.tree, stage.needs.target)).collect();
    let taken: FxHashSet<&str> = names.iter().flatten().map(|name| name.0.as_str()).collect();
    let is_alone = lone_stage(stages).is_some();
    for (Lowering { tree, needs, error, .. }, names) in stages.iter_mut().zip(&names) {
        respell_private_names(tree, needs.target);
        for (name, is_global, is_visible) in names {
            // Any stage may call these, where its source called them by their old names.
            let is_new_look_up = needs.target.has(feature::IN_AND_OUT)
                && !tree.header.version.has(feature::IN_AND_OUT)
                && Op::named(name).has_old_name()
                && Op::named(name).info().name == name;
            let is_reserved = needs.target.reserves(name, *is_global) || (*is_global && is_new_look_up);
            let (is_called, respelled) = (*is_global && called.contains(name), in_allowed_form(name, needs.target));
            if !(is_reserved || is_called || respelled.is_some()) || tree.renames.contains_key(name) {
                continue;
            }
            let is_taken = |new: &str| taken.contains(new) || tree.renames.values().any(|given| given == new);
            let stem = respelled.as_ref().unwrap_or(name);
            let new = if is_taken(stem) { with_suffix(stem, is_taken) } else { stem.clone() };
            if is_alone && tree.variables().any(|own| is_matched_by(own, name, tree.header.stage)) {
                let cause = if is_called && !is_reserved {
                    Some(format!("the output calls the function `{name}`"))
                } else {
                    let usual = respelled.clone().unwrap_or_else(|| with_suffix(name, |new| new == name));
                    (new != usual).then(|| format!("the target reserves `{name}` and `{usual}` is taken"))
                };
                if let Some(cause) = cause {
                    let message =
                        format!("{cause}, so the variable needs another name in both stages; give them in one call");
                    error.get_or_insert(Site::Declaration(name).error(message));
                }
            }
            if *is_visible {
                needs.warn(name, format!("the target reserves the name `{name}`, so it becomes `{new}`"));
            }
            tree.renames.insert(name.clone(), new);
        }
    }
}

/// Whether another stage must know `variable`, or a part of it, by `name`.
fn is_matched_by(variable: &Variable, name: &str, stage: Stage) -> bool {
    let has_it = |ty: &Type| matches!(ty, Type::Struct(own) if own.name() == name || own.members.iter().any(|member| member.name == name));
    let is_named = variable.visible_name() == name && !variable.qualifiers.states(LayoutName::Location);
    variable.is_varying(stage) && (is_named || variable.ty.contains(&has_it))
}

/// Each with whether it is in the global scope, and whether the application can see it.
fn fixed_names(tree: &mut Tree, target: &Target) -> Vec<(String, bool, bool)> {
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
        let is_named_here = !holders.is_empty() || in_allowed_form(fields.name(), target).is_some();
        names.extend(is_named_here.then(|| (fields.name().to_owned(), true, fields.is_block)));
        names.extend(fields.members.iter().map(|member| (member.name.clone(), false, !holders.is_empty())));
    }
    names
}

/// The printer avoids reserved words by a suffix, which cannot mend the form of a name.
fn respell_private_names(tree: &mut Tree, target: &Target) {
    // The target may have a function that the source had to bring itself.
    for name in tree.functions.iter_mut().map(|function| &mut function.signature.name) {
        let op = Op::named(name);
        if op != Op::Unknown && op.is_function() && target.has(op.info().since) && tree.header.subroutines.is_empty() {
            name.push('_');
        }
    }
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
