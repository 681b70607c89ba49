//! What every part of lunargoo agrees on: types, constants, a shader's interface, the operation table, targets and
//! diagnostics. It is the one crate of `core` that knows how GLSL and SPIR-V spell things, and it needs no LLVM.
//!
//! This crate is internal to lunargoo, and has no stable API.

pub mod built_in;
mod constant;
mod cooperative;
pub mod decorations;
mod diagnostic;
mod forms;
mod formula;
mod handle;
mod hints;
mod input_range;
mod interface;
pub mod intrinsics;
pub mod layout;
mod layout_name;
pub mod ops;
mod qualifiers;
mod remap;
mod resource;
mod scalar;
mod stage;
mod target;
mod types;
mod version;

pub use built_in::BuiltIn;
pub use constant::{Constant, Literal};
pub use cooperative::{CooperativeMatrix, CooperativeMatrixUse, Extent};
pub use diagnostic::{Diagnostic, Result, Severity, Span};
pub use forms::{Form, Forms};
pub use formula::{Formula, WORK_GROUP_SIZE};
pub use handle::{Dim, Handle, Image, Usage};
pub use hints::{BranchHint, HINT_EXTENSION, LoopHint};
pub use input_range::InputRange;
pub use interface::{
    Direction, Extension, Header, Mode, OPTIMIZE_OFF, Parameter, Signature, StageLayout, Subroutine, SubroutineRole,
    Variable,
};
pub use layout::{Packing, Placed, Rules};
pub use layout_name::LayoutName;
pub use ops::{Effects, Glsl, Op, Overload, PrecisionRule};
pub use qualifiers::{Keyword, Layout, Qualifiers};
pub use remap::{Packed, PackedDimension, PackedMember, Remap, Slot, constant_macro};
pub use resource::Resource;
pub use scalar::{Precision, Scalar};
pub use stage::{Stage, Storage};
pub use target::{
    Annotation, Capabilities, ClipDepth, Language, NamedTarget, Needs, ONLY_IN_VULKAN, Site, SourceModule, Target,
    UniformForm, VulkanVersion, language,
};
pub use types::{Member, Struct, Type};
pub use version::{Api, GPU_SHADER4, Profile, Since, Version, feature};
