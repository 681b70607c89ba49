//! What a program shows the application, and which of the original's names each of a translation's stands for.
//!
//! A *path* names a scalar, vector, matrix or handle as the driver does, but with no indices: `Block.lights.colour`.
//! Its elements are numbered in one row, whatever arrays lie along it, so a flattened array keeps its values.

use std::collections::BTreeMap;

use lunargoo_gl::Format;
use lunargoo_lang::{Dim, Image, LayoutName, Scalar, Stage, Storage, Type, Variable};

use crate::program::Program;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A uniform, or a member of a uniform or buffer block.
    Resource,
    /// Of the first stage.
    Input,
    /// Of the last stage.
    Output,
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// Its path in the original, if it is there.
    pub original: Option<String>,
    /// The element that it is, if the original has an array of inputs.
    pub original_element: Option<usize>,
    /// What a 2D texture or image is in the original, if that is 1D or a rectangle.
    pub stands_for: Option<Dim>,
    pub ty: Type,
    /// Of the arrays along its path, but not of an array of vertices.
    pub lengths: Vec<u32>,
    /// That of its variable.
    pub format: Option<Format>,
    /// Where it is a whole variable that states one, with no component.
    location: Option<u32>,
}

pub struct Interface {
    entries: BTreeMap<(Role, String), Entry>,
}

/// Where the paths of a variable start.
pub fn root_path(variable: &Variable) -> &str {
    match variable.block() {
        Some(_) if variable.name.is_empty() && !matches!(variable.storage, Storage::In | Storage::Out) => "",
        Some(_) if variable.is_built_in() => "",
        Some(block) => block.name(),
        None => &variable.name,
    }
}

/// Its type for one vertex.
pub fn type_for_vertex(variable: &Variable, stage: Stage) -> &Type {
    variable.ty.element().filter(|_| variable.is_per_vertex(stage)).unwrap_or(&variable.ty)
}

/// Splits `a[1].b[2]` into its path and its indices.
pub fn split(name: &str) -> (String, Vec<usize>) {
    let pieces = name.split(['[', ']']);
    (
        pieces.clone().step_by(2).collect(),
        pieces.skip(1).step_by(2).filter_map(|index| index.trim().parse().ok()).collect(),
    )
}

/// The scalars, vectors, matrices and handles in `ty`, each with what comes after the name of the whole, such as
/// `.lights[1]`. `reach` is given that of each array, and its length, and says how many of its elements are wanted.
pub fn leaves<'t>(ty: &'t Type, suffix: String, reach: &impl Fn(&str, u32) -> u32) -> Vec<(String, &'t Type)> {
    match ty {
        Type::Array(element, length) => {
            (0..reach(&suffix, *length)).flat_map(|i| leaves(element, format!("{suffix}[{i}]"), reach)).collect()
        }
        Type::Struct(fields) => {
            fields.members.iter().flat_map(|it| leaves(&it.ty, format!("{suffix}.{}", it.name), reach)).collect()
        }
        _ => vec![(suffix, ty)],
    }
}

impl Interface {
    /// `original` is `None` for the original itself.
    pub fn of(program: &Program, original: Option<&Self>) -> Self {
        let mut interface = Self { entries: BTreeMap::new() };
        for shader in &program.shaders {
            for variable in shader.declared() {
                let role = match variable.storage {
                    Storage::Uniform | Storage::Buffer => Role::Resource,
                    Storage::In if shader.stage() == program.first().stage() => Role::Input,
                    Storage::Out | Storage::InOut if shader.stage() == program.last().stage() => Role::Output,
                    _ => continue,
                };
                interface.add(role, variable, "", type_for_vertex(variable, shader.stage()), &[]);
            }
        }
        let keys: Vec<(Role, String)> = interface.entries.keys().cloned().collect();
        for (key, entry) in &mut interface.entries {
            entry.original = original.map_or(Some(key.1.clone()), |original| original.counterpart(key, &keys));
            let Some(original) = original else { continue };
            if let Some((array, element)) = original.element_named(key, &keys) {
                (entry.original, entry.original_element) = (Some(array.to_owned()), Some(element));
            }
            let was = entry.original.as_ref().and_then(|path| original.entry(key.0, path)?.ty.image());
            let is_replaced = |was: &Image| {
                matches!(was.dim, Dim::Dim1D | Dim::DimRect)
                    && entry.ty.image() == Some(Image { dim: Dim::Dim2D, ..*was })
            };
            entry.stands_for = was.filter(is_replaced).map(|was| was.dim);
        }
        interface
    }

    fn add(&mut self, role: Role, variable: &Variable, members: &str, ty: &Type, lengths: &[u32]) {
        match ty {
            Type::Array(element, length) => self.add(role, variable, members, element, &[lengths, &[*length]].concat()),
            Type::Struct(fields) => {
                for member in &fields.members {
                    self.add(role, variable, &format!("{members}.{}", member.name), &member.ty, lengths);
                }
            }
            _ => {
                let path = format!("{}{members}", root_path(variable)).trim_start_matches('.').to_owned();
                let format = variable.qualifiers.format().and_then(Format::of);
                let is_whole = members.is_empty() && !variable.qualifiers.states(LayoutName::Component);
                let entry = Entry {
                    original: None,
                    original_element: None,
                    stands_for: None,
                    ty: ty.clone(),
                    lengths: lengths.to_owned(),
                    format,
                    location: variable.qualifiers.number(LayoutName::Location).filter(|_| is_whole),
                };
                self.entries.insert((role, path), entry);
            }
        }
    }

    /// The path here that `key` is, or was renamed from. `kept` has all the keys on its side.
    fn counterpart(&self, key: &(Role, String), kept: &[(Role, String)]) -> Option<String> {
        if self.entries.contains_key(key) {
            return Some(key.1.clone());
        }
        // A target with no locations names what passes between stages after them.
        let stem = key.1.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_numbered =
            key.0 != Role::Resource && (stem == "gla_Varying" || (stem.starts_with("gla_") && stem.ends_with("Input")));
        if let Some(location) = key.1[stem.len()..].parse().ok().filter(|_| is_numbered) {
            return self.entries(key.0).find(|own| own.1.location == Some(location)).map(|own| own.0.to_owned());
        }
        // A target adds `gla_`, makes `B_m` of `B.m`, and adds `_` or `_1` to a name that it reserves.
        let loose = |path: &str| path.replace("gla_", "").replace(['_', '.'], "");
        let unnumbered = key.1.split('.').map(|name| match name.rsplit_once('_') {
            Some((stem, number)) if number.parse::<u32>().is_ok() => stem,
            _ => name,
        });
        // Vulkan gathers plain uniforms in a block.
        let ungathered = key.1.strip_prefix("gla_").and_then(|rest| rest.split_once('.')).map_or("", |parts| parts.1);
        [loose(&key.1), loose(&unnumbered.collect::<String>()), loose(ungathered)].into_iter().find_map(|wanted| {
            let lost = self.entries.keys().filter(|own| own.0 == key.0 && kept.binary_search(own).is_err());
            lost.map(|own| &own.1).find(|path| loose(path) == wanted).cloned()
        })
    }

    /// The array of inputs here, and the element of it, that `key` is: `weights_1` is `weights[1]`.
    fn element_named(&self, key: &(Role, String), kept: &[(Role, String)]) -> Option<(&str, usize)> {
        let lost = self.entries(Role::Input).filter(|own| kept.binary_search(&(Role::Input, own.0.into())).is_err());
        lost.filter(|_| key.0 == Role::Input && !self.entries.contains_key(key)).find_map(|(path, array)| {
            let indices = key.1.strip_prefix(path.trim_end_matches('_'))?.strip_prefix('_')?.trim_end_matches('_');
            let indices: Vec<usize> = indices.split('_').map(|index| index.parse().ok()).collect::<Option<_>>()?;
            (indices.len() == array.lengths.len()).then(|| (path, array.element(&indices)))
        })
    }

    /// The first emulation that leaves the application something to do which the harness does not.
    pub fn unfollowed(&self, original: &Self) -> Option<String> {
        let has_clip_vertex = |side: &Self| side.entry(Role::Output, "gla_ClipVertex").is_some();
        self.entries.iter().find_map(|((role, path), new)| {
            let old = new.original.as_ref().and_then(|path| original.entry(*role, path));
            let is_converted = |old: &Entry| {
                *role == Role::Input && old.ty.is_integer() && new.ty == old.ty.with_scalar(Scalar::Float)
            };
            let what = match path.as_str() {
                "gla_BaseVertex" | "gla_BaseInstance" if old.is_none() => "a parameter of the draw",
                "gla_ClipPlane" if has_clip_vertex(original) && !has_clip_vertex(self) => "OpenGL's clip planes",
                _ if old.is_some_and(is_converted) => "an input of integers",
                _ => return None,
            };
            Some(format!("`{path}` stands in for {what}, and the two sides cannot be fed alike"))
        })
    }

    pub fn entry(&self, role: Role, path: &str) -> Option<&Entry> {
        self.entries.get(&(role, path.to_owned()))
    }

    pub fn entries(&self, role: Role) -> impl Iterator<Item = (&str, &Entry)> {
        self.entries.iter().filter(move |(key, _)| key.0 == role).map(|(key, entry)| (key.1.as_str(), entry))
    }

    /// The path that both sides know it by.
    pub fn shared<'s>(&'s self, role: Role, path: &'s str) -> &'s str {
        self.entry(role, path).and_then(|entry| entry.original.as_deref()).unwrap_or(path)
    }

    /// The first way in which it breaks the contract of `original`. It may declare less, and the uniforms that
    /// `is_precomputed` accepts.
    pub fn difference(&self, original: &Self, is_precomputed: impl Fn(&str) -> bool) -> Option<String> {
        let has_built_in_colour = original.entries(Role::Output).any(|(path, _)| path.starts_with("gl_Frag"));
        self.entries.iter().filter(|(key, _)| !key.1.starts_with("gl_")).find_map(|((role, path), new)| {
            let Some(old) = new.original.as_ref().and_then(|path| original.entry(*role, path)) else {
                let is_colour = *role == Role::Output && has_built_in_colour;
                // The block that gathers loose uniforms is shared, so it has those of the other stages too.
                // A lone stage marks its descriptors with uniforms that nothing uses.
                let is_ours = path.starts_with("gla_Uniforms.") || path.starts_with("gla_slot");
                let may_be_added = is_precomputed(path) || is_ours;
                let is_expected = is_colour || (*role == Role::Resource && may_be_added);
                return (!is_expected).then(|| format!("`{path}` is not in the original"));
            };
            let count = |entry: &Entry| entry.lengths.iter().map(|&length| u64::from(length)).product::<u64>();
            let is_resized = count(old) != count(new) && !path.starts_with("gla_") && new.original_element.is_none();
            if (old.ty != new.ty && new.stands_for.is_none()) || is_resized {
                let shown =
                    |entry: &Entry| entry.lengths.iter().fold(entry.ty.to_string(), |ty, n| format!("{ty}[{n}]"));
                return Some(format!("`{path}` is a {}, and was a {}", shown(new), shown(old)));
            }
            None
        })
    }
}

impl Entry {
    /// The number of the element with these indices. Those that are left out count as 0.
    pub fn element(&self, indices: &[usize]) -> usize {
        let index = |axis: usize| indices.get(axis).copied().unwrap_or(0);
        self.lengths.iter().enumerate().fold(0, |element, (axis, &length)| element * length as usize + index(axis))
    }

    /// How many elements lie under the first `depth` indices.
    pub fn elements_below(&self, depth: usize) -> usize {
        self.lengths.iter().skip(depth).map(|&length| length as usize).product()
    }
}
