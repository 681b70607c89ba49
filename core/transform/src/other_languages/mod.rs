//! What WGSL, HLSL and Metal lack, of a shader that is in Vulkan's terms.

mod built_in_lengths;
mod discarding_calls;
mod divergent_barriers;
mod draw_built_ins;
mod fall_through;
mod fences;
mod lacking_state;
mod resource_arrays;
mod split_samplers;
mod state_access;
mod swizzle_stores;

pub use built_in_lengths::SIZE_BUILT_IN_ARRAYS;
pub use discarding_calls::END_DISCARDED_LOOPS;
pub use divergent_barriers::REFUSE_DIVERGENT_BARRIERS;
pub use draw_built_ins::DRAW_BUILT_INS;
pub use fall_through::END_FALL_THROUGH;
pub use fences::JOIN_FENCES;
pub use lacking_state::DROP_LACKING_STATE;
use lunargoo_lang::Target;
pub use resource_arrays::SPLIT_RESOURCE_ARRAYS;
pub use split_samplers::{SAMPLER_BINDING_OFFSET, SPLIT_SAMPLERS};
pub use state_access::STATE_ACCESS;
pub use swizzle_stores::SPLIT_SWIZZLE_STORES;

fn applies(target: &Target) -> bool {
    !target.is_glsl()
}
