//! What the application expects of a shader, where the language leaves a choice.

/// The depths that the target's API keeps when it clips, in units of `w`. The source is taken to have the other range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClipDepth {
    /// Vulkan's.
    ZeroToOne,
    /// OpenGL's.
    MinusOneToOne,
}

/// A form for loose uniforms and push constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UniformForm {
    /// A plain uniform for each. Vulkan has none.
    Loose,
    /// One `std140` block.
    Block,
    /// One array of `vec4`, at the offsets of `std140`. Vulkan has none.
    Vec4Array,
}
