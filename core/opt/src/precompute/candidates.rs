//! The values that the host could compute, and that something reads which it could not.

use lunargoo_gla::{Builder, Cfg, Value};
use lunargoo_lang::{Precision, Type};
use lunargoo_precomputation::{Node, Operation, Step};
use rustc_hash::FxHashSet;

use super::choices;
use super::hosted::Hosted;
use super::magnified::{Magnified, only_moves};
use crate::analysis::lanes;
use crate::analysis::precision::Precisions;

pub struct Candidate<'s> {
    pub value: Value<'s>,
    pub ty: Type,
    pub precision: Option<Precision>,
    pub lanes: Vec<Lane>,
    /// Each user, and which of its operands.
    uses: Vec<(Value<'s>, u32)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lane {
    Stored(Node),
    /// The shader can write it out.
    Constant(Node),
    Unread,
}

impl<'s> Candidate<'s> {
    /// Each once.
    pub fn stored(&self) -> Vec<Node> {
        let stored =
            self.lanes.iter().filter_map(|&lane| if let Lane::Stored(node) = lane { Some(node) } else { None });
        let mut seen = FxHashSet::default();
        stored.filter(|&node| seen.insert(node)).collect()
    }

    /// For each lane. One that is not read repeats another.
    pub fn nodes(&self) -> Vec<Node> {
        let any = self.stored()[0];
        self.lanes
            .iter()
            .map(|&lane| if let Lane::Stored(node) | Lane::Constant(node) = lane { node } else { any })
            .collect()
    }

    /// Gives its uses what `build` makes in its place.
    pub fn replace(&self, b: &Builder<'s>, build: impl FnOnce() -> Value<'s>) {
        b.move_before(if self.value.is_phi() { self.value.block().start() } else { self.value });
        let new = build();
        self.uses.iter().for_each(|&(user, index)| user.set_operand(index, new));
    }
}

/// Exact values, with the uses by which they may lead to a position.
pub fn for_exact_uses<'s>(hosted: &Hosted<'_, 's>, magnified: &Magnified) -> Vec<Candidate<'s>> {
    find(hosted, |value, user| {
        hosted.is_exact(value) && may_pass_on(hosted, user) && is_open(hosted, magnified, value, user)
    })
}

/// The loads of stand-ins, which must go, and then all else that is no part of a position.
pub fn for_other_uses<'s>(hosted: &Hosted<'_, 's>, magnified: &Magnified) -> (Vec<Candidate<'s>>, Vec<Candidate<'s>>) {
    let is_free = |value: Value, user: Value| !(hosted.is_exact(value) && may_pass_on(hosted, user));
    let mut idle_branches = FxHashSet::default();
    for cfg in hosted.steps.b.shader.functions().into_iter().map(Cfg::new) {
        let is_idle =
            |&node: &usize| cfg.successors[node].len() > 1 && choices::only_chooses(&hosted.steps, &cfg, node);
        idle_branches.extend((0..cfg.blocks.len()).filter(is_idle).map(|node| cfg.blocks[node].terminator()));
    }
    let takes = |value, user| {
        hosted.steps.is_stand_in(value)
            || (is_free(value, user) && !idle_branches.contains(&user) && is_open(hosted, magnified, value, user))
    };
    find(hosted, takes).into_iter().partition(|candidate| hosted.steps.is_stand_in(candidate.value))
}

fn is_open<'s>(hosted: &Hosted<'_, 's>, magnified: &Magnified, value: Value<'s>, user: Value<'s>) -> bool {
    hosted.get(user).is_none() && hosted.may_read(magnified, user, value)
}

/// Any other arithmetic would be exact itself, if it led to a position.
fn may_pass_on(hosted: &Hosted, user: Value) -> bool {
    let shader = hosted.steps.b.shader;
    shader.is_exact(user) || only_moves(shader, user) || user.ty().is_bool()
}

/// `takes` says which uses of a value count.
fn find<'s>(hosted: &Hosted<'_, 's>, takes: impl Fn(Value<'s>, Value<'s>) -> bool) -> Vec<Candidate<'s>> {
    let (shader, steps) = (hosted.steps.b.shader, hosted.steps.writer.written().steps());
    let (demanded, mut found) = (lanes::demanded_in(shader), Vec::new());
    // A sign is free in the instruction that reads it.
    let computes = |node: Node| match &steps[node].1 {
        Step::Apply(Operation::Abs | Operation::Negate, operands) => matches!(steps[operands[0]].1, Step::Apply(..)),
        step => matches!(step, Step::Apply(..)),
    };
    for function in shader.functions() {
        let precisions = Precisions::infer(shader, function);
        for value in Cfg::new(function).instructions() {
            let Some((nodes, ty)) = hosted.get(value).and_then(|nodes| Some((nodes, shader.glsl_type(value.ty())?)))
            else {
                continue;
            };
            let lane = |(index, &node): (usize, &Node)| match (&steps[node].1, demanded.get(&value)) {
                (_, Some(mask)) if mask >> index & 1 == 0 => Lane::Unread,
                (&Step::Constant(bits), _) if !ty.is_float() || f32::from_bits(bits).is_finite() => {
                    Lane::Constant(node)
                }
                _ => Lane::Stored(node),
            };
            let (lanes, mut uses) = (nodes.iter().enumerate().map(lane).collect(), value.uses());
            uses.retain(|&(user, _)| takes(value, user));
            let precision = precisions.of(value).or(shader.header.ceiling).filter(|_| ty.takes_precision());
            let candidate = Candidate { value, ty, precision, lanes, uses };
            let is_work = candidate.stored().into_iter().any(computes) || hosted.steps.is_stand_in(value);
            found.extend((is_work && !candidate.uses.is_empty()).then_some(candidate));
        }
    }
    found
}
