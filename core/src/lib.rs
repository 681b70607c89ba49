//! The part of lunargoo that all front ends and back ends share.
//!
//! A front end builds Top IR through [`ir`]. [`passes`] makes Bottom IR of it, and [`structure`]
//! turns that into the tree that a back end prints. [`ops`] says what every operation means.
//!
//! This crate is internal to lunargoo, and has no stable API.

pub mod analysis;
pub mod constant;
pub mod diagnostic;
pub mod forms;
pub mod interface;
pub mod ir;
pub mod layout;
pub mod link;
#[allow(unsafe_code)]
pub mod llvm;
pub mod ops;
pub mod passes;
pub mod retarget;
pub mod shorten;
pub mod specialised_blocks;
pub mod structure;
pub mod target;
pub mod types;
pub mod uniforms;
