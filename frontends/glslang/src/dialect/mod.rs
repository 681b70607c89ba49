//! The language that drivers take, said in terms of the one that glslang does.
//!
//! A unit that uses an extension in a version where glslang lacks it is parsed by the grammar of a later version. Its
//! functions and its implicit conversions stay those of its own, with what the extension adds, so its meaning is kept.

mod extensions;
mod prototypes;

use lunargoo_lang::{Diagnostic, GPU_SHADER4, Result, Since, Span, Stage};
use rustc_hash::FxHashSet;

use self::extensions::{COMPATIBILITY, EARLY_INTEGERS, EXTENSIONS, Extension, LATE_WORDS};
pub use crate::bridge::Dialect;
use crate::tokens::Unit;
use crate::version::{Profile, Version};

/// Only from this version on does glslang have the fixed-function outputs in the stages after the vertex shader.
const LATE_FIXED_FUNCTION: u16 = 420;

/// From this version on the core profile has no `gl_FragColor` or `varying`.
const STRICT_CORE: u16 = 420;

pub const OLD_LOOKUPS: [&str; 6] =
    ["texture2D", "texture2DProj", "texture2DLod", "texture2DProjLod", "textureCube", "textureCubeLod"];

impl Dialect {
    pub fn of(unit: &Unit, stage: Stage, is_vulkan: bool, is_second_try: bool) -> Result<Self> {
        let own = unit.version;
        let is_on = |row: &&Extension| !is_vulkan && own.has(row.offered) && unit.enables(row.name);
        let is_late = |(word, row): &&(&str, Extension)| own.has(row.offered) && unit.mentions(word);
        let late = LATE_WORDS.iter().filter(|late| !is_vulkan && !own.has(late.1.grammar) && is_late(late));
        let mut rows: Vec<&Extension> = EXTENSIONS.iter().filter(is_on).chain(late.map(|late| &late.1)).collect();
        rows.extend((is_second_try && may_need_early_integers(unit)).then_some(&EARLY_INTEGERS));
        let grammar = grammar(unit, &rows, stage);
        check_stage(own, grammar, stage, unit)?;
        let line = |row: &&Extension| format!("{} {}\n", row.name, row.stand_ins);
        Ok(Self {
            grammar,
            declarations: prototypes::declarations(unit, &rows, grammar, stage),
            extensions: rows.iter().filter(|row| !row.name.is_empty()).map(line).collect(),
            converts_to_unsigned: rows.iter().any(|row| row.converts_to_unsigned),
            has_old_lookups: is_second_try && may_need_old_lookups(unit),
            has_gpu_shader4: rows.iter().any(|row| row.name == GPU_SHADER4),
        })
    }

    /// Whether a unit that was refused might be taken with what Mesa alone has. A valid unit must not get that,
    /// since it could change the meaning.
    pub fn deserves_second_try(unit: &Unit) -> bool {
        may_need_early_integers(unit) || may_need_old_lookups(unit)
    }
}

fn may_need_early_integers(unit: &Unit) -> bool {
    let Extension { offered, grammar, functions, .. } = EARLY_INTEGERS;
    unit.version.has(offered) && !unit.version.has(grammar) && functions.split(' ').any(|name| unit.mentions(name))
}

fn may_need_old_lookups(unit: &Unit) -> bool {
    unit.version.has(Since::es(300)) && OLD_LOOKUPS.iter().any(|name| unit.mentions(name))
}

/// The extensions that have a row, and that a driver may offer in this version.
pub fn offered_extensions(version: Version) -> impl Iterator<Item = &'static str> {
    EXTENSIONS.iter().filter(move |row| version.has(row.offered)).map(|row| row.name)
}

fn grammar(unit: &Unit, rows: &[&Extension], stage: Stage) -> Version {
    let own = unit.version;
    let needed = rows.iter().filter_map(|row| if own.is_es() { row.grammar.es } else { row.grammar.desktop });
    let has_fixed_function = matches!(own.profile, Profile::None | Profile::Compatibility)
        || rows.iter().any(|row| row.name == COMPATIBILITY);
    let is_late = has_fixed_function && own.number >= 150 && !matches!(stage, Stage::Vertex | Stage::Fragment);
    let number = needed.chain(is_late.then_some(LATE_FIXED_FUNCTION)).fold(own.number, u16::max);
    let would_lose =
        |word: &str| !own.is_es() && (own.number + 1..=number).contains(&STRICT_CORE) && unit.mentions(word);
    let needs_old_words = ["gl_FragColor", "gl_FragData", "attribute", "varying"].into_iter().any(would_lose);
    let profile =
        if (has_fixed_function && number >= 150) || needs_old_words { Profile::Compatibility } else { own.profile };
    Version { number, profile, ..own }
}

fn check_stage(own: Version, grammar: Version, stage: Stage, unit: &Unit) -> Result<()> {
    let has_stage = |since: Since, name: &str| own.has(since) || (grammar.has(since) && unit.enables(name));
    let fault = match stage {
        Stage::Compute if !has_stage(Since::both(420, 310), "GL_ARB_compute_shader") => {
            "compute shaders need version 310 es or 420, or GL_ARB_compute_shader"
        }
        Stage::TessellationControl | Stage::TessellationEvaluation
            if !has_stage(Since::both(150, 310), "GL_ARB_tessellation_shader") =>
        {
            "tessellation shaders need version 310 es or 150, or GL_ARB_tessellation_shader"
        }
        Stage::Geometry if !own.has(Since::both(150, 310)) => "geometry shaders need version 310 es or 150",
        Stage::Task | Stage::Mesh if !own.has(Since::desktop(450)) || !unit.enables("GL_EXT_mesh_shader") => {
            "task and mesh shaders need version 450, and GL_EXT_mesh_shader"
        }
        _ if stage.is_ray_tracing() && !(own.has(Since::desktop(460)) && unit.enables("GL_EXT_ray_tracing")) => {
            "ray tracing shaders need version 460, and GL_EXT_ray_tracing"
        }
        _ => return Ok(()),
    };
    let span = own.span.unwrap_or(Span { file: unit.end.file, line: 1, column: 0 });
    Err(Diagnostic::error(span, format!("`#version`: {fault}")).at_token("#version"))
}

/// Each name in the code, once.
fn names(unit: &Unit) -> Vec<&str> {
    let mut seen = FxHashSet::default();
    let is_new = |index: &usize| unit.is_name(*index) && seen.insert(unit.code[*index].word);
    (0..unit.code.len()).filter(is_new).map(|index| unit.text(index)).collect()
}
