//! `#version`. It decides which macros there are, so it is sought before all else.

use lunargoo_lang::{Diagnostic, Result, Span};

use super::lexer::Lexer;
use crate::messages;
use crate::version::{Profile, Version};

impl Version {
    /// `lexer` stands at the start of the unit.
    pub fn find(lexer: &Lexer, default: u16, is_vulkan: bool) -> Result<Self> {
        let found = line(lexer.clone());
        let (span, is_late) = (found.as_ref().map(|line| line.span), found.as_ref().is_some_and(|line| line.is_late));
        let refuse = |message: &str| {
            let span = span.unwrap_or(Span { file: lexer.file, line: 1, column: 0 });
            Diagnostic::error(span, format!("`#version`: {message}")).at_token("#version")
        };
        let words: Vec<&str> = found.iter().flat_map(|line| &line.words).map(String::as_str).collect();
        if let Some((stray, span)) = words.concat().chars().find(|c| !c.is_ascii()).zip(span) {
            return Err(Diagnostic::error(span, messages::of_stray_character(stray)).at_token(&stray.to_string()));
        }
        let number = match words.first() {
            None if found.is_none() => default,
            word => {
                word.and_then(|word| word.parse().ok()).ok_or_else(|| refuse("there is no such version of GLSL"))?
            }
        };
        let written = match words.get(1..).unwrap_or_default() {
            [] => Profile::None,
            ["core"] => Profile::Core,
            ["compatibility"] => Profile::Compatibility,
            ["es"] => Profile::Es,
            _ => return Err(refuse("only `es`, `core` or `compatibility` may follow the number")),
        };
        if let Some(fault) = fault(number, written, is_vulkan) {
            return Err(refuse(fault));
        }
        let profile = match (written, number) {
            (Profile::None, 100) => Profile::Es,
            (Profile::None, 150..) => Profile::Core,
            _ => written,
        };
        Ok(Self { number, profile, span, is_late })
    }
}

fn fault(number: u16, written: Profile, is_vulkan: bool) -> Option<&'static str> {
    let needs_es = matches!(number, 300 | 310 | 320);
    let is_es = needs_es || number == 100;
    let is_before = |es: u16, desktop: u16| number < if is_es { es } else { desktop };
    Some(if !is_es && ![110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460].contains(&number) {
        "there is no such version of GLSL"
    } else if needs_es != (written == Profile::Es) {
        "versions 300, 310 and 320 take the profile `es`, and no other version does"
    } else if number < 150 && written != Profile::None {
        "versions before 150 take no profile"
    } else if is_vulkan && (is_before(310, 140) || written == Profile::Compatibility) {
        "Vulkan needs version 310 es or 140, and has no compatibility profile"
    } else {
        return None;
    })
}

struct Line {
    span: Span,
    is_late: bool,
    /// The first few after `version`.
    words: Vec<String>,
}

fn line(mut lexer: Lexer) -> Option<Line> {
    let mut is_late = false;
    loop {
        if let Some(first) = lexer.next_in_line() {
            let second = lexer.next_in_line().filter(|_| lexer.spelling(&first) == "#");
            if let Some(name) = second.filter(|name| lexer.spelling(name) == "version") {
                let words = std::iter::from_fn(|| lexer.next_in_line().map(|word| lexer.spelling(&word).to_owned()));
                return Some(Line { span: name.span, is_late, words: words.take(3).collect() });
            }
            is_late = true;
        }
        lexer.next_line().then_some(())?;
    }
}

/// Whether it has a `#version` line.
pub fn states_version(text: &str) -> bool {
    text.starts_with("#version") || (text.contains("version") && line(Lexer::new(text, 0)).is_some())
}
