//! Simplifies masks and shifts through the bit-field and packing functions.
//!
//! ```text
//! bitfieldExtract(x & 255u, 0, 4)               bitfieldExtract(x, 0, 4)
//! bitfieldExtract(x, 8, 8) >> 4                 bitfieldExtract(x, 12, 4)
//! bitfieldInsert(a, b, 8, 8) & 255u             a & 255u
//! packHalf2x16(vec2(h, 0.0)) & 65535u           packHalf2x16(vec2(h, 0.0))
//! ```
//!
//! Only at highp, since narrower integers have no such bits.

use lunargoo_gla::{Typed, Value};
use lunargoo_lang::{Op, Precision, Type};

use super::Session;
use super::rewriter::Rewriter;
use crate::analysis::Term;
use crate::analysis::bits::{self, Bits, low_bits};

pub(super) fn run(s: &Session, function: Value) -> bool {
    let hides_bits = |op: Op| {
        matches!(op, Op::BitfieldExtract | Op::BitfieldInsert | Op::BitfieldReverse | Op::BitCount)
            || bits::is_packing(op)
            || bits::is_unpacking(op)
    };
    if s.shader.calls_in(function, |callee| hides_bits(callee.op)).is_empty() {
        return false;
    }
    // Dropping what nothing needs outdates what is known, and the other way round, so they take turns.
    let changed = [by_known_bits, by_demanded_bits].into_iter().fold(false, |changed, rule| {
        let r = Rewriter::new(s, function);
        let bits = Bits::new(s.shader, &r.instructions);
        r.rewrite_terms(|term| {
            let is_word = term.value.ty().int_bits() == Some(32) && r.precision() == Precision::High;
            is_word.then(|| rule(&r, &bits, term))?.filter(|new| new.ty() == term.value.ty())
        });
        r.finish() | changed
    });
    // Bits that nothing needs may now be other than LLVM found them. It finds again what still holds.
    function.instructions().into_iter().filter(|_| changed).for_each(Value::forget_operand_bits);
    changed
}

fn by_known_bits<'c>(r: &Rewriter<'c>, bits: &Bits, term: &Term<'c>) -> Option<Value<'c>> {
    if bits.possible(term.value) == 0 {
        return Some(term.value.ty().zero());
    }
    let keeps_all = |(x, mask): &(&Typed, &Typed)| {
        bits::constant(mask.value).is_some_and(|mask| bits.possible(x.value) & !mask == 0)
    };
    if let Some((x, _)) = (term.op == Op::BitAnd).then(|| term.both_orders().into_iter().find(keeps_all)).flatten() {
        return Some(x.value);
    }
    field_of_field(r, term)
}

/// The field that `term` takes from its first operand, and fills up with zeros.
fn unsigned_field(term: &Term) -> Option<(u32, u32)> {
    match term.op {
        Op::BitAnd => bits::constant(term.operands[1].value)
            .filter(|&mask| mask != 0 && mask == low_bits(mask.count_ones()))
            .map(|mask| (0, mask.count_ones())),
        Op::ShiftRight if !term.ty.is_signed() => bits::shift_count(term).map(|count| (count, 32 - count)),
        Op::BitfieldExtract if !term.ty.is_signed() => bits::field(term),
        _ => None,
    }
}

fn field_of_field<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let (offset, width) = unsigned_field(term)?;
    let inner = r.term(term.operands[0].value)?;
    let (source, start, length) = match inner.op {
        Op::BitfieldInsert => {
            let (start, length) =
                bits::field(&inner).filter(|&(at, size)| at <= offset && offset + width <= at + size)?;
            (inner.operands[1].value, offset - start, length.min(width))
        }
        // Among LLVM's own instructions, instcombine decides.
        _ if inner.op == Op::BitfieldExtract || term.op == Op::BitfieldExtract => {
            let (start, length) = unsigned_field(&inner).filter(|&(_, length)| offset < length)?;
            (inner.operands[0].value, start + offset, width.min(length - offset))
        }
        _ => return None,
    };
    let source = Typed::new(source, term.ty.with_sign(false));
    let [start, length] = [start, length].map(|number| Typed::new(r.b.index(number), Type::INT));
    (source.value.ty() == term.value.ty() && r.has(&[Op::BitfieldExtract]))
        .then(|| r.b.build(Op::BitfieldExtract, &source.ty, &[&source, &start, &length]).value)
}

fn by_demanded_bits<'c>(r: &Rewriter<'c>, bits: &Bits, term: &Term<'c>) -> Option<Value<'c>> {
    let wanted = bits.demanded(term.value);
    let bypass = |is_needless: &dyn Fn(Value<'c>) -> Option<bool>| {
        term.both_orders().into_iter().find(|(_, other)| is_needless(other.value) == Some(true)).map(|(x, _)| x.value)
    };
    // What can be one, whatever is dropped before it.
    let possible = |value: Value<'c>| {
        let shifted = r.term(value).filter(|term| term.op == Op::ShiftLeft).and_then(|term| bits::shift_count(&term));
        bits::constant(value).or(shifted.map(|count| u32::MAX << count))
    };
    match term.op {
        Op::BitAnd => bypass(&|mask| Some(wanted & !bits::constant(mask)? == 0)),
        Op::BitOr | Op::BitXor => bypass(&|other| Some(wanted & possible(other)? == 0)),
        Op::BitfieldInsert => {
            let (offset, width) = bits::field(term)?;
            (wanted & low_bits(width) << offset == 0).then_some(term.operands[0].value)
        }
        _ if bits::is_packing(term.op) => {
            let (vector, lanes) = (&term.operands[0], term.operands[0].ty.lanes());
            let is_idle = |&lane: &u32| {
                wanted & bits::bits_of_lane(lane, lanes) == 0 && r.lane_constant(vector.value, lane).is_none()
            };
            let idle: u32 = (0..lanes).filter(is_idle).map(|lane| 1 << lane).sum();
            let cleared = || vector.with(r.b.blend(vector.value, vector.value.ty().zero(), idle));
            (idle != 0).then(|| r.b.build(term.op, &term.ty, &[&cleared()]).value)
        }
        _ => None,
    }
}
