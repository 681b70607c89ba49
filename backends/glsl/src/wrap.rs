//! Breaks a long line where its parts hold together least: outside brackets, and at loose operators.

use crate::expressions::Binding;

pub const COLUMNS: usize = 120;
/// However deep a statement is nested, this much of it fits on a line.
const MIN_ROOM: usize = 40;
/// Twice that of a block, so that the rest of a condition stands apart from the body.
const CONTINUATION: usize = 8;

/// From the best place for a break to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Seam {
    AfterSemicolon,
    AfterComma,
    BeforeOperator(Binding),
    /// Any other space, or an opening bracket.
    Other,
}

struct Break {
    /// Of the first byte of the next line.
    offset: usize,
    /// How many brackets are open.
    depth: usize,
    seam: Seam,
}

/// Each line with its indent. Only a word that is longer than the room overflows.
pub fn lines(text: &str, mut indent: usize) -> Vec<(usize, &str)> {
    let room = |indent: usize| COLUMNS.saturating_sub(indent).max(MIN_ROOM);
    // A directive or a comment ends with its line.
    if text.len() <= room(indent) || text.starts_with(['#', '/']) {
        return vec![(indent, text)];
    }
    let (all, later_indent) = (breaks(text), indent + CONTINUATION);
    let (mut lines, mut start, mut rest) = (Vec::new(), 0, &all[..]);
    while text.len() - start > room(indent) && !rest.is_empty() {
        let width = |at: &Break| text[start..at.offset].trim_end().len();
        let fitting = rest.iter().take_while(|at| width(at) <= room(indent)).count();
        let cost = |&index: &usize| {
            let at = &rest[index];
            (width(at) < room(indent) / 4, at.seam == Seam::Other, at.depth, at.seam)
        };
        let best = (0..fitting).rev().min_by_key(cost).unwrap_or(0);
        lines.push((indent, text[start..rest[best].offset].trim_end()));
        (start, rest, indent) = (rest[best].offset, &rest[best + 1..], later_indent);
    }
    lines.push((indent, &text[start..]));
    lines
}

fn breaks(text: &str) -> Vec<Break> {
    let (mut all, mut depth, mut is_quoted) = (Vec::new(), 0_usize, false);
    let mut bytes = text.bytes().enumerate();
    while let Some((index, byte)) = bytes.next() {
        let offset = index + 1;
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_quoted = !is_quoted,
            _ if is_quoted || offset == text.len() => {}
            b'(' => {
                depth += 1;
                all.push(Break { offset, depth, seam: Seam::Other });
            }
            b'[' => depth += 1,
            b')' | b']' => depth = depth.saturating_sub(1),
            b' ' => {
                let seam = match &text[offset..][..text[offset..].bytes().take_while(|&byte| byte != b' ').count()] {
                    "{" => continue,
                    _ if text[..index].ends_with(';') => Seam::AfterSemicolon,
                    _ if text[..index].ends_with(',') => Seam::AfterComma,
                    word => Binding::of(word).map_or(Seam::Other, Seam::BeforeOperator),
                };
                all.push(Break { offset, depth, seam });
            }
            _ => {}
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::lines;

    #[test]
    fn a_sum_breaks_between_its_terms() {
        let text = format!("x = {};", ["first * mix(second, third, 0.5)"; 5].join(" + "));
        let [(4, first), (12, second)] = lines(&text, 4)[..] else { panic!("it needs two lines") };
        assert!(first.len() <= 116 && second.starts_with("+ first"));
        assert_eq!(format!("{first} {second}"), text);
    }

    #[test]
    fn strings_and_directives_stay_whole() {
        let words = "a, \\\" b ".repeat(30);
        assert!(lines(&format!("print(\"{words}\", x);"), 0).iter().any(|line| line.1.contains(&words)));
        assert_eq!(lines(&format!("#pragma {words}"), 0).len(), 1);
    }
}
