//! A module with several entry points, which are compiled apart and written as one module again.

use lunargoo_frontend_spirv as spirv;
use lunargoo_lang::{self as inner, Span};

use crate::source::Module;
use crate::{Diagnostic, Emit, Error, Options, Source, Stage, Translation, unit};

impl Source {
    /// A SPIR-V module with all its entry points. Its stage is that of the first.
    ///
    /// Where there are several, it must be compiled alone and for [`Emit::Spirv`] only. They then stay in one module.
    pub fn whole_module(name: impl Into<String>, bytes: impl AsRef<[u8]>) -> Result<Self, Error> {
        let (bytes, unread) = (bytes.as_ref(), Self::new(name, Stage::Vertex, ""));
        let entries = spirv::entry_points(bytes).map_err(|error| refuse(error, &unread))?;
        let module = Module { bytes: bytes.into(), entry: None, is_whole: entries.len() > 1 };
        Ok(Self { stage: Stage::from_inner(entries[0].1), module: Some(module), ..unread })
    }
}

/// Compiles one entry point.
type Compile = fn(&Options, Source) -> Result<Translation, Error>;

fn refuse(error: inner::Diagnostic, source: &Source) -> Error {
    Error { diagnostics: vec![Diagnostic::new(error, &[source])] }
}

/// `None` unless the one source is such a module, and the options let it stay whole.
pub fn compile(sources: &[Source], options: &Options, compile_one: Compile) -> Option<Result<Translation, Error>> {
    let [source] = sources else { return None };
    let module = source.module.as_ref().filter(|module| module.is_whole)?;
    // The other forms describe one stage, as does what the application must compute.
    (options.emit == [Emit::Spirv] && options.entry.is_none() && !options.precompute)
        .then(|| compile_each(source, module, options, compile_one))
}

fn compile_each(
    source: &Source,
    module: &Module,
    options: &Options,
    compile_one: Compile,
) -> Result<Translation, Error> {
    let mut options = options.clone();
    let mut warnings = Vec::new();
    if std::mem::take(&mut options.link) {
        let message = "the entry points of a module are not linked, since a pipeline may take any of them";
        warnings.push(Diagnostic::new(inner::Diagnostic::warning(Span::default(), message), &[source]));
    }
    let entries = spirv::entry_points(&module.bytes).map_err(|error| refuse(error, source))?;
    let mut outputs = unit::gather(entries.into_iter().map(|(name, stage)| {
        let named = |all: &[Diagnostic]| -> Vec<Diagnostic> {
            all.iter().map(|own| own.reworded(own.severity(), format!("in `{name}`: {}", own.message()))).collect()
        };
        let module = Some(Module { bytes: module.bytes.clone(), entry: Some(name.clone()), is_whole: false });
        let part = Source { name: source.name.clone(), stage: Stage::from_inner(stage), text: String::new(), module };
        let mut translation =
            compile_one(&options, part).map_err(|error| Error { diagnostics: named(&error.diagnostics) })?;
        warnings.extend(named(&translation.warnings));
        Ok(translation.stages.remove(0))
    }))?;
    let parts: Vec<&[u32]> = outputs.iter().filter_map(|output| output.spirv()).collect();
    let whole = lunargoo_backend_spirv::join(&parts).map_err(|error| refuse(error, source))?;
    outputs.truncate(1);
    outputs[0].spirv = Some(whole);
    Ok(Translation { stages: outputs, warnings })
}
