//! The compiler's pipeline, held open between its steps so that a check can look at each.

use lunargoo_core::diagnostic::Diagnostic;
use lunargoo_core::ir::Shader;
use lunargoo_core::passes::{self, Settings};
use lunargoo_core::structure::{self, Program};

use crate::Tree;

pub struct Compiled {
    /// Bottom IR.
    pub shader: Shader,
    pub program: Program,
}

impl Compiled {
    pub fn new(source: &Tree, settings: &Settings) -> Result<Self, Diagnostic> {
        let shader = lunargoo_frontend_glslang::lower(&source.program, source.stage)?;
        passes::run(&shader, &shader.target(), settings)?;
        Ok(Self::from_bottom(shader))
    }

    pub fn from_bottom(shader: Shader) -> Self {
        Self { program: structure::structure(&shader, &shader.target()), shader }
    }

    pub fn text(&self) -> String {
        lunargoo_backend_glsl::print(&self.program, &self.shader.target())
    }

    /// What a driver would read.
    pub fn reparsed(&self) -> Result<Tree, String> {
        let tree = Tree::parse(&self.text(), self.shader.header.stage);
        // Its only `const` variables are tables, which are always indexed.
        tree.map(Tree::with_only_literals).map_err(|why| format!("the output is refused: {why}"))
    }
}
