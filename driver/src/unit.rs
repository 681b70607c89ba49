//! One stage on its way through the pipeline.

use lunargoo_gla::Shader;
use lunargoo_lang as inner;
use lunargoo_lang::{Constant, Remap, Target};

use crate::listing::Notes;
use crate::{Diagnostic, Emit, Error, Options, Precomputation, Source, Stage};

/// The sources of each stage, in pipeline order.
pub type Stages<'s> = std::collections::BTreeMap<Stage, Vec<&'s Source>>;

pub struct Unit<'s> {
    pub stage: Stage,
    /// What spans refer to, by index.
    pub sources: Vec<std::borrow::Cow<'s, Source>>,
    pub shader: Shader,
    /// The language to write.
    pub target: Target,
    pub warnings: Vec<inner::Diagnostic>,
    /// The forms made so far.
    pub forms: Vec<(Emit, String)>,
    pub notes: Notes,
    /// Those made in the IR.
    pub remaps: Vec<Remap>,
    /// Those that the options keep, by name.
    pub constants: Vec<(String, Constant)>,
    /// With that of the settings before this one.
    pub precomputation: Option<Precomputation>,
}

impl<'s> Unit<'s> {
    /// `shader` is Top IR.
    pub fn new(stage: Stage, sources: &[&'s Source], shader: Shader, options: &Options) -> Self {
        let target = crate::choose_target::target(&shader, options);
        let sources = sources.iter().map(|&source| std::borrow::Cow::Borrowed(source)).collect();
        Self {
            stage,
            sources,
            shader,
            target,
            warnings: Vec::new(),
            forms: Vec::new(),
            notes: Notes::default(),
            remaps: Vec::new(),
            constants: Vec::new(),
            precomputation: None,
        }
    }

    /// Ties a message to the text that it is about.
    pub fn place(&self, diagnostic: inner::Diagnostic) -> Diagnostic {
        Diagnostic::new(diagnostic, &self.sources.iter().map(AsRef::as_ref).collect::<Vec<_>>())
    }

    pub fn placed_warnings(&self) -> impl Iterator<Item = Diagnostic> {
        self.warnings.iter().map(|warning| self.place(warning.clone()))
    }

    /// The error, after the warnings that came before it.
    pub fn refuse(&self, error: inner::Diagnostic) -> Error {
        Error { diagnostics: self.placed_warnings().chain([self.place(error).in_translation()]).collect() }
    }
}

/// Does `work` on every stage, so that one run reports the errors of all.
pub fn each<T>(
    units: &mut [Unit<'_>],
    mut work: impl FnMut(&mut Unit<'_>) -> inner::Result<T>,
) -> Result<Vec<T>, Error> {
    gather(units.iter_mut().map(|unit| work(unit).map_err(|error| unit.refuse(error))))
}

/// All the results, or all the errors as one.
pub fn gather<T>(results: impl IntoIterator<Item = Result<T, Error>>) -> Result<Vec<T>, Error> {
    let (mut done, mut diagnostics) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(value) => done.push(value),
            Err(error) => diagnostics.extend(error.diagnostics),
        }
    }
    if diagnostics.is_empty() { Ok(done) } else { Err(Error { diagnostics }) }
}
