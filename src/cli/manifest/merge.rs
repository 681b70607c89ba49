//! `lunargoo merge`: from the results and indexes of a manifest's shards to those of one run.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::folder::{self, NOT_OURS};
use super::index::{self, File, Index, Row};
use super::own_files::{INDEX, JOURNAL, STATE};
use super::part::Part;
use super::record;
use super::state::State;
use crate::cli::arguments::Merge;
use crate::cli::identity::{FileId, Places};
use crate::cli::plan::Plan;
use crate::cli::shard::Shard;
use crate::cli::{Status, UsageError, files, input};

/// What one shard left.
struct Found<'a> {
    folder: &'a Path,
    /// That of its index.
    path: PathBuf,
    part: Part,
    rows: Vec<Row>,
}

/// Results, each with the folder that has it.
type Copies<'a> = Vec<(&'a Path, &'a File)>;

/// Nothing is written until all is checked, and nothing is ever deleted.
pub fn run(arguments: &Merge) -> Result<Status, UsageError> {
    let (shards, out_dir) = (find(&arguments.folders)?, &arguments.out_dir);
    check_agreement(&shards)?;
    let (mut state, copies) = claim(&shards, out_dir)?;
    state.save(out_dir)?;
    for (folder, output) in copies {
        let path = folder.join(&output.file);
        let bytes = fs::read(&path).map_err(|cause| files::failure("read", &path, &cause))?;
        if input::hash(&bytes) != output.hash {
            return Err(changed(&path));
        }
        files::write(&out_dir.join(&output.file), bytes)?;
    }

    let count = shards.len();
    let rows: BTreeMap<usize, Row> =
        shards.into_iter().flat_map(|shard| shard.part.places.into_iter().zip(shard.rows)).collect();
    let index = Index::new(rows.into_values().collect(), None);
    files::update(&out_dir.join(INDEX.name(None)), index.to_json())?;
    let failed: Vec<&Row> = index.variants.iter().filter(|row| row.failed).collect();
    failed.iter().for_each(|row| arguments.messages.note(&format!("failed: {}", row.id)));
    arguments.messages.note(&format!("{} variants from {count} shards, {} failed", index.variants.len(), failed.len()));
    Ok(if failed.is_empty() { Status::Done } else { Status::Refused })
}

/// Every shard of one split, once each, in order.
fn find(folders: &[PathBuf]) -> Result<Vec<Found<'_>>, UsageError> {
    let mut found = BTreeMap::<Shard, Found<'_>>::new();
    for folder in folders {
        fs::read_dir(folder).map_err(|cause| files::failure("read", folder, &cause))?;
        if let Some(&shard) = JOURNAL.shards_in(folder).first() {
            let journal = JOURNAL.name(Some(shard));
            let reason = format!("shard {shard} has not finished; run it again, or delete {journal} if N has changed");
            return Err(files::failure("merge", folder, &reason));
        }
        let shards = INDEX.shards_in(folder);
        if shards.is_empty() {
            return Err(files::failure("merge", folder, &"it has no index from `batch --manifest FILE --shard K/N`"));
        }
        for shard in shards {
            let new = read(folder, shard)?;
            let is_rival = |&(&known, old): &(&Shard, &Found<'_>)| {
                known.count != shard.count || known == shard && FileId::of(&old.path) != FileId::of(&new.path)
            };
            if let Some((_, old)) =
                found.first_key_value().into_iter().chain(found.get_key_value(&shard)).find(is_rival)
            {
                return Err(disagreement(
                    old,
                    &new,
                    "they cover the same variants; delete the one that is out of date",
                ));
            }
            found.insert(shard, new);
        }
    }
    let count = found.keys().next().map_or(0, |shard| shard.count);
    match (1..=count).map(|number| Shard { number, count }).find(|shard| !found.contains_key(shard)) {
        Some(shard) => Err(UsageError(format!("shard {shard} is missing: no folder has {}", INDEX.name(Some(shard))))),
        None => Ok(found.into_values().collect()),
    }
}

fn read(folder: &Path, shard: Shard) -> Result<Found<'_>, UsageError> {
    let path = folder.join(INDEX.name(Some(shard)));
    let bytes = path.is_file().then(|| fs::read(&path)).transpose();
    let bytes = bytes.map_err(|cause| files::failure("read", &path, &cause))?;
    match bytes.as_deref().and_then(Index::<Row>::parse) {
        Some(Index { variants: rows, shard: Some(part), .. }) if part.places.len() == rows.len() => {
            Ok(Found { folder, path, part, rows })
        }
        _ => Err(files::failure("read", &path, &"it is no index of a shard")),
    }
}

fn disagreement(one: &Found<'_>, other: &Found<'_>, reason: &str) -> UsageError {
    UsageError(format!("cannot merge {} with {}: {reason}", one.path.display(), other.path.display()))
}

fn changed(path: &Path) -> UsageError {
    files::failure("merge", path, &"it is missing, or is not what its shard wrote; run that shard again")
}

fn check_agreement(shards: &[Found<'_>]) -> Result<(), UsageError> {
    let (mut sources, mut places) = (HashMap::new(), HashSet::new());
    let total: usize = shards.iter().map(|shard| shard.rows.len()).sum();
    for shard in shards {
        for (name, hash) in &shard.part.sources {
            let (first, known) = *sources.entry(name).or_insert((shard, hash));
            if known != hash {
                return Err(disagreement(first, shard, &format!("{name} was not the same for both")));
            }
        }
        if shard.part.build != shards[0].part.build {
            let reason = "their manifests, sources, options or versions of lunargoo differ";
            return Err(disagreement(&shards[0], shard, reason));
        }
    }
    match shards.iter().find(|shard| !shard.part.places.iter().all(|&place| place < total && places.insert(place))) {
        Some(shard) => Err(files::failure("merge", &shard.path, &"its variants do not fit those of the other shards")),
        None => Ok(()),
    }
}

/// Holds `out_dir` to the rules of a run's folder. Gives its new state, and the results that it lacks.
fn claim<'s>(shards: &'s [Found<'_>], out_dir: &Path) -> Result<(State, Copies<'s>), UsageError> {
    let (manifest, place) = (&shards[0].part.manifest, Places::default().of(out_dir));
    let states: Vec<State> = STATE.runs_in(&place).map(|run| State::load(&place, run)).collect();
    let mut owners = states.iter().filter_map(|state| state.manifest.as_ref().or(state.merged_from.as_ref()));
    if let Some(rival) = owners.find(|owner| !Path::new(owner).ends_with(manifest)) {
        return Err(folder::taken_by(rival, out_dir));
    }
    let listed = index::earlier_rows(&out_dir.join(INDEX.name(None)))?;
    if folder::is_of_another_manifest(&listed, shards.iter().flat_map(|shard| &shard.rows).map(|row| &row.name[..])) {
        return Err(folder::taken_by("another manifest", out_dir));
    }
    let mut ours: HashSet<String> =
        states.iter().flat_map(State::files).cloned().chain(folder::files_of(&listed)).collect();
    for source in states.iter().flat_map(|state| state.variants.values()).filter(|record| record.is_in_place) {
        source.outputs.iter().for_each(|output| _ = ours.remove(&output.file));
    }

    let mut state = states.into_iter().next().expect("that of the whole comes first");
    state.merged_from = state.manifest.is_none().then(|| manifest.clone());
    state.claimed.extend(folder::files_of(&listed).filter(|file| ours.contains(file)));
    let (mut plan, mut copies) = (Plan::default(), Vec::new());
    [INDEX, STATE, JOURNAL].into_iter().try_for_each(|file| plan.write(&out_dir.join(file.name(None))))?;
    for shard in shards {
        for output in shard.rows.iter().flat_map(|row| &row.outputs) {
            let from = record::intact(output, shard.folder).ok_or_else(|| changed(&shard.folder.join(&output.file)))?;
            let (to, found) = (out_dir.join(&output.file), FileId::of(&place.join(&output.file)));
            if found == FileId::of(&from) {
                continue;
            }
            if found.is_some() && !ours.contains(&output.file) {
                return Err(files::failure("write", &to, &NOT_OURS));
            }
            state.claimed.insert(output.file.clone());
            // One that is the same keeps its date.
            if record::intact(output, out_dir).is_none() {
                check_way(&output.file, out_dir)?;
                plan.write(&to)?;
                copies.push((shard.folder, output));
            }
        }
    }
    shards.iter().try_for_each(|shard| plan.read(&shard.path))?;
    copies.iter().try_for_each(|(folder, output)| plan.read(&folder.join(&output.file)))?;
    Ok((state, copies))
}

/// Finds what would stop the copying halfway: a folder in the place of `file`, or a file in that of one of its folders.
fn check_way(file: &str, out_dir: &Path) -> Result<(), UsageError> {
    let to = out_dir.join(file);
    if to.is_dir() {
        return Err(files::failure("write", &to, &"it is a folder"));
    }
    match to.ancestors().skip(1).find(|folder| folder.symlink_metadata().is_ok()) {
        Some(found) if !found.is_dir() => {
            Err(files::failure("write", &to, &format!("{} is no folder; move it or delete it", found.display())))
        }
        _ => Ok(()),
    }
}
