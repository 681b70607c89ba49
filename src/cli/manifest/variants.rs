//! Every combination that a manifest asks for, and the files that each is written to.

use std::collections::hash_map::{self, HashMap};
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use lunargoo::{Emit, Stage, Target};
use rustc_hash::{FxHashMap, FxHashSet};
use toml::Spanned;
use xxhash_rust::xxh3::xxh3_128;

use super::defines::{self, Defines};
use super::format::{Entry, Manifest, Mistake, items};
use crate::cli::arguments::Batch;
use crate::cli::choices::{self, FORMS};
use crate::cli::input::has_suffix;
use crate::cli::settings::{Compile, Settings};

const MAX_VARIANTS: usize = 1_000_000;

/// A `[[shader]]` or a `[[program]]`.
pub struct Subject {
    pub name: String,
    pub inputs: Vec<PathBuf>,
    pub settings: Settings,
    /// A hash of those two.
    pub digest: u128,
    /// Those that it may have. The stage of a module is not known until it is read.
    stages: Vec<Stage>,
    /// The bytes of the manifest that it is written in.
    pub place: Range<usize>,
}

pub struct Variant {
    pub subject: Arc<Subject>,
    pub target: Option<Target>,
    pub defines: Defines,
    id: String,
    /// How much of that the paths of its files start with, such as `300es/water.FOG-1`.
    stem_length: usize,
}

impl Variant {
    /// Unique in the manifest, such as `300es/water.FOG-1.frag`.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// From the folder of results.
    pub fn file(&self, stage: Stage, form: Emit) -> String {
        let ending = self.other_language(form).map_or_else(|| ending(form), |target| format!(".{}", target.suffix()));
        [&self.id[..self.stem_length], ".", stage.suffix(), &ending].concat()
    }

    /// As the index spells it.
    pub fn name_of(&self, form: Emit) -> &'static str {
        self.other_language(form).map_or_else(|| choices::name_of(form), Target::language)
    }

    /// The target, if `form` is the shader's text and that is no GLSL.
    fn other_language(&self, form: Emit) -> Option<Target> {
        self.target.filter(|target| form == Emit::Glsl && !target.is_glsl())
    }

    pub fn settings(&self) -> Settings {
        let mut settings = self.subject.settings.clone();
        settings.options.target = self.target;
        for (name, value) in self.defines.iter().map(|define| &**define) {
            match value {
                Some(value) => settings.options.define(name, value),
                None => settings.options.undefine(name),
            };
        }
        settings
    }

    /// The files that it may write.
    pub fn files(&self) -> impl Iterator<Item = (String, Emit)> {
        let Subject { stages, settings, .. } = &*self.subject;
        stages
            .iter()
            .flat_map(move |&stage| settings.options.emit.iter().map(move |&form| (self.file(stage, form), form)))
    }
}

/// What the file of a form has after the stage.
fn ending(form: Emit) -> String {
    let format = match form {
        Emit::Glsl => return String::new(),
        Emit::Spirv => return ".spv".to_owned(),
        Emit::HostC => return ".h".to_owned(),
        Emit::HostRust => return ".rs".to_owned(),
        Emit::HostJs => return ".js".to_owned(),
        Emit::Reflect | Emit::Stats | Emit::Ast => ".json",
        Emit::Top | Emit::Bottom => ".ll",
        Emit::Preprocessed => ".glsl",
        _ => "",
    };
    format!(".{}{format}", choices::name_of(form))
}

fn stage_in_name(path: &Path) -> Option<Stage> {
    Stage::from_path(if has_suffix(path, "spv") { Path::new(path.file_stem()?) } else { path })
}

/// Before and from its suffixes, such as `.frag.glsl`.
fn split_name(name: &str) -> (&str, &str) {
    let strip = |stem, is_suffix: &dyn Fn(&str) -> bool| {
        str::rsplit_once(stem, '.').filter(|(_, suffix)| is_suffix(suffix)).map_or(stem, |(rest, _)| rest)
    };
    let stem = strip(name, &|suffix| ["glsl", "spv"].iter().any(|known| suffix.eq_ignore_ascii_case(known)));
    name.split_at(strip(stem, &|suffix| Stage::from_suffix(suffix).is_some()).len())
}

/// In the order in which the entries are written. Paths in the manifest are relative to `base`.
pub fn expand(manifest: &Manifest, base: &Path, arguments: &Batch) -> Result<Vec<Variant>, Mistake> {
    let all = &manifest.all;
    let own_keys = [all.name.as_ref().map(Spanned::span), all.file.as_ref().map(Spanned::span)];
    if let Some(bytes) = own_keys.into_iter().flatten().chain(all.files.as_ref().map(Spanned::span)).next() {
        return Err(Mistake { bytes, message: "this belongs in a [[shader]] or a [[program]], not in [all]".into() });
    }
    let shaders = manifest.shader.iter().map(|entry| (entry, false));
    let mut entries: Vec<_> = shaders.chain(manifest.program.iter().map(|entry| (entry, true))).collect();
    entries.sort_by_key(|(entry, _)| entry.span().start);
    if entries.is_empty() {
        return Err(Mistake { bytes: 0..0, message: "the manifest has no [[shader]] and no [[program]]".into() });
    }

    let (mut variants, mut lines) = (Vec::new(), Lines::new());
    for (entry, is_program) in entries {
        let subject = Arc::new(subject(entry, is_program, all, base, &mut lines, arguments)?);
        let targets = match entry.get_ref().targets.as_ref().or(all.targets.as_ref()) {
            Some(names) => items(names)?.iter().map(target).collect::<Result<_, _>>()?,
            None => vec![subject.settings.options.target],
        };
        let factors = defines::factors(all, entry.get_ref())?;
        let count = factors.iter().map(Vec::len).fold(targets.len(), usize::saturating_mul);
        if count > MAX_VARIANTS - variants.len() {
            return Err(Mistake::at(
                entry,
                format!("this takes the manifest past the limit of {MAX_VARIANTS} variants"),
            ));
        }
        let (name, suffixes) = split_name(&subject.name);
        let folders: Vec<String> =
            targets.iter().map(|it| it.map(|target| format!("{target}/")).unwrap_or_default()).collect();
        for defines in defines::product(&factors) {
            let label = defines::label(&defines);
            for (&target, folder) in targets.iter().zip(&folders) {
                let id = [folder, name, &label, suffixes].concat();
                let (subject, defines, stem_length) = (subject.clone(), defines.clone(), id.len() - suffixes.len());
                variants.push(Variant { subject, target, defines, id, stem_length });
            }
        }
    }
    check_names(&variants)?;
    Ok(variants)
}

/// Each line of `options` that has been parsed. That is slow, and many entries have the same.
type Lines = HashMap<String, Compile>;

fn target(name: &Spanned<String>) -> Result<Option<Target>, Mistake> {
    name.get_ref().parse().map(Some).map_err(|error| Mistake::at(name, error))
}

fn form(name: &Spanned<String>) -> Result<Emit, Mistake> {
    FORMS.iter().find(|choice| choice.0 == name.get_ref()).map(|choice| choice.1).ok_or_else(|| {
        let known: Vec<String> = FORMS.iter().map(|choice| format!("`{}`", choice.0)).collect();
        Mistake::at(name, format!("unknown variant `{name}`, expected one of {}", known.join(", ")))
    })
}

fn subject(
    entry: &Spanned<Entry>,
    is_program: bool,
    all: &Entry,
    base: &Path,
    lines: &mut Lines,
    arguments: &Batch,
) -> Result<Subject, Mistake> {
    let own = entry.get_ref();
    let files = match (&own.file, &own.files) {
        (Some(file), None) => std::slice::from_ref(file),
        (None, Some(files)) => items(files)?,
        _ => return Err(Mistake::at(entry, "an entry has either `file` or `files`")),
    };
    let mut settings = Settings::default();
    for layer in [all, own] {
        settings.folders.extend(layer.include.iter().map(|folder| base.join(folder)));
        if let Some(forms) = &layer.emit {
            settings.options.emit = items(forms)?.iter().map(form).collect::<Result<_, _>>()?;
        }
        if let Some(line) = &layer.options {
            let compile = match lines.entry(line.get_ref().clone()) {
                hash_map::Entry::Occupied(known) => known.into_mut(),
                hash_map::Entry::Vacant(new) => {
                    new.insert(Compile::parse_line(line.get_ref()).map_err(|reason| Mistake::at(line, reason))?)
                }
            };
            compile.apply(&mut settings, base).map_err(|error| Mistake::at(line, error))?;
        }
    }
    arguments.compile.apply(&mut settings, Path::new("")).map_err(|error| Mistake::at(entry, error))?;

    let mut inputs = Vec::new();
    for file in files {
        let path = base.join(file.get_ref());
        std::fs::metadata(&path)
            .map_err(|cause| Mistake::at(file, format!("cannot read {}: {cause}", path.display())))?;
        let stage = |path: &Path| settings.stage.or(stage_in_name(path));
        if stage(&path).is_none() && !has_suffix(&path, "spv") {
            return Err(Mistake::at(file, "this name gives no stage; put --stage in `options`"));
        }
        if !is_program && stage(&path) != stage(files[0].get_ref()) {
            return Err(Mistake::at(file, "the files of a [[shader]] have one stage; several make a [[program]]"));
        }
        inputs.push(path);
    }

    let first = files[0].get_ref();
    let name = match &own.name {
        Some(name) if is_within_folder(Path::new(name.get_ref())) => with_slashes(Path::new(name.get_ref())),
        Some(name) => return Err(Mistake::at(name, "a name is a relative path with no `..`")),
        None if is_within_folder(first) => with_slashes(first),
        None => first.file_name().unwrap_or_default().to_string_lossy().into_owned(),
    };
    let name = if is_program && own.name.is_none() { split_name(&name).0.to_owned() } else { name };
    let digest = xxh3_128(format!("{inputs:?} {settings:?}").as_bytes());
    let named: Option<Vec<Stage>> = inputs.iter().map(|path| settings.stage.or(stage_in_name(path))).collect();
    let stages = Stage::all().filter(|stage| named.as_ref().is_none_or(|named| named.contains(stage))).collect();
    Ok(Subject { name, inputs, settings, digest, stages, place: entry.span() })
}

pub fn is_within_folder(path: &Path) -> bool {
    path.file_name().is_some() && path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

fn with_slashes(path: &Path) -> String {
    path.iter().filter(|&part| part != ".").map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// No result may land on another, even where case does not tell names apart.
fn check_names(variants: &[Variant]) -> Result<(), Mistake> {
    let mut writers = FxHashMap::with_capacity_and_hasher(variants.len(), Default::default());
    let mut ids = FxHashSet::with_capacity_and_hasher(variants.len(), Default::default());
    for (index, variant) in variants.iter().enumerate() {
        let mistake = |message| Err(Mistake { bytes: variant.subject.place.clone(), message });
        for (file, _) in variant.files() {
            if let Some(other) = writers.insert(file.to_lowercase(), index).filter(|&other| other != index) {
                let is_own = Arc::ptr_eq(&variants[other].subject, &variant.subject);
                let advice = if is_own { "it lists a variant twice" } else { "give this entry another `name`" };
                return mistake(format!("two variants would be written to {file}: {advice}"));
            }
        }
        if !ids.insert(variant.id()) {
            return mistake(format!("an earlier entry has the name `{}`", variant.subject.name));
        }
    }
    Ok(())
}
