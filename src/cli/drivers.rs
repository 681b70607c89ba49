//! What `verify` and `campaign` share: finding shaders, and the processes that run them.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use clap::value_parser;
use lunargoo::{Options, Stage};
use lunargoo_verify::{Driver, Settings, Verifier};

use super::choices::one_of;
use super::{Status, UsageError, say, search};

/// Each with another for a second opinion.
const DRIVERS: &[(&str, [Driver; 2])] = &[
    ("default", [Driver::Default, Driver::Softpipe]),
    ("llvmpipe", [Driver::Llvmpipe, Driver::Softpipe]),
    ("softpipe", [Driver::Softpipe, Driver::Llvmpipe]),
];

#[derive(Debug, clap::Args)]
pub struct Running {
    /// How many shaders to work on at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    pub jobs: Option<u16>,
    /// How many sets of inputs to try
    #[arg(long, value_name = "N", default_value_t = Settings::default().trials)]
    #[arg(value_parser = value_parser!(u32).range(1..=4096))]
    trials: u32,
    /// How long the driver may take over one shader
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    timeout: Duration,
    /// The machine's own driver, or one of Mesa's two that need no GPU
    #[arg(long, value_name = "NAME", default_value = "default", value_parser = one_of(DRIVERS))]
    driver: [Driver; 2],
}

impl Running {
    /// For translations with `options`.
    pub fn settings(&self, options: &Options) -> Settings {
        let (fixed, promise) = (options.constants().to_owned(), options.float.into());
        let (tolerance, ranges) = (options.tolerance, options.ranges().to_owned());
        Settings { trials: self.trials, fixed, promise, tolerance, ranges, ..Settings::default() }
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("it must be a number above 0")
}

/// For each thread, the driver that was asked for and another for a second opinion.
pub struct Drivers<'a> {
    start: Box<dyn Fn() -> [Verifier; 2] + Sync + 'a>,
    idle: Mutex<Vec<[Verifier; 2]>>,
    lack: OnceLock<String>,
}

impl<'a> Drivers<'a> {
    pub fn new(arguments: &'a Running, adapt: impl Fn(Verifier) -> Verifier + Sync + 'a) -> Result<Self, UsageError> {
        let program = std::env::current_exe();
        let program = program.map_err(|cause| UsageError(format!("cannot find this program: {cause}")))?;
        let start = move |kind| adapt(Verifier::new(&program, &["verify", "--serve"], kind, arguments.timeout));
        Ok(Self {
            start: Box::new(move || arguments.driver.map(&start)),
            idle: Mutex::default(),
            lack: OnceLock::new(),
        })
    }

    /// `None` once it is known that there is no driver.
    pub fn lend<T>(&self, work: impl FnOnce(&mut [Verifier; 2]) -> T) -> Option<T> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        self.lack.get().is_none().then(|| {
            let mut verifiers = idle().pop().unwrap_or_else(&self.start);
            let result = work(&mut verifiers);
            idle().push(verifiers);
            result
        })
    }

    pub fn note_lack(&self, reason: &str) {
        _ = self.lack.set(reason.to_owned());
    }

    /// Says so, once, if there was no driver.
    pub fn report_lack(&self) -> Option<Status> {
        self.lack.get().map(|reason| say(&format!("error: could not judge: {reason}"))).map(|()| Status::Unjudged)
    }
}

/// The files among `roots`, and the shaders under the folders. Each has its path from the folder that it was found in.
pub fn find_shaders(roots: &[PathBuf]) -> Result<Vec<(PathBuf, PathBuf)>, UsageError> {
    find_files(roots, |path| Stage::from_path(path).is_some())
}

/// As [`find_shaders`], where `is_shader` says which files under a folder count.
pub fn find_files(roots: &[PathBuf], is_shader: fn(&Path) -> bool) -> Result<Vec<(PathBuf, PathBuf)>, UsageError> {
    let mut found = Vec::new();
    for root in roots {
        if root.is_dir() {
            found.extend(search::files_under(root, None)?.into_iter().filter(|file| is_shader(&file.0)));
        } else {
            found.push((root.clone(), root.file_name().unwrap_or_default().into()));
        }
    }
    if found.is_empty() && !roots.is_empty() {
        Err(UsageError("found no shaders under the paths given".into()))
    } else {
        Ok(found)
    }
}
