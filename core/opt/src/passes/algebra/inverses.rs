//! A vector through an inverse, without the inverse.
//!
//! The rows of an inverse are cross products of the columns, over the determinant. A combination of
//! those rows takes fewer cross products than the rows do, and one division.

use lunargoo_gla::{Typed, Value};
use lunargoo_lang::Op;

use super::Rewriter;
use super::matrices::Applied;
use crate::analysis::Term;

pub fn applied_inverse<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let Applied { matrix, vector, is_matrix_first } = Applied::of(term)?;
    let inverse = r.only(Op::Inverse, matrix).filter(|_| vector.ty.lanes() > 2)?;
    if !r.has(&[Op::Cross, Op::Dot, Op::Transpose]) {
        return None;
    }
    let plain = &inverse.operands[0];
    let plain = if is_matrix_first { r.apply(Op::Transpose, &[plain]) } else { plain.clone() };
    let columns: Vec<Typed> = (0..vector.ty.lanes()).map(|index| r.b.part(&plain, index)).collect();
    let (sum, determinant) = match &columns[..] {
        [a, b, c] => three(r, vector, [a, b, c]),
        [a, b, c, d] => four(r, vector, [a, b, c, d]),
        _ => return None,
    };
    Some(r.apply(Op::Divide, &[&sum, &determinant]).value)
}

/// `p * s - q * t`, for scalars `s` and `t`.
fn blend<'c>(r: &Rewriter<'c>, p: &Typed<'c>, s: &Typed<'c>, q: &Typed<'c>, t: &Typed<'c>) -> Typed<'c> {
    r.apply(Op::Subtract, &[&r.times(p, s), &r.times(q, t)])
}

/// The rows are `b × c`, `c × a` and `a × b`.
fn three<'c>(r: &Rewriter<'c>, n: &Typed<'c>, [a, b, c]: [&Typed<'c>; 3]) -> (Typed<'c>, Typed<'c>) {
    let s = r.apply(Op::Cross, &[a, b]);
    let first_two = r.apply(Op::Cross, &[c, &blend(r, a, &r.b.part(n, 1), b, &r.b.part(n, 0))]);
    (r.apply(Op::Add, &[&first_two, &r.times(&s, &r.b.part(n, 2))]), r.dot(&s, c))
}

/// With `s = a × b`, `t = c × d`, `u = a b.w - b a.w` and `v = c d.w - d c.w`, on three lanes, the rows are
/// `(b × v + t b.w, -b·t)`, `(v × a - t a.w, a·t)`, `(d × u + s d.w, -d·s)` and `(u × c - s c.w, c·s)`.
fn four<'c>(r: &Rewriter<'c>, n: &Typed<'c>, [a, b, c, d]: [&Typed<'c>; 4]) -> (Typed<'c>, Typed<'c>) {
    let xyz = |v: &Typed<'c>| r.swizzle(v, &[0, 1, 2]);
    let w = |v: &Typed<'c>| r.b.part(v, 3);
    let add = |x: &Typed<'c>, y: &Typed<'c>| r.apply(Op::Add, &[x, y]);
    let cross = |x: &Typed<'c>, y: &Typed<'c>| r.apply(Op::Cross, &[&xyz(x), &xyz(y)]);
    let (s, t) = (cross(a, b), cross(c, d));
    let (u, v) = (blend(r, &xyz(a), &w(b), &xyz(b), &w(a)), blend(r, &xyz(c), &w(d), &xyz(d), &w(c)));
    let p = blend(r, b, &r.b.part(n, 0), a, &r.b.part(n, 1));
    let q = blend(r, d, &r.b.part(n, 2), c, &r.b.part(n, 3));
    let first = add(&add(&add(&cross(&p, &v), &cross(&q, &u)), &r.times(&t, &w(&p))), &r.times(&s, &w(&q)));
    let last = r.apply(Op::Negate, &[&add(&r.dot(&xyz(&p), &t), &r.dot(&xyz(&q), &s))]);
    let sum = r.b.insert(r.b.write_lanes(n.value.ty().poison(), &[0, 1, 2], first.value), 3, last.value);
    (n.with(sum), add(&r.dot(&s, &v), &r.dot(&t, &u)))
}
