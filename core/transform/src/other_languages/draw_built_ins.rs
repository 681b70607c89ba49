//! The built-ins that describe a draw or a dispatch. What an API does not tell its shaders becomes a uniform.
//!
//! | | WGSL | HLSL | Metal |
//! | --- | --- | --- | --- |
//! | the index of a vertex or an instance counts from | the draw's first | 0 | the draw's first |
//! | the first vertex and instance | uniforms | uniforms | built in |
//! | the number of work groups | built in | a uniform | built in |
//! | the index of the draw | a uniform | a uniform | a uniform |
//!
//! Guarantees: `gl_VertexIndex` and `gl_InstanceIndex` mean the target's own indices.

use lunargoo_lang::BuiltIn::{self, *};
use lunargoo_lang::{Language, Needs, Op, Remap, Stage, Storage, Type, built_in};
use lunargoo_tree::Tree;

use crate::edit::{arithmetic, built_in_input, replace_global};
use crate::{Transform, names};

pub const DRAW_BUILT_INS: Transform =
    Transform::of_stage("draw-built-ins", super::applies, |stage| rewrite(stage.tree, &mut stage.needs));

fn used_built_ins(tree: &Tree) -> Vec<(usize, BuiltIn)> {
    let used = tree.variables().zip(tree.used_globals()).enumerate().filter(|(_, (_, is_used))| *is_used);
    used.filter_map(|(index, (variable, _))| Some((index, variable.built_in()?))).collect()
}

fn rewrite(tree: &mut Tree, needs: &mut Needs<'_>) {
    let language = needs.target.language;
    // Each base that the source does not name, with the index that needs it.
    let mut causes = Vec::new();
    for (index, own) in
        used_built_ins(tree).into_iter().filter(|_| tree.header.stage == Stage::Vertex).collect::<Vec<_>>()
    {
        let (name, base, source_counts_base) = match own {
            VertexId | VertexIndex => (VertexIndex, BaseVertex, true),
            InstanceIndex => (InstanceIndex, BaseInstance, true),
            InstanceId | InstanceIdArb => (InstanceIndex, BaseInstance, false),
            _ => continue,
        };
        tree.globals[index].variable.name = name.name().into();
        if source_counts_base == (language == Language::Hlsl) {
            let op = if source_counts_base { Op::Add } else { Op::Subtract };
            let counted = arithmetic(op, tree.global(index), built_in_input(tree, base, Type::INT));
            replace_global(tree, index, &counted);
            causes.push((base, own));
        }
    }
    for (index, own) in used_built_ins(tree) {
        let (core, when) = match own {
            BaseVertex | BaseVertexArb if language != Language::Msl => (BaseVertex, "a draw that does not start at 0"),
            BaseInstance | BaseInstanceArb if language != Language::Msl => {
                (BaseInstance, "a draw that does not start at 0")
            }
            DrawId | DrawIdArb => (DrawId, "each draw"),
            NumWorkGroups if language == Language::Hlsl => (NumWorkGroups, "each dispatch"),
            _ => continue,
        };
        let (name, from) = (names::unused(tree, &built_in::stand_in(core.name()), needs), own.name());
        let cause = causes.iter().find(|cause| cause.0 == own).map_or(own, |cause| cause.1);
        needs.warn(cause.name(), format!("{} has no `{from}`, so {when} must set `{name}`", language.title()));
        needs.remaps.push(Remap::Variable { name: name.clone(), from: from.into() });
        let variable = &mut tree.globals[index].variable;
        (variable.name, variable.storage) = (name, Storage::Uniform);
    }
}
