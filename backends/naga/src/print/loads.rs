//! naga gives each load a line of its own. Where the builder has marked one, its text takes the place of its name.
//!
//! ```text
//! let gl_LoadInPlace_4 = uniforms.scale;
//! size = (size * gl_LoadInPlace_4);         size = (size * uniforms.scale);
//! ```

use rustc_hash::FxHashMap;

/// The name of a load between which and its uses nothing is written. naga adds a suffix to all but the first.
pub const IN_PLACE: &str = "gl_LoadInPlace";

/// The longest that is written twice. Loads that index each other would otherwise double at each step.
const MAX_BYTES: usize = 400;

pub fn put_in_place(text: &str) -> String {
    let (mut loads, mut result) = (FxHashMap::default(), String::with_capacity(text.len()));
    for line in text.split_inclusive('\n') {
        match declaration(line).map(|(name, value)| (name, substitute(value, &loads))) {
            Some((name, value)) if value.len() <= MAX_BYTES => _ = loads.insert(name, value),
            _ => result += &substitute(line, &loads),
        }
    }
    result
}

/// `let NAME = VALUE;`, or the same with a type.
fn declaration(line: &str) -> Option<(&str, &str)> {
    let (declared, value) = line.trim().strip_suffix(';')?.split_once(" = ")?;
    let (start, name) = declared.split_once(' ')?;
    let is_word = |word: &str| word.chars().all(is_in_word);
    (name.starts_with(IN_PLACE) && is_word(start) && is_word(name)).then_some((name, value))
}

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn substitute(text: &str, loads: &FxHashMap<&str, String>) -> String {
    let replace = |piece: &str| {
        let word = piece.trim_end_matches(|letter| !is_in_word(letter));
        loads.get(word).map_or(word, String::as_str).to_owned() + &piece[word.len()..]
    };
    text.split_inclusive(|letter| !is_in_word(letter)).map(replace).collect()
}
