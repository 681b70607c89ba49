//! What a shader's text says about the inputs that matter to it.

use super::Editor;

/// A literal this large is there to be compared with infinity.
const NEARLY_INFINITE: f64 = 1e30;

/// The sizes of its literals, with 0 and 1, in rising order.
pub fn constants<'t>(texts: impl Iterator<Item = &'t str>) -> Vec<f64> {
    let mut all = vec![0.0, 1.0];
    for editor in texts.map(Editor::new) {
        for run in editor.runs() {
            let mut is_in_layout = false;
            for token in run {
                is_in_layout = token.text == "layout" || (is_in_layout && token.text != ")");
                all.extend((token.is_number() && !is_in_layout).then(|| value(token.text)).flatten());
            }
        }
    }
    all.sort_by(f64::total_cmp);
    all.dedup();
    all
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
    let is_test = |words: &[&str]| match words {
        ["isnan" | "isinf" | "floatBitsToInt" | "floatBitsToUint", ..] => true,
        [left, "=" | "!", "=", right, next, ..] if left == right && *next != "." && *next != "[" => true,
        [a, ".", b, "=" | "!", "=", c, ".", d, ..] if (a, b) == (c, d) => true,
        ["equal" | "notEqual", "(", left, ",", right, ")", ..] => left == right,
        [first, ..] => first.starts_with(|c: char| c.is_ascii_digit()) && value(first) >= Some(NEARLY_INFINITE),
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
    fn tests_for_nan_are_told_from_other_comparisons() {
        for text in ["isinf(x)", "x != x;", "v.x == v.x;", "notEqual(v, v)", "x < 3e38"] {
            assert!(tests_for_non_finite(text), "{text}");
        }
        for text in ["x != y;", "v.x == v.y;", "v.x == x.y;", "x < 3e8"] {
            assert!(!tests_for_non_finite(text), "{text}");
        }
    }
}
