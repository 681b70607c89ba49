//! Draws with a [`Module`] for each stage on lavapipe.

use lunargoo_vulkan::{DescriptorType, Format, ImageViewType, PrimitiveTopology, Resource, Sampler, Texture, Work};

use super::pipelines::{self, Module};

/// Vertices, texels or pixels.
pub type Vectors = Vec<[f32; 4]>;

pub struct Inputs<'a> {
    /// For every attribute.
    pub positions: &'a [[f32; 4]],
    /// Of a square texture, for every sampler. It repeats, and is filtered.
    pub texels: &'a [[f32; 4]],
    /// For every uniform block, which must be no larger.
    pub uniforms: &'a [[f32; 4]],
    pub culls: bool,
}

/// Gives the rows in the order of memory, which is top first. Where nothing is drawn they hold zeros.
pub fn draw(modules: &[Module], topology: PrimitiveTopology, inputs: &Inputs<'_>) -> Vectors {
    let pipeline = pipelines::build(modules, topology, inputs.culls).unwrap();
    let Work::Drawing(how) = &pipeline.design().work else { panic!("it was built to draw") };
    let side = inputs.texels.len().isqrt() as u32;
    let texture = Texture {
        shape: ImageViewType::TYPE_2D,
        format: Format::FLOATS,
        extent: [side, side, 1],
        has_levels: false,
        is_multisampled: false,
        words: inputs.texels.iter().flat_map(|texel| texel.map(f32::to_bits)).collect(),
    };
    let resource = |kind| match kind {
        DescriptorType::UNIFORM_BUFFER => Resource::Buffer(0),
        _ => Resource::Texture(texture.clone(), Sampler { is_filtered: true, compares: false }),
    };
    let vertex = |position: &[f32; 4]| vec![position.map(f32::to_bits); how.attributes.len()];
    let given = lunargoo_vulkan::Inputs {
        buffers: vec![Vec::from_iter(inputs.uniforms.as_flattened().iter().flat_map(|it| it.to_le_bytes())).into()],
        resources: pipeline.design().descriptors.iter().map(|(&slot, own)| (slot, vec![resource(own.0)])).collect(),
        vertices: inputs.positions.iter().flat_map(vertex).collect(),
        counts: [inputs.positions.len() as u32, 1, 0],
        ..Default::default()
    };
    let drawn = pipeline.run(&given).expect("lavapipe draws it");
    drawn.colours[&0].as_chunks::<4>().0.iter().map(|pixel| pixel.map(f32::from_bits)).collect()
}
