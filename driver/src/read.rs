//! Chooses the front end for each stage.

use crate::unit::{Stages, Unit};
use crate::{Error, Options, read_glsl};

/// Top IR for each stage, in pipeline order.
pub fn read<'s>(stages: &Stages<'s>, options: &Options) -> Result<Vec<Unit<'s>>, Error> {
    read_glsl::read(stages, options)
}
