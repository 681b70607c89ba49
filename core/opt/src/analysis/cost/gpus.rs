//! What each family of GPUs pays, in its judge's units. `docs/internals/costs.md` says how the prices are fitted.

use strum::{EnumCount, EnumIter, IntoEnumIterator, IntoStaticStr};

use super::units::{Unit, Units};

/// A family of GPUs to optimise for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumCount, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Gpu {
    /// Qualcomm's.
    Adreno,
    /// Arm's.
    Mali,
    /// Apple's.
    Apple,
    /// AMD's Radeons, which also stand for other desktop GPUs.
    Amd,
}

/// The fields from `plain` on are the prices of the [`Unit`]s of those names.
#[derive(Clone, Copy)]
pub struct Model {
    /// The driver runs work at the draw's rate once, before the shader.
    pub has_preamble: bool,
    /// A vertex shader's position is computed once more, to sort triangles into tiles.
    pub repeats_position: bool,
    /// A sum, a product or a read gives its result at the other width for free, if all its uses want that.
    pub folds_conversions: bool,
    /// How much of a side is taken to be skipped, where invocations may disagree on the branch.
    pub skipped: f32,
    /// Arithmetic at 16 bits, over the same at 32.
    pub half: f32,
    /// What one more vector of varyings costs, however short it is.
    pub further_varying: f32,
    pub plain: f32,
    pub choice: f32,
    pub slow: f32,
    pub whole: f32,
    pub conversion: f32,
    pub uniform: f32,
    pub varying: f32,
    pub attribute: f32,
    pub output: f32,
    pub lookup: f32,
    pub memory: f32,
    pub branch: f32,
    pub start: f32,
}

/// In the order of [`Gpu`].
#[rustfmt::skip]
const MODELS: [Model; Gpu::COUNT] = [
    Model {
        has_preamble: true, repeats_position: true, folds_conversions: true,
        skipped: 0.0, half: 0.5, further_varying: 0.0,
        plain: 0.97, choice: 0.95, slow: 4.52, whole: 1.33, conversion: 1.00, uniform: 0.00, varying: 1.00,
        attribute: 0.28, output: 0.44, lookup: 7.45, memory: 8.15, branch: 6.62, start: 0.00,
    },
    Model {
        has_preamble: false, repeats_position: true, folds_conversions: false,
        skipped: 0.0, half: 0.6, further_varying: 0.0,
        plain: 0.95, choice: 2.07, slow: 6.94, whole: 0.60, conversion: 0.77, uniform: 0.15, varying: 1.00,
        attribute: 4.55, output: 1.83, lookup: 11.78, memory: 10.16, branch: 13.54, start: 0.00,
    },
    Model {
        has_preamble: true, repeats_position: false, folds_conversions: false,
        skipped: 0.0, half: 1.0, further_varying: 3.0,
        plain: 0.97, choice: 1.21, slow: 3.59, whole: 1.40, conversion: 0.00, uniform: 0.00, varying: 1.00,
        attribute: 2.23, output: 0.77, lookup: 9.93, memory: 9.00, branch: 5.35, start: 0.00,
    },
    Model {
        has_preamble: false, repeats_position: false, folds_conversions: false,
        skipped: 0.25, half: 1.0, further_varying: 0.0,
        plain: 1.80, choice: 1.27, slow: 2.18, whole: 1.06, conversion: 0.00, uniform: 0.19, varying: 4.06,
        attribute: 0.00, output: 0.00, lookup: 0.28, memory: 2.33, branch: 8.00, start: 2.02,
    },
];

impl Gpu {
    /// Every family that has a model.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        Self::iter()
    }

    #[doc(hidden)]
    pub fn model(self) -> &'static Model {
        &MODELS[self as usize]
    }
}

impl Model {
    pub fn price(&self, units: Units) -> f32 {
        Unit::iter().zip(units.0).map(|(unit, count)| count * self.price_of(unit)).sum()
    }

    pub fn price_of(&self, unit: Unit) -> f32 {
        match unit {
            Unit::Plain => self.plain,
            Unit::Choice => self.choice,
            Unit::Slow => self.slow,
            Unit::Whole => self.whole,
            Unit::Conversion => self.conversion,
            Unit::Uniform => self.uniform,
            Unit::Varying => self.varying,
            Unit::Attribute => self.attribute,
            Unit::Output => self.output,
            Unit::Lookup => self.lookup,
            Unit::Memory => self.memory,
            Unit::Branch => self.branch,
            Unit::Start => self.start,
        }
    }

    /// How much of a side of a branch is taken to be skipped. A draw takes one side of a branch on uniforms.
    pub fn skips(&self, is_uniform: bool) -> f32 {
        if is_uniform { 0.5 } else { self.skipped }
    }
}
