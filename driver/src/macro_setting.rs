//! One setting of the macros that are left open, as far as the shader has asked about them.

use lunargoo_frontend_glslang::setting::{Answer, Asked, Question};

use crate::listing::Condition;
use crate::{Diagnostic, Severity, Stage};

#[derive(Clone, Default)]
pub struct Setting {
    /// Reading a program adds each question that the earlier ones do not decide.
    pub steps: Vec<Step>,
    /// Whether the `gl_Max*` constants may stay names.
    pub keeps_limits: bool,
    /// Whether one did.
    pub names_limits: bool,
    /// The stages that reached an `#error`, with its text.
    pub stops: Vec<(Stage, String)>,
}

#[derive(Clone)]
pub struct Step {
    pub asked: Asked,
    pub stage: Stage,
    /// It points at the test, and has no message yet.
    pub place: Diagnostic,
}

impl Setting {
    pub fn answers(&self) -> Vec<Answer> {
        self.steps.iter().map(|step| step.asked.answer.clone()).collect()
    }

    /// A warning for each macro, where no `#if` can be kept.
    pub fn assumptions(&self) -> Vec<Diagnostic> {
        let is_first =
            |(at, step): &(usize, &Step)| self.steps[..*at].iter().all(|it| it.asked.name != step.asked.name);
        self.steps.iter().enumerate().filter(is_first).map(|(_, step)| step.assumption()).collect()
    }
}

impl Step {
    pub fn condition(&self) -> Condition {
        Condition::Is(self.asked.answer.question.clone(), self.asked.answer.holds)
    }

    pub fn flipped(&self) -> Self {
        let mut other = self.clone();
        other.asked.answer.holds ^= true;
        other
    }

    /// Such as "`FOG` is undefined".
    pub fn described(&self) -> String {
        match &self.asked.answer {
            Answer { question: Question::Defined(name), holds } => format!("`{name}` is {}", state(*holds)),
            _ => format!("`{}`", self.condition()),
        }
    }

    pub fn assumption(&self) -> Diagnostic {
        let Asked { name, answer, is_of_device, .. } = &self.asked;
        let owner = if *is_of_device { "device" } else { "application" };
        let state = state(answer.holds && matches!(answer.question, Question::Defined(_)));
        self.warning(format!("`{name}` depends on the {owner}, and is taken to be {state}; say which with -D or -U"))
    }

    pub fn warning(&self, message: String) -> Diagnostic {
        self.place.reworded(Severity::Warning, message)
    }

    pub fn error(&self, message: String) -> Diagnostic {
        self.place.reworded(Severity::Error, message).in_translation()
    }
}

fn state(is_defined: bool) -> &'static str {
    if is_defined { "defined" } else { "undefined" }
}
