//! The arguments, and the compiler options that they stand for.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgAction, Args, Parser, Subcommand, ValueEnum};
use lunargoo::{Emit, FloatMode, Level, Options, Stage, Target};

use super::{UsageError, files, mutate, shrink, verify};

const EXAMPLES: &str = "\
Examples:
  lunargoo water.frag                    print the optimised shader
  lunargoo -D FOG=1 water.frag -o out.frag
  lunargoo -a water.frag                 print Top IR and Bottom IR first
  lunargoo batch shaders --out-dir built

Exit status: 0 done, 1 a shader was refused or a check failed, 2 wrong usage or a
file error, 101 a fault in lunargoo.";

/// Optimises GLSL shaders of all six stages, through glslang and LLVM.
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLES, args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
#[command(arg_required_else_help = true, disable_version_flag = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub translate: Translate,
    /// Print the version
    #[arg(short = 'v', long, action = ArgAction::Version)]
    version: Option<bool>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Translate each shader under some paths on its own, on all cores
    Batch(Batch),
    /// Compare test shaders with their golden files
    Test(Test),
    /// Run a shader and its translation on this machine's GL driver, and compare
    Verify(verify::Verify),
    /// Print an equivalent shader, changed by random transformations
    Mutate(mutate::Mutate),
    /// Print the shortest mutation log whose mutant still makes a command succeed
    Shrink(shrink::Shrink),
}

#[derive(Debug, Args)]
pub struct Translate {
    /// Files of one stage make one shader, and files of several a program; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Write the result to this file, whole or not at all
    #[arg(short, long, value_name = "FILE", conflicts_with = "out_dir")]
    pub output: Option<PathBuf>,
    /// Write each stage to this folder, under the name of its first input
    #[arg(long, value_name = "DIR")]
    pub out_dir: Option<PathBuf>,
    #[command(flatten)]
    pub compile: Compile,
}

#[derive(Debug, Args)]
pub struct Batch {
    /// Shaders, or folders to search at every depth
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    /// Where results go, with their paths relative to each PATH
    #[arg(long, value_name = "DIR")]
    pub out_dir: PathBuf,
    /// How many shaders to translate at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub jobs: Option<u16>,
    #[command(flatten)]
    pub compile: Compile,
}

#[derive(Debug, Args)]
pub struct Test {
    /// Run only the tests whose names contain this
    pub filter: Option<String>,
    /// Rewrite the golden files, and delete those that have no test
    #[arg(long)]
    pub bless: bool,
    /// The folder of test shaders
    #[arg(long, value_name = "DIR", default_value = "test")]
    pub tests: PathBuf,
    /// The folder of golden files
    #[arg(long, value_name = "DIR", default_value = "baseResults")]
    pub results: PathBuf,
}

#[derive(Debug, Args)]
pub struct Compile {
    /// The stage, where the file's name does not give it: vert, tesc, tese, geom, frag or comp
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
    /// The language to write: 100, 300es, 310es, 310es-aep, 320es, or 110 to 460; also as -300es [default: the input's]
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
    /// What to write
    #[arg(long, value_name = "WHAT", default_value = "glsl")]
    emit: Form,
    /// Write Top IR and Bottom IR first
    #[arg(short = 'a')]
    with_ir: bool,
    /// Write glslang's tree first
    #[arg(short = 'i')]
    with_ast: bool,
    /// 0: none; 1: cheap clean-ups; 2: the fastest shader; s: the shortest text
    #[arg(short = 'O', value_name = "LEVEL", default_value = "2", value_parser = ["0", "1", "2", "s"], overrides_with = "level", hide_possible_values = true)]
    level: String,
    /// How far float arithmetic may be rewritten
    #[arg(long, value_name = "MODE", default_value = "relaxed", overrides_with = "float")]
    float: Float,
    /// Turn on one optimisation
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = optimisations())]
    enable: Vec<String>,
    /// Turn off one optimisation, even if it is enabled
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = optimisations())]
    disable: Vec<String>,
    /// The input is Vulkan GLSL; assumed when it is valid only as that
    #[arg(long)]
    vulkan: bool,
    /// Read GLSL by way of glslang's SPIR-V
    #[arg(short = 'V')]
    through_spirv: bool,
    /// The entry point, in a SPIR-V module that has several
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Take some errors for warnings
    #[arg(short = 'r')]
    relaxed_errors: bool,
    /// The stages given are the whole program: optimise across them
    #[arg(long)]
    link: bool,
    /// Fix a uniform or a specialisation constant, such as tint=1,0.5,0
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
    /// Make Bottom IR in scalar form
    #[arg(long)]
    scalarize: bool,
    /// Print no warnings
    #[arg(short = 'w')]
    pub no_warnings: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Form {
    Glsl,
    Top,
    Bottom,
    Ast,
    Stats,
    Spirv,
    Reflect,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Float {
    Strict,
    Relaxed,
    Fast,
}

/// LunarGOO spelled `--target 300es` as `-300es`.
pub fn with_targets_spelled_out(words: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut are_options = true;
    let spell = |word: OsString| {
        are_options &= word != "--";
        let version = word
            .to_str()
            .and_then(|word| word.strip_prefix('-'))
            .filter(|rest| are_options && rest.starts_with(|c: char| c.is_ascii_digit()));
        version.map(|version| format!("--target={version}").into()).unwrap_or(word)
    };
    words.into_iter().map(spell).collect()
}

fn optimisations() -> clap::builder::PossibleValuesParser {
    clap::builder::PossibleValuesParser::new(Options::optimisations())
}

fn stage(text: &str) -> Result<Stage, &'static str> {
    Stage::from_suffix(text).ok_or("the stages are vert, tesc, tese, geom, frag and comp")
}

fn macro_name(text: &str) -> Result<String, &'static str> {
    let name = text.split('(').next().unwrap_or_default();
    let is_identifier =
        name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_identifier { Ok(text.to_owned()) } else { Err("a macro's name is an identifier") }
}

fn definition(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    Ok((macro_name(name)?, value.to_owned()))
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

impl Compile {
    /// `emit` lists the forms in the order in which they are written.
    pub fn options(&self) -> Result<Options, UsageError> {
        let mut options = Options::default();
        (options.target, options.drop_unused, options.obfuscate) = (self.target, self.drop_unused, self.obfuscate);
        (options.vulkan, options.through_spirv, options.entry) = (self.vulkan, self.through_spirv, self.entry.clone());
        (options.relaxed_errors, options.link, options.scalarize) = (self.relaxed_errors, self.link, self.scalarize);
        options.include_from(&self.include);
        self.set.iter().for_each(|(name, value)| _ = options.set_constant(name, value));
        if let Some(path) = &self.limits {
            let text = std::fs::read_to_string(path).map_err(|cause| files::failure("read", path, &cause))?;
            options.set_limits(&text).map_err(|error| UsageError(format!("{}: {error}", path.display())))?;
        }
        options.level = match self.level.as_str() {
            "0" => Level::None,
            "1" => Level::Basic,
            "s" => Level::Size,
            _ => Level::Speed,
        };
        options.float = match self.float {
            Float::Strict => FloatMode::Strict,
            Float::Relaxed => FloatMode::Relaxed,
            Float::Fast => FloatMode::Fast,
        };
        let last = match self.emit {
            Form::Glsl => Emit::Glsl,
            Form::Top => Emit::Top,
            Form::Bottom => Emit::Bottom,
            Form::Ast => Emit::Ast,
            Form::Stats => Emit::Stats,
            Form::Spirv => Emit::Spirv,
            Form::Reflect => Emit::Reflect,
        };
        let first = [(Emit::Ast, self.with_ast), (Emit::Top, self.with_ir), (Emit::Bottom, self.with_ir)];
        options.emit = first
            .into_iter()
            .filter(|&(form, is_wanted)| is_wanted && form != last)
            .map(|(form, _)| form)
            .chain([last])
            .collect();
        self.define.iter().for_each(|(name, value)| _ = options.define(name, value));
        self.undefine.iter().for_each(|name| _ = options.undefine(name));
        for (name, is_wanted) in
            self.enable.iter().map(|name| (name, true)).chain(self.disable.iter().map(|name| (name, false)))
        {
            options.set_optimisation(name, is_wanted).map_err(|error| UsageError(error.to_string()))?;
        }
        Ok(options)
    }
}
