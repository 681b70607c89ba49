//! Cross-compiling: all the rewriting that another version of GLSL needs.
//!
//! [`rewrite_code`] works on the IR, after optimisation, so that dead code needs nothing of the
//! target. [`rewrite_interface`] works on the structured form, where declarations are plain data.
//! What has no exact translation is an error that names the lowest targets that have it.

mod appendix_a;
mod blocks;
mod choices;
mod code;
mod declarations;
mod legacy;
mod loops;
mod names;
mod needs;
mod nested_arrays;
mod remap;
mod textures;

pub(crate) use code::rewrite as rewrite_code;
use needs::Needs;
pub use remap::{Remap, Slot};

use crate::diagnostic::{Diagnostic, Result};
use crate::ir::Shader;
use crate::structure::Program;
use crate::target::Target;

/// `program` is the structured form of `shader`. Returns warnings.
pub fn rewrite_interface(program: &mut Program, shader: &Shader, target: &Target) -> Result<Vec<Diagnostic>> {
    let mut needs = Needs::new(target);
    code::check(shader, &mut needs)?;
    if target.version.number == 100 {
        loops::fit(program);
        needs.warnings.extend(appendix_a::check(program, shader));
    }
    legacy::rewrite(program, &mut needs)?;
    blocks::flatten(program, &mut needs)?;
    nested_arrays::flatten(program, &mut needs)?;
    declarations::adapt(program, &mut needs)?;
    names::avoid_reserved(program, &mut needs);
    program.header.version = target.version;
    program.header.states_version = true;
    program.header.extensions = needs.extensions();
    crate::structure::drop_unused_extensions(program);
    Ok(needs.warnings)
}
