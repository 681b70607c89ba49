//! Look-ups in textures. GLSL packs the layer, the depth and the divisor in one vector, and naga takes each by itself.

use lunargoo_lang::ops::spirv::{Level, Lookup};
use lunargoo_lang::{Constant, Dim, Image, Language, Op, Result, Scalar, Stage, Type};
use lunargoo_tree::Expr;
use naga::{BinaryOperator, Expression, Handle, ImageQuery, MathFunction, SampleLevel, SwizzleComponent};

use crate::Writer;
use crate::images::dimensions;
use crate::operations::{is_known_to, known};
use crate::print::AT_LEVEL_ZERO;
use crate::values::Value;

const COMPONENTS: [SwizzleComponent; 4] =
    [SwizzleComponent::X, SwizzleComponent::Y, SwizzleComponent::Z, SwizzleComponent::W];

/// What every form of a look-up has.
#[derive(Clone)]
struct Sample {
    image: Handle<Expression>,
    sampler: Handle<Expression>,
    coordinate: Value,
    array_index: Option<Handle<Expression>>,
    depth_ref: Option<Handle<Expression>>,
}

fn are_zero(operands: &[Expr]) -> bool {
    operands.iter().all(|operand| is_known_to(operand, |lane| lane == 0.0))
}

impl Writer<'_> {
    pub fn lookup(&mut self, lookup: Lookup, call: &Expr) -> Result<Value> {
        let is_known = !lookup.is_sparse && !lookup.is_clamped && call.ty.scalar().is_some_and(|own| own.bits() == 32);
        let Some(image) = call.operands[0].ty.image().filter(|_| is_known) else { return self.unknown(call) };
        if lookup.level == Level::Fetch {
            return self.texel_fetch(lookup, call);
        }
        let has_own_depth = image.is_shadow && (lookup.level == Level::Gather || image.coordinates() == 4);
        let (place, rest) = call.operands[1..].split_at(1 + usize::from(has_own_depth));
        let (level, rest) = rest.split_at(match lookup.level {
            Level::Explicit => 1,
            Level::Gradients => 2,
            _ => 0,
        });
        // The last is a bias, or the component to gather.
        let (offset, last) = rest.split_at(usize::from(lookup.offsets > 0));
        let offset = match offset.first().map(known) {
            Some(None) => return self.cannot_write("an offset that is not constant"),
            Some(Some(offset)) if offset.floats().iter().any(|lane| !(-8.0..=7.0).contains(lane)) => {
                return self.lacks("offsets beyond -8 and 7");
            }
            offset => offset.flatten(),
        };
        if call.operands[0].op() != Some(Op::Combine) {
            return self.unknown(call);
        }
        let mut sample = self.locate_sample(image, lookup, &call.operands[0], place)?;
        if lookup.level == Level::Gather {
            let Some(&component) =
                last.first().map_or(Some(0), Expr::as_index).and_then(|at| COMPONENTS.get(at as usize))
            else {
                return self.unknown(call);
            };
            return match offset.filter(|_| lookup.offsets > 1) {
                Some(offsets) => {
                    self.first_texels(&call.ty, &sample, [0, 1, 2, 3].map(|at| (component, Some(offsets.part(at)))))
                }
                None => self.sample(&call.ty, &sample, SampleLevel::Zero, Some(component), offset),
            };
        }
        let is_implicit = lookup.level == Level::Implicit && self.stage() == Stage::Fragment;
        if call.ty.is_integer() {
            return match image.dim {
                Dim::Dim2D if !is_implicit && are_zero(level) => self.nearest_texel(&call.ty, sample, offset),
                _ => self.lacks(&format!(
                    "sampling of the type `{image}`; use `texelFetch`, or in 2D `textureLod` at level 0"
                )),
            };
        }
        let level = match (level, last) {
            _ if image.is_shadow && !(are_zero(level) && are_zero(last)) => {
                return self.cannot_write("a comparison of depths with a bias, gradients or a level other than 0");
            }
            _ if is_implicit && (image.is_shadow || last.is_empty()) => SampleLevel::Auto,
            _ if image.is_shadow => {
                if self.language == Language::Msl && self.stage() == Stage::Fragment {
                    sample.depth_ref = sample.depth_ref.map(|depth| self.mark_level_zero(depth));
                }
                SampleLevel::Zero
            }
            ([level], _) => SampleLevel::Exact(self.expression(level)?.handle),
            ([x, y], _) => SampleLevel::Gradient { x: self.expression(x)?.handle, y: self.expression(y)?.handle },
            (_, [bias]) if is_implicit => SampleLevel::Bias(self.expression(bias)?.handle),
            // Outside fragment shaders there are no derivatives, and GLSL reads the first level.
            _ => SampleLevel::Exact(self.zero(&Type::FLOAT)?.handle),
        };
        self.sample(&call.ty, &sample, level, None, offset)
    }

    /// A copy of the depth, by whose name `print` finds the look-up.
    fn mark_level_zero(&mut self, depth: Handle<Expression>) -> Handle<Expression> {
        let copy = self.value(&Type::FLOAT, Expression::As { expr: depth, target: naga::Scalar::F32 });
        self.name(&copy, AT_LEVEL_ZERO.into());
        copy.handle
    }

    fn texel_fetch(&mut self, lookup: Lookup, call: &Expr) -> Result<Value> {
        let operands = self.expressions(&call.operands)?;
        let (image, mut place) = (operands[0].ty.image().expect("the caller checked"), operands[1].clone());
        if let Some(offset) = operands.last().filter(|_| lookup.offsets > 0) {
            let mut lanes = vec![offset.clone()];
            lanes.extend(image.is_arrayed.then(|| self.zero(&Type::INT)).transpose()?);
            let offset = self.compose(&place.ty, &lanes)?;
            place = self.arithmetic(BinaryOperator::Add, &place, &offset)?;
        }
        self.fetch(operands[0].handle, image, &place, operands.get(2))
    }

    /// `place` is GLSL's coordinates, and then any depth that does not fit in them.
    fn locate_sample(&mut self, image: Image, lookup: Lookup, pair: &Expr, place: &[Expr]) -> Result<Sample> {
        let (pair, place, count) = (self.expressions(&pair.operands)?, self.expressions(place)?, dimensions(image));
        let mut packed = place[0].clone();
        if lookup.is_projective {
            let divisor = self.part(&packed, packed.ty.lanes() - 1);
            packed = self.swizzle(&packed, 0..count + u32::from(image.is_shadow));
            packed = self.arithmetic(BinaryOperator::Divide, &packed, &divisor)?;
        }
        let coordinate = self.swizzle(&packed, 0..count);
        let array_index = image.is_arrayed.then(|| self.layer(&packed, count)).transpose()?;
        let depth = place.get(1).cloned().or_else(|| image.is_shadow.then(|| self.part(&packed, image.coordinates())));
        Ok(Sample {
            image: pair[0].handle,
            sampler: pair[1].handle,
            coordinate,
            array_index,
            depth_ref: depth.map(|it| it.handle),
        })
    }

    fn layer(&mut self, packed: &Value, lane: u32) -> Result<Handle<Expression>> {
        let given = self.part(packed, lane);
        let mut layer = self.math(&given.ty.clone(), MathFunction::Round, &[given])?;
        // Metal's has no sign, so one below the first would be the last.
        if self.language == Language::Msl {
            let zero = self.zero(&layer.ty)?;
            layer = self.math(&zero.ty.clone(), MathFunction::Max, &[layer, zero])?;
        }
        Ok(self.convert(&layer, Scalar::Int)?.handle)
    }

    fn sample(
        &mut self,
        ty: &Type,
        at: &Sample,
        level: SampleLevel,
        gather: Option<SwizzleComponent>,
        offset: Option<&Constant>,
    ) -> Result<Value> {
        let offset = offset.map(|offset| self.constant(offset)).transpose()?.map(|offset| offset.handle);
        let &Sample { image, sampler, array_index, depth_ref, .. } = at;
        let coordinate = at.coordinate.handle;
        let clamp_to_edge = false;
        Ok(self.value(
            ty,
            Expression::ImageSample {
                image,
                sampler,
                gather,
                coordinate,
                array_index,
                offset,
                level,
                depth_ref,
                clamp_to_edge,
            },
        ))
    }

    /// Of each of four gathers, the texel with the lowest coordinates.
    fn first_texels(
        &mut self,
        ty: &Type,
        at: &Sample,
        gathers: [(SwizzleComponent, Option<Constant>); 4],
    ) -> Result<Value> {
        let mut lanes = Vec::new();
        for (component, offset) in gathers {
            let texels = self.sample(ty, at, SampleLevel::Zero, Some(component), offset.as_ref())?;
            lanes.push(self.part(&texels, 3));
        }
        self.compose(ty, &lanes)
    }

    /// Integers cannot be sampled, and GLSL only takes the nearest. Unlike a fetch, a gather wraps as the sampler says.
    /// At the far corner of a texel, that texel is the gather's first whatever the rounding.
    fn nearest_texel(&mut self, ty: &Type, at: Sample, offset: Option<&Constant>) -> Result<Value> {
        let size = self.query(at.image, ImageQuery::Size { level: None }, 2);
        let (size, one) = (self.convert(&size, Scalar::Float)?, self.number(&Type::FLOAT, 1.0)?);
        let scaled = self.arithmetic(BinaryOperator::Multiply, &at.coordinate, &size)?;
        let texel = self.math(&size.ty, MathFunction::Floor, &[scaled])?;
        let corner = self.arithmetic(BinaryOperator::Add, &texel, &one)?;
        let at = Sample { coordinate: self.arithmetic(BinaryOperator::Divide, &corner, &size)?, ..at };
        self.first_texels(ty, &at, COMPONENTS.map(|component| (component, offset.cloned())))
    }
}
