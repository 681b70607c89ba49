//! `#include`. glslang's preprocessor asks for each file as it reaches the line.
//!
//! The guard and the table of built-ins need all the text before parsing starts. So a shader that
//! includes anything is first preprocessed with nothing but its directives, to find its files.

use std::borrow::Cow;
use std::rc::Rc;

use lunargoo_core::diagnostic::Diagnostic;
use rustc_hash::FxHashSet;

use crate::bridge::{self, Inclusion, Task};
use crate::guard::{Guard, MAX_BYTES};
use crate::source::directives;
use crate::{Input, Rules};

const MAX_DEPTH: usize = 64;
/// Each time that a file is included counts.
const MAX_INCLUSIONS: usize = 10_000;

/// The files of one shader, by index. Its units come first, and spans use the same indices.
pub trait Files {
    /// The file that `#include "name"`, or `<name>` if `is_system`, means in the file `from`; or else a message.
    /// It gives the same answer each time.
    fn find(&mut self, name: &str, from: usize, is_system: bool) -> Result<usize, String>;
    fn name(&self, file: usize) -> &str;
    fn text(&self, file: usize) -> &str;
}

pub struct NoFiles;

impl Files for NoFiles {
    fn find(&mut self, name: &str, _: usize, _: bool) -> Result<usize, String> {
        Err(format!("cannot include `{name}`: there are no files"))
    }

    fn name(&self, _: usize) -> &str {
        ""
    }

    fn text(&self, _: usize) -> &str {
        ""
    }
}

/// The text of each file, once the guard has passed them all. It is empty for those that are not reached.
pub fn gather<'t>(
    input: &Input<'t>,
    rules: &Rules<'_>,
    files: &mut dyn Files,
) -> Result<Vec<Cow<'t, str>>, Diagnostic> {
    let mut guard = Guard::new(input.preamble);
    input.units.iter().enumerate().try_for_each(|(file, unit)| guard.add(file, unit))?;
    let mut texts: Vec<Cow<'t, str>> = input.units.iter().map(|&unit| unit.into()).collect();
    if guard.has_include() {
        guard.check_directives()?;
        let outlines: Vec<String> = input.units.iter().map(|unit| directives(unit)).collect();
        let units: Vec<&str> = outlines.iter().map(String::as_str).collect();
        let (mut nesting, mut refusal) = (Nesting::new(files), None);
        let mut read: Vec<Option<Rc<str>>> = Vec::new();
        // What else goes wrong here will again, when the shader is parsed.
        bridge::run(Task::FindIncludes, &Input { units: &units, ..*input }, rules, &[], &mut |line| {
            let (file, is_read) = nesting.enter(line)?;
            if !is_read {
                return Ok((file, Rc::default()));
            }
            let text = nesting.files.text(file);
            texts.resize(texts.len().max(file + 1), Cow::default());
            read.resize(texts.len(), None);
            if let Err(error) = guard.add(file, text).and_then(|()| guard.check_directives()) {
                refusal = Some(error);
                return Err(String::new());
            }
            let outline = read[file].get_or_insert_with(|| {
                texts[file] = text.to_owned().into();
                directives(text).into()
            });
            Ok((file, Rc::clone(outline)))
        });
        refusal.map_or(Ok(()), Err)?;
    }
    guard.check().map(|()| texts)
}

/// Follows the preprocessor from file to file.
pub struct Nesting<'f> {
    pub files: &'f mut dyn Files,
    /// The files that are open, from the unit on.
    open: Vec<usize>,
    /// Each unit with the files that it has read, and that have `#pragma once`.
    closed: FxHashSet<(usize, usize)>,
    inclusions: usize,
    bytes: usize,
}

impl<'f> Nesting<'f> {
    pub fn new(files: &'f mut dyn Files) -> Self {
        Self { files, open: Vec::new(), closed: FxHashSet::default(), inclusions: 0, bytes: 0 }
    }

    /// The file that `line` means, and whether it is to be read.
    pub fn enter(&mut self, line: &Inclusion<'_>) -> Result<(usize, bool), String> {
        self.open.truncate(line.depth - 1);
        self.open.push(line.from);
        let file = self.files.find(line.name, line.from, line.is_system)?;
        self.inclusions += 1;
        if self.inclusions > MAX_INCLUSIONS {
            return Err(format!("files are included more often than the limit of {MAX_INCLUSIONS} times"));
        }
        let (unit, text) = (self.open[0], self.files.text(file));
        if self.closed.contains(&(unit, file)) || (file == unit && has_pragma_once(text)) {
            return Ok((file, false));
        }
        // A file may include itself behind a guard, so a cycle is only an error if it does not end.
        if line.depth > MAX_DEPTH {
            return Err(self.too_deep(file));
        }
        self.bytes += text.len();
        if self.bytes > MAX_BYTES {
            return Err(format!("the included text is larger than the limit of {} MiB", MAX_BYTES >> 20));
        }
        self.closed.extend(has_pragma_once(text).then_some((unit, file)));
        Ok((file, true))
    }

    fn too_deep(&self, file: usize) -> String {
        let Some(start) = self.open.iter().rposition(|&open| open == file) else {
            return format!("includes are nested deeper than the limit of {MAX_DEPTH}");
        };
        let names: Vec<&str> = self.open[start..].iter().chain([&file]).map(|&file| self.files.name(file)).collect();
        format!("the includes form a cycle: {}", names.join(" includes "))
    }
}

fn has_pragma_once(text: &str) -> bool {
    let is_it = |line: &str| line.trim_start().trim_start_matches('#').split_whitespace().eq(["pragma", "once"]);
    text.contains("pragma") && directives(text).lines().any(is_it)
}
