//! Respells what drivers take in words that glslang does not.

use lunargoo_core::interface::Stage;

use super::Edits;
use crate::dialect::Dialect;
use crate::tokens::Unit;

pub fn respell(unit: &Unit, dialect: &Dialect, stage: Stage, edits: &mut Edits) {
    for index in 0..unit.code.len() {
        match (unit.text(index), unit.text(index + 1)) {
            ("unsigned", "int") if dialect.has_gpu_shader4 => {
                edits.replace(index, "");
                edits.replace(index + 1, "uint");
            }
            ("varying", "in" | "out") if dialect.has_gpu_shader4 => edits.replace(index, ""),
            // glslang takes it for an input.
            ("varying", _) if !matches!(stage, Stage::Vertex | Stage::Fragment) && !unit.version.is_es() => {
                edits.replace(index, "out");
            }
            _ => {}
        }
    }
}
