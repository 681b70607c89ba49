//! Runs one side through its trials, and gathers all that it writes.

pub mod declare;
mod fixed;
mod inputs;
mod neighbours;
mod passes;
mod plan;
mod resources;
mod varyings;

use std::collections::BTreeMap;

pub use fixed::{Fixed, set_numbers};
pub use inputs::{inputs_at, listed, shown_input};
use lunargoo_gl::{self as gl, Gl, Numeric};
use lunargoo_lang::{Scalar, Type};
pub use neighbours::{PATCH, VERTICES};
pub use passes::{
    CLEAR, Colour, DEPTH, SIDE, SPRITE, cleared, colour_channel, corners, depth_results, tile_corners, tile_of,
};
pub use resources::{UNSIZED, texture_extent};
pub use varyings::{discarding_out_of_range, setting_outputs};

use crate::interface::Interface;
use crate::program::Program;
use crate::special::Hints;
use crate::trial::{self, Trial};

/// The values of one output after one trial.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    pub scalar: Scalar,
    /// The components of one item.
    pub width: usize,
    pub item: Item,
    pub words: Vec<u32>,
    /// What was there before the shader ran.
    pub before: Option<Vec<u32>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    Pixel,
    Vertex,
    /// Of a buffer.
    Element,
    Texel(gl::Format),
}

impl Item {
    pub fn is_in_memory(self) -> bool {
        matches!(self, Self::Element | Self::Texel(_))
    }
}

impl Channel {
    pub fn len(&self) -> usize {
        self.words.len() / gl::words_in(self.scalar)
    }

    pub fn get(&self, index: usize) -> f64 {
        trial::decode(self.scalar, &self.words, index)
    }

    pub fn was_written(&self, index: usize) -> bool {
        self.before.as_ref().is_none_or(|before| trial::decode(self.scalar, before, index) != self.get(index))
    }
}

/// By the name of the output in the original.
pub type Results = BTreeMap<String, Channel>;

#[derive(Default)]
pub struct Run {
    pub trials: BTreeMap<Trial, Results>,
    pub colours: Vec<Colour>,
    /// Where the driver has put each member of a block.
    pub layouts: BTreeMap<String, String>,
    /// What the uniforms held after linking.
    pub initial_values: BTreeMap<(String, usize), [f32; 16]>,
}

#[derive(Clone, Debug)]
pub enum Failure {
    /// The driver would not compile or link the shaders themselves.
    Refused(String),
    /// We could not feed them, or read what they write.
    Other(String),
}

impl From<gl::Error> for Failure {
    fn from(error: gl::Error) -> Self {
        Self::Other(gist(&error.to_string()))
    }
}

impl Failure {
    pub fn refused(error: &gl::Error) -> Self {
        Self::Refused(gist(&error.to_string()))
    }
}

/// The line of a log that is most likely to say what went wrong.
pub fn gist(log: &str) -> String {
    let mut lines = log.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.clone().find(|line| line.contains("error")).or(lines.next()).unwrap_or_default().chars().take(300).collect()
}

/// One side, and what it must share with the original.
#[derive(Clone, Copy)]
pub struct Subject<'s> {
    pub program: &'s Program,
    pub interface: &'s Interface,
    pub fixed: &'s Fixed,
    pub original: &'s Program,
    pub hints: &'s Hints,
    /// Its outputs are to be made `invariant`.
    pub is_steadied: bool,
    /// Those of the original, once it has run.
    pub colours: Option<&'s [Colour]>,
}

/// A program that is linked and ready for any trial.
pub struct Harness<'s> {
    gl: &'s Gl,
    subject: Subject<'s>,
    passes: Vec<passes::Pass<'s>>,
}

impl<'s> Harness<'s> {
    pub fn new(gl: &'s Gl, subject: Subject<'s>) -> Result<Self, Failure> {
        Ok(Self { gl, subject, passes: plan::plan(gl, subject)? })
    }

    pub fn trial(&self, trial: Trial) -> Result<Results, Failure> {
        let mut results = Results::new();
        for pass in &self.passes {
            results.extend(self.gl.scope(|| pass.run(self.gl, self.subject, trial))?);
        }
        Ok(results)
    }

    pub fn run(&self, trials: &[Trial]) -> Result<Run, Failure> {
        let resources = || self.passes.iter().map(|pass| &pass.resources);
        let initial_values = resources().flat_map(|resources| resources.values(self.gl)).collect();
        let layouts = resources().flat_map(resources::Resources::layouts).collect();
        let colours = self.passes.iter().flat_map(|pass| pass.colours()).cloned().collect();
        let trials = trials.iter().map(|&trial| Ok((trial, self.trial(trial)?))).collect::<Result<_, Failure>>()?;
        Ok(Run { trials, colours, layouts, initial_values })
    }
}

/// `None` for a type that OpenGL itself cannot pass.
pub fn numeric(ty: &Type) -> Option<Numeric> {
    let (scalar, columns, rows) = match *ty {
        Type::Vector(scalar, lanes) => (scalar, 1, lanes),
        Type::Matrix { scalar, columns, rows } => (scalar, columns, rows),
        _ => return None,
    };
    let is_passed = scalar.bits() == 32 || matches!(scalar, Scalar::Double | Scalar::Bool);
    is_passed.then_some(Numeric { scalar, columns: columns as usize, rows: rows as usize })
}

/// `count` words out of every `stride`, from `first` on.
pub fn columns(table: &[u32], stride: usize, first: usize, count: usize) -> Vec<u32> {
    if count == stride {
        return table.to_owned();
    }
    let mut picked = Vec::new();
    table.chunks_exact(stride).for_each(|row| picked.extend_from_slice(&row[first..first + count]));
    picked
}
