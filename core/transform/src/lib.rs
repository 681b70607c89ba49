//! Tree to tree: the rewrites from which each back end makes its lowering.
//!
//! A [`Transform`] says for which targets it runs. What has no exact translation is an error that names the lowest
//! targets that have it.
//!
//! This crate is internal to lunargoo, and has no stable API.

mod adapt_declarations;
mod agree_varyings;
mod cap_precision;
mod check_descriptors;
mod clip_distances;
mod constant_indices;
mod convert_position;
mod draw_parameters;
mod drop_extensions;
pub mod edit;
mod emulate_images;
mod fill_tables;
mod fit_loops;
mod flat_integers;
mod flatten_arrays;
mod flatten_blocks;
mod flip_fragments;
mod float_attributes;
mod from_vulkan;
mod gather_uniforms;
mod loose_uniforms;
mod match_varyings;
pub mod names;
mod null_references;
mod origin;
mod other_languages;
mod pack_uniforms;
mod ranges;
mod rename_reserved;
mod replace_built_ins;
mod run;
mod sample_shading;
mod settle_lone_layouts;
mod shorten;
mod split_attributes;
mod split_struct_varyings;
mod split_varying_blocks;
mod state_target;
mod to_spirv;
pub mod uses;

pub use adapt_declarations::ADAPT_DECLARATIONS;
pub use agree_varyings::AGREE_VARYINGS;
pub use cap_precision::CAP_PRECISION;
pub use check_descriptors::CHECK_DESCRIPTORS;
pub use clip_distances::{CLIP_VERTEX, SIZE_DISTANCES};
pub use constant_indices::CONSTANT_INDICES;
pub use convert_position::CONVERT_POSITION;
pub use draw_parameters::DRAW_PARAMETERS;
pub use drop_extensions::DROP_EXTENSIONS;
pub use emulate_images::EMULATE_IMAGES;
pub use fill_tables::FILL_TABLES;
pub use fit_loops::FIT_LOOPS;
pub use flat_integers::FLAT_INTEGERS;
pub use flatten_arrays::FLATTEN_ARRAYS;
pub use flatten_blocks::FLATTEN_BLOCKS;
pub use flip_fragments::FLIP_FRAGMENTS;
pub use float_attributes::FLOAT_ATTRIBUTES;
pub use from_vulkan::{FETCH_SUBPASS_INPUTS, SPLIT_PUSH_CONSTANTS, VULKAN_TO_OPENGL};
pub use loose_uniforms::REFUSE_LOOSE_UNIFORMS;
pub use match_varyings::MATCH_VARYINGS;
pub use null_references::ALLOW_NULL_REFERENCES;
pub use other_languages::*;
pub use rename_reserved::RENAME_RESERVED;
pub use replace_built_ins::REPLACE_BUILT_INS;
pub use run::{Lowering, Transform, lower};
use run::{lone_stage, partial_call};
pub use sample_shading::KEEP_SAMPLE_SHADING;
pub use settle_lone_layouts::SETTLE_LONE_LAYOUTS;
pub use shorten::{SHORTEN, SHORTEN_OBFUSCATED};
pub use split_attributes::SPLIT_ATTRIBUTES;
pub use split_struct_varyings::SPLIT_STRUCT_VARYINGS;
pub use state_target::STATE_TARGET;
pub use to_spirv::OPENGL_TO_SPIRV;
