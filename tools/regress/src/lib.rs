//! The regression runner: compares what becomes of each test shader with its golden file.
//!
//! This crate is internal to lunargoo, and has no stable API.

mod golden;
mod report;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use lunargoo_driver::{Options, Source, Stage, decode, read_regular};
use lunargoo_report::Entry;
use rayon::prelude::*;
use walkdir::WalkDir;

pub use report::Report;
use report::Verdict;

const GOLDEN_SUFFIX: &str = ".out";
/// Starts the line on which a test names its own options.
const OPTIONS_COMMENT: &str = "// options:";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {verb} {}: {cause}", path.display())]
    File { verb: &'static str, path: PathBuf, cause: io::Error },
    #[error("found no test to run in {}", .0.display())]
    NoTests(PathBuf),
    #[error("{0}")]
    Write(String),
}

fn failed_to<'p>(verb: &'static str, path: &'p Path) -> impl FnOnce(io::Error) -> Error + 'p {
    move |cause| Error::File { verb, path: path.to_owned(), cause }
}

pub struct Suite<'a> {
    pub tests: &'a Path,
    pub results: &'a Path,
    /// Only names that contain it are looked at.
    pub filter: &'a str,
    /// Reads a line of command-line options.
    pub configure: &'a (dyn Fn(&str) -> Result<Options, String> + Sync),
    /// Replaces a file, whole or not at all.
    pub write: &'a (dyn Fn(&Path, &str) -> Result<(), String> + Sync),
    /// Whether to gather what [`Report::page`] shows.
    pub wants_page: bool,
}

/// What a run is to look at, by the names of the tests.
pub struct Survey {
    pub tests: BTreeSet<String>,
    /// Those that are gone, but whose golden files are still there.
    pub orphans: Vec<String>,
}

impl Suite<'_> {
    pub fn survey(&self) -> Result<Survey, Error> {
        let mut tests = self.names_in(self.tests)?;
        tests.retain(|name| Stage::from_path(name).is_some());
        let files = if self.results.exists() { self.names_in(self.results)? } else { BTreeSet::new() };
        let is_orphan = |name: &&str| {
            Stage::from_path(name).is_some()
                && !self.tests.join(name).is_file()
                && read_regular(&self.golden_path(name)).is_ok_and(|bytes| golden::is_one(&decode(&bytes)))
        };
        let orphans = files.iter().filter_map(|name| name.strip_suffix(GOLDEN_SUFFIX)).filter(is_orphan);
        Ok(Survey { tests, orphans: orphans.map(str::to_owned).collect() })
    }

    /// With `bless`, makes the golden files agree with what the compiler does now.
    pub fn run(&self, Survey { tests, orphans }: &Survey, bless: bool) -> Result<Report, Error> {
        if tests.is_empty() && (orphans.is_empty() || bless) {
            return Err(Error::NoTests(self.tests.to_owned()));
        }
        let results: Vec<_> = tests.par_iter().map(|name| self.run_one(name, bless)).collect::<Result<_, _>>()?;
        let mut report = Report::default();
        tests.iter().zip(results).for_each(|(name, (verdict, entry))| report.add(name, verdict, entry));
        for name in orphans {
            let path = self.golden_path(name);
            if bless {
                fs::remove_file(&path).map_err(failed_to("delete", &path))?;
            }
            let entry = self.wants_page.then(|| Entry::compile(name, &[], &Options::default()));
            report.add(name, if bless { Verdict::Removed } else { Verdict::Orphaned }, entry);
        }
        Ok(report)
    }

    /// Relative to `folder`, with `/` between their parts on every system.
    fn names_in(&self, folder: &Path) -> Result<BTreeSet<String>, Error> {
        let mut names = BTreeSet::new();
        for entry in WalkDir::new(folder) {
            let entry = entry.map_err(|error| {
                failed_to("read", folder)(error.into_io_error().unwrap_or(io::ErrorKind::Other.into()))
            })?;
            let parts =
                entry.path().strip_prefix(folder).unwrap_or(entry.path()).iter().map(|part| part.to_string_lossy());
            names.extend(
                Some(parts.collect::<Vec<_>>().join("/"))
                    .filter(|name| entry.path().is_file() && name.contains(self.filter)),
            );
        }
        Ok(names)
    }

    pub fn golden_path(&self, name: &str) -> PathBuf {
        self.results.join(format!("{name}{GOLDEN_SUFFIX}"))
    }

    /// A test, and the options that it names for itself.
    pub fn read(&self, name: &str) -> Result<(Source, String), Error> {
        let path = self.tests.join(name);
        let source = Source::new(
            name,
            Stage::from_path(name).expect("only shaders are tests"),
            fs::read(&path).map_err(failed_to("read", &path))?,
        );
        let written = source.text().lines().find_map(|line| line.trim_start().strip_prefix(OPTIONS_COMMENT));
        let written = written.unwrap_or("").trim().to_owned();
        Ok((source, written))
    }

    fn run_one(&self, name: &str, bless: bool) -> Result<(Verdict, Option<Entry>), Error> {
        let (source, written) = self.read(name)?;
        let options = (self.configure)(&written);
        let describe = || Entry::compile(name, std::slice::from_ref(&source), &options.clone().unwrap_or_default());
        let entry = self.wants_page.then(describe);
        match options.and_then(|options| golden::make(&source, name, &written, options)) {
            Ok(actual) => Ok((self.compare(name, actual, bless)?, entry)),
            Err(reason) => Ok((Verdict::Broken(reason), entry)),
        }
    }

    fn compare(&self, name: &str, actual: String, bless: bool) -> Result<Verdict, Error> {
        let golden_path = self.golden_path(name);
        let expected = match fs::read(&golden_path) {
            // A checkout on Windows may have changed the line ends.
            Ok(bytes) => Some(decode(&bytes)),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            Err(cause) => return Err(failed_to("read", &golden_path)(cause)),
        };
        Ok(match expected {
            Some(expected) if expected == actual => Verdict::Passed,
            _ if bless => (self.write)(&golden_path, &actual).map(|()| Verdict::Blessed).map_err(Error::Write)?,
            Some(expected) => Verdict::Differs { expected, actual },
            None => Verdict::Missing,
        })
    }
}
