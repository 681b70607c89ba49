//! Lengths, directions, and scalar factors that pass through linear functions.

use lunargoo_gla::{Opcode, Typed, Value, trace_lane};
use lunargoo_lang::{Dim, Op, Precision, Scalar};

use super::Rewriter;
use crate::analysis::{Term, can_always_run};

const MAX_DEPTH: u32 = 6;

/// `distance(a, b)` is `length(a - b)`, which can share its difference, and `length(-v)` is `length(v)`.
pub fn plain_length<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let vector = match &term.operands[..] {
        _ if !r.has(&[Op::Length]) => return None,
        [a, b] => r.apply(Op::Subtract, &[a, b]),
        operands => r.as_op(Op::Negate, &operands[0])?.operands[0].clone(),
    };
    Some(r.b.build(Op::Length, &term.ty, &[&vector]).value)
}

pub fn length_of_scalar<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let x = &term.operands[0];
    (x.ty.is_scalar() && r.has(&[Op::Abs])).then(|| r.apply(Op::Abs, &[x]).value)
}

fn is_unit<'c>(r: &Rewriter<'c>, v: Value<'c>, depth: u32) -> bool {
    let all = |operands: &mut dyn Iterator<Item = Value<'c>>| {
        depth < MAX_DEPTH && operands.take(5).enumerate().all(|(i, x)| i < 4 && is_unit(r, x, depth + 1))
    };
    if v.is_constant() {
        let squares: Option<f64> = (0..v.ty().lanes()).map(|lane| r.lane_constant(v, lane).map(|x| x * x)).sum();
        return squares.is_some_and(|squares| (squares - 1.0).abs() < 1e-7);
    }
    match r.term(v).map(|term| term.op) {
        Some(Op::Normalize) => true,
        Some(Op::Negate | Op::Reflect) => all(&mut v.operands()),
        Some(Op::FaceForward) => all(&mut v.operands().take(1)),
        Some(Op::Select) => !v.operand(0).ty().is_vector() && all(&mut v.operands().skip(1)),
        // A vector that is normalised on every trip would drift without it.
        _ if v.is_phi() => r.cfg.node_of(v).is_some_and(|node| !r.cfg.is_header(node)) && all(&mut v.operands()),
        _ => false,
    }
}

/// `normalize(n)`, `length(n)` and `dot(n, n)`, where `n` has length 1.
pub fn of_unit_vector<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    // To test the length is how a shader finds that it normalised a zero.
    let may_be_test = |user: Value| user.ty().is_bool() || matches!(r.s.shader.op(user), Some(Op::Step | Op::At));
    if term.op != Op::Normalize && term.value.users().any(may_be_test) {
        return None;
    }
    let v = term.operands[0].value;
    let result = if term.op == Op::Normalize { v } else { r.literal(&term.ty, 1.0).value };
    (term.operands.iter().all(|operand| operand.value == v) && is_unit(r, v, 0)).then_some(result)
}

/// `length(v) * length(v)` needs no root.
pub fn squared_length<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let length = r.only(Op::Length, &term.operands[0]).filter(|length| length.value == term.operands[1].value)?;
    r.has(&[Op::Dot]).then(|| r.dot(&length.operands[0], &length.operands[0]).value)
}

/// `v / length(v)` is `normalize(v)`, and `x / length(v)` needs one root and no division.
pub fn divided_by_length<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let [x, divisor] = term.unpack()?;
    let is_invertible = term.ty.scalar() == Some(Scalar::Float) && r.precision() > Precision::Low;
    let length = r.term(r.repeated_lane(divisor)?.0).filter(|length| length.op == Op::Length && is_invertible)?;
    let v = &length.operands[0];
    if !length.value.has_one_use() || !divisor.value.has_one_use() || !r.is_in_same_loop(length.value, term.value) {
        return None;
    }
    match x.value == v.value {
        true => r.has(&[Op::Normalize]).then(|| r.apply(Op::Normalize, &[v]).value),
        false => r.has(&[Op::Dot, Op::InverseSqrt]).then(|| r.times(x, &inverse_length(r, v)).value),
    }
}

fn inverse_length<'c>(r: &Rewriter<'c>, v: &Typed<'c>) -> Typed<'c> {
    let v = r.as_op(Op::Negate, v).map_or(v.clone(), |negation| negation.operands[0].clone());
    r.apply(Op::InverseSqrt, &[&r.dot(&v, &v)])
}

/// `length(v) < 2.0` is `dot(v, v) < 4.0`.
pub fn compared_length<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let vector = |side: &Typed<'c>| Some(r.as_op(Op::Length, side)?.operands[0].clone());
    let can_be_squared = |side: &Typed<'c>| {
        let fits = r.number(side).is_none_or(|number| r.can_hold(&side.ty, number * number));
        vector(side).is_some() || (r.ranges().of(side.value).low >= 0.0 && fits && is_no_length(r, side.value, 0))
    };
    let sides = &term.operands;
    let saves_root = sides.iter().any(|side| r.only(Op::Length, side).is_some());
    if !saves_root || !sides.iter().all(can_be_squared) || !r.has(&[Op::Dot]) {
        return None;
    }
    let square = |(side, is_left): (&Typed<'c>, bool)| match (vector(side), r.number(side)) {
        (Some(v), _) => r.dot(&v, &v),
        (_, Some(limit)) if side.ty.scalar() == Some(Scalar::Float) => {
            let is_highest = matches!(term.op, Op::LessEqual | Op::Greater) != is_left;
            r.literal(&side.ty, tied_square(limit as f32, is_highest).into())
        }
        _ => r.times(side, side),
    };
    let squares: Vec<Typed> = sides.iter().zip([true, false]).map(square).collect();
    Some(r.b.build(term.op, &term.ty, &[&squares[0], &squares[1]]).value)
}

/// The highest or the lowest float whose root rounds to `limit`, so that `length(vec2(1.0)) <= sqrt(2.0)` still holds.
fn tied_square(limit: f32, is_highest: bool) -> f32 {
    let square = limit * limit;
    let further = |x: &f32| Some(if is_highest { x.next_up() } else { x.next_down() }).filter(|x| x.sqrt() == limit);
    let is_exact = f64::from(square) == f64::from(limit) * f64::from(limit);
    if is_exact { square } else { std::iter::successors(Some(square), further).last().unwrap_or(square) }
}

/// A search for the nearest point compares a length with itself, and the square of a rounded root would break that tie.
fn is_no_length(r: &Rewriter, value: Value, depth: u32) -> bool {
    let shader = r.s.shader;
    let is_root = matches!(shader.op(value), Some(Op::Length | Op::Distance | Op::Sqrt | Op::InverseSqrt));
    let is_plain = value.is_instruction() && depth < MAX_DEPTH && !is_root && can_always_run(shader, value);
    value.is_constant()
        || (is_plain && (shader.access(value).is_some() || value.operands().all(|x| is_no_length(r, x, depth + 1))))
}

/// `v` without the factors above zero that only it uses, for a user that takes its direction alone.
fn unscaled<'c>(r: &Rewriter<'c>, v: &Typed<'c>, depth: u32) -> Option<Typed<'c>> {
    let further = |v: &Typed<'c>| (depth < MAX_DEPTH).then(|| unscaled(r, v, depth + 1)).flatten();
    if let Some((source, lanes)) = rearranged(r, v) {
        let source = further(&source)?;
        let lane = |lane: &Option<u32>| lane.map_or(v.value.ty().lane().zero(), |lane| r.b.extract(source.value, lane));
        return Some(v.with(r.b.assemble(&v.ty, lanes.iter().map(lane))));
    }
    let term = r.sole(v)?;
    let plain = match term.op {
        Op::Normalize => &term.operands[0],
        // A factor far from 1 may be there to keep the length in range.
        Op::Multiply => {
            let is_mild = |factor: &Typed| r.number(factor).is_some_and(|factor| (1e-4..=1e4).contains(&factor));
            term.both_orders().into_iter().find(|(x, factor)| x.ty == v.ty && is_mild(factor))?.0
        }
        Op::Negate | Op::Cross | Op::MatrixProduct => {
            let new: Vec<Option<Typed>> =
                term.operands.iter().map(|x| if x.ty.is_matrix() { None } else { further(x) }).collect();
            let operands: Vec<&Typed> =
                new.iter().zip(&term.operands).map(|(new, old)| new.as_ref().unwrap_or(old)).collect();
            return new.iter().any(Option::is_some).then(|| r.b.build(term.op, &term.ty, &operands));
        }
        _ => return None,
    };
    Some(further(plain).unwrap_or(plain.clone()))
}

/// For a swizzle of one vector, perhaps with zeros as in `vec4(n, 0.0)`: that vector, if nothing else
/// uses it, and the lane of it in each place.
fn rearranged<'c>(r: &Rewriter, v: &Typed<'c>) -> Option<(Typed<'c>, Vec<Option<u32>>)> {
    let moves = |value: Value| matches!(value.opcode(), Some(Opcode::ShuffleVector | Opcode::InsertElement));
    let mut source = Some(v.value).filter(|&value| moves(value))?;
    while moves(source) {
        let mut inputs = source.operands().filter(|operand| !operand.is_constant());
        let (Some(input), None, true) = (inputs.next(), inputs.next(), source.has_one_use()) else { return None };
        source = input;
    }
    let lane = |lane: u32| match trace_lane(v.value, lane)? {
        (from, lane) if from == source => Some(Some(lane)),
        (from, _) => (from.as_float()? == 0.0).then_some(None),
    };
    let lanes = (0..v.ty.lanes()).map(lane).collect::<Option<_>>()?;
    Some((Typed::new(source, r.s.shader.glsl_type(source.ty())?), lanes))
}

/// `normalize(m * normalize(v))` is `normalize(m * v)`.
pub fn direction_only<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    Some(r.apply(Op::Normalize, &[&unscaled(r, &term.operands[0], 0)?]).value)
}

/// A cube map is read by a direction of any length. An implicit level would depend on that length.
pub fn cube_direction<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let (Some(image), direction) = (term.operands[0].ty.image(), &term.operands[1]) else { return None };
    let is_cube = image.has_sampler() && image.dim == Dim::DimCube && !image.is_arrayed && !image.is_shadow;
    let direction = unscaled(r, Some(direction).filter(|_| is_cube)?, 0)?;
    Some(r.b.copy_with(term.value, [term.operands[0].value, direction.value]))
}

/// `v * s` or `v / s` for a scalar `s`.
struct Scaled<'c> {
    vector: Typed<'c>,
    op: Op,
    factor: Typed<'c>,
}

impl<'c> Scaled<'c> {
    fn of(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Self> {
        let forms = match term.op {
            Op::Multiply => 2,
            Op::Divide => 1,
            _ => return None,
        };
        let is_scale =
            |(v, s): &(&Typed<'c>, &Typed<'c>)| v.ty == term.ty && v.ty.lanes() > 1 && r.repeated_lane(s).is_some();
        let (vector, factor) = term.both_orders().into_iter().take(forms).find(is_scale)?;
        Some(Self { vector: vector.clone(), op: term.op, factor: factor.clone() })
    }

    fn apply(&self, r: &Rewriter<'c>, to: &Typed<'c>) -> Typed<'c> {
        r.apply(self.op, &[to, &r.scalar(&self.factor).expect("it was matched as one")])
    }
}

/// Whether all that use `v` are dot products, and fewer than its lanes.
fn is_only_dotted<'c>(r: &Rewriter<'c>, v: &Typed<'c>) -> bool {
    let is_dot = |user: Value<'c>| {
        r.term(user).is_some_and(|term| term.op == Op::Dot)
            && r.is_in_same_loop(v.value, user)
            && r.fast_math.may_round(user)
    };
    v.value.is_instruction() && v.value.users().take(4).count() < v.ty.lanes() as usize && v.value.users().all(is_dot)
}

/// `dot(v * s, w)` is `dot(v, w) * s`, and `length(v * 2.0)` is `length(v) * 2.0`.
pub fn scale_out_of_dot<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    if let [v] = &term.operands[..] {
        let scaled = Scaled::of(r, &r.sole(v)?).filter(|scaled| r.ranges().of(scaled.factor.value).low >= 0.0)?;
        return Some(scaled.apply(r, &r.b.build(Op::Length, &term.ty, &[&scaled.vector])).value);
    }
    term.both_orders().into_iter().find_map(|(v, w)| {
        let scaled = Scaled::of(r, &r.term(v.value)?).filter(|_| is_only_dotted(r, v))?;
        let product = match v.value == w.value {
            true => scaled.apply(r, &r.dot(&scaled.vector, &scaled.vector)),
            false => r.dot(&scaled.vector, w),
        };
        Some(scaled.apply(r, &product).value)
    })
}

/// `m * (v * s)` is `(m * v) * s`, where `s` then has fewer lanes, or meets another factor or a sum.
pub fn scale_out_of_linear<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let takes_scale = |user: Term<'c>| match user.op {
        Op::Add | Op::Subtract | Op::Dot => true,
        _ => Scaled::of(r, &user).is_some_and(|scaled| scaled.vector.value == term.value),
    };
    let meets_more = term.value.has_one_use() && r.users(&term.typed()).any(takes_scale);
    (0..2).find_map(|side| {
        let scaled = Scaled::of(r, &r.sole(&term.operands[side])?)?;
        let (before, after) = (scaled.vector.ty.lanes(), term.ty.lanes());
        let pays = after < before || (after == before && meets_more);
        let mut operands: Vec<&Typed> = term.operands.iter().collect();
        operands[side] = &scaled.vector;
        (pays && term.operands[0].value != term.operands[1].value)
            .then(|| scaled.apply(r, &r.b.build(term.op, &term.ty, &operands)).value)
    })
}

/// `dot(normalize(v), w)` scales one product in place of every lane.
pub fn dot_with_normalised<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    term.both_orders().into_iter().find_map(|(unit, w)| scale_after_dot(r, unit, w))
}

fn scale_after_dot<'c>(r: &Rewriter<'c>, unit: &Typed<'c>, w: &Typed<'c>) -> Option<Value<'c>> {
    let v = &r.as_op(Op::Normalize, unit)?.operands[0];
    let pays = is_only_dotted(r, unit) && unit.value != w.value && r.has(&[Op::InverseSqrt]);
    pays.then(|| r.times(&r.dot(v, w), &inverse_length(r, v)).value)
}

/// `reflect(i, n)` is `i - 2.0 * dot(n, i) * n`, and lighting has that dot product already. Drivers do not see it
/// through the sign of `reflect(-l, n)`.
pub fn open_reflect<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let [incident, normal] = term.unpack()?;
    let negation = r.as_op(Op::Negate, incident);
    let forms = [(incident, -2.0)].into_iter().chain(negation.iter().map(|negation| (&negation.operands[0], 2.0)));
    forms.into_iter().find_map(|(v, factor)| {
        let is_it = |dot: &Term<'c>| {
            let is_of_both = dot.both_orders().iter().any(|(a, b)| (a.value, b.value) == (v.value, normal.value));
            is_of_both && r.are_ordered(dot.value, term.value)
        };
        let known = r.users(normal).filter(|user| user.op == Op::Dot).find(is_it)?;
        // Value numbering merges the two.
        let dot = r.dot(&known.operands[0], &known.operands[1]);
        let along = r.times(normal, &r.times(&dot, &r.literal(&dot.ty, factor)));
        Some(r.apply(Op::Add, &[&along, incident]).value)
    })
}

/// `normalize(v)` is `v * inversesqrt(dot(v, v))`. It is written so where the factor can join
/// another, or where the dot product is needed for the length too.
pub fn open_normalize<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let v = &term.operands[0];
    let is_scaled = r.fast_math.is_fast()
        && term.value.has_one_use()
        && r.users(&term.typed()).any(|user| {
            Scaled::of(r, &user).is_some()
                && r.is_in_same_loop(term.value, user.value)
                && r.fast_math.may_round(user.value)
        });
    let is_square = |user: &Term| user.op == Op::Dot && user.operands.iter().all(|x| x.value == v.value);
    let is_near = |user: &Term<'c>| r.are_ordered(user.value, term.value);
    let is_length = |user: &Term| user.op == Op::Length && r.fast_math.may_round(user.value);
    let measures: Vec<Term> = r.users(v).filter(|user| (is_length(user) || is_square(user)) && is_near(user)).collect();
    if v.ty.lanes() == 1 || (!is_scaled && measures.is_empty()) || !r.has(&[Op::Dot, Op::InverseSqrt, Op::Sqrt]) {
        return None;
    }
    let result = r.times(v, &inverse_length(r, v)).value;
    for length in measures.iter().filter(|user| user.op == Op::Length) {
        r.b.move_before(length.value);
        r.replace(length.value, r.apply(Op::Sqrt, &[&r.dot(v, v)]).value);
    }
    Some(result)
}
