//! Our folder: what instcombine would do to `gla.*` calls if it could see into them.

use lunargoo_gla::{Access, AccessKind, Callee, Cfg, Memory, Opcode, Typed, Value, verify};
use lunargoo_lang::{Constant, Literal, Op, Type};
use rustc_hash::FxHashSet;

use super::fast_math::FastMath;
use super::{FloatMode, Session};
use crate::analysis::precision;

pub(super) fn run(s: &Session, function: Value) -> bool {
    let (fast_math, mut changed) = (FastMath::new(s, function), false);
    for instruction in Cfg::new(function).instructions() {
        let is_call = instruction.called().is_some();
        // Left to LLVM, a chain of its instructions and our calls would fold by one link in each round.
        if changed && !is_call && s.rewrite([instruction], |instruction| s.b.evaluate(instruction)) {
            continue;
        }
        changed |= skip_overwritten_parts(instruction);
        if !is_call && !takes_part(instruction) {
            continue;
        }
        let behaviour = s.shader.behaviour(instruction);
        if is_call && bring_into_range(s, instruction) {
            changed = true;
            if behaviour.writes {
                continue;
            }
        }
        // LLVM keeps these, having been told that they write.
        if behaviour.reads && !behaviour.writes && !instruction.is_used() {
            instruction.erase();
            changed = true;
        } else if let Some(access) = s.shader.access(instruction) {
            changed |= widen_to_vector(s, &access);
        } else {
            changed |= s.rewrite([instruction], |instruction| fold(s, &fast_math, instruction));
        }
    }
    changed
}

/// An index out of range gives some value at run time, but as a constant it would not compile.
pub(super) fn bring_indices_into_range(s: &Session, function: Value) -> bool {
    let calls = s.shader.calls_in(function, |callee| callee.takes_place() || callee.op == Op::Index);
    calls.into_iter().fold(false, |changed, call| bring_into_range(s, call) | changed)
}

/// Whether an index was out of range. A write is then erased.
fn bring_into_range(s: &Session, call: Value) -> bool {
    let indexed: Vec<Type> = match (s.shader.access(call), s.shader.callee(call)) {
        (Some(access), _) => access.indexed_types(),
        (_, Some(callee)) if callee.op == Op::Index => vec![callee.parameters[0].1.clone()],
        _ => return false,
    };
    let first = call.operand_count() - indexed.len() as u32;
    let is_bad = |&i: &u32| verify::is_out_of_range(&indexed[(i - first) as usize], call.operand(i));
    let bad: Vec<u32> = (first..call.operand_count()).filter(is_bad).collect();
    if !bad.is_empty() && s.shader.behaviour(call).writes {
        call.replace_with_zero();
    } else {
        for &index in &bad {
            // The nearest element, as WebGL gives.
            let is_high = call.operand(index).as_int().is_some_and(|bits| bits as i32 > 0);
            let last = indexed[(index - first) as usize].part_count().saturating_sub(1);
            call.set_operand(index, s.b.index(if is_high { last } else { 0 }));
        }
    }
    !bad.is_empty()
}

/// `v[1]` becomes a lane of `v`, as `v.y` is from the start.
fn widen_to_vector(s: &Session, access: &Access) -> bool {
    let b = &s.b;
    let Some((lane, path)) = access.path.split_last().and_then(|(last, path)| Some((last.as_int()? as u32, path)))
    else {
        return false;
    };
    let Some(vector @ Type::Vector(..)) = access.indexed_types().pop() else { return false };
    b.move_before(access.call);
    match access.kind {
        AccessKind::Load => access.call.replace_with(b.extract(b.load(access.root, path, &vector), lane)),
        AccessKind::Store { value, .. } => {
            let value = b.insert(s.shader.llvm_type(&vector).poison(), lane, value);
            b.store(access.root, path, &Typed::new(value, vector), 1 << lane);
            access.call.erase();
        }
        AccessKind::Other => return false,
    }
    true
}

fn fold<'c>(s: &Session<'c>, fast_math: &FastMath, instruction: Value<'c>) -> Option<Value<'c>> {
    let Some(callee) = s.shader.callee(instruction) else {
        return load_only_the_part(s, instruction).or_else(|| move_at_outwards(s, instruction));
    };
    let operand = |index: u32| Typed::new(instruction.operand(index), callee.parameters[index as usize].1.clone());
    match callee.op {
        Op::At | Op::Precise => Some(instruction.operand(0)).filter(|value| value.is_constant()),
        Op::Index if operand(0).ty.cooperative().is_some() => {
            operand(0).value.is_constant().then(|| s.b.index_into(&operand(0), operand(1).value).value)
        }
        _ if s.shader.is_controlled(&callee) => None,
        Op::Index if operand(1).value.is_constant() => Some(s.b.index_into(&operand(0), operand(1).value).value),
        Op::Index if operand(0).value.is_constant() => choose_from_table(s, &operand(0), operand(1).value),
        Op::Index => {
            let whole = s.shader.access(operand(0).value);
            let whole = whole.filter(|whole| whole.is_load() && whole.memory == Memory::Constant)?;
            Some(s.b.load_part(&whole, &[operand(1).value]))
        }
        _ => evaluate(s, fast_math, instruction, &callee).or_else(|| integer_identity(s, instruction, &callee)),
    }
}

/// `table[c ? 1 : 2]` is `c ? table[1] : table[2]`.
fn choose_from_table<'c>(s: &Session<'c>, table: &Typed, index: Value) -> Option<Value<'c>> {
    let (condition, indices) = match index.opcode()? {
        Opcode::Select => (index.operand(0), [index.operand(1).as_int()?, index.operand(2).as_int()?]),
        Opcode::ZExt if index.operand(0).ty().is_bool() => (index.operand(0), [1, 0]),
        _ => return None,
    };
    let is_simple = matches!(table.ty.part(0), Type::Vector(..))
        && indices.iter().all(|&index| index < table.ty.part_count().into());
    is_simple.then(|| {
        s.b.select(condition, s.b.extract(table.value, indices[0] as u32), s.b.extract(table.value, indices[1] as u32))
    })
}

fn evaluate<'c>(s: &Session<'c>, fast_math: &FastMath, call: Value, callee: &Callee) -> Option<Value<'c>> {
    let info = callee.op.info();
    let has_one_answer = info.is_exact || callee.result.is_integer();
    let fold = info.fold.filter(|_| has_one_answer || !(callee.is_exact || s.settings.float == FloatMode::Strict))?;
    let operands: Vec<Constant> =
        call.operands().zip(callee.inputs()).map(|(value, ty)| s.shader.constant(value, ty)).collect::<Option<_>>()?;
    let result = fold.apply(&callee.returned_type(), &operands)?;
    // A driver folds the rest in its own way, as it did in the source.
    let is_certain = has_one_answer || operands.iter().chain([&result]).all(has_few_digits);
    (is_certain || fast_math.is_fast() || fast_math.may_fold(call)).then(|| s.shader.llvm_constant(&result))
}

/// Arithmetic from such numbers to such a number has had nothing to round, as in `sqrt(4.0)`.
fn has_few_digits(constant: &Constant) -> bool {
    constant.floats().into_iter().all(|lane| half::f16::from_f64(lane).to_f64() == lane)
}

/// For the integer arithmetic that is hidden from LLVM.
fn integer_identity<'c>(s: &Session<'c>, call: Value<'c>, callee: &Callee) -> Option<Value<'c>> {
    if !callee.result.is_integer() || callee.parameters.len() != 2 {
        return None;
    }
    let constant = |call: Value, index: u32| {
        s.shader.constant(call.operand(index), &callee.parameters[index as usize].1)?.uniform_value()
    };
    let commutes = matches!(callee.op, Op::Add | Op::Multiply | Op::BitAnd | Op::BitOr | Op::BitXor);
    let (side, known) =
        constant(call, 1).map(|known| (0, known)).or_else(|| Some((1, constant(call, 0).filter(|_| commutes)?)))?;
    let other = call.operand(side);
    match (callee.op, known.int()) {
        (Op::Add | Op::Subtract | Op::BitOr | Op::BitXor | Op::ShiftLeft | Op::ShiftRight, 0)
        | (Op::Multiply | Op::Divide, 1) => Some(s.b.splat(other, callee.result.lanes())),
        (Op::Multiply | Op::BitAnd, 0) => Some(call.ty().zero()),
        (Op::Add, outer) if side == 0 && other.called() == call.called() => {
            // Any precision holds this much, and so do the constants that were written.
            let inner = constant(other, 1)?.int();
            let sum = Some(outer + inner).filter(|sum| sum.abs() <= inner.abs().max(outer.abs()).max(255))?;

            Some(s.b.call_op(callee, &[other.operand(0), s.b.number(&callee.parameters[1].1, Literal::Int(sum)).value]))
        }
        _ => None,
    }
}

fn load_only_the_part<'c>(s: &Session<'c>, extract: Value) -> Option<Value<'c>> {
    let whole = s.shader.access(extract.is(Opcode::ExtractValue).then(|| extract.operand(0))?)?;
    if whole.kind != AccessKind::Load || whole.memory == Memory::Volatile {
        return None;
    }
    if whole.memory != Memory::Constant {
        s.b.move_before(whole.call);
    }
    Some(s.b.load_part(&whole, &extract.indices().into_iter().map(|index| s.b.index(index)).collect::<Vec<_>>()))
}

/// At the end of a run of inserts into a struct, leaves out those that later ones overwrite. instcombine looks only
/// ten back, and the rest would keep the old values alive, even round a loop.
fn skip_overwritten_parts(last: Value) -> bool {
    let is_link = |i: Value| i.is(Opcode::InsertValue) && i.has_one_use();
    let continues = |user: Value| user.is(Opcode::InsertValue) && user.operand(0) == last;
    if !last.is(Opcode::InsertValue) || (is_link(last) && last.users().all(continues)) {
        return false;
    }
    let (mut written, mut later, mut changed) = (FxHashSet::from_iter([last.indices()]), last, false);
    while let Some(earlier) = Some(later.operand(0)).filter(|&earlier| is_link(earlier)) {
        if written.insert(earlier.indices()) {
            later = earlier;
        } else {
            earlier.replace_with(earlier.operand(0));
            changed = true;
        }
    }
    changed
}

fn takes_part(instruction: Value) -> bool {
    match instruction.opcode() {
        Some(Opcode::ExtractElement | Opcode::ExtractValue) => true,
        Some(Opcode::ShuffleVector) => instruction.operand(1).is_undefined(),
        _ => false,
    }
}

/// `at(vec2(a, b)).x` becomes `at(vec2(a, b).x)`, which LLVM makes `at(a)`.
fn move_at_outwards<'c>(s: &Session<'c>, instruction: Value<'c>) -> Option<Value<'c>> {
    let at = takes_part(instruction).then(|| instruction.operand(0))?;
    let callee = s.shader.callee(at).filter(|callee| callee.op == Op::At)?;
    let built = at.operand(0);
    if !matches!(built.opcode()?, Opcode::InsertElement | Opcode::InsertValue | Opcode::ShuffleVector) {
        return None;
    }
    // LLVM cannot see into a result such as a texel, and each lane would need a variable of its own.
    let is_result = |whole: Value| whole.called().is_some() && !s.shader.is_call_of(whole, Op::Load);
    if !at.has_one_use() && takes_part(built) && is_result(s.shader.without_precision(built.operand(0))) {
        return None;
    }
    let part = s.b.copy_with(instruction, [built]);
    Some(s.b.at(part, &Type::Vector(callee.result.scalar()?, part.ty().lanes()), precision::asked_by(at)))
}
