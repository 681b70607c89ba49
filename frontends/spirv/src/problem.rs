//! Why a module is refused, and at which instruction.

use lunargoo_core::diagnostic::{Diagnostic, Span};

use crate::binary::Instruction;

#[derive(Debug)]
pub struct Problem {
    message: String,
    is_placed: bool,
    span: Span,
}

pub type Result<T> = std::result::Result<T, Problem>;

impl Problem {
    pub fn new(message: String) -> Self {
        Self { message, is_placed: false, span: Span::default() }
    }

    /// The first instruction to be named is the innermost, and stays. It may take the line of an outer one.
    pub fn at(mut self, instruction: &Instruction<'_>) -> Self {
        if !std::mem::replace(&mut self.is_placed, true) {
            self.message = format!("{} (Op{:?} at word {})", self.message, instruction.op, instruction.offset);
        }
        if self.span.line == 0 {
            self.span = instruction.span;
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
