//! `lunargoo FILE...`

use std::path::{Path, PathBuf};

use lunargoo::{Emit, Output, Stage};

use super::arguments::Translate;
use super::input::is_standard_stream;
use super::job::{self, Compiled, Job};
use super::messages::Outcome;
use super::{Status, UsageError, depfile, files, parallel};

const ONE_STAGE: &str = "-o takes one stage; use --out-dir for several";

pub fn run(arguments: &Translate) -> Result<Status, Outcome> {
    check(arguments)?;
    let mut settings = arguments.compile.settings()?;
    let forms = settings.options.emit.clone();
    settings.options.emit.extend(arguments.reflect.as_ref().map(|_| Emit::Reflect));
    let mut writer = Writer { arguments, forms, written: Vec::new(), rules: Vec::new() };
    let mut status = Status::Done;
    let mut finish = |compiled: Result<Compiled, Outcome>| {
        let result = compiled.and_then(|compiled| Ok(writer.write(compiled)?));
        status = status.max(arguments.build.messages.conclude(result.map(|()| Status::Done)));
    };
    if arguments.separately {
        let compile = |input| Job { inputs: std::slice::from_ref(input), settings: &settings }.compile();
        parallel::each(&arguments.files, None, false, compile, |_, compiled| finish(compiled))?;
    } else {
        finish(Job { inputs: &arguments.files, settings: &settings }.compile());
    }
    Ok(status)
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

struct Writer<'a> {
    arguments: &'a Translate,
    forms: Vec<Emit>,
    written: Vec<PathBuf>,
    /// The depfile so far.
    rules: Vec<u8>,
}

impl Writer<'_> {
    /// No file is replaced until all are on disk.
    fn write(&mut self, compiled: Compiled) -> Result<(), UsageError> {
        let build = &self.arguments.build;
        if self.arguments.output.is_some() && compiled.stages.len() > 1 {
            return Err(UsageError(ONE_STAGE.into()));
        }
        build.messages.show(&Outcome::done(compiled.warnings));
        let (mut staged, earlier) = (Vec::new(), self.written.len());
        for (input, output) in &compiled.stages {
            let bytes = job::joined(output, &self.forms);
            match self.destination(input, output) {
                Some(path) if self.written.contains(&path) => {
                    return Err(files::failure("write", &path, &"two results would have this name"));
                }
                Some(path) => {
                    staged.push(files::stage(&path, bytes)?);
                    self.written.push(path);
                }
                None if build.messages.silent => {}
                None => files::print(bytes)?,
            }
        }
        if let Some(path) = &self.arguments.reflect {
            staged.push(files::stage(path, job::bytes(&compiled.stages[0].1, Emit::Reflect))?);
        }
        if let Some(path) = &build.depfile {
            self.rules.extend(depfile::rule(self.written[earlier..].iter().map(PathBuf::as_path), &compiled.read)?);
            staged.insert(0, files::stage(path, &self.rules)?);
        }
        staged.into_iter().try_for_each(files::Staged::commit)
    }

    /// `None` is standard output.
    fn destination(&self, input: &Path, output: &Output) -> Option<PathBuf> {
        let Translate { output: file, out_dir, build, .. } = self.arguments;
        let name = if is_standard_stream(input) {
            format!("stdin.{}", output.stage().suffix()).into()
        } else {
            input.file_name().unwrap_or_default().to_owned()
        };
        let in_folder = out_dir.as_ref().map(|folder| build.with_suffix(folder.join(name)));
        file.clone().filter(|file| !is_standard_stream(file)).or(in_folder)
    }
}
