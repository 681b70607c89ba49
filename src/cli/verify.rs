//! `lunargoo verify`

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use lunargoo::{Compiler, Emit, Source, Stage};
use lunargoo_verify::{Doubt, Picture, Report, Request, Settings, Sides, Verdict, Verifier, VulkanSides};

use super::drivers::{self, Drivers, Running};
use super::input::has_suffix;
use super::messages::has_colour;
use super::plan::Plan;
use super::settings::Compile;
use super::{Status, UsageError, files, parallel, say};

const STATUSES: &str = "\
Exit status: 0 all are the same, 1 one is different or was refused, 2 wrong usage or a
file error, 3 none is different but one could not be judged, 101 a fault in lunargoo.";

/// What a finding is counted as.
const KINDS: [&str; 4] = ["same", "different", "not judged", "refused"];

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
    /// The seed of the first trial's inputs; each further trial has the next
    #[arg(long, value_name = "N", default_value_t = Settings::default().seed)]
    seed: u64,
    /// Write what each side of a fragment shader drew, and their difference, to this folder as PNG
    #[arg(long, value_name = "DIR")]
    pictures: Option<PathBuf>,
    #[command(flatten)]
    running: Running,
    /// Be the child process that holds the driver
    #[arg(long, hide = true, exclusive = true)]
    serve: bool,
    #[command(flatten)]
    compile: Compile,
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
    /// One of [`KINDS`].
    kind: &'static str,
    text: String,
    diagnostics: Vec<String>,
}

pub fn run(arguments: &Verify) -> Result<Status, UsageError> {
    if arguments.serve {
        lunargoo_verify::serve();
    }
    let options = arguments.compile.options_to_compare()?;
    if options.emit.iter().any(|form| !matches!(form, Emit::Glsl | Emit::Spirv)) {
        return Err(UsageError("verify runs GLSL and SPIR-V, so it takes no other --emit, and no -E, -a or -i".into()));
    }
    let (jobs, compiler) = (find_jobs(arguments, options.link)?, Compiler::new(options));
    check_files(&jobs, arguments)?;
    let drivers = Drivers::new(&arguments.running, |verifier| verifier)?;
    let work = |job: &Job| {
        let findings = drivers.lend(|verifiers| Task::new(arguments, &compiler, job)?.verify(&drivers, verifiers));
        findings.unwrap_or(Ok(Vec::new()))
    };
    let (mut statuses, mut counts) = (Vec::new(), BTreeMap::<&str, usize>::new());
    let finish = |_: &Job, findings: Result<Vec<Finding>, UsageError>| {
        let show = |finding: &Finding| {
            statuses.push(finding.status);
            *counts.entry(finding.kind).or_default() += 1;
            finding.diagnostics.iter().for_each(|diagnostic| say(diagnostic));
            files::print(&finding.text)
        };
        if let Err(error) = findings.and_then(|findings| findings.iter().try_for_each(show)) {
            statuses.push(Status::after_showing(error));
        }
    };
    parallel::each(&jobs, arguments.running.jobs.or((jobs.len() == 1).then_some(1)), jobs.len() > 1, work, finish)?;
    if let Some(status) = drivers.report_lack() {
        statuses.push(status);
    } else if statuses.len() > 1 {
        files::print(KINDS.map(|kind| format!("{} {kind}", counts.get(kind).unwrap_or(&0))).join(", ") + "\n")?;
    }
    // A difference must not hide behind a doubt.
    let failure = statuses.iter().copied().filter(|&status| status != Status::Unjudged && status != Status::Done).max();
    Ok(failure.or(statuses.into_iter().max()).unwrap_or(Status::Done))
}

fn check_files(jobs: &[Job], arguments: &Verify) -> Result<(), UsageError> {
    let Some(folder) = &arguments.pictures else { return Ok(()) };
    let (mut plan, settings) = (Plan::default(), arguments.compile.settings()?);
    for (_, relative) in jobs.iter().flat_map(|job| &job.files) {
        let pictures = [false, true].into_iter().flat_map(|is_program| picture_paths(folder, relative, is_program));
        pictures.for_each(|path| plan.may_write(&path));
    }
    let inputs = jobs.iter().flat_map(|job| job.files.iter().map(|file| &file.0).chain(&job.against));
    plan.read_shaders(&inputs.cloned().collect::<Vec<_>>(), &settings)
}

fn picture_paths(folder: &Path, shader: &Path, is_program: bool) -> [PathBuf; 3] {
    let stem = format!("{}{}", folder.join(shader).display(), if is_program { ".program" } else { "" });
    ["original", "other", "difference"].map(|side| format!("{stem}.{side}.png").into())
}

fn is_shader(path: &Path) -> bool {
    Stage::from_path(path).is_some() || has_suffix(path, "spv")
}

fn without_spv(path: &Path) -> PathBuf {
    if has_suffix(path, "spv") { path.with_extension("") } else { path.to_owned() }
}

fn find_jobs(arguments: &Verify, links: bool) -> Result<Vec<Job>, UsageError> {
    let is_one = !arguments.each && arguments.files.iter().all(|path| !path.is_dir());
    let mut jobs: BTreeMap<PathBuf, Job> = BTreeMap::new();
    for (path, relative) in drivers::find_files(&arguments.files, is_shader)? {
        let key = match (is_one, links) {
            (true, _) => PathBuf::new(),
            (_, true) if Stage::from_path(without_spv(&path)) == Some(Stage::Compute) => path.clone(),
            (_, true) if has_suffix(&path, "glsl") || has_suffix(&path, "spv") => {
                path.with_extension("").with_extension("")
            }
            (_, true) => path.with_extension(""),
            _ => path.clone(),
        };
        let files = &mut jobs.entry(key).or_default().files;
        files.extend(files.iter().all(|known| known.0 != path).then_some((path, relative)));
    }
    let mut jobs: Vec<Job> = jobs.into_values().collect();
    match (&arguments.against[..], &mut jobs[..]) {
        ([], _) => {}
        ([folder], jobs) if folder.is_dir() => {
            jobs.iter_mut().for_each(|job| job.against = job.files.iter().map(|file| folder.join(&file.1)).collect());
        }
        (files, [job]) => job.against = files.to_owned(),
        _ => return Err(UsageError("for several shaders, --against takes one folder".into())),
    }
    Ok(jobs)
}

/// A job whose files have been read.
struct Task<'t> {
    arguments: &'t Verify,
    compiler: &'t Compiler,
    job: &'t Job,
    sources: Vec<Source>,
    /// In pipeline order.
    stages: Vec<Stage>,
}

impl<'t> Task<'t> {
    fn new(arguments: &'t Verify, compiler: &'t Compiler, job: &'t Job) -> Result<Self, UsageError> {
        let entry = compiler.options().entry.as_deref();
        let sources = job.files.iter().map(|file| files::read_entry(&file.0, arguments.compile.stage, entry));
        let sources: Vec<Source> = sources.collect::<Result<_, _>>()?;
        let stages = BTreeSet::from_iter(sources.iter().map(Source::stage)).into_iter().collect();
        Ok(Self { arguments, compiler, job, sources, stages })
    }

    fn names(&self, stages: &[Stage]) -> String {
        let sources = self.sources.iter().filter(|source| stages.contains(&source.stage()));
        sources.map(Source::name).collect::<Vec<_>>().join(" + ")
    }

    fn against(&self) -> Result<Vec<Source>, UsageError> {
        // The other's name need not give a stage where there is only one that it can have.
        let only = (self.stages.len() == 1).then(|| self.stages[0]);
        let read = |path: &PathBuf| files::read(path, self.arguments.compile.stage.or(Stage::from_path(path)).or(only));
        let sources: Vec<Source> = self.job.against.iter().map(read).collect::<Result<_, _>>()?;
        if sources.is_empty() || BTreeSet::from_iter(sources.iter().map(Source::stage)).iter().eq(&self.stages) {
            Ok(sources)
        } else {
            Err(UsageError(format!("--against must give the same stages as {}", self.names(&self.stages))))
        }
    }

    /// Linking may change what passes between stages, so they can then be judged only together.
    fn parts(&self) -> Vec<Vec<Stage>> {
        let others = self.stages.iter().copied().filter(|&stage| stage != Stage::Compute);
        let (rays, graphics): (Vec<Stage>, Vec<Stage>) = others.partition(|stage| stage.inner().is_ray_tracing());
        let is_linked = |stage: &Stage| self.compiler.options().link && graphics.len() > 1 && graphics.contains(stage);
        let alone = Vec::from_iter(self.stages.iter().filter(|stage| !is_linked(stage)).map(|&stage| vec![stage]));
        alone.into_iter().chain([graphics, rays].into_iter().filter(|pipeline| pipeline.len() > 1)).collect()
    }

    fn refusal(&self, error: &lunargoo::Error) -> Vec<Finding> {
        let text = format!("{}: refused\n", self.names(&self.stages));
        let diagnostics = error.diagnostics().iter().map(|found| found.render(has_colour())).collect();
        vec![Finding { status: Status::of(error), kind: "refused", text, diagnostics }]
    }

    fn on_opengl(&self, verifiers: &mut [Verifier; 2], sides: &Sides, part: &[Stage], settings: &Settings) -> Report {
        let mut report = match sides.request(part, settings) {
            Ok(request) if self.job.against.is_empty() => with_second_opinion(verifiers, &request),
            Ok(request) => verifiers[0].compare(&request),
            Err(reason) => Verdict::Unjudged(Doubt::Other, reason).into(),
        };
        report.notes.splice(..0, sides.note.clone());
        report
    }

    fn verify(&self, drivers: &Drivers<'_>, verifiers: &mut [Verifier; 2]) -> Result<Vec<Finding>, UsageError> {
        let (options, against) = (self.compiler.options(), self.against()?);
        let for_vulkan = match VulkanSides::new(self.compiler, &self.sources, &against).transpose() {
            Ok(sides) => sides,
            Err(error) => return Ok(self.refusal(&error)),
        };
        let (cell, mut as_glsl) = (OnceCell::new(), options.clone());
        as_glsl.emit = vec![Emit::Glsl];
        let for_opengl = || cell.get_or_init(|| Sides::new(&Compiler::new(as_glsl.clone()), &self.sources, &against));
        if for_vulkan.is_none() {
            if let Err(error) = for_opengl() {
                return Ok(self.refusal(error));
            }
            if options.emit.contains(&Emit::Spirv) {
                let names = self.names(&self.stages);
                return Err(UsageError(format!("{names} is run on OpenGL, as GLSL, so it takes no --emit spirv")));
            }
        }
        let (seed, wants_pictures) = (self.arguments.seed, self.arguments.pictures.is_some());
        let settings = Settings { seed, wants_pictures, ..self.arguments.running.settings(options) };
        let mut findings = Vec::new();
        let entries = for_vulkan.iter().filter(|_| self.arguments.compile.stage.is_none());
        let mut parts =
            Vec::from_iter(entries.flat_map(VulkanSides::entry_points).map(|entry| (self.stages.clone(), Some(entry))));
        if parts.is_empty() {
            parts.extend(self.parts().into_iter().map(|part| (part, None)));
        }
        for (part, entry) in parts {
            let on_vulkan = for_vulkan.as_ref().map(|sides| {
                let mut report = verifiers[0].compare_on_vulkan(match &entry {
                    Some((name, stage)) => sides.entry_request(name, *stage, &settings),
                    None => sides.request(&part, &settings),
                });
                report.notes.extend(sides.note.clone().filter(|_| entry.is_none()));
                report
            });
            let mut on_opengl = || Some(self.on_opengl(verifiers, for_opengl().as_ref().ok()?, &part, &settings));
            let Report { verdict, notes, pictures } = match on_vulkan {
                // A module that was asked for has no stand-in.
                Some(report) if options.emit.contains(&Emit::Spirv) || entry.is_some() => report,
                Some(report) => or_stand_in(report, on_opengl),
                None => on_opengl().expect("it has compiled"),
            };
            let (status, kind) = match &verdict {
                Verdict::Same => (Status::Done, "same"),
                Verdict::Different(_) => (Status::Refused, "different"),
                // Other shaders may be OpenGL's.
                Verdict::Unjudged(Doubt::NoDriver, reason) if for_vulkan.is_none() => {
                    drivers.note_lack(reason);
                    break;
                }
                Verdict::Unjudged(..) => (Status::Unjudged, "not judged"),
            };
            let notes: String = notes.iter().map(|note| format!("  {note}\n")).collect();
            pictures.map_or(Ok(()), |pictures| self.write_pictures(&pictures, part.len() > 1))?;
            let entry = entry.map_or(String::new(), |(name, _)| format!(", entry point `{}`", name.escape_debug()));
            let text = format!("{}{entry}: {verdict}\n{notes}", self.names(&part));
            findings.push(Finding { status, kind, text, diagnostics: Vec::new() });
        }
        Ok(findings)
    }

    fn write_pictures(&self, pictures: &[Picture; 3], is_program: bool) -> Result<(), UsageError> {
        let fragment = self.sources.iter().position(|source| source.stage() == Stage::Fragment);
        let Some((folder, fragment)) = self.arguments.pictures.as_ref().zip(fragment) else { return Ok(()) };
        let paths = picture_paths(folder, &self.job.files[fragment].1, is_program);
        paths.iter().zip(pictures).try_for_each(|(path, picture)| files::write(path, picture.to_png()))
    }
}

/// Where Vulkan cannot run the original, a verdict on stand-ins for OpenGL is better than none.
fn or_stand_in(on_vulkan: Report, on_opengl: impl FnOnce() -> Option<Report>) -> Report {
    let Verdict::Unjudged(Doubt::NoDriver | Doubt::Unfit, reason) = &on_vulkan.verdict else { return on_vulkan };
    match on_opengl().filter(|report| !matches!(report.verdict, Verdict::Unjudged(..))) {
        Some(mut report) => {
            report.notes.insert(0, format!("it was not run on Vulkan: {reason}"));
            report
        }
        None => on_vulkan,
    }
}

/// For a translation, which ought to be the same. Another file is more likely just to be different.
fn with_second_opinion([first, second]: &mut [Verifier; 2], request: &Request) -> Report {
    let mut report = first.compare(request);
    if matches!(report.verdict, Verdict::Different(_))
        && first.renderer().is_some_and(|name| name.starts_with("llvmpipe"))
        && second.compare(request).verdict == Verdict::Same
    {
        report.notes.push("Mesa's softpipe finds them the same, so the fault may be llvmpipe's".to_owned());
    }
    report
}
