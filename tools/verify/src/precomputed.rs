//! Does the application's half of `--precompute`, on the values that the original's uniforms have in each trial.

use std::collections::{BTreeMap, HashMap};

use bytemuck::cast_slice;
use lunargoo_driver::{Precomputation, ScalarKind, Stage, Uniform, Values};
use lunargoo_gl::Numeric;
use lunargoo_lang::Storage;
use serde::{Deserialize, Serialize};

use crate::bounds::{self, Bounds};
use crate::interface::{self, Interface, Role};
use crate::program::{Program, Shader};
use crate::run::{self, Fixed};
use crate::special::Hints;
use crate::trial::{self, Trial};
use crate::{Settings, Unit};

/// The words of each new uniform in each trial.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Precomputed(BTreeMap<String, BTreeMap<Trial, Vec<u32>>>);

/// A scalar, vector or matrix of the original: its path, the number of its element, and its type.
type Place = (String, usize, Numeric);

impl Precomputed {
    /// An original that cannot be read or fed gets no values, and no verdict either.
    pub fn new(original: &[Unit], stages: &[(Stage, Precomputation)], settings: &Settings) -> Result<Self, String> {
        let mut all = Self::default();
        let is_needed = stages.iter().any(|(_, work)| !work.outputs().is_empty());
        let Some(Ok(program)) = is_needed.then(|| Program::read(original, None)) else { return Ok(all) };
        let interface = Interface::of(&program, None);
        let Ok(fixed) = Fixed::new(&program, &interface, settings) else { return Ok(all) };
        let hints = Hints::of(&program, &interface, Bounds::new(&program, &interface, settings));
        for (shader, work) in stages.iter().filter_map(|(stage, work)| Some((program.find(stage.inner())?, work))) {
            let known = places(shader, &interface, settings);
            for trial in trial::all(settings, &hints) {
                let words = |name: &String| {
                    let (path, element, ty) = known.get(name)?;
                    Some(fixed.contents(path, *ty, [*element], trial, &hints))
                };
                let value_of = |input: &Uniform| {
                    let words: Vec<Vec<u32>> = elements(input).iter().map(words).collect::<Option<_>>()?;
                    typed(input.kind, words.concat())
                };
                let values = work.evaluate(value_of).map_err(|error| format!("cannot precompute: {error}"))?;
                for (output, values) in work.outputs().iter().zip(values) {
                    let words =
                        untyped(values).ok_or_else(|| format!("`{}` has a type that cannot be set", output.name))?;
                    all.0.entry(output.name.clone()).or_default().insert(trial, words);
                }
            }
        }
        Ok(all)
    }

    /// A target may have gathered it in a block.
    pub(crate) fn get(&self, path: &str) -> Option<&BTreeMap<Trial, Vec<u32>>> {
        self.0.get(path.rsplit('.').next()?)
    }
}

/// By the names that they have in the source, of which a stand-in may have changed some.
fn places(shader: &Shader, interface: &Interface, settings: &Settings) -> HashMap<String, Place> {
    let mut places = HashMap::new();
    for variable in shader.declared().filter(|variable| variable.storage == Storage::Uniform) {
        for (suffix, ty) in interface::leaves(&variable.ty, String::new(), &|_, length| length) {
            let name = format!("{}{suffix}", interface::root_path(variable)).trim_start_matches('.').to_owned();
            let (path, indices) = interface::split(&name);
            let Some((entry, ty)) = interface.entry(Role::Resource, &path).zip(run::numeric(ty)) else { continue };
            let place = (path, entry.element(&indices), ty);
            for alias in bounds::spellings(&name, settings.aliases.iter()) {
                places.entry(alias).or_insert_with(|| place.clone());
            }
            places.insert(name, place);
        }
    }
    places
}

fn elements(uniform: &Uniform) -> Vec<String> {
    let each = |length| (0..length).map(|index| format!("{}[{index}]", uniform.name)).collect();
    uniform.length.map_or_else(|| vec![uniform.name.clone()], each)
}

fn typed(kind: ScalarKind, words: Vec<u32>) -> Option<Values> {
    Some(match kind {
        ScalarKind::Float => Values::Float(cast_slice(&words).to_vec()),
        ScalarKind::Int => Values::Int(cast_slice(&words).to_vec()),
        ScalarKind::Uint => Values::Uint(words),
        ScalarKind::Bool => Values::Bool(words.iter().map(|&word| word != 0).collect()),
        _ => return None,
    })
}

fn untyped(values: Values) -> Option<Vec<u32>> {
    Some(match values {
        Values::Float(all) => cast_slice(&all).to_vec(),
        Values::Int(all) => cast_slice(&all).to_vec(),
        Values::Uint(all) => all,
        Values::Bool(all) => all.into_iter().map(u32::from).collect(),
        _ => return None,
    })
}
