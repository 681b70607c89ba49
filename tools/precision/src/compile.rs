//! What the compiler makes of a shader at each step that a check looks at.

use lunargoo_backend_glsl::Glsl;
use lunargoo_backend_interface::{Code, hand_over};
use lunargoo_driver::{Compiler, Error, Internals, Options, Source, Stage};
use lunargoo_gla::Shader;

use crate::Tree;

pub struct Compiled {
    /// Bottom IR.
    pub shader: Shader,
    pub program: lunargoo_tree::Tree,
}

impl Compiled {
    pub fn new(source: &Tree, options: Options) -> Result<Self, Error> {
        let sources = [Source::new("", Stage::from_inner(source.stage), &source.text)];
        let (shader, program) = Compiler::new(options).inspect(&sources)?.remove(0);
        Ok(Self { shader, program })
    }

    pub fn text(&self) -> String {
        match hand_over(&self.program, &self.shader.target(), &mut Glsl(Default::default())) {
            Ok(Code::Text(text)) => text,
            other => unreachable!("the printer gave {other:?}"),
        }
    }

    /// What a driver would read.
    pub fn reparsed(&self) -> Result<Tree, String> {
        let tree = Tree::parse(&self.text(), self.shader.header.stage);
        // Its only `const` variables are tables, which are always indexed.
        tree.map(Tree::with_only_literals).map_err(|why| format!("the output is refused: {why}"))
    }
}
