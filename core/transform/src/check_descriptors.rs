//! Stages that are compiled apart may give one name to two of Vulkan's descriptors, and none of them can tell.
//!
//! Where the target states bindings, the driver refuses such a pair. Where it cannot, OpenGL would take the two for one
//! resource. So each gets an unused uniform whose length stands for its descriptor, and the driver refuses the pair there
//! too. Renaming would keep them apart, but would change the names of nearly every shader for the sake of a few.

use std::collections::BTreeSet;

use lunargoo_lang::{LayoutName, Qualifiers, Resource, Slot, Storage, Type, Variable, feature, language};
use lunargoo_tree::{Kind, Tree};

use crate::origin::{Origin, slot_of};
use crate::{Lowering, Transform, names, partial_call};

/// Keeps the arrays small. The first 32 bindings of the first 8 sets all differ.
const LONGEST: u32 = 256;

pub const CHECK_DESCRIPTORS: Transform =
    Transform::of_program("check-descriptors", |target| target.is_named() && !target.is_vulkan(), check);

fn check(stages: &mut [Lowering<'_>]) {
    if partial_call(stages).is_none() {
        return;
    }
    for Lowering { tree, needs, origins, .. } in stages {
        let target = needs.target;
        let states_bindings =
            target.has(language::layout(LayoutName::Binding, Storage::Uniform, &Type::Void, tree.header.stage));
        if states_bindings || !(target.leaves_vulkan() || could_be_vulkans(tree)) {
            continue;
        }
        let has_blocks = target.has(feature::UNIFORM_BLOCKS);
        for (name, index) in shared_names(tree, has_blocks) {
            let variable = &tree.globals[index].variable;
            let own = Origin::Descriptor { slot: slot_of(variable), sampler: None };
            let Origin::Descriptor { slot, sampler } = origins.get(&index).copied().unwrap_or(own) else { continue };
            // The name that is made up for a nameless resource tells its descriptor already.
            let made_up = format!("_resource_{}_{}_", slot.set.unwrap_or(0), slot.binding);
            if format!("_{name}_").contains(&made_up) {
                continue;
            }
            let length = (number(slot) + sampler.map_or(0, |sampler| 13 * number(sampler.0))) % LONGEST + 1;
            let is_block = has_blocks && variable.block().is_some();
            let name = check_name(&name, is_block.then_some(variable.storage));
            let ty = Type::Array(Type::BOOL.into(), length);
            let is_taken = tree.link_checks.iter().any(|check| check.name == name);
            if !is_taken && names::unused_instance(tree, &name) == name {
                tree.link_checks.push(Variable::new(&name, ty, Storage::Uniform, Qualifiers::default()));
            }
        }
    }
}

/// Resources that OpenGL keeps apart must not meet here: `_map` and `map`, or a block and a sampler of one name.
fn check_name(name: &str, block: Option<Storage>) -> String {
    let kind = match block {
        None => "gla_slot",
        Some(Storage::Buffer) => "gla_slotOfBuffer",
        Some(_) => "gla_slotOfBlock",
    };
    match name.len() - name.trim_start_matches('_').len() {
        0 => names::joined(kind, name),
        underscores => names::joined(&format!("{kind}{underscores}"), name),
    }
}

fn number(slot: Slot) -> u32 {
    slot.set.unwrap_or(0).wrapping_mul(32).wrapping_add(slot.binding) % LONGEST
}

/// A stage that is valid for both APIs is read as OpenGL's.
fn could_be_vulkans(tree: &Tree) -> bool {
    let mut uniforms = tree.variables().filter(|own| own.storage == Storage::Uniform && !own.is_built_in());
    uniforms.all(|uniform| uniform.qualifiers.states(LayoutName::Binding))
}

/// Those by which OpenGL matches the resources that the code uses, each with its global.
fn shared_names(tree: &Tree, has_blocks: bool) -> BTreeSet<(String, usize)> {
    let is_bound = |own: &Variable| Resource::of(own).is_some() && own.qualifiers.states(LayoutName::Binding);
    let mut found = BTreeSet::new();
    tree.walk_expressions(&mut |expr| {
        let Kind::Global(index) = expr.root().kind else { return };
        let variable = &tree.globals[index].variable;
        let name = match (&expr.kind, variable.block().filter(|_| !has_blocks)) {
            (Kind::Global(_), None) => variable.visible_name().to_owned(),
            // Each member becomes a uniform of its own.
            (&Kind::Member(member), Some(block)) if expr.operands[0].ty == *variable.ty.innermost() => {
                let member = &block.members[member as usize].name;
                if variable.name.is_empty() { member.clone() } else { names::joined(block.name(), member) }
            }
            _ => return,
        };
        found.extend(is_bound(variable).then_some((name, index)));
    });
    found
}
