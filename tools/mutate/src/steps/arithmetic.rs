//! Steps that rewrite arithmetic and keep every bit. Floats have next to no such identities.

use lunargoo_gla::{Native, Shader, Value};
use lunargoo_lang::{Op, Precision, Type, feature};
use serde::{Deserialize, Serialize};

use super::Transformation;
use super::values::{Held, decoy, is_plain};
use crate::dice::Dice;
use crate::edit::{Edit, compute, zero_from};
use crate::names::Name;
use crate::probe::Probe;
use crate::signs::{is_integer, type_of};
use crate::slots::Form;
use crate::subject::Subject;

/// An operation that leaves an integer as it is. Its 0 is `int(false)`. Makes `test` and `value`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct IntegerIdentity {
    pub value: Name,
    identity: Identity,
    probe: Probe,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
enum Identity {
    #[serde(rename = "x + 0")]
    Add,
    #[serde(rename = "x * 1")]
    Multiply,
    #[serde(rename = "x / 1")]
    Divide,
    #[serde(rename = "x ^ 0")]
    Xor,
    #[serde(rename = "x >> 0")]
    Shift,
    /// With a `k` for which the sum wraps.
    #[serde(rename = "x + k - k")]
    AddAndSubtract,
}

impl<'c> Transformation<'c> for IntegerIdentity {
    type Site = Held<'c>;

    fn propose(subject: &Subject<'c>, dice: &mut Dice) -> Option<Self> {
        use Identity::*;

        let stored = |i: Value<'c>| i.operands().take(2).find(|operand| !operand.ty().is_pointer());
        let has_integer =
            |i: Value<'c>| if subject.is_assignment(i) { stored(i).is_some_and(is_integer) } else { is_integer(i) };
        let (value, probe) = dice.probed(subject, has_integer)?;
        Some(Self { value, identity: dice.pick(&[Add, Multiply, Divide, Xor, Shift, AddAndSubtract])?, probe })
    }

    fn applies(&self, subject: &Subject<'c>) -> Option<Held<'c>> {
        let held = Held::probed(subject, &self.value, &self.probe).filter(|held| held.form.ty.is_integer())?;
        let has_bits = subject.has(feature::FULL_INTEGERS);
        let is_exact = match self.identity {
            Identity::Add | Identity::Multiply => true,
            // Older versions may divide as floats do.
            Identity::Divide | Identity::Xor | Identity::Shift => has_bits,
            Identity::AddAndSubtract => has_bits && held.form.precision.is_none_or(|p| p == Precision::High),
        };
        is_exact.then_some(held)
    }

    fn apply(&self, held: Held<'c>, edit: &mut Edit<'_, 'c>) {
        held.divert(edit, |edit, b| {
            let (x, zero) = (held.value, zero_from(b, edit.never(b, &self.probe), &held.form));
            let with = |op: Op, left: Value<'c>, right: Value<'c>| compute(b, op, &held.form, &[left, right]);
            let constant = |value: i128| x.ty().int(value);
            match self.identity {
                Identity::Add => with(Op::Add, x, zero),
                Identity::Multiply => with(Op::Multiply, x, with(Op::Add, zero, constant(1))),
                Identity::Divide => with(Op::Divide, x, with(Op::Add, zero, constant(1))),
                Identity::Xor => with(Op::BitXor, x, zero),
                Identity::Shift => with(Op::ShiftRight, x, zero),
                Identity::AddAndSubtract => {
                    let k = constant(i32::MAX.into());
                    with(Op::Subtract, with(Op::Add, x, k), with(Op::Add, zero, k))
                }
            }
        });
    }
}

/// An operator with two operands of one type, whose result the specification fixes to the bit.
pub struct Binary<'c> {
    instruction: Value<'c>,
    op: Op,
    /// Of the operands.
    form: Form,
}

fn is_binary(shader: &Shader, instruction: Value) -> bool {
    use Op::*;
    let is_exact =
        |op: Op| matches!(op, Add | Subtract | Multiply | BitAnd | BitOr | BitXor) || op.mirrored().is_some();
    shader.op(instruction).is_some_and(is_exact)
        && instruction.operand_count() == 2
        && instruction.operand(0).ty() == instruction.operand(1).ty()
        && !instruction.operand(0).ty().is_bool()
        && !instruction.operands().all(Value::is_constant)
}

impl<'c> Binary<'c> {
    fn named(subject: &Subject<'c>, name: &Name) -> Option<Self> {
        let shader = subject.shader;
        let instruction = subject.names.instruction(name).filter(|&i| is_binary(shader, i))?;
        let survey = subject.survey(instruction);
        let ty = match Native::of(instruction) {
            Some(native) => {
                let ty = type_of(shader, instruction.operands().find(|operand| !operand.is_constant())?);
                ty.with_sign(native.signed.unwrap_or(ty.is_signed()))
            }
            None => shader.callee(instruction)?.parameters[0].1.clone(),
        };
        let fits = matches!(ty, Type::Vector(..)) && is_plain(&ty) && !survey.is_fixed(instruction);
        let form = Form::new(shader, ty, survey.precisions.of(instruction));
        fits.then_some(Self { instruction, op: shader.op(instruction)?, form })
    }

    fn operands(&self) -> [Value<'c>; 2] {
        [0, 1].map(|index| self.instruction.operand(index))
    }
}

/// The constant operand `c` of an operator becomes `false ? decoy : c`. Makes `test` and `value`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct DisguiseConstant {
    pub operation: Name,
    probe: Probe,
}

impl<'c> Transformation<'c> for DisguiseConstant {
    type Site = (Binary<'c>, u32);

    fn propose(subject: &Subject, dice: &mut Dice) -> Option<Self> {
        let has_constant = |i: Value| is_binary(subject.shader, i) && i.operands().any(Value::is_constant);
        dice.probed(subject, has_constant).map(|(operation, probe)| Self { operation, probe })
    }

    fn applies(&self, subject: &Subject<'c>) -> Option<Self::Site> {
        let binary = Binary::named(subject, &self.operation)?;
        self.probe.reaches(subject, binary.instruction)?;
        let index = binary.operands().into_iter().position(Value::is_constant)?;
        Some((binary, index as u32))
    }

    fn apply(&self, (Binary { instruction, form, .. }, index): Self::Site, edit: &mut Edit<'_, 'c>) {
        let (b, constant) = (edit.before(instruction), instruction.operand(index));
        let chosen = b.select(edit.never(&b, &self.probe), decoy(edit.shader, &form.ty, constant), constant);
        instruction.set_operand(index, form.cast_down(&b, edit.name("value", chosen)));
    }
}

/// `a + b` becomes `b + a`, and `a < b` becomes `b > a`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct SwapOperands {
    pub operation: Name,
}

impl<'c> Transformation<'c> for SwapOperands {
    type Site = Binary<'c>;

    fn propose(subject: &Subject, dice: &mut Dice) -> Option<Self> {
        dice.instruction(subject, |i| is_binary(subject.shader, i)).map(|(operation, _)| Self { operation })
    }

    fn applies(&self, subject: &Subject<'c>) -> Option<Binary<'c>> {
        let commutes = |binary: &Binary| binary.op != Op::Subtract;
        Binary::named(subject, &self.operation).filter(|b| commutes(b) && b.operands()[0] != b.operands()[1])
    }

    fn apply(&self, binary: Binary<'c>, edit: &mut Edit<'_, 'c>) {
        let ([left, right], op) = (binary.operands(), binary.op.mirrored().unwrap_or(binary.op));
        edit.replace(binary.instruction, compute(&edit.before(binary.instruction), op, &binary.form, &[right, left]));
    }
}

/// An operator on vectors becomes one for each lane. Makes `lane0` and so on.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct SplitLanes {
    pub operation: Name,
}

impl<'c> Transformation<'c> for SplitLanes {
    type Site = Binary<'c>;

    fn propose(subject: &Subject, dice: &mut Dice) -> Option<Self> {
        let has_lanes = |i: Value| i.ty().is_vector() && is_binary(subject.shader, i);
        dice.instruction(subject, has_lanes).map(|(operation, _)| Self { operation })
    }

    fn applies(&self, subject: &Subject<'c>) -> Option<Binary<'c>> {
        Binary::named(subject, &self.operation).filter(|binary| binary.form.ty.lanes() > 1)
    }

    fn apply(&self, binary: Binary<'c>, edit: &mut Edit<'_, 'c>) {
        let Binary { instruction, op, form } = &binary;
        let (b, lane_form) = (edit.before(*instruction), Form { ty: form.ty.with_lanes(1), ..form.clone() });
        let mut whole = instruction.ty().poison();
        for lane in 0..form.ty.lanes() {
            // A lane of a vector that was built here may be a constant, which has no precision.
            let operands = binary.operands().map(|operand| lane_form.cast_down(&b, b.extract(operand, lane)));
            whole = b.insert(whole, lane, edit.name(&format!("lane{lane}"), compute(&b, *op, &lane_form, &operands)));
        }
        edit.replace(*instruction, whole);
    }
}
