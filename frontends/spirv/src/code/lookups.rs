//! Reads of textures.

use lunargoo_gla::{Callee, Passing};
use lunargoo_lang::ops::spirv::{Form, Level, Lookup};
use lunargoo_lang::{Image, Literal, Op, Scalar, Type, Usage};
use rspirv::spirv::{Dim, Op as S};

use super::images::{Extras, axes};
use super::{Lowering, Operand};
use crate::binary::Instruction;
use crate::problem::{Result, ensure, refuse};

/// Whether GLSL has `textureLod` for it only by an extension.
fn lacks_levels(image: Image) -> bool {
    image.is_shadow && (image.dim == Dim::DimCube || (image.dim == Dim::Dim2D && image.is_arrayed))
}

/// Those of the call so far.
type Operands<'c> = Vec<Operand<'c>>;

impl<'c> Lowering<'c> {
    pub fn lookup(&mut self, i: &Instruction) -> Result<Operand<'c>> {
        let plain = Instruction { op: crate::uses::without_residency(i.op), ..*i };
        let (is_sparse, i) = (plain.op != i.op, &plain);
        let compares = crate::uses::compares(i.op);
        let is_gather = matches!(i.op, S::ImageGather | S::ImageDrefGather);
        let extras = Extras::read(i.from(if is_gather || compares == Some(true) { 3 } else { 2 })?)?;
        let (handle, image) = match compares {
            Some(_) => self.handle_for(i.word(0)?, compares)?,
            None => self.handle_without_sampler(i.word(0)?)?,
        };
        extras.check_sign(image)?;
        let mut operands = vec![handle];
        let form = match compares {
            None => self.fetch(i, image, &extras, &mut operands)?,
            Some(_) if is_gather => self.gather(i, image, &extras, &mut operands)?,
            Some(_) => self.sample(i, image, &extras, &mut operands)?,
        };
        ensure!(form.offsets == 0 || image.dim != Dim::DimCube, "a `{image}` takes no offset");
        let form = Lookup { is_sparse, is_clamped: extras.least_level.is_some(), ..form };
        let Some(op) = Op::of_spirv_form(Form::Lookup(form)) else { refuse!("GLSL has no such look-up") };
        let ty = Type::Vector(image.scalar, if image.is_shadow && !is_gather { 1 } else { 4 });
        if is_sparse {
            let is_lacking = matches!(image.dim, Dim::Dim1D | Dim::DimBuffer)
                || (lacks_levels(image) && form.level == Level::Explicit);
            ensure!(!is_lacking, "GLSL has no such sparse look-up in a `{image}`");
            let has_component =
                is_gather && !image.is_shadow && operands.last().is_some_and(|last| last.ty.is_scalar());
            return self.sparse(
                i,
                op,
                &operands,
                ty,
                has_component || (form.level == Level::Implicit && extras.bias.is_some()),
            );
        }
        let result = self.on_handle(op, &operands, &ty);
        self.as_declared(result, i)
    }

    /// The code of residency and the texel. GLSL takes the texel last, unless one optional operand `follows` it.
    pub fn sparse(
        &mut self,
        i: &Instruction,
        op: Op,
        operands: &[Operand<'c>],
        texel: Type,
        follows: bool,
    ) -> Result<Operand<'c>> {
        let ty = self.unit.ty(i.ty)?;
        let is_pair = matches!(ty, Type::Struct(_)) && ty.part_count() == 2 && ty.part(0).with_sign(true) == Type::INT;
        let Some(Type::Vector(scalar, lanes)) = is_pair.then(|| ty.part(1)) else {
            refuse!("the result is no struct of a code and a texel")
        };
        let mut callee = Callee::new(op, Type::INT, operands.iter().map(|operand| operand.ty.clone()));
        callee.parameters.insert(operands.len() - usize::from(follows), (Passing::Out, texel.clone()));
        let returned = self.b.call_op(&callee, &Operand::values(operands));
        let part = |index: u32, ty: Type| Operand::new(self.b.extract(returned, index), ty, self.ceiling());
        let (code, texel) = (part(0, ty.part(0)), self.leading_of(part(1, texel), lanes, scalar)?);
        self.assemble(&ty, vec![code, texel], None)
    }

    fn fetch(&mut self, i: &Instruction, image: Image, extras: &Extras, operands: &mut Operands<'c>) -> Result<Lookup> {
        let is_fit =
            matches!(image.usage, Usage::Combined | Usage::Texture) && !image.is_shadow && image.dim != Dim::DimCube;
        ensure!(is_fit, "GLSL cannot fetch a texel of a `{image}`");
        let mut place = self.leading(i.word(1)?, image.coordinates(), Scalar::Int)?;
        let mut offset = extras.offset.map(|id| self.leading(id, axes(image), Scalar::Int)).transpose()?;
        // GLSL takes only a constant offset, and none for some textures.
        if let Some(offset) =
            offset.take_if(|offset| !offset.value.is_constant() || image.is_multisampled || image.dim == Dim::DimBuffer)
        {
            let layer = image.is_arrayed.then(|| self.number(&Type::INT, Literal::Int(0)));
            let ceiling = self.ceiling();
            let offset = self.join(&[offset].into_iter().chain(layer).collect::<Vec<_>>(), ceiling);
            place = self.compute(Op::Add, &[place, offset.clone()], &offset.ty, ceiling);
        }
        operands.push(place);
        if image.has_levels() || image.is_multisampled {
            operands.push(match if image.is_multisampled { extras.sample } else { extras.level } {
                Some(id) => self.leading(id, 1, Scalar::Int)?,
                None => self.number(&Type::INT, Literal::Int(0)),
            });
        }
        let offsets = offset.is_some().into();
        operands.extend(offset);
        Ok(Lookup::new(Level::Fetch, offsets))
    }

    fn gather(
        &mut self,
        i: &Instruction,
        image: Image,
        extras: &Extras,
        operands: &mut Operands<'c>,
    ) -> Result<Lookup> {
        ensure!(
            matches!(image.dim, Dim::Dim2D | Dim::DimRect | Dim::DimCube) && !image.is_multisampled,
            "a `{image}` cannot be gathered from"
        );
        ensure!(extras.bias.or(extras.level).is_none(), "a gather with a bias or a level is not supported");
        operands.push(self.leading(i.word(1)?, image.coordinates(), Scalar::Float)?);
        if image.is_shadow {
            operands.push(self.leading(i.word(2)?, 1, Scalar::Float)?);
        }
        let offsets = match (extras.offset, extras.offsets) {
            (Some(id), _) => self.leading(id, 2, Scalar::Int).map(|offset| operands.push(offset)).map(|()| 1)?,
            (_, Some(id)) => {
                let all = self.constant(id).map(|all| all.with_sign(true))?;
                ensure!(all.ty == Type::Array(Type::INT.with_lanes(2).into(), 4), "the offsets are a `{}`", all.ty);
                operands.push(all);
                4
            }
            _ => 0,
        };
        if !image.is_shadow {
            let component =
                self.constant(i.word(2)?).and_then(|component| self.leading_of(component, 1, Scalar::Int))?;
            ensure!(component.value.as_int().is_none_or(|number| number < 4), "a texel has only four components");
            operands.extend((self.known(&component) != Some(0.0)).then_some(component));
        }
        Ok(Lookup::new(Level::Gather, offsets))
    }

    fn sample(
        &mut self,
        i: &Instruction,
        image: Image,
        extras: &Extras,
        operands: &mut Operands<'c>,
    ) -> Result<Lookup> {
        let is_projective = matches!(
            i.op,
            S::ImageSampleProjImplicitLod
                | S::ImageSampleProjExplicitLod
                | S::ImageSampleProjDrefImplicitLod
                | S::ImageSampleProjDrefExplicitLod
        );
        let is_fit = !image.is_multisampled
            && image.dim != Dim::DimBuffer
            && !(is_projective && (image.is_arrayed || image.dim == Dim::DimCube));
        ensure!(is_fit, "a `{image}` cannot be sampled like this");
        self.coordinates(i, image, is_projective, operands)?;
        let is_cube_array_shadow = image.is_shadow && image.is_arrayed && image.dim == Dim::DimCube;
        let explicit = extras.level.map(|id| self.leading(id, 1, Scalar::Float)).transpose()?;
        let is_base = explicit.as_ref().is_some_and(|level| self.known(level) == Some(0.0));
        let level = match (explicit, extras.gradients) {
            (Some(_), _) if image.dim == Dim::DimRect || (is_base && self.reads_base_level(image, &operands[0].ty)) => {
                Level::Implicit
            }
            (Some(_), _) if is_base && lacks_levels(image) && !is_cube_array_shadow => {
                let flat = self.number(&Type::FLOAT.with_lanes(axes(image)), Literal::Int(0));
                operands.extend([flat.clone(), flat]);
                Level::Gradients
            }
            (Some(level), _) => {
                operands.push(level);
                Level::Explicit
            }
            (None, Some(gradients)) => {
                ensure!(!is_cube_array_shadow, "GLSL has no gradients for a `{image}`");
                for id in gradients {
                    operands.push(self.leading(id, axes(image), Scalar::Float)?);
                }
                Level::Gradients
            }
            (None, None) => Level::Implicit,
        };
        if let Some(id) = extras.offset {
            operands.push(self.constant(id).and_then(|offset| self.leading_of(offset, axes(image), Scalar::Int))?);
        }
        if let Some(id) = extras.least_level {
            ensure!(image.has_levels() && extras.level.is_none(), "this look-up takes no least level");
            operands.push(self.leading(id, 1, Scalar::Float)?);
        }
        if let Some(id) = extras.bias {
            ensure!(level == Level::Implicit && image.has_levels(), "this look-up takes no bias");
            operands.push(self.leading(id, 1, Scalar::Float)?);
        }
        if lacks_levels(image) && (level == Level::Explicit || (extras.bias.is_some() && image.is_arrayed)) {
            self.unit.need(&["GL_EXT_texture_shadow_lod"]);
        }
        Ok(Lookup { is_projective, ..Lookup::new(level, extras.offset.is_some().into()) })
    }

    /// Whether to read level 0 with plain `texture`, which does that in the stages that have no derivatives, and which
    /// SPIR-V has to write with a level there.
    fn reads_base_level(&self, image: Image, sampler: &Type) -> bool {
        let is_plain = |op: Op| matches!(op.info().spirv.form, Form::Lookup(Lookup { level: Level::Implicit, .. }));
        let is_old_spelling =
            self.unit.spellings.iter().any(|callee| is_plain(callee.op) && callee.inputs().next() == Some(sampler));
        !self.unit.entry.stage.may_have_derivatives() && (lacks_levels(image) || is_old_spelling)
    }

    /// GLSL puts the depth to compare among the coordinates, where there is room.
    fn coordinates(
        &mut self,
        i: &Instruction,
        image: Image,
        is_projective: bool,
        operands: &mut Operands<'c>,
    ) -> Result<()> {
        let count = image.coordinates();
        let given = self.leading(i.word(1)?, count + u32::from(is_projective), Scalar::Float)?;
        let depth = image.is_shadow.then(|| self.leading(i.word(2)?, 1, Scalar::Float)).transpose()?;
        let Some(depth) = depth.clone().filter(|_| count < 4) else {
            operands.extend([given].into_iter().chain(depth));
            return Ok(());
        };
        let mut parts = vec![self.lanes(&given, &(0..count).collect::<Vec<_>>())];
        parts.extend((count == 1).then(|| self.number(&Type::FLOAT, Literal::Int(0))));
        parts.push(depth);
        parts.extend(is_projective.then(|| self.lanes(&given, &[count])));
        let precision = parts.iter().filter_map(|part| part.precision).max();
        operands.push(self.join(&parts, precision.or(self.ceiling())));
        Ok(())
    }
}
