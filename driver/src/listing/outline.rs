//! The printer's lines as a tree, so that an `#if` only ever stands around whole statements and declarations.

use super::Condition;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Item {
    /// With their line ends.
    Lines(String),
    /// Bodies in braces, and the lines around them, of which there is one more. An `if` has a body for each `else`.
    Block {
        frame: Vec<String>,
        bodies: Vec<Vec<Item>>,
    },
    Choice(Condition, Vec<Item>, Vec<Item>),
}

pub fn read<'t>(lines: &mut impl Iterator<Item = &'t str>) -> Vec<Item> {
    let (items, end) = read_body(lines);
    assert!(end.is_empty(), "the printer's braces match");
    items
}

/// Reads up to a closing brace, and gives the text that starts with it.
fn read_body<'t>(lines: &mut impl Iterator<Item = &'t str>) -> (Vec<Item>, String) {
    let mut items = Vec::new();
    while let Some(mut text) = next_piece(lines) {
        if text.trim_start().starts_with('}') {
            return (items, text);
        }
        let (mut frame, mut bodies) = (Vec::new(), Vec::new());
        while text.ends_with("{\n") {
            let (body, end) = read_body(lines);
            frame.push(std::mem::replace(&mut text, end));
            bodies.push(body);
        }
        items.push(match bodies.is_empty() {
            true => Item::Lines(text),
            false => Item::Block { frame: frame.into_iter().chain([text]).collect(), bodies },
        });
    }
    (items, String::new())
}

/// Up to the end of a statement or a brace. A conditional of the printer's own is one piece.
fn next_piece<'t>(lines: &mut impl Iterator<Item = &'t str>) -> Option<String> {
    let mut text = lines.next()?.to_owned();
    let is_whole = |text: &str| match text.trim() {
        text if text.starts_with("#if") => text.ends_with("#endif"),
        // It belongs to the statement after it.
        text if text.starts_with("#line") => text.contains('\n') && text.ends_with([';', '{', '}']),
        text if text.starts_with("case ") || text == "default:" => true,
        text => text.is_empty() || text.starts_with('#') || text.ends_with([';', '{', '}']),
    };
    while let Some(line) = (!is_whole(&text)).then(|| lines.next()).flatten() {
        text += line;
    }
    Some(text)
}

pub fn print(items: &[Item]) -> String {
    let mut text = String::new();
    write(items, &mut text);
    text
}

fn write(items: &[Item], text: &mut String) {
    for item in items {
        match item {
            Item::Lines(lines) => *text += lines,
            Item::Block { frame, bodies } => {
                for (index, lines) in frame.iter().enumerate() {
                    *text += lines;
                    write(bodies.get(index).map_or(&[], Vec::as_slice), text);
                }
            }
            Item::Choice(condition, then, otherwise) => {
                *text += &condition.directive();
                write(then, text);
                let mut rest = otherwise;
                while let [Item::Choice(condition, then, otherwise)] = &rest[..] {
                    *text += &format!("#elif {condition}\n");
                    write(then, text);
                    rest = otherwise;
                }
                text.extend((!rest.is_empty()).then_some("#else\n"));
                write(rest, text);
                *text += "#endif\n";
            }
        }
    }
}
