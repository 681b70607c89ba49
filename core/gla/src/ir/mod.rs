//! Top IR and Bottom IR: LLVM IR with `gla` metadata and `gla.*` calls. `docs/internals/design.md` shows an example.
//!
//! # Top IR
//!
//! A module holds everything about one shader; nothing travels beside it.
//!
//! - **Types.** Vectors are LLVM's. Matrices, structs and handles are named structs. Integers have
//!   no sign: an operation that cares says so in its opcode or its name.
//! - **Operations** that LLVM lacks, or for which it has other rules, are calls named
//!   `gla.NAME.RESULT.PARAMETER...`. GLSL gives some value for a bad shift, division, conversion or
//!   lane index, where LLVM may delete the whole function, so those are calls too.
//! - **Memory has no address arithmetic.** `gla.load` and `gla.store` take a variable and a path of
//!   indices. A store also takes a mask of lanes, in which 0 means the whole value. Scalars, vectors
//!   and matrices that need none of this live in plain `alloca` slots, which start as zero.
//! - **Functions** take the values that go in, and return a tuple if more than one comes out.
//! - **Precision.** `gla.at(x, p)` is a precision cast of `x` to `p`. All operands that give an operation
//!   its precision already have that precision, so no rewrite among them can change it. A value with
//!   no precision of its own, such as a choice between constants, runs at the shader's ceiling
//!   unless a `gla.at` gives it one.
//! - **`gla.precise(x)`** marks a value that was stored in a `precise` variable.
//! - **Loops** carry markers. `gla.loop` stands in the header, and `gla.merge` names it where
//!   invocations meet again after the loop. `gla.body` keeps the test apart from the body.
//!   An operand of `gla.loop` is the number of a `LoopHint`. A branch has its hint as `gla.hint` metadata.
//! - **Vulkan.** `gla.combine` makes a sampler of a texture and a sampler state, and `gla.nonuniformEXT` marks
//!   an index or a handle. What a buffer reference leads to is one variable for each type of reference,
//!   and the first index of the path is the reference. [`specialisation`] has its own rules.
//! - **Rays.** A trace or a call names its payload by a constant location, and may change any payload or buffer.
//!   A ray query is a private global, which its operations take as atomics take a buffer.
//! - **Intrinsics.** An instruction that the shader gives by its number is a call with no row, which the header
//!   explains. Where float controls change the rules of a width, all its arithmetic is `gla.exact.*` from the start.
//! - **Names and lines.** A value named `colour$...` was held by the variable `colour`. Lines are
//!   `!dbg` locations, which printing leaves out.
//!
//! # Bottom IR
//!
//! The same, in SSA form and with only what the target can say. `verify.rs` lists the rules.

mod access;
mod builder;
mod callee;
mod cooperative;
mod hints;
mod metadata;
mod native;
mod operand;
mod shader;
pub mod specialisation;
mod values;
pub mod verify;

pub use access::{Access, AccessKind, Memory};
pub use builder::{Builder, Typed};
pub use callee::{Callee, Passing};
pub use native::Native;
pub use operand::Operand;
pub use shader::{Behaviour, Shader};
pub use values::{float_in_lane, source_name, trace_lane, trace_moves};
