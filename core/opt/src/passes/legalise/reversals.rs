//! Reverses bits or bytes as people do: by swapping neighbours, then pairs, and so on up to halves.

use lunargoo_gla::Opcode::{And, LShr, Or, Shl, Trunc, ZExt};
use lunargoo_gla::{Typed, Value};
use lunargoo_lang::Op;

use super::Session;

pub(super) fn doublings(first: u32, end: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(first), |step| Some(step * 2)).take_while(move |&step| step < end)
}

/// The mask of the lower of each two groups of `size` bits.
pub(super) fn lower_halves(size: u32, bits: u32) -> i128 {
    (0..bits).filter(|bit| (bit / size).is_multiple_of(2)).map(|bit| 1 << bit).sum()
}

/// Reverses the order of the groups of `size` bits.
pub(super) fn reverse<'c>(s: &Session<'c>, value: Value<'c>, size: u32) -> Value<'c> {
    let (b, ty) = (&s.b, value.ty());
    let bits = ty.int_bits().expect("only integers are reversed");
    let has_built_in = size == 1 && bits <= 32 && s.target.has_op(Op::BitfieldReverse);
    let width = if has_built_in { 32 } else { bits.next_power_of_two() };
    if width != bits {
        let wide = reverse(s, b.cast(ZExt, value, ty.with_int_bits(width)), size);
        return b.cast(Trunc, b.binary(LShr, wide, wide.ty().int((width - bits).into())), ty);
    }
    if let Some(word) = s.shader.glsl_type(ty).filter(|_| has_built_in).map(|word| word.with_sign(false)) {
        return b.op(Op::BitfieldReverse, &word, &[Typed::new(value, word.clone())]);
    }
    doublings(size, bits).fold(value, |x, step| {
        let mask = ty.int(lower_halves(step, bits));
        let masked = |part: Value<'c>| if step * 2 == bits { part } else { b.binary(And, part, mask) };
        let count = ty.int(step.into());
        b.binary(Or, b.binary(Shl, masked(x), count), masked(b.binary(LShr, x, count)))
    })
}

/// Where it knows that high bits are zero, instcombine reverses only the others and shifts them up.
pub(super) fn of_whole_word<'c>(s: &Session<'c>, shift: Value) -> Option<Value<'c>> {
    let widened = shift.is(Shl).then(|| shift.operand(0)).filter(|widened| widened.is(ZExt))?;
    let call = widened.operand(0);
    let name = call.called()?.name();
    let (_, size) = [("llvm.bitreverse.", 1), ("llvm.bswap.", 8)].into_iter().find(|row| name.starts_with(row.0))?;
    let spare = shift.ty().int_bits()? - call.ty().int_bits()?;
    let is_whole = shift.operand(1) == shift.ty().int(spare.into()) && spare % size == 0;
    is_whole.then(|| reverse(s, s.b.cast(ZExt, call.operand(0), shift.ty()), size))
}
