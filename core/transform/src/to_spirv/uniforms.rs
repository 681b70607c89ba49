//! Vulkan has no loose uniforms. Those of all stages are gathered in one block, which each stage declares alike.

use std::rc::Rc;

use lunargoo_lang::{LayoutName, Member, Qualifiers, Remap, Site, Stage, Storage, Struct, Target, Type, Variable};
use lunargoo_tree::Tree;

use crate::edit::{in_arrays_of, replace_global, retire, with_layout};
use crate::{Lowering, Transform, lone_stage, names};

/// A stage that is compiled alone cannot know the others' uniforms, so it has a block of its own.
pub(super) fn block_name(lone: Option<Stage>) -> &'static str {
    match lone {
        Some(Stage::Vertex) => "gla_VertexUniforms",
        Some(Stage::TessellationControl) => "gla_ControlUniforms",
        Some(Stage::TessellationEvaluation) => "gla_EvaluationUniforms",
        Some(Stage::Geometry) => "gla_GeometryUniforms",
        Some(Stage::Fragment) => "gla_FragmentUniforms",
        Some(Stage::Compute) | None => "gla_Uniforms",
    }
}

/// With its place among the globals.
fn loose_uniforms(tree: &Tree) -> Vec<(usize, Member)> {
    let is_loose = |v: &Variable| {
        v.storage == Storage::Uniform && v.block().is_none() && !v.ty.contains_opaque() && !v.is_built_in()
    };
    let as_member = |v: &Variable| Member {
        name: v.name.clone(),
        ty: v.ty.clone(),
        qualifiers: Qualifiers::of_precision(v.qualifiers.precision),
    };
    let variables = tree.variables().enumerate();
    variables.filter(|(_, variable)| is_loose(variable)).map(|(index, variable)| (index, as_member(variable))).collect()
}

pub const GATHER_UNIFORMS: Transform = Transform::of_program("gather-uniforms", Target::enters_vulkan, gather);

fn gather(stages: &mut [Lowering<'_>]) {
    let mut all: Vec<Member> = Vec::new();
    for stage in &mut *stages {
        for (_, member) in loose_uniforms(stage.tree) {
            match all.iter_mut().find(|known| known.name == member.name) {
                None => all.push(member),
                Some(known) => match common_type(&known.ty, &member.ty) {
                    Some(ty) => known.ty = ty,
                    None => {
                        let message = format!("the uniform `{}` has another type in an earlier stage", member.name);
                        stage.error.get_or_insert(Site::Declaration(&member.name).error(message));
                    }
                },
            }
        }
    }
    let name = block_name(lone_stage(stages));
    stages.iter_mut().filter(|stage| stage.error.is_none()).for_each(|stage| declare(stage, name, &all));
}

/// An array with no stated length is as long as each stage needs it.
fn common_type(a: &Type, b: &Type) -> Option<Type> {
    match (a, b) {
        (Type::Array(element, length), Type::Array(other, other_length)) if is_alike(element, other) => {
            Some(Type::Array(Rc::clone(element), *length.max(other_length)))
        }
        _ => is_alike(a, b).then(|| a.clone()),
    }
}

/// A struct's key means nothing in another stage.
fn is_alike(a: &Type, b: &Type) -> bool {
    match (a.innermost(), b.innermost()) {
        (Type::Struct(x), Type::Struct(y)) => {
            a.dimensions() == b.dimensions()
                && x.members.len() == y.members.len()
                && x.members.iter().zip(&y.members).all(|(m, n)| m.name == n.name && is_alike(&m.ty, &n.ty))
        }
        _ => a == b,
    }
}

fn declare(Lowering { tree, needs, .. }: &mut Lowering<'_>, name: &str, all: &[Member]) {
    let own = loose_uniforms(tree);
    if own.is_empty() {
        return;
    }
    let find_own = |name: &str| own.iter().find(|(_, member)| member.name == name);
    let members = all.iter().map(|member| match find_own(&member.name) {
        Some((_, own)) => Member { ty: in_arrays_of(&member.ty, own.ty.innermost()), ..own.clone() },
        None => import(member, tree),
    });
    let block = Rc::new(Struct { key: format!("${name}"), is_block: true, members: members.collect() });
    tree.structs.push(Rc::clone(&block));
    let instance = names::unused_instance(tree, "uniforms");
    let whole = tree.add_global(Variable::new(
        &instance,
        Type::Struct(block),
        Storage::Uniform,
        with_layout(LayoutName::Std140),
    ));
    for (place, member) in (0..).zip(all) {
        let Some(&(global, _)) = find_own(&member.name) else { continue };
        let initializer = tree.globals[global].initializer.take();
        if let Some(value) = &initializer {
            let name = &member.name;
            needs.warn(
                name,
                format!("Vulkan has no initialisers of uniforms, so the application must set `{name}` to {value}"),
            );
        }
        let initial_value = initializer.map(|value| value.floats());
        needs.remaps.push(Remap::GatheredUniform { name: member.name.clone(), block: name.into(), initial_value });
        replace_global(tree, global, &whole.part(place));
        retire(tree, global);
    }
}

/// A member that only another stage has declared, in this stage's own structs.
fn import(member: &Member, tree: &mut Tree) -> Member {
    let qualifiers = Qualifiers::of_precision(tree.header.ceiling.and(member.qualifiers.precision));
    let Type::Struct(fields) = member.ty.innermost() else { return Member { qualifiers, ..member.clone() } };
    let is_it = |known: &&Rc<Struct>| {
        !known.is_block
            && known.name() == fields.name()
            && is_alike(&Type::Struct(Rc::clone(known)), member.ty.innermost())
    };
    let own = tree.structs.iter().find(is_it).cloned().unwrap_or_else(|| {
        let members = fields.members.iter().map(|member| import(member, tree)).collect();
        let key = format!("${}${}", names::unused_instance(tree, fields.name()), tree.structs.len());
        tree.structs.push(Rc::new(Struct { key, is_block: false, members }));
        Rc::clone(&tree.structs[tree.structs.len() - 1])
    });
    Member { name: member.name.clone(), ty: in_arrays_of(&member.ty, &Type::Struct(own)), qualifiers }
}
