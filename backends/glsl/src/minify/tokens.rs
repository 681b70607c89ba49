//! From a line to its words, and from words to text with only the spaces that keep them apart.

fn is_word_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub fn is_word(word: &str) -> bool {
    word.starts_with(|c: char| is_word_part(c) && !c.is_ascii_digit())
}

/// A directive or a comment is one word, which ends its line.
pub fn split(line: &str) -> Vec<String> {
    if line.starts_with('#') || line.starts_with("//") {
        return vec![format!("{line}\n")];
    }
    let (mut words, mut rest) = (Vec::new(), line.trim_start());
    while let Some(first) = rest.chars().next() {
        let mut previous = ' ';
        let mut is_escaped = false;
        let ends = |(at, c): &(usize, char)| {
            let goes_on = match first {
                _ if *at == 0 => true,
                '"' => *at == 1 || previous != '"' || is_escaped,
                '0'..='9' => is_word_part(*c) || *c == '.' || (*c == '-' && previous == 'e'),
                _ if is_word_part(first) => is_word_part(*c),
                // Of the operators with several characters, only these two could be made by accident.
                '+' | '-' => *c == first,
                _ => false,
            };
            is_escaped = previous == '\\' && !is_escaped;
            previous = *c;
            !goes_on
        };
        let end = rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at);
        words.push(rest[..end].to_owned());
        rest = rest[end..].trim_start();
    }
    words
}

pub fn join(words: &[String]) -> String {
    let mut text = String::new();
    // For each open parenthesis, whether a constructor converts what is in it.
    let mut converts: Vec<bool> = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let near =
            |offset: isize| at.checked_add_signed(offset).and_then(|at| words.get(at)).map_or("", String::as_str);
        match word.as_str() {
            "(" => converts.push(is_float_constructor(near(-1))),
            ")" => _ = converts.pop(),
            _ => {}
        }
        let before = if near(-1) == "-" && word != "0.0" { near(-2) } else { near(-1) };
        let is_argument = ["(", ","].contains(&before) && [",", ")"].contains(&near(1));
        let word = shortest_float(word, is_argument && converts.last() == Some(&true)).unwrap_or(word.clone());
        let (last, first) = (text.chars().next_back().unwrap_or('\n'), word.chars().next().unwrap_or(' '));
        if word.ends_with('\n') && last != '\n' {
            text.push('\n');
        } else if (is_word_part(last) && is_word_part(first)) || (last == first && "+-".contains(first)) {
            text.push(' ');
        }
        text.push_str(&word);
    }
    text + "\n"
}

fn is_float_constructor(name: &str) -> bool {
    let size = name.strip_prefix("vec").or(name.strip_prefix("mat"));
    size.is_some_and(|size| matches!(size.as_bytes(), [b'2'..=b'4'] | [b'2'..=b'4', b'x', b'2'..=b'4']))
}

/// `None` for what is no float literal without a suffix.
fn shortest_float(word: &str, may_be_integer: bool) -> Option<String> {
    let value: f64 =
        word.parse().ok().filter(|_| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains(['.', 'e']))?;
    // Any precision of integers holds this much.
    if may_be_integer && value.fract() == 0.0 && value < 256.0 {
        return Some(value.to_string());
    }
    let plain = value.to_string();
    let plain = if plain.contains('.') { plain.trim_start_matches('0').to_owned() } else { plain + "." };
    let scientific = format!("{value:e}");
    let (digits, exponent) = scientific.split_once('e')?;
    let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len() as i32);
    let whole = format!("{}e{}", digits.replace('.', ""), exponent.parse::<i32>().ok()? - decimals);
    Some(if whole.len() < plain.len() { whole } else { plain })
}
