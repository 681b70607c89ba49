//! Reads the parts of global declarations that glslang would forget, and takes out those that it would refuse.
//!
//! ```text
//! layout(noncoherent) inout vec4 colour;      out vec4 colour;
//! layout(num_views = N) in;                   layout(num_views = N) in; const int lunargoo_views0 = N;
//! ```

use std::ops::Range;

use lunargoo_lang::Stage;

use super::Edits;
use crate::ast::Written;
use crate::tokens::Unit;

/// Starts the name of a constant, through which glslang computes the number of views for us.
pub const VIEW_COUNT: &str = "lunargoo_views";
/// For samplers and for images: the layout that makes them bindless, and the one that does not.
const HANDLE_LAYOUTS: [[&str; 2]; 2] = [["bindless_sampler", "bound_sampler"], ["bindless_image", "bound_image"]];

/// A statement outside all braces, by the indices of its tokens.
#[derive(Default)]
struct Declaration {
    /// Those outside all brackets, up to the semicolon.
    outside: Vec<usize>,
    /// The entries of each `layout()`.
    layouts: Vec<Range<usize>>,
}

pub fn read(unit: &Unit, stage: Stage, written: &mut Written, edits: &mut Edits) {
    let enables_fetch = |words: &[&str]| matches!(words, ["extension", name, _, behaviour] if name.contains("_shader_framebuffer_fetch") && *behaviour != "disable");
    let fetches = stage == Stage::Fragment && unit.directives.iter().any(|line| enables_fetch(&unit.spellings(line)));
    let is_sought = |word: &str| {
        word == "smooth"
            || ["num_views", "bindless_sampler", "bindless_image"].iter().any(|it| word.eq_ignore_ascii_case(it))
    };
    if !fetches && !unit.words.spellings().any(is_sought) {
        return;
    }
    let mut is_bindless_by_default = [false; 2];
    for Declaration { outside, layouts } in declarations(unit) {
        let keyword = |word: &str| outside.iter().copied().find(|&index| unit.text(index) == word);
        let layout = |name: &str| layouts.iter().rfind(|entry| unit.text(entry.start).eq_ignore_ascii_case(name));
        let is_default = outside.len() >= 2 && unit.text(outside[outside.len() - 2]) == "uniform";
        let mut words = Vec::from_iter(keyword("smooth").map(|_| "smooth"));
        if let Some(index) = keyword("inout").filter(|_| fetches) {
            words.push("inout");
            edits.replace(index, "out");
        }
        if let Some(entry) = layout("noncoherent").filter(|_| fetches) {
            words.push("noncoherent");
            // It goes with the comma beside it, or with the whole of `layout()`.
            let removed = match (unit.text_before(entry.start), unit.text(entry.end)) {
                (",", _) => entry.start - 1..entry.end,
                (_, ",") => entry.start..entry.end + 1,
                _ => entry.start - 2..entry.end + 1,
            };
            removed.for_each(|index| edits.replace(index, ""));
        }
        for ([bindless, bound], by_default) in HANDLE_LAYOUTS.into_iter().zip(&mut is_bindless_by_default) {
            let is_bindless = layout(bindless).is_some() || (*by_default && layout(bound).is_none());
            if is_default {
                *by_default = is_bindless;
            } else if is_bindless && keyword("uniform").is_some() {
                words.push(bindless);
            }
        }
        if let (Some(entry), Some(end)) = (layout("num_views"), outside.last()) {
            let value: Vec<&str> = entry.clone().skip(2).map(|index| unit.text(index)).collect();
            let name = format!("{VIEW_COUNT}{}_{end}", unit.end.file);
            edits.insert(end + 1, format!("const int {name} = int({});", value.join(" ")));
        }
        // A name is the last word outside brackets before a comma or the semicolon.
        let names = outside.windows(2).filter(|pair| matches!(unit.text(pair[1]), "," | ";") && unit.is_name(pair[0]));
        for name in names.filter(|_| !words.is_empty()).map(|pair| unit.text(pair[0])) {
            written.qualifiers.entry(name.to_owned()).or_default().extend(&words);
        }
    }
}

fn declarations(unit: &Unit) -> Vec<Declaration> {
    let (mut found, mut current) = (Vec::new(), Declaration::default());
    let (mut depth, mut entry_start, mut is_function) = (0_usize, None, false);
    for index in 0..unit.code.len() {
        let text = unit.text(index);
        if let Some(start) = entry_start.filter(|_| depth == 1 && matches!(text, "," | ")")) {
            current.layouts.push(start..index);
            entry_start = (text == ",").then_some(index + 1);
        }
        match (text, depth) {
            ("(", 0) => entry_start = (unit.text_before(index) == "layout").then_some(index + 1),
            ("{", 0) => is_function = matches!(unit.text_before(index), ")" | "]"),
            ("}", 1) if is_function => current = Declaration::default(),
            ("[", 0) | (_, 1..) => {}
            (_, 0) => current.outside.push(index),
        }
        match text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            ";" if depth == 0 => found.push(std::mem::take(&mut current)),
            _ => {}
        }
    }
    found
}
