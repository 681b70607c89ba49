//! Finds the shaders for `lunargoo batch PATH...`, and where their results go.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lunargoo::Stage;
use walkdir::WalkDir;

use super::arguments::Batch;
use super::input::{self, has_suffix};
use super::messages::{Message, Outcome, Severity};
use super::{UsageError, files};

/// Each output with its input, in the order of their names.
pub fn shaders(arguments: &Batch) -> Result<Vec<(PathBuf, PathBuf)>, UsageError> {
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
            if depth > 0 && !is_shader(&input, arguments) {
                continue;
            }
            let relative = if depth == 0 {
                Path::new(input.file_name().unwrap_or_default())
            } else {
                input.strip_prefix(root).unwrap_or(&input)
            };
            let output = arguments.build.with_suffix(arguments.out_dir.join(relative));
            if is_same_file(&input, &output) {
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

/// The sizes settle it for nearly all, with far fewer calls to the system.
fn is_same_file(a: &Path, b: &Path) -> bool {
    let size = |path: &Path| path.metadata().map(|found| found.len()).ok();
    size(b).is_some_and(|own| size(a) == Some(own))
        && a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// Whether a file that was found in a folder is to be translated.
fn is_shader(path: &Path, arguments: &Batch) -> bool {
    if arguments.compile.stage.is_some() && has_suffix(path, "glsl") {
        return true;
    }
    // A module beside its source was built from it.
    if has_suffix(path, "spv") {
        return !path.with_extension("").is_file();
    }
    // It is no failure, since `.mesh` and `.task` are not always shaders.
    if input::has_unsupported_stage(path) && !arguments.compile.no_warnings {
        let warning = Message::about_file(Severity::Warning, path, &format!("skipped: {}", input::UNSUPPORTED));
        arguments.build.messages.show(&Outcome::done(vec![warning]));
    }
    Stage::from_path(path).is_some()
}
