//! In OpenGL, uniforms and blocks of one name in two stages are one thing, and must be declared alike.
//! In Vulkan they need have nothing in common. Where they differ, the later one is named after its stage.

use lunargoo_lang::{Remap, Target, Type, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::origin::Origin;
use crate::{Lowering, Transform, names};

/// All that OpenGL compares.
#[derive(Clone, PartialEq)]
struct Declared {
    origin: Origin,
    text: String,
}

fn declared(variable: &Variable, origin: Origin) -> Declared {
    let has_instance = variable.block().is_some() && !variable.name.is_empty();
    Declared { origin, text: format!("{:?} {} {has_instance}", variable.qualifiers, spelled_out(&variable.ty)) }
}

fn spelled_out(ty: &Type) -> String {
    let Type::Struct(fields) = ty.innermost() else { return ty.to_string() };
    let members = fields.members.iter().map(|m| format!("{:?} {} {};", m.qualifiers, spelled_out(&m.ty), m.name));
    format!("{} {{{}}}{}", fields.name(), members.collect::<String>(), ty.dimensions())
}

/// The members of a block with no instance name.
fn global_members(variable: &Variable) -> Vec<String> {
    let block = variable.block().filter(|_| variable.name.is_empty());
    block.iter().flat_map(|block| &block.members).map(|member| member.name.clone()).collect()
}

pub const SEPARATE_NAMESAKES: Transform =
    Transform::of_program("separate-namesakes", Target::splits_push_constants, separate);

fn separate(stages: &mut [Lowering<'_>]) {
    let variables = stages.iter().flat_map(|stage| &stage.tree.globals).map(|global| &global.variable);
    let mut taken: FxHashSet<String> = variables
        .flat_map(|v| [vec![v.visible_name().to_owned(), v.name.clone()], global_members(v)].concat())
        .collect();
    let mut earlier: FxHashMap<String, Declared> = FxHashMap::default();
    for Lowering { tree, needs, origins, .. } in stages {
        let mut own = Vec::new();
        for index in 0..tree.globals.len() {
            let Some(&origin) = origins.get(&index) else { continue };
            let variable = &mut tree.globals[index].variable;
            let declared = declared(variable, origin);
            let clashes = |name: &String| earlier.get(name).is_some_and(|other| *other != declared);
            let mut fresh = |name: &str| {
                let wanted = names::joined(name, tree.header.stage.into());
                let new = if taken.contains(&wanted) {
                    names::with_suffix(&wanted, |new| taken.contains(new))
                } else {
                    wanted
                };
                taken.insert(new.clone());
                new
            };
            let name = variable.visible_name().to_owned();
            if global_members(variable).iter().any(clashes) {
                variable.name = fresh("block");
            }
            own.extend(global_members(variable).into_iter().map(|member| (member, declared.clone())));
            if !clashes(&name) {
                own.push((name, declared));
                continue;
            }
            let new = fresh(&name);
            needs.warn(&name, format!("an earlier stage has another `{name}`, so this one becomes `{new}`"));
            if variable.block().is_some() {
                needs.remaps.push(Remap::Variable { name: new.clone(), from: name.clone() });
                tree.renames.insert(name, new);
            } else {
                needs.record_rename(&name, &new);
                variable.name = new;
            }
        }
        earlier.extend(own);
    }
}
