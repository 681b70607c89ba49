//! `lunargoo mutate`

use std::path::{Path, PathBuf};

use lunargoo::{Compiler, Emit, Level, Source};
use lunargoo_mutate::{Error, Log, Mutant};

use super::input::{self, Reader};
use super::messages::{Message, Messages, Outcome};
use super::plan::Plan;
use super::settings::{Compile, Settings};
use super::{Status, UsageError, files, job};

#[derive(Debug, clap::Args)]
#[command(after_help = "The mutant is not optimised, unless -O asks for it.")]
pub struct Mutate {
    /// The shader; `-` is standard input
    file: PathBuf,
    /// Chooses the transformations
    #[arg(long, value_name = "N", required_unless_present = "replay")]
    seed: Option<u64>,
    /// How many transformations to apply
    #[arg(long, value_name = "K", default_value_t = 20, value_parser = clap::value_parser!(u16).range(..=10_000))]
    count: u16,
    /// Write the transformations to this file
    #[arg(long, value_name = "LOG.json")]
    log: Option<PathBuf>,
    /// Apply the transformations in this file
    #[arg(long, value_name = "LOG.json", conflicts_with_all = ["seed", "count"])]
    replay: Option<PathBuf>,
    /// Write the mutant to this file, whole or not at all
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    pub messages: Messages,
    #[command(flatten)]
    compile: Compile,
}

pub fn run(arguments: &Mutate) -> Result<Status, Outcome> {
    let original = Original::read(&arguments.file, &arguments.compile)?;
    let Original { compiler, source, settings } = &original;
    check_files(arguments, settings)?;
    let made = match &arguments.replay {
        Some(path) => lunargoo_mutate::replay(compiler, source, &read_log(path)?),
        None => lunargoo_mutate::mutate(compiler, source, arguments.seed.unwrap_or(0), arguments.count.into()),
    };
    let blamed = arguments.replay.as_ref().unwrap_or(&arguments.file);
    let mutant = made.map_err(|error| outcome_of(error, blamed))?;
    if !arguments.compile.no_warnings {
        arguments.messages.show(&Outcome::done(mutant.translation.warnings.iter().map(Message::from).collect()));
        if !mutant.skipped.is_empty() {
            let text = format!("these steps do not apply, and were left out: {}", mutant.skipped.join(", "));
            arguments.messages.warn(blamed, &text);
        }
    }
    let log = arguments.log.as_ref().map(|path| files::stage(path, mutant.log.to_json())).transpose()?;
    deliver(arguments.output.as_deref(), &original.bytes(&mutant), arguments.messages)?;
    log.map_or(Ok(()), files::Staged::commit)?;
    Ok(Status::Done)
}

fn check_files(arguments: &Mutate, settings: &Settings) -> Result<(), UsageError> {
    let (mut plan, inputs) = (Plan::default(), std::slice::from_ref(&arguments.file));
    arguments.log.iter().try_for_each(|path| plan.write(path))?;
    if let Some(path) = arguments.output.as_ref().filter(|path| !input::is_standard_stream(path)) {
        plan.write_forms(path, &settings.options.emit, inputs, settings)?;
    }
    arguments.replay.iter().try_for_each(|path| plan.read(path))?;
    plan.read_shaders(inputs, settings)
}

/// The shader that mutants are made of.
pub struct Original {
    pub compiler: Compiler,
    pub source: Source,
    pub settings: Settings,
}

impl Original {
    pub fn read(path: &Path, compile: &Compile) -> Result<Self, Outcome> {
        let mut settings = Settings::default();
        settings.options.level = Level::None;
        compile.apply(&mut settings, Path::new(""))?;
        if settings.options.emit.contains(&Emit::Preprocessed) {
            return Err(UsageError("a mutant is made after preprocessing, so there is no -E for it".into()).into());
        }
        let source = Reader::default().source(path, settings.stage, settings.options.entry.as_deref())?;
        Ok(Self { source, compiler: Compiler::new(settings.options.clone()), settings })
    }

    pub fn bytes(&self, mutant: &Mutant) -> Vec<u8> {
        job::joined(&mutant.translation.stages[0], &self.compiler.options().emit)
    }
}

pub fn read_log(path: &Path) -> Result<Log, Outcome> {
    Log::from_json(&files::read_text(path)?).map_err(|error| outcome_of(error.into(), path))
}

/// `log` is the file to blame for all that is not the compiler's to say.
pub fn outcome_of(error: Error, log: &Path) -> Outcome {
    match error {
        Error::Compile { error, .. } => error.into(),
        _ => Outcome { status: Status::Usage, ..Outcome::refused(log, &error.to_string()) },
    }
}

pub fn deliver(output: Option<&Path>, bytes: &[u8], messages: Messages) -> Result<(), UsageError> {
    match output.filter(|path| !input::is_standard_stream(path)) {
        Some(path) => files::write(path, bytes),
        None if messages.silent => Ok(()),
        None => files::print(bytes),
    }
}
