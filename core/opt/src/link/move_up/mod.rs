//! Moves work from the fragment shader to the vertex shader, which runs far less often.
//!
//! Interpolation is a sum with weights that add up to 1, so it commutes with any affine function:
//!
//! ```text
//! colour = vec4(dot(normal, light) * 0.5 + 0.5);        colour = vec4(gla_Moved0);
//! ```
//!
//! Needs: the vertex shader comes straight before the fragment shader.
//! Leaves: dead code, and varyings that nothing reads any more, for the passes that follow.

mod choose;
mod movable;
mod room;
mod send;
mod uniforms;

use lunargoo_gla::Shader;
use lunargoo_lang::{Stage, Target};

use super::interfaces::Boundary;
use crate::analysis::cost::Gpu;
use crate::analysis::fragile::Needs;

pub struct Settings {
    /// Each must gain.
    pub gpus: Vec<Gpu>,
    /// The user accepts that the picture may change.
    pub moves_fragile: bool,
    /// The form of each stage's new uniforms, and the room for them, were settled from those that it has now.
    pub precomputes: bool,
}

/// The two stages, and what was asked of them.
struct Pair<'s> {
    vertex: &'s Shader,
    fragment: &'s Shader,
    /// The vertex shader's.
    target: &'s Target,
    settings: &'s Settings,
}

/// `needs` gives those of the later stage.
pub fn run<'s>(
    boundary: &Boundary<'s>,
    [(vertex, target), (fragment, _)]: [(&'s Shader, &'s Target); 2],
    needs: impl FnOnce() -> Needs,
    settings: &'s Settings,
) -> bool {
    let (early, late) = (&vertex.header, &fragment.header);
    let is_alike = early.version == late.version && early.ceiling >= late.ceiling && early.is_vulkan == late.is_vulkan;
    if (early.stage, late.stage) != (Stage::Vertex, Stage::Fragment) || !is_alike || early.invariant_all {
        return false;
    }
    let pair = Pair { vertex, fragment, target, settings };
    let (movable, places) = (movable::Movable::find(&pair, boundary, &needs()), room::free_places(&pair));
    let chosen = choose::results(&pair, &movable, places.len());
    send::run(&pair, &movable, &chosen, &places);
    !chosen.is_empty()
}
