//! What became of each highp operation, and why. Bottom IR carries it as `!gla.tolerance`.

use lunargoo_gla::llvm::Metadata;
use lunargoo_gla::{Shader, Value, ir};
use lunargoo_lang::{Op, Span};
use strum::{EnumString, IntoStaticStr};

const KIND: &str = "gla.tolerance";

/// All but the first are reasons to stay highp.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Outcome {
    Lowered,
    /// It reaches a comparison, a step, a coordinate, or something else that is no colour.
    Fragile,
    /// `precise` or `invariant` reaches it.
    Precise,
    /// It reaches something that errors are not followed through.
    NotFollowed,
    /// It may be anything, or be multiplied by anything, since inputs have no range.
    NoRange,
    /// Within the ranges it may overflow, or meet a pole or the edge of a function's domain.
    Singular,
    /// The tolerance has no room for it.
    Error,
    /// It would be no cheaper.
    Cost,
}

/// Why the colours stay within the tolerance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Evidence {
    Proved,
    Sampled,
    /// The shader was left as it is.
    TooLarge,
}

pub struct Verdict {
    pub op: Op,
    /// The variable that held it in the source.
    pub name: Option<String>,
    pub span: Span,
    pub outcome: Outcome,
    /// The inputs that it wants a range for.
    pub wants: Vec<String>,
}

pub struct Report {
    pub evidence: Evidence,
    pub verdicts: Vec<Verdict>,
}

pub(super) fn write<'a>(on: Value, word: &'a str, names: impl IntoIterator<Item = &'a str>) {
    on.set_metadata(KIND, [word].into_iter().chain(names).map(|text| Metadata::Text(text.to_owned())).collect());
}

fn read<T: std::str::FromStr>(on: Value) -> Option<(T, Vec<String>)> {
    let text = |item| if let Metadata::Text(text) = item { Some(text) } else { None };
    let mut words = on.metadata(KIND)?.items().into_iter().filter_map(text);
    Some((words.next()?.parse().ok()?, words.collect()))
}

/// For Bottom IR. `None` if no tolerance applied to it.
pub fn report(shader: &Shader) -> Option<Report> {
    let (evidence, _) = read(shader.main())?;
    let verdict = |instruction: Value| {
        let ((outcome, wants), op) = (read(instruction)?, shader.op(instruction)?);
        Some(Verdict { op, name: ir::source_name(instruction), span: instruction.span(), outcome, wants })
    };
    Some(Report { evidence, verdicts: shader.instructions().filter_map(verdict).collect() })
}
