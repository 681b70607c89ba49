//! The files that a stage was made from.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use lunargoo_driver::{Included, Options, Source, Stage};
use serde::{Deserialize, Serialize};

use crate::texts::Texts;

#[derive(Deserialize, Serialize)]
pub struct File {
    name: String,
    role: Role,
    text: String,
    pub bytes: u64,
    /// From the name in each `#include` that was reached, to the name of the file that it found.
    includes: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Role {
    Source,
    Module,
    Prelude,
    Included,
}

/// For the name of each file, what its `#include` lines found.
#[derive(Clone, Default)]
pub struct Inclusions(Arc<Mutex<BTreeMap<String, BTreeMap<String, Source>>>>);

impl Inclusions {
    /// Notes what is included under `options` from now on.
    pub fn watch(options: &mut Options) -> Self {
        let (inclusions, unwatched) = (Self::default(), options.clone());
        let noted = inclusions.clone();
        options.set_includer(move |include| {
            let found = unwatched.find_include(include.name, include.from, include.is_system, Stage::Vertex);
            // The compiler puts these words before the cause again.
            let start = format!("cannot include `{}`: ", include.name);
            let found = found.map_err(|message| io::Error::other(message.trim_start_matches(&start)))?;
            let included = Included::new(found.name(), found.bytes());
            let mut noted = noted.0.lock().unwrap_or_else(PoisonError::into_inner);
            noted.entry(include.from.to_owned()).or_default().insert(include.name.to_owned(), found);
            Ok(included)
        });
        inclusions
    }

    /// The units, the preludes, and all that those include.
    pub fn files(&self, units: &[&Source], preludes: &[Source], texts: &mut Texts) -> Vec<File> {
        let noted = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let role = |unit: &Source| if Source::is_spirv(unit.bytes()) { Role::Module } else { Role::Source };
        let mut reached = Vec::from_iter(units.iter().map(|&unit| (unit, role(unit))));
        reached.extend(preludes.iter().map(|prelude| (prelude, Role::Prelude)));
        let mut seen: HashSet<&str> = reached.iter().map(|(source, _)| source.name()).collect();
        let mut files = Vec::new();
        while let Some(&(source, role)) = reached.get(files.len()) {
            let mut includes = BTreeMap::new();
            for (written, found) in noted.get(source.name()).into_iter().flatten() {
                includes.insert(written.clone(), found.name().to_owned());
                reached.extend(seen.insert(found.name()).then_some((found, Role::Included)));
            }
            let (name, text) = (source.name().to_owned(), texts.add(source.text()));
            files.push(File { name, role, text, bytes: source.size() as u64, includes });
        }
        files
    }
}
