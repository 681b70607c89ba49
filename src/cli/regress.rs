//! `lunargoo test`

use lunargoo_regress::{Suite, Survey};

use super::arguments::Test;
use super::input::Reader;
use super::plan::Plan;
use super::settings::{Compile, Settings};
use super::{Status, UsageError, files, includes};

pub fn run(arguments: &Test) -> Result<Status, UsageError> {
    let suite = Suite {
        tests: &arguments.tests,
        results: &arguments.results,
        filter: arguments.filter.as_deref().unwrap_or(""),
        // Included files are named as the tests are, so that a golden file holds wherever their folder is.
        configure: &|line| Ok(Reader::default().options_under(&arguments.tests, &settings(line)?)),
        write: &|path, text| files::write(path, text).map_err(|error| error.0),
        wants_page: arguments.report.is_some(),
    };
    let mut survey = suite.survey().map_err(usage)?;
    check_files(&suite, &mut survey, arguments)?;
    let report = suite.run(&survey, arguments.bless).map_err(usage)?;
    files::print(report.to_string())?;
    arguments.report.iter().try_for_each(|path| files::write(path, report.page()))?;
    Ok(if report.has_failures() { Status::Refused } else { Status::Done })
}

/// Reads the options that a test names for itself.
fn settings(line: &str) -> Result<Settings, String> {
    Compile::parse_line(line)?.settings().map_err(|error| error.0)
}

/// Also drops the orphans that a test has a use for.
fn check_files(suite: &Suite<'_>, survey: &mut Survey, arguments: &Test) -> Result<(), UsageError> {
    let mut plan = Plan::default();
    arguments.report.iter().try_for_each(|path| plan.write(path))?;
    survey.orphans.iter().try_for_each(|name| plan.read(&suite.golden_path(name)))?;
    survey.orphans.iter().for_each(|name| plan.may_delete(&suite.golden_path(name)));
    for golden in survey.tests.iter().map(|name| suite.golden_path(name)) {
        if arguments.bless { plan.write(&golden) } else { plan.read(&golden) }?;
    }
    if plan.has_files_at_stake() {
        for name in &survey.tests {
            plan.read(&suite.tests.join(name))?;
            let (source, line) = suite.read(name).map_err(usage)?;
            let included = includes::named_by(source, &settings(&line).unwrap_or_default(), suite.tests);
            included.iter().try_for_each(|path| plan.read(path))?;
        }
    }
    survey.orphans.retain(|name| plan.can_delete(&suite.golden_path(name)));
    Ok(())
}

fn usage(error: lunargoo_regress::Error) -> UsageError {
    UsageError(error.to_string())
}
