//! Holds integers of a width that the target has no arithmetic for, such as `i3` or `i8`, in the low
//! bits of a wider one. The other bits are always zero.

use lunargoo_gla::{Builder, Cfg, IntPredicate, Opcode, Ty, Value};
use rustc_hash::FxHashMap;

use super::Session;

pub(super) fn widen(s: &Session, function: Value) {
    use Opcode::{ICmp, SExt, Switch, Trunc, ZExt};
    let is_odd =
        |value: Value| value.ty().int_bits().is_some_and(|bits| bits < 64 && !s.target.has_integer_arithmetic(bits));
    let mut work = function.instructions();
    // Calls, parts and plain moves only carry such values between memory and conversions.
    let is_touched =
        |i: &Value| i.called().is_none() && !i.ty().is_struct_or_array() && (is_odd(*i) || i.operands().any(is_odd));
    if !work.iter().any(|i| is_touched(i) && matches!(i.opcode(), Some(Trunc | ZExt | SExt | ICmp | Switch))) {
        return;
    }
    work = Cfg::new(function).instructions();
    work.retain(|i| is_touched(i) && !i.is(Opcode::ExtractValue) && !i.is(Opcode::Return));
    let mut widener = Widener { b: &s.b, is_odd: &is_odd, wide: FxHashMap::default() };
    let mut phis = Vec::new();
    for &instruction in &work {
        s.b.move_before(instruction);
        if instruction.is(Opcode::Switch) {
            let cases: Vec<_> =
                instruction.cases().into_iter().map(|(value, to)| (widener.operand(value), to)).collect();
            s.b.switch(widener.operand(instruction.operand(0)), instruction.block().successors()[0], &cases);
        } else if let Some(wide) = widener.rewrite(instruction) {
            widener.wide.insert(instruction, wide);
            phis.extend(instruction.is_phi().then_some((instruction, wide)));
        }
    }
    for (phi, wide) in phis {
        s.b.fill_phi(wide, phi, |value| widener.operand(value));
    }
    for instruction in work.into_iter().rev() {
        match widener.wide.get(&instruction) {
            Some(&wide) if wide.ty() == instruction.ty() => instruction.replace_with(wide),
            Some(&wide) => {
                s.b.move_before(if instruction.is_phi() { instruction.block().start() } else { instruction });
                instruction.replace_with(s.b.cast(Opcode::Trunc, wide, instruction.ty()));
            }
            None if instruction.is(Opcode::Switch) => instruction.erase(),
            None => {}
        }
    }
    super::remove_dead_code(s, function);
}

struct Widener<'w> {
    b: &'w Builder<'w>,
    is_odd: &'w dyn Fn(Value<'w>) -> bool,
    wide: FxHashMap<Value<'w>, Value<'w>>,
}

fn bits_of(value: Value) -> u32 {
    value.ty().int_bits().expect("only integers are widened")
}

impl<'c> Widener<'c> {
    fn wide_type(&self, value: Value<'c>) -> Ty<'c> {
        if (self.is_odd)(value) { value.ty().with_int_bits(bits_of(value).next_multiple_of(32)) } else { value.ty() }
    }

    fn operand(&self, value: Value<'c>) -> Value<'c> {
        self.wide.get(&value).copied().unwrap_or_else(|| self.resize(value, self.wide_type(value), Opcode::ZExt))
    }

    fn signed_operand(&self, value: Value<'c>) -> Value<'c> {
        let wide = self.operand(value);
        let spare = wide.ty().int((bits_of(wide) - bits_of(value)).into());
        if (self.is_odd)(value) {
            self.b.binary(Opcode::AShr, self.b.binary(Opcode::Shl, wide, spare), spare)
        } else {
            wide
        }
    }

    fn resize(&self, value: Value<'c>, to: Ty, extend: Opcode) -> Value<'c> {
        if value.ty() == to {
            value
        } else {
            self.b.cast(if value.ty().int_bits() < to.int_bits() { extend } else { Opcode::Trunc }, value, to)
        }
    }

    fn rewrite(&self, instruction: Value<'c>) -> Option<Value<'c>> {
        use IntPredicate::{SGE, SGT, SLE, SLT};
        use Opcode::*;
        let (b, to) = (self.b, self.wide_type(instruction));
        let x = |index: u32| self.operand(instruction.operand(index));
        let signed = |index: u32| self.signed_operand(instruction.operand(index));
        let masked = |value: Value<'c>| match (self.is_odd)(instruction) {
            true => b.binary(And, value, to.int((1 << bits_of(instruction)) - 1)),
            false => value,
        };
        Some(match instruction.opcode()? {
            Phi => b.phi(to),
            Trunc => masked(self.resize(x(0), to, ZExt)),
            ZExt | Freeze => self.resize(x(0), to, ZExt),
            SExt => masked(self.resize(signed(0), to, SExt)),
            ICmp => match instruction.int_predicate() {
                predicate @ (SGE | SGT | SLE | SLT) => b.int_compare(predicate, signed(0), signed(1)),
                predicate => b.int_compare(predicate, x(0), x(1)),
            },
            Select => b.select(instruction.operand(0), x(1), x(2)),
            ExtractElement => b.extract(x(0), instruction.operand(1).as_int()? as u32),
            InsertElement => b.insert(x(0), instruction.operand(2).as_int()? as u32, x(1)),
            ShuffleVector => b.shuffle(x(0), x(1), &instruction.shuffle_mask()),
            AShr => masked(b.binary(AShr, signed(0), x(1))),
            opcode @ (Add | Sub | Mul | Shl) => masked(b.binary(opcode, x(0), x(1))),
            opcode @ (And | Or | Xor | LShr | UDiv | URem) => b.binary(opcode, x(0), x(1)),
            _ => return None,
        })
    }
}
