//! What inputs, uniforms and texels can hold: the user's ranges, found by name.

use lunargoo_gla::Shader;
use lunargoo_lang::{BuiltIn, Diagnostic, InputRange, Span, Storage, Type, Variable, built_in};

use super::interval::Interval;

/// Starts the names that we add, such as those of precomputed uniforms.
const OURS: &str = "gla_";

/// A part of a variable, in each way that an application can write it. An index that is not known is `[]`.
#[derive(Clone)]
pub struct Part {
    names: Vec<String>,
    pub ty: Type,
}

impl Part {
    pub fn whole(variable: &Variable) -> Self {
        let mut names = vec![variable.name.clone()];
        names.extend(variable.block().map(|block| block.name().to_owned()));
        names.extend(built_in::is_fixed_function(&variable.name).then(|| built_in::stand_in(&variable.name)));
        Self { names, ty: variable.ty.clone() }
    }

    pub fn name(&self) -> &str {
        &self.names[0]
    }

    pub fn part(&self, index: Option<u32>) -> Self {
        let extend = |name: &String| match (&self.ty, index) {
            (Type::Struct(fields), Some(index)) => {
                format!("{name}{}{}", if name.is_empty() { "" } else { "." }, fields.members[index as usize].name)
            }
            (Type::Vector(..) | Type::Matrix { .. }, _) => name.clone(),
            (_, Some(index)) => format!("{name}[{index}]"),
            (_, None) => format!("{name}[]"),
        };
        Self { names: self.names.iter().map(extend).collect(), ty: self.ty.part(index.unwrap_or(0)) }
    }

    /// Whether a range can apply to it. Integers and bools may hold anything.
    pub fn takes_range(&self) -> bool {
        self.ty.image().map_or(self.ty.is_float(), |image| image.scalar.is_float())
    }

    /// For a scalar or a sampler, which is this lane of its vector.
    pub fn range(&self, ranges: &[InputRange], lane: u32) -> Interval {
        let of = |range: &InputRange| Interval::new(range.low.into(), range.high.into());
        let ranges = if self.takes_range() { ranges } else { &[] };
        let Some(last) = ranges.iter().rposition(|range| self.is_covered(range)) else {
            return match (BuiltIn::named(self.name()), lane) {
                (Some(BuiltIn::FragCoord), 0 | 1) => Interval::new(0.0, 65536.0),
                (Some(BuiltIn::PointCoord | BuiltIn::SamplePosition), _) => Interval::UNIT,
                _ if self.ty.is_bool() => Interval::UNIT,
                _ => Interval::ANY,
            };
        };
        // An index that is not known may pick an element with a range of its own.
        let later = ranges[last..].iter().filter(|range| self.is_covered(&for_all_elements(range)));
        later.map(of).fold(of(&ranges[last]), Interval::or)
    }

    /// The application does not fill what the GPU or we compute, so only a pattern that asks for that covers it.
    fn is_covered(&self, range: &InputRange) -> bool {
        let is_the_gpus = built_in::is_reserved(self.name()) && !built_in::is_fixed_function(self.name());
        (!is_the_gpus || built_in::is_reserved(&range.pattern))
            && (!self.name().starts_with(OURS) || range.pattern.starts_with(OURS))
            && self.names.iter().any(|name| range.covers(name))
    }

    fn has_part_covered(&self, range: &InputRange) -> bool {
        match &self.ty {
            Type::Struct(_) => (0..self.ty.part_count()).any(|index| self.part(Some(index)).has_part_covered(range)),
            ty if ty.element().is_some() => self.part(None).has_part_covered(range),
            _ => self.takes_range() && self.is_covered(range),
        }
    }
}

/// `lights[2].colour` as `lights[].colour`.
fn for_all_elements(range: &InputRange) -> InputRange {
    let mut pieces = range.pattern.split('[');
    let first = pieces.next().unwrap_or_default().to_owned();
    let pattern = pieces.fold(first, |all, piece| all + "[" + piece.trim_start_matches(|c: char| c.is_ascii_digit()));
    InputRange { pattern, ..range.clone() }
}

/// A warning for each range that applies to nothing in any of the shaders. `*` is for whatever there is.
pub fn unused_ranges(shaders: &[&Shader], ranges: &[InputRange]) -> Vec<Diagnostic> {
    let is_used = |range: &InputRange| {
        let mut variables = shaders.iter().flat_map(|shader| shader.globals()).map(|(_, variable)| variable);
        variables.any(|variable| {
            matches!(variable.storage, Storage::In | Storage::Uniform)
                && Part::whole(&variable).has_part_covered(&for_all_elements(range))
        })
    };
    let warn = |range: &InputRange| {
        let message = format!("there is no float input, uniform or sampler `{}` to give a range", range.pattern);
        Diagnostic::warning(Span::default(), message)
    };
    // Precomputed uniforms are not yet made.
    let must_match = |range: &InputRange| range.pattern != "*" && !range.pattern.starts_with(OURS);
    ranges.iter().filter(|range| must_match(range) && !is_used(range)).map(warn).collect()
}
