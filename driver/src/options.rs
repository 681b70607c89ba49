//! What can be asked of the compiler.

use std::fmt::Write;
use std::io;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use lunargoo_frontend_glslang::Limits;
use lunargoo_lang::{ClipDepth, Form, Forms, InputRange, Language, UniformForm};
use lunargoo_opt::analysis::cost::Gpu;
use lunargoo_opt::passes::{FloatMode, Level, Optimisation, Settings};
use regex_lite::{Regex, RegexBuilder};

use crate::include::Includer;
use crate::reading::{Reading, Witness};
use crate::{Include, Included, OptionError, Source, Stage, Target};

/// A form of the shader that the compiler can give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Emit {
    /// The optimised shader, as text. It is in another language where [`Options::target`] names one.
    Glsl,
    /// Top IR, as LLVM's text. It is for reading, and may change in any release.
    Top,
    /// Bottom IR, likewise.
    Bottom,
    /// The typed tree that the back end is given, likewise.
    Tree,
    /// glslang's tree as JSON, likewise.
    Ast,
    /// Counts of operations before and after, as versioned JSON.
    Stats,
    /// The optimised shader as a module, which [`Output::spirv`](crate::Output::spirv) gives.
    Spirv,
    /// The interface, as versioned JSON.
    Reflect,
    /// The source with its macros expanded and its files included. It need not be valid GLSL.
    Preprocessed,
    /// C for the application: the layouts of the blocks as types, and the function that [`Options::precompute`] needs.
    HostC,
    /// The same in Rust.
    HostRust,
    /// The same as a JavaScript module.
    HostJs,
}

/// Start from [`Options::default`], and set what differs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How hard to optimise.
    pub level: Level,
    /// How far float arithmetic may be rewritten.
    pub float: FloatMode,
    /// The GPUs to optimise for. With none, only what loses on none of them is done.
    pub gpus: Vec<Gpu>,
    /// Work that depends only on uniforms becomes new uniforms, which the application computes.
    pub precompute: bool,
    /// Colour outputs may move by this much, so that arithmetic may run at 16 bits. See [`Options::set_range`].
    pub tolerance: Option<f32>,
    /// The forms to make. By default, [`Emit::Glsl`] alone.
    pub emit: Vec<Emit>,
    /// The language to write. By default, the shader's own.
    pub target: Option<Target>,
    /// Leave out the declarations of the interface that the optimised code does not use.
    pub drop_unused: bool,
    /// Give short names to all that the application cannot see.
    pub obfuscate: bool,
    /// Keep each statement's file and line, as `#line` or `OpLine`. A module also gets the text of the source.
    pub debug_lines: bool,
    /// The sources are Vulkan GLSL. This is assumed of those that are valid only as that, and for
    /// [`Emit::Spirv`] with no target, of all that are valid as that.
    pub vulkan: bool,
    /// A stage that is compiled without its neighbour declares the same inputs and outputs as that one, so those that
    /// have no location can be numbered by name.
    pub auto_map_locations: bool,
    /// Extensions that the device has, such as `GL_EXT_clip_cull_distance`, so that the target may use them. Those that
    /// are of no use to it are passed over.
    pub extensions: Vec<String>,
    /// Negate the position's y, and have the fragment shader compute what it did before.
    pub flip_y: bool,
    /// Convert the position's depth to this range, from the other.
    pub clip_depth: Option<ClipDepth>,
    /// The form of loose uniforms and push constants. By default that of the source, where the target has it.
    pub uniforms: Option<UniformForm>,
    /// Read GLSL by way of glslang's SPIR-V.
    pub through_spirv: bool,
    /// The entry point, in a SPIR-V module that has several.
    pub entry: Option<String>,
    /// Take some errors for warnings, as glslang's `-r` does.
    pub relaxed_errors: bool,
    /// The stages given are the whole program, so optimise across them.
    pub link: bool,
    /// Outputs that `link` must leave whole, such as those that the application names for transform feedback, and
    /// global constants that the host looks for in the text.
    pub keep: Vec<String>,
    /// Macros that the application defines at run time. The output keeps their `#if`s, with each side optimised.
    pub keep_macros: Vec<String>,
    /// Make Bottom IR in scalar form.
    pub scalarize: bool,
    pub(crate) constants: Vec<(String, String)>,
    ranges: Vec<InputRange>,
    pub(crate) avoided: Forms,
    pub(crate) limits: Limits,
    pub(crate) includer: Includer,
    pub(crate) witness: Witness,
    pub(crate) comments: Vec<Regex>,
    preludes: Vec<Source>,
    directives: String,
    overrides: Vec<(Optimisation, bool)>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            level: Level::default(),
            float: FloatMode::default(),
            gpus: Vec::new(),
            precompute: false,
            tolerance: None,
            ranges: Vec::new(),
            emit: vec![Emit::Glsl],
            target: None,
            drop_unused: false,
            obfuscate: false,
            debug_lines: false,
            vulkan: false,
            auto_map_locations: false,
            extensions: Vec::new(),
            flip_y: false,
            clip_depth: None,
            uniforms: None,
            through_spirv: false,
            entry: None,
            relaxed_errors: false,
            link: false,
            keep: Vec::new(),
            keep_macros: Vec::new(),
            scalarize: false,
            constants: Vec::new(),
            avoided: Forms::default(),
            limits: Limits::default(),
            includer: Includer::default(),
            witness: Witness::default(),
            comments: Vec::new(),
            preludes: Vec::new(),
            directives: String::new(),
            overrides: Vec::new(),
        }
    }
}

impl Options {
    /// As `#define name value` before each unit.
    pub fn define(&mut self, name: &str, value: &str) -> &mut Self {
        self.undefine(name.split('(').next().unwrap_or(name)).directive(&format!("#define {name} {value}"))
    }

    /// As `#undef name` before each unit.
    pub fn undefine(&mut self, name: &str) -> &mut Self {
        self.directive(&format!("#undef {name}"))
    }

    fn directive(&mut self, line: &str) -> &mut Self {
        _ = writeln!(self.directives, "{} ", line.replace(['\n', '\r'], " "));
        self
    }

    /// Whether the last word on its macro was [`Self::undefine`]. This alone is read from the macros without the
    /// preprocessor, so it is added to each transcript.
    pub(crate) fn lacks_highp(&self) -> bool {
        self.directives
            .lines()
            .rfind(|line| line.split(' ').nth(1) == Some("GL_FRAGMENT_PRECISION_HIGH"))
            .is_some_and(|line| line.starts_with("#undef"))
    }

    /// Text that the host puts after `#version` in each unit. It may have that line itself, for units that lack it.
    /// `name` is for messages and for its own includes.
    pub fn add_prelude(&mut self, name: impl Into<String>, text: impl AsRef<[u8]>) -> &mut Self {
        let text = crate::decode(text.as_ref());
        self.preludes.push(Source { name: name.into(), stage: Stage::Vertex, text, module: None });
        self
    }

    /// Passes on each comment in which this regular expression finds a match.
    pub fn keep_comments(&mut self, pattern: &str) -> Result<&mut Self, OptionError> {
        let built = RegexBuilder::new(pattern).multi_line(true).build();
        self.comments
            .push(built.map_err(|cause| OptionError(format!("`{pattern}` is no regular expression: {cause}")))?);
        Ok(self)
    }

    /// Has `includer` answer each `#include`. With none, the compiler reads no file, and `#include` is an error.
    ///
    /// It may be asked for one file several times, and must give the same answer each time.
    pub fn set_includer(
        &mut self,
        includer: impl Fn(&Include<'_>) -> io::Result<Included> + Send + Sync + 'static,
    ) -> &mut Self {
        self.includer = Includer(Some(Arc::new(includer)));
        self
    }

    /// Sets an includer that reads from disk, as [`Include::search`] does.
    pub fn include_from(&mut self, folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> &mut Self {
        let folders: Vec<PathBuf> = folders.into_iter().map(Into::into).collect();
        self.set_includer(move |include| include.search(&folders))
    }

    /// Turns one optimisation on or off, whatever the level says. [`Level::None`] runs none.
    pub fn set_optimisation(&mut self, name: &str, is_wanted: bool) -> Result<&mut Self, OptionError> {
        let unknown = |_| {
            OptionError(format!(
                "there is no optimisation `{name}`; there are: {}",
                Self::optimisations().collect::<Vec<_>>().join(", ")
            ))
        };
        self.overrides.push((name.parse().map_err(unknown)?, is_wanted));
        Ok(self)
    }

    /// Writes none of a form that some drivers get wrong, such as `switch`, even where the source has it.
    pub fn avoid(&mut self, name: &str) -> Result<&mut Self, OptionError> {
        let unknown = |_| {
            let known = Self::avoidable_forms().collect::<Vec<_>>().join(", ");
            OptionError(format!("there is no form `{name}` to avoid; there are: {known}"))
        };
        self.avoided.add(name.parse().map_err(unknown)?);
        Ok(self)
    }

    /// The names that [`Self::avoid`] takes.
    pub fn avoidable_forms() -> impl Iterator<Item = &'static str> {
        Form::names()
    }

    /// Fixes a uniform or a specialisation constant. `value` lists its scalars, as in `1,0.5,0`.
    pub fn set_constant(&mut self, name: &str, value: &str) -> &mut Self {
        self.constants.retain(|(known, _)| known != name);
        self.constants.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Promises that an input, a uniform or a sampler's texels lie within `range`, for [`Self::tolerance`]. In `name`, `*`
    /// stands for any text. The last range that matches counts.
    pub fn set_range(&mut self, name: &str, range: RangeInclusive<f32>) -> Result<&mut Self, OptionError> {
        let (low, high) = range.into_inner();
        if !(low.is_finite() && high.is_finite() && low <= high) {
            return Err(OptionError(format!("the range of `{name}` needs two finite numbers, the lower one first")));
        }
        self.ranges.push(InputRange { pattern: name.to_owned(), low, high });
        Ok(self)
    }

    /// What [`Self::set_range`] was given. For lunargoo's own tools.
    #[doc(hidden)]
    pub fn ranges(&self) -> &[InputRange] {
        &self.ranges
    }

    /// Sets the device's limits, the `gl_Max*` constants, from text in the format of glslang's `.conf` files.
    pub fn set_limits(&mut self, text: &str) -> Result<&mut Self, OptionError> {
        self.limits = Limits::parse(text).map_err(|(line, reason)| OptionError(format!("line {line}: {reason}")))?;
        Ok(self)
    }

    /// The names that [`Self::set_optimisation`] takes.
    pub fn optimisations() -> impl Iterator<Item = &'static str> {
        Optimisation::names()
    }

    /// The `#define` and `#undef` lines. For lunargoo's own tools.
    #[doc(hidden)]
    pub fn preamble(&self) -> &str {
        &self.directives
    }

    /// What [`Self::add_prelude`] was given. Their stages mean nothing. For lunargoo's own tools.
    #[doc(hidden)]
    pub fn preludes(&self) -> &[Source] {
        &self.preludes
    }

    /// For a text that has been through the compiler, and so has them in it. For lunargoo's own tools.
    #[doc(hidden)]
    pub fn without_preludes(&self) -> Self {
        Self { preludes: Vec::new(), ..self.clone() }
    }

    /// What [`Self::set_constant`] was given. For lunargoo's own tools.
    #[doc(hidden)]
    pub fn constants(&self) -> &[(String, String)] {
        &self.constants
    }

    /// What `#include` finds in the source named `from`, or else the message. For lunargoo's own tools.
    #[doc(hidden)]
    pub fn find_include(&self, name: &str, from: &str, is_system: bool, stage: Stage) -> Result<Source, String> {
        self.includer.find(name, from, is_system, stage)
    }

    /// Shows `witness` each run of the preprocessor, with its transcript. It may end the compilation by unwinding, which
    /// then gives a fault. For lunargoo's own tools.
    #[doc(hidden)]
    pub fn set_witness(&mut self, witness: impl Fn(&Reading, Vec<u8>) + Send + Sync + 'static) {
        self.witness = Witness(Some(Arc::new(witness)));
    }

    pub(crate) fn language(&self) -> Language {
        self.target.map_or(Language::Glsl, |target| target.1)
    }

    pub(crate) fn settings(&self) -> Settings {
        let Self { level, float, scalarize, precompute: precomputes, tolerance, .. } = *self;
        let (gpus, ranges, overrides) = (self.gpus.clone(), self.ranges.clone(), self.overrides.clone());
        Settings { level, float, gpus, precomputes, tolerance, ranges, overrides, scalarize, ..Settings::default() }
    }
}
