//! What a run found, as text.

use std::fmt;

use similar::TextDiff;

pub(crate) enum Verdict {
    Passed,
    Blessed,
    /// Its golden file was an orphan, and has been deleted.
    Removed,
    Differs {
        expected: String,
        actual: String,
    },
    Missing,
    Orphaned,
    /// It has no result that could be blessed.
    Broken(String),
}

impl Verdict {
    fn is_failure(&self) -> bool {
        !matches!(self, Self::Passed | Self::Blessed | Self::Removed)
    }
}

pub struct Report {
    pub(crate) verdicts: Vec<(String, Verdict)>,
}

impl Report {
    pub fn has_failures(&self) -> bool {
        self.verdicts.iter().any(|(_, verdict)| verdict.is_failure())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, verdict) in &self.verdicts {
            match verdict {
                Verdict::Passed => {}
                Verdict::Blessed => writeln!(f, "blessed {name}")?,
                Verdict::Removed => writeln!(f, "removed the golden file of {name}, which is no test")?,
                Verdict::Missing => writeln!(f, "FAIL {name}: it has no golden file; --bless writes one")?,
                Verdict::Orphaned => {
                    writeln!(f, "FAIL {name}: there is a golden file but no such test; --bless deletes it")?
                }
                Verdict::Broken(reason) => writeln!(f, "FAIL {name}: {reason}")?,
                Verdict::Differs { expected, actual } => {
                    let diff = TextDiff::from_lines(expected, actual);
                    writeln!(
                        f,
                        "FAIL {name}\n{}",
                        diff.unified_diff().header(&format!("{name}.out"), &format!("{name} now"))
                    )?;
                }
            }
        }
        let failed = self.verdicts.iter().filter(|(_, verdict)| verdict.is_failure()).count();
        let removed = self.verdicts.iter().filter(|(_, verdict)| matches!(verdict, Verdict::Removed)).count();
        writeln!(f, "{} passed, {failed} failed", self.verdicts.len() - failed - removed)
    }
}
