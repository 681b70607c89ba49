//! Float rewrites that change bits. No instruction has a fast-math flag, so they all stand here,
//! and each declares what it assumes. None sees a `gla.exact.*` call.

use super::{FloatMode, Optimisation, Session};
use crate::analysis::Cfg;
use crate::analysis::precision::Precisions;
use crate::constant::{Constant, Literal};
use crate::ir::{Native, Typed, trace_lane};
use crate::llvm::Value;
use crate::ops::Op;
use crate::types::{Precision, Scalar, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Assumes {
    /// The result has the same bits.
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

type Rule = fn(&Rewriter<'_>, &Term) -> Option<Value>;

const RULES: &[(Assumes, Rule)] = &[
    (Assumes::Nothing, repeated_function),
    (Assumes::Identity, neutral_operand),
    (Assumes::Identity, small_power),
    (Assumes::Identity, mix_at_an_end),
    (Assumes::Reciprocals, constant_divisor),
    (Assumes::Reciprocals, reciprocal_root),
    (Assumes::NoOverflow, constant_factors),
    (Assumes::NoOverflow, scalar_factors),
    (Assumes::NoOverflow, matrix_chain),
    (Assumes::RealNumbers, constant_terms),
    (Assumes::RealNumbers, cancelled_term),
    (Assumes::RealNumbers, common_factor),
];

pub(super) fn run(s: &Session<'_>, function: Value) -> bool {
    let cfg = Cfg::new(function);
    let precisions = Precisions::infer(s.shader, function, &cfg);
    let precision_of = |i: Value| precisions.of(i).or(s.shader.header.ceiling).unwrap_or(Precision::High);
    let work: Vec<(Value, Precision)> = cfg.instructions().into_iter().map(|i| (i, precision_of(i))).collect();
    let regroups = s.settings.wants(Optimisation::Reassociate);
    let mut changed = false;
    for (instruction, precision) in work {
        let (r, is_highp) = (Rewriter { s, precision }, precision == Precision::High);
        let Some(term) = r.term(instruction).filter(|_| instruction.is_used()) else { continue };
        let is_allowed = |assumes: Assumes| match assumes {
            Assumes::Nothing => true,
            Assumes::Identity => s.settings.float >= FloatMode::Relaxed,
            Assumes::Reciprocals => s.settings.float >= FloatMode::Relaxed && precision > Precision::Low,
            Assumes::NoOverflow if is_highp && term.ty.scalar() != Some(Scalar::Half) => {
                regroups && s.settings.float >= FloatMode::Relaxed
            }
            Assumes::NoOverflow | Assumes::RealNumbers => regroups && s.settings.float == FloatMode::Fast,
        };
        changed |= s.rewrite(vec![instruction], |_| {
            RULES.iter().filter(|rule| is_allowed(rule.0)).find_map(|rule| rule.1(&r, &term))
        });
    }
    changed
}

/// A float operation, whether LLVM's own or a call.
struct Term {
    op: Op,
    ty: Type,
    operands: Vec<Typed>,
}

struct Rewriter<'s> {
    s: &'s Session<'s>,
    precision: Precision,
}

impl Rewriter<'_> {
    fn term(&self, value: Value) -> Option<Term> {
        let shader = self.s.shader;
        let term = match shader.callee(value) {
            Some(callee) if callee.is_exact || callee.takes_place() => return None,
            Some(callee) => {
                let operands =
                    value.operands().zip(callee.inputs()).map(|(value, ty)| Typed::new(value, ty.clone())).collect();
                Term { op: callee.op, ty: callee.result.clone(), operands }
            }
            None => {
                let Native { op, operands, .. } = Native::of(value).filter(|_| value.ty().is_float())?;
                let typed = |value: Value| Some(Typed::new(value, shader.glsl_type(value.ty())?));
                Term {
                    op,
                    ty: shader.glsl_type(value.ty())?,
                    operands: operands.into_iter().map(typed).collect::<Option<_>>()?,
                }
            }
        };
        term.ty.is_float().then_some(term)
    }

    /// `value` as an `op` that nothing else uses, so that rewriting it leaves no copy behind.
    fn only(&self, op: Op, value: &Typed) -> Option<Term> {
        self.term(value.value).filter(|term| term.op == op && value.value.has_one_use())
    }

    fn constant(&self, value: &Typed) -> Option<Constant> {
        self.s.shader.constant(value.value, &value.ty)
    }

    /// The constant in every lane that is defined.
    fn number(&self, value: &Typed) -> Option<f64> {
        if value.ty.is_matrix() {
            return Some(self.constant(value)?.uniform_value()?.float());
        }
        let mut lanes =
            (0..value.ty.lanes()).filter_map(|lane| trace_lane(value.value, lane)).map(|(lane, _)| lane.as_float());
        let first = lanes.next()??;
        lanes.all(|lane| lane == Some(first)).then_some(first)
    }

    /// The scalar that is in every lane.
    fn scalar(&self, value: &Typed) -> Option<(Value, u32)> {
        let first = trace_lane(value.value, 0).filter(|_| matches!(value.ty, Type::Vector(..)))?;
        (1..value.ty.lanes()).all(|lane| trace_lane(value.value, lane) == Some(first)).then_some(first)
    }

    fn build(&self, op: Op, ty: &Type, operands: &[&Typed]) -> Typed {
        Typed::new(self.s.b.op(op, ty, &operands.iter().copied().cloned().collect::<Vec<_>>()), ty.clone())
    }

    fn splat(&self, ty: &Type, value: f64) -> Typed {
        Typed::new(self.s.shader.llvm_constant(&Constant::splat(ty.clone(), Literal::Float(value))), ty.clone())
    }

    /// A constant made from another, unless it would be too large or too small for its precision.
    fn derive(&self, ty: &Type, lanes: impl Iterator<Item = f64>) -> Option<Typed> {
        let is_wide = self.precision == Precision::High && ty.scalar() != Some(Scalar::Half);
        let range = match self.precision {
            _ if is_wide => 1e-18..=1e18,
            Precision::Low => 1.0 / 256.0..=2.0,
            _ => 1.0 / 16384.0..=16384.0,
        };
        let lanes: Vec<Literal> = lanes
            .map(|lane| (lane == 0.0 || range.contains(&lane.abs())).then_some(Literal::Float(lane)))
            .collect::<Option<_>>()?;
        Some(Typed::new(self.s.shader.llvm_constant(&Constant::new(ty.clone(), lanes)), ty.clone()))
    }
}

/// Both orders of a term's two operands.
fn either_way(term: &Term) -> [(&Typed, &Typed); 2] {
    [(&term.operands[0], &term.operands[1]), (&term.operands[1], &term.operands[0])]
}

/// `abs(abs(x))`, `floor(floor(x))`, `clamp(clamp(x, a, b), a, b)`.
fn repeated_function(r: &Rewriter<'_>, term: &Term) -> Option<Value> {
    if !matches!(term.op, Op::Abs | Op::Floor | Op::Ceil | Op::Trunc | Op::Sign | Op::Min | Op::Max | Op::Clamp) {
        return None;
    }
    let inner = r.term(term.operands[0].value).filter(|inner| inner.op == term.op)?;
    inner.operands[1..]
        .iter()
        .zip(&term.operands[1..])
        .all(|(a, b)| a.value == b.value)
        .then_some(term.operands[0].value)
}

/// `x + 0`, `x * 0`, `0 - x`, and for matrices `x * 1`.
fn neutral_operand(r: &Rewriter<'_>, term: &Term) -> Option<Value> {
    if !matches!(term.op, Op::Add | Op::Subtract | Op::Multiply | Op::Dot | Op::MatrixProduct) {
        return None;
    }
    either_way(term).into_iter().zip([false, true]).find_map(|((x, constant), is_first)| {
        match (term.op, r.number(constant)?) {
            (Op::Multiply | Op::Dot | Op::MatrixProduct, 0.0) => Some(r.splat(&term.ty, 0.0).value),
            _ if x.ty != term.ty => None,
            (Op::Subtract, 0.0) if is_first => Some(r.build(Op::Negate, &term.ty, &[x]).value),
            (Op::Add | Op::Subtract, 0.0) | (Op::Multiply, 1.0) => Some(x.value),
            _ => None,
        }
    })
}

fn small_power(r: &Rewriter<'_>, term: &Term) -> Option<Value> {
    let (ty, [x, power]) = (&term.ty, &term.operands[..]) else { return None };
    let times = |a: &Typed, b: &Typed| r.build(Op::Multiply, ty, &[a, b]);
    let unary = |op: Op, x: &Typed| r.s.target.has_op(op).then(|| r.build(op, ty, &[x]));
    let result = match r.number(power).filter(|_| term.op == Op::Pow) {
        Some(1.0) => x.clone(),
        Some(2.0) => times(x, x),
        Some(4.0) => Some(times(x, x)).map(|square| times(&square, &square))?,
        _ if term.op == Op::Pow && r.number(x) == Some(2.0) => unary(Op::Exp2, power)?,
        _ => return None,
    };
    Some(result.value)
}

fn mix_at_an_end(r: &Rewriter<'_>, term: &Term) -> Option<Value> {
    let (Op::Mix, [x, y, share]) = (term.op, &term.operands[..]) else { return None };
    match r.number(share) {
        Some(0.0) => Some(x.value),
        Some(1.0) => Some(y.value),
        _ if x.value == y.value => Some(x.value),
        _ => (r.number(x)? == 0.0).then(|| r.build(Op::Multiply, &term.ty, &[y, share]).value),
    }
}

/// `x / c` is `x * (1 / c)`, as it is on every GPU. Doubles must divide exactly.
fn constant_divisor(r: &Rewriter<'_>, term: &Term) -> Option<Value> {
    let (Op::Divide, [x, divisor], Some(Scalar::Float)) = (term.op, &term.operands[..], term.ty.scalar()) else {
        return None;
    };
    let lanes = r.constant(divisor).filter(|_| !divisor.ty.is_matrix())?.floats();
    let reciprocal =
        r.derive(&divisor.ty, lanes.iter().map(|lane| if lane.is_finite() { 1.0 / lane } else { f64::NAN }))?;
    Some(r.build(Op::Multiply, &term.ty, &[x, &reciprocal]).value)
}

/// `x / sqrt(y)` is `x * inversesqrt(y)`.
fn reciprocal_root(r: &Rewriter<'_>, term: &Term) -> Option<Value> {
    let (Op::Divide, [x, divisor], Some(Scalar::Float)) = (term.op, &term.operands[..], term.ty.scalar()) else {
        return None;
    };
    let root = r.only(Op::Sqrt, divisor).filter(|_| r.s.target.has_op(Op::InverseSqrt))?;
    Some(r.build(Op::Multiply, &term.ty, &[x, &r.build(Op::InverseSqrt, &root.ty, &[&root.operands[0]])]).value)
}

/// `(x op a) op b` is `x op (a op b)` for constants `a` and `b`.
fn gather_constants(r: &Rewriter<'_>, term: &Term, op: Op, combine: fn(f64, f64) -> f64) -> Option<Value> {
    let ([inner, outer], true) = (&term.operands[..], term.op == op && !term.ty.is_matrix()) else { return None };
    let inner = r.only(op, inner)?;
    let (a, b) = (r.constant(&inner.operands[1])?.floats(), r.constant(outer)?.floats());
    let both = r.derive(&term.ty, a.into_iter().zip(b).map(|(a, b)| combine(a, b)))?;
    Some(r.build(op, &term.ty, &[&inner.operands[0], &both]).value)
}

fn constant_factors(r: &Rewriter<'_>, term: &Term) -> Option<Value> {
    gather_constants(r, term, Op::Multiply, |a, b| a * b)
}

fn constant_terms(r: &Rewriter<'_>, term: &Term) -> Option<Value> {
    gather_constants(r, term, Op::Add, |a, b| a + b)
}

/// `(v * s) * t` is `v * (s * t)` for scalars `s` and `t`.
fn scalar_factors(r: &Rewriter<'_>, term: &Term) -> Option<Value> {
    if term.op != Op::Multiply || term.ty.lanes() == 1 {
        return None;
    }
    either_way(term).into_iter().find_map(|(product, t)| {
        let (t, inner) = (r.scalar(t)?, r.only(Op::Multiply, product)?);
        let (v, s) = either_way(&inner).into_iter().find_map(|(v, s)| Some((v.clone(), r.scalar(s)?)))?;
        let [s, t] = [s, t].map(|(value, lane)| Typed::new(r.s.b.extract(value, lane), term.ty.with_lanes(1)));
        Some(r.build(Op::Multiply, &term.ty, &[&v, &r.build(Op::Multiply, &s.ty, &[&s, &t])]).value)
    })
}

/// `(A * B) * v` is `A * (B * v)`, and `v * (A * B)` is `(v * A) * B`.
fn matrix_chain(r: &Rewriter<'_>, term: &Term) -> Option<Value> {
    let (Op::MatrixProduct, [left, right], Type::Vector(..)) = (term.op, &term.operands[..], &term.ty) else {
        return None;
    };
    let chain = if left.ty.is_matrix() { left } else { right };
    let inner = r.term(chain.value).filter(|inner| inner.op == Op::MatrixProduct)?;
    // The product of the matrices costs as much as this many vectors through one of them.
    let is_applied =
        |user: Value| r.term(user).is_some_and(|user| user.op == Op::MatrixProduct && !user.ty.is_matrix());
    let is_cheaper = chain.value.users().count() < chain.ty.part_count() as usize
        && chain.value.users().all(|user| is_applied(user) && user.block() == chain.value.block());
    let [a, b] = &inner.operands[..] else { return None };
    let between = term.ty.with_lanes(a.ty.part_count());
    is_cheaper.then(|| match left.ty.is_matrix() {
        true => r.build(Op::MatrixProduct, &term.ty, &[a, &r.build(Op::MatrixProduct, &between, &[b, right])]).value,
        false => r.build(Op::MatrixProduct, &term.ty, &[&r.build(Op::MatrixProduct, &between, &[left, a]), b]).value,
    })
}

/// `x - x`, `(x + y) - x` and `(y - x) + x`.
fn cancelled_term(r: &Rewriter<'_>, term: &Term) -> Option<Value> {
    let ([left, right], Type::Vector(..)) = (&term.operands[..], &term.ty) else { return None };
    let inner = |op: Op, value: &Typed| {
        r.term(value.value).filter(|inner| inner.op == op && inner.operands.iter().all(|o| o.ty == term.ty))
    };
    match term.op {
        Op::Subtract if left.value == right.value => Some(r.splat(&term.ty, 0.0).value),
        Op::Subtract => {
            either_way(&inner(Op::Add, left)?).into_iter().find(|(x, _)| x.value == right.value).map(|(_, y)| y.value)
        }
        Op::Add => either_way(term).into_iter().find_map(|(difference, x)| {
            inner(Op::Subtract, difference)
                .filter(|inner| inner.operands[1].value == x.value)
                .map(|inner| inner.operands[0].value)
        }),
        _ => None,
    }
}

/// `a * x + b * x` is `(a + b) * x`.
fn common_factor(r: &Rewriter<'_>, term: &Term) -> Option<Value> {
    let (Op::Add | Op::Subtract, [left, right], Type::Vector(..)) = (term.op, &term.operands[..], &term.ty) else {
        return None;
    };
    let (left, right) = (r.only(Op::Multiply, left)?, r.only(Op::Multiply, right)?);
    let mut pairs = either_way(&left).into_iter().flat_map(|first| either_way(&right).map(|second| (first, second)));
    let ((a, x), (b, _)) = pairs.find(|((_, x), (_, y))| x.value == y.value)?;
    Some(r.build(Op::Multiply, &term.ty, &[&r.build(term.op, &term.ty, &[a, b]), x]).value)
}
