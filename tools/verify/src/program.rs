//! The shaders of one side, with what they declare.

use std::collections::HashSet;
use std::rc::Rc;

use lunargoo_driver::{Compiler, Internals, Source};
use lunargoo_gl::Api;
use lunargoo_lang::{Diagnostic, Header, Layout, LayoutName, Span, Stage, Storage, Variable, Version};

use crate::Unit;
use crate::text::{Editor, legacy};

#[derive(Clone)]
pub struct Shader {
    pub header: Header,
    /// Its compilation units.
    pub texts: Vec<String>,
    /// Its interface, each with whether any code names it.
    variables: Vec<(Rc<Variable>, bool)>,
    words: Rc<HashSet<String>>,
}

impl Shader {
    pub fn stage(&self) -> Stage {
        self.header.stage
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    pub fn declared(&self) -> impl Iterator<Item = &Variable> {
        self.variables.iter().map(|known| &*known.0)
    }

    pub fn used(&self, storage: Storage) -> impl Iterator<Item = &Rc<Variable>> {
        self.variables
            .iter()
            .filter(move |(variable, is_used)| *is_used && variable.storage == storage)
            .map(|known| &known.0)
    }

    /// The entries of the declarations such as `layout(triangles) in;`.
    pub fn layouts(&self, storage: Storage) -> impl Iterator<Item = Layout> {
        self.header.layouts.iter().filter(move |it| it.storage == storage).flat_map(|it| &it.layout).copied()
    }

    pub fn layout(&self, storage: Storage, name: LayoutName) -> Option<Layout> {
        self.layouts(storage).find(|entry| entry.name == name)
    }
}

/// At least one shader, in pipeline order.
#[derive(Clone)]
pub struct Program {
    pub shaders: Vec<Shader>,
}

impl Program {
    /// A unit with no `#version` line is in `version`, or else in what the compiler takes it for.
    pub fn read(units: &[Unit], version: Option<Version>) -> Result<Self, String> {
        let mut program =
            Self::declared(&version.map_or_else(|| units.to_owned(), |version| versioned(units, version)))?;
        let stages: Vec<Stage> = program.shaders.iter().map(Shader::stage).collect();
        let ordinary = program.changed(|shader, _, text| {
            let feeds_fragments = stages.iter().all(|&stage| stage <= shader.stage() || stage == Stage::Fragment);
            legacy::ordinary(shader, text, feeds_fragments)
        });
        if ordinary.texts().ne(program.texts()) {
            let unit = |(stage, text): (Stage, &str)| Unit::new(lunargoo_driver::Stage::from_inner(stage), text);
            program = Self::declared(&ordinary.texts().map(unit).collect::<Vec<_>>())?;
        }
        Ok(program)
    }

    /// Only the front end runs.
    fn declared(units: &[Unit]) -> Result<Self, String> {
        let sources: Vec<Source> = units.iter().map(|unit| Source::new("shader", unit.stage(), &unit.text)).collect();
        let mut shaders = Vec::new();
        let stopped = Compiler::default().compile_transformed(&sources, |shader| {
            let globals = shader.globals().into_iter().filter(|(_, variable)| variable.storage.is_interface());
            let variables = globals.map(|(global, variable)| (variable, global.is_used())).collect();
            let own = units.iter().filter(|unit| unit.stage().inner() == shader.header.stage);
            let texts: Vec<String> = own.map(|unit| with_version(&unit.text, shader.header.version)).collect();
            let words = Rc::new(texts.iter().flat_map(|text| words_of(text)).collect());
            shaders.push(Shader { header: shader.header.clone(), texts, variables, words });
            Err(Diagnostic::error(Span::default(), "nothing more is needed"))
        });
        if shaders.is_empty() {
            return Err(stopped.map_or_else(|error| error.to_string(), |_| "there is no shader".to_owned()));
        }
        Ok(Self { shaders })
    }

    pub fn first(&self) -> &Shader {
        &self.shaders[0]
    }

    pub fn last(&self) -> &Shader {
        &self.shaders[self.shaders.len() - 1]
    }

    pub fn find(&self, stage: Stage) -> Option<&Shader> {
        self.shaders.iter().find(|shader| shader.stage() == stage)
    }

    /// Whether it has no stage but for vertices and fragments.
    pub fn is_plain(&self) -> bool {
        self.shaders.iter().all(|shader| matches!(shader.stage(), Stage::Vertex | Stage::Fragment))
    }

    pub fn api(&self) -> Api {
        if self.first().header.version.is_es() { Api::Es } else { Api::Desktop }
    }

    pub fn texts(&self) -> impl Iterator<Item = (Stage, &str)> {
        self.shaders.iter().flat_map(|shader| shader.texts.iter().map(|text| (shader.stage(), text.as_str())))
    }

    /// With other texts that declare the same. `change` is also given the number of the unit in its shader.
    pub fn changed(&self, change: impl Fn(&Shader, usize, &str) -> String) -> Self {
        let shader = |shader: &Shader| Shader {
            texts: shader.texts.iter().enumerate().map(|(unit, text)| change(shader, unit, text)).collect(),
            ..shader.clone()
        };
        Self { shaders: self.shaders.iter().map(shader).collect() }
    }
}

pub fn versioned(units: &[Unit], version: Version) -> Vec<Unit> {
    units.iter().map(|unit| Unit::new(unit.stage(), with_version(&unit.text, version))).collect()
}

/// The one that a text states.
pub fn version_of(text: &str) -> Option<Version> {
    let line = Editor::new(text).directives.into_iter().find(|directive| directive.word(0) == "version")?;
    format!("{} {}", line.word(1), line.word(2)).parse().ok()
}

fn with_version(text: &str, version: Version) -> String {
    if version_of(text).is_some() { text.to_owned() } else { format!("#version {version}\n{text}") }
}

fn words_of(text: &str) -> HashSet<String> {
    let words: HashSet<&str> = Editor::new(text).runs().flatten().map(|token| token.text).collect();
    words.into_iter().map(str::to_owned).collect()
}
