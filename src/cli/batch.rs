//! `lunargoo batch`

use std::path::{Path, PathBuf};
use std::slice;

use lunargoo::Options;
use lunargoo_report::Entry;

use super::arguments::Batch;
use super::depfile::Depfile;
use super::job::{self, Job};
use super::messages::Outcome;
use super::plan::Plan;
use super::settings::Settings;
use super::workers::{self, Crash};
use super::{Status, UsageError, files, manifest, search};

pub fn run(arguments: &Batch) -> Result<Status, Outcome> {
    if let Some(path) = &arguments.manifest {
        return manifest::run(path, arguments);
    }
    let settings = arguments.compile.settings()?;
    let shaders = search::shaders(arguments)?;
    // Those of all shards, so that none writes over what another reads.
    check_files(&shaders, &settings, arguments)?;
    let shaders = own_share(shaders, arguments);
    let (mut tally, mut depfile) = (Tally::new(arguments), Depfile::default());
    let work = |(output, input): &(PathBuf, PathBuf)| {
        let job = Job { inputs: slice::from_ref(input), settings: &settings };
        // Before the result may replace the source.
        let entry = arguments.report.is_some().then(|| job.describe(&input.display().to_string()));
        let (outcome, rule) = translate(&job, output, arguments).unwrap_or_else(|failure| (failure, None));
        (outcome, entry, rule)
    };
    let finish = |(_, input): &(PathBuf, PathBuf), result: Result<_, Crash>| {
        let (outcome, entry, rule) = result.unwrap_or_else(|crash| (crash.blame(input), None, None));
        tally.add(&input.display().to_string(), &outcome, entry);
        depfile.append(rule.unwrap_or_default());
    };
    workers::each(&shaders, arguments.jobs, arguments.build.messages.is_for_people(), work, finish)?;
    let status = tally.finish(None)?;
    arguments.build.depfile.iter().try_for_each(|path| files::write(path, depfile.to_bytes()))?;
    Ok(status)
}

/// Of `shaders`, which are outputs with their inputs.
fn own_share(shaders: Vec<(PathBuf, PathBuf)>, arguments: &Batch) -> Vec<(PathBuf, PathBuf)> {
    let Some(shard) = arguments.shard else { return shaders };
    let names = shaders.iter().map(|(output, _)| output.strip_prefix(&arguments.out_dir).unwrap_or(output));
    let places = shard.select(names.map(|name| name.as_os_str().as_encoded_bytes()));
    places.into_iter().map(|place| shaders[place].clone()).collect()
}

/// With what every batch writes besides its results.
pub fn plan(arguments: &Batch) -> Result<Plan, UsageError> {
    let mut plan = Plan::default();
    arguments.report.iter().chain(&arguments.build.depfile).try_for_each(|path| plan.write(path))?;
    Ok(plan)
}

fn check_files(shaders: &[(PathBuf, PathBuf)], settings: &Settings, arguments: &Batch) -> Result<(), UsageError> {
    let mut plan = plan(arguments)?;
    for (output, input) in shaders {
        plan.write_forms(output, &settings.options.emit, slice::from_ref(input), settings)?;
    }
    shaders.iter().try_for_each(|(_, input)| plan.read_shaders(slice::from_ref(input), settings))
}

/// Also gives its rule for the depfile, if one is wanted.
fn translate(job: &Job<'_>, path: &Path, arguments: &Batch) -> Result<(Outcome, Option<Depfile>), Outcome> {
    let compiled = job.compile()?;
    let rule = arguments.build.depfile.as_ref().map(|_| Depfile::rule(&[path.to_owned()], job.inputs, &compiled.read));
    let rule = rule.transpose()?;
    files::write(path, job::joined(&compiled.stages[0].1, &job.settings.options.emit))?;
    Ok((Outcome::done(compiled.warnings), rule))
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
        if self.arguments.report.is_some() {
            let mut entry = entry.unwrap_or_else(|| Entry::compile(name, &[], &Options::default()));
            entry.is_failure = outcome.status != Status::Done;
            entry.verdict = if entry.is_failure { "failed" } else { "translated" }.to_owned();
            entry.messages = outcome.messages.iter().map(|message| message.rendered.clone()).collect();
            self.entries.push(entry);
        }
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
