//! What uniforms hold: the values that `--set` and `--precompute` give, and else those of the trial.

use std::collections::HashMap;

use lunargoo_gl::Numeric;
use lunargoo_lang::Storage;

use crate::interface::{self, Interface, Role};
use crate::program::{Program, Shader};
use crate::special::Hints;
use crate::trial::{self, Trial};
use crate::{Precomputed, Settings};

pub struct Fixed {
    /// The scalars of each element that is set, by its path in the original and its number.
    set: HashMap<String, HashMap<usize, Vec<f64>>>,
    precomputed: Precomputed,
}

impl Fixed {
    /// A name that the program lacks is passed by, since it may be that of another stage.
    pub fn new(program: &Program, interface: &Interface, settings: &Settings) -> Result<Self, String> {
        let mut fixed = Self { set: HashMap::new(), precomputed: settings.precomputed.clone() };
        let settings = &settings.fixed;
        let uniforms = program.shaders.iter().flat_map(Shader::declared);
        for variable in uniforms.filter(|variable| variable.storage == Storage::Uniform && !settings.is_empty()) {
            let root = interface::root_path(variable);
            let leaves = interface::leaves(&variable.ty, String::new(), &|_, length| length);
            for (name, text) in settings {
                let roots = [root, &variable.name, variable.block().map_or(root, |block| block.name())];
                let is_named = |suffix: &str| {
                    roots.iter().any(|root| {
                        let whole = format!("{root}{suffix}");
                        let rest = whole.trim_start_matches('.').strip_prefix(name.as_str());
                        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
                    })
                };
                let named: Vec<_> = leaves.iter().filter(|leaf| is_named(&leaf.0)).collect();
                let count = named.iter().map(|leaf| leaf.1.size() as usize).sum::<usize>();
                let mut numbers = set_numbers(name, text, count)?;
                for (suffix, ty) in named {
                    let (path, indices) = interface::split(format!("{root}{suffix}").trim_start_matches('.'));
                    let element = interface.entry(Role::Resource, &path).map_or(0, |entry| entry.element(&indices));
                    fixed
                        .set
                        .entry(path)
                        .or_default()
                        .insert(element, numbers.by_ref().take(ty.size() as usize).collect());
                }
            }
        }
        Ok(fixed)
    }

    pub fn elements(&self, path: &str) -> Option<&HashMap<usize, Vec<f64>>> {
        self.set.get(path)
    }

    /// The words of these elements, one after another.
    pub fn contents(
        &self,
        path: &str,
        ty: Numeric,
        elements: impl IntoIterator<Item = usize>,
        trial: Trial,
        hints: &Hints,
    ) -> Vec<u32> {
        if let Some(words) = self.precomputed.get(path).and_then(|trials| trials.get(&trial)) {
            return words.clone();
        }
        let (stream, set, mut words) = (trial.stream(path, ty, hints), self.elements(path), Vec::new());
        for element in elements {
            let set = set.and_then(|elements| elements.get(&element));
            for component in 0..ty.components() {
                let given = set.and_then(|numbers| numbers.get(component).copied());
                trial::encode(ty.scalar, given.unwrap_or_else(|| stream.number(element, component)), &mut words);
            }
        }
        words
    }
}

/// What `--set` gives to something with `count` scalars, over and over.
pub fn set_numbers(name: &str, text: &str, count: usize) -> Result<impl Iterator<Item = f64> + use<>, String> {
    let numbers = numbers(text).filter(|numbers| count == 0 || numbers.len() == count || numbers.len() == 1);
    Ok(numbers.ok_or_else(|| format!("`{name}` needs {count} numbers, but is set to `{text}`"))?.into_iter().cycle())
}

fn numbers(text: &str) -> Option<Vec<f64>> {
    let number = |word: &str| match word.trim().trim_end_matches(['u', 'U']) {
        "true" => Some(1.0),
        "false" => Some(0.0),
        word => match word.strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16).ok().map(f64::from),
            None => word.parse().or_else(|_| word.trim_end_matches(['f', 'F', 'l', 'L']).parse()).ok(),
        },
    };
    text.split(',').map(number).collect()
}
