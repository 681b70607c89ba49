//! What a pipeline is built from, what it is given, and what it gives.

use std::collections::BTreeMap;

use ash::vk::{self, DescriptorType, ImageViewType, PrimitiveTopology};
use spirv::ExecutionModel;

use crate::{Format, HitGroup, Scene};

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no Vulkan driver: {0}")]
    NoDriver(String),
    #[error("the Vulkan driver lacks {0}")]
    Lacks(String),
    #[error("it would not build the pipeline ({0:?})")]
    Refused(vk::Result),
    #[error("a call of Vulkan failed ({0:?})")]
    Call(#[from] vk::Result),
    #[error("set {}, binding {} is not given what it takes", .0.0, .0.1)]
    Unbound(Slot),
}

/// A set and a binding.
pub type Slot = (u32, u32);

#[derive(Clone, Debug)]
pub struct Shader {
    pub model: ExecutionModel,
    pub words: Vec<u32>,
    pub entry: String,
}

#[derive(Clone)]
pub struct Design {
    pub shaders: Vec<Shader>,
    /// Each with its count. Every stage sees them all.
    pub descriptors: BTreeMap<Slot, (DescriptorType, u32)>,
    pub pushed_bytes: usize,
    /// The bytes of specialisation constants, by their ids.
    pub constants: BTreeMap<u32, Vec<u8>>,
    pub work: Work,
}

#[derive(Clone)]
pub enum Work {
    Compute,
    Drawing(Drawing),
    Rays(Rays),
}

/// Counter-clockwise is the front. With no fragment shader, nothing is rasterised.
#[derive(Clone, Default)]
pub struct Drawing {
    pub topology: PrimitiveTopology,
    pub patch_vertices: u32,
    /// By location. Each has four words in a vertex, in this order.
    pub attributes: BTreeMap<u32, Format>,
    /// By location, each with what it is cleared to. They have four words to a pixel.
    pub colours: BTreeMap<u32, (Format, [u32; 4])>,
    /// The descriptor and the element of it that each input attachment is, by its index.
    pub attachments: BTreeMap<u32, (Slot, usize, Format)>,
    /// Of the targets, in pixels.
    pub side: u32,
    /// The nearest fragment wins, and depths out of range are clipped. Otherwise the last wins, and they are clamped.
    pub hides_surfaces: bool,
    pub culls: bool,
    /// The room for transform feedback into buffer 0, if there is to be any.
    pub captured_bytes: usize,
}

/// The shader binding table. Each number is that of a shader in the [`Design`], and `None` runs nothing.
#[derive(Clone, Default)]
pub struct Rays {
    pub generation: usize,
    pub misses: Vec<Option<usize>>,
    pub hits: Vec<HitGroup>,
    pub callables: Vec<Option<usize>>,
}

#[derive(Clone, Default)]
pub struct Memory {
    pub bytes: Vec<u8>,
    /// The offsets at which addresses go, each with the number of its buffer in [`Inputs::buffers`].
    pub addresses: Vec<(usize, usize)>,
}

#[derive(Clone)]
pub struct Texture {
    pub shape: ImageViewType,
    pub format: Format,
    /// The last is the depth of a volume, or else the layers.
    pub extent: [u32; 3],
    pub has_levels: bool,
    /// It then has four samples, and each layer has one colour.
    pub is_multisampled: bool,
    /// Four words to a texel, level after level.
    pub words: Vec<u32>,
}

/// It repeats.
#[derive(Clone, Copy, Default)]
pub struct Sampler {
    pub is_filtered: bool,
    pub compares: bool,
}

/// One element of a descriptor.
#[derive(Clone)]
pub enum Resource {
    /// With its number in [`Inputs::buffers`].
    Buffer(usize),
    /// For an image or a texel buffer of any kind. Only a combined image and sampler heeds the sampler.
    Texture(Texture, Sampler),
    Sampler(Sampler),
    Scene(Scene),
}

#[derive(Clone, Default)]
pub struct Inputs {
    pub buffers: Vec<Memory>,
    pub resources: BTreeMap<Slot, Vec<Resource>>,
    pub pushed: Memory,
    /// What follows the handle in every record of the shader binding table.
    pub record: Memory,
    pub vertices: Vec<[u32; 4]>,
    /// The work groups or the rays. For a vertex shader: the vertices, the instances and the first instance.
    pub counts: [u32; 3],
}

#[derive(Default)]
pub struct Outputs {
    /// What [`Inputs::buffers`] hold now.
    pub buffers: Vec<Vec<u8>>,
    /// The texels of storage images and storage texel buffers, by descriptor and element.
    pub images: BTreeMap<(Slot, usize), Vec<u32>>,
    /// By location, with the top row first.
    pub colours: BTreeMap<u32, Vec<u32>>,
    /// They are cleared to 1.
    pub depths: Vec<u32>,
    pub captured: Vec<u32>,
}

impl From<Vec<u8>> for Memory {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes, addresses: Vec::new() }
    }
}

impl Texture {
    /// The extent of each level.
    pub(crate) fn levels(&self) -> impl Iterator<Item = [u32; 3]> {
        let ([width, height, depth], is_volume) = (self.extent, self.shape == ImageViewType::TYPE_3D);
        let count = if self.has_levels { width.max(height).ilog2() + 1 } else { 1 };
        (0..count).map(move |level| {
            [width >> level, height >> level, if is_volume { depth >> level } else { depth }].map(|side| side.max(1))
        })
    }

    /// How many [`Self::words`] it takes.
    pub fn word_count(&self) -> usize {
        self.levels().map(|extent| 4 * extent.iter().product::<u32>() as usize).sum()
    }
}
