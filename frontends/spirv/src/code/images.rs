//! Handles, storage images and queries.

use lunargoo_gla::Typed;
use lunargoo_lang::{Handle, Image, Keyword, Literal, Op, Scalar, Type, Usage};
use rspirv::spirv::{Dim, ImageOperands, Op as S};

use super::{Item, Lowering, Operand};
use crate::binary::{Id, Instruction};
use crate::declare::can_compare;
use crate::problem::{Result, ensure, refuse};

/// The optional operands of an image instruction.
#[derive(Default)]
pub struct Extras {
    pub bias: Option<Id>,
    pub level: Option<Id>,
    pub gradients: Option<[Id; 2]>,
    pub offset: Option<Id>,
    pub offsets: Option<Id>,
    pub sample: Option<Id>,
    pub least_level: Option<Id>,
    /// Whether a texel of fewer bits is widened as a signed number, if that is stated.
    is_signed: Option<bool>,
}

impl Extras {
    /// `words` starts with their mask.
    pub fn read(words: &[u32]) -> Result<Self> {
        use ImageOperands as I;
        let mut extras = Self::default();
        let Some((&mask, rest)) = words.split_first() else { return Ok(extras) };
        let Some(mask) = I::from_bits(mask) else { refuse!("there are no image operands {mask:#x}") };
        let mut rest = rest.iter().copied();
        for operand in mask.iter() {
            let mut next = || rest.next().map_or_else(|| refuse!("an image operand is missing"), Ok);
            match operand {
                I::BIAS => extras.bias = Some(next()?),
                I::LOD => extras.level = Some(next()?),
                I::GRAD => extras.gradients = Some([next()?, next()?]),
                I::CONST_OFFSET | I::OFFSET => extras.offset = Some(next()?),
                I::CONST_OFFSETS | I::OFFSETS => extras.offsets = Some(next()?),
                I::SAMPLE => extras.sample = Some(next()?),
                I::MAKE_TEXEL_AVAILABLE | I::MAKE_TEXEL_VISIBLE => _ = next()?,
                I::MIN_LOD => extras.least_level = Some(next()?),
                I::SIGN_EXTEND | I::ZERO_EXTEND => extras.is_signed = Some(operand == I::SIGN_EXTEND),
                // The qualifiers of the image's variable say the rest, other than a hint for the cache.
                _ => {}
            }
        }
        Ok(extras)
    }

    /// In GLSL the type of the image decides how its texels are widened.
    pub fn check_sign(&self, image: Image) -> Result<()> {
        let fits = self.is_signed.is_none_or(|is_signed| is_signed == image.scalar.is_signed());
        ensure!(fits, "GLSL cannot reach the texels of a `{image}` with the other signedness");
        Ok(())
    }
}

/// The lanes of a gradient or an offset.
pub fn axes(image: Image) -> u32 {
    image.coordinates() - u32::from(image.is_arrayed)
}

impl<'c> Lowering<'c> {
    pub fn sampled_image(&mut self, i: &Instruction) -> Result<Item<'c>> {
        let (module, [texture, sampler]) = (self.unit.module, i.words()?);
        ensure!(
            self.is_sampled_form(i.ty, module.type_id(texture)?)?,
            "a sampled image has another type than its image"
        );
        module.expect(module.type_id(sampler)?, S::TypeSampler)?;
        let (texture, image) = self.handle(texture)?;
        ensure!(image.usage == Usage::Texture, "a `{image}` cannot be given a sampler");
        Ok(Item::Separate(texture, self.value(sampler)?))
    }

    /// The two may differ in whether they hold depths.
    fn is_sampled_form(&self, sampled: Id, image: Id) -> Result<bool> {
        let inside = self.unit.module.expect(sampled, S::TypeSampledImage)?.word(0)?;
        Ok(self.unit.image(self.unit.module.expect(image, S::TypeImage)?.id)? == self.unit.image(inside)?)
    }

    /// Any kind of image, and what its type says.
    pub fn handle(&mut self, id: Id) -> Result<(Operand<'c>, Image)> {
        self.handle_for(id, None)
    }

    /// `compares` says whether a sampler must compare, if that matters.
    pub fn handle_for(&mut self, id: Id, compares: Option<bool>) -> Result<(Operand<'c>, Image)> {
        let declared = self.unit.image(self.unit.module.type_id(id)?)?;
        let operand = match self.item(id)? {
            Item::Separate(texture, sampler) => {
                let image = Image { is_shadow: compares.unwrap_or(declared.is_shadow), ..declared };
                let ty = Type::Opaque(Handle::Image(image));
                let mut value = self.b.opaque_op(Op::Combine, &ty, &[texture.typed(), sampler.typed()]);
                // GLSL does not carry it from the index through the constructor.
                if self.unit.uses.non_uniform.contains(&id) {
                    value = self.b.opaque_op(Op::NonUniform, &ty, &[Typed::new(value, ty.clone())]);
                }
                Operand { value, ty, ..texture }
            }
            _ => self.value(id)?,
        };
        let Type::Opaque(name) = &operand.ty else { refuse!("%{id} is a `{}`, where an image is needed", operand.ty) };
        // The source may have a kind that SPIR-V lacks, such as `samplerExternalOES`.
        let own = operand.ty.image().filter(|image| !image.is_external());
        let Some(image) = own.or(self.unit.source.and(Some(Image { usage: Usage::Combined, ..declared }))) else {
            refuse!("%{id} is a `{name}`, where an image is needed")
        };
        if let Some(compares) = compares {
            ensure!(image.usage == Usage::Combined, "a `{image}` is sampled with no sampler");
            ensure!(
                image.is_shadow == compares,
                "one sampler is used both with and without comparison, which GLSL cannot say"
            );
        }
        ensure!(!image.is_shadow || can_compare(image), "GLSL has no `{image}`");
        Ok((operand, image))
    }

    /// The same for an instruction that GLSL has for a bare texture only by an extension.
    pub fn handle_without_sampler(&mut self, id: Id) -> Result<(Operand<'c>, Image)> {
        let (operand, image) = self.handle(id)?;
        if image.usage == Usage::Texture {
            self.unit.need(&["GL_EXT_samplerless_texture_functions"]);
        }
        Ok((operand, image))
    }

    /// The first `count` lanes of a vector that may have more, as `float` or `int`.
    pub fn leading(&mut self, id: Id, count: u32, scalar: Scalar) -> Result<Operand<'c>> {
        let operand = self.value(id)?;
        self.leading_of(operand, count, scalar)
    }

    pub fn leading_of(&self, operand: Operand<'c>, count: u32, scalar: Scalar) -> Result<Operand<'c>> {
        let wanted = Type::Vector(scalar, count);
        let fits = matches!(operand.ty, Type::Vector(own, lanes) if lanes >= count && own != Scalar::Bool && own.is_float() == scalar.is_float());
        ensure!(fits, "an operand is a `{}`, where a `{wanted}` is needed", operand.ty);
        let lanes = self.lanes(&operand, &(0..count).collect::<Vec<_>>());
        Ok(self.convert(&lanes, &wanted, lanes.precision.or(self.ceiling())))
    }

    /// What GLSL's function gives, as the type that the instruction declares.
    pub fn as_declared(&self, result: Operand<'c>, i: &Instruction) -> Result<Operand<'c>> {
        let Type::Vector(scalar, lanes) = self.unit.ty(i.ty)? else { refuse!("the result is no scalar or vector") };
        self.leading_of(result, lanes, scalar)
    }

    /// The image, the coordinates and any sample.
    fn texel(
        &mut self,
        (handle, image): (Operand<'c>, Image),
        coordinates: Id,
        sample: Option<Id>,
    ) -> Result<Vec<Operand<'c>>> {
        let mut operands = vec![handle];
        if image.usage != Usage::Subpass {
            ensure!(image.usage == Usage::Storage, "a `{image}` is no storage image");
            // The faces of all the cubes in an array are counted as one.
            operands.push(self.leading(coordinates, image.coordinates().min(3), Scalar::Int)?);
        }
        if image.is_multisampled {
            let Some(sample) = sample else { refuse!("a `{image}` needs the number of a sample") };
            operands.push(self.leading(sample, 1, Scalar::Int)?);
        }
        Ok(operands)
    }

    pub fn texel_pointer(&mut self, i: &Instruction) -> Result<Item<'c>> {
        let [pointer, coordinates, sample] = i.words()?;
        let place = self.pointer(pointer)?;
        let (image, handle) = (self.unit.image(place.pointee)?, self.read(&place)?);
        ensure!(image.usage == Usage::Storage, "a `{image}` is no storage image");
        let has = |keyword| self.variable_of(&place).is_some_and(|variable| variable.qualifiers.has(keyword));
        let loads_plainly = has(Keyword::ReadOnly) || (image.scalar.is_float() && has(Keyword::Volatile));
        Ok(Item::Texel { operands: self.texel((handle, image), coordinates, Some(sample))?, loads_plainly })
    }

    pub fn image_access(&mut self, i: &Instruction) -> Result<Option<Operand<'c>>> {
        let module = self.unit.module;
        if i.op == S::Image {
            let fits = self.is_sampled_form(module.type_id(i.word(0)?)?, i.ty)?;
            ensure!(fits, "an image has another type than its sampled image");
            return match self.item(i.word(0)?)? {
                Item::Separate(texture, _) => Ok(Some(texture)),
                _ => self.value(i.word(0)?).map(Some),
            };
        }
        let extras = Extras::read(i.from(if i.op == S::ImageWrite { 3 } else { 2 })?)?;
        ensure!(extras.level.or(extras.offset).is_none(), "a level or an offset for a storage image is not supported");
        let (handle, image) = self.handle(i.word(0)?)?;
        extras.check_sign(image)?;
        let (mut operands, ty) =
            (self.texel((handle, image), i.word(1)?, extras.sample)?, Type::Vector(image.scalar, 4));
        if i.op == S::ImageSparseRead {
            let has_form = image.usage == Usage::Storage && !matches!(image.dim, Dim::Dim1D | Dim::DimBuffer);
            ensure!(has_form, "GLSL has no sparse read of a `{image}`");
            return self.sparse(i, Op::SparseImageLoad, &operands, ty, false).map(Some);
        }
        if i.op == S::ImageRead {
            let op = if image.usage == Usage::Subpass { Op::SubpassLoad } else { Op::ImageLoad };
            let result = self.on_handle(op, &operands, &ty);
            return self.as_declared(result, i).map(Some);
        }
        ensure!(image.usage == Usage::Storage, "a `{image}` cannot be written");
        let given = self.value(i.word(2)?)?;
        let given = self.leading_of(given.clone(), given.ty.lanes(), image.scalar)?;
        let rest = (given.ty.lanes()..4).map(|_| self.number(&ty.part(0), Literal::Int(0)));
        operands.push(self.join(&[given.clone()].into_iter().chain(rest).collect::<Vec<_>>(), given.precision));
        self.on_handle(Op::ImageStore, &operands, &Type::Void);
        Ok(None)
    }

    pub fn image_query(&mut self, i: &Instruction) -> Result<Operand<'c>> {
        let (handle, image) = self.handle_without_sampler(i.word(0)?)?;
        let (is_storage, mut operands) = (image.usage == Usage::Storage, vec![handle]);
        let (op, ty) = match i.op {
            S::ImageQueryLod if image.usage == Usage::Combined && image.has_levels() => {
                operands.push(self.leading(i.word(1)?, axes(image), Scalar::Float)?);
                (Op::TextureQueryLod, Type::FLOAT.with_lanes(2))
            }
            S::ImageQueryLevels if image.has_levels() => (Op::TextureQueryLevels, Type::INT),
            S::ImageQuerySamples if image.is_multisampled && image.usage != Usage::Subpass => {
                (if is_storage { Op::ImageSamples } else { Op::TextureSamples }, Type::INT)
            }
            S::ImageQuerySize | S::ImageQuerySizeLod if image.usage != Usage::Subpass => {
                if image.has_levels() {
                    operands.push(self.leading(i.word(1)?, 1, Scalar::Int)?);
                }
                let lanes = image.coordinates() - u32::from(image.dim == Dim::DimCube);
                (if is_storage { Op::ImageSize } else { Op::TextureSize }, Type::INT.with_lanes(lanes))
            }
            _ => refuse!("a `{image}` cannot be asked this"),
        };
        let result = self.on_handle(op, &operands, &ty);
        self.as_declared(result, i)
    }
}
