//! Respells what drivers take in words that glslang does not.

use lunargoo_lang::{Op, Stage};

use super::Edits;
use crate::dialect::{Dialect, OLD_LOOKUPS};
use crate::tokens::Unit;

pub fn respell(unit: &Unit, dialect: &Dialect, stage: Stage, edits: &mut Edits) {
    // glslang takes it for an input.
    let is_varying_out = !matches!(stage, Stage::Vertex | Stage::Fragment) && !unit.version.is_es();
    if !(dialect.has_gpu_shader4 || dialect.has_old_lookups || is_varying_out) {
        return;
    }
    for index in 0..unit.code.len() {
        match (unit.text(index), unit.text(index + 1)) {
            ("unsigned", "int") if dialect.has_gpu_shader4 => {
                edits.replace(index, "");
                edits.replace(index + 1, "uint");
            }
            ("varying", "in" | "out") if dialect.has_gpu_shader4 => edits.replace(index, ""),
            (name, "(") if dialect.has_old_lookups && OLD_LOOKUPS.contains(&name) => {
                edits.replace(index, Op::named(name).info().name);
            }
            ("varying", _) if is_varying_out => edits.replace(index, "out"),
            _ => {}
        }
    }
}
