//! The sets of macros that an entry is built with.

use std::collections::BTreeMap;
use std::sync::Arc;

use toml::{Spanned, Value};

use super::format::{Entry, Mistake, items};
use crate::cli::input::hash;
use crate::cli::settings::macro_name;

/// A macro with its value. `None` leaves it undefined.
type Define = Arc<(String, Option<String>)>;
/// In the order of their names, with one of each.
pub type Defines = Vec<Define>;

const MAX_LABEL_BYTES: usize = 120;

/// The lists to take one set from each of. An entry's axis replaces a shared one of its name.
pub fn factors(all: &Entry, own: &Entry) -> Result<Vec<Vec<Defines>>, Mistake> {
    let mut factors = Vec::new();
    for entry in [all, own] {
        if let Some(sets) = &entry.defines {
            let sets = items(sets)?.iter().map(|set| set.iter().map(|(name, value)| define(name, value)).collect());
            factors.push(sets.collect::<Result<_, _>>()?);
        }
    }
    let axes: BTreeMap<&str, _> =
        all.axes.iter().chain(&own.axes).map(|axis| (axis.0.get_ref().as_str(), axis)).collect();
    for (name, values) in axes.into_values() {
        let sets = items(values)?.iter().map(|value| Ok(vec![define(name, value)?]));
        factors.push(sets.collect::<Result<_, Mistake>>()?);
    }
    Ok(factors)
}

pub fn product(factors: &[Vec<Defines>]) -> Vec<Defines> {
    factors.iter().fold(vec![Defines::new()], |sets, factor| {
        let joined = |set: &Defines, more: &Defines| {
            // Of two with one name, the one that is first here stays.
            let mut joined = [&more[..], set].concat();
            joined.sort_by(|one, other| one.0.cmp(&other.0));
            joined.dedup_by(|one, other| one.0 == other.0);
            joined
        };
        sets.iter().flat_map(|set| factor.iter().map(|more| joined(set, more))).collect()
    })
}

fn define(name: &Spanned<String>, value: &Spanned<Value>) -> Result<Define, Mistake> {
    let text = match value.get_ref() {
        Value::Boolean(is_defined) => is_defined.then(|| "1".to_owned()),
        Value::Integer(number) => Some(number.to_string()),
        Value::Float(number) if number.is_finite() => Some(format!("{number:?}")),
        Value::String(text) => Some(text.clone()),
        _ => return Err(Mistake::at(value, "a macro's value is a string, a finite number, true or false")),
    };
    Ok(Arc::new((macro_name(name.get_ref()).map_err(|reason| Mistake::at(name, reason))?, text)))
}

/// Those that have a value, with that.
fn given(defines: &Defines) -> impl Iterator<Item = (&str, &str)> {
    defines.iter().filter_map(|define| Some((define.0.as_str(), define.1.as_deref()?)))
}

/// For serde: an object of those that have a value.
pub mod as_map {
    use serde::{Deserialize, Deserializer, Serializer};

    use super::{Arc, BTreeMap, Defines, given};

    pub fn serialize<S: Serializer>(defines: &Defines, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(given(defines))
    }

    pub fn deserialize<'d, D: Deserializer<'d>>(deserializer: D) -> Result<Defines, D::Error> {
        let values = BTreeMap::<String, String>::deserialize(deserializer)?;
        Ok(values.into_iter().map(|(name, value)| Arc::new((name, Some(value)))).collect())
    }
}

/// What stands for the set in a file's name: `.FOG-1.QUALITY-2`, or a hash where that would be no good name.
pub fn label(defines: &Defines) -> String {
    let mut label = String::with_capacity(MAX_LABEL_BYTES);
    given(defines).for_each(|(name, value)| label.extend([".", name, "-", value]));
    let is_plain = label.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'-' | b'+'));
    if is_plain && label.len() <= MAX_LABEL_BYTES { label } else { format!(".{}", &hash(label.as_bytes())[..16]) }
}
