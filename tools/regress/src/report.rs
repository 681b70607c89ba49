//! What a run found, as text and as a page.

use std::fmt;

use lunargoo_report::Entry;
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

    /// Why it failed, unless a diff shows that.
    fn complaint(&self) -> Option<&str> {
        match self {
            Self::Missing => Some("it has no golden file; --bless writes one"),
            Self::Orphaned => Some("there is a golden file but no such test; --bless deletes it"),
            Self::Broken(reason) => Some(reason),
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Report {
    verdicts: Vec<(String, Verdict)>,
    entries: Vec<Entry>,
}

impl Report {
    pub(crate) fn add(&mut self, name: &str, verdict: Verdict, entry: Option<Entry>) {
        if let Some(mut entry) = entry {
            entry.is_failure = verdict.is_failure();
            entry.verdict = match verdict {
                Verdict::Passed => "passed",
                Verdict::Blessed => "blessed",
                Verdict::Removed => "removed",
                _ => "failed",
            }
            .to_owned();
            match &verdict {
                Verdict::Differs { expected, actual } => entry.diff = diff(name, expected, actual),
                _ => entry.messages.extend(verdict.complaint().map(str::to_owned)),
            }
            self.entries.push(entry);
        }
        self.verdicts.push((name.to_owned(), verdict));
    }

    pub fn has_failures(&self) -> bool {
        self.verdicts.iter().any(|(_, verdict)| verdict.is_failure())
    }

    pub fn page(&self) -> String {
        lunargoo_report::page("lunargoo test", &self.summary(), &self.entries)
    }

    fn summary(&self) -> String {
        let failed = self.verdicts.iter().filter(|(_, verdict)| verdict.is_failure()).count();
        let removed = self.verdicts.iter().filter(|(_, verdict)| matches!(verdict, Verdict::Removed)).count();
        format!("{} passed, {failed} failed", self.verdicts.len() - failed - removed)
    }
}

fn diff(name: &str, expected: &str, actual: &str) -> String {
    let diff = TextDiff::from_lines(expected, actual);
    diff.unified_diff().header(&format!("{name}.out"), &format!("{name} now")).to_string()
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, verdict) in &self.verdicts {
            match verdict {
                Verdict::Blessed => writeln!(f, "blessed {name}")?,
                Verdict::Removed => writeln!(f, "removed the golden file of {name}, which is no test")?,
                Verdict::Differs { expected, actual } => writeln!(f, "FAIL {name}\n{}", diff(name, expected, actual))?,
                _ => verdict.complaint().iter().try_for_each(|reason| writeln!(f, "FAIL {name}: {reason}"))?,
            }
        }
        writeln!(f, "{}", self.summary())
    }
}
