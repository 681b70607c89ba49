//! `lunargoo verify`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use clap::{ValueEnum, value_parser};
use lunargoo::{Compiler, Emit, Source, Stage};
use lunargoo_verify::{Doubt, Driver, Report, Request, Settings, Unit, Verdict, Verifier};
use walkdir::WalkDir;

use super::arguments::Compile;
use super::{Status, UsageError, files, parallel, render, say};

const STATUSES: &str = "\
Exit status: 0 all are the same, 1 one is different or was refused, 2 wrong usage or a
file error, 3 none is different but one could not be judged, 101 a fault in lunargoo.";

#[derive(Debug, clap::Args)]
#[command(after_help = STATUSES)]
pub struct Verify {
    /// Files make one shader or program; each shader under a folder stands on its own
    #[arg(value_name = "FILE", required_unless_present = "serve")]
    files: Vec<PathBuf>,
    /// Compare with this file, or with the files of the same names in this folder, and translate nothing
    #[arg(long, value_name = "OTHER")]
    against: Vec<PathBuf>,
    /// Take each file on its own; with --link, each set of files whose names differ only in their stage
    #[arg(short = 't', long)]
    each: bool,
    /// How many shaders to verify at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    jobs: Option<u16>,
    /// The seed of the first trial's inputs; each further trial has the next
    #[arg(long, value_name = "N", default_value_t = Settings::default().seed)]
    seed: u64,
    /// How many sets of inputs to try
    #[arg(long, value_name = "N", default_value_t = Settings::default().trials, value_parser = value_parser!(u32).range(1..=4096))]
    trials: u32,
    /// How long the driver may take over one shader
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    timeout: Duration,
    /// Write what each side of a fragment shader drew, and their difference, to this folder as PNG
    #[arg(long, value_name = "DIR")]
    pictures: Option<PathBuf>,
    /// The machine's own driver, or one of Mesa's two that need no GPU
    #[arg(long, value_name = "NAME", default_value = "default")]
    driver: Choice,
    /// Be the child process that holds the driver
    #[arg(long, hide = true, exclusive = true)]
    serve: bool,
    #[command(flatten)]
    compile: Compile,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Choice {
    Default,
    Llvmpipe,
    Softpipe,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("it must be a number above 0")
}

/// One shader or program.
#[derive(Default)]
struct Job {
    /// Each with its path from the folder that it was found in.
    files: Vec<(PathBuf, PathBuf)>,
    against: Vec<PathBuf>,
}

/// A line of the result, with the lines under it.
struct Finding {
    status: Status,
    /// What it is counted as.
    kind: &'static str,
    text: String,
    diagnostics: Vec<String>,
}

/// The driver, and a second opinion on it.
struct Drivers([Verifier; 2]);

pub fn run(arguments: &Verify) -> Result<Status, UsageError> {
    if arguments.serve {
        lunargoo_verify::serve();
    }
    let mut options = arguments.compile.settings()?.options;
    if options.emit != [Emit::Glsl] {
        return Err(UsageError("verify runs GLSL, so it takes no --emit, -a or -i".into()));
    }
    options.emit = vec![Emit::Glsl];
    let (jobs, compiler) = (find_jobs(arguments, options.link)?, Compiler::new(options));
    let program = std::env::current_exe().map_err(|cause| UsageError(format!("cannot find this program: {cause}")))?;
    let driver = match arguments.driver {
        Choice::Default => Driver::Default,
        Choice::Llvmpipe => Driver::Llvmpipe,
        Choice::Softpipe => Driver::Softpipe,
    };
    let (idle, no_driver) = (Mutex::new(Vec::new()), std::sync::OnceLock::new());
    let idle = || idle.lock().unwrap_or_else(PoisonError::into_inner);
    let work = |job: &Job| {
        if no_driver.get().is_some() {
            return Ok(Vec::new());
        }
        let mut drivers = idle().pop().unwrap_or_else(|| {
            let first = Verifier::new(&program, &["verify", "--serve"], driver, arguments.timeout);
            let second = first.with_driver(Driver::Softpipe);
            Drivers([first, second])
        });
        let findings = verify(arguments, &compiler, job, &mut drivers, &no_driver);
        idle().push(drivers);
        findings
    };
    let (mut statuses, mut counts) = (Vec::new(), BTreeMap::<&str, usize>::new());
    let finish = |_: &Job, findings: Result<Vec<Finding>, UsageError>| {
        let shown = findings.and_then(|findings| {
            findings.iter().try_for_each(|finding| {
                statuses.push(finding.status);
                *counts.entry(finding.kind).or_default() += 1;
                finding.diagnostics.iter().for_each(|diagnostic| say(diagnostic));
                files::print(&finding.text)
            })
        });
        if let Err(error) = shown {
            say(&format!("error: {error}"));
            statuses.push(Status::Usage);
        }
    };
    parallel::each(&jobs, arguments.jobs.or((jobs.len() == 1).then_some(1)), jobs.len() > 1, work, finish)?;
    if let Some(reason) = no_driver.get() {
        say(&format!("error: could not judge: {reason}"));
        statuses.push(Status::Unjudged);
    } else if statuses.len() > 1 {
        let count = |kind| format!("{} {kind}", counts.get(kind).unwrap_or(&0));
        files::print(["same", "different", "not judged", "refused"].map(count).join(", ") + "\n")?;
    }
    // A difference must not hide behind a doubt.
    let failure = statuses.iter().copied().filter(|&status| status != Status::Unjudged && status != Status::Done).max();
    Ok(failure.or(statuses.into_iter().max()).unwrap_or(Status::Done))
}

fn find_jobs(arguments: &Verify, links: bool) -> Result<Vec<Job>, UsageError> {
    let is_one = !arguments.each && arguments.files.iter().all(|path| !path.is_dir());
    let mut jobs: BTreeMap<PathBuf, Job> = BTreeMap::new();
    let mut add = |path: &Path, relative: &Path| {
        let without_stage = || {
            if path.extension().is_some_and(|last| last == "glsl") { path.with_extension("") } else { path.into() }
                .with_extension("")
        };
        let key = if is_one {
            PathBuf::new()
        } else if links {
            without_stage()
        } else {
            path.to_owned()
        };
        jobs.entry(key).or_default().files.push((path.to_owned(), relative.to_owned()));
    };
    for root in &arguments.files {
        if !root.is_dir() {
            add(root, Path::new(root.file_name().unwrap_or_default()));
            continue;
        }
        for entry in WalkDir::new(root).follow_links(true).sort_by_file_name() {
            let entry = match entry {
                Err(error) if error.loop_ancestor().is_some() => continue,
                entry => entry.map_err(|error| files::failure("read", error.path().unwrap_or(root), &error))?,
            };
            if entry.file_type().is_file() && Stage::from_path(entry.path()).is_some() {
                add(entry.path(), entry.path().strip_prefix(root).unwrap_or(entry.path()));
            }
        }
    }
    let mut jobs: Vec<Job> = jobs.into_values().collect();
    match (&arguments.against[..], &mut jobs[..]) {
        (_, []) => return Err(UsageError("found no shaders under the paths given".into())),
        ([], _) => {}
        ([folder], jobs) if folder.is_dir() => {
            jobs.iter_mut().for_each(|job| job.against = job.files.iter().map(|file| folder.join(&file.1)).collect());
        }
        (files, [job]) => job.against = files.to_owned(),
        _ => return Err(UsageError("for several shaders, --against takes one folder".into())),
    }
    Ok(jobs)
}

fn verify(
    arguments: &Verify,
    compiler: &Compiler,
    job: &Job,
    drivers: &mut Drivers,
    no_driver: &std::sync::OnceLock<String>,
) -> Result<Vec<Finding>, UsageError> {
    let (options, stage) = (compiler.options(), arguments.compile.stage);
    let sources: Vec<Source> = job.files.iter().map(|file| files::read(&file.0, stage)).collect::<Result<_, _>>()?;
    let names = |stages: &[Stage]| {
        let files = job.files.iter().zip(&sources).filter(|(_, source)| stages.contains(&source.stage()));
        files.map(|(file, _)| file.0.display().to_string()).collect::<Vec<_>>().join(" + ")
    };
    let mut stages: Vec<Stage> = sources.iter().map(Source::stage).collect();
    stages.sort();
    stages.dedup();
    let other = if job.against.is_empty() {
        match compiler.compile(&sources) {
            Ok(translation) => Unit::all_of(&translation),
            Err(error) => {
                let (text, diagnostics) =
                    (format!("{}: refused\n", names(&stages)), error.diagnostics().iter().map(render));
                return Ok(vec![Finding {
                    status: Status::of(&error),
                    kind: "refused",
                    text,
                    diagnostics: diagnostics.collect(),
                }]);
            }
        }
    } else {
        // The other's name need not give a stage where there is only one that it can have.
        let read = |path: &PathBuf| {
            files::read(path, stage.or(Stage::from_path(path)).or((stages.len() == 1).then(|| stages[0])))
        };
        job.against.iter().map(|path| Ok(Unit::prepared(&read(path)?, options))).collect::<Result<_, _>>()?
    };
    if let Some(stage) = stages
        .iter()
        .copied()
        .chain(other.iter().map(Unit::stage))
        .find(|stage| !stages.contains(stage) || other.iter().all(|unit| unit.stage() != *stage))
    {
        return Err(UsageError(format!("only one side of {} has a .{} shader", names(&stages), stage.suffix())));
    }
    let original: Vec<Unit> = sources.iter().map(|source| Unit::prepared(source, options)).collect();

    // Linking may change what passes between stages, so they can then be judged only together.
    let pipeline: Vec<Stage> = stages.iter().copied().filter(|&stage| stage != Stage::Compute).collect();
    let is_linked = |stage: &Stage| options.link && pipeline.len() > 1 && pipeline.contains(stage);
    let alone = stages.iter().filter(|stage| !is_linked(stage)).map(|&stage| vec![stage]);
    let mut findings = Vec::new();
    for part in alone.chain((pipeline.len() > 1).then(|| pipeline.clone())) {
        let [original, other] = [&original, &other]
            .map(|units| units.iter().filter(|unit| part.contains(&unit.stage())).cloned().collect());
        let (seed, trials, wants_pictures) = (arguments.seed, arguments.trials, arguments.pictures.is_some());
        let settings =
            Settings { seed, trials, wants_pictures, fixed: options.constants().to_owned(), is_exact: false };
        let Report { verdict, notes, pictures } = drivers.compare(&Request { original, other, settings });
        let (status, kind) = match &verdict {
            Verdict::Same => (Status::Done, "same"),
            Verdict::Different(_) => (Status::Refused, "different"),
            Verdict::Unjudged(Doubt::NoDriver, reason) => {
                _ = no_driver.set(reason.clone());
                break;
            }
            Verdict::Unjudged(..) => (Status::Unjudged, "not judged"),
        };
        let mut text = format!("{}: {verdict}\n", names(&part));
        notes.iter().for_each(|note| text += &format!("  {note}\n"));
        if let Some((folder, pictures)) = arguments.pictures.as_ref().zip(pictures) {
            let fragment = job.files.iter().zip(&sources).find(|(_, source)| source.stage() == Stage::Fragment);
            let name = folder.join(&fragment.expect("only that stage draws").0.1);
            let stem = format!("{}{}", name.display(), if part.len() > 1 { ".program" } else { "" });
            for (side, picture) in ["original", "other", "difference"].into_iter().zip(pictures) {
                files::write(Path::new(&format!("{stem}.{side}.png")), picture.to_png())?;
            }
        }
        findings.push(Finding { status, kind, text, diagnostics: Vec::new() });
    }
    Ok(findings)
}

impl Drivers {
    fn compare(&mut self, request: &Request) -> Report {
        let Self([first, second]) = self;
        let mut report = first.compare(request);
        if matches!(report.verdict, Verdict::Different(_))
            && first.renderer().is_some_and(|name| name.starts_with("llvmpipe"))
            && second.compare(request).verdict == Verdict::Same
        {
            report.notes.push("Mesa's softpipe finds them the same, so the fault may be llvmpipe's".to_owned());
        }
        report
    }
}
