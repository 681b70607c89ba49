//! The types that a driver reports for uniforms and members of blocks.

use glow::*;

use crate::{Scalar, Shape};

pub fn words_in(scalar: Scalar) -> usize {
    scalar.bits().div_ceil(32) as usize
}

/// GL's name for it. A bool is passed as an `int`.
pub(crate) fn code_of(scalar: Scalar) -> u32 {
    match scalar {
        Scalar::Float => FLOAT,
        Scalar::Double => DOUBLE,
        Scalar::Uint => UNSIGNED_INT,
        _ => INT,
    }
}

/// A scalar, a vector or a matrix of bools, doubles or numbers of 32 bits. Only a matrix has more than one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeric {
    pub scalar: Scalar,
    pub columns: usize,
    pub rows: usize,
}

impl Numeric {
    pub const fn vector(scalar: Scalar, rows: usize) -> Self {
        Self { scalar, columns: 1, rows }
    }

    pub fn components(self) -> usize {
        self.columns * self.rows
    }

    pub fn words(self) -> usize {
        self.components() * words_in(self.scalar)
    }
}

/// A sampler or an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Opaque {
    pub shape: Shape,
    pub scalar: Scalar,
    pub is_image: bool,
    pub is_shadow: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataType {
    Numeric(Numeric),
    Opaque(Opaque),
    /// By GL's number for it.
    Unknown(u32),
}

const VECTORS: [(Scalar, [u32; 4]); 5] = [
    (Scalar::Float, [FLOAT, FLOAT_VEC2, FLOAT_VEC3, FLOAT_VEC4]),
    (Scalar::Double, [DOUBLE, DOUBLE_VEC2, DOUBLE_VEC3, DOUBLE_VEC4]),
    (Scalar::Int, [INT, INT_VEC2, INT_VEC3, INT_VEC4]),
    (Scalar::Uint, [UNSIGNED_INT, UNSIGNED_INT_VEC2, UNSIGNED_INT_VEC3, UNSIGNED_INT_VEC4]),
    (Scalar::Bool, [BOOL, BOOL_VEC2, BOOL_VEC3, BOOL_VEC4]),
];

/// Columns and rows, and the types for floats and doubles.
const MATRICES: [(usize, usize, [u32; 2]); 9] = [
    (2, 2, [FLOAT_MAT2, DOUBLE_MAT2]),
    (2, 3, [FLOAT_MAT2x3, DOUBLE_MAT2x3]),
    (2, 4, [FLOAT_MAT2x4, DOUBLE_MAT2x4]),
    (3, 2, [FLOAT_MAT3x2, DOUBLE_MAT3x2]),
    (3, 3, [FLOAT_MAT3, DOUBLE_MAT3]),
    (3, 4, [FLOAT_MAT3x4, DOUBLE_MAT3x4]),
    (4, 2, [FLOAT_MAT4x2, DOUBLE_MAT4x2]),
    (4, 3, [FLOAT_MAT4x3, DOUBLE_MAT4x3]),
    (4, 4, [FLOAT_MAT4, DOUBLE_MAT4]),
];

/// The samplers of floats, of signed and of unsigned integers, in the order in which GL numbers its images.
const SAMPLERS: [(Shape, [u32; 3]); 11] = [
    (Shape::Line, [SAMPLER_1D, INT_SAMPLER_1D, UNSIGNED_INT_SAMPLER_1D]),
    (Shape::Flat, [SAMPLER_2D, INT_SAMPLER_2D, UNSIGNED_INT_SAMPLER_2D]),
    (Shape::Volume, [SAMPLER_3D, INT_SAMPLER_3D, UNSIGNED_INT_SAMPLER_3D]),
    (Shape::Rectangle, [SAMPLER_2D_RECT, INT_SAMPLER_2D_RECT, UNSIGNED_INT_SAMPLER_2D_RECT]),
    (Shape::Cube, [SAMPLER_CUBE, INT_SAMPLER_CUBE, UNSIGNED_INT_SAMPLER_CUBE]),
    (Shape::Buffer, [SAMPLER_BUFFER, INT_SAMPLER_BUFFER, UNSIGNED_INT_SAMPLER_BUFFER]),
    (Shape::LineArray, [SAMPLER_1D_ARRAY, INT_SAMPLER_1D_ARRAY, UNSIGNED_INT_SAMPLER_1D_ARRAY]),
    (Shape::FlatArray, [SAMPLER_2D_ARRAY, INT_SAMPLER_2D_ARRAY, UNSIGNED_INT_SAMPLER_2D_ARRAY]),
    (Shape::CubeArray, [SAMPLER_CUBE_MAP_ARRAY, INT_SAMPLER_CUBE_MAP_ARRAY, UNSIGNED_INT_SAMPLER_CUBE_MAP_ARRAY]),
    (Shape::Multisample, [SAMPLER_2D_MULTISAMPLE, INT_SAMPLER_2D_MULTISAMPLE, UNSIGNED_INT_SAMPLER_2D_MULTISAMPLE]),
    (
        Shape::MultisampleArray,
        [SAMPLER_2D_MULTISAMPLE_ARRAY, INT_SAMPLER_2D_MULTISAMPLE_ARRAY, UNSIGNED_INT_SAMPLER_2D_MULTISAMPLE_ARRAY],
    ),
];

const SHADOW_SAMPLERS: [(Shape, u32); 7] = [
    (Shape::Line, SAMPLER_1D_SHADOW),
    (Shape::Flat, SAMPLER_2D_SHADOW),
    (Shape::Rectangle, SAMPLER_2D_RECT_SHADOW),
    (Shape::Cube, SAMPLER_CUBE_SHADOW),
    (Shape::LineArray, SAMPLER_1D_ARRAY_SHADOW),
    (Shape::FlatArray, SAMPLER_2D_ARRAY_SHADOW),
    (Shape::CubeArray, SAMPLER_CUBE_MAP_ARRAY_SHADOW),
];

impl DataType {
    /// An atomic counter counts as the `uint` that it holds.
    pub(crate) fn from_code(code: u32) -> Self {
        let code = if code == UNSIGNED_INT_ATOMIC_COUNTER { UNSIGNED_INT } else { code };
        let place = |codes: &[u32]| codes.iter().position(|&known| known == code);
        let opaque = |shape, kind: usize, is_image, is_shadow| {
            Self::Opaque(Opaque {
                shape,
                scalar: [Scalar::Float, Scalar::Int, Scalar::Uint][kind],
                is_image,
                is_shadow,
            })
        };
        let vector = VECTORS.iter().find_map(|(scalar, codes)| Some(Numeric::vector(*scalar, place(codes)? + 1)));
        let matrix = MATRICES.iter().find_map(|&(columns, rows, codes)| {
            Some(Numeric { scalar: [Scalar::Float, Scalar::Double][place(&codes)?], columns, rows })
        });
        let sampler = SAMPLERS.iter().find_map(|(shape, codes)| Some(opaque(*shape, place(codes)?, false, false)));
        let shadow = SHADOW_SAMPLERS.iter().find(|row| row.1 == code).map(|row| opaque(row.0, 0, false, true));
        let image = (IMAGE_1D..=UNSIGNED_INT_IMAGE_2D_MULTISAMPLE_ARRAY).contains(&code).then(|| {
            let index = (code - IMAGE_1D) as usize;
            opaque(SAMPLERS[index % SAMPLERS.len()].0, index / SAMPLERS.len(), true, false)
        });
        vector.or(matrix).map(Self::Numeric).or(sampler).or(shadow).or(image).unwrap_or(Self::Unknown(code))
    }
}
