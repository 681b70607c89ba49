//! Each run of the preprocessor in a compilation, shown to a witness, so that a batch can find the variants that are the same.
//!
//! The macros of the options reach a result only by way of these runs. So where each run of one compilation gives the same
//! transcript with the macros of another, and their sources and other options are equal, the two have the same result.

use std::fmt;
use std::sync::Arc;

use lunargoo_frontend_glslang::setting::{Answer, Question};
use serde::{Deserialize, Serialize};

use crate::Stage;

const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

/// What one run is told, besides the sources and the options. There is one for each stage, in each dialect that is tried
/// and each setting of the macros that are left open.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Reading {
    stage: String,
    pub(crate) default_version: u16,
    pub(crate) is_vulkan: bool,
    answers: Vec<(StoredQuestion, bool)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
enum StoredQuestion {
    Defined(String),
    Compares(String, String, i64),
    Holds(String),
}

impl Reading {
    pub(crate) fn new(stage: Stage, default_version: u16, is_vulkan: bool, answers: &[Answer]) -> Self {
        let stored = |question| match question {
            Question::Defined(name) => StoredQuestion::Defined(name),
            Question::Compares(name, operator, number) => StoredQuestion::Compares(name, operator.to_owned(), number),
            Question::Holds(formula) => StoredQuestion::Holds(formula),
        };
        let answers = answers.iter().map(|answer| (stored(answer.question.clone()), answer.holds)).collect();
        Self { stage: stage.suffix().to_owned(), default_version, is_vulkan, answers }
    }

    pub(crate) fn stage(&self) -> Stage {
        Stage::from_suffix(&self.stage).expect("it was made from a stage")
    }

    pub(crate) fn answers(&self) -> Vec<Answer> {
        let question = |stored| match stored {
            StoredQuestion::Defined(name) => Question::Defined(name),
            StoredQuestion::Compares(name, operator, number) => {
                let operator = COMPARISONS.into_iter().find(|&known| known == operator).expect("there are no others");
                Question::Compares(name, operator, number)
            }
            StoredQuestion::Holds(formula) => Question::Holds(formula),
        };
        self.answers
            .iter()
            .map(|(stored, holds)| Answer { question: question(stored.clone()), holds: *holds })
            .collect()
    }
}

type Callback = dyn Fn(&Reading, Vec<u8>) + Send + Sync;

#[derive(Clone, Default)]
pub(crate) struct Witness(pub Option<Arc<Callback>>);

impl fmt::Debug for Witness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() { "a callback" } else { "none" })
    }
}
