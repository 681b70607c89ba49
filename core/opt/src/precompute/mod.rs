//! `--precompute`: work that depends only on uniforms becomes new uniforms, which the application computes.
//!
//! | Step | Finds |
//! | --- | --- |
//! | `magnified` | the values whose last bits can show, and so must stay the GPU's own |
//! | `hosted` | all that the host may compute; `steps`, `inputs`, `scalars` and `choices` write it lane by lane |
//! | `divisors` | more of that, by taking reciprocals out of divisions as drivers do |
//! | `candidates`, `worth` | the values that the rest of the shader reads, and what moving each would save |
//! | `places` | which of them there is room for, and in which lanes of which new uniform |
//!
//! These run twice. Two shaders must agree on a position, so what exact arithmetic reads is settled first, whatever it
//! saves, before the rest of the shader can sway a choice such as unrolling. A stand-in holds each such value's place.
//! All else is settled once the shader is simplified.

mod candidates;
mod choices;
mod divisors;
mod exact_calls;
mod hosted;
mod inputs;
mod magnified;
mod places;
mod scalars;
mod steps;
mod worth;

use candidates::Candidate;
use hosted::Hosted;
use lunargoo_gla::{Builder, Shader, Typed, Value};
use lunargoo_lang::{Diagnostic, Layout, LayoutName, Qualifiers, Storage, Variable, layout};
use lunargoo_precomputation::{Precomputation, Writer};
pub(crate) use magnified::Magnified;
use places::Places;
use steps::{StandIns, Steps};

use crate::passes::{FloatMode, Settings};

const MAY_DIFFER: &str = "so a position or an `invariant` value may have other last bits than in another shader";

/// Where the new uniforms of one stage go, and what became of them.
pub struct Request {
    /// Their names are this and a number.
    pub stem: String,
    /// The name and the layout of a new block for them, unless they are loose.
    pub block: Option<(String, Qualifiers)>,
    /// To be given if that block is declared.
    pub block_warning: Option<Diagnostic>,
    /// How many vectors they may take.
    pub room: u32,
    /// Those of other settings are declared too, so that all settings lay them out alike.
    pub declares_all: bool,
    /// Integers reach the shader with all their bits.
    pub takes_integers: bool,
    /// It may have outputs already, for other settings of the same shader's macros.
    pub work: Precomputation,
    pub warnings: Vec<Diagnostic>,
}

pub(crate) struct Precomputer<'s> {
    shader: &'s Shader,
    settings: &'s Settings,
    request: &'s mut Request,
    writer: Writer,
    places: Places,
    stand_ins: StandIns<'s>,
    /// By the uniforms so far. The linker may bring more.
    vectors_taken: u32,
}

impl<'s> Precomputer<'s> {
    /// Needs: SSA form, with exact arithmetic marked, and nothing simplified yet. [`Request::inline`] comes first.
    pub fn start(shader: &'s Shader, settings: &'s Settings, request: &'s mut Request) -> Self {
        let (b, magnified) = (Builder::new(shader), Magnified::find(shader, &[], settings.float == FloatMode::Strict));
        let steps = Steps::new(&b, Writer::new(request.work.clone()), StandIns::default());
        let hosted = Hosted::find(steps, &magnified, false);
        let mut chosen = candidates::for_exact_uses(&hosted, &magnified);
        chosen.retain(|candidate| request.takes(candidate));
        // All or none, so that the shader agrees either with others that are precomputed or with those that are not.
        let places = Places::of(request.room_left(), &chosen).unwrap_or_else(|| {
            let message = format!("there is no room for the uniforms that would replace this work, {MAY_DIFFER}");
            request.warnings.push(Diagnostic::warning(std::mem::take(&mut chosen)[0].value.span(), message));
            Places::new(request.room_left())
        });
        let mut stand_ins = StandIns::default();
        for candidate in chosen {
            let root = add_stand_in(shader, &format!("{}StandIn{}", request.stem, stand_ins.len()), &candidate);
            candidate.replace(&b, || b.load(root, &[], &candidate.ty));
            stand_ins.insert(root, candidate.nodes());
        }
        Self {
            shader,
            settings,
            request,
            writer: hosted.steps.writer,
            places,
            stand_ins,
            vectors_taken: vectors_taken(shader),
        }
    }

    /// `magnified_outputs` are those whose last bits can show in a later stage. Returns whether it changed the shader,
    /// which then has dead code.
    pub fn finish(self, magnified_outputs: &[Value<'s>]) -> bool {
        let Self { shader, settings, request, writer, mut places, stand_ins, .. } = self;
        let brought = vectors_taken(shader).saturating_sub(self.vectors_taken);
        (request.room, places.room) = (request.room.saturating_sub(brought), places.room.saturating_sub(brought));
        let b = Builder::new(shader);
        let loads = stand_ins.keys().flat_map(|&root| shader.accesses(root));
        // A load may have been given an index since, which the host would not take.
        for load in Vec::from_iter(loads.filter(|load| load.constant_path().is_none())) {
            let (ty, path) = (load.variable.ty.clone(), Vec::from_iter(load.call.operands().skip(1)));
            b.move_before(load.call);
            load.call.replace_with(b.index_path(Typed::new(b.load(load.root, &[], &ty), ty), &path));
        }
        let magnified = Magnified::find(shader, magnified_outputs, settings.float == FloatMode::Strict);
        let mut hosted = Hosted::find(Steps::new(&b, writer, stand_ins), &magnified, request.room > 0);
        let (mut chosen, others) = candidates::for_other_uses(&hosted, &magnified);
        let others = worth::rank(&hosted, settings, others).into_iter();
        chosen.extend(others.filter(|candidate| request.takes(candidate) && places.add(candidate)));

        // Now that it is known what moves, it packs better from the largest down.
        let places = Places::of(request.room_left(), &chosen).unwrap_or(places);
        let declared = places.declare(&b, &mut hosted.steps.writer, request);
        chosen.iter().for_each(|candidate| candidate.replace(&b, || declared.read(candidate, &hosted.steps.writer)));
        for root in hosted.steps.stand_ins.into_keys() {
            root.users().collect::<Vec<_>>().into_iter().for_each(Value::erase);
            shader.delete(root);
        }
        request.work = hosted.steps.writer.finish();
        request.warnings.extend(request.block_warning.take().filter(|_| !chosen.is_empty()));
        !chosen.is_empty() || hosted.has_split
    }
}

fn add_stand_in<'s>(shader: &'s Shader, name: &str, candidate: &Candidate) -> Value<'s> {
    // The linker lends other stages only uniforms that have no layout.
    let qualifiers =
        Qualifiers { layout: vec![Layout::word(LayoutName::Packed)], ..Qualifiers::of_precision(candidate.precision) };
    // Added as a uniform, it would be listed in the interface for good.
    let variable = Variable::new(name, candidate.ty.clone(), Storage::Private, qualifiers);
    let root = shader.add_global(&variable, None);
    shader.describe_variable(root, &Variable { storage: Storage::Uniform, ..variable });
    root
}

fn vectors_taken(shader: &Shader) -> u32 {
    shader
        .globals_of(Storage::Uniform)
        .map(|(_, variable)| layout::locations(&variable.ty))
        .fold(0, u32::saturating_add)
}

impl Request {
    /// Returns whether it changed the shader, which must then be brought into SSA form again.
    pub(crate) fn inline(&mut self, shader: &Shader) -> bool {
        let (has_changed, left) = exact_calls::inline(shader);
        let warning = |span| Diagnostic::warning(span, format!("this call cannot be inlined, {MAY_DIFFER}"));
        self.warnings.extend(left.map(warning));
        has_changed
    }

    fn takes(&self, candidate: &Candidate) -> bool {
        self.takes_integers || !candidate.ty.is_integer()
    }

    fn room_left(&self) -> u32 {
        let taken = self.work.outputs().iter().map(|output| output.columns).sum();
        self.room.saturating_sub(if self.declares_all { taken } else { 0 })
    }
}
