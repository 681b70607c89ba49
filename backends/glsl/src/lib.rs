//! Prints the structured form as GLSL. It spells, and does not decide.
//!
//! This crate is internal to lunargoo, and has no stable API.

mod constants;
mod declarations;
mod defaults;
mod expressions;
mod minify;
mod names;
mod statements;

use lunargoo_core::structure::Program;
use lunargoo_core::target::Target;

use defaults::Defaults;
pub use minify::minify;
use names::Names;

pub fn print(program: &Program, target: &Target) -> String {
    print_named(program, target, Names::choose(program, target, false))
}

/// With short names for all that the application cannot see.
pub fn print_obfuscated(program: &Program, target: &Target) -> String {
    print_named(program, target, Names::choose(program, target, true))
}

fn print_named(program: &Program, target: &Target, names: Names) -> String {
    let mut printer = Printer {
        program,
        target,
        defaults: Defaults::choose(program, &names),
        names,
        function: 0,
        text: String::new(),
        depth: 0,
    };
    printer.header();
    printer.declarations();
    for function in 0..program.functions.len() {
        printer.function = function;
        printer.function();
    }
    printer.text
}

struct Printer<'a> {
    program: &'a Program,
    target: &'a Target,
    names: Names,
    defaults: Defaults,
    /// The one being printed.
    function: usize,
    text: String,
    depth: usize,
}

impl Printer<'_> {
    fn line(&mut self, line: &str) {
        self.text.extend(std::iter::repeat_n("    ", self.depth).chain([line, "\n"]));
    }

    /// One empty line, however often it is called.
    fn gap(&mut self) {
        if !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }
}
