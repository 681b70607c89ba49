//! Names for what the transforms add.

use lunargoo_lang::{Needs, Type};
use lunargoo_tree::Tree;

/// `wanted`, for a variable that we add to the interface, unless the shader already has that name.
pub fn unused(tree: &Tree, wanted: &str, needs: &mut Needs<'_>) -> String {
    let new = unused_instance(tree, wanted);
    if new != wanted {
        needs.warn(wanted, format!("the name `{wanted}` is taken, so the variable that would get it becomes `{new}`"));
    }
    new
}

/// The same for a name that the application does not see, such as the instance name of a block.
pub fn unused_instance(tree: &Tree, wanted: &str) -> String {
    let is_taken = |name: &str| {
        let mut interface = tree.variables().filter(|v| v.storage.is_interface());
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
pub fn joined(first: &str, second: &str) -> String {
    format!("{}_{}", first.trim_end_matches('_'), second.trim_start_matches('_'))
}

pub fn with_suffix(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    // Two underscores in a row are reserved.
    let stem = name.trim_end_matches('_');
    let mut names = (0..).map(|n| if n == 0 { format!("{stem}_") } else { format!("{stem}_{n}") });
    names.find(|new| !is_taken(new)).expect("some suffix is free")
}
