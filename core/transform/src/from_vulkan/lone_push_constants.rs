//! Stages that are compiled apart may give one name to different push constants, and none of them can tell.
//!
//! OpenGL would take the two for one uniform. So only the call with the vertex shader keeps the plain names, and any
//! other stage adds its own, as it would in one call if the two differed.

use lunargoo_lang::{Stage, Target, Type, UniformForm};

use crate::origin::Origin;
use crate::{Lowering, Transform, names, partial_call};

pub const NAME_LONE_PUSH_CONSTANTS: Transform = Transform::of_program("name-lone-push-constants", applies, rename);

/// A block or an array of uniforms already has the name of its stage.
fn applies(target: &Target) -> bool {
    target.leaves_vulkan() && target.uniforms.is_none_or(|form| form == UniformForm::Loose)
}

fn rename(stages: &mut [Lowering<'_>]) {
    if partial_call(stages).is_none() {
        return;
    }
    for Lowering { tree, needs, origins, .. } in stages {
        let (stage, mut is_first) = (tree.header.stage, true);
        for index in 0..tree.globals.len() {
            let Some(&Origin::PushConstant { offset, .. }) = origins.get(&index) else { continue };
            let variable = &tree.globals[index].variable;
            let name = variable.name.clone();
            if tells_its_bytes(&name, &variable.ty, offset) || (stage == Stage::Vertex && !ends_with_a_stage(&name)) {
                continue;
            }
            let new = names::unused(tree, &names::joined(&name, stage.into()), needs);
            if std::mem::take(&mut is_first) {
                let message = format!(
                    "a stage that is compiled apart may have other push constants of these names, so `{name}` \
                     becomes `{new}`, and so on; give all stages in one call to keep the names"
                );
                needs.warn(&name, message);
            }
            needs.record_rename(&name, &new);
            tree.globals[index].variable.name = new;
        }
    }
}

/// As the names do that are made up for a module with none.
fn tells_its_bytes(name: &str, ty: &Type, offset: u32) -> bool {
    name == format!("Push_{ty}_at{offset}") || name.starts_with(&format!("Push_data_at{offset}_"))
}

/// Whether another stage may arrive at it, also by way of [`names::with_suffix`].
fn ends_with_a_stage(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('_');
    stem.rsplit_once('_').is_some_and(|(_, word)| word.parse::<Stage>().is_ok())
}
