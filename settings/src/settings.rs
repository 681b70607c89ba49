//! The options that say how a shader is compiled, which every command shares.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser as Names;
use clap::{Args, Parser};
use lunargoo_driver::{ClipDepth, Emit, FloatMode, Gpu, Level, Options, Stage, Target, UniformForm};

use super::choices::{CLIP_DEPTHS, FLOAT_MODES, FORMS, GPUS, LEVELS, STAGES, UNIFORM_FORMS, one_of};
use super::{UsageError, files, with_targets_spelled_out};

#[derive(Debug, Args)]
#[command(next_help_heading = "Compiling")]
pub struct Compile {
    /// The stage, where the file's name does not give it: vert, frag, comp or another suffix of a stage
    #[arg(long, value_parser = stage)]
    pub stage: Option<Stage>,
    /// Define a macro, as 1 if no value is given
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = definition)]
    define: Vec<(String, String)>,
    /// Undefine a macro, after all -D
    #[arg(short = 'U', value_name = "NAME", value_parser = macro_name)]
    undefine: Vec<String>,
    /// Search this folder for #include, after the folder of the file that includes
    #[arg(short = 'I', value_name = "DIR")]
    pub include: Vec<PathBuf>,
    /// Text that the host puts after #version
    #[arg(long, value_name = "FILE")]
    prelude: Vec<PathBuf>,
    /// The language to write: 100, 300es, 310es, 310es-aep, 320es, 110 to 460, vulkan, vulkan1.0 to vulkan1.4, wgsl, hlsl or msl; also as -300es [default: the input's]
    #[arg(long, value_name = "T", overrides_with = "target")]
    target: Option<Target>,
    /// The device's limits (gl_Max*), in glslang's .conf format
    #[arg(long, value_name = "FILE")]
    limits: Option<PathBuf>,
    /// Drop the declarations of the interface that are not used
    #[arg(short = 'f')]
    drop_unused: bool,
    /// Rename all that the application cannot see
    #[arg(long)]
    obfuscate: bool,
    /// Keep each statement's file and line, as #line or OpLine
    #[arg(short = 'g')]
    debug_lines: bool,
    /// What to write [default: glsl, which is the shader in the language of --target]
    #[arg(long, value_name = "WHAT", value_parser = one_of(FORMS))]
    emit: Option<Emit>,
    /// Only preprocess, as --emit preprocessed does
    #[arg(short = 'E', conflicts_with = "emit")]
    preprocess: bool,
    /// Write Top IR and Bottom IR first
    #[arg(short = 'a')]
    with_ir: bool,
    /// Write glslang's tree first
    #[arg(short = 'i')]
    with_ast: bool,
    /// 0: none; 1: cheap clean-ups; 2: the fastest shader; s: the shortest text [default: 2]
    #[arg(short = 'O', value_name = "LEVEL", overrides_with = "level", hide_possible_values = true)]
    #[arg(value_parser = one_of(LEVELS))]
    level: Option<Level>,
    /// How far float arithmetic may be rewritten [default: relaxed]
    #[arg(long, value_name = "MODE", overrides_with = "float", value_parser = one_of(FLOAT_MODES))]
    float: Option<FloatMode>,
    /// Optimise for these GPUs [default: do only what loses on none]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = one_of(GPUS))]
    gpu: Vec<Gpu>,
    /// Work that depends only on uniforms becomes new uniforms, which the application computes
    #[arg(long)]
    precompute: bool,
    /// Colour outputs may move by this much, so arithmetic may run at 16 bits; 0.004 is one step of 8 bits
    #[arg(long, value_name = "X", overrides_with = "tolerance", value_parser = tolerance)]
    tolerance: Option<f32>,
    /// What an input, a uniform or a sampler's texels hold, for --tolerance; NAME may have *, and the last match counts
    #[arg(long, value_name = "NAME=LO..HI", value_parser = range)]
    range: Vec<(String, RangeInclusive<f32>)>,
    /// Turn on one optimisation
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = Names::new(Options::optimisations()))]
    enable: Vec<String>,
    /// Turn off one optimisation, even if it is enabled
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = Names::new(Options::optimisations()))]
    disable: Vec<String>,
    /// Write none of a form that some drivers get wrong, even where the source has it
    #[arg(long, value_name = "WHAT", value_delimiter = ',', value_parser = Names::new(Options::avoidable_forms()))]
    avoid: Vec<String>,
    /// The input is Vulkan GLSL; assumed when it is valid only as that
    #[arg(long)]
    vulkan: bool,
    /// Stages compiled apart declare the same inputs and outputs, so number those by name, or keep their names
    #[arg(long)]
    auto_map_locations: bool,
    /// The device has this extension, so the target may use it
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    extension: Vec<String>,
    /// Negate the position's y, and mend gl_FragCoord, dFdy and their kin to match
    #[arg(long)]
    flip_y: bool,
    /// Convert the position's depth to this range, from the other
    #[arg(long, value_name = "RANGE", overrides_with = "clip_depth", value_parser = one_of(CLIP_DEPTHS))]
    clip_depth: Option<ClipDepth>,
    /// The form of loose uniforms and push constants [default: the input's, where the target has it]
    #[arg(long, value_name = "FORM", overrides_with = "uniforms", value_parser = one_of(UNIFORM_FORMS))]
    uniforms: Option<UniformForm>,
    /// Read GLSL by way of glslang's SPIR-V
    #[arg(short = 'V')]
    through_spirv: bool,
    /// One entry point of a SPIR-V module that has several [default: all, for --emit spirv]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Take some errors for warnings
    #[arg(short = 'r')]
    relaxed_errors: bool,
    /// The stages given are the whole program: optimise across them
    #[arg(long)]
    link: bool,
    /// An output that --link must leave whole, or a global constant that the host looks for
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    keep: Vec<String>,
    /// The application defines this macro at run time: keep its #if lines, and optimise each side
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = kept_macro)]
    keep_macro: Vec<String>,
    /// Pass on the comments in which this finds a match, such as a licence
    #[arg(long, value_name = "REGEX")]
    keep_comments: Vec<String>,
    /// Fix a uniform or a specialisation constant, such as tint=1,0.5,0
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
    /// Make Bottom IR in scalar form
    #[arg(long)]
    scalarize: bool,
    /// Print no warnings
    #[arg(short = 'w')]
    pub no_warnings: bool,
    /// Allow a result to replace its own source
    #[arg(long)]
    pub in_place: bool,
}

pub fn stage(text: &str) -> Result<Stage, String> {
    Stage::from_suffix(text).ok_or_else(|| format!("the stages are {STAGES}"))
}

pub fn macro_name(text: &str) -> Result<String, &'static str> {
    let name = text.split('(').next().unwrap_or_default();
    let is_identifier =
        name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_identifier { Ok(text.to_owned()) } else { Err("a macro's name is an identifier") }
}

fn kept_macro(text: &str) -> Result<String, &'static str> {
    if text.contains('(') { Err("a macro that is kept has no parameters") } else { macro_name(text) }
}

fn definition(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    Ok((macro_name(name)?, value.to_owned()))
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

fn tolerance(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|&number: &f32| number.is_finite() && number > 0.0).ok_or("it is a number above 0")
}

fn range(text: &str) -> Result<(String, RangeInclusive<f32>), &'static str> {
    let read = || {
        let (name, ends) = text.split_once('=').filter(|(name, _)| !name.trim().is_empty())?;
        // `0...5` could be read in two ways.
        let (low, high) = ends.split_once("..").filter(|(_, high)| !high.starts_with('.'))?;
        Some((name.trim().to_owned(), low.trim().parse().ok()?..=high.trim().parse().ok()?))
    };
    read().ok_or("write it as NAME=LO..HI, such as normal=-1..1")
}

/// What one or more [`Compile`] come to.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// `emit` lists the forms in the order in which they are written.
    pub options: Options,
    pub stage: Option<Stage>,
    /// For `#include`.
    pub folders: Vec<PathBuf>,
    /// The file that the limits came from.
    pub limits: Option<PathBuf>,
    /// Those that the preludes came from.
    pub preludes: Vec<PathBuf>,
    pub no_warnings: bool,
    pub in_place: bool,
}

impl Settings {
    /// Those that the options were read from.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.limits.iter().chain(&self.preludes)
    }
}

impl Compile {
    /// Reads options that stand in a file.
    pub fn parse_line(line: &str) -> Result<Self, String> {
        Self::parse_words(shlex::split(line).ok_or("a quotation is not closed")?)
    }

    /// As [`Self::parse_line`], for options that are already apart.
    pub fn parse_words(words: Vec<String>) -> Result<Self, String> {
        #[derive(Parser)]
        #[command(no_binary_name = true, disable_help_flag = true)]
        struct Line {
            #[command(flatten)]
            compile: Compile,
        }
        let parsed = Line::try_parse_from(with_targets_spelled_out(words.into_iter().map(Into::into)));
        parsed.map(|line| line.compile).map_err(|error| {
            error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned()
        })
    }

    pub fn settings(&self) -> Result<Settings, UsageError> {
        let mut settings = Settings::default();
        self.apply(&mut settings, Path::new("")).map(|()| settings)
    }

    /// For a command that runs a shader and its translation with the same inputs, and expects the same results.
    pub fn options_to_compare(&self) -> Result<Options, UsageError> {
        let options = self.settings()?.options;
        let changes = [
            (options.target.is_some_and(|target| !target.is_glsl()), "this --target is no GLSL"),
            (options.flip_y, "--flip-y changes the position"),
            (options.clip_depth.is_some(), "--clip-depth changes the position"),
            (
                options.uniforms.is_some_and(|form| form != UniformForm::Loose),
                "--uniforms changes how uniforms are set",
            ),
        ];
        match changes.into_iter().find(|change| change.0) {
            Some((_, change)) => {
                Err(UsageError(format!("{change}, so the two sides cannot be compared; leave it out")))
            }
            None => Ok(options),
        }
    }

    /// Changes only what was given. Paths are relative to `base`.
    pub fn apply(&self, settings: &mut Settings, base: &Path) -> Result<(), UsageError> {
        let Settings { options, stage, folders, limits, preludes, no_warnings, in_place } = settings;
        *in_place |= self.in_place;
        *stage = self.stage.or(*stage);
        *no_warnings |= self.no_warnings;
        folders.extend(self.include.iter().map(|folder| base.join(folder)));
        options.include_from(&*folders);
        if let Some(path) = self.limits.as_ref().map(|path| base.join(path)) {
            let text = files::read_limits(&path)?;
            options.set_limits(&text).map_err(|error| UsageError(format!("{}: {error}", path.display())))?;
            *limits = Some(path);
        }
        for path in self.prelude.iter().map(|path| base.join(path)) {
            options.add_prelude(path.display().to_string(), files::read_text(&path)?);
            preludes.push(path);
        }
        for pattern in &self.keep_comments {
            options.keep_comments(pattern).map_err(|error| UsageError(format!("--keep-comments: {error}")))?;
        }

        options.target = self.target.or(options.target);
        options.entry = self.entry.clone().or(options.entry.take());
        options.level = self.level.unwrap_or(options.level);
        options.float = self.float.unwrap_or(options.float);
        if !self.gpu.is_empty() {
            options.gpus.clone_from(&self.gpu);
        }
        options.precompute |= self.precompute;
        options.tolerance = self.tolerance.or(options.tolerance);
        for (name, range) in &self.range {
            options.set_range(name, range.clone()).map_err(|error| UsageError(format!("--range: {error}")))?;
        }
        options.drop_unused |= self.drop_unused;
        options.obfuscate |= self.obfuscate;
        options.debug_lines |= self.debug_lines;
        options.vulkan |= self.vulkan;
        options.auto_map_locations |= self.auto_map_locations;
        options.flip_y |= self.flip_y;
        options.clip_depth = self.clip_depth.or(options.clip_depth);
        options.uniforms = self.uniforms.or(options.uniforms);
        options.through_spirv |= self.through_spirv;
        options.relaxed_errors |= self.relaxed_errors;
        options.link |= self.link;
        options.keep.extend_from_slice(&self.keep);
        options.extensions.extend_from_slice(&self.extension);
        options.keep_macros.extend_from_slice(&self.keep_macro);
        options.scalarize |= self.scalarize;
        if let Some(form) = self.emit.or(self.preprocess.then_some(Emit::Preprocessed)) {
            options.emit = vec![form];
        }
        for (form, is_wanted) in [(Emit::Bottom, self.with_ir), (Emit::Top, self.with_ir), (Emit::Ast, self.with_ast)] {
            if is_wanted && !options.emit.contains(&form) {
                options.emit.insert(0, form);
            }
        }

        self.set.iter().for_each(|(name, value)| _ = options.set_constant(name, value));
        self.define.iter().for_each(|(name, value)| _ = options.define(name, value));
        self.undefine.iter().for_each(|name| _ = options.undefine(name));
        for name in &self.avoid {
            options.avoid(name).map_err(|error| UsageError(error.to_string()))?;
        }
        for (names, is_wanted) in [(&self.enable, true), (&self.disable, false)] {
            for name in names {
                options.set_optimisation(name, is_wanted).map_err(|error| UsageError(error.to_string()))?;
            }
        }
        Ok(())
    }
}
