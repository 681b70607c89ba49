//! `lunargoo test`

use std::path::Path;

use lunargoo::Options;
use lunargoo_regress::Suite;

use super::arguments::{Compile, Test};
use super::settings::Settings;
use super::{Status, UsageError, files};

pub fn run(arguments: &Test) -> Result<Status, UsageError> {
    let suite = Suite {
        tests: &arguments.tests,
        results: &arguments.results,
        filter: arguments.filter.as_deref().unwrap_or(""),
        configure: &|line| configure(line, &arguments.tests),
        write: &|path, text| files::write(path, text).map_err(|error| error.0),
        wants_page: arguments.report.is_some(),
    };
    let report = suite.run(arguments.bless).map_err(|error| UsageError(error.to_string()))?;
    files::print(report.to_string())?;
    arguments.report.iter().try_for_each(|path| files::write(path, report.page()))?;
    Ok(if report.has_failures() { Status::Refused } else { Status::Done })
}

/// Reads the options that a test names for itself. Included files are named from `tests`, as the tests are, so that
/// a golden file holds wherever that folder is.
fn configure(line: &str, tests: &Path) -> Result<Options, String> {
    let Settings { mut options, folders, .. } = Compile::parse_line(line)?.settings().map_err(|error| error.0)?;
    let tests = tests.to_owned();
    options.set_includer(move |include| {
        include.search_with(&folders, |path| lunargoo_driver::read_regular(&tests.join(path)))
    });
    Ok(options)
}
