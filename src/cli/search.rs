//! Finds the shaders for `lunargoo batch PATH...`, and where their results go.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lunargoo::Stage;
use walkdir::WalkDir;

use super::arguments::Batch;
use super::input::{self, has_suffix};
use super::{UsageError, files};

/// Each output with its input, in the order of their names.
pub fn shaders(arguments: &Batch) -> Result<Vec<(PathBuf, PathBuf)>, UsageError> {
    let out_dir = arguments.out_dir.canonicalize().ok();
    let mut jobs: BTreeMap<PathBuf, PathBuf> = BTreeMap::new();
    for root in &arguments.paths {
        let is_folder = root.is_dir();
        // Results of an earlier run are no inputs.
        for (input, relative) in files_under(root, out_dir.as_deref())? {
            if is_folder && !is_shader(&input, arguments) {
                continue;
            }
            let output = arguments.build.with_suffix(arguments.out_dir.join(relative));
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

/// Each file at any depth, or `root` itself if it is one, with its path from there. `skipped` is a canonical path.
pub fn files_under(root: &Path, skipped: Option<&Path>) -> Result<Vec<(PathBuf, PathBuf)>, UsageError> {
    let is_skipped = |entry: &walkdir::DirEntry| {
        entry.depth() > 0
            && entry.file_type().is_dir()
            && skipped.is_some_and(|skipped| entry.path().canonicalize().is_ok_and(|path| path == skipped))
    };
    let mut found = Vec::new();
    for entry in
        WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(|entry| !is_skipped(entry))
    {
        let path = match entry {
            Ok(entry) if entry.file_type().is_dir() => continue,
            Ok(entry) => entry.into_path(),
            Err(error) if error.loop_ancestor().is_some() => continue,
            // A broken link fails by itself, if it is named as a shader.
            Err(error) => match error.path().filter(|path| error.depth() > 0 && !path.exists()) {
                Some(path) => path.to_owned(),
                None => {
                    let cause: &dyn std::fmt::Display = error.io_error().map_or(&error, |cause| cause);
                    return Err(files::failure("read", error.path().unwrap_or(root), cause));
                }
            },
        };
        let relative = path.strip_prefix(root).ok().filter(|_| path != root);
        let relative = relative.unwrap_or(Path::new(path.file_name().unwrap_or_default())).to_owned();
        found.push((path, relative));
    }
    Ok(found)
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
    // `.mesh` and `.task` are not always shaders. One that cannot be read is kept, so that the failure is reported.
    let states_version = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).contains("#version");
    if (has_suffix(path, "mesh") || has_suffix(path, "task")) && input::bytes(path).is_ok_and(|it| !states_version(it))
    {
        if !arguments.compile.no_warnings {
            arguments.build.messages.warn(path, "skipped: it has no `#version`, so is taken for no shader");
        }
        return false;
    }
    Stage::from_path(path).is_some()
}
