//! What a shader asks about macros whose state is not known when it is built. The answers make one *setting*.

use lunargoo_lang::Span;

/// A path of this many questions has more settings than any caller takes, so later ones are not recorded.
pub const MAX_QUESTIONS: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Question {
    Defined(String),
    /// A macro, one of the six comparisons, and a number.
    Compares(String, &'static str, i64),
    /// Any other expression, in parentheses. It is taken to be independent of all other questions.
    Holds(String),
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub question: Question,
    pub holds: bool,
}

/// A question that no earlier answer decided, with the answer that was assumed.
#[derive(Clone, Debug)]
pub struct Asked {
    pub answer: Answer,
    /// The macro, and where it was tested.
    pub name: String,
    pub span: Span,
    /// Whether it is the device's, and not one that the user asked to keep.
    pub is_of_device: bool,
    /// The number of the unit's version, and whether that is ES.
    pub version: (u16, bool),
    pub is_vulkan: bool,
}

/// The comparison that holds where `operator` does not.
pub fn opposite(operator: &str) -> &'static str {
    match operator {
        "==" => "!=",
        "!=" => "==",
        "<" => ">=",
        ">=" => "<",
        ">" => "<=",
        _ => ">",
    }
}

/// The values that a macro may have. One that is undefined counts as 0, as it does in `#if`.
struct Values {
    least: i128,
    greatest: i128,
    excluded: Vec<i128>,
}

impl Values {
    fn of<'a>(name: &str, answers: impl Iterator<Item = &'a Answer>) -> Self {
        let mut values = Self { least: i64::MIN.into(), greatest: i64::MAX.into(), excluded: Vec::new() };
        for Answer { question, holds } in answers {
            match question {
                Question::Defined(other) if other == name && !holds => values.narrow("==", 0),
                Question::Compares(other, operator, number) if other == name => {
                    values.narrow(if *holds { operator } else { opposite(operator) }, *number);
                }
                _ => {}
            }
        }
        values
    }

    fn narrow(&mut self, operator: &str, number: i64) {
        let number = i128::from(number);
        match operator {
            "!=" => self.excluded.push(number),
            "==" => (self.least, self.greatest) = (self.least.max(number), self.greatest.min(number)),
            "<" | "<=" => self.greatest = self.greatest.min(number - i128::from(operator == "<")),
            _ => self.least = self.least.max(number + i128::from(operator == ">")),
        }
    }

    fn allows(mut self, operator: &str, number: i64) -> bool {
        self.narrow(operator, number);
        (self.least..=self.greatest).any(|value| !self.excluded.contains(&value))
    }
}

/// What follows from `answers`, if anything does.
pub fn implied<'a>(question: &Question, answers: impl Iterator<Item = &'a Answer> + Clone) -> Option<bool> {
    if let Some(same) = answers.clone().find(|answer| answer.question == *question) {
        return Some(same.holds);
    }
    let allows = |name: &str, operator: &str, number: i64| Values::of(name, answers.clone()).allows(operator, number);
    match question {
        Question::Defined(name) => (!allows(name, "==", 0)).then_some(true),
        Question::Compares(name, operator, number) => {
            let may_hold = allows(name, operator, *number);
            (may_hold != allows(name, opposite(operator), *number)).then_some(may_hold)
        }
        Question::Holds(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn earlier_answers_decide_later_questions() {
        let (defined, is) = (Question::Defined("Q".into()), |op, n| Question::Compares("Q".into(), op, n));
        let given = |answers: &[(Question, bool)], question: Question| {
            let answers: Vec<_> = answers.iter().cloned().map(|(question, holds)| Answer { question, holds }).collect();
            implied(&question, answers.iter())
        };
        assert_eq!(given(&[(defined.clone(), false)], is("<", 1)), Some(true));
        assert_eq!(given(&[(defined.clone(), true)], is("<", 1)), None);
        assert_eq!(given(&[(is(">", 1), true)], defined.clone()), Some(true));
        assert_eq!(given(&[(is(">", 1), false)], defined), None);
        assert_eq!(given(&[(is("==", 1), true)], is("==", 2)), Some(false));
        assert_eq!(given(&[(is(">=", 1), true), (is(">", 2), false), (is("==", 1), false)], is("==", 2)), Some(true));
    }
}
