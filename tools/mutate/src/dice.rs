//! Random choices of what a step might change. The step itself then says whether it applies.

use lunargoo_gla::Value;
use rustc_hash::FxHashSet;

use crate::fragile;
use crate::names::{Name, Point};
use crate::probe::Probe;
use crate::region::Region;
use crate::subject::Subject;

/// Copies of copies would otherwise double the shader again and again.
const MAX_REGION_INSTRUCTIONS: usize = 160;
/// How many points after its start a region may end.
const MAX_REGION_POINTS: usize = 24;

pub struct Dice {
    random: fastrand::Rng,
    /// The names in the source that are never picked, nor their copies.
    spared: FxHashSet<Name>,
}

impl Dice {
    pub fn new(subject: &Subject, seed: u64) -> Self {
        let spared = fragile::divergent_derivatives(subject).into_iter().filter_map(|i| subject.names.of(i).cloned());
        Self { random: fastrand::Rng::with_seed(seed), spared: spared.collect() }
    }

    /// The same on 32-bit and 64-bit hosts.
    pub fn below(&mut self, bound: u32) -> u32 {
        self.random.u32(..bound)
    }

    pub fn flip(&mut self) -> bool {
        self.random.bool()
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        (!items.is_empty()).then(|| items[self.below(items.len() as u32) as usize].clone())
    }

    /// An instruction that passes `test`, if a sample of the code has one.
    pub fn instruction<'c>(
        &mut self,
        subject: &Subject<'c>,
        test: impl Fn(Value<'c>) -> bool,
    ) -> Option<(Name, Value<'c>)> {
        const SAMPLE: usize = 32;
        (0..SAMPLE).find_map(|_| {
            let name = self.pick(subject.names.all()).filter(|name| !self.spared.contains(&name.original()))?;
            let instruction = subject.names.instruction(&name).filter(|&instruction| test(instruction))?;
            Some((name, instruction))
        })
    }

    pub fn probe(&mut self, subject: &Subject, near: Value) -> Option<Probe> {
        self.pick(&Probe::all(subject, near.block().function()))
    }

    /// An instruction, and a probe that can be read there.
    pub fn probed<'c>(&mut self, subject: &Subject<'c>, test: impl Fn(Value<'c>) -> bool) -> Option<(Name, Probe)> {
        let (name, instruction) = self.instruction(subject, test)?;
        Some((name, self.probe(subject, instruction)?))
    }

    /// With the instruction that follows it.
    pub fn point<'c>(&mut self, subject: &Subject<'c>) -> Option<(Point, Value<'c>)> {
        let (name, _) = self.instruction(subject, |_| true)?;
        let point = if self.flip() { Point::Before(name) } else { Point::After(name) };
        subject.cut(&point).map(|cut| (point, cut))
    }

    /// With its first instruction.
    pub fn region<'c>(&mut self, subject: &Subject<'c>) -> Option<(Region, Value<'c>)> {
        let (from, first) = self.point(subject)?;
        let survey = subject.survey(first);
        let onwards =
            std::iter::successors(Some(first), |i| i.next().or_else(|| Some(survey.rejoin(i.block())?.start())));
        let ends: Vec<&Name> = onwards.filter_map(|i| subject.names.of(i)).take(MAX_REGION_POINTS).collect();
        let region = Region { from, to: Point::After(self.pick(&ends)?.clone()) };
        let code = region.find(subject)?.code;
        (code.len() <= MAX_REGION_INSTRUCTIONS && !fragile::writes_rounded_colour(subject, &code))
            .then_some((region, first))
    }
}
