//! Loop counters and trip counts.

use lunargoo_gla::{Cfg, Loop, Native, Opcode, Shader, Value};
use lunargoo_lang::{Constant, Op, Type};
use rustc_hash::FxHashMap;

/// A loop that leaves by `branch` after `trips` whole trips, unless another exit comes first.
pub struct Bound<'c> {
    pub branch: Value<'c>,
    pub leaves_on: bool,
    pub trips: u32,
}

/// Runs the loop on what is constant in it. So any counter will do, float ones too.
pub fn bound<'c>(shader: &Shader, cfg: &Cfg<'c>, of: &Loop, limit: u32) -> Option<Bound<'c>> {
    let (&[latch], entry) = (&of.latches[..], cfg.entry_of(of)?) else { return None };
    let is_always_tested =
        |&(from, _): &(usize, usize)| cfg.dominates(from, latch) && cfg.loop_of[from] == cfg.loop_of[of.header];
    let exits = cfg.exits(of).into_iter().filter(is_always_tested);
    let mut tests: Vec<(Value, bool)> =
        exits.map(|(from, to)| (cfg.blocks[from].terminator(), cfg.successors[from][0] == to)).collect();
    tests.retain(|(branch, _)| branch.is(Opcode::Br));

    let phis = cfg.blocks[of.header].phis();
    let (mut trip, mut from) = (Trip { shader, known: FxHashMap::default() }, entry);
    for trips in 0..=limit {
        let known =
            phis.iter().map(|&phi| (phi, phi.incoming_from(from).and_then(|value| trip.evaluate(value, 0)))).collect();
        (trip, from) = (Trip { shader, known }, cfg.blocks[latch]);
        tests.retain(|(branch, _)| trip.evaluate(branch.operand(0), 0).is_some());
        for &(branch, leaves_on) in &tests {
            if trip.evaluate(branch.operand(0), 0)?.scalars[0].is_true() == leaves_on {
                return Some(Bound { branch, leaves_on, trips });
            }
        }
        tests.first()?;
    }
    None
}

struct Trip<'s> {
    shader: &'s Shader,
    known: FxHashMap<Value<'s>, Option<Constant>>,
}

impl<'c> Trip<'c> {
    fn evaluate(&mut self, value: Value<'c>, depth: u32) -> Option<Constant> {
        const MAX_DEPTH: u32 = 16;
        let value = self.shader.without_precision(value);
        if let Some(known) = self.known.get(&value) {
            return known.clone();
        }
        let ty = self.shader.glsl_type(value.ty()).filter(|ty| matches!(ty, Type::Vector(..)) && depth < MAX_DEPTH)?;
        let result = self.shader.constant(value, &ty).or_else(|| self.fold(value, ty, depth));
        self.known.insert(value, result.clone());
        result
    }

    fn fold(&mut self, value: Value<'c>, ty: Type, depth: u32) -> Option<Constant> {
        let (op, result, operands): (Op, Type, Vec<(Value, Type)>) = match self.shader.callee(value) {
            Some(callee) => {
                (callee.op, callee.result.clone(), value.operands().zip(callee.inputs().cloned()).collect())
            }
            None => {
                let Native { op, operands, signed } = Native::of(value)?;
                let typed = |operand: Value<'c>| {
                    Some((operand, self.shader.glsl_type(operand.ty())?.with_sign(signed != Some(false))))
                };
                (op, ty, operands.into_iter().map(typed).collect::<Option<_>>()?)
            }
        };
        let fold = op.info().fold?;
        let constant =
            |(operand, ty): (Value<'c>, Type)| Some(Constant::new(ty, self.evaluate(operand, depth + 1)?.scalars));
        fold.apply(&result, &operands.into_iter().map(constant).collect::<Option<Vec<_>>>()?)
    }
}

/// The index of a loop that can be written `for (i = start; i < bound; i += step)`.
pub struct Counter<'c> {
    pub phi: Value<'c>,
    /// Adds a value that the loop does not change.
    pub step: Value<'c>,
    /// Compares it with the bound.
    pub test: Value<'c>,
}

pub fn counter<'c>(shader: &Shader, cfg: &Cfg<'c>, of: &Loop) -> Option<Counter<'c>> {
    let (header, &[latch]) = (cfg.blocks[of.header], &of.latches[..]) else { return None };
    if !header.terminator().is(Opcode::Br) || cfg.successors[of.header].iter().all(|&to| of.contains(to)) {
        return None;
    }
    let mut test = header.terminator().operand(0);
    if shader.op(test) == Some(Op::Not) {
        test = test.operand(0);
    }
    shader.op(test)?.mirrored()?;
    let is_fixed = |value: Value| {
        let value = shader.without_precision(value);
        !cfg.is_defined_in(value, of)
            || shader.access(value).is_some_and(|a| a.constant_path().is_some() && !shader.behaviour(value).reads)
    };
    test.operands().map(|operand| shader.without_precision(operand)).find_map(|phi| {
        if !phi.is_phi() || phi.block() != header {
            return None;
        }
        let step = shader.without_precision(phi.incoming_from(cfg.blocks[latch])?);
        let adds =
            |index: u32| shader.without_precision(step.operand(index)) == phi && is_fixed(step.operand(1 - index));
        match shader.op(step)? {
            Op::Add if adds(0) || adds(1) => Some(Counter { phi, step, test }),
            Op::Subtract if adds(0) => Some(Counter { phi, step, test }),
            _ => None,
        }
    })
}
