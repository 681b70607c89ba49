//! The uniforms that are in no block, and what the stages must agree on before those can share a block or an array.

use std::rc::Rc;

use lunargoo_lang::{Member, Qualifiers, Site, Span, Stage, Storage, SubroutineRole, Type, UniformForm, Variable};
use lunargoo_tree::Tree;

use crate::{Lowering, Transform, names, partial_call};

pub const REFUSE_LOOSE_UNIFORMS: Transform = Transform::of_program(
    "refuse-loose-uniforms",
    |target| target.is_vulkan() && target.uniforms.is_some_and(|form| form != UniformForm::Block),
    |stages| {
        let target = stages[0].needs.target;
        let lacker = if target.is_glsl() { "Vulkan" } else { target.language.title() };
        let message = format!("{lacker} has no uniforms outside blocks, so their only form is `block`");
        stages[0].error = Some(Site::Code(Span::default()).error(message));
    },
);

/// A call that lacks some stages cannot know their uniforms, so it has a block or an array named after its `first`.
pub fn holder_name(first: Option<Stage>) -> &'static str {
    match first {
        Some(Stage::Vertex) => "gla_VertexUniforms",
        Some(Stage::TessellationControl) => "gla_ControlUniforms",
        Some(Stage::TessellationEvaluation) => "gla_EvaluationUniforms",
        Some(Stage::Geometry) => "gla_GeometryUniforms",
        Some(Stage::Fragment) => "gla_FragmentUniforms",
        Some(Stage::Task) => "gla_TaskUniforms",
        Some(Stage::Mesh) => "gla_MeshUniforms",
        _ => "gla_Uniforms",
    }
}

/// [`holder_name`], or else a name that no stage has.
pub fn free_holder_name(stages: &[Lowering<'_>]) -> String {
    let wanted = holder_name(partial_call(stages));
    let is_taken = |name: &str| stages.iter().any(|stage| names::unused_instance(stage.tree, name) != name);
    if is_taken(wanted) { names::with_suffix(wanted, is_taken) } else { wanted.to_owned() }
}

/// Each with its place among the globals.
pub fn of_stage(tree: &Tree) -> Vec<(usize, Member)> {
    let is_subroutine =
        |name: &str| tree.header.subroutines.iter().any(|own| own.role == SubroutineRole::Uniform && own.name == name);
    let is_loose = |v: &Variable| {
        let is_plain = v.block().is_none() && !v.ty.contains_opaque() && !is_subroutine(&v.name);
        v.storage == Storage::Uniform && is_plain && !v.is_built_in()
    };
    let as_member = |v: &Variable| Member {
        name: v.name.clone(),
        ty: v.ty.clone(),
        qualifiers: Qualifiers::of_precision(v.qualifiers.precision),
    };
    let variables = tree.variables().enumerate();
    variables.filter(|(_, variable)| is_loose(variable)).map(|(index, variable)| (index, as_member(variable))).collect()
}

/// In the order of their first declarations, each at its highest precision. A stage that gives one another type is refused.
pub fn of_program(stages: &mut [Lowering<'_>]) -> Vec<Member> {
    let mut all: Vec<Member> = Vec::new();
    for stage in stages {
        for (_, member) in of_stage(stage.tree) {
            let Some(known) = all.iter_mut().find(|known| known.name == member.name) else {
                all.push(member);
                continue;
            };
            known.qualifiers.precision = known.qualifiers.precision.max(member.qualifiers.precision);
            match common_type(&known.ty, &member.ty) {
                Some(ty) => known.ty = ty,
                None => {
                    let message = format!("the uniform `{}` has another type in an earlier stage", member.name);
                    stage.error.get_or_insert(Site::Declaration(&member.name).error(message));
                }
            }
        }
    }
    all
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
pub fn is_alike(a: &Type, b: &Type) -> bool {
    match (a.innermost(), b.innermost()) {
        (Type::Struct(x), Type::Struct(y)) => {
            a.dimensions() == b.dimensions()
                && x.members.len() == y.members.len()
                && x.members.iter().zip(&y.members).all(|(m, n)| m.name == n.name && is_alike(&m.ty, &n.ty))
        }
        _ => a == b,
    }
}
