//! What the user promises that inputs, uniforms and texels hold.

use serde::{Deserialize, Serialize};

/// Every scalar of each name that matches lies within `low..=high`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct InputRange {
    /// A name as the application writes it, in which `*` stands for any text.
    pub pattern: String,
    pub low: f32,
    pub high: f32,
}

impl InputRange {
    /// The last of `ranges` that matches `name`, or a whole that it is a part of, as `lights` is of `lights[0].colour`.
    pub fn find<'r>(ranges: &'r [Self], name: &str) -> Option<&'r Self> {
        ranges.iter().rfind(|range| range.covers(name))
    }

    pub fn covers(&self, name: &str) -> bool {
        let ends = name.match_indices(['.', '[']).map(|(end, _)| end).chain([name.len()]);
        ends.into_iter().any(|end| matches(&self.pattern, &name[..end]))
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = name.strip_prefix(start).and_then(|name| name.strip_suffix(end));
    inner
        .is_some_and(|inner| middle.split('*').try_fold(inner, |left, piece| Some(left.split_once(piece)?.1)).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_match_counts_and_a_whole_covers_its_parts() {
        let range = |pattern: &str, high| InputRange { pattern: pattern.into(), low: 0.0, high };
        let ranges = [range("*", 1.0), range("lights", 2.0), range("lights[*].po*r", 3.0), range("ab*ba", 4.0)];
        let high = |name| InputRange::find(&ranges, name).unwrap().high;
        assert_eq!(
            ["uv", "lights[1].colour", "lights[1].power", "lightsOut", "aba"].map(high),
            [1.0, 2.0, 3.0, 1.0, 1.0]
        );
    }
}
