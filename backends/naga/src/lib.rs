//! Writes the tree as WGSL, HLSL or Metal, by way of a `naga::Module`.
//!
//! This crate is internal to lunargoo, and has no stable API.

use lunargoo_backend_interface::{BackEnd, Code, Refusal, Shader};

/// The back end. The target says which language it writes.
pub struct Naga {
    pub keeps_names: bool,
}

impl BackEnd for Naga {
    type Output = Code;

    fn write(&mut self, shader: Shader<'_>) -> Result<Code, Refusal> {
        Err(Refusal::new(format!("{} cannot be written yet", shader.tree().1.language.title())))
    }
}
