//! The commands, and their arguments.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgAction, Args, Parser, Subcommand};

use super::messages::Messages;
use super::settings::Compile;
use super::shard::Shard;
use super::{campaign, mutate, shrink, verify};

const EXAMPLES: &str = "\
Examples:
  lunargoo water.frag                      print the optimised shader
  lunargoo water.frag --target 300es       for another version of GLSL
  lunargoo water.frag --emit reflect       its interface, as JSON
  lunargoo water.frag -a                   Top IR and Bottom IR first
  lunargoo water.frag --emit spirv -o water.spv
  lunargoo water.frag -D FOG=1 -I common -o out.frag --depfile out.d
  lunargoo --link sky.vert sky.frag --out-dir built
  lunargoo batch shaders --out-dir built

Exit status: 0 done, 1 a shader was refused or a check failed,
2 wrong usage or a file error, 3 verify could not judge,
101 a fault in lunargoo.";

const BATCH_EXAMPLES: &str = "\
Examples:
  lunargoo batch shaders --out-dir built --report built.html
  lunargoo batch shaders --out-dir built --emit spirv --suffix .spv
  lunargoo batch --manifest shaders.toml --out-dir built
  lunargoo batch --manifest shaders.toml --out-dir part2 --shard 2/3

A manifest:
  version = 1
  [[shader]]
  file = \"water.frag\"
  targets = [\"300es\", \"430\"]
  defines = [{}, { FOG = 1 }]";

const TEST_EXAMPLES: &str = "\
Examples:
  lunargoo test --report tests.html   run all, and write a page
  lunargoo test --bless water         accept what *water* gives now";

/// Optimises and cross-compiles shaders of all six stages, from and to GLSL and SPIR-V.
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLES, args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
#[command(name = "lunargoo", arg_required_else_help = true, disable_version_flag = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Print the version
    #[arg(short = 'v', long, action = ArgAction::Version)]
    version: Option<bool>,
    #[command(flatten)]
    pub translate: Translate,
}

// Describing the arguments of them all would take a twentieth of the time for one shader.
#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Translate each shader under some paths, or each variant in a manifest, on all cores
    #[command(after_help = BATCH_EXAMPLES)]
    Batch(Batch),
    /// Put the results and indexes of a manifest's shards together
    #[command(after_help = "Examples:\n  lunargoo merge part1 part2 part3 --out-dir built")]
    Merge(Merge),
    /// Compare test shaders with their golden files
    #[command(after_help = TEST_EXAMPLES)]
    Test(Test),
    /// Run a shader and its translation on this machine's GL driver, and compare
    Verify(verify::Verify),
    /// Print an equivalent shader, changed by random transformations
    Mutate(mutate::Mutate),
    /// Print the shortest mutation log whose mutant still makes a command succeed
    Shrink(shrink::Shrink),
    /// Hunt for faults: mutate, optimise and verify shaders, and shrink what fails
    Campaign(campaign::Campaign),
    /// Print a script that completes lunargoo's arguments in a shell
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Man {
        /// Write it to this folder instead, with a page for each command
        #[arg(long, value_name = "DIR")]
        out_dir: Option<PathBuf>,
    },
}

#[derive(Debug, Args)]
#[group(skip)]
pub struct Translate {
    /// Files of one stage make one shader, and files of several a program; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Write the result to this file, whole or not at all
    #[arg(short, long, value_name = "FILE", conflicts_with_all = ["out_dir", "suffix"])]
    pub output: Option<PathBuf>,
    /// Write each stage to this folder, under the name of its first input
    #[arg(long, value_name = "DIR")]
    pub out_dir: Option<PathBuf>,
    /// Also write the result's interface to this file, as --emit reflect does
    #[arg(long, value_name = "FILE.json", requires = "output", conflicts_with = "out_dir")]
    pub reflect: Option<PathBuf>,
    /// Also write the result's host code to this file, in the language of its suffix: .h, .rs, .js or .mjs
    #[arg(long, value_name = "FILE", requires = "output", conflicts_with = "out_dir")]
    pub host: Option<PathBuf>,
    /// Translate each file on its own, in parallel
    #[arg(short = 't')]
    pub separately: bool,
    #[command(flatten)]
    pub build: Build,
    #[command(flatten)]
    pub compile: Compile,
}

#[derive(Debug, Args)]
pub struct Batch {
    /// Shaders, or folders to search at every depth
    #[arg(value_name = "PATH", required_unless_present = "manifest")]
    pub paths: Vec<PathBuf>,
    /// Build every variant that this TOML file lists, unless it is up to date
    #[arg(long, value_name = "FILE", conflicts_with_all = ["paths", "suffix"])]
    pub manifest: Option<PathBuf>,
    /// Where results go, with their paths relative to each PATH
    #[arg(long, value_name = "DIR")]
    pub out_dir: PathBuf,
    /// How many shaders to translate at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub jobs: Option<u16>,
    /// Build only the Kth of N equal parts of the work, for one of N machines
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    /// Write a page that shows what became of each shader
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    pub build: Build,
    #[command(flatten)]
    pub compile: Compile,
}

#[derive(Debug, Args)]
pub struct Merge {
    /// The folders that `batch --manifest FILE --shard K/N` wrote, with every K among them
    #[arg(value_name = "DIR", required = true)]
    pub folders: Vec<PathBuf>,
    /// Where the results and index.json go; it may be one of those
    #[arg(long, value_name = "DIR")]
    pub out_dir: PathBuf,
    #[command(flatten)]
    pub messages: Messages,
}

// For build systems.
#[derive(Debug, Args)]
pub struct Build {
    /// Add this to the name of each result in --out-dir, as in `--suffix .spv`
    #[arg(long, value_name = "TEXT", requires = "out_dir")]
    pub suffix: Option<OsString>,
    /// List the files that were read, for Make and Ninja
    #[arg(long, value_name = "FILE")]
    pub depfile: Option<PathBuf>,
    #[command(flatten)]
    pub messages: Messages,
}

impl Build {
    pub fn with_suffix(&self, path: PathBuf) -> PathBuf {
        let mut path = path.into_os_string();
        path.push(self.suffix.as_deref().unwrap_or_default());
        path.into()
    }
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
    /// Write a page that shows what became of each test
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
}
