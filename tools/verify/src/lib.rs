//! Runs two forms of a program on the machine's GL or Vulkan driver, with the same seeded inputs, and compares.
//!
//! A [`Verifier`] sends each [`Request`] to a child process, which [`serve`]s them until it is dropped, or until a
//! shader hangs the driver or brings it down. `docs/verify.md` says what is fed and what is compared, and
//! `docs/internals/verify.md` how.
//!
//! This crate is internal to lunargoo, and has no stable API.

mod bounds;
mod compare;
mod interface;
mod judge;
mod pictures;
mod precomputed;
mod program;
mod qualifiers;
mod request;
mod run;
mod serve;
mod sides;
mod special;
mod text;
mod trial;
mod verifier;
mod vulkan;
mod vulkan_sides;

pub use pictures::Picture;
pub use precomputed::Precomputed;
pub use request::{Code, Doubt, Precisions, Promise, Report, Request, Settings, Unit, Verdict, VulkanRequest};
pub use serve::serve;
pub use sides::Sides;
pub use verifier::{Driver, Verifier};
pub use vulkan_sides::VulkanSides;
