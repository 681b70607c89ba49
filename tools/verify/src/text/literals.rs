//! What a shader's text says about the inputs that matter to it.

use super::{Editor, Token};

/// A literal this large is there to be compared with infinity.
pub const NEARLY_INFINITE: f64 = 1e30;

/// Its literals, with 0 and 1, in rising order. One that follows a minus comes with both signs.
pub fn constants<'t>(texts: impl Iterator<Item = &'t str>) -> Vec<f64> {
    let mut all = vec![0.0, 1.0];
    for editor in texts.map(Editor::new) {
        for run in editor.runs() {
            for (index, number) in numbers(run) {
                let before = |distance: usize| run.get(index.wrapping_sub(distance)).map_or("", |token| token.text);
                let is_negated =
                    before(1) == "-" && matches!(before(2), "(" | "," | "=" | "<" | ">" | "?" | ":" | "case");
                all.push(number);
                all.extend(is_negated.then_some(-number));
            }
        }
    }
    in_order(all)
}

/// What solves a comparison of two neighbouring literals, as 0.3 does `x * 2.0 >= 0.6`, and what a quotient of two is.
pub fn solutions<'t>(texts: impl Iterator<Item = &'t str>) -> Vec<f64> {
    let mut all = Vec::new();
    for editor in texts.map(Editor::new) {
        for run in editor.runs() {
            let numbers: Vec<_> = numbers(run).collect();
            for (&(first, a), &(second, b)) in numbers.iter().zip(numbers.iter().skip(1)) {
                let between: String = run[first + 1..second].iter().map(|token| token.text).collect();
                let operator = run.get(first.wrapping_sub(1)).map_or("", |token| token.text);
                let is_compared = matches!(between.trim_matches([')', '-']), "<" | ">" | "<=" | ">=" | "==" | "!=");
                let b = if between.ends_with('-') { -b } else { b };
                match operator {
                    _ if between == "/" => all.push(a / b),
                    "*" if is_compared => all.push(b / a),
                    "/" if is_compared => all.push(b * a),
                    "+" if is_compared => all.push(b - a),
                    "-" if is_compared => all.push(b + a),
                    _ => {}
                }
            }
        }
    }
    in_order(all.into_iter().map(|value| value as f32).filter(|value| value.is_normal()).map(f64::from).collect())
}

pub fn in_order(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_by(f64::total_cmp);
    values.dedup();
    values
}

/// The literals other than 0 that are in no layout, each with the index of its token.
fn numbers(run: &[Token<'_>]) -> impl Iterator<Item = (usize, f64)> {
    let mut is_in_layout = false;
    run.iter().enumerate().filter_map(move |(index, token)| {
        is_in_layout = token.text == "layout" || (is_in_layout && token.text != ")");
        Some((index, value(Some(token).filter(|token| token.is_number() && !is_in_layout)?.text)?))
    })
}

fn value(literal: &str) -> Option<f64> {
    let literal = literal.to_ascii_lowercase();
    let integer = |digits: &str, radix| u32::from_str_radix(digits.trim_end_matches('u'), radix).ok().map(f64::from);
    let value = match (literal.strip_prefix("0x"), literal.strip_suffix("lf")) {
        (Some(digits), _) => integer(digits, 16)?,
        (_, Some(digits)) => digits.parse().ok()?,
        _ if literal.contains(['.', 'e']) => literal.trim_end_matches('f').parse::<f32>().ok()?.into(),
        _ => integer(&literal, if literal.starts_with('0') { 8 } else { 10 })?,
    };
    (value as f32).is_normal().then_some(value)
}

/// Whether it asks if a value is NaN or infinite, and so has a claim to its results for such inputs.
pub fn tests_for_non_finite(text: &str) -> bool {
    let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
    let is_test = |words: &[&str]| match words {
        ["isnan" | "isinf" | "floatBitsToInt" | "floatBitsToUint", ..] => true,
        ["intBitsToFloat" | "uintBitsToFloat", "(", bits, ..] if is_number(bits) => {
            value(bits).is_some_and(|bits| !f32::from_bits(bits as u32).is_finite())
        }
        [left, "/", right, ..] if is_number(left) && is_number(right) => value(right).is_none(),
        [left, "=" | "!", "=", right, next, ..] if left == right && *next != "." && *next != "[" => true,
        [a, ".", b, "=" | "!", "=", c, ".", d, ..] if (a, b) == (c, d) => true,
        ["equal" | "notEqual", "(", left, ",", right, ")", ..] => left == right,
        [first, ..] => is_number(first) && value(first) >= Some(NEARLY_INFINITE),
        [] => false,
    };
    Editor::new(text).runs().any(|run| {
        let words: Vec<&str> = run.iter().map(|token| token.text).collect();
        (0..words.len()).any(|start| is_test(&words[start..]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_literal_is_read() {
        let text =
            "#version 330\n#define A 0x1Fu\nlayout(location = 5) in float x2; a = 010 + 2.5e1f - .5 * 0.1lf; // 7";
        assert_eq!(constants([text].into_iter()), [0.0, 0.1, 0.5, 1.0, 8.0, 25.0, 31.0]);
    }

    #[test]
    fn comparisons_are_solved() {
        let text = "a * 2.0 >= 0.5; (a + 1.0) < -2.0; a / 4 == 3; a - 1.5 > 5.0; 1.0 / 8.0; f(a * 9.0, 7.0)";
        assert_eq!(solutions([text].into_iter()), [-3.0, 0.125, 0.25, 6.5, 12.0]);
        assert_eq!(constants(["a - 2.0 >= -3.0"].into_iter()), [-3.0, 0.0, 1.0, 2.0, 3.0]);
    }

    #[test]
    fn tests_for_nan_are_told_from_other_comparisons() {
        for text in [
            "isinf(x)",
            "x != x;",
            "v.x == v.x;",
            "notEqual(v, v)",
            "x < 3e38",
            "1.0 / 0.0",
            "intBitsToFloat(0x7F800000)",
        ] {
            assert!(tests_for_non_finite(text), "{text}");
        }
        for text in ["x != y;", "v.x == v.y;", "v.x == x.y;", "x < 3e8", "1.0 / 3.0", "intBitsToFloat(0x3F800000)"] {
            assert!(!tests_for_non_finite(text), "{text}");
        }
    }
}
