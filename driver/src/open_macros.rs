//! Translates each setting of the macros that are left open, and joins the results under the tests that part them.
//!
//! The first run assumes an answer to each question that it meets. Each later one keeps the answers up to some
//! question and changes that one, so there is one run for each setting that the shader can tell from the others.

use std::collections::BTreeMap;

use lunargoo_backend_host::Block;
use lunargoo_frontend_glslang::setting::Asked;
use lunargoo_lang::Remap;

use crate::listing::{self, Item, Listing};
use crate::macro_setting::{Setting, Step};
use crate::{Diagnostic, Emit, Error, Output, Severity, Stage, Target, Translation};

const MAX_SETTINGS: usize = 256;
const HIGH_PRECISION: &str = "GL_FRAGMENT_PRECISION_HIGH";

/// What became of a program in one setting, or in several.
pub struct Draft {
    /// The forms that cannot have an `#if`. They are those of the first setting.
    pub outputs: Vec<Output>,
    /// For each of those stages, or for none.
    pub listings: Vec<Listing>,
    pub warnings: Vec<Diagnostic>,
    /// Where each uniform lies in an array of `vec4`. No driver can tell the application, so all settings must agree.
    pub packed: Vec<Remap>,
}

impl Draft {
    /// The listings become `form`.
    pub fn finish(mut self, form: Emit, is_minified: bool) -> Translation {
        for (output, listing) in self.outputs.iter_mut().zip(&self.listings) {
            output.add(form, listing.print(is_minified));
        }
        Translation { stages: self.outputs, warnings: self.warnings }
    }
}

/// Why there is no result for all the settings.
pub enum Halt {
    Refused(Error),
    /// The stages were linked, and would have to agree on this extension's macro. A device may define it in only one.
    Unlink(Box<Step>),
}

/// The settings that follow from some answers.
struct Side {
    result: Result<Draft, Error>,
    /// The `#error` lines of each stage, under their conditions. With no draft, each setting has reached one.
    stops: BTreeMap<Stage, Vec<Item>>,
}

pub struct Branches<'a> {
    pub translate: &'a mut dyn FnMut(&mut Setting) -> Result<Draft, Error>,
    pub target: Option<Target>,
    pub is_linked: bool,
    /// Whether a driver's preprocessor will read the text.
    pub is_for_driver: bool,
    pub runs: usize,
}

impl Branches<'_> {
    pub fn explore(mut self) -> Result<Draft, Halt> {
        let Side { result, mut stops } = self.side(Vec::new())?;
        let mut draft = result.map_err(Halt::Refused)?;
        for (output, listing) in draft.outputs.iter().zip(&mut draft.listings) {
            listing.stops = stops.remove(&output.stage()).unwrap_or_default();
        }
        Ok(draft)
    }

    fn side(&mut self, steps: Vec<Step>) -> Result<Side, Halt> {
        self.runs += 1;
        let (given, mut setting) = (steps.len(), Setting { steps, ..Setting::default() });
        let result = match (self.translate)(&mut setting) {
            Err(error) if error.is_fault() => return Err(Halt::Refused(error)),
            result => result,
        };
        let stop = |(stage, text): &(Stage, String)| (*stage, vec![Item::Lines(format!("#error {text}\n"))]);
        let mut side = Side { result, stops: setting.stops.iter().map(stop).collect() };
        let mut open = setting.steps[given..].iter().filter(|step| self.may_keep(&step.asked));
        if let Some(step) = open.nth(MAX_SETTINGS - self.runs) {
            return Err(too_many(step));
        }
        for (index, step) in setting.steps.iter().enumerate().skip(given).rev() {
            side = if !self.may_keep(&step.asked) {
                side.warned((step.asked.name != HIGH_PRECISION || self.lacks_highp(step)).then(|| step.assumption()))
            } else if side.has_failed() && !may_fail(step) {
                side.blamed_on(step)
            } else if self.runs == MAX_SETTINGS {
                return Err(too_many(step));
            } else {
                let other = self.side([&setting.steps[..index], &[step.flipped()]].concat())?;
                self.join(step, side, other)?
            };
        }
        Ok(side)
    }

    fn changes_version(&self, asked: &Asked) -> bool {
        self.target.is_some_and(|Target(named, ..)| (named.version.number, named.version.is_es()) != asked.version)
    }

    fn may_keep(&self, asked: &Asked) -> bool {
        !asked.is_of_device
            || (self.is_for_driver
                && !asked.is_vulkan
                && !(asked.name == HIGH_PRECISION && self.changes_version(asked)))
    }

    /// Whether it is so on some device that the output is for. All languages but ES 1.00 have `highp`.
    fn lacks_highp(&self, step: &Step) -> bool {
        !step.asked.answer.holds || !self.changes_version(&step.asked)
    }

    /// `first` has the answer that `step` assumed.
    fn join(&self, step: &Step, first: Side, second: Side) -> Result<Side, Halt> {
        let (Asked { name, answer, is_of_device, .. }, flipped) = (&step.asked, step.flipped());
        if first.has_failed() {
            return Ok(if second.result.is_ok() { second.in_place_of(&first, step) } else { first });
        }
        if second.has_failed() {
            return Ok(if *is_of_device { first.in_place_of(&second, &flipped) } else { second.blamed_on(&flipped) });
        }
        // In another version the macro says the same only if the extension is still one.
        if *is_of_device && self.changes_version(&step.asked) {
            let defined = if answer.holds { &first } else { &second };
            if !defined.result.iter().flat_map(|draft| &draft.listings).any(|listing| listing.turns_on(name)) {
                return Ok(first.warned(Some(step.assumption())));
            }
        }
        let (condition, mut stops) = (step.condition(), BTreeMap::new());
        for stage in first.stops.keys().chain(second.stops.keys()) {
            let [one, other] = [&first, &second].map(|side| side.stops.get(stage).cloned().unwrap_or_default());
            stops.insert(*stage, listing::merge(&condition, one, other));
        }
        let result = match (first.result, second.result) {
            (Ok(one), Ok(other)) => Ok(self.join_drafts(step, one, other)?),
            (Ok(draft), _) | (_, Ok(draft)) => Ok(draft),
            (error, _) => error,
        };
        Ok(Side { result, stops })
    }

    fn join_drafts(&self, step: &Step, mut first: Draft, second: Draft) -> Result<Draft, Halt> {
        let (name, mut listings) = (&step.asked.name, Vec::new());
        if first.packed != second.packed {
            let message =
                format!("the places of the uniforms in their array would depend on `{name}`; give it with -D or -U");
            return Err(Halt::Refused(Error { diagnostics: vec![step.error(message)] }));
        }
        for (output, other) in first.outputs.iter_mut().zip(&second.outputs) {
            if let Some(block) = output.blocks.as_mut().and_then(|own| join_blocks(own, other.blocks.as_ref()?)) {
                let message = format!(
                    "host code cannot give the layout of `{block}`, which depends on `{name}`; give it with -D or -U"
                );
                return Err(Halt::Refused(Error { diagnostics: vec![step.error(message)] }));
            }
        }
        for ((output, one), other) in first.outputs.iter().zip(first.listings).zip(second.listings) {
            let is_of_extension = step.asked.is_of_device && name != HIGH_PRECISION;
            if self.is_linked && is_of_extension && output.stage() != step.stage && one != other {
                return Err(Halt::Unlink(Box::new(step.clone())));
            }
            let message = || format!("the output's `#version` would depend on `{name}`; give it with -D or -U");
            let refusal = || Halt::Refused(Error { diagnostics: vec![step.error(message())] });
            listings.push(one.merge(&step.condition(), other).ok_or_else(refusal)?);
        }
        let mut pairs = first.outputs.iter().zip(&second.outputs);
        let differs = pairs.any(|(one, other)| one.text(Emit::Reflect) != other.text(Emit::Reflect));
        let message = format!("the interface depends on `{name}`, and reflection gives it where {}", step.described());
        for warning in second.warnings.into_iter().chain(differs.then(|| step.warning(message))) {
            add(&mut first.warnings, warning);
        }
        Ok(Draft { listings, ..first })
    }
}

/// One type serves two settings if one only adds members at the end. Returns a block for which that is not so.
fn join_blocks(blocks: &mut Vec<Block>, others: &[Block]) -> Option<String> {
    let starts_with = |a: &Block, b: &Block| a.numbers == b.numbers && a.members.starts_with(&b.members);
    for other in others {
        if blocks.iter().any(|own| own.name == other.name && starts_with(own, other)) {
            continue;
        }
        match blocks.iter_mut().find(|own| own.name == other.name) {
            Some(own) if starts_with(other, own) => *own = other.clone(),
            Some(_) => return Some(other.name.clone()),
            None => blocks.push(other.clone()),
        }
    }
    None
}

/// Whether a shader is translated although it fails with this answer: it may do without a fallback, but a fault in
/// the code for an extension that we know is the author's to mend.
fn may_fail(step: &Step) -> bool {
    step.asked.is_of_device && !step.asked.answer.holds
}

fn too_many(step: &Step) -> Halt {
    let message = format!(
        "with `{}`, the macros that are left open have more than the limit of {MAX_SETTINGS} settings; \
         decide some with -D or -U",
        step.asked.name
    );
    Halt::Refused(Error { diagnostics: vec![step.error(message)] })
}

fn add(warnings: &mut Vec<Diagnostic>, warning: Diagnostic) {
    let key = |it: &Diagnostic| (it.line(), it.file().to_owned(), it.message().to_owned());
    if !warnings.iter().any(|known| known.line() == warning.line() && key(known) == key(&warning)) {
        warnings.push(warning);
    }
}

impl Side {
    /// An `#error` is no failure, since the output can have it too.
    fn has_failed(&self) -> bool {
        self.result.is_err() && self.stops.is_empty()
    }

    fn warned(mut self, warning: Option<Diagnostic>) -> Self {
        match (&mut self.result, warning) {
            (Ok(draft), Some(warning)) => add(&mut draft.warnings, warning),
            (Err(error), Some(warning)) => error.diagnostics.insert(0, warning),
            _ => {}
        }
        self
    }

    /// An error in a setting that the user may not have thought of says which it is.
    fn blamed_on(self, step: &Step) -> Self {
        let message = format!("what follows is for the setting where {}", step.described());
        self.warned((!step.asked.is_of_device).then(|| step.warning(message)))
    }

    /// `failed` has the answer of `step`.
    fn in_place_of(self, failed: &Self, step: &Step) -> Self {
        let errors = failed.result.as_ref().err().into_iter().flat_map(Error::diagnostics);
        let warning = errors.into_iter().find(|it| it.severity() == Severity::Error).map(|cause| {
            step.warning(format!(
                "where {}, the shader cannot be translated ({}:{}: {}), so every device gets the other side; \
                 say which with -D or -U",
                step.described(),
                cause.file(),
                cause.line().unwrap_or(1),
                cause.message()
            ))
        });
        self.warned(warning)
    }
}
