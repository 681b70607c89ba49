//! Drops statements from a generated shader, which has one on each line.

use std::ops::Range;

/// Calls `still_fails` with shorter and shorter texts. The last for which it says so is the shortest found.
pub fn lines(text: &str, mut still_fails: impl FnMut(&str) -> bool) {
    let mut lines: Vec<&str> = text.lines().collect();
    // A declaration can go only once its uses have gone.
    for _ in 0..2 {
        let all = 0..lines.len();
        reduce(&mut lines, all, 0, &mut still_fails);
    }
}

/// Empties the lines that can go, trying long runs of statements first. Later ones go first, as nothing uses them.
fn reduce(lines: &mut [&str], within: Range<usize>, depth: usize, still_fails: &mut impl FnMut(&str) -> bool) {
    let all = statements(lines, within);
    let mut left: Vec<_> = all.iter().filter(|range| !keeps_it_defined(lines[range.start], depth)).cloned().collect();
    let mut size = if depth == 0 { 1 } else { left.len().div_ceil(2) };
    while size > 0 {
        for run in left.rchunks(size) {
            let mut shorter = lines.to_owned();
            run.iter().for_each(|range| shorter[range.clone()].fill(""));
            if still_fails(
                &shorter.iter().filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect::<String>(),
            ) {
                lines.copy_from_slice(&shorter);
            }
        }
        left.retain(|range| !lines[range.start].is_empty());
        size /= 2;
    }
    for range in all.into_iter().rev().filter(|range| range.len() > 2) {
        reduce(lines, range.start + 1..range.end - 1, depth + 1, still_fails);
    }
}

/// Each with the lines of the blocks in it. `} else {` and the like belong to none.
fn statements(lines: &[&str], within: Range<usize>) -> Vec<Range<usize>> {
    let (mut found, mut start, mut depth) = (Vec::new(), within.start, 0);
    for index in within {
        let line = lines[index].trim_start();
        if depth > 0 || !(line.is_empty() || line.starts_with('}')) {
            depth = depth + line.matches('{').count() - line.matches('}').count();
            found.extend((depth == 0).then_some(start..index + 1));
        }
        start = if depth == 0 { index + 1 } else { start };
    }
    found
}

/// A function must set its `out` parameters, which are named `p` and a number, and must return its value. The
/// inputs must be read, and the precisions stay.
fn keeps_it_defined(line: &str, depth: usize) -> bool {
    let line = line.trim_start();
    let starts = ["#version", "precision", "void main", "return", "finish", "source =", "first =", "second ="];
    depth <= 1 && (starts.iter().any(|start| line.starts_with(start)) || (depth == 1 && line.starts_with('p')))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_the_fault_needs_is_left() {
        let text = "void main() {\n a;\n if (b) {\n  c;\n } else {\n  fault;\n  d;\n }\n e;\n return;\n}\n";
        let mut shortest = String::new();
        super::lines(text, |text| text.contains("fault").then(|| shortest = text.to_owned()).is_some());
        assert_eq!(shortest, "void main() {\n if (b) {\n } else {\n  fault;\n }\n return;\n}\n");
    }
}
