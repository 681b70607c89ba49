//! Runs the check of the printed text, and counts highp arithmetic, on the ES shaders under some paths.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use lunargoo_driver::{Level, Options, deep_stack};
use lunargoo_precision::{Compiled, Tree, files, highp, printed};

#[derive(Default)]
struct Totals {
    shaders: usize,
    compared: usize,
    faults: usize,
    /// The shaders that have mediump or lowp arithmetic, and their highp arithmetic.
    mixed: usize,
    rose: usize,
    before: u64,
    after: u64,
}

fn main() -> ExitCode {
    let roots: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    if roots.is_empty() {
        eprintln!("usage: lunargoo-precision PATH...");
        return ExitCode::from(2);
    }
    // The checks recurse as deep as a shader nests.
    deep_stack::run(|| run(&roots)).expect("there is room for a stack")
}

fn run(roots: &[PathBuf]) -> ExitCode {
    let mut totals = Totals::default();
    for root in roots {
        match files::es_shaders(root) {
            Ok(shaders) => shaders.iter().for_each(|(path, source)| totals.add(path, source)),
            Err(error) => {
                eprintln!("{}: {error}", root.display());
                return ExitCode::from(2);
            }
        }
    }
    let Totals { shaders, compared, faults, mixed, rose, before, after } = totals;
    println!("{shaders} ES shaders at -O0 and -O2: {compared} operations and assignments compared, {faults} faults");
    println!("{mixed} have mediump or lowp arithmetic: highp went from {before} to {after}, and rose in {rose}");
    ExitCode::from(u8::from(faults > 0 || after > before))
}

impl Totals {
    fn add(&mut self, path: &Path, source: &Tree) {
        self.shaders += 1;
        for (level, flag) in [(Level::None, "-O0"), (Level::Speed, "-O2")] {
            let faults = self.check(path, source, level).unwrap_or_else(|refusal| vec![refusal]);
            faults.iter().for_each(|fault| println!("{} {flag}: {fault}", path.display()));
            self.faults += faults.len();
        }
    }

    fn check(&mut self, path: &Path, source: &Tree, level: Level) -> Result<Vec<String>, String> {
        let mut options = Options::default();
        options.level = level;
        let compiled = Compiled::new(source, options).map_err(|error| error.to_string())?;
        let output = compiled.reparsed()?;
        if level == Level::Speed {
            self.count(path, highp::count(source), highp::count(&output));
        }
        let report = printed::check(&compiled, &output);
        self.compared += report.compared;
        Ok(report.faults)
    }

    fn count(&mut self, path: &Path, before: highp::Count, after: highp::Count) {
        if before.lower == 0 {
            return;
        }
        self.mixed += 1;
        self.before = self.before.saturating_add(before.highp);
        self.after = self.after.saturating_add(after.highp);
        if after.highp > before.highp {
            self.rose += 1;
            println!(
                "{}: highp rose from {} to {}, and the rest went from {} to {}",
                path.display(),
                before.highp,
                after.highp,
                before.lower,
                after.lower
            );
        }
    }
}
