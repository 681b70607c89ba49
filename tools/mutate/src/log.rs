//! The stored form of a sequence of steps.
//!
//! Users keep logs, so every later release must read version 1. A kind of step may be added, but the fields and the
//! meaning of one that exists may not change, nor may the names in `names.rs`.

use lunargoo_driver::Source;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::Step;

const VERSION: u64 = 1;

/// The steps that lead from one shader to a mutant of it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Log {
    version: u64,
    shader: Fingerprint,
    /// Only a note of where the steps came from.
    seed: u64,
    /// Any of them may be dropped.
    pub steps: Vec<Step>,
}

/// Of a module or of the decoded text, so that neither line ends nor the file's name and encoding matter.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Fingerprint {
    stage: String,
    bytes: u64,
    crc32: u32,
}

impl Fingerprint {
    fn of(source: &Source) -> Self {
        let bytes = source.bytes();
        Self { stage: source.stage().suffix().to_owned(), bytes: bytes.len() as u64, crc32: crc32fast::hash(bytes) }
    }
}

/// Why a log cannot be replayed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LogError {
    #[error("the log is damaged: {0}")]
    Damaged(String),
    #[error("the log has version {0}, and this release reads only version {VERSION}")]
    Version(u64),
    #[error("the log does not fit the shader: it was made for a .{0} shader")]
    OtherStage(String),
    #[error("the log does not fit the shader: it was made for other source text")]
    OtherText,
    #[error(
        "the log does not fit the shader: step {step} names `{name}`, which the shader does not have; \
         give the options and included files that the log was made with"
    )]
    Missing { step: String, name: String },
}

impl Log {
    pub(crate) fn new(source: &Source, seed: u64) -> Self {
        Self { version: VERSION, shader: Fingerprint::of(source), seed, steps: Vec::new() }
    }

    /// A log for the same shader.
    pub fn with_steps(&self, steps: Vec<Step>) -> Self {
        Self { version: self.version, shader: self.shader.clone(), seed: self.seed, steps }
    }

    pub fn from_json(text: &str) -> Result<Self, LogError> {
        /// Read first, so that a later format is not called damaged.
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        let text = text.trim_start_matches('\u{FEFF}');
        let damaged = |cause: serde_json::Error| LogError::Damaged(cause.to_string());
        match serde_json::from_str::<Versioned>(text).map_err(damaged)?.version {
            VERSION => serde_json::from_str(text).map_err(damaged),
            other => Err(LogError::Version(other)),
        }
    }

    /// One step to a line, so that logs can be edited and compared.
    pub fn to_json(&self) -> String {
        fn json(value: &impl Serialize) -> String {
            serde_json::to_string(value).expect("a log is plain data")
        }
        let steps: Vec<String> = self.steps.iter().map(|step| format!("\n    {}", json(step))).collect();
        let (Self { version, seed, .. }, shader, steps) = (self, json(&self.shader), steps.join(","));
        format!(
            "{{\n  \"version\": {version},\n  \"shader\": {shader},\n  \"seed\": {seed},\n  \"steps\": [{steps}\n  ]\n}}\n"
        )
    }

    /// All that can be checked before the shader is compiled.
    pub(crate) fn check(&self, source: &Source) -> Result<(), LogError> {
        let mut taken = FxHashSet::default();
        for step in &self.steps {
            let flaw = step.flaw().or_else(|| (!taken.insert(step.fresh())).then_some("another step has its name"));
            if let Some(flaw) = flaw {
                return Err(LogError::Damaged(format!("step {:?}: {flaw}", step.fresh())));
            }
        }
        let given = Fingerprint::of(source);
        if given.stage != self.shader.stage {
            return Err(LogError::OtherStage(self.shader.stage.clone()));
        }
        if given == self.shader { Ok(()) } else { Err(LogError::OtherText) }
    }
}
