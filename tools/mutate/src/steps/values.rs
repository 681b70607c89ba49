//! Steps that send a value on a detour, at its own precision. Each makes `value`, which is what arrives.
//!
//! Even at `-O0` the middle end takes apart what is put together in plain sight, so a detour passes through a
//! function or an index that is found at run time.

use std::rc::Rc;

use lunargoo_gla::{AccessKind, Builder, Opcode, Shader, Typed, Value};
use lunargoo_lang::{
    Constant, Direction, Literal, Member, Qualifiers, Scalar, Storage, Struct, Type, Variable, feature,
};
use serde::{Deserialize, Serialize};

use super::Transformation;
use crate::dice::Dice;
use crate::edit::{Edit, parameter, zero_from};
use crate::names::Name;
use crate::probe::Probe;
use crate::slots::Form;
use crate::subject::Subject;

/// The value that a name stands for: what an assignment stores, what a branch tests, or else the result.
pub struct Held<'c> {
    pub value: Value<'c>,
    pub form: Form,
    pub uses: Vec<(Value<'c>, u32)>,
    /// The instruction before which the detour goes.
    next: Value<'c>,
}

impl<'c> Held<'c> {
    pub fn by(subject: &Subject<'c>, name: &Name) -> Option<Self> {
        let (shader, named) = (subject.shader, subject.names.instruction(name)?);
        let survey = subject.survey(named);
        let operand = |index: u32, form: Form| Self {
            value: named.operand(index),
            form,
            uses: vec![(named, index)],
            next: named,
        };
        let held = match (shader.access(named), named.next()) {
            (Some(access), _) if access.kind != AccessKind::Other => {
                let form = Form::new(shader, access.ty().clone(), access.precision());
                matches!(access.kind, AccessKind::Store { mask: 0, .. }).then(|| operand(1, form))?
            }
            _ if named.is(Opcode::Store) => operand(0, Form::of_slot(shader, named.operand(1))),
            (_, Some(next)) => {
                Self { value: named, form: Form::of(shader, &survey.precisions, named), uses: named.uses(), next }
            }
            _ if named.operand_count() == 1 => operand(0, Form::of(shader, &survey.precisions, named.operand(0))),
            _ => return None,
        };
        let is_plain = is_plain(&held.form.ty) && !held.uses.is_empty();
        (is_plain && !survey.is_fixed(named)).then_some(held)
    }

    /// `Some` if `probe` can be read here too.
    pub fn probed(subject: &Subject<'c>, name: &Name, probe: &Probe) -> Option<Self> {
        Self::by(subject, name).filter(|held| probe.reaches(subject, held.next).is_some())
    }

    /// Gives its users what `build` makes of it.
    pub fn divert(&self, edit: &mut Edit<'_, 'c>, build: impl FnOnce(&mut Edit<'_, 'c>, &Builder<'c>) -> Value<'c>) {
        let b = edit.before(self.next);
        let new = build(edit, &b);
        let new = self.form.cast_down(&b, edit.name("value", new));
        self.uses.iter().for_each(|&(user, index)| user.set_operand(index, new));
    }
}

/// A shader may be able to store the small types, and not to compute with them.
pub fn is_plain(ty: &Type) -> bool {
    ty.is_number() && ty.scalar().is_some_and(|scalar| scalar == Scalar::Bool || scalar.bits() >= 32)
}

/// A constant other than `value`, within the range of lowp.
pub fn decoy<'c>(shader: &'c Shader, ty: &Type, value: Value) -> Value<'c> {
    let of = |literal: Literal| shader.llvm_constant(&Constant::splat(ty.clone(), literal));
    let first = of(if ty.is_float() { Literal::Float(0.75) } else { Literal::Int(1) });
    if first == value { of(Literal::Int(0)) } else { first }
}

/// Calls a new function, which is given `packed` and returns what `unpack` takes out of it.
fn unpacked<'c>(
    edit: &mut Edit<'_, 'c>,
    b: &Builder<'c>,
    held: &Held,
    packed: Typed,
    unpack: impl FnOnce(&Builder<'c>, Value<'c>) -> Value<'c>,
) -> Value<'c> {
    let precision = held.form.precision.filter(|_| packed.ty.takes_precision());
    let given = parameter("parcel", &Form { ty: packed.ty, precision }, Direction::In);
    let (function, inner) = edit.add_function("unpack", &held.form, vec![given]);
    inner.ret(Some(held.form.cast_down(&inner, unpack(&inner, function.arguments()[0]))));
    edit.name("end", inner.block().terminator());
    b.call(function, &[packed.value])
}

/// `a[0] = value; a[1] = decoy; a[int(false)]`. With no probe, as in ES 1.00, a new function reads `a[0]`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct ThroughArray {
    pub value: Name,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    probe: Option<Probe>,
}

impl<'c> Transformation<'c> for ThroughArray {
    type Site = Held<'c>;

    fn propose(subject: &Subject, dice: &mut Dice) -> Option<Self> {
        let (value, near) = dice.instruction(subject, |_| true)?;
        let probe = dice.probe(subject, near).filter(|_| subject.has(feature::GENERAL_LOOPS) && dice.below(4) > 0);
        Some(Self { value, probe })
    }

    fn applies(&self, subject: &Subject<'c>) -> Option<Held<'c>> {
        match &self.probe {
            Some(probe) => Held::probed(subject, &self.value, probe).filter(|_| subject.has(feature::GENERAL_LOOPS)),
            None => Held::by(subject, &self.value),
        }
    }

    fn apply(&self, held: Held<'c>, edit: &mut Edit<'_, 'c>) {
        let Form { ty, precision } = &held.form;
        let (array, parts) = (Type::Array(Rc::new(ty.clone()), 2), [held.value, decoy(edit.shader, ty, held.value)]);
        held.divert(edit, |edit, b| {
            let Some(probe) = &self.probe else {
                let packed = Typed::new(b.assemble(&array, parts), array);
                return unpacked(edit, b, &held, packed, |b, array| b.extract(array, 0));
            };
            let qualifiers = Qualifiers::of_precision(*precision);
            let variable = Variable::new(&edit.identifier("array"), array, Storage::Local, qualifiers);
            let root = b.add_local(b.block().function(), &variable);
            for (index, part) in (0..).zip(parts) {
                b.store(root, &[b.index(index)], &Typed::new(part, ty.clone()), 0);
            }
            let index = zero_from(b, edit.never(b, probe), &Form::new(edit.shader, Type::INT, None));
            b.load(root, &[index], ty)
        });
    }
}

/// Puts the value and a decoy in a new struct, from which a new function takes it.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct ThroughStruct {
    pub value: Name,
}

impl<'c> Transformation<'c> for ThroughStruct {
    type Site = Held<'c>;

    fn propose(subject: &Subject, dice: &mut Dice) -> Option<Self> {
        dice.instruction(subject, |_| true).map(|(value, _)| Self { value })
    }

    fn applies(&self, subject: &Subject<'c>) -> Option<Held<'c>> {
        Held::by(subject, &self.value)
    }

    fn apply(&self, held: Held<'c>, edit: &mut Edit<'_, 'c>) {
        let (shader, Form { ty, precision }) = (edit.shader, &held.form);
        let member =
            |name: &str| Member { name: name.into(), ty: ty.clone(), qualifiers: Qualifiers::of_precision(*precision) };
        // The source may be a mutant itself, and have a struct of this name.
        let key = format!("${}${}", edit.identifier("Pair"), shader.structs().len());
        let pair = Type::Struct(shader.add_struct(Struct {
            key,
            is_block: false,
            members: ["decoy", "value"].map(member).into(),
        }));
        held.divert(edit, |edit, b| {
            let packed = b.assemble(&pair, [decoy(shader, ty, held.value), held.value]);
            unpacked(edit, b, &held, Typed::new(packed, pair), |b, pair| b.extract(pair, 1))
        });
    }
}

/// Spreads a scalar or vector over four lanes in the given order, which a new function undoes.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct ThroughSwizzle {
    pub value: Name,
    lanes: [u32; 4],
}

impl<'c> Transformation<'c> for ThroughSwizzle {
    type Site = Held<'c>;

    fn propose(subject: &Subject, dice: &mut Dice) -> Option<Self> {
        let mut lanes = [0, 1, 2, 3];
        (1..4).for_each(|last| lanes.swap(last as usize, dice.below(last + 1) as usize));
        dice.instruction(subject, |_| true).map(|(value, _)| Self { value, lanes })
    }

    fn flaw(&self) -> Option<&'static str> {
        (!(0..4).all(|lane| self.lanes.contains(&lane))).then_some("its lanes are not 0 to 3 in some order")
    }

    fn applies(&self, subject: &Subject<'c>) -> Option<Held<'c>> {
        Held::by(subject, &self.value).filter(|held| !held.form.ty.is_matrix())
    }

    fn apply(&self, held: Held<'c>, edit: &mut Edit<'_, 'c>) {
        let width = held.form.ty.lanes();
        let place_of =
            |lane: u32| (0..4).find(|&place| self.lanes[place as usize] == lane).expect("the log was checked");
        let back: Vec<u32> = (0..width).map(place_of).collect();
        held.divert(edit, |edit, b| {
            let spread = b.swizzle(held.value, &self.lanes.map(|lane| lane % width));
            unpacked(edit, b, &held, Typed::new(spread, held.form.ty.with_lanes(4)), |b, spread| {
                b.swizzle(spread, &back)
            })
        });
    }
}

/// `false ? decoy : value`. Also makes `test`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct ThroughSelect {
    pub value: Name,
    probe: Probe,
}

impl<'c> Transformation<'c> for ThroughSelect {
    type Site = Held<'c>;

    fn propose(subject: &Subject, dice: &mut Dice) -> Option<Self> {
        dice.probed(subject, |_| true).map(|(value, probe)| Self { value, probe })
    }

    fn applies(&self, subject: &Subject<'c>) -> Option<Held<'c>> {
        Held::probed(subject, &self.value, &self.probe).filter(|held| !held.form.ty.is_matrix())
    }

    fn apply(&self, held: Held<'c>, edit: &mut Edit<'_, 'c>) {
        let other = decoy(edit.shader, &held.form.ty, held.value);
        held.divert(edit, |edit, b| b.select(edit.never(b, &self.probe), other, held.value));
    }
}
