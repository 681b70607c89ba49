//! `lunargoo batch`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use lunargoo::{Compiler, Emit, Stage};
use rayon::prelude::*;
use walkdir::WalkDir;

use super::arguments::Batch;
use super::{Status, UsageError, files, render, say, translate};

struct Outcome {
    status: Status,
    messages: Vec<String>,
}

pub fn run(arguments: &Batch) -> Result<Status, UsageError> {
    let options = arguments.compile.options()?;
    let jobs = find_shaders(arguments)?;
    let compiler = Compiler::new(options.clone());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(arguments.jobs.unwrap_or(0).into()).build();
    let pool = pool.map_err(|cause| UsageError(format!("cannot start threads: {cause}")))?;
    // It draws only on a terminal.
    let style =
        ProgressStyle::with_template("{bar:40} {pos}/{len} shaders, {eta} left").expect("the template is valid");
    let progress = ProgressBar::new(jobs.len() as u64).with_style(style);
    let one = |(output, input): &(PathBuf, PathBuf)| {
        let outcome = translate_one(arguments, &compiler, &options.emit, input, output);
        progress.inc(1);
        outcome.unwrap_or_else(|error| Outcome { status: Status::Usage, messages: vec![format!("error: {error}")] })
    };
    let outcomes: Vec<Outcome> = pool.install(|| jobs.par_iter().with_max_len(1).map(one).collect());
    progress.finish_and_clear();

    // In the order of the files, whatever the threads did.
    outcomes.iter().flat_map(|outcome| &outcome.messages).for_each(|message| say(message));
    let failed: Vec<&PathBuf> = jobs
        .iter()
        .zip(&outcomes)
        .filter(|(_, outcome)| outcome.status != Status::Done)
        .map(|(job, _)| &job.1)
        .collect();
    failed.iter().for_each(|input| say(&format!("failed: {}", input.display())));
    say(&format!("{} translated, {} failed", jobs.len() - failed.len(), failed.len()));
    Ok(outcomes.iter().map(|outcome| outcome.status).max().unwrap_or(Status::Done))
}

fn translate_one(
    arguments: &Batch,
    compiler: &Compiler,
    forms: &[Emit],
    input: &Path,
    output: &Path,
) -> Result<Outcome, UsageError> {
    Ok(match compiler.compile(&[files::read(input, arguments.compile.stage)?]) {
        Ok(translation) => {
            files::stage(output, translate::joined(&translation.stages[0], forms))?.commit()?;
            Outcome {
                status: Status::Done,
                messages: translation.warnings.iter().filter(|_| !arguments.compile.no_warnings).map(render).collect(),
            }
        }
        Err(error) => {
            Outcome { status: Status::of(&error), messages: error.diagnostics().iter().map(render).collect() }
        }
    })
}

/// Each output with its input, in the order of their names.
fn find_shaders(arguments: &Batch) -> Result<Vec<(PathBuf, PathBuf)>, UsageError> {
    let out_dir = arguments.out_dir.canonicalize().ok();
    let mut jobs: BTreeMap<PathBuf, PathBuf> = BTreeMap::new();
    for root in &arguments.paths {
        // Results of an earlier run are no inputs.
        let is_results = |entry: &walkdir::DirEntry| {
            entry.depth() > 0 && entry.file_type().is_dir() && entry.path().canonicalize().ok() == out_dir
        };
        for entry in WalkDir::new(root)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| !is_results(entry))
        {
            let (input, depth) = match entry {
                Ok(entry) if entry.file_type().is_dir() => continue,
                Ok(entry) => (entry.path().to_owned(), entry.depth()),
                // A broken link fails by itself, if it is named as a shader.
                Err(error) => match error.path().filter(|path| error.depth() > 0 && !path.exists()) {
                    Some(path) => (path.to_owned(), error.depth()),
                    None if error.loop_ancestor().is_some() => continue,
                    None => {
                        return Err(files::failure(
                            "read",
                            error.path().unwrap_or(root),
                            error.io_error().map_or(&error, |cause| cause),
                        ));
                    }
                },
            };
            let has_any_stage = arguments.compile.stage.is_some()
                && input.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("glsl"));
            if depth > 0 && Stage::from_path(&input).is_none() && !has_any_stage {
                continue;
            }
            let relative = if depth == 0 {
                Path::new(input.file_name().unwrap_or_default())
            } else {
                input.strip_prefix(root).unwrap_or(&input)
            };
            let output = arguments.out_dir.join(relative);
            if output.canonicalize().is_ok_and(|output| input.canonicalize().is_ok_and(|input| input == output)) {
                return Err(files::failure("write", &output, &"it is the input itself"));
            }
            if let Some(other) = jobs.insert(output.clone(), input.clone()).filter(|other| *other != input) {
                return Err(files::failure(
                    "write",
                    &output,
                    &format!("both {} and {} would go there", other.display(), input.display()),
                ));
            }
        }
    }
    if jobs.is_empty() {
        Err(UsageError("found no shaders under the paths given".into()))
    } else {
        Ok(jobs.into_iter().collect())
    }
}
