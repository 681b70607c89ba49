//! Each push constant becomes a uniform of its own, since each stage may declare another part of them.

use super::{Origin, Origins};
use crate::layout::Rules;
use crate::retarget::needs::Needs;
use crate::retarget::{Remap, blocks};
use crate::structure::Program;

pub(super) fn make_uniforms(program: &mut Program, origins: &mut Origins, needs: &mut Needs<'_>) {
    for index in 0..program.globals.len() {
        let variable = program.globals[index].variable.clone();
        let is_pushed = variable.storage.is_interface() && variable.qualifiers.layout("push_constant").is_some();
        let Some(block) = variable.block().filter(|_| is_pushed) else { continue };
        let places = Rules::of_block(&variable).members(block);
        for ((global, member), placed) in blocks::split(program, index, needs).zip(&block.members).zip(places) {
            origins.insert(global, Origin::PushConstant { offset: placed.offset });
            needs.remaps.push(Remap::PushConstant {
                name: program.globals[global].variable.name.clone(),
                from: format!("{}.{}", block.name(), member.name),
                offset: placed.offset,
            });
        }
    }
}
