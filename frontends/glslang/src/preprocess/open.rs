//! The values of `#if` that rest on a macro which is left open. Each becomes a question only once its truth is needed.

use super::Preprocessor;
use crate::setting::{self, Answer, Asked, MAX_QUESTIONS, Question};
use crate::tokens::Token;

pub struct Value {
    /// With each open macro as 0.
    pub number: i64,
    open: Option<Open>,
}

struct Open {
    /// The first such macro in it.
    name: Token,
    /// `None` if it is that macro alone.
    formula: Option<String>,
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self { number, open: None }
    }
}

impl Value {
    pub fn is_zero(&self) -> bool {
        self.number == 0 && self.open.is_none()
    }
}

impl Preprocessor<'_> {
    /// Of a name that is left after expansion. `None` if it is simply undefined.
    pub(super) fn open_value(&mut self, name: Token) -> Option<Value> {
        if !self.is_open(name) {
            return None;
        }
        let defined = Question::Defined(self.text(name).to_owned());
        Some(if self.text(name).starts_with("GL_") {
            i64::from(self.ask_if_defined(name)).into()
        } else if self.implied(&defined) == Some(false) {
            0.into()
        } else {
            Value { number: 0, open: Some(Open { name, formula: None }) }
        })
    }

    /// Of a whole expression. Of one that is open, only the truth can be had.
    pub(super) fn settled(&mut self, value: Value) -> i64 {
        if value.open.is_some() { self.truth(value).into() } else { value.number }
    }

    pub(super) fn truth(&mut self, value: Value) -> bool {
        let Some(Open { name, formula }) = value.open else { return value.number != 0 };
        let question = formula.map_or_else(|| Question::Compares(self.text(name).to_owned(), "!=", 0), Question::Holds);
        self.ask(question, value.number != 0, name)
    }

    /// `operator` stands before `operand`, and gives `number`.
    pub(super) fn prefixed(&self, operator: &str, operand: &Value, number: i64) -> Value {
        let formula = |open: &Open| Open { formula: Some(format!("({operator}{})", self.spelled(operand))), ..*open };
        Value { number, open: operand.open.as_ref().map(formula) }
    }

    /// `operator` stands between the two, and gives `number`.
    pub(super) fn combined(&mut self, left: &Value, operator: &'static str, right: &Value, number: i64) -> Value {
        let mirrored = match operator {
            "==" | "!=" => Some(operator),
            "<" => Some(">"),
            ">" => Some("<"),
            "<=" => Some(">="),
            ">=" => Some("<="),
            _ => None,
        };
        let (name, operator, bound) = match (&left.open, &right.open, mirrored) {
            (None, None, _) => return number.into(),
            (Some(Open { name, formula: None }), None, Some(_)) => (*name, operator, right.number),
            (None, Some(Open { name, formula: None }), Some(mirrored)) => (*name, mirrored, left.number),
            (Some(open), ..) | (_, Some(open), _) => {
                let formula = Some(format!("({} {operator} {})", self.spelled(left), self.spelled(right)));
                return Value { number, open: Some(Open { formula, ..*open }) };
            }
        };
        i64::from(self.ask(Question::Compares(self.text(name).to_owned(), operator, bound), number != 0, name)).into()
    }

    fn spelled(&self, value: &Value) -> String {
        match &value.open {
            Some(open) => open.formula.clone().unwrap_or_else(|| self.text(open.name).to_owned()),
            None => value.number.to_string(),
        }
    }

    fn implied(&self, question: &Question) -> Option<bool> {
        let asked = self.findings.asked.iter().map(|asked| &asked.answer);
        setting::implied(question, self.rules.host.answers.iter().chain(asked))
    }

    pub(super) fn ask(&mut self, question: Question, assumed: bool, token: Token) -> bool {
        if self.findings.asked.len() >= MAX_QUESTIONS {
            return assumed;
        }
        self.implied(&question).unwrap_or_else(|| {
            let asked = Asked {
                answer: Answer { question, holds: assumed },
                name: self.text(token).to_owned(),
                span: token.span,
                is_of_device: !self.is_kept(token),
                version: (self.version.number, self.version.is_es()),
                is_vulkan: self.rules.is_vulkan,
            };
            self.findings.asked.push(asked);
            assumed
        })
    }
}
