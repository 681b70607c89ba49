//! `lunargoo shrink`

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::slice;

use lunargoo::Emit;
use lunargoo_mutate::{Log, replay};

use super::input::is_standard_stream;
use super::messages::{Messages, Outcome};
use super::mutate::{Original, deliver, outcome_of, read_log};
use super::plan::Plan;
use super::settings::{Compile, Settings};
use super::{Status, UsageError, files};

#[derive(Debug, clap::Args)]
#[command(after_help = "Mutants are not optimised, unless -O asks for it.")]
pub struct Shrink {
    /// The shader that the log was made for
    file: PathBuf,
    /// The transformations, from `mutate --log`
    #[arg(long, value_name = "LOG.json")]
    log: PathBuf,
    /// Write the shorter log to this file, whole or not at all
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Let COMMAND write to standard error
    #[arg(long)]
    verbose: bool,
    /// Exits 0 for a mutant that is of interest. The mutant's path takes the place of `{}`, or else comes last
    #[arg(value_name = "COMMAND", last = true, required = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    pub messages: Messages,
    #[command(flatten)]
    compile: Compile,
}

pub fn run(arguments: &Shrink) -> Result<Status, Outcome> {
    let (original, log) = (Original::read(&arguments.file, &arguments.compile)?, read_log(&arguments.log)?);
    check_files(arguments, &original.settings)?;
    let mutant_of = |log: &Log| replay(&original.compiler, &original.source, log).map(|made| original.bytes(&made));
    let whole = mutant_of(&log).map_err(|error| outcome_of(error, &arguments.log))?;
    let folder = tempfile::tempdir().map_err(|cause| files::failure("write", &std::env::temp_dir(), &cause))?;
    let is_module = original.compiler.options().emit.contains(&Emit::Spirv);
    let name = format!("mutant.{}{}", original.source.stage().suffix(), if is_module { ".spv" } else { "" });
    let mut judge = Judge { arguments, path: folder.path().join(name), verdicts: HashMap::new() };
    let status = judge.status_for(whole)?;
    if !status.success() {
        let reason = format!("the command must exit 0 for the mutant of the whole log, but ended with {status}");
        return Err(Outcome::refused(&arguments.log, &reason));
    }

    let mut failures = 0;
    let shrunk = lunargoo_mutate::shrink(&log, |shorter| match mutant_of(shorter) {
        Ok(bytes) => judge.status_for(bytes).map(|status| status.success()),
        Err(_) => {
            failures += 1;
            Ok(false)
        }
    })?;
    if failures > 0 {
        let text = format!("{failures} of the shorter logs gave no mutant, and so were not tried");
        arguments.messages.warn(&arguments.log, &text);
    }
    deliver(arguments.output.as_deref(), shrunk.to_json().as_bytes(), arguments.messages)?;
    let (before, after, runs) = (log.steps.len(), shrunk.steps.len(), judge.verdicts.len());
    arguments.messages.note(&format!("kept {after} of {before} steps, in {runs} runs of the command"));
    Ok(Status::Done)
}

fn check_files(arguments: &Shrink, settings: &Settings) -> Result<(), UsageError> {
    let mut plan = Plan::default();
    if let Some(path) = arguments.output.as_ref().filter(|path| !is_standard_stream(path)) {
        plan.write_result(path, slice::from_ref(&arguments.log), settings.in_place)?;
    }
    plan.read_source(&arguments.log, settings.in_place)?;
    arguments.command.iter().try_for_each(|word| plan.read(Path::new(word)))?;
    plan.read_shaders(slice::from_ref(&arguments.file), settings)
}

/// Runs the user's command, once for each mutant that differs.
struct Judge<'a> {
    arguments: &'a Shrink,
    path: PathBuf,
    verdicts: HashMap<Vec<u8>, ExitStatus>,
}

impl Judge<'_> {
    fn status_for(&mut self, mutant: Vec<u8>) -> Result<ExitStatus, UsageError> {
        if let Some(&known) = self.verdicts.get(&mutant) {
            return Ok(known);
        }
        files::write(&self.path, &mutant)?;
        let (program, words) = self.arguments.command.split_first().expect("clap requires one");
        let mut command = Command::new(program);
        command.args(words.iter().map(|word| if word == "{}" { self.path.as_os_str() } else { word }));
        command.args(Some(&self.path).filter(|_| words.iter().all(|word| word != "{}")));
        // Standard output is for the log.
        let chatter = || if self.arguments.verbose { Stdio::from(std::io::stderr()) } else { Stdio::null() };
        let status = command.stdin(Stdio::null()).stdout(chatter()).stderr(chatter()).status();
        let status = status.map_err(|cause| files::failure("run", Path::new(program), &cause))?;
        self.verdicts.insert(mutant, status);
        Ok(status)
    }
}
