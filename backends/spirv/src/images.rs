//! Reads of textures, and reads, writes and queries of images.

use lunargoo_lang::ops::spirv::{Form, Level, Lookup, SPARSE_LOOKUPS};
use lunargoo_lang::{Image, LayoutName, Op as Operation, Scalar, Stage, Type, Usage};
use lunargoo_tree::Expr;
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, ImageOperands, Op, StorageClass, Word};

use crate::Writer;
use crate::instructions::Value;
use crate::memory_model::Coherence;
use crate::module::ids;
use crate::places::Place;
use crate::types::Stored;

pub fn image_of(ty: &Type) -> Option<Image> {
    ty.image().filter(|image| !ty.is_aggregate() && !image.is_external())
}

/// A loaded sampler, texture or image.
pub struct Resource {
    pub value: Value,
    stored: Stored,
    coherence: Coherence,
}

/// The optional operands, each under its bit, and in the order of the bits.
fn optional_operands(mut given: Vec<(ImageOperands, Word)>) -> Vec<Operand> {
    given.sort_by_key(|operand| operand.0.bits());
    let mask = given.iter().map(|operand| operand.0).reduce(ImageOperands::union);
    mask.map(Operand::ImageOperands).into_iter().chain(ids(given.iter().map(|operand| operand.1))).collect()
}

/// The `Op::Combine` that `expr` is, and whether it is marked as non-uniform.
fn combination(expr: &Expr) -> Option<(&Expr, bool)> {
    match expr.op()? {
        Operation::NonUniform => Some((combination(&expr.operands[0])?.0, true)),
        op => (op == Operation::Combine).then_some((expr, false)),
    }
}

/// Which operand of a sparse look-up gets the texel.
pub fn sparse_texel(call: &Expr) -> Option<usize> {
    if call.op()? == Operation::SparseImageLoad {
        return Some(call.operands.len() - 1);
    }
    let Form::Lookup(lookup @ Lookup { is_sparse: true, .. }) = call.op()?.info().spirv.form else { return None };
    let image = image_of(&call.operands[0].ty)?;
    let has_reference = image.is_shadow && (lookup.level == Level::Gather || image.coordinates() == 4);
    let of_level = match lookup.level {
        Level::Implicit | Level::Gather => 0,
        Level::Explicit => 1,
        Level::Fetch => usize::from(image.has_levels() || image.is_multisampled),
        Level::Gradients => 2,
    };
    Some(2 + of_level + [has_reference, lookup.offsets > 0, lookup.is_clamped].map(usize::from).iter().sum::<usize>())
}

impl Writer<'_> {
    pub fn resource(&mut self, expr: &Expr) -> Resource {
        let Some((combine, is_non_uniform)) = combination(expr) else {
            let place = self.handle(expr);
            return Resource { value: self.load(&place), stored: place.stored, coherence: place.coherence };
        };
        if expr.ty.image().is_some_and(|image| !self.holds_sampler(image)) {
            return self.resource(&combine.operands[0]);
        }
        let [texture, sampler] = [0, 1].map(|index| self.resource(&combine.operands[index]).value);
        // It has the texture's type even if it compares depths. It must be in the block that uses it, so is not shared.
        let image = self.plain(&texture.ty);
        let ty = self.module.share(Op::TypeSampledImage, None, ids([image]));
        let id = self.emit(Op::SampledImage, ty, false, ids([texture.id, sampler.id]));
        if is_non_uniform {
            self.module.require(Capability::SampledImageArrayNonUniformIndexing);
            self.module.mark_non_uniform(id);
        }
        Resource {
            value: Value { id, ty: expr.ty.clone(), ..texture },
            stored: Stored::Plain,
            coherence: Coherence::default(),
        }
    }

    /// Without any sampler.
    fn bare_image(&mut self, expr: &Expr, image: Image) -> Word {
        if let Some((combine, is_non_uniform)) = combination(expr) {
            let id = self.resource(&combine.operands[0]).value.id;
            if is_non_uniform {
                self.module.mark_non_uniform(id);
            }
            return id;
        }
        let Resource { value, stored, .. } = self.resource(expr);
        if !self.holds_sampler(image) {
            return value.id;
        }
        let ty = self.image_type(image, stored);
        self.reuse(Op::Image, ty, false, ids([value.id]))
    }

    /// Requires what it takes to index an array of resources at run time.
    pub fn allow_indexing(&mut self, array: &Place, is_non_uniform: bool) {
        use Capability::*;
        use lunargoo_lang::Dim::DimBuffer;
        let choices = match (array.ty.innermost(), image_of(array.ty.innermost())) {
            _ if !self.is_vulkan => return,
            (Type::Opaque(handle), _) if handle.is_for_rays() => return,
            (_, Some(Image { usage: Usage::Subpass, .. })) => {
                [InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing]
            }
            (_, Some(Image { usage: Usage::Storage, dim: DimBuffer, .. })) => {
                [StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing]
            }
            (_, Some(Image { usage: Usage::Storage, .. })) => {
                [StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing]
            }
            (_, Some(Image { dim: DimBuffer, .. })) => {
                [UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing]
            }
            (Type::Opaque(_), _) => [SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing],
            (Type::Struct(fields), _)
                if fields.is_block && array.class == StorageClass::Uniform && !array.is_buffer =>
            {
                [UniformBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing]
            }
            (Type::Struct(fields), _)
                if fields.is_block && matches!(array.class, StorageClass::Uniform | StorageClass::StorageBuffer) =>
            {
                [StorageBufferArrayDynamicIndexing, StorageBufferArrayNonUniformIndexing]
            }
            _ => return,
        };
        self.module.require(choices[usize::from(is_non_uniform)]);
    }

    fn has_derivatives(&self) -> bool {
        let groups = LayoutName::DerivativeGroupQuadsNv..=LayoutName::DerivativeGroupLinearKhr;
        self.tree.header.stage == Stage::Fragment || self.stage_entries().any(|(_, entry)| groups.contains(&entry.name))
    }

    pub fn lookup(&mut self, lookup: Lookup, expr: &Expr, is_relaxed: bool) -> Option<Value> {
        let image = image_of(&expr.operands[0].ty)?;
        let (texel, mut inputs) = (sparse_texel(expr), expr.operands.clone());
        let texel = texel.filter(|&at| at < inputs.len()).map(|at| inputs.remove(at));
        let mut arguments = self.expressions(&inputs[1..]).into_iter();
        let mut coordinates = arguments.next()?;
        let (count, lanes) = (image.coordinates(), coordinates.ty.lanes());
        let reference = match lookup.level {
            _ if !image.is_shadow => None,
            level if level == Level::Gather || count == 4 => Some(arguments.next()?.id),
            _ => Some(self.part(&coordinates, count.max(2)).id),
        };
        // The divisor is GLSL's last lane, and in SPIR-V follows the coordinates.
        if lookup.is_projective {
            let order: Vec<u32> = (0..count).chain([lanes - 1]).collect();
            coordinates = self.swizzle(&coordinates, &order, coordinates.is_relaxed);
        }

        let mut optional = Vec::new();
        match lookup.level {
            Level::Explicit => optional.push((ImageOperands::LOD, arguments.next()?.id)),
            Level::Fetch if image.has_levels() => optional.push((ImageOperands::LOD, arguments.next()?.id)),
            Level::Fetch if image.is_multisampled => optional.push((ImageOperands::SAMPLE, arguments.next()?.id)),
            Level::Gradients => {
                optional.extend(arguments.by_ref().take(2).map(|slope| (ImageOperands::GRAD, slope.id)))
            }
            Level::Implicit if !self.has_derivatives() => {
                optional.push((ImageOperands::LOD, self.splat_constant(&Type::FLOAT, 0)));
            }
            _ => {}
        }
        let is_explicit = !optional.is_empty();
        if lookup.offsets > 0 {
            let offset = arguments.next()?.id;
            let kind = match (self.module.constants.contains_key(&offset), lookup.offsets) {
                (true, 1) => ImageOperands::CONST_OFFSET,
                (true, _) => ImageOperands::CONST_OFFSETS,
                (false, 1) if lookup.level == Level::Gather || !self.is_vulkan => ImageOperands::OFFSET,
                (false, _) => return None,
            };
            optional.push((kind, offset));
        }
        if lookup.is_clamped {
            // A stage with no derivatives states a level, and SPIR-V cannot clamp that.
            let least = arguments.next().filter(|_| lookup.level == Level::Gradients || !is_explicit)?;
            optional.push((ImageOperands::MIN_LOD, least.id));
        }
        let mut extra = reference;
        if lookup.level == Level::Gather && reference.is_none() {
            extra = Some(arguments.next().map_or_else(|| self.index(0), |component| component.id));
        } else if lookup.level == Level::Implicit && !is_explicit {
            optional.extend(arguments.next().map(|bias| (ImageOperands::BIAS, bias.id)));
        }
        let gives_one = image.is_shadow && lookup.level != Level::Gather;
        if arguments.next().is_some() || texel.as_ref().unwrap_or(expr).ty.is_scalar() != gives_one {
            return None;
        }

        let opcode = match (lookup.level, lookup.is_projective, image.is_shadow, is_explicit) {
            (Level::Fetch, ..) => Op::ImageFetch,
            (Level::Gather, _, false, _) => Op::ImageGather,
            (Level::Gather, _, true, _) => Op::ImageDrefGather,
            (_, false, false, false) => Op::ImageSampleImplicitLod,
            (_, false, false, true) => Op::ImageSampleExplicitLod,
            (_, false, true, false) => Op::ImageSampleDrefImplicitLod,
            (_, false, true, true) => Op::ImageSampleDrefExplicitLod,
            (_, true, false, false) => Op::ImageSampleProjImplicitLod,
            (_, true, false, true) => Op::ImageSampleProjExplicitLod,
            (_, true, true, false) => Op::ImageSampleProjDrefImplicitLod,
            (_, true, true, true) => Op::ImageSampleProjDrefExplicitLod,
        };
        let source = match lookup.level {
            Level::Fetch => self.bare_image(&expr.operands[0], image),
            _ => self.resource(&expr.operands[0]).value.id,
        };
        let operands = [ids([source, coordinates.id].into_iter().chain(extra)), optional_operands(optional)].concat();
        let Some(texel) = texel else { return Some(self.observe(opcode, &expr.ty, is_relaxed, operands)) };
        let sparse = SPARSE_LOOKUPS.iter().find(|row| row.0 == opcode)?.1;
        Some(self.read_sparsely(sparse, &expr.ty, &texel, operands))
    }

    /// Writes `texel`, and gives the code of residency.
    fn read_sparsely(&mut self, opcode: Op, code: &Type, texel: &Expr, operands: Vec<Operand>) -> Value {
        let both = self.observe(opcode, &Type::Tuple([code.clone(), texel.ty.clone()].into()), false, operands);
        let value = self.part(&both, 1);
        self.assign(texel, &value);
        self.part(&both, 0)
    }

    pub fn image_operation(&mut self, op: Operation, expr: &Expr, is_relaxed: bool) -> Option<Value> {
        let (handle, ty) = (expr.operands.first()?, &expr.ty);
        let image = image_of(&handle.ty)?;
        let (inputs, texel) = expr.operands.split_at(sparse_texel(expr).unwrap_or(expr.operands.len()));
        let mut arguments: Vec<Word> = self.expressions(&inputs[1..]).iter().map(|value| value.id).collect();
        let opcode = match op {
            Operation::TextureQueryLod => {
                arguments.insert(0, self.resource(handle).value.id);
                return Some(self.observe(Op::ImageQueryLod, ty, is_relaxed, ids(arguments)));
            }
            Operation::TextureSize if image.has_levels() => Op::ImageQuerySizeLod,
            Operation::TextureSize | Operation::ImageSize => Op::ImageQuerySize,
            Operation::TextureQueryLevels => Op::ImageQueryLevels,
            Operation::TextureSamples | Operation::ImageSamples => Op::ImageQuerySamples,
            Operation::ImageLoad | Operation::SparseImageLoad | Operation::SubpassLoad => Op::ImageRead,
            Operation::ImageStore => Op::ImageWrite,
            _ => return None,
        };
        if !matches!(opcode, Op::ImageRead | Op::ImageWrite) {
            arguments.insert(0, self.bare_image(handle, image));
            return Some(self.compute(opcode, ty, is_relaxed, ids(arguments)));
        }

        let Resource { value, stored, coherence } = self.resource(handle);
        if op == Operation::SubpassLoad {
            arguments.insert(0, self.splat_constant(&Type::Vector(Scalar::Int, 2), 0));
        } else if stored == Stored::Plain {
            self.module.require(match opcode {
                Op::ImageRead => Capability::StorageImageReadWithoutFormat,
                _ => Capability::StorageImageWriteWithoutFormat,
            });
        }
        let sample = image.is_multisampled.then(|| Operand::IdRef(arguments.remove(1)));
        let (mut bits, scope) = self.texel_access(coherence, op == Operation::ImageStore);
        bits.set(ImageOperands::SAMPLE, sample.is_some());
        let optional =
            (!bits.is_empty()).then_some(Operand::ImageOperands(bits)).into_iter().chain(sample).chain(scope);
        let operands = [ids([value.id]), ids(arguments), optional.collect()].concat();
        if let [texel] = texel {
            return Some(self.read_sparsely(Op::ImageSparseRead, ty, texel, operands));
        }
        Some(if opcode == Op::ImageWrite {
            self.act(opcode, operands)
        } else {
            self.observe(opcode, ty, is_relaxed, operands)
        })
    }
}
