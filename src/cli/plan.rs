//! What a command will write and read. Each command draws this up before it writes anything, so that it can refuse
//! to write over its own input.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use lunargoo::{Emit, Source, Stage};
use rustc_hash::{FxHashMap, FxHashSet};

use super::identity::{FileId, Places};
use super::input::{self, is_standard_stream};
use super::settings::Settings;
use super::{UsageError, files, includes};

/// Name all that is written first, and then all that is read.
#[derive(Default)]
pub struct Plan {
    places: Places,
    /// Each place has one spelling.
    written: FxHashSet<OsString>,
    /// The files that exist and would be replaced.
    replaced: FxHashMap<FileId, Replacement>,
    /// Those that may be deleted, until they are found to be needed.
    obsolete: HashSet<FileId>,
    /// For each list of folders and list of preludes, with the shaders whose includes it has followed.
    searches: FxHashMap<[Vec<PathBuf>; 2], (includes::Search, HashSet<PathBuf>)>,
    /// The last that were named, since thousands of results in a row may have the same.
    sources: (Vec<PathBuf>, Vec<FileId>),
}

struct Replacement {
    /// As the command spells it.
    path: PathBuf,
    /// Whether it is the source of the very result that replaces it.
    is_own_source: bool,
    /// How many jobs may still read it, by `--in-place`: only those that replace it.
    readers_allowed: usize,
}

impl Plan {
    pub fn write(&mut self, path: &Path) -> Result<(), UsageError> {
        self.write_result(path, &[], false)
    }

    /// Where `forms` of a shader go. Only the shader itself can stand in for its source.
    pub fn write_forms(
        &mut self,
        path: &Path,
        forms: &[Emit],
        sources: &[PathBuf],
        settings: &Settings,
    ) -> Result<(), UsageError> {
        let is_shader = matches!(forms, [Emit::Glsl | Emit::Spirv]);
        self.write_result(path, if is_shader { sources } else { &[] }, settings.in_place)
    }

    /// `path` may be one of `sources` if `in_place`.
    pub fn write_result(&mut self, path: &Path, sources: &[PathBuf], in_place: bool) -> Result<(), UsageError> {
        let (place, found) = self.places.find(path);
        // A device or a pipe loses nothing, and writing reports a folder.
        if found.as_ref().is_some_and(|found| !found.is_file()) {
            return Ok(());
        }
        if let Some(id) = found.and_then(|found| FileId::new(&place, &found)) {
            let is_own_source = !sources.is_empty() && self.ids_of(sources).contains(&id);
            self.replace(id, path, is_own_source).readers_allowed += usize::from(is_own_source && in_place);
        }
        if self.written.insert(place.into()) {
            Ok(())
        } else {
            Err(files::failure("write", path, &"two results cannot go to one file"))
        }
    }

    fn ids_of(&mut self, sources: &[PathBuf]) -> &[FileId] {
        if self.sources.0 != sources {
            self.sources = (sources.to_vec(), sources.iter().filter_map(|source| FileId::of_input(source)).collect());
        }
        &self.sources.1
    }

    /// A file that is written only if there is something to put in it.
    pub fn may_write(&mut self, path: &Path) {
        if let Some(id) = FileId::of(&self.places.of(path)) {
            self.replace(id, path, false);
        }
    }

    fn replace(&mut self, id: FileId, path: &Path, is_own_source: bool) -> &mut Replacement {
        self.replaced.entry(id).or_insert(Replacement { path: path.to_owned(), is_own_source, readers_allowed: 0 })
    }

    /// Ask [`Self::can_delete`] once all reading has been named.
    pub fn may_delete(&mut self, path: &Path) {
        self.obsolete.extend(FileId::of(path));
    }

    pub fn can_delete(&self, path: &Path) -> bool {
        FileId::of(path).is_some_and(|id| self.obsolete.contains(&id) && !self.replaced.contains_key(&id))
    }

    /// If not, there is no need to find out what is read.
    pub fn has_files_at_stake(&self) -> bool {
        !(self.replaced.is_empty() && self.obsolete.is_empty())
    }

    pub fn read(&mut self, path: &Path) -> Result<(), UsageError> {
        self.replacement_of(FileId::of(path)).map_or(Ok(()), |replacement| Err(replacement.refusal(path, "")))
    }

    /// The file that a result is made from. Name it once for each job that reads it.
    pub fn read_source(&mut self, path: &Path, in_place: bool) -> Result<(), UsageError> {
        let Some(replacement) = self.replacement_of(FileId::of_input(path)) else { return Ok(()) };
        if replacement.readers_allowed > 0 {
            replacement.readers_allowed -= 1;
            return Ok(());
        }
        let advice = match (replacement.is_own_source, in_place) {
            (true, false) => "; --in-place lets a result replace its own source",
            (true, true) => ", which another result is made from too",
            (false, _) => "",
        };
        Err(replacement.refusal(path, advice))
    }

    /// The sources of one job, all that they include, the limits and the preludes.
    pub fn read_shaders(&mut self, inputs: &[PathBuf], settings: &Settings) -> Result<(), UsageError> {
        if !self.has_files_at_stake() {
            return Ok(());
        }
        settings.files().try_for_each(|path| self.read(path))?;
        for path in inputs {
            self.read_source(path, settings.in_place)?;
            let (search, followed) = self
                .searches
                .entry([settings.folders.clone(), settings.preludes.clone()])
                .or_insert_with(|| (includes::Search::new(settings, Path::new("")), HashSet::new()));
            // One that cannot be read includes nothing, and its job will say what is wrong.
            if followed.insert(path.clone())
                && let Ok(bytes) = input::bytes(path)
            {
                let source = Source::new(input::name(path), Stage::Fragment, bytes);
                search.add(source).iter().try_for_each(|path| self.read(path))?;
            }
        }
        Ok(())
    }

    fn replacement_of(&mut self, read: Option<FileId>) -> Option<&mut Replacement> {
        self.obsolete.remove(read.as_ref()?);
        self.replaced.get_mut(&read?)
    }
}

impl Replacement {
    fn refusal(&self, read: &Path, advice: &str) -> UsageError {
        let what = match read {
            _ if is_standard_stream(read) => "standard input".to_owned(),
            _ if read == self.path => "the input itself".to_owned(),
            _ => format!("the input {}", read.display()),
        };
        files::failure("write", &self.path, &format!("it is {what}{advice}"))
    }
}
