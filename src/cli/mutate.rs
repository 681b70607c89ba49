//! `lunargoo mutate`

use std::path::{Path, PathBuf};

use lunargoo::{Compiler, Level, Source};
use lunargoo_mutate::{Error, Log, Mutant};

use super::settings::{Compile, Settings};
use super::{Status, UsageError, files, input, job, render, say};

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
    compile: Compile,
}

pub fn run(arguments: &Mutate) -> Result<Status, UsageError> {
    if arguments.log.is_some() && arguments.log == arguments.output {
        return Err(UsageError("the log and the mutant cannot go to one file".into()));
    }
    let original = Original::read(&arguments.file, &arguments.compile)?;
    let Original { compiler, source } = &original;
    let made = match &arguments.replay {
        Some(path) => lunargoo_mutate::replay(compiler, source, &read_log(path)?),
        None => lunargoo_mutate::mutate(compiler, source, arguments.seed.unwrap_or(0), arguments.count.into()),
    };
    let mutant = match made {
        Ok(mutant) => mutant,
        Err(error) => return report(&error, arguments.replay.as_deref().unwrap_or(&arguments.file)),
    };
    if !arguments.compile.no_warnings {
        mutant.translation.warnings.iter().for_each(|warning| say(&render(warning)));
        if !mutant.skipped.is_empty() {
            say(&format!("warning: these steps do not apply, and were left out: {}", mutant.skipped.join(", ")));
        }
    }
    let log = arguments.log.as_ref().map(|path| files::stage(path, mutant.log.to_json())).transpose()?;
    deliver(arguments.output.as_deref(), &original.bytes(&mutant))?;
    log.map_or(Ok(()), files::Staged::commit).map(|()| Status::Done)
}

/// The shader that mutants are made of.
pub struct Original {
    pub compiler: Compiler,
    pub source: Source,
}

impl Original {
    pub fn read(path: &Path, compile: &Compile) -> Result<Self, UsageError> {
        let mut settings = Settings::default();
        settings.options.level = Level::None;
        compile.apply(&mut settings, Path::new(""))?;
        Ok(Self { source: files::read(path, settings.stage)?, compiler: Compiler::new(settings.options) })
    }

    pub fn bytes(&self, mutant: &Mutant) -> Vec<u8> {
        job::joined(&mutant.translation.stages[0], &self.compiler.options().emit)
    }
}

pub fn read_log(path: &Path) -> Result<Log, UsageError> {
    Log::from_json(&files::read_text(path)?).map_err(|error| UsageError(format!("{}: {error}", path.display())))
}

/// `log` is the file to blame for all that is not the compiler's to say.
pub fn report(error: &Error, log: &Path) -> Result<Status, UsageError> {
    let Error::Compile { error, .. } = error else { return Err(UsageError(format!("{}: {error}", log.display()))) };
    error.diagnostics().iter().for_each(|diagnostic| say(&render(diagnostic)));
    Ok(Status::of(error))
}

pub fn deliver(output: Option<&Path>, bytes: &[u8]) -> Result<(), UsageError> {
    match output.filter(|path| !input::is_standard_stream(path)) {
        Some(path) => files::write(path, bytes),
        None => files::print(bytes),
    }
}
