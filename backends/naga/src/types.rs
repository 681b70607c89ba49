//! The types of values, and of handles.

use lunargoo_lang::{Dim, Handle as Opaque, Image, Keyword, Language, Result, Scalar, Type, Usage, Variable};
use naga::{Handle, ImageClass, ImageDimension, StorageAccess, StorageFormat, TypeInner, VectorSize};

use crate::Writer;

pub fn vector_size(lanes: u32) -> VectorSize {
    [VectorSize::Bi, VectorSize::Tri, VectorSize::Quad][lanes as usize - 2]
}

impl Writer<'_> {
    pub fn scalar(&self, scalar: Scalar) -> Result<naga::Scalar> {
        Ok(match scalar {
            Scalar::Bool => naga::Scalar::BOOL,
            Scalar::Int => naga::Scalar::I32,
            Scalar::Uint => naga::Scalar::U32,
            Scalar::Half => naga::Scalar::F16,
            Scalar::Float => naga::Scalar::F32,
            _ => return self.cannot_write(&format!("the type `{}`", <&str>::from(scalar))),
        })
    }

    pub fn add_type(&mut self, name: Option<String>, inner: TypeInner) -> Handle<naga::Type> {
        let span = self.span();
        self.module.types.insert(naga::Type { name, inner }, span)
    }

    /// As a variable of the shader's own has it.
    pub fn ty(&mut self, ty: &Type) -> Result<Handle<naga::Type>> {
        Ok(self.natural(ty)?.ty)
    }

    pub fn handle_type(&mut self, variable: &Variable) -> Result<Handle<naga::Type>> {
        let inner = match &variable.ty {
            &Type::Opaque(Opaque::Sampler { is_shadow }) => TypeInner::Sampler { comparison: is_shadow },
            &Type::Opaque(Opaque::Image(image)) => self.image_type(image, variable)?,
            other => return self.cannot_write(&format!("the type `{other}`")),
        };
        Ok(self.add_type(None, inner))
    }

    fn image_type(&self, image: Image, variable: &Variable) -> Result<TypeInner> {
        let (multi, is_storage) = (image.is_multisampled, image.usage == Usage::Storage);
        let (dim, arrayed) = match image.dim {
            Dim::Dim2D if multi && image.is_arrayed && self.language == Language::Wgsl => {
                return self.lacks("arrays of multisampled textures");
            }
            Dim::Dim2D if !(multi && is_storage) => (ImageDimension::D2, image.is_arrayed),
            Dim::Dim3D => (ImageDimension::D3, false),
            // Its faces are addressed as layers anyway.
            Dim::DimCube if is_storage => (ImageDimension::D2, true),
            Dim::DimCube => (ImageDimension::Cube, image.is_arrayed),
            Dim::DimBuffer if self.language == Language::Wgsl => return self.lacks("buffer textures"),
            Dim::DimBuffer => return self.cannot_write("a buffer texture"),
            _ => return self.cannot_write(&format!("the type `{image}`")),
        };
        let class = match image.usage {
            _ if image.scalar.bits() != 32 => return self.cannot_write(&format!("the type `{image}`")),
            Usage::Texture if image.is_shadow => ImageClass::Depth { multi },
            Usage::Texture => ImageClass::Sampled { kind: self.scalar(image.scalar)?.kind, multi },
            Usage::Storage => {
                let denied = [(Keyword::WriteOnly, StorageAccess::LOAD), (Keyword::ReadOnly, StorageAccess::STORE)];
                let allowed = denied.into_iter().filter(|row| !variable.qualifiers.has(row.0));
                let access = allowed.fold(StorageAccess::empty(), |all, row| all | row.1);
                ImageClass::Storage { format: self.format(image, variable)?, access }
            }
            _ => return self.cannot_write(&format!("the type `{image}`")),
        };
        Ok(TypeInner::Image { dim, arrayed, class })
    }

    #[rustfmt::skip]
    fn format(&self, image: Image, variable: &Variable) -> Result<StorageFormat> {
        use StorageFormat::*;
        use spirv::ImageFormat as F;
        Ok(match (variable.qualifiers.format(), image.scalar) {
            (None, _) if self.language == Language::Wgsl => return self.lacks("images without a format"),
            // The others say only what a texel is made of.
            (None, Scalar::Int) => Rgba32Sint, (None, Scalar::Uint) => Rgba32Uint, (None, _) => Rgba32Float,
            (Some(format), _) => match format {
                F::Rgba32f => Rgba32Float, F::Rgba16f => Rgba16Float, F::Rg32f => Rg32Float, F::Rg16f => Rg16Float,
                F::R32f => R32Float, F::R16f => R16Float, F::R11fG11fB10f => Rg11b10Ufloat,
                F::Rgba16 => Rgba16Unorm, F::Rg16 => Rg16Unorm, F::R16 => R16Unorm, F::Rgb10A2 => Rgb10a2Unorm,
                F::Rgba8 => Rgba8Unorm, F::Rg8 => Rg8Unorm, F::R8 => R8Unorm,
                F::Rgba16Snorm => Rgba16Snorm, F::Rg16Snorm => Rg16Snorm, F::R16Snorm => R16Snorm,
                F::Rgba8Snorm => Rgba8Snorm, F::Rg8Snorm => Rg8Snorm, F::R8Snorm => R8Snorm,
                F::Rgba32i => Rgba32Sint, F::Rgba16i => Rgba16Sint, F::Rgba8i => Rgba8Sint,
                F::Rg32i => Rg32Sint, F::Rg16i => Rg16Sint, F::Rg8i => Rg8Sint,
                F::R32i => R32Sint, F::R16i => R16Sint, F::R8i => R8Sint,
                F::Rgba32ui => Rgba32Uint, F::Rgba16ui => Rgba16Uint, F::Rgba8ui => Rgba8Uint,
                F::Rg32ui => Rg32Uint, F::Rg16ui => Rg16Uint, F::Rg8ui => Rg8Uint,
                F::R32ui => R32Uint, F::R16ui => R16Uint, F::R8ui => R8Uint, F::Rgb10a2ui => Rgb10a2Uint,
                _ => return self.cannot_write("this format of image"),
            },
        })
    }
}
