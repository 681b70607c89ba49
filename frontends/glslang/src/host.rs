//! What the program that loads a shader adds to it, and what it reads from it.

use std::ops::Range;

use lunargoo_lang::{Constant, Diagnostic, Result, Span, Version};

use crate::ast::{self, Base, Program};
use crate::setting::{Answer, Asked};

#[derive(Clone, Default)]
pub struct Host<'a> {
    /// The files that come after `#version` in each unit.
    pub preludes: Range<usize>,
    /// Those that the application defines at run time.
    pub kept_macros: &'a [String],
    /// What is settled about those, and about the device's.
    pub answers: Vec<Answer>,
    /// Whether a `gl_Max*` constant that the user has not given may stay a name.
    pub keeps_limits: bool,
    /// Constants whose values are wanted.
    pub kept_names: &'a [String],
    /// The language to write, if it is not the shader's own.
    pub target: Option<Version>,
    pub wants_comments: bool,
    pub wants_lines: bool,
    /// It is shown a transcript of what the preprocessor gave, before that is parsed. It may unwind.
    pub witness: Option<&'a dyn Fn(Vec<u8>)>,
}

/// What was found on the way to the tree, also where there is none.
#[derive(Default)]
pub struct Findings {
    /// The questions that [`Host::answers`] left open, in order.
    pub asked: Vec<Asked>,
    /// The text of the `#error` that was reached.
    pub stop: Option<String>,
    /// Those that no `#if` leaves out. Each is safe to print on lines of its own.
    pub comments: Vec<String>,
    /// Whole lines, of those that mean nothing to us.
    pub pragmas: Vec<String>,
    /// The file that each `#include` found.
    pub included: Vec<u32>,
    /// The preprocessed text.
    pub lines: Option<Vec<String>>,
    /// How many of the diagnostics are the preprocessor's warnings. They come first.
    pub warnings: usize,
    /// Whether any `gl_Max*` constant stayed a name.
    pub names_limits: bool,
}

/// The value of the global constant `name`, if there is one.
pub fn global_constant(program: &Program, name: &str) -> Option<Result<Constant>> {
    let symbol = program.symbols.iter().find(|symbol| symbol.name == name && symbol.qualifiers.storage == "const")?;
    let ast::Type { base, rows, columns, dimensions, .. } = &program.types[symbol.ty];
    let ty = if let Base::Scalar(word) = base { ast::numeric(word, *columns, *rows) } else { None };
    Some(ty.filter(|_| dimensions.is_empty()).map(|ty| ast::constant(ty, &symbol.value)).ok_or_else(|| {
        let message = format!("`{name}` cannot be kept, since it is no scalar, vector or matrix");
        Diagnostic::error(Span::default(), message).at_token(name)
    }))
}
