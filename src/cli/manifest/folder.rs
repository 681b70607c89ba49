//! The folder of results, which belongs to one manifest, and may hold files that are not its own.

use std::collections::HashSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::format::Mistake;
use super::index::{self, Listed};
use super::state::{self, State};
use super::variants::Variant;
use crate::cli::arguments::Batch;
use crate::cli::identity::{FileId, Places};
use crate::cli::plan::Plan;
use crate::cli::{UsageError, batch, files};

pub struct Folder<'a> {
    path: &'a Path,
    pub state: State,
    pub plan: Plan,
    /// The results that earlier runs wrote, or set out to.
    ours: HashSet<String>,
    /// Whether the state on disk lacks something that this run is about to write.
    has_new_claims: bool,
}

impl<'a> Folder<'a> {
    /// Fails if it has the index of another manifest, or of another program.
    pub fn open(manifest: &Path, variants: &[Variant], arguments: &'a Batch) -> Result<Self, UsageError> {
        let path = arguments.out_dir.as_path();
        let mut plan = batch::plan(arguments)?;
        [index::NAME, state::NAME].into_iter().try_for_each(|name| plan.write(&path.join(name)))?;

        let place = Places::default().of(path);
        let mut state = State::load(&place);
        let listed = read_index(path, &place)?;
        let name = name_from(&place, manifest);
        let is_owner = state.manifest.as_ref() == Some(&name);
        let rival = match &state.manifest {
            _ if is_owner => None,
            Some(owner) => {
                let owner = place.join(owner).canonicalize().ok();
                owner.filter(|owner| FileId::of(owner) != FileId::of(manifest)).map(|owner| owner.display().to_string())
            }
            // With no record of the owner, an index that has none of our shaders is not ours.
            None => {
                let names: HashSet<&str> = variants.iter().map(|variant| variant.subject.name.as_str()).collect();
                let is_foreign = !listed.is_empty() && !listed.iter().any(|row| names.contains(row.name.as_str()));
                is_foreign.then(|| "another manifest".to_owned())
            }
        };
        if let Some(rival) = rival {
            let reason = format!("it holds the results of {rival}; give each manifest a folder of its own");
            return Err(files::failure("write to", path, &reason));
        }
        let mut ours: HashSet<String> = state.results().map(|result| result.file.clone()).collect();
        ours.extend(listed.into_iter().flat_map(|row| row.outputs).map(|output| output.file));
        if !is_owner {
            // They may be another manifest's. Only what is in a record is ever deleted.
            state.variants.clear();
            state.claimed.extend(ours.iter().cloned());
            state.manifest = Some(name);
        }
        ours.extend(state.claimed.iter().cloned());
        Ok(Self { path, state, plan, ours, has_new_claims: !is_owner })
    }

    /// Checks that no result replaces a file that is read, or that is someone else's.
    pub fn claim(&mut self, variants: &[Variant]) -> Result<(), Mistake> {
        let blame =
            |variant: &Variant, error: UsageError| Mistake { bytes: variant.subject.place.clone(), message: error.0 };
        let (mut foreign, mut wanted, mut places) = (None, HashSet::new(), Places::default());
        for variant in variants {
            let (inputs, settings) = (&variant.subject.inputs, &variant.subject.settings);
            for (file, form) in variant.files() {
                let path = self.path.join(&file);
                self.plan.write_forms(&path, &[form], inputs, settings).map_err(|error| blame(variant, error))?;
                if !self.ours.contains(&file) {
                    let found = FileId::of(&places.of(&path));
                    if found.is_none() {
                        self.has_new_claims |= self.state.claimed.insert(file.clone());
                    } else if !(settings.in_place && inputs.iter().any(|input| FileId::of(input) == found)) {
                        let reason = "no run of this manifest wrote the file that is there; move it or delete it";
                        foreign.get_or_insert_with(|| blame(variant, files::failure("write", &path, &reason)));
                    }
                }
                wanted.insert(file);
            }
        }
        for result in self.state.results().filter(|result| !wanted.contains(&result.file)) {
            self.plan.may_delete(&self.path.join(&result.file));
        }
        for variant in variants {
            let read = self.plan.read_shaders(&variant.subject.inputs, &variant.subject.settings);
            read.map_err(|error| blame(variant, error))?;
        }
        foreign.map_or(Ok(()), Err)
    }

    /// So that the next run knows its own files, even if this one is killed.
    pub fn save_claims(&self) -> Result<(), UsageError> {
        if self.has_new_claims { self.state.save(self.path) } else { Ok(()) }
    }
}

/// `place` is the canonical path of `folder`.
fn read_index(folder: &Path, place: &Path) -> Result<Vec<Listed>, UsageError> {
    let (name, path) = (folder.join(index::NAME), place.join(index::NAME));
    if !path.exists() {
        return Ok(Vec::new());
    }
    let bytes = path.is_file().then(|| fs::read(&path)).transpose();
    let bytes = bytes.map_err(|cause| files::failure("read", &name, &cause))?;
    let reason = "the file that is there is no index of lunargoo's; move it, or use another --out-dir";
    bytes.as_deref().and_then(index::parse).ok_or_else(|| files::failure("write", &name, &reason))
}

/// The path to `manifest` from `folder`, which is canonical.
fn name_from(folder: &Path, manifest: &Path) -> String {
    let manifest = Places::default().of(manifest);
    let shared = folder.iter().zip(&manifest).take_while(|(a, b)| a == b).count();
    let up = folder.iter().skip(shared).map(|_| Component::ParentDir);
    up.chain(manifest.components().skip(shared)).collect::<PathBuf>().to_string_lossy().into_owned()
}
