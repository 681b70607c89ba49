//! Steps that put a region inside a construct which runs it exactly once.

use lunargoo_gla::Block;
use lunargoo_lang::{Op, Type, feature};
use serde::{Deserialize, Serialize};

use super::Transformation;
use crate::dice::Dice;
use crate::edit::{Edit, compute, zero_from};
use crate::probe::Probe;
use crate::region::{Extent, Region};
use crate::slots::Form;
use crate::subject::Subject;

pub(super) fn propose_probed(subject: &Subject, dice: &mut Dice) -> Option<(Region, Probe)> {
    let (region, first) = dice.region(subject)?;
    Some((region, dice.probe(subject, first)?))
}

pub(super) fn find_probed<'c>(subject: &Subject<'c>, region: &Region, probe: &Probe) -> Option<Extent<'c>> {
    region.find(subject).filter(|extent| probe.reaches(subject, extent.first).is_some())
}

/// `if (probe < bound) { copy } else { region }`, so the value of the condition does not matter. With no bound the
/// condition is false, which a region needs if invocations must run it together.
///
/// Makes `test`, `choice` and the copies.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct WrapInSelection {
    pub region: Region,
    probe: Probe,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    bound: Option<u8>,
}

impl<'c> Transformation<'c> for WrapInSelection {
    type Site = Extent<'c>;

    fn propose(subject: &Subject, dice: &mut Dice) -> Option<Self> {
        let (region, probe) = propose_probed(subject, dice)?;
        let may_diverge = !subject.is_convergent(&region.find(subject)?.code);
        Some(Self { region, probe, bound: may_diverge.then(|| 1 + dice.below(15) as u8) })
    }

    fn applies(&self, subject: &Subject<'c>) -> Option<Extent<'c>> {
        let extent = find_probed(subject, &self.region, &self.probe)?;
        (self.bound.is_none() || !subject.is_convergent(&extent.code)).then_some(extent)
    }

    fn apply(&self, extent: Extent<'c>, edit: &mut Edit<'_, 'c>) {
        let body = extent.isolate(edit);
        let copy = body.copy(edit, body.after);
        edit.end_with(body.before, "choice", |edit, b| {
            let test = match self.bound {
                Some(bound) => self.probe.sometimes(edit, b, bound),
                None => self.probe.never(edit, b),
            };
            b.branch(edit.name("test", test), copy, body.entry());
        });
    }
}

/// `if (!false) { region }`. Makes `test` and `choice`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct WrapInGuard {
    pub region: Region,
    probe: Probe,
}

impl<'c> Transformation<'c> for WrapInGuard {
    type Site = Extent<'c>;

    fn propose(subject: &Subject, dice: &mut Dice) -> Option<Self> {
        propose_probed(subject, dice).map(|(region, probe)| Self { region, probe })
    }

    fn applies(&self, subject: &Subject<'c>) -> Option<Extent<'c>> {
        find_probed(subject, &self.region, &self.probe)
    }

    fn apply(&self, extent: Extent<'c>, edit: &mut Edit<'_, 'c>) {
        let body = extent.isolate(edit);
        edit.end_with(body.before, "choice", |edit, b| b.branch(edit.never(b, &self.probe), body.after, body.entry()));
    }
}

/// `for (int i = 0; i < 1; i++) { region }`, which fits Appendix A of ES 1.00. With a probe, the bound is
/// `1 + int(false)`, so that the loop cannot be unrolled.
///
/// Makes `choice`, and with a probe `test`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct WrapInLoop {
    pub region: Region,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    probe: Option<Probe>,
}

impl<'c> Transformation<'c> for WrapInLoop {
    type Site = Extent<'c>;

    fn propose(subject: &Subject, dice: &mut Dice) -> Option<Self> {
        let (region, first) = dice.region(subject)?;
        let probe = dice.probe(subject, first).filter(|_| subject.has(feature::GENERAL_LOOPS) && dice.flip());
        Some(Self { region, probe })
    }

    fn applies(&self, subject: &Subject<'c>) -> Option<Extent<'c>> {
        match &self.probe {
            Some(probe) => find_probed(subject, &self.region, probe).filter(|_| subject.has(feature::GENERAL_LOOPS)),
            None => self.region.find(subject),
        }
    }

    fn apply(&self, extent: Extent<'c>, edit: &mut Edit<'_, 'c>) {
        let body = extent.isolate(edit);
        let (function, form) = (body.before.function(), Form::new(edit.shader, Type::INT, None));
        let [header, start, step, merge] = ["loop", "body", "continue", "merge"].map(|n| Block::append_to(function, n));
        let b = edit.before(body.before.terminator());
        let (counter, one) = (b.add_slot(function, &edit.identifier("i"), &form.ty), b.index(1));
        let bound = self.probe.as_ref().map_or(one, |probe| {
            let zero = zero_from(&b, edit.never(&b, probe), &form);
            compute(&b, Op::Add, &form, &[zero, one])
        });
        b.store_slot(counter, b.index(0));
        body.before.set_successor(0, header);

        b.move_to_end(header);
        let marker = b.loop_marker();
        b.branch(compute(&b, Op::Less, &form, &[b.load_slot(counter), bound]), start, merge);
        edit.name("choice", header.terminator());

        b.move_to_end(start);
        b.signal(Op::Body);
        b.jump(body.entry());
        body.last.set_successor(0, step);

        b.move_to_end(step);
        b.store_slot(counter, compute(&b, Op::Add, &form, &[b.load_slot(counter), one]));
        b.jump(header);

        b.move_to_end(merge);
        b.opaque_op(Op::Merge, &Type::Void, &[marker]);
        b.jump(body.after);
    }
}

/// `switch (int(false)) { case 1: copy; case 0: region; break; case 2: break; }`. The middle end would make `if`s
/// of fewer cases.
///
/// Makes `test`, `choice`, the jump `skip`, and the copies.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct WrapInSwitch {
    pub region: Region,
    probe: Probe,
}

impl<'c> Transformation<'c> for WrapInSwitch {
    type Site = Extent<'c>;

    fn propose(subject: &Subject, dice: &mut Dice) -> Option<Self> {
        propose_probed(subject, dice).map(|(region, probe)| Self { region, probe })
    }

    fn applies(&self, subject: &Subject<'c>) -> Option<Extent<'c>> {
        find_probed(subject, &self.region, &self.probe).filter(|_| subject.has(feature::SWITCH))
    }

    fn apply(&self, extent: Extent<'c>, edit: &mut Edit<'_, 'c>) {
        let body = extent.isolate(edit);
        let (falling, skip) = (body.copy(edit, body.entry()), edit.path_to(body.after, "skip"));
        edit.end_with(body.before, "choice", |edit, b| {
            let selector = zero_from(b, edit.never(b, &self.probe), &Form::new(edit.shader, Type::INT, None));
            b.switch(selector, body.after, &[(b.index(1), falling), (b.index(0), body.entry()), (b.index(2), skip)]);
        });
    }
}
