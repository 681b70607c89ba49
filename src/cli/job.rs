//! One shader or program, from its files to its results.

use std::path::{Path, PathBuf};

use lunargoo::{Compiler, Emit, Options, Output, Source, Stage};
use lunargoo_report::Entry;

use super::input::{FilesRead, Reader};
use super::messages::{Message, Outcome};
use super::settings::Settings;

pub struct Job<'a> {
    pub inputs: &'a [PathBuf],
    pub settings: &'a Settings,
}

pub struct Compiled {
    /// In pipeline order, each with the index of the first of its inputs.
    pub stages: Vec<(usize, Output)>,
    pub warnings: Vec<Message>,
    pub read: FilesRead,
}

impl Job<'_> {
    pub fn compile(&self) -> Result<Compiled, Outcome> {
        self.compile_with(&Reader::default(), |_, _| {})
    }

    /// `prepare` has the last word on the options. After a failure, `reader` still knows what was read.
    pub fn compile_with(
        &self,
        reader: &Reader,
        prepare: impl FnOnce(&mut Options, &[Source]),
    ) -> Result<Compiled, Outcome> {
        let (sources, mut options) = (self.sources(reader)?, reader.options(self.settings));
        prepare(&mut options, &sources);
        let translation = Compiler::new(options).compile(&sources)?;
        let first_input =
            |stage: Stage| sources.iter().position(|source| source.stage() == stage).expect("each stage had a source");
        let warnings = translation.warnings.iter().filter(|_| !self.settings.no_warnings).map(Message::from).collect();
        let stages = translation.stages.into_iter().map(|output| (first_input(output.stage()), output)).collect();
        Ok(Compiled { stages, warnings, read: reader.finish() })
    }

    /// Its part of a report, for which it is compiled again with more forms.
    pub fn describe(&self, name: &str) -> Entry {
        Entry::compile(name, &self.sources(&Reader::default()).unwrap_or_default(), &self.settings.options)
    }

    fn sources(&self, reader: &Reader) -> Result<Vec<Source>, Outcome> {
        let Settings { stage, options, .. } = self.settings;
        self.inputs.iter().map(|path| reader.source(path, *stage, options.entry.as_deref())).collect()
    }
}

pub fn bytes(output: &Output, form: Emit) -> Vec<u8> {
    match form {
        Emit::Spirv => output.spirv().unwrap_or_default().iter().flat_map(|word| word.to_le_bytes()).collect(),
        _ => output.text(form).unwrap_or_default().into(),
    }
}

/// With its names after `file`, so that the variants of one shader do not clash. `None` for any other form.
pub fn host_code(output: &Output, form: Emit, file: &Path) -> Option<Vec<u8>> {
    output.host_code(form, &file.with_extension("").to_string_lossy()).map(String::into_bytes)
}

/// The forms one after another. All but the last get a heading.
pub fn joined(output: &Output, forms: &[Emit]) -> Vec<u8> {
    let Some((&last, first)) = forms.split_last() else { return Vec::new() };
    let section = |&form: &Emit| {
        let heading = match form {
            Emit::Top => "Top IR",
            Emit::Bottom => "Bottom IR",
            Emit::Tree => "Tree",
            _ => "AST",
        };
        format!("{heading}:\n{}\n", output.text(form).unwrap_or_default()).into_bytes()
    };
    let sections: Vec<Vec<u8>> = first.iter().map(section).chain([bytes(output, last)]).collect();
    sections.concat()
}
