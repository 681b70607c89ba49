//! The command line. `docs/cli.md` describes it.

mod arguments;
mod batch;
mod campaign;
mod depfile;
mod drivers;
mod files;
mod help;
mod identity;
mod includes;
mod input;
mod job;
mod manifest;
mod messages;
mod mutate;
mod parallel;
mod plan;
mod regress;
mod search;
mod shard;
mod shrink;
mod translate;
mod verify;
mod workers;

use std::io::{self, Write};
use std::process::ExitCode;

use arguments::{Arguments, Command};
use clap::Parser;
use lunargoo_settings::{UsageError, choices, settings, with_targets_spelled_out};

/// Why a command did not succeed. Where there are several, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize, serde::Serialize)]
enum Status {
    Done = 0,
    Refused = 1,
    Usage = 2,
    /// `verify` could not judge.
    Unjudged = 3,
    Fault = 101,
}

impl Status {
    fn of(error: &lunargoo::Error) -> Self {
        if error.is_fault() { Self::Fault } else { Self::Refused }
    }

    fn after_showing(error: UsageError) -> Self {
        say(&format!("error: {error}"));
        Self::Usage
    }
}

pub fn run() -> ExitCode {
    // The compiler reports its own panics as faults, with the shader that caused them.
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| {}));
    }
    let arguments = Arguments::parse_from(with_targets_spelled_out(std::env::args_os()));
    let result = std::panic::catch_unwind(|| match &arguments.command {
        Some(Command::Batch(batch)) => Ok(batch.build.messages.conclude(batch::run(batch))),
        Some(Command::Merge(merge)) => Ok(merge.messages.conclude(manifest::merge::run(merge).map_err(Into::into))),
        Some(Command::Test(test)) => regress::run(test),
        Some(Command::Verify(arguments)) => verify::run(arguments),
        Some(Command::Mutate(arguments)) => Ok(arguments.messages.conclude(mutate::run(arguments))),
        Some(Command::Shrink(arguments)) => Ok(arguments.messages.conclude(shrink::run(arguments))),
        Some(Command::Campaign(arguments)) => campaign::run(arguments),
        Some(Command::Completions { shell }) => help::completions(*shell),
        Some(Command::Man { out_dir }) => help::man(out_dir.as_deref()),
        None => Ok(arguments.translate.build.messages.conclude(translate::run(&arguments.translate))),
    });
    let status = result.map(|ended| ended.unwrap_or_else(Status::after_showing)).unwrap_or_else(|_| {
        say("error: a fault in lunargoo itself; please report it, with what RUST_BACKTRACE=1 shows");
        Status::Fault
    });
    ExitCode::from(status as u8)
}

/// Writes a line to standard error, which may be closed.
fn say(message: &str) {
    _ = io::stderr().write_all([message, "\n"].concat().as_bytes());
}
