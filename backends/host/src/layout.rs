//! Where the application must put each value. All sizes are in bytes.

use lunargoo_lang::Scalar;

/// A block, push constants, or an array of `vec4` that holds loose uniforms.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub name: String,
    /// `set` and `binding`, where it has them.
    pub numbers: Vec<(&'static str, i64)>,
    /// Less any array of run-time length.
    pub size: u32,
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub name: String,
    /// From the start of the block or the struct that holds it.
    pub offset: u32,
    /// Each length, if it is known, with its stride. Outermost first.
    pub array: Vec<(Option<u32>, u32)>,
    pub element: Element,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Element {
    /// A scalar is a vector of one lane.
    Vector(Scalar, u32),
    Matrix {
        scalar: Scalar,
        columns: u32,
        rows: u32,
        stride: u32,
        is_row_major: bool,
    },
    Struct(Vec<Member>),
}

/// A bool takes four.
pub fn bytes(scalar: Scalar) -> u32 {
    if scalar == Scalar::Bool { 4 } else { scalar.bits() / 8 }
}
