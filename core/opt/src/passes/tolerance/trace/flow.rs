//! Branches become choices, calls are inlined, and loops are unrolled where their trips can be counted.

use lunargoo_gla::{Cfg, Loop, Opcode, Value};

use super::{Lanes, Tracer};
use crate::analysis::trips;
use crate::passes::tolerance::graph::{HIGH, Id, Site};
use crate::passes::tolerance::interval::Interval;
use crate::passes::tolerance::step::Step;
use crate::passes::tolerance::verdict::Outcome;

const MAX_TRIPS: u32 = 64;
/// No loop is unrolled past about this many instructions in all.
const MAX_UNROLLED: usize = 8_000;
/// Calls within calls can double the work at each level.
const MAX_VISITS: usize = 50_000;

/// One call of a function.
struct Frame<'c> {
    cfg: Cfg<'c>,
    /// For each block and each way that it has been reached, the values of its phis.
    arrivals: Vec<Vec<Vec<Lanes>>>,
    results: Vec<Lanes>,
}

impl<'c> Tracer<'c> {
    pub(super) fn call(&mut self, function: Value<'c>, arguments: Vec<Lanes>) -> Option<Lanes> {
        self.values.extend(function.arguments().into_iter().zip(arguments));
        let cfg = Cfg::new(function);
        let mut frame = Frame { arrivals: vec![Vec::new(); cfg.blocks.len()], results: Vec::new(), cfg: cfg.clone() };
        frame.arrivals[0].push(Vec::new());
        self.blocks(&mut frame, &Vec::from_iter(cfg.nodes()))?;
        let selectors = self.selectors(frame.results.len());
        Some(self.choose(&frame.results, &selectors, HIGH))
    }

    /// An inner loop leaves no arrivals in its blocks, so they are passed over afterwards.
    fn blocks(&mut self, frame: &mut Frame<'c>, nodes: &[usize]) -> Option<()> {
        let cfg = frame.cfg.clone();
        nodes.iter().try_for_each(|&node| match cfg.loop_headed_by(node) {
            _ if frame.arrivals[node].is_empty() => Some(()),
            Some(of) => self.repeat(frame, of),
            None => self.block(frame, node),
        })
    }

    fn block(&mut self, frame: &mut Frame<'c>, node: usize) -> Option<()> {
        let (block, arrivals) = (frame.cfg.blocks[node], std::mem::take(&mut frame.arrivals[node]));
        let selectors = self.selectors(arrivals.len());
        for (index, instruction) in block.instructions().enumerate() {
            self.visits += 1;
            let lanes = match instruction.opcode()? {
                _ if self.visits > MAX_VISITS => return None,
                Opcode::Phi => {
                    let site = self.site(instruction);
                    self.choose(&Vec::from_iter(arrivals.iter().map(|phis| phis[index].clone())), &selectors, site)
                }
                Opcode::Br | Opcode::Switch | Opcode::Return | Opcode::Unreachable => break,
                _ => self.instruction(instruction)?,
            };
            self.values.insert(instruction, lanes);
        }
        let end = block.terminator();
        let operand = end.operands().next().map(|operand| self.lanes(operand)).unwrap_or_default();
        let condition = operand.first().and_then(|&id| self.known(id)).filter(|_| end.is(Opcode::Br));
        for (side, &to) in frame.cfg.successors[node].iter().enumerate() {
            if condition.is_none_or(|holds| (holds >= 0.5) == (side == 0)) {
                let incoming = frame.cfg.blocks[to].phis().into_iter().filter_map(|phi| phi.incoming_from(block));
                frame.arrivals[to].push(incoming.map(|value| self.lanes(value)).collect());
            }
        }
        frame.results.extend(end.is(Opcode::Return).then_some(operand));
        Some(())
    }

    fn repeat(&mut self, frame: &mut Frame<'c>, of: &Loop) -> Option<()> {
        let cfg = frame.cfg.clone();
        let body = cfg.instructions_in(of);
        let passes = trips::bound(self.shader, &cfg, of, MAX_TRIPS).map(|bound| bound.trips as usize + 1);
        let passes = passes.filter(|passes| self.visits + passes * body.len() <= MAX_UNROLLED);
        if passes.is_none() {
            // One trip then stands for them all.
            self.pin_arrivals(frame, of.header);
            let phis = cfg.blocks[of.header].phis().into_iter().map(|phi| self.unknown(phi, &[])).collect();
            frame.arrivals[of.header].push(phis);
        }

        let is_used_after = |value: &Value| value.users().any(|user| !cfg.is_defined_in(user, of));
        let mut results: Vec<_> = body.into_iter().filter(is_used_after).map(|value| (value, Vec::new())).collect();
        let exits = cfg.exits(of);
        let departures = |frame: &Frame| exits.iter().map(|&(_, to)| frame.arrivals[to].len()).sum::<usize>();
        for _ in 0..passes.unwrap_or(1) {
            let before = departures(frame);
            if frame.arrivals[of.header].is_empty() {
                break;
            }
            self.block(frame, of.header)?;
            self.blocks(frame, &of.nodes[1..])?;
            if departures(frame) > before {
                results.iter_mut().for_each(|(value, ends)| ends.extend(self.values.get(value).cloned()));
            }
        }
        self.pin_arrivals(frame, of.header);
        let selectors = self.selectors(passes.unwrap_or(1));
        for (value, ends) in results {
            let lanes = self.choose(&ends, &selectors, HIGH);
            self.values.insert(value, lanes);
        }
        Some(())
    }

    fn pin_arrivals(&mut self, frame: &mut Frame, node: usize) {
        for lanes in frame.arrivals[node].drain(..).flatten() {
            self.graph.pin(&lanes, HIGH, Outcome::NotFollowed);
        }
    }

    /// For a choice among `count`.
    pub(super) fn selectors(&mut self, count: usize) -> Vec<Id> {
        (1..count).map(|_| self.graph.input(Interval::UNIT, HIGH, false, 0)).collect()
    }

    /// The choices form a balanced tree, so that a search meets each about as often.
    pub(super) fn choose(&mut self, choices: &[Lanes], selectors: &[Id], site: Site) -> Lanes {
        let (first, second) = match choices {
            [] => return Vec::new(),
            [only] => return self.convert(only, site),
            _ => choices.split_at(choices.len() / 2),
        };
        let sides = [first, second].map(|side| self.choose(side, &selectors[1..], site));
        let either =
            |(&a, &b): (&Id, &Id)| if a == b { a } else { self.graph.add(Step::Choose, &[a, b, selectors[0]], site) };
        let chosen = sides[0].iter().zip(&sides[1]).map(either).collect();
        self.keep_shortness(&sides, chosen)
    }
}
