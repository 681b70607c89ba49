//! What the work reads and writes.

/// What a uniform is made of. Each has 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ScalarKind {
    /// `float`
    Float,
    /// `int`
    Int,
    /// `uint`
    Uint,
    /// `bool`
    Bool,
}

/// A scalar, a vector or a matrix, or an array of one of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Uniform {
    /// As OpenGL gives it, such as `lights[2].colour` or `Camera.view`. An array has no `[0]`.
    pub name: String,
    /// What it is made of.
    pub kind: ScalarKind,
    /// 1 unless it is a matrix.
    pub columns: u32,
    /// The lanes of a vector, or of each column.
    pub rows: u32,
    /// The number of elements, if it is an array.
    pub length: Option<u32>,
}

impl Uniform {
    #[doc(hidden)]
    pub fn new(name: String, kind: ScalarKind, columns: u32, rows: u32, length: Option<u32>) -> Self {
        Self { name, kind, columns, rows, length }
    }

    /// How many scalars it has in all.
    pub fn count(&self) -> usize {
        self.length.unwrap_or(1) as usize * (self.columns * self.rows) as usize
    }

    /// As GLSL writes it, such as `mat3` or `vec2[4]`.
    pub fn type_name(&self) -> String {
        let (scalar, prefix) = match self.kind {
            ScalarKind::Float => ("float", ""),
            ScalarKind::Int => ("int", "i"),
            ScalarKind::Uint => ("uint", "u"),
            ScalarKind::Bool => ("bool", "b"),
        };
        let element = match (self.columns, self.rows) {
            (1, 1) => scalar.to_owned(),
            (1, rows) => format!("{prefix}vec{rows}"),
            (columns, rows) if columns == rows => format!("mat{rows}"),
            (columns, rows) => format!("mat{columns}x{rows}"),
        };
        element + &self.length.map_or(String::new(), |length| format!("[{length}]"))
    }
}
