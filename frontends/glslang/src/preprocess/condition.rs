//! The expressions of `#if` and `#line`. They are computed in 64 bits, as Mesa does.

use lunargoo_lang::Result;

use super::Preprocessor;
use super::open::Value;
use crate::tokens::{Kind, Token};

/// From the loosest to the tightest.
const BINARY: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

struct Expression<'p, 'a, 't> {
    preprocessor: &'p mut Preprocessor<'a>,
    directive: Token,
    rest: &'t [Token],
}

impl Preprocessor<'_> {
    /// The value of the expression that `tokens` start with, and those that follow it.
    pub(super) fn evaluate<'t>(&mut self, directive: Token, tokens: &'t [Token]) -> Result<(i64, &'t [Token])> {
        let mut expression = Expression { preprocessor: self, directive, rest: tokens };
        let (value, rest) = (expression.binary(0, true)?, expression.rest);
        Ok((self.settled(value), rest))
    }
}

impl Expression<'_, '_, '_> {
    fn take(&mut self) -> Result<Token> {
        let first = self.rest.split_off_first().copied();
        first.ok_or_else(|| self.preprocessor.error(self.directive, "the expression is incomplete"))
    }

    /// It does not count on the side of `&&` or `||` that is cut short.
    fn binary(&mut self, loosest: usize, counts: bool) -> Result<Value> {
        let mut left = self.unary(counts)?;
        while let Some(&token) = self.rest.first() {
            let text = self.preprocessor.text(token);
            let find = |level: usize| Some((level, *BINARY[level].iter().find(|known| **known == text)?));
            let Some((level, operator)) = (loosest..BINARY.len()).find_map(find) else { break };
            self.take()?;
            if matches!(operator, "||" | "&&") {
                let first = self.preprocessor.truth(left);
                let is_decided = first == (operator == "||");
                let second = self.binary(level + 1, counts && !is_decided)?;
                left = i64::from(if is_decided { first } else { self.preprocessor.truth(second) }).into();
                continue;
            }
            let right = self.binary(level + 1, counts)?;
            if counts && right.is_zero() && matches!(operator, "/" | "%") {
                return Err(self.preprocessor.error(token, "division by 0"));
            }
            left = self.preprocessor.combined(&left, operator, &right, apply(operator, left.number, right.number));
        }
        Ok(left)
    }

    fn unary(&mut self, counts: bool) -> Result<Value> {
        let token = self.take()?;
        Ok(match (token.kind, self.preprocessor.text(token)) {
            (Kind::Number, text) => integer(text)
                .ok_or_else(|| self.preprocessor.error(token, "a directive can only compute integers"))?
                .into(),
            (Kind::Defined, _) => i64::from(counts && self.preprocessor.ask_if_defined(token)).into(),
            (Kind::Name, _) => {
                if let Some(value) = counts.then(|| self.preprocessor.open_value(token)).flatten() {
                    return Ok(value);
                }
                if counts && self.preprocessor.version.is_es() {
                    self.preprocessor.object(token, "ES allows no undefined macro in an expression")?;
                }
                0.into()
            }
            (_, "+") => self.unary(counts)?,
            (_, "-") => self.unary(counts).map(|it| self.preprocessor.prefixed("-", &it, it.number.wrapping_neg()))?,
            (_, "~") => self.unary(counts).map(|it| self.preprocessor.prefixed("~", &it, !it.number))?,
            (_, "!") => self.unary(counts).map(|it| i64::from(!self.preprocessor.truth(it)))?.into(),
            (_, "(") => {
                let (value, close) = (self.binary(0, counts)?, self.take()?);
                if self.preprocessor.text(close) != ")" {
                    return Err(self.preprocessor.error(close, "expected `)`"));
                }
                value
            }
            _ => return Err(self.preprocessor.error(token, "expected a number or a macro")),
        })
    }
}

fn apply(operator: &str, left: i64, right: i64) -> i64 {
    let distance = u32::try_from(right).unwrap_or(u32::MAX);
    match operator {
        "|" => left | right,
        "^" => left ^ right,
        "&" => left & right,
        "==" => (left == right).into(),
        "!=" => (left != right).into(),
        "<" => (left < right).into(),
        ">" => (left > right).into(),
        "<=" => (left <= right).into(),
        ">=" => (left >= right).into(),
        "<<" => left.checked_shl(distance).unwrap_or(0),
        ">>" => left >> distance.min(63),
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "*" => left.wrapping_mul(right),
        "/" => left.checked_div(right).unwrap_or(0),
        _ => left.checked_rem(right).unwrap_or(0),
    }
}

fn integer(text: &str) -> Option<i64> {
    let digits = text.strip_suffix(['u', 'U']).unwrap_or(text);
    match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => i64::from_str_radix(&digits[2..], 16).ok(),
        [b'0', ..] => i64::from_str_radix(digits, 8).ok(),
        _ => digits.parse().ok(),
    }
}
