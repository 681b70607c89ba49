//! `lunargoo FILE...`

use std::path::{Path, PathBuf};
use std::slice;

use lunargoo::{Emit, Output, Stage};
use serde::{Deserialize, Serialize};

use super::arguments::Translate;
use super::depfile::Depfile;
use super::input::{self, FilesRead, Reader, is_standard_stream};
use super::job::{self, Job};
use super::messages::Outcome;
use super::plan::Plan;
use super::settings::Settings;
use super::{Status, UsageError, files, workers};

const ONE_STAGE: &str = "-o takes one stage; use --out-dir for several";

/// What a job gave, ready to be written.
#[derive(Deserialize, Serialize)]
struct Results {
    /// In pipeline order, each with the index of its first input and the suffix of its stage.
    stages: Vec<(usize, String, Vec<u8>)>,
    reflection: Vec<u8>,
    host_code: Vec<u8>,
    warnings: Outcome,
    #[serde(with = "input::files_read")]
    read: FilesRead,
}

pub fn run(arguments: &Translate) -> Result<Status, Outcome> {
    check(arguments)?;
    let mut settings = arguments.compile.settings()?;
    let jobs: Vec<&[PathBuf]> =
        if arguments.separately { arguments.files.chunks(1).collect() } else { vec![&arguments.files] };
    check_files(&jobs, &settings, arguments)?;
    let forms = settings.options.emit.clone();
    settings.options.emit.extend(arguments.reflect.as_ref().map(|_| Emit::Reflect));
    let host = arguments.host.as_deref().map(host_form).transpose()?;
    settings.options.emit.extend(host);
    let work = |&inputs: &&[PathBuf]| compile(&Job { inputs, settings: &settings }, &forms, host, arguments);
    let (mut depfile, mut status) = (Depfile::default(), Status::Done);
    let mut finish = |inputs: &[PathBuf], results: Result<Results, Outcome>| {
        let written = results.and_then(|results| Ok(write(results, inputs, &mut depfile, arguments)?));
        status = status.max(arguments.build.messages.conclude(written.map(|()| Status::Done)));
    };
    match jobs[..] {
        [inputs] => finish(inputs, work(&inputs)),
        _ => workers::each(&jobs, None, false, work, |inputs, results| {
            finish(inputs, results.unwrap_or_else(|crash| Err(crash.blame(&inputs[0]))));
        })?,
    }
    Ok(status)
}

fn host_form(path: &Path) -> Result<Emit, UsageError> {
    match path.extension().and_then(|suffix| suffix.to_str()) {
        Some("h" | "hpp") => Ok(Emit::HostC),
        Some("rs") => Ok(Emit::HostRust),
        Some("js" | "mjs") => Ok(Emit::HostJs),
        _ => Err(UsageError("--host takes a file that ends in .h, .rs, .js or .mjs".into())),
    }
}

/// What can be seen to be wrong before any work is done.
fn check(arguments: &Translate) -> Result<(), UsageError> {
    let stages: Vec<Stage> =
        arguments.files.iter().filter_map(|path| arguments.compile.stage.or(Stage::from_path(path))).collect();
    let writes_files = arguments.output.as_deref().map_or(arguments.out_dir.is_some(), |to| !is_standard_stream(to));
    let mistake = if arguments.output.is_some() && stages.iter().any(|&stage| stage != stages[0]) {
        ONE_STAGE
    } else if arguments.output.is_some() && arguments.separately && arguments.files.len() > 1 {
        "-t gives a result for each file, and -o takes one; use --out-dir"
    } else if arguments.build.depfile.is_some() && !writes_files {
        "--depfile needs -o FILE or --out-dir, to name what depends on the files"
    } else {
        return Ok(());
    };
    Err(UsageError(mistake.into()))
}

fn check_files(jobs: &[&[PathBuf]], settings: &Settings, arguments: &Translate) -> Result<(), UsageError> {
    let (mut plan, forms) = (Plan::default(), &settings.options.emit);
    arguments
        .reflect
        .iter()
        .chain(&arguments.host)
        .chain(&arguments.build.depfile)
        .try_for_each(|path| plan.write(path))?;
    if let Some(path) = arguments.output.as_ref().filter(|path| !is_standard_stream(path)) {
        plan.write_forms(path, forms, &arguments.files, settings)?;
    }
    for inputs in jobs.iter().filter(|_| arguments.out_dir.is_some()) {
        let mut stages = Vec::new();
        for input in *inputs {
            // A module gives its own stage. A job with a file that cannot be read writes nothing.
            let source = Reader::default().source(input, settings.stage, settings.options.entry.as_deref());
            let Some(stage) = source.ok().map(|source| source.stage()).filter(|stage| !stages.contains(stage)) else {
                continue;
            };
            stages.push(stage);
            let path = destination(input, stage.suffix(), arguments).expect("there is a folder");
            plan.write_forms(&path, forms, slice::from_ref(input), settings)?;
        }
    }
    jobs.iter().try_for_each(|inputs| plan.read_shaders(inputs, settings))
}

fn compile(job: &Job<'_>, forms: &[Emit], host: Option<Emit>, arguments: &Translate) -> Result<Results, Outcome> {
    let compiled = job.compile()?;
    let for_file = |output: &Output, form: Emit, path: Option<&Path>| {
        job::host_code(output, form, Path::new(path.filter(|path| !is_standard_stream(path))?.file_name()?))
    };
    let bytes = |output: &Output| match forms {
        &[form] => for_file(output, form, arguments.output.as_deref()).unwrap_or_else(|| job::bytes(output, form)),
        _ => job::joined(output, forms),
    };
    let stages = compiled.stages.iter();
    Ok(Results {
        stages: stages.map(|(first, output)| (*first, output.stage().suffix().into(), bytes(output))).collect(),
        host_code: host
            .and_then(|form| for_file(&compiled.stages[0].1, form, arguments.host.as_deref()))
            .unwrap_or_default(),
        reflection: job::bytes(&compiled.stages[0].1, Emit::Reflect),
        warnings: Outcome::done(compiled.warnings),
        read: compiled.read,
    })
}

/// No file is replaced until all are on disk.
fn write(results: Results, inputs: &[PathBuf], depfile: &mut Depfile, arguments: &Translate) -> Result<(), UsageError> {
    let build = &arguments.build;
    if arguments.output.is_some() && results.stages.len() > 1 {
        return Err(UsageError(ONE_STAGE.into()));
    }
    build.messages.show(&results.warnings);
    let (mut staged, mut written) = (Vec::new(), Vec::new());
    for (first_input, stage, bytes) in results.stages {
        match destination(&inputs[first_input], &stage, arguments) {
            Some(path) => {
                staged.push(files::stage(&path, bytes)?);
                written.push(path);
            }
            None if build.messages.silent => {}
            None => files::print(bytes)?,
        }
    }
    if let Some(path) = &arguments.reflect {
        staged.push(files::stage(path, results.reflection)?);
    }
    if let Some(path) = &arguments.host {
        staged.push(files::stage(path, results.host_code)?);
    }
    if let Some(path) = &build.depfile {
        depfile.append(Depfile::rule(&written, inputs, &results.read)?);
        staged.insert(0, files::stage(path, depfile.to_bytes())?);
    }
    staged.into_iter().try_for_each(files::Staged::commit)
}

/// `None` is standard output.
fn destination(input: &Path, stage: &str, arguments: &Translate) -> Option<PathBuf> {
    let Translate { output: file, out_dir, build, .. } = arguments;
    let name = if is_standard_stream(input) {
        format!("stdin.{stage}").into()
    } else {
        input.file_name().unwrap_or_default().to_owned()
    };
    let in_folder = out_dir.as_ref().map(|folder| build.with_suffix(folder.join(name)));
    file.clone().filter(|file| !is_standard_stream(file)).or(in_folder)
}
