//! `lunargoo campaign`

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use lunargoo::{Compiler, Emit, Level, Source};
use lunargoo_campaign::{Blame, Finding, Subject, Summary};

use super::drivers::{self, Drivers, Running};
use super::plan::Plan;
use super::settings::Compile;
use super::{Status, UsageError, files, parallel, search};

const STATUSES: &str = "\
Exit status: 0 no fault, other than of the driver, 1 a fault was found, 2 wrong usage or a
file error, 3 nothing could be judged.";

#[derive(Debug, clap::Args)]
#[command(after_help = STATUSES)]
pub struct Campaign {
    /// Shaders to mutate, or folders of them
    #[arg(value_name = "PATH", required_unless_present = "generated")]
    paths: Vec<PathBuf>,
    /// How many mutants to make of each of those
    #[arg(long, value_name = "N", default_value_t = 10)]
    mutants: u32,
    /// How many random shaders to generate
    #[arg(long, value_name = "N", default_value_t = 0)]
    generated: u32,
    /// How many mutants to make of each generated shader
    #[arg(long, value_name = "N", default_value_t = 0)]
    generated_mutants: u32,
    /// How many transformations each mutant has
    #[arg(long, value_name = "K", default_value_t = 20)]
    count: usize,
    /// The seed of the first generated shader, and of each shader's first mutant
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Write each shrunk fault to a folder in this one
    #[arg(long, value_name = "DIR")]
    faults: Option<PathBuf>,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    compile: Compile,
}

enum Job {
    /// With its path from the folder that it was found in.
    Given(PathBuf, PathBuf),
    Generated(u64),
}

#[derive(Default)]
struct Totals {
    given: usize,
    generated: usize,
    mutants: usize,
    unjudged: usize,
    faults: usize,
    driver_faults: usize,
}

pub fn run(arguments: &Campaign) -> Result<Status, UsageError> {
    let options = arguments.compile.options_to_compare()?;
    if options.emit != [Emit::Glsl] {
        return Err(UsageError("a campaign runs GLSL, so it takes no --emit, -E, -a or -i".into()));
    }
    if !options.preludes().is_empty() {
        return Err(UsageError("a mutant has its prelude in it, so join the two with -E before a campaign".into()));
    }
    if options.precompute || options.tolerance.is_some() {
        return Err(UsageError("a campaign takes no --precompute or --tolerance; `verify` checks those".into()));
    }
    // Mutants are printed in their source's own language, so that the compiler under test does all else.
    let mut plain = options.clone();
    (plain.level, plain.target, plain.obfuscate, plain.drop_unused, plain.link) =
        (Level::None, None, false, false, false);
    let settings = arguments.running.settings(&options);
    let (plain, compiler) = (Compiler::new(plain), Compiler::new(options));
    let optimise = |source: &Source| compiler.compile(std::slice::from_ref(source));
    let campaign = lunargoo_campaign::Campaign { plain: &plain, optimise: &optimise, settings, steps: arguments.count };

    let seeds = |count: u32| (0..count).map(|offset| arguments.seed.wrapping_add(offset.into()));
    let given = drivers::find_shaders(&arguments.paths)?.into_iter().map(|(path, relative)| Job::Given(path, relative));
    let jobs: Vec<Job> = given.chain(seeds(arguments.generated).map(Job::Generated)).collect();
    check_files(&jobs, arguments)?;
    // Mesa's own cache would fill with shaders that are never seen again. It compiles narrower vectors sooner.
    let cache = tempfile::tempdir().map_err(|cause| UsageError(format!("cannot make a temporary folder: {cause}")))?;
    let drivers = Drivers::new(&arguments.running, |verifier| {
        verifier.with_variable("MESA_SHADER_CACHE_DIR", cache.path()).with_variable("LP_NATIVE_VECTOR_WIDTH", "128")
    })?;
    let work = |job: &Job| {
        let (subject, mutants) = match job {
            Job::Given(path, _) => (Subject::given(files::read(path, arguments.compile.stage)?), arguments.mutants),
            Job::Generated(seed) => (Subject::generated(*seed), arguments.generated_mutants),
        };
        let summary = drivers.lend(|verifiers| campaign.run(&subject, seeds(mutants), verifiers));
        let lack =
            summary.as_ref().filter(|summary| summary.lacks_driver).and_then(|summary| summary.unjudged.as_ref());
        lack.inspect(|reason| drivers.note_lack(reason));
        Ok(summary.filter(|summary| !summary.lacks_driver).map(|summary| (subject.source, summary)))
    };
    let (mut totals, mut status) = (Totals::default(), Status::Done);
    let finish = |job: &Job, result: Result<Option<(Source, Summary)>, UsageError>| {
        let shown = |(source, summary)| report(job, &source, &summary, arguments.faults.as_deref(), &mut totals);
        if let Err(error) = result.and_then(|done| done.map_or(Ok(()), shown)) {
            status = Status::after_showing(error);
        }
    };
    parallel::each(&jobs, arguments.running.jobs, true, work, finish)?;
    if let Some(status) = drivers.report_lack() {
        return Ok(status);
    }
    let Totals { given, generated, mutants, unjudged, faults, driver_faults } = totals;
    files::print(format!(
        "{given} given shaders, {generated} generated shaders and {mutants} mutants were judged, and {unjudged} shaders \
         were not: {faults} faults, and {driver_faults} on which the drivers disagree\n"
    ))?;
    Ok(match status {
        Status::Done if faults > 0 => Status::Refused,
        Status::Done if given + generated == 0 => Status::Unjudged,
        status => status,
    })
}

/// Which faults there will be is not known, so any that an earlier campaign left may be replaced.
fn check_files(jobs: &[Job], arguments: &Campaign) -> Result<(), UsageError> {
    let Some(folder) = arguments.faults.as_ref().filter(|folder| folder.is_dir()) else { return Ok(()) };
    let (mut plan, mut names, mut inputs) = (Plan::default(), HashSet::new(), Vec::new());
    for job in jobs {
        if let Job::Given(path, relative) = job {
            names.insert(relative.clone());
            inputs.push(path.clone());
        }
    }
    for (path, relative) in search::files_under(folder, None)? {
        let is_kept = |stem: &OsStr| ["original", "input", "output", "log", "finding"].iter().any(|kept| stem == *kept);
        let is_of_fault = |name: &Path| {
            let is_generated = arguments.generated > 0 && name.to_string_lossy().starts_with("generated-");
            is_generated || names.contains(name) || names.contains(&name.with_extension(""))
        };
        if relative.file_stem().is_some_and(is_kept) && relative.parent().is_some_and(is_of_fault) {
            plan.may_write(&path);
        }
    }
    plan.read_shaders(&inputs, &arguments.compile.settings()?)
}

fn report(
    job: &Job,
    source: &Source,
    summary: &Summary,
    keep: Option<&Path>,
    totals: &mut Totals,
) -> Result<(), UsageError> {
    let (count, name) = match job {
        _ if summary.unjudged.is_some() => (&mut totals.unjudged, Path::new("")),
        Job::Given(_, relative) => (&mut totals.given, relative.as_path()),
        Job::Generated(_) => (&mut totals.generated, Path::new(source.name())),
    };
    *count += 1;
    totals.mutants += summary.mutants;
    summary
        .unjudged
        .iter()
        .try_for_each(|reason| files::print(format!("{}: could not judge: {reason}\n", source.name())))?;
    for Finding { blame, detail, log, seed, input, output } in &summary.findings {
        *(if *blame == Blame::Driver { &mut totals.driver_faults } else { &mut totals.faults }) += 1;
        let mutant = seed.zip(log.as_ref()).map(|(seed, (log, steps))| {
            let kinds: Vec<&str> = log.steps.iter().map(|step| step.kind()).take(6).collect();
            format!(", mutant {seed}, {} of {steps} steps ({})", log.steps.len(), kinds.join(", "))
        });
        let line = format!("{}{}: {blame}: {detail}\n", source.name(), mutant.unwrap_or_default());
        files::print(&line)?;
        let Some(keep) = keep else { continue };
        let folder =
            keep.join(format!("{}{}", name.display(), seed.map(|seed| format!(".{seed}")).unwrap_or_default()));
        let shaders = [("original", Some(source.text())), ("input", input.as_deref()), ("output", output.as_deref())];
        for (stem, text) in shaders {
            text.map_or(Ok(()), |text| files::write(&folder.join(stem).with_extension(source.stage().suffix()), text))?;
        }
        log.iter().try_for_each(|(log, _)| files::write(&folder.join("log.json"), log.to_json()))?;
        files::write(&folder.join("finding.txt"), line)?;
    }
    Ok(())
}
