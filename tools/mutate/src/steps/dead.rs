//! Steps that add code behind a condition which is false only at run time. Each makes `test` and `choice`.
//!
//! The dead code would change the result if it ran, and writes only what the source writes too.

use lunargoo_gla::{Block, Value};
use lunargoo_lang::{Effects, LayoutName, Op, Stage, Storage};
use serde::{Deserialize, Serialize};

use super::Transformation;
use super::values::{Held, decoy};
use super::wrappers::{find_probed, propose_probed};
use crate::dice::Dice;
use crate::edit::Edit;
use crate::fragile::{passed_over, writes_rounded_colour};
use crate::names::{Name, Point};
use crate::probe::Probe;
use crate::region::{Extent, Region};
use crate::subject::Subject;

/// `if (false) { copy } region`
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct DeadBlock {
    pub region: Region,
    probe: Probe,
}

impl<'c> Transformation<'c> for DeadBlock {
    type Site = Extent<'c>;

    fn propose(subject: &Subject, dice: &mut Dice) -> Option<Self> {
        propose_probed(subject, dice).map(|(region, probe)| Self { region, probe })
    }

    fn applies(&self, subject: &Subject<'c>) -> Option<Extent<'c>> {
        find_probed(subject, &self.region, &self.probe)
    }

    fn apply(&self, extent: Extent<'c>, edit: &mut Edit<'_, 'c>) {
        let body = extent.isolate(edit);
        let copy = body.copy(edit, body.entry());
        edit.end_with(body.before, "choice", |edit, b| b.branch(edit.never(b, &self.probe), copy, body.entry()));
    }
}

/// `x = value; if (false) x = decoy;`. Also makes `store`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct DeadStore {
    pub assignment: Name,
    probe: Probe,
}

impl<'c> Transformation<'c> for DeadStore {
    type Site = (Held<'c>, Value<'c>);

    fn propose(subject: &Subject<'c>, dice: &mut Dice) -> Option<Self> {
        let fits = |i: Value<'c>| subject.is_assignment(i) && !writes_rounded_colour(subject, &[i]);
        dice.probed(subject, fits).map(|(assignment, probe)| Self { assignment, probe })
    }

    fn applies(&self, subject: &Subject<'c>) -> Option<Self::Site> {
        let store = subject.names.instruction(&self.assignment).filter(|&i| subject.is_assignment(i))?;
        self.probe.reaches(subject, store)?;
        Some((Held::by(subject, &self.assignment)?, subject.cut(&Point::After(self.assignment.clone()))?))
    }

    fn apply(&self, (held, next): Self::Site, edit: &mut Edit<'_, 'c>) {
        let (head, rest) = (next.block(), next.split_block("live"));
        let dead = edit.path_to(rest, "end");
        let (store, operand) = held.uses[0];
        let copy = edit.name("store", edit.before(dead.terminator()).copy(store));
        copy.set_operand(operand, decoy(edit.shader, &held.form.ty, held.value));
        edit.end_with(head, "choice", |edit, b| b.branch(edit.never(b, &self.probe), dead, rest));
    }
}

/// Declares a step that adds `if (false) goto target;`, given the function that finds the target.
macro_rules! dead_jump {
    ($(#[$doc:meta])* $kind:ident, $target:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
        #[serde(deny_unknown_fields)]
        pub struct $kind {
            pub at: Point,
            probe: Probe,
        }

        impl<'c> Transformation<'c> for $kind {
            type Site = (Value<'c>, Block<'c>);

            fn propose(subject: &Subject, dice: &mut Dice) -> Option<Self> {
                let (at, probe) = propose_point(subject, dice)?;
                let from = subject.cut(&at)?;
                let passed = passed_over(from, Some($target(subject, from)?));
                (!writes_rounded_colour(subject, &passed)).then_some(Self { at, probe })
            }

            fn applies(&self, subject: &Subject<'c>) -> Option<Self::Site> {
                let from = subject.cut(&self.at)?;
                self.probe.reaches(subject, from)?;
                let to = $target(subject, from).filter(|&to| to != from.block())?;
                subject.survey(from).can_jump(from, to).then_some((from, to))
            }

            fn apply(&self, (from, to): Self::Site, edit: &mut Edit<'_, 'c>) {
                edit.add_dead_edge(&edit.survey(from), from, &self.probe, to);
            }
        }
    };
}

dead_jump!(
    /// `if (false) break;`, out of the innermost loop.
    DeadBreak,
    after_loop
);
dead_jump!(
    /// `if (false) continue;`
    DeadContinue,
    end_of_trip
);
dead_jump!(
    /// `if (false) return;`, with whatever the result holds by then.
    DeadReturn,
    end_of_function
);

fn propose_point(subject: &Subject, dice: &mut Dice) -> Option<(Point, Probe)> {
    let (at, next) = dice.point(subject)?;
    Some((at, dice.probe(subject, next)?))
}

fn after_loop<'c>(subject: &Subject<'c>, from: Value<'c>) -> Option<Block<'c>> {
    let survey = subject.survey(from);
    let of = &survey.cfg.loops[survey.cfg.loop_of[survey.node(from)]?];
    let marker = survey.cfg.blocks[of.header].instructions().find(|&i| subject.shader.is_call_of(i, Op::Loop))?;
    marker.users().next().map(Value::block)
}

fn end_of_trip<'c>(subject: &Subject<'c>, from: Value<'c>) -> Option<Block<'c>> {
    let survey = subject.survey(from);
    let of = &survey.cfg.loops[survey.cfg.loop_of[survey.node(from)]?];
    let &[latch] = &of.latches[..] else { return None };
    (survey.cfg.loop_of[latch] == survey.cfg.loop_of[of.header]).then(|| survey.cfg.blocks[latch])
}

fn end_of_function<'c>(subject: &Subject, from: Value<'c>) -> Option<Block<'c>> {
    let function = from.block().function();
    if function == subject.shader.main() && subject.source_has(|op| subject.must_stay_at_top_level(op)) {
        return None;
    }
    let mut returns = function.returns().map(Value::block);
    returns.next().filter(|_| returns.next().is_none())
}

/// `if (false) discard;`. Also makes `discard`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct DeadDiscard {
    pub at: Point,
    probe: Probe,
}

/// A `discard` stops a driver from testing depth early, which shows if hidden fragments write to memory.
fn may_gain_a_discard(subject: &Subject) -> bool {
    let shader = subject.shader;
    let mut layouts = shader.header.layouts.iter().flat_map(|declared| &declared.layout);
    let is_settled =
        layouts.any(|entry| entry.name == LayoutName::EarlyFragmentTests) || subject.source_has(|op| op == Op::Discard);
    let is_stored = |(root, _)| shader.accesses(root).iter().any(|access| access.is_store());
    let writes_memory = || {
        subject.source_has(|op| matches!(op.info().effects, Effects::Write | Effects::Anything))
            || shader.globals_of(Storage::Buffer).any(is_stored)
    };
    shader.header.stage == Stage::Fragment
        && !subject.source_has(|op| subject.must_stay_at_top_level(op))
        && (is_settled || !writes_memory())
}

impl<'c> Transformation<'c> for DeadDiscard {
    type Site = Value<'c>;

    fn propose(subject: &Subject, dice: &mut Dice) -> Option<Self> {
        propose_point(subject, dice).map(|(at, probe)| Self { at, probe })
    }

    fn applies(&self, subject: &Subject<'c>) -> Option<Value<'c>> {
        let next = subject.cut(&self.at).filter(|_| may_gain_a_discard(subject))?;
        self.probe.reaches(subject, next).and(Some(next))
    }

    fn apply(&self, next: Value<'c>, edit: &mut Edit<'_, 'c>) {
        let (survey, b, dead) = (edit.survey(next), edit.builder(), Block::append_to(next.block().function(), "dead"));
        b.move_to_end(dead);
        b.signal(Op::Discard);
        b.unreachable();
        edit.name("discard", dead.start());
        edit.add_dead_edge(&survey, next, &self.probe, dead);
    }
}
