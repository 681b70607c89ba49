//! Renames what has a name that the target reserves.

use rustc_hash::FxHashSet;

use super::legacy;
use super::needs::Needs;
use crate::structure::{Kind, Program};
use crate::target::Target;
use crate::types::Type;

/// `wanted`, for a variable that we add to the interface, unless the shader already has that name.
pub(super) fn unused(program: &Program, wanted: &str, needs: &mut Needs<'_>) -> String {
    let new = unused_instance(program, wanted);
    if new != wanted {
        needs.warn(wanted, format!("the name `{wanted}` is taken, so the variable that would get it becomes `{new}`"));
    }
    new
}

/// The same for a name that the application does not see, such as the instance name of a block.
pub(super) fn unused_instance(program: &Program, wanted: &str) -> String {
    let is_taken = |name: &str| {
        let mut interface = program.globals.iter().map(|global| &global.variable).filter(|v| v.storage.is_interface());
        interface.any(|variable| {
            variable.ty.contains(&|ty| matches!(ty, Type::Struct(fields) if fields.name() == name))
                || match variable.block() {
                    Some(block) if variable.name.is_empty() => block.members.iter().any(|member| member.name == name),
                    _ => variable.name == name,
                }
        })
    };
    if is_taken(wanted) { with_suffix(wanted, is_taken) } else { wanted.to_owned() }
}

/// With one underscore between them, since two in a row are reserved.
pub(super) fn joined(first: &str, second: &str) -> String {
    format!("{}_{}", first.trim_end_matches('_'), second.trim_start_matches('_'))
}

pub(super) fn with_suffix(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    // Two underscores in a row are reserved.
    let stem = name.trim_end_matches('_');
    let mut names = (0..).map(|n| if n == 0 { format!("{stem}_") } else { format!("{stem}_{n}") });
    names.find(|new| !is_taken(new)).expect("some suffix is free")
}

/// Only names that a printer may not change are decided here: those of the interface and of members.
pub(super) fn avoid_reserved(program: &mut Program, needs: &mut Needs<'_>) {
    respell_private_names(program, needs.target);
    let mut called: FxHashSet<String> = FxHashSet::default();
    program.walk_expressions(&mut |expr| {
        if let Kind::Op(op, name) = &expr.kind
            && op.is_function()
        {
            called.insert(name.to_string());
        }
    });
    // With whether it is in the global scope, and whether the application can see it.
    let mut names: Vec<(String, bool, bool)> = Vec::new();
    for variable in
        program.globals.iter().map(|global| &global.variable).filter(|variable| variable.storage.is_interface())
    {
        names.push((variable.name.clone(), true, true));
        let nameless_block = variable.block().filter(|_| variable.name.is_empty());
        names.extend(
            nameless_block.iter().flat_map(|block| &block.members).map(|member| (member.name.clone(), true, true)),
        );
    }
    for fields in &program.structs {
        let is_it = |ty: &Type| matches!(ty, Type::Struct(other) if other == fields);
        let holders: Vec<_> = program
            .globals
            .iter()
            .map(|global| &global.variable)
            .filter(|v| v.storage.is_interface() && v.ty.contains(&is_it))
            .collect();
        if fields.name().starts_with("gl_") && holders.iter().any(|variable| !variable.is_built_in()) {
            program.renames.insert(fields.name().to_owned(), fields.name().replacen("gl_", legacy::PREFIX, 1));
        }
        let is_named_here = !holders.is_empty() || in_allowed_form(fields.name(), needs.target).is_some();
        names.extend(is_named_here.then(|| (fields.name().to_owned(), true, fields.is_block)));
        names.extend(fields.members.iter().map(|member| (member.name.clone(), false, !holders.is_empty())));
    }
    let taken: FxHashSet<&str> = names.iter().map(|name| name.0.as_str()).collect();
    for (name, is_global, is_visible) in &names {
        let is_reserved = needs.target.reserves(name, *is_global) || (*is_global && called.contains(name));
        let respelled = in_allowed_form(name, needs.target);
        if (is_reserved || respelled.is_some()) && !program.renames.contains_key(name) {
            let is_taken = |new: &str| taken.contains(new) || program.renames.values().any(|given| given == new);
            let stem = respelled.as_ref().unwrap_or(name);
            let new = if is_taken(stem) { with_suffix(stem, is_taken) } else { stem.clone() };
            if *is_visible {
                needs.warn(name, format!("the target reserves the name `{name}`, so it becomes `{new}`"));
            }
            program.renames.insert(name.clone(), new);
        }
    }
}

/// The printer avoids reserved words by a suffix, which cannot mend the form of a name.
fn respell_private_names(program: &mut Program, target: &Target) {
    let globals = program.globals.iter_mut().map(|global| &mut global.variable).filter(|v| !v.storage.is_interface());
    let in_functions = program.functions.iter_mut().flat_map(|function| {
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
        format!("{}{}", legacy::PREFIX, words.join("_"))
    })
}
