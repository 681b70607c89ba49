//! What is done to a texture or an image with no sampler: reads of one texel, writes and queries.

use lunargoo_lang::{Dim, Image, Op, Result, Scalar, Type, Usage};
use lunargoo_tree::Expr;
use naga::{Expression, Handle, ImageQuery, Statement};

use crate::Writer;
use crate::values::Value;

/// The coordinates before any layer. The faces of a cube that is an image are layers.
pub fn dimensions(image: Image) -> u32 {
    if image.dim == Dim::Dim3D || (image.dim == Dim::DimCube && image.usage != Usage::Storage) { 3 } else { 2 }
}

impl Writer<'_> {
    pub fn image_operation(&mut self, op: Op, call: &Expr) -> Result<Option<Value>> {
        use Op::*;
        let is_known =
            matches!(op, TextureSize | ImageSize | TextureQueryLevels | TextureSamples | ImageLoad | ImageStore);
        let Some(image) = call.operands[0].ty.image().filter(|_| is_known) else { return self.unknown(call) };
        let operands = self.expressions(&call.operands)?;
        let handle = operands[0].handle;
        let count = match op {
            TextureSize | ImageSize => self.size(handle, image, operands.get(1))?,
            TextureQueryLevels => self.query(handle, ImageQuery::NumLevels, 1),
            TextureSamples => self.query(handle, ImageQuery::NumSamples, 1),
            ImageLoad => return self.fetch(handle, image, &operands[1], None).map(Some),
            _ => {
                let (coordinate, array_index) = self.texel(image, &operands[1]);
                self.push(Statement::ImageStore { image: handle, coordinate, array_index, value: operands[2].handle });
                return Ok(None);
            }
        };
        self.convert(&count, Scalar::Int).map(Some)
    }

    pub fn query(&mut self, image: Handle<Expression>, query: ImageQuery, lanes: u32) -> Value {
        self.value(&Type::Vector(Scalar::Uint, lanes), Expression::ImageQuery { image, query })
    }

    fn size(&mut self, handle: Handle<Expression>, image: Image, level: Option<&Value>) -> Result<Value> {
        let lanes = if image.dim == Dim::Dim3D { 3 } else { 2 };
        let size = self.query(handle, ImageQuery::Size { level: level.map(|level| level.handle) }, lanes);
        if !image.is_arrayed {
            return Ok(size);
        }
        let mut layers = self.query(handle, ImageQuery::NumLayers, 1);
        if image.dim == Dim::DimCube && image.usage == Usage::Storage {
            let faces = self.number(&Type::UINT, 6.0)?;
            layers = self.arithmetic(naga::BinaryOperator::Divide, &layers, &faces)?;
        }
        self.compose(&size.ty.with_lanes(3), &[size, layers])
    }

    /// The coordinates, and any layer.
    fn texel(&mut self, image: Image, place: &Value) -> (Handle<Expression>, Option<Handle<Expression>>) {
        let count = dimensions(image);
        (self.swizzle(place, 0..count).handle, (place.ty.lanes() > count).then(|| self.part(place, count).handle))
    }

    /// `which` is the level, or the sample.
    pub fn fetch(
        &mut self,
        handle: Handle<Expression>,
        image: Image,
        place: &Value,
        which: Option<&Value>,
    ) -> Result<Value> {
        let ((coordinate, array_index), which) = (self.texel(image, place), which.map(|which| which.handle));
        let (sample, level) = if image.is_multisampled { (which, None) } else { (None, which) };
        let load = Expression::ImageLoad { image: handle, coordinate, array_index, sample, level };
        let colour = Type::Vector(image.scalar, 4);
        if !image.is_shadow {
            return Ok(self.value(&colour, load));
        }
        let (depth, zero, one) =
            (self.value(&Type::FLOAT, load), self.zero(&Type::FLOAT)?, self.number(&Type::FLOAT, 1.0)?);
        self.compose(&colour, &[depth, zero.clone(), zero, one])
    }
}
