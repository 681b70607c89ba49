//! glslang cannot parse subroutines, so they become plain GLSL that does the same. The printer spells them again.
//!
//! ```text
//! subroutine float Fade(float);          float Fade(float p0, int chosen);
//! subroutine(Fade) float soft(float x)   float soft(float x)
//! subroutine uniform Fade fades[2];      uniform int fades[2];
//! fades[i](x)                            Fade(x, fades[i])
//! ```
//!
//! At the end, each type gets a body that calls the function which `chosen` numbers.

use std::ops::Range;

use lunargoo_lang::feature::SUBROUTINES;
use lunargoo_lang::{Op, Result, Span, Subroutine, SubroutineRole as Role};
use rustc_hash::FxHashMap;

use crate::preprocess::first_token;
use crate::tokens::Unit;

const QUALIFIERS: [&str; 8] = ["const", "in", "out", "inout", "precise", "lowp", "mediump", "highp"];

/// Changes the code of a shader's one unit, and lists what it declared, with the place of the first.
pub fn rewrite(units: &mut [Unit]) -> Result<(Vec<Subroutine>, Span)> {
    let has_them = |unit: &&mut Unit| unit.has(SUBROUTINES) && unit.mentions("subroutine");
    let is_alone = units.len() == 1;
    let Some(unit) = units.iter_mut().find(has_them) else { return Ok(Default::default()) };
    let (length, end) = (unit.code.len(), unit.end);
    let first = (0..length).find(|&index| unit.text(index) == "subroutine").unwrap_or(0);
    if !is_alone {
        return Err(unit.error(first, "a shader with subroutines must be one compilation unit"));
    }
    let mut rewriter = Rewriter::new(unit);
    let mut index = 0;
    while index < length {
        index = rewriter.step(index)?;
    }
    rewriter.positions.resize(length + 1, rewriter.pieces.len());
    rewriter.define_types()?;
    let Rewriter { pieces, positions, declared, .. } = rewriter;
    let old = std::mem::take(&mut unit.code);
    let mut span = end;
    for piece in pieces {
        let token = match piece {
            Piece::Old(index) => old[index],
            Piece::New(text) => unit.words.token(&text, first_token(&text).expect("it is not empty").0, span),
        };
        span = token.span;
        unit.code.push(token);
    }
    unit.directives.iter_mut().for_each(|directive| directive.position = positions[directive.position]);
    Ok((declared, old[first].span))
}

#[derive(Clone)]
enum Piece {
    Old(usize),
    New(String),
}

struct Type {
    /// The token of its name.
    name: usize,
    /// Its prototype, with no semicolon.
    head: Vec<Piece>,
    parameter_count: usize,
}

struct Rewriter<'u> {
    unit: &'u Unit,
    /// For each opening bracket, the one that closes it.
    closings: FxHashMap<usize, usize>,
    pieces: Vec<Piece>,
    /// For each token, how many pieces come before it.
    positions: Vec<usize>,
    declared: Vec<Subroutine>,
    types: Vec<Type>,
    /// The type of each uniform.
    uniforms: FxHashMap<&'u str, &'u str>,
    /// For the closing parenthesis of a call: the uniform and its indices, and whether arguments come before.
    choosers: FxHashMap<usize, (Range<usize>, bool)>,
}

impl<'u> Rewriter<'u> {
    fn new(unit: &'u Unit) -> Self {
        let (mut closings, mut open) = (FxHashMap::default(), Vec::new());
        for index in 0..unit.code.len() {
            match unit.text(index) {
                "(" | "[" => open.push(index),
                ")" | "]" => closings.extend(open.pop().map(|opening| (opening, index))),
                _ => {}
            }
        }
        let (pieces, positions, declared, types, uniforms, choosers) = Default::default();
        Self { unit, closings, pieces, positions, declared, types, uniforms, choosers }
    }

    fn closing(&self, opening: usize) -> Result<usize> {
        self.closings.get(&opening).copied().ok_or_else(|| self.malformed(opening))
    }

    fn malformed(&self, index: usize) -> lunargoo_lang::Diagnostic {
        self.unit.error(index.min(self.unit.code.len() - 1), "syntax error in the use or declaration of a subroutine")
    }

    /// The first `text` from `start` on, outside square brackets and within the statement.
    fn find(&self, start: usize, text: &str) -> Result<usize> {
        let mut index = start;
        loop {
            match self.unit.text(index) {
                found if found == text => return Ok(index),
                "[" => index = self.closing(index)? + 1,
                "" | ";" | "{" => return Err(self.malformed(index)),
                _ => index += 1,
            }
        }
    }

    fn write(&mut self, text: &str) {
        self.pieces.extend(text.split_whitespace().map(|word| Piece::New(word.to_owned())));
    }

    fn copy(&mut self, tokens: Range<usize>) {
        self.pieces.extend(tokens.map(Piece::Old));
    }

    /// Gives the index of the next token to be read.
    fn step(&mut self, index: usize) -> Result<usize> {
        let unit = self.unit;
        self.positions.resize(index + 1, self.pieces.len());
        let text = unit.text(index);
        let has_layout =
            text == "layout" && self.closing(index + 1).is_ok_and(|end| unit.text(end + 1) == "subroutine");
        if text == "subroutine" || has_layout {
            return self.declaration(index);
        }
        if let Some((chooser, has_arguments)) = self.choosers.remove(&index) {
            self.write(if has_arguments { "," } else { "" });
            self.copy(chooser);
        }
        if let Some(&ty) = self.uniforms.get(text).filter(|_| unit.text_before(index) != ".") {
            let mut opening = index + 1;
            while unit.text(opening) == "[" {
                opening = self.closing(opening)? + 1;
            }
            if unit.text(opening) == "(" {
                let closing = self.closing(opening)?;
                // The index is about to move behind the arguments.
                let has_effect = |at: &usize| {
                    let (text, is_in_index) = (unit.text(*at), *at < opening);
                    let assigns = text.ends_with('=') && !matches!(text, "==" | "!=" | "<=" | ">=");
                    assigns || matches!(text, "++" | "--") || (is_in_index && self.uniforms.contains_key(text))
                };
                if let Some(at) = (index + 1..closing).filter(|_| opening > index + 1).find(has_effect) {
                    return Err(unit.error(at, "compute this before the call of an element of a subroutine array"));
                }
                self.choosers.insert(closing, (index..opening, closing > opening + 1));
                self.write(ty);
                return Ok(opening);
            }
        }
        if unit.text(index + 1) == "(" && self.check_type(text, index).is_ok() {
            return Err(unit.error(index, format!("`{text}` is a subroutine type, and cannot be called")));
        }
        self.copy(index..index + 1);
        Ok(index + 1)
    }

    fn declaration(&mut self, start: usize) -> Result<usize> {
        let unit = self.unit;
        let (mut index, mut number, mut types, mut is_uniform) = (start, None, Vec::new(), false);
        loop {
            index = 1 + match (unit.text(index), unit.text(index + 1)) {
                ("layout", _) => {
                    let is_plain = matches!(unit.text(index + 2), "index" | "location") && unit.text(index + 5) == ")";
                    let is_decimal = unit.text(index + 4) == "0" || !unit.text(index + 4).starts_with('0');
                    number = unit.text(index + 4).parse().ok().filter(|_| is_plain && is_decimal);
                    number.ok_or_else(|| unit.error(index, "only a decimal `index` or `location` may stand here"))?;
                    index + 5
                }
                ("subroutine", "(") => {
                    let closing = self.closing(index + 1)?;
                    types.extend((index + 2..closing).step_by(2).map(|name| unit.text(name).to_owned()));
                    closing
                }
                ("subroutine", _) => index,
                ("uniform", _) => {
                    is_uniform = true;
                    index
                }
                _ => break,
            };
        }
        if is_uniform {
            return self.uniforms(index, number);
        }
        let opening = self.find(index, "(")?;
        let name = unit.text(opening - 1).to_owned();
        // The output declares functions in another order, so it could hide the built-in from an earlier call.
        if Op::named(&name) != Op::Unknown && Op::named(&name).is_function() {
            return Err(unit.error(opening - 1, "a subroutine with the name of a built-in function is not supported"));
        }
        types.iter().try_for_each(|ty| self.check_type(ty, start))?;
        if types.is_empty() {
            self.declared.push(Subroutine { role: Role::Type, name, types, number: None });
            return self.prototype(index, opening);
        }
        self.declared.retain(|known| known.name != name);
        self.declared.push(Subroutine { role: Role::Function, name, types, number });
        Ok(index)
    }

    fn check_type(&self, name: &str, at: usize) -> Result<()> {
        let is_known = self.types.iter().any(|ty| self.unit.text(ty.name) == name);
        is_known.then_some(()).ok_or_else(|| self.unit.error(at, format!("`{name:.80}` is no subroutine type")))
    }

    fn uniforms(&mut self, ty: usize, number: Option<i64>) -> Result<usize> {
        let (unit, end) = (self.unit, self.find(ty, ";")?);
        self.check_type(unit.text(ty), ty.min(end))?;
        let mut index = ty + 1;
        while index < end {
            if unit.is_name(index) {
                let (name, types) = (unit.text(index).to_owned(), vec![unit.text(ty).to_owned()]);
                self.declared.push(Subroutine { role: Role::Uniform, name, types, number });
                self.uniforms.insert(unit.text(index), unit.text(ty));
            }
            index = if unit.text(index) == "[" { self.closing(index)? + 1 } else { index + 1 };
        }
        self.write("uniform int");
        self.copy(ty + 1..end);
        Ok(end)
    }

    /// Each parameter gets a name of ours.
    fn prototype(&mut self, start: usize, opening: usize) -> Result<usize> {
        let (unit, closing, first_piece) = (self.unit, self.closing(opening)?, self.pieces.len());
        self.copy(start..opening + 1);
        let mut index = if unit.text(opening + 1) == "void" { closing } else { opening + 1 };
        let mut parameter_count = 0;
        while index < closing {
            let mut name = (index..closing).find(|&at| !QUALIFIERS.contains(&unit.text(at))).unwrap_or(closing) + 1;
            while unit.text(name) == "[" {
                name = self.closing(name)? + 1;
            }
            let end = self.find(name, ",").unwrap_or(closing).min(closing);
            self.copy(index..name.min(end));
            self.write(&format!("lunargoo_p{parameter_count}"));
            self.copy(name + 1..end);
            self.write(",");
            (index, parameter_count) = (end + 1, parameter_count + 1);
        }
        self.write("int lunargoo_chosen )");
        self.types.push(Type { name: opening - 1, head: self.pieces[first_piece..].to_vec(), parameter_count });
        Ok(closing + 1)
    }

    fn define_types(&mut self) -> Result<()> {
        for Type { name, head, parameter_count } in std::mem::take(&mut self.types) {
            let ty = self.unit.text(name);
            let is_of_it =
                |known: &&Subroutine| known.role == Role::Function && known.types.iter().any(|own| own == ty);
            let arguments: Vec<String> = (0..parameter_count).map(|index| format!("lunargoo_p{index}")).collect();
            let is_void = self.unit.text_before(name) == "void";
            let call = |function: &Subroutine| {
                let call = format!("{} ( {} ) ;", function.name, arguments.join(" , "));
                if is_void { format!("{{ {call} return ; }}") } else { format!("return {call}") }
            };
            let mut calls: Vec<String> = self.declared.iter().filter(is_of_it).map(call).collect();
            let none = || self.unit.error(name, format!("no function has the subroutine type `{ty}`"));
            let last = calls.pop().ok_or_else(none)?;
            let others =
                calls.iter().enumerate().map(|(index, call)| format!("if ( lunargoo_chosen == {index} ) {call} "));
            self.pieces.extend(head);
            self.write(&format!("{{ {} {last} }}", String::from_iter(others)));
        }
        Ok(())
    }
}
