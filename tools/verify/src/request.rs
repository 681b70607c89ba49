//! What is asked, and what is answered.

use std::fmt;

use lunargoo_driver::{Emit, FloatMode, Options, Source, Stage, Translation};
use lunargoo_lang::InputRange;
use serde::{Deserialize, Serialize};

use crate::text::prepare;
use crate::{Picture, Precomputed};

/// A compilation unit, as a driver takes it.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Unit {
    suffix: String,
    pub text: String,
}

impl Unit {
    pub fn new(stage: Stage, text: impl Into<String>) -> Self {
        Self { suffix: stage.suffix().to_owned(), text: text.into() }
    }

    /// With the macros and the included files of `options` written into it.
    pub fn prepared(source: &Source, options: &Options) -> Self {
        Self::new(source.stage(), prepare::for_driver(source, options))
    }

    /// One for each stage that was translated to GLSL.
    pub fn all_of(translation: &Translation) -> Vec<Self> {
        translation
            .stages
            .iter()
            .filter_map(|output| Some(Self::new(output.stage(), output.text(Emit::Glsl)?)))
            .collect()
    }

    pub fn stage(&self) -> Stage {
        Stage::from_suffix(&self.suffix).expect("it was made from a stage")
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Settings {
    /// That of the first trial. Each further trial has the next.
    pub seed: u64,
    pub trials: u32,
    /// Uniforms that are not random, each with its scalars as `--set` lists them.
    pub fixed: Vec<(String, String)>,
    pub promise: Promise,
    /// Each seed also has trials with constants, zeros and extreme values.
    pub has_special_inputs: bool,
    pub wants_pictures: bool,
    /// How far a colour may move.
    pub tolerance: Option<f32>,
    pub ranges: Vec<InputRange>,
    /// For a stand-in: the start of a name in the original, and what the source has for it. They apply in turn.
    pub aliases: Vec<(String, String)>,
    pub precisions: Precisions,
    /// Uniforms that only the other side has.
    pub precomputed: Precomputed,
}

/// What has become of the other side's precisions, on its way to a text that the driver runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Precisions {
    Kept,
    /// A stand-in for ES has those of the operations, but may have raised the interface's.
    OfOperations,
    /// A stand-in for the desktop has none.
    Lost,
}

/// What the other side must keep of the original's results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Promise {
    /// Every bit, since GLSL defines them for any integers and ordinary floats.
    Exact,
    /// All but their rounding, whatever the inputs.
    Relaxed,
    /// All but their rounding, for ordinary floats.
    Fast,
}

impl From<FloatMode> for Promise {
    fn from(mode: FloatMode) -> Self {
        if mode == FloatMode::Fast { Self::Fast } else { Self::Relaxed }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            seed: 0,
            trials: 16,
            fixed: Vec::new(),
            promise: Promise::Relaxed,
            has_special_inputs: true,
            wants_pictures: false,
            tolerance: None,
            ranges: Vec::new(),
            aliases: Vec::new(),
            precisions: Precisions::Kept,
            precomputed: Precomputed::default(),
        }
    }
}

/// The units of each side make one shader, or one program that is run as a whole.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Request {
    pub original: Vec<Unit>,
    pub other: Vec<Unit>,
    pub settings: Settings,
}

/// One stage, for a Vulkan driver.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Code {
    /// Its compilation units, of which there is at least one.
    Glsl(Vec<Unit>),
    Spirv {
        suffix: String,
        words: Vec<u32>,
        /// It chooses among several entry points of the stage.
        entry: Option<String>,
    },
}

impl Code {
    pub fn stage(&self) -> Stage {
        match self {
            Self::Glsl(units) => units[0].stage(),
            Self::Spirv { suffix, .. } => Stage::from_suffix(suffix).expect("it was made from a stage"),
        }
    }
}

/// Each side has the same stages, in pipeline order.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct VulkanRequest {
    pub original: Vec<Code>,
    /// One or more forms of the other side. The worst verdict counts.
    pub others: Vec<Vec<Code>>,
    pub settings: Settings,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Verdict {
    Same,
    /// With the first difference.
    Different(String),
    /// With the details.
    Unjudged(Doubt, String),
}

/// Why there is no verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Doubt {
    /// Nothing can be run on this machine.
    NoDriver,
    /// The original cannot be run.
    Original,
    /// On Vulkan, the driver, glslang or the harness lacks something that the original needs.
    Unfit,
    /// The driver did not refuse the other, but it could not be run to its end.
    Other,
    /// Both ran and agreed, but the results show nothing.
    Blind,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Report {
    pub verdict: Verdict,
    /// What a verdict of "same" does not cover.
    pub notes: Vec<String>,
    /// Of the original, of the other and of their difference, if they were wanted and there are any.
    pub pictures: Option<[Picture; 3]>,
}

impl From<Verdict> for Report {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, notes: Vec::new(), pictures: None }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Same => f.write_str("same"),
            Self::Different(detail) => write!(f, "different: {detail}"),
            Self::Unjudged(_, detail) => write!(f, "could not judge: {detail}"),
        }
    }
}
