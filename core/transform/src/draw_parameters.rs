//! The built-ins that describe a draw have two spellings. Where the target has neither, the first vertex and the first
//! instance become uniforms, since they are the same throughout a draw.

use lunargoo_lang::BuiltIn::{self, BaseInstance, BaseInstanceArb, BaseVertex, BaseVertexArb, DrawId, DrawIdArb};
use lunargoo_lang::{Needs, Remap, Storage, Target, built_in};
use lunargoo_tree::Tree;

use crate::{Transform, names};

pub const DRAW_PARAMETERS: Transform =
    Transform::of_stage("draw-parameters", Target::is_named, |stage| rewrite(stage.tree, &mut stage.needs));

const SPELLINGS: [[BuiltIn; 2]; 3] =
    [[BaseVertex, BaseVertexArb], [BaseInstance, BaseInstanceArb], [DrawId, DrawIdArb]];

fn rewrite(tree: &mut Tree, needs: &mut Needs<'_>) {
    for (index, is_used) in tree.used_globals().into_iter().enumerate() {
        let Some(own) = tree.globals[index].variable.built_in().filter(|_| is_used) else { continue };
        let Some(&[core, other]) = SPELLINGS.iter().find(|both| both.contains(&own)) else { continue };
        let is_there = |name: &BuiltIn| name.since(tree.header.stage).is_some_and(|since| needs.target.has(since));
        if let Some(spelling) = [own, core, other].into_iter().find(is_there) {
            tree.globals[index].variable.name = spelling.name().into();
        } else if core != DrawId {
            let (name, from) = (names::unused(tree, &built_in::stand_in(core.name()), needs), own.name());
            // It may be there only because a shader for Vulkan reads the index of the instance.
            let cause =
                if core == BaseInstance && needs.target.leaves_vulkan() { BuiltIn::InstanceIndex.name() } else { from };
            needs.warn(
                cause,
                format!("the target has no `{from}`, so a draw that does not start at 0 must set `{name}`"),
            );
            needs.remaps.push(Remap::Variable { name: name.clone(), from: from.into() });
            let variable = &mut tree.globals[index].variable;
            (variable.name, variable.storage) = (name, Storage::Uniform);
        }
    }
}
