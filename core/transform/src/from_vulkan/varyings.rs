//! What passes between stages is matched by location in Vulkan, whatever its names. Where the target cannot give it a
//! location, it is named after the one that it had.

use lunargoo_lang::{Stage, Target};

use crate::match_varyings::name_by_location;
use crate::{Lowering, Transform};

pub const CONNECT_VARYINGS: Transform = Transform::of_program("connect-varyings", Target::leaves_vulkan, connect);

fn connect(stages: &mut [Lowering<'_>]) {
    for index in 0..stages.len() {
        let (earlier, [stage, later @ ..]) = stages.split_at_mut(index) else { unreachable!("the index is in range") };
        let consumer = later.first().map(|next| next.tree.header.stage).filter(|&next| next != Stage::Compute);
        name_by_location(stage, consumer.unwrap_or(Stage::Fragment), earlier.is_empty());
    }
}
