//! Why a module is refused, and at which instruction.

use lunargoo_lang::{Diagnostic, Span};

#[derive(Debug)]
pub struct Problem {
    message: String,
    is_placed: bool,
    span: Span,
}

pub const HANDLE_IN_VARIABLE: &str = "a texture, sampler or image is held in a variable or chosen at run time; \
    legalise the module first, as `spirv-opt --legalize-hlsl` does";

pub type Result<T> = std::result::Result<T, Problem>;

impl Problem {
    pub fn new(message: String) -> Self {
        Self { message, is_placed: false, span: Span::default() }
    }

    /// The first instruction to be named is the innermost, and stays. It may take the line of an outer one.
    pub fn at(mut self, op: rspirv::spirv::Op, offset: usize, span: Span) -> Self {
        if !std::mem::replace(&mut self.is_placed, true) {
            self.message = format!("{} (Op{op:?} at word {offset})", self.message);
        }
        if self.span.line == 0 {
            self.span = span;
        }
        self
    }

    /// For where the file that the line is in cannot be told.
    pub fn without_line(self) -> Self {
        Self { span: Span::default(), ..self }
    }
}

impl From<Problem> for Diagnostic {
    fn from(problem: Problem) -> Self {
        Self::error(problem.span, problem.message)
    }
}

/// Returns a [`Problem`] with this message.
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::problem::Problem::new(format!($($message)+)))
    };
}

/// Refuses unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            $crate::problem::refuse!($($message)+);
        }
    };
}

pub(crate) use {ensure, refuse};
