//! Tokens as numbers. Operators are not told apart from their characters.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::source::is_word_part;

/// A byte stands for itself, and a word for its place in [`Words`].
pub type Token = u32;

pub const OPEN: Token = b'(' as Token;
pub const CLOSE: Token = b')' as Token;
pub const COMMA: Token = b',' as Token;
pub const HASH: Token = b'#' as Token;
const FIRST_WORD: Token = 256;

#[derive(Default)]
pub struct Words {
    tokens: FxHashMap<Rc<str>, Token>,
    spellings: Vec<Rc<str>>,
}

impl Words {
    pub fn token(&mut self, word: &str) -> Token {
        if let Some(&known) = self.tokens.get(word) {
            return known;
        }
        let (word, token): (Rc<str>, _) = (word.into(), FIRST_WORD + self.spellings.len() as Token);
        self.spellings.push(Rc::clone(&word));
        self.tokens.insert(word, token);
        token
    }

    /// Empty for what is no word.
    pub fn spelling(&self, token: Token) -> &str {
        token.checked_sub(FIRST_WORD).map_or("", |index| &self.spellings[index as usize])
    }

    pub fn scan(&mut self, line: &str, into: &mut Vec<Token>) {
        let (bytes, mut start) = (line.as_bytes(), 0);
        while let Some(&first) = bytes.get(start) {
            let length = bytes[start..].iter().take_while(|&&byte| is_word_part(byte.into())).count();
            if length > 0 {
                into.push(self.token(&line[start..start + length]));
            } else if !first.is_ascii_whitespace() {
                into.push(first.into());
            }
            start += length.max(1);
        }
    }
}

pub fn is_word(token: Token) -> bool {
    token >= FIRST_WORD
}
