//! Prints the structured form as GLSL. It spells, and does not decide.
//!
//! This crate is internal to lunargoo, and has no stable API.

mod constants;
mod declarations;
mod defaults;
mod expressions;
mod hints;
mod minify;
mod names;
mod statements;
mod subroutines;
mod wrap;

use lunargoo_core::structure::Program;
use lunargoo_core::target::Target;

pub use constants::print_constant;
use defaults::Defaults;
pub use minify::minify;
use names::Names;

/// By default, the text is for people to read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    /// Short names for all that the application cannot see.
    pub is_obfuscated: bool,
    /// For [`minify`] to make the fewest bytes of.
    pub is_compact: bool,
}

pub fn print(program: &Program, target: &Target) -> String {
    print_in(program, target, Style::default())
}

pub fn print_in(program: &Program, target: &Target, style: Style) -> String {
    let mut printer = Printer::new(program, target, style);
    printer.header();
    printer.declarations();
    printer.subroutine_types_and_uniforms();
    for function in printer.definitions() {
        printer.function = function;
        printer.function();
    }
    printer.text
}

struct Printer<'a> {
    program: &'a Program,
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
    fn new(program: &'a Program, target: &'a Target, style: Style) -> Self {
        let names = Names::choose(program, target, style);
        let defaults = Defaults::choose(program, &names);
        Self { program, target, defaults, names, style, function: 0, text: String::new(), depth: 0 }
    }

    fn line(&mut self, line: &str) {
        let lines = if self.style.is_compact { vec![(0, line)] } else { wrap::lines(line, 4 * self.depth) };
        for (indent, line) in lines {
            self.text.extend(std::iter::repeat_n(" ", indent).chain([line, "\n"]));
        }
    }

    /// One empty line, however often it is called.
    fn gap(&mut self) {
        if !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }
}
