//! Computes only the lanes that are used, and each of those once.
//!
//! ```text
//! (a * b).xz            a.xz * b.xz
//! vec3(s) * vec3(t)     vec3(s * t)
//! v * vec3(2, 2, 1)     vec3(v.xy * 2.0, v.z)
//! v + 1.0, v + vec2(1, 2)      t = v + 1.0, vec2(t.x, v.y + 2.0)
//! ```

mod products;
mod shared;

use lunargoo_gla::{Callee, Native, Opcode, Value, trace_lane};
use lunargoo_lang::Op;
use shared::{Done, LaneWork};

use super::rewriter::Rewriter;
use super::{Level, Session};
use crate::analysis::lanes::{self, common_source, is_per_lane};

pub(super) fn run(s: &Session, function: Value) -> bool {
    let mut allowance = products::MAX_WRITTEN_OUT;
    // What is narrowed may show that its operands can be.
    let changed = narrow_all(s, function, &mut allowance);
    if changed {
        narrow_all(s, function, &mut allowance);
    }
    changed
}

fn narrow_all(s: &Session, function: Value, allowance: &mut u32) -> bool {
    let r = Rewriter::new(s, function);
    let demanded = lanes::demanded(s.shader, &r.instructions);
    let mut done = Done::new(&r);
    for &instruction in r.instructions.iter().filter(|i| i.is_used()) {
        let is_scalar = !instruction.ty().is_vector();
        let mask = if is_scalar { instruction.ty().is_float().then_some(&1) } else { demanded.get(&instruction) };
        let Some(&mask) = mask else { continue };
        r.visit(instruction);
        let new = match is_per_lane(s.shader, instruction) {
            true => narrow(&r, instruction, mask, &mut done),
            false if is_scalar => share_scalar(&r, instruction, &mut done),
            false => r.term(instruction).and_then(|term| products::narrow(&r, &term, mask, allowance)),
        };
        new.into_iter().for_each(|new| r.replace(instruction, new));
    }
    r.finish()
}

fn share_scalar<'c>(r: &Rewriter<'c>, instruction: Value<'c>, done: &mut Done<'c>) -> Option<Value<'c>> {
    let work = LaneWork::of(r, instruction)?[0];
    let found = done.find(r, &work, instruction);
    if found.is_none() {
        done.add(work, instruction, instruction, 0);
    }
    found.map(|(value, lane)| r.b.extract(value, lane))
}

/// Where a lane of the result is to come from.
enum Lane<'c> {
    Unused,
    Computed(u32),
    /// A lane of a value that is at hand.
    Of(Value<'c>, u32),
}

fn narrow<'c>(r: &Rewriter<'c>, instruction: Value<'c>, mask: u32, done: &mut Done<'c>) -> Option<Value<'c>> {
    let (b, width) = (r.b, instruction.ty().lanes());
    let computes_alike = |one: u32, other: u32| {
        instruction.operands().all(|x| !x.ty().is_vector() || trace_lane(x, one) == trace_lane(x, other))
    };
    let work = LaneWork::of(r, instruction).unwrap_or_default();
    let mut earlier: Vec<Option<Lane>> =
        work.iter().map(|work| done.find(r, work, instruction).map(|(value, lane)| Lane::Of(value, lane))).collect();
    // Taking a vector apart costs text, and moves on a GPU that computes whole vectors.
    let saved = (0..).zip(&earlier).filter(|(lane, found)| mask >> lane & 1 == 1 && found.is_some()).count() as u32;
    if saved * 2 < mask.count_ones() {
        earlier.clear();
    }
    let mut kept: Vec<u32> = Vec::new();
    let mut computed = |lane: u32| match kept.iter().position(|&earlier| computes_alike(earlier, lane)) {
        Some(earlier) => Lane::Computed(earlier as u32),
        None => {
            kept.push(lane);
            Lane::Computed(kept.len() as u32 - 1)
        }
    };
    let source = |lane: u32| match mask >> lane & 1 {
        0 => Lane::Unused,
        _ => known_lane(r, instruction, lane)
            .or_else(|| unchosen_lane(instruction, lane))
            .or_else(|| unmixed_lane(r, instruction, lane))
            .or_else(|| earlier.get_mut(lane as usize)?.take())
            .unwrap_or_else(|| computed(lane)),
    };
    let plan: Vec<Lane> = (0..width).map(source).collect();
    let mut note = |value: Value<'c>| {
        let computed = (0..).zip(&kept).filter_map(|(index, &lane)| Some((index, *work.get(lane as usize)?)));
        computed.for_each(|(index, work)| done.add(work, instruction, value, index));
    };
    if kept.len() as u32 == width {
        note(instruction);
        return None;
    }

    if instruction.is_phi() && kept.is_empty() {
        b.move_before(instruction.block().start());
    }
    let narrowed = if kept.is_empty() { instruction.ty().poison() } else { rebuild(r.s, instruction, &kept)? };
    note(narrowed);
    b.name_after(narrowed, instruction);
    let pick = |source: &Lane<'c>| match source {
        Lane::Unused => instruction.ty().lane().poison(),
        Lane::Computed(index) => b.extract(narrowed, *index),
        Lane::Of(value, lane) => b.extract(*value, *lane),
    };
    let lanes: Vec<Value> = plan.iter().map(pick).collect();
    Some((0..).zip(lanes).fold(instruction.ty().poison(), |whole, (lane, value)| {
        if value.is_undefined() { whole } else { b.insert(whole, lane, value) }
    }))
}

/// The lane of an operand that is already the result, where the other is 0 or 1. instcombine writes
/// `v.xy *= 2.0` as a product of all of `v`.
fn known_lane<'c>(r: &Rewriter, instruction: Value<'c>, lane: u32) -> Option<Lane<'c>> {
    let opcode = instruction.opcode().filter(|_| instruction.ty().is_float() && instruction.operand_count() == 2)?;
    let may_flip = || r.fast_math.may_flip_zero(instruction);
    let found = [(0, 1), (1, 0)].into_iter().find_map(|(x, other)| {
        match (opcode, r.lane_constant(instruction.operand(other), lane)?) {
            (Opcode::FMul, 1.0) => Some(x),
            (Opcode::FDiv, 1.0) if other == 1 => Some(x),
            (Opcode::FMul, 0.0) if may_flip() => Some(other),
            (Opcode::FAdd, zero @ 0.0) if zero.is_sign_negative() || may_flip() => Some(x),
            (Opcode::FSub, zero @ 0.0) if other == 1 && (zero.is_sign_positive() || may_flip()) => Some(x),
            _ => None,
        }
    });
    // Splitting a value that is computed for this alone would only cost it a variable.
    let splits_freely =
        |whole: &Value| !whole.has_one_use() || r.s.shader.op(*whole).is_none_or(|op| op == Op::Load || op == Op::At);
    let source = found.map(|operand| instruction.operand(operand)).filter(splits_freely)?;
    (r.s.settings.level != Level::Size).then_some(Lane::Of(source, lane))
}

/// A lane that is the same whichever operand a select or a phi chooses.
fn unchosen_lane(choice: Value<'_>, lane: u32) -> Option<Lane<'_>> {
    let skipped = if choice.is_phi() { 0 } else { choice.is(Opcode::Select).then_some(1)? };
    let sources = choice.operands().skip(skipped).map(|incoming| trace_lane(incoming, lane));
    let mut sources = sources.filter(|&source| source != Some((choice, lane)));
    let (source, from) = sources.next()??;
    let is_own_block = choice.is_phi() && source.is_instruction() && source.block() == choice.block();
    // A constant lane of a variable costs nothing, and splitting the variable would cost text.
    (sources.all(|other| other == Some((source, from))) && !is_own_block && !(choice.is_phi() && source.is_constant()))
        .then_some(Lane::Of(source, from))
}

/// A lane in which both ends of a `mix` are the same.
fn unmixed_lane<'c>(r: &Rewriter<'c>, mix: Value<'c>, lane: u32) -> Option<Lane<'c>> {
    let is_plain_mix = r.s.shader.is_call_of(mix, Op::Mix) && !r.s.shader.is_exact(mix);
    if !is_plain_mix || r.s.settings.level == Level::Size {
        return None;
    }
    let (source, from) = trace_lane(mix.operand(0), lane)?;
    let has_equal_ends = trace_lane(mix.operand(1), lane) == Some((source, from));
    (has_equal_ends && r.fast_math.may_round(mix) && r.is_mild_share(mix.operand(2))).then_some(Lane::Of(source, from))
}

/// The same operation on some lanes. Leaves the builder after it.
fn rebuild<'c>(s: &Session<'c>, instruction: Value<'c>, lanes: &[u32]) -> Option<Value<'c>> {
    let (b, count) = (&s.b, lanes.len() as u32);
    let pick = |value: Value<'c>| if value.ty().is_vector() { gather(s, value, lanes) } else { value };
    if instruction.is_phi() {
        let phi = b.phi(instruction.ty().with_lanes(count));
        b.fill_phi(phi, instruction, pick);
        b.move_before(instruction.block().start());
        return Some(phi);
    }
    let operands: Vec<Value> = instruction.operands().map(pick).collect();
    if let Some(callee) = s.shader.callee(instruction) {
        let parameters =
            callee.parameters.iter().map(|(passing, ty)| (*passing, ty.with_lanes(ty.lanes().min(count)))).collect();
        let narrowed = Callee { result: callee.result.with_lanes(count), parameters, ..Callee::clone(&callee) };
        return Some(b.call_op(&narrowed, &operands));
    }
    Some(match (instruction.opcode()?, Native::of(instruction)?.op) {
        (_, Op::Select) => b.select(operands[0], operands[1], operands[2]),
        (Opcode::FNeg, _) => b.float_negate(operands[0]),
        (Opcode::FCmp, _) => b.float_compare(instruction.float_predicate(), operands[0], operands[1]),
        (Opcode::ICmp, _) => b.int_compare(instruction.int_predicate(), operands[0], operands[1]),
        (opcode, _) => b.binary(opcode, operands[0], operands[1]),
    })
}

/// A swizzle that reaches past moves to where the lanes come from, so that equal ones look alike.
fn gather<'c>(s: &Session<'c>, value: Value<'c>, lanes: &[u32]) -> Value<'c> {
    let (source, lanes) = common_source(lanes.iter().map(|&lane| (value, lane))).unwrap_or((value, lanes.to_vec()));
    s.b.swizzle(source, &lanes)
}
