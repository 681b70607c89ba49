//! ES links a uniform only if all stages give it one precision, where Vulkan lets each have its own.
//!
//! One that they differ on becomes `highp`. A stage that is compiled alone cannot tell, so there all numbers do.

use lunargoo_lang::{Precision, Qualifiers, Type};
use lunargoo_tree::Tree;
use rustc_hash::FxHashSet;

use crate::edit::edit_members;
use crate::origin::Origin;
use crate::{Lowering, Transform, lone_stage};

pub const AGREE_PRECISIONS: Transform =
    Transform::of_program("agree-precisions", |target| target.leaves_vulkan() && target.version.is_es(), agree);

fn agree(stages: &mut [Lowering<'_>]) {
    let declared = |stage: &Lowering<'_>| -> Vec<(Origin, Vec<Option<Precision>>)> {
        let variable = |global: usize| &stage.tree.globals[global].variable;
        stage
            .origins
            .iter()
            .map(|(&at, &origin)| (origin, precisions(&variable(at).ty, &variable(at).qualifiers)))
            .collect()
    };
    let (all, is_alone) = (Vec::from_iter(stages.iter().flat_map(declared)), lone_stage(stages).is_some());
    for stage in stages {
        let is_guess_needed = is_alone && !stage.needs.target.lacks_highp;
        for (&global, origin) in &stage.origins {
            let mut namesakes = all.iter().filter(|known| known.0 == *origin).map(|known| &known.1);
            let differ = namesakes.next().is_some_and(|first| namesakes.any(|other| other != first));
            if differ || (is_guess_needed && stage.tree.globals[global].variable.ty.handle().is_none()) {
                raise(stage.tree, global);
            }
        }
    }
}

fn precisions(ty: &Type, qualifiers: &Qualifiers) -> Vec<Option<Precision>> {
    match ty.innermost() {
        Type::Struct(fields) => {
            fields.members.iter().flat_map(|member| precisions(&member.ty, &member.qualifiers)).collect()
        }
        _ => vec![qualifiers.precision],
    }
}

fn raise(tree: &mut Tree, global: usize) {
    let raised = |qualifiers: &mut Qualifiers| qualifiers.precision = qualifiers.precision.and(Some(Precision::High));
    let (variable, mut keys) = (&mut tree.globals[global].variable, FxHashSet::default());
    raised(&mut variable.qualifiers);
    variable.ty.note_structs(&mut keys);
    keys.iter().for_each(|key| edit_members(tree, key, |member| raised(&mut member.qualifiers)));
}
