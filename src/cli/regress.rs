//! `lunargoo test`

use clap::Parser;
use lunargoo::Options;
use lunargoo_regress::Suite;

use super::arguments::{Compile, Test, with_targets_spelled_out};
use super::{Status, UsageError, files};

pub fn run(arguments: &Test) -> Result<Status, UsageError> {
    let suite = Suite {
        tests: &arguments.tests,
        results: &arguments.results,
        filter: arguments.filter.as_deref().unwrap_or(""),
        configure: &configure,
    };
    let report = suite.run(arguments.bless).map_err(|error| UsageError(error.to_string()))?;
    files::print(report.to_string())?;
    Ok(if report.has_failures() { Status::Refused } else { Status::Done })
}

#[derive(Parser)]
#[command(no_binary_name = true)]
struct OwnOptions {
    #[command(flatten)]
    compile: Compile,
}

/// Reads the options that a test names for itself.
fn configure(line: &str) -> Result<Options, String> {
    let words = shlex::split(line).ok_or("a quotation is not closed")?;
    let OwnOptions { compile } =
        OwnOptions::try_parse_from(with_targets_spelled_out(words.into_iter().map(Into::into)))
            .map_err(|error| error.to_string().lines().next().unwrap_or_default().to_owned())?;
    compile.options().map_err(|error| error.to_string())
}
