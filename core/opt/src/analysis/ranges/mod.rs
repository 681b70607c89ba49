//! What values a number can take: its bounds, and whether it can be NaN, infinite or a fraction.
//!
//! Each lane is followed back when it is asked for. An integer's range is that of its bits read as
//! signed, and only those of 32 bits are followed.

mod interval;
mod transfer;

use std::cell::RefCell;

pub use interval::{Nan, Range};
use lunargoo_gla::{Cfg, Loop, Opcode, Shader, Value, trace_lane, trace_moves};
use lunargoo_lang::{BuiltIn, Op};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use transfer::Bearing;

use super::{Term, trips};

const MAX_DEPTH: u32 = 24;

/// It remembers values by their handles, so none may be erased while it lives.
pub struct Ranges<'s> {
    shader: &'s Shader,
    known: RefCell<FxHashMap<(Value<'s>, u32), Range>>,
    /// Operands that have less are not followed, and may be anything.
    least_bearing: Bearing,
}

impl<'s> Ranges<'s> {
    pub fn new(shader: &'s Shader, cfg: &Cfg<'s>) -> Self {
        let ranges = Self { shader, known: RefCell::default(), least_bearing: Bearing::Doubts };
        for of in &cfg.loops {
            let counted = ranges.of_counter(cfg, of).map(|(phi, range)| ((phi, 0), range));
            ranges.known.borrow_mut().extend(counted);
        }
        ranges
    }

    /// For one who reads only the bounds, which is far less work. It says of more values that they can be NaN.
    pub fn for_bounds(shader: &'s Shader, cfg: &Cfg<'s>) -> Self {
        Self { least_bearing: Bearing::Bounds, ..Self::new(shader, cfg) }
    }

    /// Over all lanes.
    pub fn of(&self, value: Value<'s>) -> Range {
        self.of_all(value, 0)
    }

    /// A scalar serves every lane.
    pub fn of_lane(&self, value: Value<'s>, lane: u32) -> Range {
        self.follow(value, lane, 0)
    }

    fn of_all(&self, value: Value<'s>, depth: u32) -> Range {
        (1..value.ty().lanes()).fold(self.follow(value, 0, depth), |all, lane| all.or(self.follow(value, lane, depth)))
    }

    fn follow(&self, value: Value<'s>, lane: u32, depth: u32) -> Range {
        let ty = value.ty();
        let is_float = ty.is_float();
        let unknown = if is_float { Range::ANY } else { Range::of_type(ty) };
        let is_followed = is_float || matches!(ty.int_bits(), Some(1 | 32));
        let source = trace_moves(value, if lane == 0 { 0 } else { lane.min(ty.lanes() - 1) }).filter(|_| is_followed);
        let Some((value, lane)) = source else { return unknown };
        if value.is_constant() {
            let int = || Some(f64::from(trace_lane(value, lane)?.0.as_int()? as i32));
            return value.float_in(lane).or_else(int).map_or(unknown, Range::exactly);
        }
        if let Some(&known) = self.known.borrow().get(&(value, lane)) {
            return known;
        }
        // What was not looked at may hide a pole.
        if depth == MAX_DEPTH {
            return unknown.doubtful();
        }
        // A cycle adds no doubt of its own.
        self.known.borrow_mut().insert((value, lane), unknown);
        let range = self.derive(value, lane, depth + 1).map_or(unknown, |range| range.fitted_to(value.ty()));
        self.known.borrow_mut().insert((value, lane), range);
        range
    }

    fn derive(&self, value: Value<'s>, lane: u32, depth: u32) -> Option<Range> {
        if value.is_phi() {
            return value.operands().map(|operand| self.follow(operand, lane, depth)).reduce(Range::or);
        }
        if let Some(access) = self.shader.access(value) {
            use BuiltIn::*;
            return match (access.variable.built_in(), lane) {
                (Some(FragCoord), 0 | 1) if access.path.is_empty() => Some(Range::between(0.0, 1e6)),
                (Some(InstanceId | InvocationId | LocalInvocationId | LocalInvocationIndex), _) => {
                    Some(Range::between(0.0, i32::MAX.into()))
                }
                _ if access.variable.storage.is_interface() => None,
                _ => Some(Range::ANY.doubtful()),
            };
        }
        if value.is(Opcode::ZExt) && value.operand(0).ty().is_bool() {
            return Some(Range::between(0.0, 1.0));
        }
        let Some(term) = Term::of(self.shader, value) else { return Some(Range::ANY.doubtful()) };
        let is_followed = transfer::bearing(term.op) >= self.least_bearing;
        let operand = |value: Value<'s>| match term.op.info().per_lane {
            _ if !is_followed => Range::ANY.doubtful(),
            true => self.follow(value, lane, depth),
            false => self.of_all(value, depth),
        };
        let mut operands = SmallVec::<[Range; 4]>::new();
        term.operands.iter().for_each(|x| operands.push(operand(x.value)));
        Some(transfer::apply(&term, &operands))
    }

    /// For `for (i = start; i < bound; i += step)`, with a step above zero.
    fn of_counter(&self, cfg: &Cfg<'s>, of: &Loop) -> Option<(Value<'s>, Range)> {
        let trips::Counter { phi, step, test } = trips::counter(self.shader, cfg, of)?;
        let stays_while_true =
            cfg.blocks[of.header].terminator().operand(0) == test && of.contains(cfg.successors[of.header][0]);
        let test = Term::of(self.shader, test).filter(|_| stays_while_true)?;
        let is_upper_bound = matches!(test.op, Op::Less | Op::LessEqual)
            && self.shader.without_precision(test.operands[0].value) == phi
            && self.shader.op(step) == Some(Op::Add);
        let constant = |value: Value<'s>| Some(self.of(value)).filter(|_| value.is_constant() && is_upper_bound);
        let (start, step) = (constant(phi.incoming_from(cfg.entry_of(of)?)?)?.low, constant(step.operand(1))?.low);
        let bound = constant(test.operands[1].value).map(|bound| bound.high).filter(|&bound| bound >= 0.0);
        let high = match bound {
            Some(bound) => bound + step,
            // It reaches the bound before it can wrap.
            None if test.op == Op::Less && step == 1.0 && test.operands[0].ty.is_signed() => i32::MAX.into(),
            None => return None,
        };
        let is_sound = step > 0.0 && start >= 0.0 && phi.ty().int_bits() == Some(32);
        is_sound.then(|| (phi, Range::between(start, high.max(start)).fitted_to(phi.ty())))
    }
}
