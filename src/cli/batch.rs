//! `lunargoo batch`

use std::path::{Path, PathBuf};

use lunargoo_report::Entry;

use super::arguments::Batch;
use super::job::{self, Job};
use super::messages::Outcome;
use super::{Status, UsageError, depfile, files, manifest, parallel, search};

pub fn run(arguments: &Batch) -> Result<Status, Outcome> {
    if let Some(path) = &arguments.manifest {
        return manifest::run(path, arguments);
    }
    let settings = arguments.compile.settings()?;
    let shaders = search::shaders(arguments)?;
    let (mut tally, mut rules) = (Tally::new(arguments), Vec::new());
    let work = |(output, input): &(PathBuf, PathBuf)| {
        let job = Job { inputs: std::slice::from_ref(input), settings: &settings };
        let (outcome, rule) = translate(&job, output, arguments).unwrap_or_else(|failure| (failure, Vec::new()));
        let entry = arguments.report.is_some().then(|| job.describe(&input.display().to_string(), &outcome));
        (outcome, entry, rule)
    };
    let finish = |(_, input): &(PathBuf, PathBuf), (outcome, entry, rule): (Outcome, _, Vec<u8>)| {
        tally.add(&input.display().to_string(), &outcome, entry);
        rules.extend(rule);
    };
    parallel::each(&shaders, arguments.jobs, arguments.build.messages.is_for_people(), work, finish)?;
    let status = tally.finish(None)?;
    arguments.build.depfile.iter().try_for_each(|path| files::write(path, &rules))?;
    Ok(status)
}

/// Also gives its rule for the depfile, if one is wanted.
fn translate(job: &Job<'_>, path: &Path, arguments: &Batch) -> Result<(Outcome, Vec<u8>), Outcome> {
    let compiled = job.compile()?;
    let rule = arguments.build.depfile.as_ref().map(|_| depfile::rule([path], &compiled.read)).transpose()?;
    files::write(path, job::joined(&compiled.stages[0].1, &job.settings.options.emit))?;
    Ok((Outcome::done(compiled.warnings), rule.unwrap_or_default()))
}

/// How a batch has gone so far.
pub struct Tally<'a> {
    arguments: &'a Batch,
    status: Status,
    succeeded: usize,
    failed: Vec<String>,
    entries: Vec<Entry>,
}

impl<'a> Tally<'a> {
    pub fn new(arguments: &'a Batch) -> Self {
        Self { arguments, status: Status::Done, succeeded: 0, failed: Vec::new(), entries: Vec::new() }
    }

    pub fn add(&mut self, name: &str, outcome: &Outcome, entry: Option<Entry>) {
        self.arguments.build.messages.show(outcome);
        self.status = self.status.max(outcome.status);
        match outcome.status {
            Status::Done => self.succeeded += 1,
            _ => self.failed.push(name.to_owned()),
        }
        self.entries.extend(entry);
    }

    /// Lists the failures, and writes the report. `up_to_date` of the successes took no work.
    pub fn finish(self, up_to_date: Option<usize>) -> Result<Status, UsageError> {
        let messages = self.arguments.build.messages;
        self.failed.iter().for_each(|name| messages.note(&format!("failed: {name}")));
        let translated = self.succeeded - up_to_date.unwrap_or(0);
        let kept = up_to_date.map(|count| format!("{count} up to date, ")).unwrap_or_default();
        let summary = format!("{translated} translated, {kept}{} failed", self.failed.len());
        messages.note(&summary);
        if let Some(path) = &self.arguments.report {
            files::write(path, lunargoo_report::page("lunargoo batch", &summary, &self.entries))?;
        }
        Ok(self.status)
    }
}
