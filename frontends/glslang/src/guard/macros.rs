//! Expands macros within a budget. It knows no `#if`, so of several definitions the longest counts.

use std::rc::Rc;

use super::tokens::{CLOSE, COMMA, HASH, OPEN, Token, Words, is_word};

/// Tokens read or copied, in one shader.
const MAX_STEPS: usize = 8_000_000;
pub const MAX_DEPTH: usize = 256;
/// glslang refuses a longer word.
const MAX_WORD_BYTES: usize = 1024;

pub enum Excess {
    Size,
    Depth,
}

struct Definition {
    parameters: Option<Vec<Token>>,
    body: Vec<Token>,
}

#[derive(Default)]
pub struct Macros {
    pub words: Words,
    /// By token. A macro is taken out while it is expanded, since it is not expanded within itself.
    definitions: Vec<Option<Rc<Definition>>>,
    steps: usize,
}

impl Macros {
    /// `rest` is what follows `#define`.
    pub fn define(&mut self, rest: &str) {
        let (rest, mut tokens) = (rest.trim_start(), Vec::new());
        self.words.scan(rest, &mut tokens);
        let Some((&name, tokens)) = tokens.split_first().filter(|(name, _)| is_word(**name)) else { return };
        let has_parameters = rest.get(self.words.spelling(name).len()..).is_some_and(|rest| rest.starts_with('('));
        let close = tokens.iter().position(|&token| token == CLOSE).filter(|_| has_parameters);
        let parameters = close.map(|close| tokens[..close].iter().copied().filter(|&token| is_word(token)).collect());
        let body = tokens[close.map_or(0, |close| close + 1)..].to_vec();
        self.definitions.resize(self.definitions.len().max(name as usize + 1), None);
        let known = &mut self.definitions[name as usize];
        if known.as_ref().is_none_or(|known| known.body.len() < body.len()) {
            *known = Some(Rc::new(Definition { parameters, body }));
        }
    }

    fn spend(&mut self, steps: usize) -> Result<(), Excess> {
        self.steps += steps;
        if self.steps > MAX_STEPS { Err(Excess::Size) } else { Ok(()) }
    }

    /// Adds what the first of `tokens` expands to, and returns those that follow it and its arguments.
    pub fn expand_first<'t>(
        &mut self,
        tokens: &'t [Token],
        depth: usize,
        into: &mut Vec<Token>,
    ) -> Result<&'t [Token], Excess> {
        let (mut name, mut rest) = (tokens[0], &tokens[1..]);
        loop {
            self.spend(1)?;
            let definition = self.definitions.get(name as usize).cloned().flatten();
            let Some(definition) = definition.filter(|it| it.parameters.is_none() || rest.first() == Some(&OPEN))
            else {
                into.push(name);
                return Ok(rest);
            };
            if depth >= MAX_DEPTH {
                return Err(Excess::Depth);
            }
            let mut given = Vec::new();
            if definition.parameters.is_some() {
                (given, rest) = arguments(rest);
            }
            let (body, start) = (self.substitute(&definition, &given, depth)?, into.len());
            self.definitions[name as usize] = None;
            let outcome = self.expand(&body, depth + 1, into);
            self.definitions[name as usize] = Some(definition);
            outcome?;
            // It may end in the name of another, whose arguments come next.
            match into[start..].last() {
                Some(&last) if last != name && rest.first() == Some(&OPEN) && self.takes_arguments(last) => name = last,
                _ => return Ok(rest),
            }
            into.pop();
        }
    }

    pub fn expand(&mut self, mut tokens: &[Token], depth: usize, into: &mut Vec<Token>) -> Result<(), Excess> {
        while !tokens.is_empty() {
            tokens = self.expand_first(tokens, depth, into)?;
        }
        Ok(())
    }

    fn takes_arguments(&self, name: Token) -> bool {
        matches!(self.definitions.get(name as usize), Some(Some(definition)) if definition.parameters.is_some())
    }

    fn substitute(&mut self, definition: &Definition, given: &[&[Token]], depth: usize) -> Result<Vec<Token>, Excess> {
        // An argument is expanded even if it is not used.
        let mut expanded = vec![Vec::new(); given.len()];
        for (argument, into) in given.iter().zip(&mut expanded) {
            self.spend(argument.len() + 1)?;
            self.expand(argument, depth + 1, into)?;
        }
        let (parameters, body) = (definition.parameters.as_deref().unwrap_or_default(), &definition.body);
        self.spend(body.len() * (1 + parameters.len() / 16))?;
        let mut result: Vec<Token> = Vec::new();
        for (index, token) in body.iter().enumerate().filter(|(_, token)| **token != HASH) {
            let (is_after_paste, is_before_paste) =
                (index > 0 && body[index - 1] == HASH, body.get(index + 1) == Some(&HASH));
            let mut part =
                match parameters.iter().position(|parameter| parameter == token).filter(|&at| at < given.len()) {
                    Some(at) if is_after_paste || is_before_paste => given[at],
                    Some(at) => &expanded[at],
                    None => std::slice::from_ref(token),
                };
            self.spend(part.len())?;
            if let (true, Some(left), [right, rest @ ..]) = (is_after_paste, result.last_mut(), part) {
                let word = [self.words.spelling(*left), self.words.spelling(*right)].concat();
                self.spend(word.len())?;
                if is_word(*left) && is_word(*right) && word.len() <= MAX_WORD_BYTES {
                    (*left, part) = (self.words.token(&word), rest);
                }
            }
            result.extend(part);
        }
        Ok(result)
    }
}

/// The arguments in the parentheses that `tokens` start with, and what follows them.
fn arguments(tokens: &[Token]) -> (Vec<&[Token]>, &[Token]) {
    let (mut found, mut start, mut depth) = (Vec::new(), 1, 0);
    for (index, &token) in tokens.iter().enumerate() {
        depth += i32::from(token == OPEN) - i32::from(token == CLOSE);
        if depth == 0 || (depth == 1 && token == COMMA) {
            found.push(&tokens[start..index]);
            start = index + 1;
        }
        if depth == 0 {
            return (found, &tokens[start..]);
        }
    }
    found.push(&tokens[start..]);
    (found, &[])
}
