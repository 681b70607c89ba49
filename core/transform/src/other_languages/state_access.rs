//! Says of each buffer and image whether it is only read or only written, since that decides how it is bound.
//!
//! WebGPU lets no vertex shader have a buffer that can be written, and few formats of image be both read and written.
//! So a buffer of a draw is `readonly` if no stage writes it, and an image has only the access that some stage needs.
//! A compute shader's buffers stay as they are declared, so that the kernels of one pipeline layout agree.

use lunargoo_lang::{Effects, Keyword, Op, Resource, Slot, Stage, Variable};
use lunargoo_tree::{Kind, Tree};

use crate::origin::slot_of;
use crate::uses::written_globals;
use crate::{Lowering, Transform};

pub const STATE_ACCESS: Transform = Transform::of_program("state-access", super::applies, |stages| {
    let (draw, dispatch) = stages.split_at_mut(stages.partition_point(|own| own.tree.header.stage != Stage::Compute));
    [draw, dispatch].into_iter().for_each(state);
});

fn state(stages: &mut [Lowering<'_>]) {
    let slots = |flags: fn(&Tree) -> Vec<bool>| -> Vec<Slot> {
        let variables = stages.iter().flat_map(|stage| stage.tree.variables().zip(flags(stage.tree)));
        variables.filter(|(own, flag)| *flag && Resource::of(own).is_some()).map(|(own, _)| slot_of(own)).collect()
    };
    let (written, read) = (slots(written_globals), slots(images_read));
    for Lowering { tree, .. } in stages {
        let is_compute = tree.header.stage == Stage::Compute;
        for variable in tree.variables_mut() {
            let (is_written, is_read) = (written.contains(&slot_of(variable)), read.contains(&slot_of(variable)));
            let access = match Resource::of(variable) {
                Some(Resource::Buffer) if !is_written && (!is_compute || is_read_only(variable)) => Keyword::ReadOnly,
                Some(Resource::Image) if !is_read && (is_written || variable.qualifiers.has(Keyword::WriteOnly)) => {
                    Keyword::WriteOnly
                }
                Some(Resource::Image) if !is_written => Keyword::ReadOnly,
                Some(Resource::Buffer | Resource::Image) => {
                    variable.qualifiers.keywords.retain(|&keyword| keyword != Keyword::ReadOnly);
                    continue;
                }
                _ => continue,
            };
            variable.qualifiers.keywords.retain(|keyword| !matches!(keyword, Keyword::ReadOnly | Keyword::WriteOnly));
            variable.qualifiers.add(access);
        }
    }
}

fn is_read_only(buffer: &Variable) -> bool {
    let mut members = buffer.block().into_iter().flat_map(|block| &block.members);
    buffer.qualifiers.has(Keyword::ReadOnly) || members.all(|member| member.qualifiers.has(Keyword::ReadOnly))
}

fn images_read(tree: &Tree) -> Vec<bool> {
    let mut read = vec![false; tree.globals.len()];
    tree.walk_expressions(&mut |expr| {
        if expr.op().is_some_and(|op| op != Op::ImageStore && op.info().effects != Effects::Fetch)
            && let Some(Kind::Global(global)) = expr.operands.first().map(|image| &image.root().kind)
        {
            read[*global] = true;
        }
    });
    read
}
