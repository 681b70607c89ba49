//! Rewrites of single operations. No instruction has a fast-math flag, so each rule stands in one
//! table, where it declares what it assumes and the name that turns it off. None sees a
//! `gla.exact.*` call. `regroup` does whole products and sums.

mod bounds;
mod division;
mod geometry;
mod identities;
mod inverses;
mod masks;
mod matrices;
mod powers;
mod scales;
mod sparse;
mod ways;

pub(super) use matrices::{Applied, apply as apply_matrix, built_column};

use super::rewriter::Rewriter;
use super::{FloatMode, Level, Optimisation as O, Session};
use crate::analysis::Term;
use crate::llvm::Value;
use crate::ops::Op;
use crate::types::{Precision, Scalar};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Assumes {
    /// The result has the same bits, or the rule looks at the float mode itself.
    Nothing,
    /// No operand is NaN or infinite, the sign of zero does not matter, and a result may be rounded
    /// in another way. No value is larger on the way than one of the source's.
    Identity,
    /// Also that a quotient is a product with a reciprocal, which the range of lowp cannot hold.
    Reciprocals,
    /// Also that products may be regrouped, since nothing overflows. Only highp is taken not to.
    NoOverflow,
    /// The algebra of real numbers.
    RealNumbers,
}

struct Rule {
    /// The operations that it looks at.
    ops: &'static [Op],
    assumes: Assumes,
    name: O,
    /// It trades text for speed.
    is_longer: bool,
    rewrite: fn(&Rewriter<'_>, &Term) -> Option<Value>,
}

const fn rule(
    ops: &'static [Op],
    assumes: Assumes,
    name: O,
    rewrite: fn(&Rewriter<'_>, &Term) -> Option<Value>,
) -> Rule {
    Rule { ops, assumes, name, is_longer: false, rewrite }
}

impl Rule {
    const fn longer(self) -> Self {
        Self { is_longer: true, ..self }
    }

    fn is_allowed(&self, r: &Rewriter<'_>, term: &Term) -> bool {
        let (settings, ty) = (r.s.settings, &term.operands[0].ty);
        let is_wanted = settings.wants(self.name) && !(self.is_longer && settings.level == Level::Size);
        let is_relaxed = settings.float >= FloatMode::Relaxed && ty.is_float();
        is_wanted
            && match self.assumes {
                Assumes::Nothing => true,
                Assumes::Identity => is_relaxed,
                Assumes::RealNumbers => settings.float == FloatMode::Fast && settings.wants(O::Reassociate),
                // Doubles must divide exactly.
                Assumes::Reciprocals => {
                    is_relaxed
                        && r.precision() > Precision::Low
                        && ty.scalar() == Some(Scalar::Float)
                        && !r.is_fragile(term.value)
                }
                Assumes::NoOverflow => {
                    is_relaxed && settings.wants(O::Reassociate) && r.may_regroup(ty) && !r.is_fragile(term.value)
                }
            }
    }
}

const ORDERS: &[Op] = &[Op::Less, Op::LessEqual, Op::Greater, Op::GreaterEqual];
const PRODUCT: &[Op] = &[Op::MatrixProduct];

#[rustfmt::skip]
const RULES: &[Rule] = {
    use Assumes::{Identity, NoOverflow, Nothing, RealNumbers, Reciprocals};
    use Op::*;
    &[
        rule(&[Abs, Floor, Ceil, Trunc, Sign, Min, Max, Clamp], Nothing, O::Identities, identities::repeated_function),
        rule(&[IntBitsToFloat, UintBitsToFloat, FloatBitsToInt, FloatBitsToUint, Transpose], Nothing, O::Identities, identities::undone),
        rule(&[Add, Subtract, Multiply, Dot, MatrixProduct], Identity, O::Identities, identities::neutral_operand),
        rule(&[Multiply], Nothing, O::Identities, identities::square_of_size),
        rule(&[Subtract], Identity, O::Identities, identities::mirrored_difference),
        rule(&[Add, Subtract, Multiply], Identity, O::Sink, ways::zero_on_one_way),
        rule(&[Mix], Identity, O::Identities, identities::mix_at_an_end),
        rule(&[Mix], Identity, O::Identities, masks::mix_as_choice),
        rule(&[Mix], Identity, O::Identities, identities::mix_backwards),
        rule(&[Mix], NoOverflow, O::Identities, identities::mix_of_constants),
        rule(&[Select], Nothing, O::Identities, identities::choice_as_function),
        rule(&[SmoothStep], NoOverflow, O::Identities, identities::smoothstep_of_fixed_width),
        rule(&[Mod], Identity, O::Identities, identities::mod_one),
        rule(&[Subtract], Identity, O::Identities, identities::less_its_floor),
        rule(&[Sin, Cos, Tan], Reciprocals, O::Identities, identities::of_inverse_angle),

        rule(&[Abs, Sign, Floor, Ceil, Trunc, Round, RoundEven], Nothing, O::Ranges, bounds::known_shape),
        rule(&[Min, Max, Clamp], Nothing, O::Ranges, bounds::needless_bound),
        rule(&[Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual, Step, IsNan, IsInf], Nothing, O::Ranges, bounds::known_answer),
        rule(&[Divide, Remainder], Nothing, O::Ranges, bounds::natural_division),

        rule(&[Pow], Identity, O::Powers, powers::small_power),
        rule(&[Pow], Reciprocals, O::Powers, powers::root),
        rule(&[Pow, Sqrt], NoOverflow, O::Powers, powers::power_of_power),
        rule(&[Pow, Exp], NoOverflow, O::Powers, powers::in_base_two),
        rule(&[Multiply], NoOverflow, O::Powers, powers::product_of_powers),

        rule(&[Divide], Reciprocals, O::Divisions, division::constant_divisor),
        rule(&[Divide], Reciprocals, O::Divisions, division::reciprocal_function),
        rule(&[Remainder, Mod], Nothing, O::Divisions, division::remainder_from_quotient),
        rule(&[Divide], Nothing, O::Divisions, division::quotient_of_multiple),

        rule(&[Distance, Length], Identity, O::Geometry, geometry::plain_length),
        rule(&[Normalize, Length, Dot], Identity, O::Geometry, geometry::of_unit_vector),
        rule(&[Multiply], Identity, O::Geometry, geometry::squared_length),
        rule(&[Divide], Reciprocals, O::Geometry, geometry::divided_by_length),
        rule(ORDERS, NoOverflow, O::Geometry, geometry::compared_length),
        rule(&[Normalize], NoOverflow, O::Geometry, geometry::direction_only),
        rule(&[Texture, TextureLod], Nothing, O::Geometry, geometry::cube_direction),
        rule(&[Dot, Length], NoOverflow, O::Reassociate, geometry::scale_out_of_dot),
        rule(&[Cross, MatrixProduct], NoOverflow, O::Reassociate, geometry::scale_out_of_linear),
        rule(&[Dot], NoOverflow, O::Geometry, geometry::dot_with_normalised).longer(),
        rule(&[Dot], Reciprocals, O::Geometry, geometry::dot_with_halfway).longer(),

        rule(&[MatrixProduct, Inverse], Identity, O::Matrices, matrices::transposed),
        rule(PRODUCT, Identity, O::Matrices, matrices::corner),
        rule(PRODUCT, NoOverflow, O::Reassociate, matrices::scaled),
        rule(PRODUCT, NoOverflow, O::MatrixChains, matrices::chain),
        rule(PRODUCT, NoOverflow, O::MatrixChains, matrices::chain_in_branch).longer(),
        rule(PRODUCT, RealNumbers, O::Matrices, inverses::applied_inverse).longer(),
        rule(PRODUCT, Identity, O::Matrices, sparse::matrix_with_known_entries).longer(),
        rule(&[Dot], Identity, O::Matrices, sparse::dot_with_zeros),
    ]
};

/// These hide what the others look for, so they wait until those have ended.
const LAST_RULES: &[Rule] = &[
    rule(&[Op::Normalize], Assumes::NoOverflow, O::Geometry, geometry::open_normalize).longer(),
    rule(&[Op::Reflect], Assumes::Reciprocals, O::Geometry, geometry::open_reflect).longer(),
    rule(&[Op::Divide], Assumes::NoOverflow, O::Divisions, division::shared_reciprocal).longer(),
    rule(&[Op::Multiply], Assumes::NoOverflow, O::Reassociate, scales::into_sum),
    rule(&[Op::Mix], Assumes::Identity, O::Identities, identities::mix_with_scalar).longer(),
];

pub(super) fn run(s: &Session<'_>, function: Value) -> bool {
    let r = Rewriter::new(s, function);
    apply(&r, RULES);
    if s.settings.wants(O::MatrixChains) && s.settings.wants(O::Reassociate) {
        matrices::columns_of_chains(&r);
    }
    r.finish()
}

pub(super) fn run_last(s: &Session<'_>, function: Value) -> bool {
    let r = Rewriter::new(s, function);
    apply(&r, LAST_RULES);
    r.finish()
}

fn apply(r: &Rewriter<'_>, rules: &[Rule]) {
    r.rewrite_terms(|term| {
        let mut allowed = rules.iter().filter(|rule| rule.ops.contains(&term.op) && rule.is_allowed(r, term));
        allowed.find_map(|rule| (rule.rewrite)(r, term))
    });
}
