//! Which bits of a 32-bit integer are known to be zero, and which are needed, through the bit-field
//! and packing functions at which LLVM's own analyses stop. Each mask holds for every lane.

use lunargoo_gla::{Shader, Typed, Value};
use lunargoo_lang::Op;
use rustc_hash::FxHashMap;

use super::Term;

#[derive(Default)]
pub struct Bits<'c> {
    possible: FxHashMap<Value<'c>, u32>,
    demanded: FxHashMap<Value<'c>, u32>,
}

/// The constant in every lane.
pub fn constant(value: Value) -> Option<u32> {
    let lane = |index: u32| if value.ty().is_vector() { value.element(index)?.as_int() } else { value.as_int() };
    let first = lane(0)?;
    (1..value.ty().lanes()).all(|index| lane(index) == Some(first)).then_some(first as u32)
}

pub fn low_bits(count: u32) -> u32 {
    u32::MAX.checked_shr(32 - count).unwrap_or(0)
}

/// The offset and the width that end the operands of a bit-field function, if they are constant and in range.
pub fn field(term: &Term) -> Option<(u32, u32)> {
    let [.., offset, width] = &term.operands[..] else { return None };
    let (offset, width) = (constant(offset.value)?, constant(width.value)?);
    (offset < 32 && (1..=32 - offset).contains(&width)).then_some((offset, width))
}

pub fn shift_count(term: &Term) -> Option<u32> {
    constant(term.operands[1].value).filter(|&count| count < 32)
}

fn is_word(value: Value) -> bool {
    value.ty().int_bits() == Some(32)
}

impl<'c> Bits<'c> {
    /// Each of `instructions` comes after its operands, but for those of phis.
    pub fn new(shader: &Shader, instructions: &[Value<'c>]) -> Self {
        let mut bits = Self::default();
        let terms: Vec<Option<Term>> = instructions.iter().map(|&i| Term::of(shader, i)).collect();
        for term in terms.iter().flatten().filter(|term| is_word(term.value)) {
            bits.possible.insert(term.value, bits.derive(term).unwrap_or(u32::MAX));
        }
        // A phi comes before what it takes round a loop.
        for operand in instructions.iter().filter(|i| i.is_phi()).flat_map(|phi| phi.operands()) {
            bits.demanded.insert(operand, u32::MAX);
        }
        for (&instruction, term) in instructions.iter().zip(&terms).rev() {
            let wanted = bits.demanded(instruction);
            for operand in instruction.operands().filter(|&operand| is_word(operand) && !operand.is_constant()) {
                let needed = term.as_ref().and_then(|term| demand(term, operand, wanted));
                *bits.demanded.entry(operand).or_default() |= needed.unwrap_or(u32::MAX);
            }
        }
        bits
    }

    /// The bits that can be one.
    pub fn possible(&self, value: Value) -> u32 {
        constant(value).or(self.possible.get(&value).copied()).unwrap_or(u32::MAX)
    }

    pub fn demanded(&self, value: Value) -> u32 {
        self.demanded.get(&value).copied().unwrap_or(u32::MAX)
    }

    fn derive(&self, term: &Term) -> Option<u32> {
        let x = |index: usize| self.possible(term.operands[index].value);
        let is_signed = term.ty.is_signed();
        Some(match term.op {
            Op::BitAnd => x(0) & x(1),
            Op::BitOr | Op::BitXor => x(0) | x(1),
            Op::Select => x(1) | x(2),
            Op::ShiftLeft => x(0) << shift_count(term)?,
            Op::ShiftRight if is_signed => (x(0) as i32 >> shift_count(term)?) as u32,
            Op::ShiftRight => x(0) >> shift_count(term)?,
            Op::BitfieldExtract => {
                let (offset, width) = field(term)?;
                let taken = x(0) >> offset & low_bits(width);
                if is_signed && taken >> (width - 1) == 1 { taken | !low_bits(width) } else { taken }
            }
            Op::BitfieldInsert => {
                let (offset, width) = field(term)?;
                x(0) & !(low_bits(width) << offset) | (x(1) & low_bits(width)) << offset
            }
            Op::BitfieldReverse => x(0).reverse_bits(),
            Op::BitCount => low_bits(7),
            _ if is_packing(term.op) => packed_lanes(&term.operands[0]),
            _ => return None,
        })
    }
}

pub fn is_packing(op: Op) -> bool {
    matches!(op, Op::PackHalf2x16 | Op::PackUnorm2x16 | Op::PackSnorm2x16 | Op::PackUnorm4x8 | Op::PackSnorm4x8)
}

pub fn is_unpacking(op: Op) -> bool {
    use Op::{UnpackHalf2x16, UnpackSnorm2x16, UnpackSnorm4x8, UnpackUnorm2x16, UnpackUnorm4x8};
    matches!(op, UnpackHalf2x16 | UnpackUnorm2x16 | UnpackSnorm2x16 | UnpackUnorm4x8 | UnpackSnorm4x8)
}

/// The bits of one of `lanes` that share a word.
pub fn bits_of_lane(lane: u32, lanes: u32) -> u32 {
    low_bits(32 / lanes) << (lane * 32 / lanes)
}

/// A lane of zero packs to no bits.
fn packed_lanes(vector: &Typed) -> u32 {
    let is_zero = |lane: u32| lunargoo_gla::trace_lane(vector.value, lane).is_some_and(|(x, _)| x == x.ty().zero());
    (0..vector.ty.lanes()).filter(|&lane| !is_zero(lane)).map(|lane| bits_of_lane(lane, vector.ty.lanes())).sum()
}

/// What `term` needs of `operand` to give the bits `wanted`. `None` for all of it.
fn demand(term: &Term, operand: Value, wanted: u32) -> Option<u32> {
    let mut places = (0..).zip(&term.operands).filter(|(_, x)| x.value == operand).map(|(place, _)| place);
    let (Some(place), None) = (places.next(), places.next()) else { return None };
    let other = || constant(term.operands[1 - place].value);
    let with_sign =
        |own: u32, sign: u32, spread: u32| own | if term.ty.is_signed() && wanted & spread != 0 { sign } else { 0 };
    Some(match (term.op, place) {
        _ if is_unpacking(term.op) => unpacked_lanes(term.value)?,
        _ if !is_word(term.value) => return None,
        (Op::BitAnd, _) => wanted & other().unwrap_or(u32::MAX),
        (Op::BitOr, _) => wanted & !other().unwrap_or(0),
        (Op::BitXor | Op::BitNot, _) | (Op::Select, 1 | 2) => wanted,
        (Op::ShiftLeft, 0) => wanted >> shift_count(term)?,
        (Op::ShiftRight, 0) => with_sign(wanted << shift_count(term)?, 1 << 31, !(u32::MAX >> shift_count(term)?)),
        (Op::BitfieldExtract, 0) => {
            let (offset, width) = field(term)?;
            with_sign(wanted & low_bits(width), 1 << (width - 1), !low_bits(width)) << offset
        }
        (Op::BitfieldInsert, 0) => field(term).map(|(offset, width)| wanted & !(low_bits(width) << offset))?,
        (Op::BitfieldInsert, 1) => field(term).map(|(offset, width)| wanted >> offset & low_bits(width))?,
        (Op::BitfieldReverse, _) => wanted.reverse_bits(),
        _ => return None,
    })
}

fn unpacked_lanes(vector: Value) -> Option<u32> {
    let lane_of = |user: Value| user.is(lunargoo_gla::Opcode::ExtractElement).then(|| constant(user.operand(1)))?;
    let lanes = vector.ty().lanes();
    vector.users().try_fold(0, |bits, user| Some(bits | bits_of_lane(lane_of(user).filter(|&l| l < lanes)?, lanes)))
}
