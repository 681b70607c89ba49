//! From sources to the texts that a GL driver can run.

use lunargoo_driver::{Compiler, Error, Internals, Level, Options, Source};
use lunargoo_lang::{Diagnostic, Span};

use crate::Unit;

/// It has all that Vulkan GLSL shares with OpenGL's.
const STAND_IN_TARGET: &str = "450";

pub struct Sides {
    pub original: Vec<Unit>,
    pub other: Vec<Unit>,
    /// Says so if either is not quite what was given.
    pub note: Option<String>,
}

impl Sides {
    /// The other side is `against`, or if that is empty the translation of `sources`.
    pub fn new(compiler: &Compiler, sources: &[Source], against: &[Source]) -> Result<Self, Error> {
        let (original, is_stand_in) = runnable(compiler, sources)?;
        let (other, is_other_stand_in) = if against.is_empty() {
            let mut options = compiler.options().clone();
            // No stage that is compiled apart will meet this translation.
            options.auto_map_locations = true;
            let is_for_vulkan = options.target.is_some_and(|target| target.to_string().starts_with("vulkan"));
            if is_stand_in && (is_for_vulkan || options.target.is_none()) {
                options.target = STAND_IN_TARGET.parse().ok();
            }
            let units = Unit::all_of(&Compiler::new(options).compile(sources)?);
            if is_for_vulkan && !is_stand_in {
                let sources: Vec<_> =
                    units.iter().map(|unit| Source::new("<output>", unit.stage(), &unit.text)).collect();
                // With no resources it is valid for OpenGL too, but in a version that the driver may lack.
                let mut for_vulkan = Options::default();
                for_vulkan.vulkan = true;
                runnable(&Compiler::new(for_vulkan), &sources)?
            } else {
                (units, false)
            }
        } else {
            runnable(&Compiler::new(compiler.options().without_preludes()), against)?
        };
        let what = match (is_stand_in, is_other_stand_in) {
            (true, true) => Some("each side"),
            (true, false) => Some("the original"),
            (false, true) => Some("the other"),
            (false, false) => None,
        };
        let note =
            |what| format!("GL cannot run {what}, so its unoptimised translation for {STAND_IN_TARGET} stood in");
        Ok(Self { original, other, note: what.map(note) })
    }
}

/// Also says whether they are Vulkan GLSL or SPIR-V, which had to be translated.
fn runnable(compiler: &Compiler, sources: &[Source]) -> Result<(Vec<Unit>, bool), Error> {
    let (mut options, mut is_foreign) = (compiler.options().clone(), false);
    (options.level, options.target, options.through_spirv) = (Level::None, None, false);
    (options.link, options.drop_unused, options.obfuscate, options.scalarize) = (false, false, false, false);
    _ = Compiler::new(options.clone()).compile_transformed(sources, |shader| {
        is_foreign |= shader.header.is_vulkan;
        Err(Diagnostic::error(Span::default(), "nothing more is needed"))
    });
    // A module has no text.
    if !is_foreign && sources.iter().all(|source| source.size() == 0 || !source.text().is_empty()) {
        return Ok((sources.iter().map(|source| Unit::prepared(source, &options)).collect(), false));
    }
    options.target = STAND_IN_TARGET.parse().ok();
    Ok((Unit::all_of(&Compiler::new(options).compile(sources)?), true))
}
