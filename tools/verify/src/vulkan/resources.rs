//! The descriptors, push constants and shader records of the original: what they are given, and what is read back.

use std::collections::BTreeMap;

use lunargoo_gl::{self as gl, Numeric, Shape};
use lunargoo_lang::Scalar;
use lunargoo_vulkan::{
    DescriptorType as Kind, Format, ImageViewType as View, Inputs, Outputs, Resource, Sampler, Scene, Slot, Texture,
};
use spirv::{Capability, Decoration, Dim, ImageFormat, StorageClass, Word};

use super::handles::Uses;
use super::hints::Draw;
use super::memory::{Block, Field, Planner, widened};
use super::module::{Image, Module, Type, Variable};
use super::{Trouble, unfit};
use crate::Settings;
use crate::bounds::Bounds;
use crate::run::{Channel, Item, Results, columns, texture_extent};

/// The elements of an array of descriptors that has no length.
const UNSIZED: usize = 8;

/// What a module says of a descriptor.
#[derive(Clone, Debug, PartialEq)]
pub struct Declared {
    pub slot: Slot,
    pub kind: Kind,
    /// 0 if it is an array with no length.
    pub count: usize,
    pub image: Option<Image>,
    pub attachment: Option<u32>,
}

pub struct Descriptor {
    pub declared: Declared,
    /// Of each element.
    pub names: Vec<String>,
    /// The number of each element's buffer.
    buffers: Vec<usize>,
    compares: bool,
    is_unfiltered: bool,
}

#[derive(Default)]
pub struct Resources {
    pub descriptors: BTreeMap<Slot, Descriptor>,
    /// Several stages may each declare their own part.
    pushed: Vec<Block>,
    records: Vec<Block>,
    buffers: Vec<Block>,
    /// What the driver must have, though a module need not say so.
    pub needs: Vec<Capability>,
    /// An index that is out of range would reach memory that is not the shader's.
    pub is_unguarded: bool,
}

/// `None` if it is no descriptor. It also gives the type of one element.
pub fn declared(module: &Module, variable: Variable) -> Result<Option<(Declared, Word)>, Trouble> {
    use StorageClass::{StorageBuffer, Uniform, UniformConstant};
    if ![Uniform, UniformConstant, StorageBuffer].contains(&variable.class) {
        return Ok(None);
    }
    let (ty, count) = match module.ty(variable.ty) {
        Type::Array(element, Some(length)) => (element, length),
        _ => (variable.ty, 1),
    };
    let (number, name) = (|decoration| module.decoration((variable.id, None), decoration), name_of(module, variable));
    let is_buffer = variable.class == StorageBuffer || module.decoration((ty, None), Decoration::BufferBlock).is_some();
    let (kind, image) = match module.ty(ty) {
        Type::Struct(_) if is_buffer => (Kind::STORAGE_BUFFER, None),
        Type::Struct(_) if variable.class == Uniform => (Kind::UNIFORM_BUFFER, None),
        Type::Sampler => (Kind::SAMPLER, None),
        Type::Scene => (Kind::ACCELERATION_STRUCTURE_KHR, None),
        Type::Combined(image) if image.dim != Dim::DimBuffer => (Kind::COMBINED_IMAGE_SAMPLER, Some(image)),
        Type::Image(image) | Type::Combined(image) => match (image.dim, image.is_storage) {
            (Dim::DimSubpassData, _) => (Kind::INPUT_ATTACHMENT, Some(image)),
            (Dim::DimBuffer, true) => (Kind::STORAGE_TEXEL_BUFFER, Some(image)),
            (Dim::DimBuffer, false) => (Kind::UNIFORM_TEXEL_BUFFER, Some(image)),
            (_, true) => (Kind::STORAGE_IMAGE, Some(image)),
            (_, false) => (Kind::SAMPLED_IMAGE, Some(image)),
        },
        _ => return unfit(format!("`{name}` has a type that cannot be given a value")),
    };
    let Some(slot) = number(Decoration::DescriptorSet).zip(number(Decoration::Binding)) else {
        return unfit(format!("`{name}` has no set or no binding"));
    };
    // Only a storage image is held to its format.
    let image =
        image.map(|own| Image { format: if own.is_storage { own.format } else { ImageFormat::Unknown }, ..own });
    Ok(Some((Declared { slot, kind, count, image, attachment: number(Decoration::InputAttachmentIndex) }, ty)))
}

pub fn name_of(module: &Module, variable: Variable) -> String {
    let number = |decoration| module.decoration((variable.id, None), decoration);
    let name = module.name((variable.id, None)).or(module.name((variable.ty, None)));
    name.map(str::to_owned).unwrap_or_else(|| {
        match number(Decoration::DescriptorSet).zip(number(Decoration::Binding)) {
            Some((set, binding)) => format!("set{set}_binding{binding}"),
            None => format!("{:?}", variable.class),
        }
    })
}

/// What a user may call it by. The first is for reports.
fn roots(module: &Module, variable: Variable, ty: Word) -> Vec<String> {
    let anonymous = module.is_anonymous(variable.id).then(String::new);
    anonymous.into_iter().chain([name_of(module, variable)]).chain(module.name((ty, None)).map(str::to_owned)).collect()
}

impl Resources {
    /// All that `original` uses, and what it only declares where `is_wanted` says so of the slot.
    pub fn of(
        original: &[Module],
        is_wanted: impl Fn(Slot) -> bool,
        settings: &Settings,
        bounds: &mut Bounds,
    ) -> Result<Self, Trouble> {
        let (mut all, mut planner) = (Self::default(), Planner::new(settings, bounds));
        for module in original {
            let uses = Uses::of(module);
            all.is_unguarded |= module.has_capability(Capability::PhysicalStorageBufferAddresses);
            // Where variables share a slot, one that is used decides.
            let (used, unused): (Vec<_>, Vec<_>) = module.variables().partition(|variable| module.is_used(variable.id));
            for variable in used.into_iter().chain(unused) {
                let blocks = match variable.class {
                    StorageClass::PushConstant => &mut all.pushed,
                    StorageClass::ShaderRecordBufferKHR => &mut all.records,
                    _ => {
                        match (declared(module, variable), module.is_used(variable.id)) {
                            (Ok(Some(own)), true) => all.add(module, variable, own, &uses, &mut planner)?,
                            (Ok(Some(own)), false)
                                if is_wanted(own.0.slot) && !all.descriptors.contains_key(&own.0.slot) =>
                            {
                                all.add(module, variable, own, &uses, &mut planner)?;
                            }
                            (Err(trouble), true) => return Err(trouble),
                            _ => {}
                        }
                        continue;
                    }
                };
                // Those that are used are filled last.
                blocks.insert(0, planner.block(module, variable.ty, &roots(module, variable, variable.ty), false)?);
            }
        }
        Ok(Self { buffers: planner.buffers, ..all })
    }

    fn add(
        &mut self,
        module: &Module,
        variable: Variable,
        (declared, ty): (Declared, Word),
        uses: &Uses,
        planner: &mut Planner<'_>,
    ) -> Result<(), Trouble> {
        let (name, is_array) = (name_of(module, variable), ty != variable.ty);
        if declared.image.is_some_and(|image| {
            format_of(image, false).is_none() || (image.is_multisampled && image.dim == Dim::DimSubpassData)
        }) {
            return unfit(format!("`{name}` is an image of a kind that cannot be filled"));
        }
        if is_array && uses.indexed.contains(&variable.id) {
            self.is_unguarded = true;
            self.needs.push(match declared.kind {
                Kind::UNIFORM_BUFFER => Capability::UniformBufferArrayDynamicIndexing,
                Kind::STORAGE_BUFFER => Capability::StorageBufferArrayDynamicIndexing,
                Kind::STORAGE_IMAGE | Kind::STORAGE_TEXEL_BUFFER => Capability::StorageImageArrayDynamicIndexing,
                _ => Capability::SampledImageArrayDynamicIndexing,
            });
        }
        let (compares, is_unfiltered) = (uses.compared.contains(&variable.id), uses.unfiltered.contains(&variable.id));
        if let Some(known) = self.descriptors.get_mut(&declared.slot) {
            (known.compares, known.is_unfiltered) = (known.compares || compares, known.is_unfiltered || is_unfiltered);
            return known
                .merge(&declared)
                .map_or_else(|| unfit(format!("`{name}` shares its binding with another kind")), Ok);
        }
        let index = |element| if is_array { format!("[{element}]") } else { String::new() };
        let count = if declared.count == 0 { UNSIZED } else { declared.count };
        let (mut names, mut buffers) = (Vec::new(), Vec::new());
        for element in 0..count {
            let mut roots = roots(module, variable, ty);
            roots.iter_mut().for_each(|root| *root += &index(element));
            // A name may stand for two things in two stages.
            if self.descriptors.values().any(|known| !roots[0].is_empty() && known.names.contains(&roots[0])) {
                roots.insert(0, format!("{name}_at_{}_{}{}", declared.slot.0, declared.slot.1, index(element)));
            }
            if matches!(declared.kind, Kind::UNIFORM_BUFFER | Kind::STORAGE_BUFFER) {
                let block = planner.block(module, ty, &roots, declared.kind == Kind::STORAGE_BUFFER)?;
                buffers.push(planner.buffers.len());
                planner.buffers.push(block);
            } else {
                planner.bounds.add(&planner.settings.ranges, &roots, &roots[0], None);
            }
            names.push(roots.swap_remove(0));
        }
        self.descriptors.insert(declared.slot, Descriptor { declared, names, buffers, compares, is_unfiltered });
        Ok(())
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.pushed.iter().chain(&self.records).chain(&self.buffers).flat_map(|block| &block.fields)
    }

    /// Whether the trials have anything to choose.
    pub fn has_inputs(&self) -> bool {
        self.fields().any(|field| !field.is_set()) || self.descriptors.values().any(|own| own.buffers.is_empty())
    }

    pub fn pushed_bytes(&self) -> usize {
        self.pushed.iter().map(|block| block.bytes.next_multiple_of(4)).max().unwrap_or(0)
    }

    pub fn layout(&self) -> BTreeMap<Slot, (Kind, u32)> {
        self.descriptors.iter().map(|(&slot, own)| (slot, (own.declared.kind, own.names.len() as u32))).collect()
    }

    pub fn attachments(&self) -> BTreeMap<u32, (Slot, usize, Format)> {
        let each = self.descriptors.values().filter_map(|Descriptor { declared, names, .. }| {
            let (first, format) = (declared.attachment?, format_of(declared.image?, false)?);
            Some((first..).zip(0..names.len()).map(move |(index, element)| (index, (declared.slot, element, format))))
        });
        each.flatten().collect()
    }

    pub fn inputs(&self, draw: Draw<'_>, scene: Scene) -> Inputs {
        let resources = |own: &Descriptor| (0..own.names.len()).map(|at| own.resource(at, draw, scene)).collect();
        Inputs {
            buffers: self.buffers.iter().map(|block| block.filled(draw)).collect(),
            resources: self.descriptors.iter().map(|(&slot, own)| (slot, resources(own))).collect(),
            pushed: Block::overlaid(&self.pushed, draw),
            record: Block::overlaid(&self.records, draw),
            ..Inputs::default()
        }
    }

    /// What the shaders have done to buffers and images.
    pub fn side_effects(&self, inputs: &Inputs, outputs: &Outputs) -> Results {
        let blocks = self.buffers.iter().zip(&inputs.buffers).zip(&outputs.buffers).filter(|all| all.0.0.is_writable);
        let mut results: Results = blocks.flat_map(|((block, was), is)| block.channels(&was.bytes, is)).collect();
        for (&(slot, element), after) in &outputs.images {
            let (own, resource) = (&self.descriptors[&slot], &inputs.resources[&slot][element]);
            let (Some(image), Resource::Texture(texture, _)) = (own.declared.image, resource) else { continue };
            let format = gl::Format::of(image.format).unwrap_or(gl::Format::widest(widened(image.scalar)));
            let [words, before] =
                [after, &texture.format.held(&texture.words)].map(|all| columns(all, 4, 0, format.channels()));
            let (scalar, width, before) = (format.scalar, format.channels(), Some(before));
            results.insert(
                own.names[element].clone(),
                Channel { scalar, width, item: Item::Texel(format), words, before },
            );
        }
        results
    }
}

impl Descriptor {
    /// With another variable at its slot. A texture and a sampler there are the two halves of one descriptor.
    fn merge(&mut self, other: &Declared) -> Option<()> {
        let is_half = |kind| matches!(kind, Kind::SAMPLER | Kind::SAMPLED_IMAGE | Kind::COMBINED_IMAGE_SAMPLER);
        let own = &mut self.declared;
        if own.kind != other.kind {
            own.kind = (is_half(own.kind) && is_half(other.kind)).then_some(Kind::COMBINED_IMAGE_SAMPLER)?;
        }
        own.image = own.image.or(other.image);
        (other.image.is_none_or(|image| Some(image) == own.image) && other.count <= self.names.len()).then_some(())
    }

    fn resource(&self, element: usize, draw: Draw<'_>, scene: Scene) -> Resource {
        let sampler = Sampler { is_filtered: !self.is_unfiltered, compares: self.compares };
        let Some(image) = self.declared.image else {
            return match self.declared.kind {
                Kind::SAMPLER => Resource::Sampler(sampler),
                Kind::ACCELERATION_STRUCTURE_KHR => Resource::Scene(scene),
                _ => Resource::Buffer(self.buffers[element]),
            };
        };
        let (shape, like) = match (image.dim, image.is_arrayed) {
            (Dim::Dim1D, false) => (View::TYPE_1D, Shape::Line),
            (Dim::Dim1D, true) => (View::TYPE_1D_ARRAY, Shape::LineArray),
            (Dim::Dim3D, _) => (View::TYPE_3D, Shape::Volume),
            (Dim::DimCube, false) => (View::CUBE, Shape::Cube),
            (Dim::DimCube, true) => (View::CUBE_ARRAY, Shape::CubeArray),
            (Dim::DimBuffer, _) => (View::TYPE_1D, Shape::Buffer),
            (_, false) => (View::TYPE_2D, Shape::Flat),
            (_, true) => (View::TYPE_2D_ARRAY, Shape::FlatArray),
        };
        let mut texture = Texture {
            shape,
            format: format_of(image, self.compares).expect("it was checked"),
            extent: texture_extent(like, image.is_storage).map(u32::from),
            has_levels: !image.is_storage && !image.is_multisampled && like != Shape::Buffer,
            is_multisampled: image.is_multisampled,
            words: Vec::new(),
        };
        let stream = draw.stream(&self.names[element], Numeric::vector(image.scalar, 4));
        texture.words = stream.texels(texture.word_count(), self.compares);
        let is_filtered = sampler.is_filtered && !stream.needs_nearest_texel();
        Resource::Texture(texture, Sampler { is_filtered, ..sampler })
    }
}

/// Four channels of 32 bits.
pub fn widest(scalar: Scalar) -> Format {
    match widened(scalar) {
        Scalar::Int => Format::INTS,
        Scalar::Uint => Format::UINTS,
        _ => Format::FLOATS,
    }
}

fn format_of(image: Image, compares: bool) -> Option<Format> {
    match image.format {
        _ if image.scalar.bits() > 32 => None,
        _ if compares => Some(Format::DEPTH),
        ImageFormat::Unknown => Some(widest(image.scalar)),
        format => Format::of(format),
    }
}
