//! Compares the qualifiers of two programs. Most show in no result: they take several samples, passes or stages.

use std::collections::BTreeMap;

use lunargoo_lang::LayoutName::{self, *};
use lunargoo_lang::{Keyword, Layout, OPTIMIZE_OFF, Qualifiers, Stage, Storage, Type, Version};

use crate::interface::{self, Interface, Role};
use crate::program::{Program, Shader};

/// They pass from a block to its members, and may be said in either place. The driver's offsets show their effect.
const SEEN_IN_OFFSETS: [LayoutName; 5] = [RowMajor, ColumnMajor, Offset, Align, Shared];
/// What an API may need to be told, where the original left it to the driver.
const PLACING: [LayoutName; 6] = [Location, Component, Index, Binding, Std140, Std430];

/// Whether it holds unless the shader says otherwise.
fn is_default(entry: &Layout) -> bool {
    match entry.name {
        LocalSizeX | LocalSizeY | LocalSizeZ | Invocations => entry.value == Some(1),
        Stream | XfbBuffer | Component | Index => entry.value == Some(0),
        name => matches!(name, EqualSpacing | Ccw),
    }
}

/// The first that `new` has lost, gained or changed. It may declare less. Unless both are as they were written, one is
/// a stand-in, which has its own bindings and precisions.
pub fn difference(old: &Program, new: &Program, interface: &Interface, is_as_written: bool) -> Option<String> {
    old.shaders.iter().zip(&new.shaders).find_map(|(old, new)| {
        if old.header.forbids_optimisation() && !new.header.forbids_optimisation() {
            return Some(format!("`#pragma {OPTIMIZE_OFF}` is gone"));
        }
        let (versions, declared) = ([old, new].map(|shader| shader.header.version), leaves(old));
        let of_variables = leaves(new).into_iter().find_map(|((role, path), is)| {
            let shared = interface.shared(role, &path);
            let was = &mut declared.get(&(role, shared.to_owned()))?.clone();
            if let Some(entry) = interface.entry(role, &path)
                && let Some((start, element)) = was.number(Location).zip(entry.original_element)
            {
                was.set(Location, start + element as u32 * lunargoo_lang::layout::locations(&entry.ty));
            }
            if !is_as_written {
                was.remove(Binding);
                was.precision = None;
            }
            let is_passed_on = role == Role::Output && new.stage() != Stage::Fragment;
            let is_like = versions[0] == versions[1] && shared == path;
            let change = keywords(was, &is, is_like, is_passed_on && versions[1].number != 110)
                .or_else(|| precision(was, &is, versions, path.starts_with("gl_")))
                .or_else(|| layouts(&was.layout, &is.layout, is_like))?;
            Some(format!("`{path}` {change}"))
        });
        of_variables.or_else(|| {
            [Storage::In, Storage::Out].into_iter().find_map(|storage| {
                let [was, is] = [old, new].map(|shader| Vec::from_iter(shader.layouts(storage)));
                let change = layouts(&was, &is, versions[0] == versions[1])?;
                Some(format!("the stage's `{}` {change}", <&str>::from(storage)))
            })
        })
    })
}

/// For each path, its qualifiers with those of all that holds it.
fn leaves(shader: &Shader) -> BTreeMap<(Role, String), Qualifiers> {
    fn add(path: &str, ty: &Type, outer: &Qualifiers, found: &mut impl FnMut(&str, &Qualifiers)) {
        let Type::Struct(fields) = ty.innermost() else { return found(path.trim_start_matches('.'), outer) };
        for member in &fields.members {
            let mut own = member.qualifiers.clone();
            outer.keywords.iter().for_each(|&keyword| own.add(keyword));
            own.layout
                .extend(outer.layout.iter().filter(|entry| member.qualifiers.layout(entry.name).is_none()).cloned());
            add(&format!("{path}.{}", member.name), &member.ty, &own, found);
        }
    }
    let mut all = BTreeMap::new();
    for variable in shader.declared() {
        let role = match variable.storage {
            Storage::Uniform | Storage::Buffer => Role::Resource,
            Storage::In => Role::Input,
            Storage::Out | Storage::InOut => Role::Output,
            _ => continue,
        };
        let mut qualifiers = variable.qualifiers.clone();
        if shader.header.invariant_all && role == Role::Output {
            qualifiers.add(Keyword::Invariant);
        }
        add(interface::root_path(variable), &variable.ty, &qualifiers, &mut |path, qualifiers| {
            all.insert((role, path.to_owned()), qualifiers.clone());
        });
    }
    all
}

/// Another version of the language may need more of them or have fewer, but it must interpolate alike.
fn keywords(was: &Qualifiers, is: &Qualifiers, is_like: bool, needs_invariant: bool) -> Option<String> {
    let interpolates = |keyword| (Keyword::Flat..=Keyword::Patch).contains(&keyword);
    let is_kept = |keyword| is_like || interpolates(keyword) || (keyword == Keyword::Invariant && needs_invariant);
    // `precise` only takes freedom from the driver.
    let is_barred = |keyword| is_like && keyword != Keyword::Precise;
    let lost = was.keywords.iter().find(|&&keyword| !is.has(keyword) && is_kept(keyword));
    let gained = is.keywords.iter().find(|&&keyword| !was.has(keyword) && is_barred(keyword));
    let lost = lost.map(|&keyword| format!("is no longer `{}`", <&str>::from(keyword)));
    lost.or(gained.map(|&keyword| format!("is `{}`, and was not", <&str>::from(keyword))))
}

fn precision(was: &Qualifiers, is: &Qualifiers, [old, new]: [Version; 2], is_built_in: bool) -> Option<String> {
    let (was, is) = was.precision.zip(is.precision)?;
    // Each version has its own for the built-ins.
    let counts = old.is_es() && new.is_es() && (old == new || !is_built_in);
    (counts && was != is).then(|| format!("is {is}, and was {was}"))
}

/// Another version of the language may lack some, or need more.
fn layouts(was: &[Layout], is: &[Layout], is_like: bool) -> Option<String> {
    let counts = |entry: &&Layout| !SEEN_IN_OFFSETS.contains(&entry.name);
    let like = |list: &[Layout], entry: &Layout| list.iter().find(|other| other.name == entry.name).cloned();
    let changed = was.iter().filter(counts).find_map(|old| match like(is, old) {
        Some(new) if new != *old => Some(format!("has `{new}`, and had `{old}`")),
        None if is_like && !is_default(old) => Some(format!("has lost its `{old}`")),
        _ => None,
    });
    let is_gained = |new: &&Layout| like(was, new).is_none() && !is_default(new) && !PLACING.contains(&new.name);
    let gained = is.iter().filter(counts).find(is_gained).filter(|_| is_like);
    changed.or(gained.map(|new| format!("has `{new}`, and had not")))
}
