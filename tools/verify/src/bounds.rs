//! The ranges that `--range` gives, by the names that the harness uses.

use std::collections::HashMap;

use lunargoo_lang::{InputRange, Storage, Variable};

use crate::Settings;
use crate::interface::{self, Interface, Role};
use crate::program::Program;

/// Stands for all elements, where there is one or their number is open.
const ALL: usize = usize::MAX;

/// The two ends of each element, by its path in the original.
#[derive(Default)]
pub struct Bounds(HashMap<String, HashMap<usize, (f64, f64)>>);

/// What else a user may call a block's members by: each pair is the start of a name, and what may stand for that.
pub fn aliases_of(variable: &Variable) -> Vec<(String, String)> {
    let Some(block) = variable.block() else { return Vec::new() };
    let (name, instance) = (block.name().to_owned(), variable.name.clone());
    if instance.is_empty() {
        let both = block.members.iter().map(|member| (member.name.clone(), format!("{name}.{}", member.name)));
        both.flat_map(|(short, long)| [(short.clone(), long.clone()), (long, short)]).collect()
    } else {
        vec![(name, instance)]
    }
}

impl Bounds {
    pub fn new(program: &Program, interface: &Interface, settings: &Settings) -> Self {
        let mut bounds = Self::default();
        for shader in program.shaders.iter().filter(|_| !settings.ranges.is_empty()) {
            for variable in shader.declared().filter(|variable| !variable.is_built_in()) {
                let role = match variable.storage {
                    Storage::Uniform | Storage::Buffer => Role::Resource,
                    Storage::In => Role::Input,
                    _ => continue,
                };
                let (root, aliases) = (interface::root_path(variable), aliases_of(variable));
                let ty = interface::type_for_vertex(variable, shader.stage());
                for (suffix, _) in interface::leaves(ty, String::new(), &|_, length| length.max(1)) {
                    let name = format!("{root}{suffix}").trim_start_matches('.').to_owned();
                    let names = spellings(&name, aliases.iter().chain(&settings.aliases));
                    let covers = |range: &&InputRange| names.iter().any(|name| range.covers(name));
                    let Some(range) = settings.ranges.iter().rfind(covers) else { continue };
                    let (path, indices) = interface::split(&name);
                    let element = match interface.entry(role, &path) {
                        Some(entry) => entry.element(&indices),
                        None => indices.last().copied().unwrap_or(0),
                    };
                    let is_whole =
                        indices.is_empty() || ty.contains(&|ty| ty.element().is_some() && ty.part_count() == 0);
                    let ends = (range.low.into(), range.high.into());
                    bounds.0.entry(path).or_default().insert(if is_whole { ALL } else { element }, ends);
                }
            }
        }
        bounds
    }

    /// Gives one element of `path`, or all, the last of `ranges` that covers any of `names`. Says whether one does.
    pub fn add(&mut self, ranges: &[InputRange], names: &[String], path: &str, element: Option<usize>) -> bool {
        let Some(range) = ranges.iter().rfind(|range| names.iter().any(|name| range.covers(name))) else {
            return false;
        };
        let (path, indices) = interface::split(path);
        let element = indices.last().copied().or(element).unwrap_or(ALL);
        self.0.entry(path).or_default().insert(element, (range.low.into(), range.high.into()));
        true
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The ends for each element of `name`. If that ends in an index, they are the same for all.
    pub fn of(&self, name: &str) -> Ends<'_> {
        let (path, indices) = interface::split(name);
        Ends { all: self.0.get(&path), element: indices.last().copied() }
    }
}

#[derive(Clone, Copy)]
pub struct Ends<'b> {
    all: Option<&'b HashMap<usize, (f64, f64)>>,
    element: Option<usize>,
}

impl Ends<'_> {
    pub fn at(self, element: usize) -> Option<(f64, f64)> {
        let all = self.all?;
        all.get(&ALL).or_else(|| all.get(&self.element.unwrap_or(element))).copied()
    }
}

/// `name`, and all that the aliases make of it in turn.
pub fn spellings<'a>(name: &str, aliases: impl Iterator<Item = &'a (String, String)>) -> Vec<String> {
    // Fixed-function state was given other names, so that it can be fed.
    let fixed = [("gla_Front", "gl_"), ("gla_", "gl_")].map(|(new, old)| name.replacen(new, old, 1));
    let mut names = [vec![name.to_owned()], fixed.into()].concat();
    for (start, other) in aliases {
        let rests = names.iter().filter_map(|name| name.strip_prefix(start.as_str()));
        let more =
            rests.filter(|rest| rest.is_empty() || rest.starts_with(['.', '['])).map(|rest| format!("{other}{rest}"));
        names.extend(Vec::from_iter(more));
    }
    names
}
