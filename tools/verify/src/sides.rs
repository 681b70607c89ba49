//! From sources to the texts that a GL driver can run.

use lunargoo_driver::{Compiler, Error, Internals, Level, Options, Precomputation, Source, Stage};
use lunargoo_lang::{Diagnostic, Remap, Span};

use crate::{Precisions, Precomputed, Request, Settings, Unit, bounds};

/// It has all that Vulkan GLSL shares with OpenGL's.
const STAND_IN_TARGET: &str = "450";
/// It has less, but a driver heeds its precisions.
const STAND_IN_WITH_PRECISIONS: &str = "320es";

pub struct Sides {
    pub original: Vec<Unit>,
    pub other: Vec<Unit>,
    /// Says so if either is not quite what was given.
    pub note: Option<String>,
    aliases: Vec<(String, String)>,
    precisions: Precisions,
    precomputations: Vec<(Stage, Precomputation)>,
}

/// One side.
#[derive(Default)]
struct Runnable {
    units: Vec<Unit>,
    /// The target that it had to be translated for, if it is Vulkan GLSL or SPIR-V.
    stand_in: Option<&'static str>,
    is_vulkan: bool,
    aliases: Vec<(String, String)>,
    precomputations: Vec<(Stage, Precomputation)>,
}

impl Sides {
    /// The other side is `against`, or if that is empty the translation of `sources`.
    pub fn new(compiler: &Compiler, sources: &[Source], against: &[Source]) -> Result<Self, Error> {
        let options = compiler.options();
        let original = runnable(options, sources)?;
        let translation = (against.is_empty() || options.precompute).then(|| translated(options, sources, &original));
        let translation = translation.transpose()?.unwrap_or_default();
        let other = match against {
            [] => translation,
            _ => Runnable {
                precomputations: translation.precomputations,
                ..runnable(&options.without_preludes(), against)?
            },
        };
        let what = match (original.stand_in, other.stand_in) {
            (Some(_), Some(target)) => Some(("each side", target)),
            (Some(target), None) => Some(("the original", target)),
            (None, Some(target)) => Some(("the other", target)),
            (None, None) => None,
        };
        let note = what.map(|(what, target)| {
            format!("GL cannot run {what}, so its unoptimised translation for {target} stood in")
        });
        let precisions = match other.stand_in {
            Some(STAND_IN_TARGET) if other.is_vulkan => Precisions::Lost,
            None if original.stand_in.is_none() => Precisions::Kept,
            _ => Precisions::OfOperations,
        };
        let (aliases, precomputations) = (original.aliases, other.precomputations);
        Ok(Self { original: original.units, other: other.units, note, aliases, precisions, precomputations })
    }

    /// For some of the stages, as one program. It fails if the new uniforms cannot be computed.
    pub fn request(&self, stages: &[Stage], settings: &Settings) -> Result<Request, String> {
        let own = |units: &[Unit]| Vec::from_iter(units.iter().filter(|unit| stages.contains(&unit.stage())).cloned());
        let (original, other) = (own(&self.original), own(&self.other));
        let mut settings = Settings { aliases: self.aliases.clone(), precisions: self.precisions, ..settings.clone() };
        settings.precomputed = Precomputed::new(&original, &self.precomputations, &settings)?;
        Ok(Request { original, other, settings })
    }
}

fn translated(options: &Options, sources: &[Source], original: &Runnable) -> Result<Runnable, Error> {
    let mut options = options.clone();
    // No stage that is compiled apart will meet this translation.
    options.auto_map_locations = true;
    let mut is_for_vulkan =
        options.target.map_or(original.is_vulkan, |target| target.to_string().starts_with("vulkan"));
    // What these two options do depends on the target. Otherwise one translation is enough.
    let is_direct = !is_for_vulkan || (options.tolerance.is_none() && !options.precompute);
    if original.stand_in.is_some() && is_direct && (is_for_vulkan || options.target.is_none()) {
        (options.target, is_for_vulkan) = (STAND_IN_TARGET.parse().ok(), false);
    }
    let mut again = Options::default();
    // With no resources it is valid for OpenGL too, but in a version that the driver may lack.
    (again.vulkan, again.tolerance) = (true, options.tolerance);
    let translation = Compiler::new(options).compile(sources)?;
    let units = Unit::all_of(&translation);
    let work = translation.stages.iter().filter_map(|output| Some((output.stage(), output.precomputation()?.clone())));
    let other = match is_for_vulkan {
        true => runnable(
            &again,
            &Vec::from_iter(units.iter().map(|unit| Source::new("<output>", unit.stage(), &unit.text))),
        )?,
        false => Runnable { units, ..Runnable::default() },
    };
    Ok(Runnable { precomputations: work.collect(), ..other })
}

fn runnable(given: &Options, sources: &[Source]) -> Result<Runnable, Error> {
    let (mut options, mut is_vulkan, mut of_blocks) = (given.clone(), false, Vec::new());
    (options.level, options.target, options.through_spirv) = (Level::None, None, false);
    (options.link, options.drop_unused, options.obfuscate, options.scalarize) = (false, false, false, false);
    (options.tolerance, options.precompute) = (None, false);
    _ = Compiler::new(options.clone()).compile_transformed(sources, |shader| {
        is_vulkan |= shader.header.is_vulkan;
        of_blocks.extend(shader.globals().iter().flat_map(|(_, variable)| bounds::aliases_of(variable)));
        Err(Diagnostic::error(Span::default(), "nothing more is needed"))
    });
    // A module has no text.
    if !is_vulkan && sources.iter().all(|source| source.size() == 0 || !source.text().is_empty()) {
        let units = sources.iter().map(|source| Unit::prepared(source, &options)).collect();
        return Ok(Runnable { units, ..Runnable::default() });
    }
    let stand_in = |target: &'static str| {
        let mut options = options.clone();
        options.target = target.parse().ok();
        let compiler = Compiler::new(options);
        let units = Unit::all_of(&compiler.compile(sources)?);
        let needs_names = given.precompute || !given.ranges().is_empty();
        let trees = if needs_names { compiler.inspect(sources)? } else { Vec::new() };
        let renamed = trees.iter().flat_map(|(_, tree)| tree.remaps.iter().rev()).filter_map(source_name);
        let aliases = renamed.chain(of_blocks.clone()).collect();
        Ok(Runnable { units, stand_in: Some(target), is_vulkan, aliases, precomputations: Vec::new() })
    };
    let with_precisions = (is_vulkan && given.tolerance.is_some()).then(|| stand_in(STAND_IN_WITH_PRECISIONS));
    with_precisions.filter(Result::is_ok).unwrap_or_else(|| stand_in(STAND_IN_TARGET))
}

fn source_name(remap: &Remap) -> Option<(String, String)> {
    match remap {
        Remap::Variable { name, from }
        | Remap::PushConstant { name, from, .. }
        | Remap::CombinedSampler { name, texture: from, .. } => Some((name.clone(), from.clone())),
        _ => None,
    }
}
