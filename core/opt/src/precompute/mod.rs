//! `--precompute`: work that depends only on uniforms becomes new uniforms, which the application computes.
//!
//! | Step | Finds |
//! | --- | --- |
//! | `magnified` | the values whose last bits can show, and so must stay the GPU's own |
//! | `hosted` | all that the host may compute; `steps`, `inputs`, `scalars` and `choices` write it lane by lane |
//! | `divisors` | more of that, by taking reciprocals out of divisions as drivers do |
//! | `candidates` | the values that the rest of the shader reads, and what moving each would save |
//! | `places` | which of them there is room for, and in which lanes of which new uniform |
//!
//! Needs: IR that has been simplified, so that loops are unrolled and dead work is gone.
//! Guarantees: whether exact arithmetic moves depends on that arithmetic alone, so two shaders agree on a position.

mod candidates;
mod choices;
mod divisors;
mod hosted;
mod inputs;
mod magnified;
mod places;
mod scalars;
mod steps;

use hosted::Hosted;
use lunargoo_gla::{Builder, Shader, Value};
use lunargoo_lang::{Diagnostic, Qualifiers};
use lunargoo_precomputation::{Precomputation, Writer};
pub(crate) use magnified::Magnified;
use places::Places;
use steps::Steps;

use crate::passes::{FloatMode, Settings};

/// Where the new uniforms of one stage go, and what became of them.
pub struct Request {
    /// Their names are this and a number.
    pub stem: String,
    /// The name and the layout of a new block for them, unless they are loose.
    pub block: Option<(String, Qualifiers)>,
    /// How many vectors they may take.
    pub room: u32,
    /// Those of other settings are declared too, so that all settings lay them out alike.
    pub declares_all: bool,
    /// Integers reach the shader with all their bits.
    pub takes_integers: bool,
    /// It may have outputs already, for other settings of the same shader's macros.
    pub work: Precomputation,
    pub warning: Option<Diagnostic>,
}

/// `magnified_outputs` are those whose last bits can show in a later stage. Returns whether it changed the shader, which
/// then has dead code.
pub(crate) fn run(shader: &Shader, settings: &Settings, magnified_outputs: &[Value], request: &mut Request) -> bool {
    let b = Builder::new(shader);
    let magnified = Magnified::find(shader, magnified_outputs, settings.float == FloatMode::Strict);
    let mut hosted = Hosted::find(Steps::new(&b, Writer::new(request.work.clone())), &magnified, request.room > 0);
    let mut candidates = candidates::find(&hosted, &magnified, settings);
    candidates.retain(|candidate| request.takes_integers || !candidate.ty.is_integer());

    let room = request.room.saturating_sub(if request.declares_all { places::size(&request.work) } else { 0 });
    let mut places = Places::new(room);
    let (mut chosen, others): (Vec<_>, Vec<_>) = candidates.into_iter().partition(|candidate| candidate.is_exact);
    // All or none, so that the shader agrees either with others that are precomputed or with those that are not.
    if let Some(left) = chosen.iter().find(|candidate| !places.add(candidate)) {
        let message = "there is no room for the uniforms that would replace this work, so it stays; a shader that has \
                       room may compute a position or an `invariant` value with other last bits";
        request.warning = Some(Diagnostic::warning(left.value.span(), message));
        (places, chosen) = (Places::new(room), Vec::new());
    }
    chosen.extend(others.into_iter().filter(|candidate| places.add(candidate)));

    let declared = places.declare(&b, &mut hosted.steps.writer, request);
    for candidate in &chosen {
        let read = declared.read(candidate, &hosted.steps.writer);
        candidate.uses.iter().for_each(|&(user, index)| user.set_operand(index, read));
    }
    request.work = hosted.steps.writer.finish();
    !chosen.is_empty() || hosted.has_split
}
