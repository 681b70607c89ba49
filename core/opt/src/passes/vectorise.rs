//! Makes one operation on vectors of like operations on their lanes.
//!
//! ```text
//! vec3(a.x * b.x + c, a.y * b.y + c, 1.0)          vec3(a.xy * b.xy + c, 1.0)
//! ```
//!
//! Only where every operand is then a swizzle, one scalar, a constant, or such an operation itself, so
//! that no lane is moved that was not before.

use std::rc::Rc;

use crate::analysis::lanes::common_source;
use lunargoo_gla::{Callee, Opcode, Passing, Typed, Value, trace_lane};
use lunargoo_lang::{Effects, Glsl};

use super::Session;
use super::rewriter::Rewriter;

const MAX_DEPTH: u32 = 8;

pub(super) fn run(s: &Session, function: Value) -> bool {
    let r = Rewriter::new(s, function);
    let continues = |user: Value| user.is(Opcode::InsertElement);
    let is_last_insert = |i: &&Value| i.is(Opcode::InsertElement) && i.ty().is_float() && !i.users().all(continues);
    for &built in r.instructions.iter().filter(is_last_insert) {
        r.visit(built);
        let (width, mut start) = (built.ty().lanes(), 0);
        let scalars: Vec<Option<Value>> = (0..width).map(|lane| inserted(built, lane)).collect();
        let mut runs = Vec::new();
        while start < width {
            let run = |end: u32| scalars[start as usize..end as usize].iter().copied().collect::<Option<Vec<Value>>>();
            let longest = (start + 2..=width).rev().filter_map(run).find(|run| is_one_operation(&r, run, built, 0));
            let length = longest.as_ref().map_or(1, |run| run.len() as u32);
            runs.extend(longest.map(|run| ((start..start + length).collect::<Vec<u32>>(), run)));
            start += length;
        }
        if !runs.is_empty() {
            let is_left = |lane: &u32| runs.iter().all(|(lanes, _)| !lanes.contains(lane));
            let left = (0..width).filter(is_left).filter_map(|lane| Some((lane, trace_lane(built, lane)?)));
            let whole = left.fold(built.ty().poison(), |whole, (lane, (source, from))| {
                r.b.insert(whole, lane, r.b.extract(source, from))
            });
            let joined = runs.iter().fold(whole, |whole, (lanes, run)| r.b.write_lanes(whole, lanes, build(&r, run)));
            r.replace(built, joined);
        }
    }
    r.finish()
}

/// The scalar that a run of inserts, which nothing else uses, puts in a lane.
fn inserted(mut insert: Value<'_>, lane: u32) -> Option<Value<'_>> {
    while insert.operand(2).as_int()? != u64::from(lane) {
        insert = Some(insert.operand(0)).filter(|base| base.is(Opcode::InsertElement) && base.has_one_use())?;
    }
    Some(insert.operand(1))
}

fn operands<'c>(scalars: &[Value<'c>], index: u32) -> Vec<Value<'c>> {
    scalars.iter().map(|scalar| scalar.operand(index)).collect()
}

fn is_one_operation<'c>(r: &Rewriter, scalars: &[Value<'c>], root: Value, depth: u32) -> bool {
    use Opcode::{FAdd, FDiv, FMul, FNeg, FSub};
    let opcode = scalars[0].opcode();
    let is_alike = |scalar: &Value<'c>| {
        scalar.opcode() == opcode
            && scalar.called() == scalars[0].called()
            && scalar.has_one_use()
            && r.is_in_same_loop(*scalar, root)
    };
    let is_function = |callee: Rc<Callee>| {
        let info = callee.op.info();
        info.per_lane
            && info.effects == Effects::Pure
            && info.glsl == Glsl::Call
            && !callee.is_exact
            && callee.parameters.iter().all(|(passing, ty)| *passing != Passing::Out && *ty == callee.result)
    };
    let is_cheap = |index: u32| {
        let lanes = operands(scalars, index);
        swizzled(&lanes).is_some()
            || lanes.iter().all(|lane| lane.is_constant())
            || is_one_operation(r, &lanes, root, depth + 1)
    };
    (matches!(opcode, Some(FAdd | FSub | FMul | FDiv | FNeg)) || r.s.shader.callee(scalars[0]).is_some_and(is_function))
        && depth < MAX_DEPTH
        && scalars.iter().all(is_alike)
        && (0..scalars[0].operand_count()).all(is_cheap)
}

/// The one value that they all come from, and their lanes in it.
fn swizzled<'c>(scalars: &[Value<'c>]) -> Option<(Value<'c>, Vec<u32>)> {
    common_source(scalars.iter().map(|&scalar| (scalar, 0)))
}

fn build<'c>(r: &Rewriter<'c>, scalars: &[Value<'c>]) -> Value<'c> {
    match (swizzled(scalars), scalars[0].opcode()) {
        (Some((source, lanes)), _) => r.b.swizzle(source, &lanes),
        (_, None) => scalars[0].ty().with_lanes(scalars.len() as u32).aggregate(scalars),
        (_, Some(Opcode::FNeg)) => r.b.float_negate(build(r, &operands(scalars, 0))),
        (_, Some(Opcode::Call)) => {
            let callee = r.s.shader.callee(scalars[0]).expect("it is a built-in");
            let ty = callee.result.with_lanes(scalars.len() as u32);
            let operand = |index: u32| Typed::new(build(r, &operands(scalars, index)), ty.clone());
            r.b.op(callee.op, &ty, &(0..scalars[0].operand_count()).map(operand).collect::<Vec<_>>())
        }
        (_, Some(opcode)) => r.b.binary(opcode, build(r, &operands(scalars, 0)), build(r, &operands(scalars, 1))),
    }
}
