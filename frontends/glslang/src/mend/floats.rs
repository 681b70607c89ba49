//! Makes glslang fold constants in floats, as drivers do. By itself it keeps them all in doubles.
//!
//! `bridge/rounding.cpp` rounds each literal, and each operand of an operator. glslang has no hook for arguments,
//! initialisers and returned values, so those that may be constant are made operands too:
//!
//! ```text
//! floor(0.1 * 10.0)        floor((!!(0.1 * 10.0)))
//! ```
//!
//! That changes no `bool`. For any other type glslang keeps the operand, and reports an error that the bridge drops.
//! The same hook [folds the calls](crate::constant_calls) that glslang would not, where a constant may be needed.

use super::Edits;
use crate::constant_calls::is_unfolded;
use crate::tokens::{Kind, Unit};

/// What some tokens hold.
#[derive(Clone, Copy, Default)]
struct Contents {
    has_variable: bool,
    has_float: bool,
    /// An operator or a call, outside square brackets. So it is nothing that could be assigned to.
    computes: bool,
}

/// What stands between a pair of brackets.
#[derive(Default)]
struct Level {
    /// Whether commas part arguments or the elements of an initialiser here.
    is_list: bool,
    /// Where the argument, initialiser or returned value starts that is being read.
    start: Option<usize>,
    value: Contents,
    /// How many `?` of that value wait for their `:`.
    questions: usize,
    whole: Contents,
    /// What stands here may have to be constant, even in a statement with no `const`.
    needs_constants: bool,
    /// The name before the bracket, if it is that of a function which glslang does not fold.
    unfolded: Option<usize>,
}

/// Makes an operand of the tokens from `start` up to `end`.
fn hook(start: usize, end: usize, edits: &mut Edits) {
    edits.insert(start, "(!!(");
    edits.insert(end, "))");
}

impl Level {
    fn add(&mut self, more: Contents) {
        for contents in [&mut self.value, &mut self.whole] {
            contents.has_variable |= more.has_variable;
            contents.has_float |= more.has_float;
            contents.computes |= more.computes;
        }
    }

    fn start_value(&mut self, start: Option<usize>) {
        (self.start, self.value, self.questions) = (start, Contents::default(), 0);
    }

    fn end_value(&self, end: usize, edits: &mut Edits) {
        let Contents { has_variable, has_float, computes } = self.value;
        if let Some(start) = self.start.filter(|_| has_float && computes && !has_variable) {
            hook(start, end, edits);
        }
    }
}

pub fn round(unit: &Unit, edits: &mut Edits) {
    // For each word that some scope has made a constant, whether it may hold floats.
    let mut constants: Vec<Option<bool>> = vec![None; unit.words.spellings().len()];
    // Within a statement that has had `const`, the same for what it declares.
    let mut declares: Option<bool> = None;
    let (mut level, mut outer) = (Level { needs_constants: true, ..Level::default() }, Vec::new());
    let (mut text, mut after) = ("", unit.text(0));
    for (index, token) in unit.code.iter().enumerate() {
        let before = text;
        (text, after) = (after, unit.text(index + 1));
        match (token.kind, text.as_bytes()) {
            (Kind::Number, _) => {
                keep_finite(unit, index, edits);
                level.add(Contents { has_float: is_float(text), ..Contents::default() });
            }
            (Kind::Name, b"const") => declares = Some(!matches!(after, "int" | "uint" | "bool")),
            (Kind::Name, b"return") | (_, b"=") if level.start.is_none() => level.start_value(Some(index + 1)),
            (Kind::Name, _) if before == "." || matches!(text, "true" | "false") => {}
            (Kind::Name, _) => {
                if let Some(has_float) = declares.filter(|_| matches!(after, "=" | "[")) {
                    *constants[token.word.index()].get_or_insert(false) |= has_float;
                }
                let (constant, is_call) = (constants[token.word.index()], after == "(");
                let is_measured = after == "." && unit.text(index + 2) == "length";
                let is_float_type =
                    is_call && (text.starts_with("float") || text.starts_with("vec") || text.starts_with("mat"));
                level.add(Contents {
                    has_variable: constant.is_none() && !is_call && !is_measured && !text.starts_with("gl_Max"),
                    has_float: constant.unwrap_or(is_float_type),
                    computes: is_call && !(is_float_type && holds_only_floats(unit, index + 2)),
                });
            }
            (_, b"+" | b"-") if matches!(before, "(" | "," | "=" | "{" | "return") => {}
            (_, b"+" | b"-" | b"*" | b"/") => level.add(Contents { computes: true, ..Contents::default() }),
            (_, b"(" | b"[" | b"{") => {
                let is_list = match text {
                    "(" => before == "]" || (index > 0 && unit.is_name(index - 1) && !is_statement_keyword(before)),
                    "{" => level.start == Some(index),
                    _ => false,
                };
                let needs_constants = text == "[" || (level.needs_constants && (is_list || text == "("));
                let is_unfolded = (needs_constants || declares.is_some()) && text == "(" && is_unfolded(before);
                let unfolded = is_unfolded.then(|| index - 1);
                let start = is_list.then_some(index + 1);
                let inner = Level { is_list, start, needs_constants, unfolded, ..Level::default() };
                outer.push(std::mem::replace(&mut level, inner));
            }
            (_, b")" | b"]" | b"}") => {
                level.end_value(index, edits);
                if let Some(name) = level.unfolded.filter(|_| !level.whole.has_variable) {
                    hook(name, index + 1, edits);
                }
                let inner = std::mem::replace(&mut level, outer.pop().unwrap_or_default()).whole;
                // A list in braces is no expression.
                let has_variable = inner.has_variable || text == "}";
                level.add(Contents { has_variable, computes: inner.computes && text == ")", ..inner });
            }
            // In `c ? a, b : d` it parts no arguments.
            (_, b",") if level.questions > 0 => {}
            (_, b"," | b";") => {
                level.end_value(index, edits);
                level.start_value(level.is_list.then_some(index + 1));
                declares = declares.filter(|_| text == ",");
            }
            (_, b"?") => level.questions += 1,
            (_, b":") if level.questions > 0 => level.questions -= 1,
            // It belongs to a `?` before the value, as in `c ? x = 1.0 : 2.0`.
            (_, b":") => level.start_value(None),
            _ => {}
        }
    }
}

/// Whether the arguments from `start` on are all plain literals, as in most tables. They need no more rounding.
fn holds_only_floats(unit: &Unit, start: usize) -> bool {
    let is_plain = |index: &usize| match unit.text(*index).as_bytes() {
        b"," | b"-" => true,
        [b'0'..=b'9', rest @ ..] => rest.contains(&b'.') && !rest.iter().any(|byte| matches!(byte, b'l' | b'L')),
        _ => false,
    };
    (start..).find(|index| !is_plain(index)).is_some_and(|index| unit.text(index) == ")")
}

fn is_statement_keyword(word: &str) -> bool {
    matches!(word, "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "return" | "layout")
}

fn is_float(number: &str) -> bool {
    number.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E'))
        && !number.bytes().any(|byte| matches!(byte, b'x' | b'X'))
}

/// In ES, glslang makes an infinity of each literal from 2^127 on, though floats go to twice that.
fn keep_finite(unit: &Unit, index: usize, edits: &mut Edits) {
    let text = unit.text(index);
    if unit.version.is_es() && (text.len() > 38 || text.contains(['e', 'E'])) && is_float(text) {
        let value = text.strip_suffix(['f', 'F']).unwrap_or(text).parse::<f32>();
        if let Some(value) = value.ok().filter(|value| (2_f32.powi(127)..=f32::MAX).contains(value)) {
            edits.replace(index, format!("({:e} * 2.0)", value / 2.0));
        }
    }
}
