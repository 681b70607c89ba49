//! Finds the declarations in a text. It is a scanner and no parser: what a macro hides, it misses.

use std::collections::HashMap;

use lunargoo_lang::{Keyword, Precision, Type};

use super::Editor;

/// A variable with one of these is not the shader's own to set.
const STORAGES: [&str; 9] = ["in", "out", "inout", "uniform", "buffer", "shared", "attribute", "varying", "const"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Global,
    Local,
    /// In the head of a `for` loop.
    Loop,
    Parameter,
    Member,
}

#[derive(Clone, Debug)]
pub struct Declaration<'t> {
    pub name: &'t str,
    pub ty: &'t str,
    /// The text of each length, outermost first.
    pub lengths: Vec<String>,
    /// One of [`STORAGES`], or empty.
    pub storage: &'t str,
    pub scope: Scope,
    /// It has an initialiser, or that of a later variable in its statement names it.
    pub is_set: bool,
    /// The index of its semicolon, or for a parameter of the token after the list.
    pub end: usize,
}

#[derive(Default)]
pub struct Declarations<'t> {
    pub variables: Vec<Declaration<'t>>,
    pub structs: HashMap<&'t str, Vec<Declaration<'t>>>,
    pub functions: Vec<&'t str>,
}

/// The scalar, vector or matrix of this name.
pub fn numeric(name: &str) -> Option<Type> {
    let ty = Type::parse(name, &|_| None)?;
    (ty.scalar().is_some() && ty.part_count() <= 4).then_some(ty)
}

impl<'t> Declarations<'t> {
    pub fn of(editor: &Editor<'t>) -> Self {
        let mut found = Self::default();
        // For each open brace, its scope, and the struct that it belongs to.
        let mut braces: Vec<(Scope, Option<&str>)> = Vec::new();
        for index in 0..editor.code.len() {
            let before = |distance: usize| editor.at(index.wrapping_sub(distance));
            let (scope, owner) = braces.last().copied().unwrap_or((Scope::Global, None));
            match (before(1), editor.at(index)) {
                (name, "{") if before(2) == "struct" => {
                    found.structs.insert(name, Vec::new());
                    braces.push((Scope::Member, Some(name)));
                }
                (word, "{") if word == "struct" || (scope == Scope::Global && word != ")") => {
                    braces.push((Scope::Member, None))
                }
                (_, "{") => braces.push((Scope::Local, None)),
                (_, "}") => _ = braces.pop(),
                ("(", _) if before(2) == "for" => found.statement(editor, index, Scope::Loop),
                ("" | ";" | "{" | "}", _) => {
                    let first = found.variables.len();
                    found.statement(editor, index, scope);
                    if let Some(members) = owner.and_then(|name| found.structs.get_mut(name)) {
                        members.extend(found.variables.drain(first..));
                    }
                }
                _ => {}
            }
        }
        found
    }

    /// Notes what the statement or parameter that starts at `index` declares, if anything.
    fn statement(&mut self, editor: &Editor<'t>, mut index: usize, scope: Scope) {
        let mut storage = "";
        loop {
            match editor.at(index) {
                "layout" => index = editor.closing(index + 1),
                word if STORAGES.contains(&word) => storage = word,
                word if word.parse::<Keyword>().is_ok() || word.parse::<Precision>().is_ok() => {}
                _ => break,
            }
            index += 1;
        }
        let ty = editor.at(index);
        let is_word = |index: usize| editor.code.get(index).is_some_and(|token| token.is_word());
        let may_be_type = is_word(index) && (is_word(index + 1) || editor.at(index + 1) == "[");
        if !may_be_type || (ty != "void" && !self.structs.contains_key(ty) && numeric(ty).is_none()) {
            return;
        }
        index += 1;
        let (inner, first) = (lengths(editor, &mut index), self.variables.len());
        while is_word(index) {
            let name = editor.at(index);
            index += 1;
            if editor.at(index) == "(" {
                self.functions.push(name);
                return self.parameters(editor, index);
            }
            let lengths = [lengths(editor, &mut index), inner.clone()].concat();
            let (is_set, end) = (editor.at(index) == "=", next_of(editor, index, &[",", ";", ")"]));
            for earlier in &mut self.variables[first..] {
                earlier.is_set |= (index..end).any(|at| editor.at(at) == earlier.name);
            }
            self.variables.push(Declaration { name, ty, lengths, storage, scope, is_set, end });
            if editor.at(end) != "," || scope == Scope::Parameter {
                return self.variables[first..].iter_mut().for_each(|variable| variable.end = end);
            }
            index = end + 1;
        }
    }

    fn parameters(&mut self, editor: &Editor<'t>, opening: usize) {
        let (closing, first, mut index) = (editor.closing(opening), self.variables.len(), opening + 1);
        while index < closing {
            self.statement(editor, index, Scope::Parameter);
            index = next_of(editor, index, &[",", ")"]) + 1;
        }
        self.variables[first..].iter_mut().for_each(|parameter| parameter.end = closing + 1);
    }
}

/// Reads array dimensions, and moves `index` past them.
fn lengths(editor: &Editor<'_>, index: &mut usize) -> Vec<String> {
    let mut lengths = Vec::new();
    while editor.at(*index) == "[" {
        let closing = editor.closing(*index);
        lengths.push(editor.spelled(*index + 1..closing));
        *index = closing + 1;
    }
    lengths
}

/// The first of `marks` from `index` on that is in no brackets.
pub fn next_of(editor: &Editor<'_>, mut index: usize, marks: &[&str]) -> usize {
    while index < editor.code.len() && !marks.contains(&editor.at(index)) {
        index = if matches!(editor.at(index), "(" | "[" | "{") { editor.closing(index) } else { index } + 1;
    }
    index
}
