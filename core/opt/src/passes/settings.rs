//! What the user can ask of the middle end.

use strum::{EnumIter, EnumString, IntoEnumIterator, IntoStaticStr};

use crate::analysis::cost::Gpu;

/// How hard to optimise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Level {
    /// `-O0`: not at all. Every function is kept.
    None,
    /// `-O1`: cheap clean-ups only.
    Basic,
    /// `-O2`: for the fastest shader.
    #[default]
    Speed,
    /// `-Os`: for the shortest text.
    Size,
}

/// How far float arithmetic may be rewritten. `precise` and `invariant` stop all of it. Each mode allows all that the
/// one before it does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum FloatMode {
    /// The same bits as written, once constant expressions are folded.
    Strict,
    /// A result may move by a few units in its last place, and only where nothing can magnify that.
    #[default]
    Relaxed,
    /// All of the algebra of real numbers. The picture may change.
    Fast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Optimisation {
    Adce,
    Bits,
    Coalesce,
    CrossStage,
    Divisions,
    Factor,
    Flatten,
    Geometry,
    Gvn,
    Hoist,
    Identities,
    Inline,
    LoopSums,
    Matrices,
    MatrixChains,
    Merge,
    MoveUp,
    MoveUpFragile,
    Narrow,
    Powers,
    Ranges,
    Reassociate,
    Sink,
    Unroll,
}

impl Optimisation {
    /// All its rewrites can change the picture, so it is off unless the user asks for it.
    fn is_opt_in(self) -> bool {
        matches!(self, Self::MatrixChains | Self::LoopSums | Self::MoveUpFragile)
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::iter().map(Into::into)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub level: Level,
    pub float: FloatMode,
    /// Those that the user named.
    pub gpus: Vec<Gpu>,
    /// Work at the draw's rate may become new uniforms.
    pub precomputes: bool,
    /// How far a colour may move.
    pub tolerance: Option<f32>,
    /// The last that matches a name counts.
    pub ranges: Vec<lunargoo_lang::InputRange>,
    /// Turned on or off against the level's own choice. The last word counts.
    pub overrides: Vec<(Optimisation, bool)>,
    /// Bottom IR is to have no arithmetic on vectors or matrices.
    pub scalarize: bool,
    /// Operations that the back end lacks.
    pub decomposed: Vec<lunargoo_lang::Op>,
    /// Each `discard` is to come as early as it may.
    pub hoists_discards: bool,
    /// The most that a branch may cost and still become a select, where the back end says.
    pub flatten_limit: Option<u32>,
}

impl Settings {
    /// What drivers do by themselves, and so is no gain of ours. They leave work in its loop and before its branch.
    pub fn of_any_driver() -> Self {
        use Optimisation::*;
        let overrides = [Bits, Flatten, Inline, Narrow, Powers, Ranges, Unroll].map(|name| (name, true)).into();
        Self { level: Level::Basic, overrides, ..Self::default() }
    }

    /// A shader that says how its floats round gets no other result than it wrote, and keeps its work to itself.
    pub(crate) fn under_float_controls(&self) -> Self {
        Self { float: FloatMode::Strict, precomputes: false, tolerance: None, ..self.clone() }
    }

    /// Those on which nothing may get dearer.
    pub fn gpus(&self) -> impl Iterator<Item = Gpu> + Clone {
        Gpu::all().filter(|gpu| self.gpus.is_empty() || self.gpus.contains(gpu))
    }

    pub fn wants(&self, optimisation: Optimisation) -> bool {
        use Optimisation::*;
        let by_level = match self.level {
            Level::None => return false,
            Level::Basic => matches!(optimisation, Adce | Coalesce | CrossStage | Gvn | Identities),
            Level::Size => !matches!(optimisation, Unroll | Hoist | LoopSums | MoveUp | MoveUpFragile | Sink),
            Level::Speed => true,
        };
        let by_default = by_level && (!optimisation.is_opt_in() || self.float == FloatMode::Fast);
        self.overrides.iter().rfind(|(named, _)| *named == optimisation).map_or(by_default, |&(_, wanted)| wanted)
    }

    /// Whether those rewrites of one name may run that treat floats as real numbers.
    pub(crate) fn allows_unsafe(&self, optimisation: Optimisation) -> bool {
        let least = if optimisation.is_opt_in() { FloatMode::Relaxed } else { FloatMode::Fast };
        self.float >= least && self.wants(optimisation)
    }

    /// Ranges go by the names of the inputs, and would say nothing true of new ones.
    pub(crate) fn moves_up(&self) -> bool {
        self.wants(Optimisation::MoveUp) && self.float != FloatMode::Strict && self.tolerance.is_none()
    }

    /// Whether each position is computed as it is written, as if it were `invariant`.
    pub(super) fn has_invariant_positions(&self) -> bool {
        self.level != Level::None && self.float != FloatMode::Fast && !self.allows_unsafe(Optimisation::MatrixChains)
    }
}
