//! Declares what a unit's extensions bring, mostly by borrowing the prototypes of a later version.

use lunargoo_lang::{GPU_SHADER4, Op, Stage};

use super::extensions::Extension;
use super::names;
use crate::bridge;
use crate::tokens::Unit;
use crate::version::Version;

/// Of two that start alike, the longer comes first.
const SHAPES: [&str; 8] = ["1DArray", "2DArray", "2DRect", "1D", "2D", "3D", "Cube", "Buffer"];

pub fn declarations(unit: &Unit, rows: &[&Extension], grammar: Version, stage: Stage) -> String {
    let lacks = |row: &&&Extension| !unit.version.has(row.grammar);
    let listed = rows.iter().filter(lacks).flat_map(|row| row.functions.split_whitespace());
    let mut borrowed: Vec<(&str, &str)> = listed.map(|name| name.split_once('=').unwrap_or((name, name))).collect();
    borrowed.retain(|(name, _)| unit.mentions(name));
    borrowed.sort_unstable();
    borrowed.dedup();
    let later = |name: &str| bridge::prototypes(grammar, stage, name);
    let mut text = String::new();
    for (name, source) in borrowed {
        text += &later(source).replace(&format!("{source}("), &format!("{name}("));
    }
    if rows.iter().any(|row| row.name == GPU_SHADER4 && !unit.version.has(row.grammar)) {
        text.extend(names(unit).into_iter().filter_map(|name| old_lookup(name, &later)));
    }
    let own = rows.iter().flat_map(|row| row.declarations);
    for (_, declaration) in own.filter(|(stages, _)| stages.is_empty() || stages.contains(&stage)) {
        if !text.contains(declaration) {
            text += declaration;
        }
    }
    text
}

/// `GL_EXT_gpu_shader4` has each look-up of GLSL 1.30, with the sampler's shape in its name: `shadow2DGradOffset`.
fn old_lookup(name: &str, later: &dyn Fn(&str) -> String) -> Option<String> {
    let shape = SHAPES.into_iter().find(|shape| name.contains(shape))?;
    let modern = Some(Op::named(name)).filter(|&op| op != Op::Unknown && !name.ends_with("ARB"))?.info().name;
    let is_shadow = name.starts_with("shadow");
    let sampler = format!("sampler{shape}{}", if is_shadow { "Shadow" } else { "" });
    let respelled = |prototype: &str| {
        let (result, parameters) = prototype.split_once(&format!("{modern}("))?;
        let first = parameters.split([',', ')']).next()?.trim().trim_start_matches(['i', 'u']);
        (first == sampler).then(|| format!("{} {name}({parameters};", if is_shadow { "vec4" } else { result }))
    };
    Some(later(modern).split(';').filter_map(respelled).collect())
}
