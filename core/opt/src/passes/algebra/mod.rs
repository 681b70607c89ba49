//! Rewrites of single operations. No instruction has a fast-math flag, so each rule stands in one
//! table, where it declares what it claims and the name that turns it off. None sees a
//! `gla.exact.*` call. `reassociate` does whole products and sums.

mod bounds;
#[cfg(test)]
mod claims;
mod division;
mod geometry;
mod identities;
mod inverses;
mod masks;
mod matrices;
mod phis;
mod powers;
mod scales;
mod sparse;

use lunargoo_gla::Value;
use lunargoo_lang::{Op, Precision, Scalar};
pub(super) use matrices::{Applied, apply as apply_matrix};

use super::rewriter::Rewriter;
use super::{Level, Optimisation as O, Session};
use crate::analysis::Term;

/// What a rule promises of its result. A property test holds each row to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Claim {
    /// The same bits for all operands.
    SameBits,
    /// The same number wherever the source's result is finite. A zero may be the other zero.
    SameNumber,
    /// Wherever the source's result is finite, this one is within a few units in its last place. A zero may be
    /// the other zero.
    Rounding,
    /// The same for real numbers. Other terms may cancel, and a value on the way may overflow.
    RealNumbers,
}

/// What a rule needs of the operands of the term.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Operands {
    Any,
    Integers,
    Floats,
    /// Single floats above lowp, which cannot hold a reciprocal. Doubles must divide exactly.
    Invertible,
    /// Floats whose squares are in range wherever a driver's own `length` is: highp, unless the mode is `fast`.
    Wide,
}

type Rewrite = for<'c> fn(&Rewriter<'c>, &Term<'c>) -> Option<Value<'c>>;

struct Rule {
    /// The operations that it looks at.
    ops: &'static [Op],
    operands: Operands,
    claim: Claim,
    name: O,
    /// It trades text for speed.
    is_longer: bool,
    rewrite: Rewrite,
}

const fn rule(ops: &'static [Op], operands: Operands, claim: Claim, name: O, rewrite: Rewrite) -> Rule {
    Rule { ops, operands, claim, name, is_longer: false, rewrite }
}

impl Rule {
    const fn longer(self) -> Self {
        Self { is_longer: true, ..self }
    }

    fn is_allowed(&self, r: &Rewriter, term: &Term) -> bool {
        let settings = r.s.settings;
        let ty = term.operands.iter().map(|x| &x.ty).find(|ty| ty.is_float()).unwrap_or(&term.ty);
        let is_wanted = settings.wants(self.name) && !(self.is_longer && settings.level == Level::Size);
        let takes_operands = match self.operands {
            Operands::Any => true,
            Operands::Integers => !ty.is_float(),
            Operands::Floats => ty.is_float(),
            Operands::Invertible => ty.scalar() == Some(Scalar::Float) && r.precision() > Precision::Low,
            Operands::Wide => ty.is_float() && (r.is_wide(ty) || r.fast_math.is_fast()),
        };
        is_wanted
            && takes_operands
            && match self.claim {
                Claim::SameBits => true,
                Claim::SameNumber => r.fast_math.may_flip_zero(term.value),
                Claim::Rounding => r.fast_math.may_round(term.value),
                Claim::RealNumbers => settings.wants(O::Reassociate) && r.may_reassociate(&term.typed(), self.name),
            }
    }
}

const ORDERS: &[Op] = &[Op::Less, Op::LessEqual, Op::Greater, Op::GreaterEqual];
const PRODUCT: &[Op] = &[Op::MatrixProduct];

#[rustfmt::skip]
const RULES: &[Rule] = {
    use Claim::{RealNumbers, Rounding, SameBits, SameNumber};
    use Op::*;
    use Operands::{Floats, Integers, Invertible, Wide};
    &[
        rule(&[Abs, Floor, Ceil, Trunc, Sign, Min, Max, Clamp], Operands::Any, SameBits, O::Identities, identities::repeated_function),
        rule(&[IntBitsToFloat, UintBitsToFloat, FloatBitsToInt, FloatBitsToUint, Transpose], Operands::Any, SameBits, O::Identities, identities::undone),
        rule(&[Add, Subtract, Multiply, Dot, MatrixProduct], Floats, SameNumber, O::Identities, identities::neutral_operand),
        rule(&[Multiply], Operands::Any, SameBits, O::Identities, identities::square_of_size),
        rule(&[Subtract], Floats, SameNumber, O::Identities, identities::mirrored_difference),
        rule(&[Add, Subtract, Multiply], Floats, Rounding, O::Sink, phis::zero_in_one_arm),
        rule(&[Mix], Floats, Rounding, O::Identities, identities::mix_at_an_end),
        rule(&[Mix], Floats, RealNumbers, O::Identities, masks::mix_as_choice),
        rule(&[Mix], Floats, RealNumbers, O::Identities, identities::mix_backwards),
        rule(&[Mix], Floats, RealNumbers, O::Identities, identities::mix_of_constants),
        rule(&[Select], Floats, SameNumber, O::Identities, identities::choice_as_size),
        rule(&[Select], Floats, RealNumbers, O::Identities, identities::choice_as_bound),
        rule(&[SmoothStep], Floats, RealNumbers, O::Identities, identities::smoothstep_of_fixed_width),
        rule(&[Mod], Floats, Rounding, O::Identities, identities::mod_one),
        rule(&[Subtract], Floats, Rounding, O::Identities, identities::less_its_floor),
        rule(&[Sin, Cos, Tan], Invertible, RealNumbers, O::Identities, identities::of_inverse_angle),

        rule(&[Floor, Ceil, Trunc, Round, RoundEven], Floats, SameBits, O::Ranges, bounds::already_whole),
        rule(&[Abs, Sign], Integers, SameBits, O::Ranges, bounds::known_sign),
        rule(&[Abs, Sign], Floats, SameNumber, O::Ranges, bounds::known_sign),
        rule(&[Min, Max, Clamp], Integers, SameBits, O::Ranges, bounds::needless_bound),
        rule(&[Min, Max, Clamp], Floats, SameNumber, O::Ranges, bounds::needless_bound),
        rule(&[Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual, Step, IsNan, IsInf], Operands::Any, SameBits, O::Ranges, bounds::known_answer),
        rule(&[Divide, Remainder], Integers, SameBits, O::Ranges, bounds::natural_division),

        rule(&[Pow], Floats, Rounding, O::Powers, powers::small_power),
        rule(&[Pow], Invertible, Rounding, O::Powers, powers::root),
        rule(&[Pow, Sqrt], Floats, RealNumbers, O::Powers, powers::power_of_power),
        rule(&[Pow, Exp], Floats, RealNumbers, O::Powers, powers::in_base_two),
        rule(&[Multiply], Floats, RealNumbers, O::Powers, powers::product_of_powers),

        rule(&[Divide], Invertible, RealNumbers, O::Divisions, division::constant_divisor),
        rule(&[Divide], Invertible, RealNumbers, O::Divisions, division::reciprocal_function),
        rule(&[Remainder], Integers, SameBits, O::Divisions, division::remainder_from_quotient),
        rule(&[Mod], Floats, RealNumbers, O::Divisions, division::remainder_from_quotient),
        rule(&[Divide], Integers, SameBits, O::Divisions, division::quotient_of_multiple),

        rule(&[Distance, Length], Floats, Rounding, O::Geometry, geometry::plain_length),
        rule(&[Length], Floats, RealNumbers, O::Geometry, geometry::length_of_scalar),
        rule(&[Normalize], Wide, Rounding, O::Geometry, geometry::of_unit_vector),
        rule(&[Length, Dot], Floats, RealNumbers, O::Geometry, geometry::of_unit_vector),
        rule(&[Multiply], Floats, Rounding, O::Geometry, geometry::squared_length),
        rule(&[Divide], Wide, Rounding, O::Geometry, geometry::divided_by_length),
        rule(ORDERS, Floats, RealNumbers, O::Geometry, geometry::compared_length),
        rule(&[Normalize], Floats, RealNumbers, O::Geometry, geometry::direction_only),
        rule(&[TextureLod], Floats, RealNumbers, O::Geometry, geometry::cube_direction),
        rule(&[Dot, Length], Floats, RealNumbers, O::Reassociate, geometry::scale_out_of_dot),
        rule(&[Cross, MatrixProduct], Floats, RealNumbers, O::Reassociate, geometry::scale_out_of_linear),
        rule(&[Dot], Floats, RealNumbers, O::Geometry, geometry::dot_with_normalised).longer(),

        rule(&[MatrixProduct, Inverse], Floats, RealNumbers, O::Matrices, matrices::transposed),
        rule(PRODUCT, Floats, RealNumbers, O::Matrices, matrices::corner),
        rule(PRODUCT, Floats, RealNumbers, O::MatrixChains, matrices::corner_of_chain),
        rule(PRODUCT, Floats, RealNumbers, O::Reassociate, matrices::scaled),
        rule(PRODUCT, Floats, RealNumbers, O::MatrixChains, matrices::chain),
        rule(PRODUCT, Floats, RealNumbers, O::MatrixChains, matrices::chain_in_branch).longer(),
        rule(PRODUCT, Floats, RealNumbers, O::Matrices, inverses::applied_inverse).longer(),
        rule(PRODUCT, Floats, RealNumbers, O::Matrices, sparse::matrix_with_known_entries).longer(),
        rule(&[Dot], Floats, Rounding, O::Matrices, sparse::dot_with_zeros),
    ]
};

/// These hide what the others look for, so they wait until those have ended.
#[rustfmt::skip]
const LAST_RULES: &[Rule] = {
    use Claim::{RealNumbers, Rounding};
    use Operands::{Floats, Invertible, Wide};
    &[
        rule(&[Op::Normalize], Wide, Rounding, O::Geometry, geometry::open_normalize).longer(),
        rule(&[Op::Reflect], Invertible, Rounding, O::Geometry, geometry::open_reflect).longer(),
        rule(&[Op::Divide], Invertible, RealNumbers, O::Divisions, division::shared_reciprocal).longer(),
        rule(&[Op::Multiply], Wide, Rounding, O::Reassociate, scales::into_sum),
        rule(&[Op::Mix], Floats, RealNumbers, O::Identities, identities::mix_with_scalar).longer(),
    ]
};

pub(super) fn run(s: &Session, function: Value) -> bool {
    let r = Rewriter::new(s, function);
    apply(&r, RULES);
    if s.settings.wants(O::MatrixChains) && s.settings.wants(O::Reassociate) {
        matrices::columns_of_chains(&r);
    }
    r.finish()
}

pub(super) fn run_last(s: &Session, function: Value) -> bool {
    let r = Rewriter::new(s, function);
    apply(&r, LAST_RULES);
    r.finish()
}

fn apply(r: &Rewriter, rules: &[Rule]) {
    r.rewrite_terms(|term| {
        let mut allowed = rules.iter().filter(|rule| rule.ops.contains(&term.op) && rule.is_allowed(r, term));
        allowed.find_map(|rule| (rule.rewrite)(r, term))
    });
}
