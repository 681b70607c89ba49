//! Runs SPIR-V modules on a Vulkan driver, which is loaded when it is first needed.
//!
//! A [`Device`] builds a [`Pipeline`] from a [`Design`], which then runs on any number of [`Inputs`].
//!
//! A driver trusts its modules, and a bad one can take the process down. Run those of strangers in a child process.
//! Beyond that, every `unsafe` block here rests on three things: a handle is used only while the `Objects` that made it
//! lives, a structure outlives the call that is given it, and the queue is idle before memory is read or freed.
//!
//! This crate is internal to lunargoo, and has no stable API.

#![allow(unsafe_code)]

mod descriptors;
mod device;
mod drawing;
mod features;
mod job;
mod objects;
mod pipeline;
mod rays;
mod scene;
mod texels;

pub use ash::vk::{DescriptorType, ImageViewType, PrimitiveTopology};
pub use device::Device;
pub use job::{Design, Drawing, Error, Inputs, Memory, Outputs, Rays, Resource, Sampler, Shader, Slot, Texture, Work};
pub use pipeline::Pipeline;
pub use rays::{HitGroup, RECORDS, Scene};
pub use texels::Format;
