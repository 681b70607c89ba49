//! The GLSL back end. [`lower`] decides, and the rest spells.
//!
//! This crate is internal to lunargoo, and has no stable API.

mod constants;
mod declarations;
mod defaults;
mod expressions;
mod hints;
mod intrinsics;
mod lines;
pub mod lower;
mod minify;
mod names;
mod statements;
mod subroutines;
mod wrap;

pub use constants::print_constant;
use defaults::Defaults;
use lunargoo_backend_interface::{BackEnd, Code, Refusal, Shader};
use lunargoo_lang::Target;
use lunargoo_transform::Transform;
use lunargoo_tree::Tree;
pub use minify::minify;
use names::Names;

/// Deeper code stands no further in, or the text would grow with the square of its depth.
const MAX_INDENTED_DEPTH: usize = 32;

/// By default, the text is for people to read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    /// Short names for all that the application cannot see.
    pub is_obfuscated: bool,
    /// For [`minify`] to make the fewest bytes of.
    pub is_compact: bool,
}

/// The back end.
pub struct Glsl(pub Style);

impl BackEnd for Glsl {
    type Output = Code;

    fn lowering(&self) -> Option<Vec<Transform>> {
        Some(lower::transforms(self.0))
    }

    fn write(&mut self, shader: Shader<'_>) -> Result<Code, Refusal> {
        let (tree, target) = shader.tree();
        intrinsics::check(&tree.header.intrinsics).map_err(Refusal)?;
        let mut printer = Printer::new(tree, target, self.0);
        printer.header();
        printer.declarations();
        printer.intrinsics();
        printer.link_checks();
        printer.subroutine_types_and_uniforms();
        for function in printer.definitions() {
            printer.function = function;
            printer.function();
        }
        Ok(Code::Text(printer.text))
    }
}

struct Printer<'a> {
    tree: &'a Tree,
    target: &'a Target,
    names: Names,
    style: Style,
    defaults: Defaults,
    /// The one being printed.
    function: usize,
    text: String,
    depth: usize,
}

impl<'a> Printer<'a> {
    fn new(tree: &'a Tree, target: &'a Target, style: Style) -> Self {
        let names = Names::choose(tree, target, style);
        let defaults = Defaults::choose(tree, &names);
        Self { tree, target, defaults, names, style, function: 0, text: String::new(), depth: 0 }
    }

    fn line(&mut self, line: &str) {
        let lines = match 4 * self.depth.min(MAX_INDENTED_DEPTH) {
            _ if self.style.is_compact => vec![(0, line)],
            // All of a statement must be on the line that it is said to be on.
            indent if self.states_lines() => vec![(indent, line)],
            indent => wrap::lines(line, indent),
        };
        for (indent, line) in lines {
            self.text.extend(std::iter::repeat_n("    ", indent / 4).chain([line, "\n"]));
        }
    }

    /// One empty line, however often it is called.
    fn gap(&mut self) {
        if !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }
}
