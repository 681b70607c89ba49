//! What to run, and what came of it. All data is in 32-bit words, whatever its type.

use crate::{Api, Binding, Format, Shape, Stage, Texels};

#[derive(Clone, Debug)]
pub struct Job {
    pub api: Api,
    pub shaders: Vec<(Stage, String)>,
    /// Each is a `vec4` or an array of them.
    pub uniforms: Vec<(String, Vec<[f32; 4]>)>,
    pub buffers: Vec<Buffer>,
    pub textures: Vec<Texture>,
    pub work: Work,
}

impl Job {
    /// A job with no inputs yet.
    pub fn new(api: Api, shaders: Vec<(Stage, String)>, work: Work) -> Self {
        Self { api, shaders, uniforms: Vec::new(), buffers: Vec::new(), textures: Vec::new(), work }
    }
}

#[derive(Clone, Debug)]
pub enum Work {
    /// This many work groups, in a row.
    Dispatch(u32),
    Draw(Draw),
}

/// Triangles, drawn to square `RGBA32F` targets and a depth buffer whose test always passes.
#[derive(Clone, Debug)]
pub struct Draw {
    /// The attribute `position`, three to a triangle.
    pub positions: Vec<[f32; 4]>,
    pub size: u16,
    /// The colour that each target starts with.
    pub targets: Vec<[f32; 4]>,
    /// Zero for a target that is not multisampled. Others are resolved before they are read.
    pub samples: u8,
}

impl Draw {
    /// One triangle that covers all of one black target.
    pub fn covering(size: u16) -> Self {
        let positions = vec![[-1.0, -1.0, 0.0, 1.0], [3.0, -1.0, 0.0, 1.0], [-1.0, 3.0, 0.0, 1.0]];
        Self { positions, size, targets: vec![[0.0; 4]], samples: 0 }
    }
}

#[derive(Clone, Debug)]
pub struct Buffer {
    /// With more than one, the blocks alias.
    pub bindings: Vec<Binding>,
    pub words: Vec<u32>,
}

impl Buffer {
    pub fn storage(binding: u32, words: Vec<u32>) -> Self {
        Self { bindings: vec![Binding::Storage(binding)], words }
    }
}

#[derive(Clone, Debug)]
pub struct Texture {
    pub usage: Usage,
    pub shape: Shape,
    pub format: Format,
    /// The length of each side of the first level.
    pub size: u16,
    /// Level after level, each with all its layers.
    pub words: Vec<u32>,
}

#[derive(Clone, Debug)]
pub enum Usage {
    /// For the sampler of this name. It repeats, and is filtered if its format allows.
    Sampler(String),
    /// For these image units.
    Image(Vec<u32>),
}

impl Texture {
    /// Only samplers have more than one level.
    pub(crate) fn texels(&self) -> Texels {
        let (shape, side) = (self.shape, self.size);
        let extent = match shape {
            Shape::Line | Shape::Buffer => [side, 1, 1],
            Shape::LineArray => [side, 1, 3],
            Shape::Flat | Shape::Rectangle | Shape::Multisample => [side, side, 1],
            Shape::FlatArray | Shape::MultisampleArray => [side, side, 3],
            Shape::Volume => [side, side, side],
            Shape::Cube => [side, side, 6],
            Shape::CubeArray => [side, side, 12],
        };
        Texels { shape, format: self.format, extent, has_levels: matches!(self.usage, Usage::Sampler(_)) }
    }

    /// How long [`Self::words`] must be.
    pub fn word_count(&self) -> usize {
        self.texels().word_count()
    }
}

/// All that a job could have written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// One for each of the job's buffers.
    pub buffers: Vec<Vec<u32>>,
    /// One for each texture that was used as an image.
    pub images: Vec<Vec<u32>>,
    /// One for each target of a draw, bottom row first.
    pub colours: Vec<Vec<u32>>,
    /// Empty unless there was a draw.
    pub depth: Vec<u32>,
}
