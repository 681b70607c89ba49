//! Products of matrices that end in a vector.

use lunargoo_gla::{Opcode, Typed, Value, trace_lane};
use lunargoo_lang::{Op, Type};

use super::Rewriter;
use super::phis::Arms;
use crate::analysis::cost::Model;
use crate::analysis::lanes::built_column;
use crate::analysis::{Term, cost};

/// A matrix and a vector, in either order.
pub struct Applied<'t, 'c> {
    pub matrix: &'t Typed<'c>,
    pub vector: &'t Typed<'c>,
    pub is_matrix_first: bool,
}

impl<'t, 'c> Applied<'t, 'c> {
    pub fn of(term: &'t Term<'c>) -> Option<Self> {
        let [left, right] = term.unpack()?;
        let is_matrix_first = left.ty.is_matrix();
        let (matrix, vector) = if is_matrix_first { (left, right) } else { (right, left) };
        (term.op == Op::MatrixProduct && !term.ty.is_matrix()).then_some(Self { matrix, vector, is_matrix_first })
    }
}

/// `matrix * vector`, or the other way round.
pub fn apply<'c>(r: &Rewriter<'c>, matrix: &Typed<'c>, vector: &Typed<'c>, is_matrix_first: bool) -> Typed<'c> {
    match is_matrix_first {
        true => r.b.build(Op::MatrixProduct, &matrix.ty.part(0), &[matrix, vector]),
        false => r.b.build(Op::MatrixProduct, &vector.ty.with_lanes(matrix.ty.part_count()), &[vector, matrix]),
    }
}

/// `transpose(m) * v` is `v * m`, and so for a constructor that gathers rows.
pub fn transposed<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    if term.op == Op::Inverse {
        let inner = r.only(Op::Transpose, &term.operands[0])?;
        return Some(r.apply(Op::Transpose, &[&r.apply(Op::Inverse, &[&inner.operands[0]])]).value);
    }
    let Applied { matrix, vector, is_matrix_first } = Applied::of(term)?;
    let plain = r.as_op(Op::Transpose, matrix).map(|inner| inner.operands[0].clone()).or_else(|| of_rows(r, matrix))?;
    Some(apply(r, &plain, vector, !is_matrix_first).value)
}

/// The transpose of a square matrix each of whose rows comes from one vector.
fn of_rows<'c>(r: &Rewriter<'c>, matrix: &Typed<'c>) -> Option<Typed<'c>> {
    let size = Some(matrix.ty.part_count()).filter(|&size| size == matrix.ty.part(0).lanes())?;
    let entry = |column: u32, row: u32| trace_lane(built_column(matrix.value, column)?, row);
    let source = |row: u32| {
        let (source, _) = entry(0, row).filter(|(source, _)| source.ty().is_vector())?;
        (0..size).all(|column| entry(column, row) == Some((source, column))).then_some(source)
    };
    let rows: Vec<Value> = (0..size).map(source).collect::<Option<_>>()?;
    let lanes: Vec<u32> = (0..size).collect();
    let columns: Vec<Value> = rows.into_iter().map(|row| r.b.swizzle(row, &lanes)).collect();
    Some(matrix.with(r.b.assemble(&matrix.ty, columns)))
}

/// The larger matrix of which `matrix` is the upper left corner, as in `mat3(m)`.
fn corner_of<'c>(r: &Rewriter, matrix: &Typed<'c>) -> Option<Typed<'c>> {
    let rows = matrix.ty.part(0).lanes();
    let source = |index: u32| {
        let built = built_column(matrix.value, index)?;
        let (column, _) = trace_lane(built, 0).filter(|(column, _)| column.is(Opcode::ExtractValue))?;
        let is_in_order = (0..rows).all(|row| trace_lane(built, row) == Some((column, row)));
        (is_in_order && column.indices() == [index]).then(|| column.operand(0))
    };
    let whole = source(0).filter(|&whole| (1..matrix.ty.part_count()).all(|index| source(index) == Some(whole)))?;
    Some(Typed::new(whole, r.s.shader.glsl_type(whole.ty()).filter(Type::is_matrix)?))
}

/// `mat3(m) * v` is `(m * vec4(v, 0.0)).xyz`, where the other rules can then take `m` apart.
pub fn corner<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    through_whole(r, term, |whole| matches!(whole.op, Op::Inverse | Op::Transpose))
}

pub fn corner_of_chain<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    through_whole(r, term, |whole| whole.op == Op::MatrixProduct && is_worth_unchaining(r, &whole.typed()))
}

fn through_whole<'c>(
    r: &Rewriter<'c>,
    term: &Term<'c>,
    can_take_apart: impl Fn(&Term<'c>) -> bool,
) -> Option<Value<'c>> {
    let Applied { matrix, vector, is_matrix_first } = Applied::of(term)?;
    let whole = corner_of(r, matrix)?;
    let can_be_taken_apart = can_take_apart(&r.term(whole.value)?);
    let lanes = if is_matrix_first { whole.ty.part_count() } else { whole.ty.part(0).lanes() };
    let padded = || {
        let ty = vector.ty.with_lanes(lanes);
        let own: Vec<u32> = (0..vector.ty.lanes()).collect();
        let zero = r.literal(&ty, 0.0);
        let mask: Vec<Option<u32>> = (0..lanes).map(|lane| own.contains(&lane).then_some(lane)).collect();
        let wide = r.b.shuffle(vector.value, vector.value.ty().poison(), &mask);
        zero.with(r.b.blend(zero.value, wide, (1 << own.len()) - 1))
    };
    can_be_taken_apart.then(|| {
        let result = apply(r, &whole, &padded(), is_matrix_first);
        r.swizzle(&result, &(0..term.ty.lanes()).collect::<Vec<_>>()).value
    })
}

/// `(m * s) * v` is `(m * v) * s`.
pub fn scaled<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let Applied { matrix, vector, is_matrix_first } = Applied::of(term)?;
    let inner = r.sole(matrix)?;
    let through = |matrix: &Typed<'c>| apply(r, matrix, vector, is_matrix_first);
    Some(match (inner.op, &inner.operands[..]) {
        (Op::Negate, [m]) => r.apply(Op::Negate, &[&through(m)]).value,
        (Op::Multiply | Op::Divide, [m, s]) if s.ty.is_scalar() => r.apply(inner.op, &[&through(m), s]).value,
        (Op::Multiply, [s, m]) if s.ty.is_scalar() => r.times(&through(m), s).value,
        _ => return None,
    })
}

/// How many vectors go through `matrix` in the end. `None` if anything needs the matrix itself.
fn vectors_through<'c>(r: &Rewriter<'c>, matrix: Value<'c>, depth: u32) -> Option<u32> {
    const MAX_DEPTH: u32 = 8;
    let users: Vec<Value> = matrix.users().take(9).filter(|user| user.is_used()).collect();
    let mut corners: Vec<Value> = Vec::new();
    let mut count = 0;
    for user in users {
        if depth == MAX_DEPTH || !r.is_in_same_loop(matrix, user) || r.changes_less_often(matrix, user) {
            return None;
        }
        count += match r.term(user).map(|term| (term.op, term.ty.is_matrix())) {
            Some((Op::MatrixProduct, false)) => 1,
            Some((Op::MatrixProduct | Op::Transpose, true)) => vectors_through(r, user, depth + 1)?,
            None if user.is(Opcode::ExtractValue) => match corner_with(r, user) {
                Some(corner) if corners.contains(&corner) => 0,
                Some(corner) => {
                    corners.push(corner);
                    vectors_through(r, corner, depth + 1)?
                }
                None => 1,
            },
            _ => return None,
        };
    }
    Some(count)
}

/// The corner that is all that a column is taken for.
fn corner_with<'c>(r: &Rewriter, column: Value<'c>) -> Option<Value<'c>> {
    let builds = |user: &Value| matches!(user.opcode(), Some(Opcode::ShuffleVector | Opcode::InsertValue));
    let links =
        std::iter::successors(Some(column), |link| link.users().next().filter(|_| link.has_one_use()).filter(builds));
    let last = links.last().filter(|last| last.is(Opcode::InsertValue))?;
    let ty = r.s.shader.glsl_type(last.ty()).filter(Type::is_matrix)?;
    corner_of(r, &Typed::new(last, ty)).map(|_| last)
}

/// A product of matrices costs as much as one vector for each column through one of them.
pub fn is_worth_unchaining<'c>(r: &Rewriter<'c>, product: &Typed<'c>) -> bool {
    let is_wanted = [super::O::MatrixChains, super::O::Reassociate].into_iter().all(|name| r.s.settings.wants(name));
    // A product of uniforms is free where there is a preamble, but the user may know better.
    let is_free = |model: &Model| r.s.has_preamble(model) && r.is_per_draw(product.value);
    let is_named = r.s.settings.overrides.contains(&(super::O::MatrixChains, true));
    is_wanted
        && (is_named || r.s.wins(|model| if is_free(model) { -1.0 } else { 1.0 }))
        && vectors_through(r, product.value, 0).is_some_and(|count| count < product.ty.part_count())
}

/// `(a * b) * v` is `a * (b * v)`, and `v * (a * b)` is `(v * a) * b`.
pub fn chain<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let Applied { matrix, vector, is_matrix_first } = Applied::of(term)?;
    let inner = r.as_op(Op::MatrixProduct, matrix).filter(|_| is_worth_unchaining(r, matrix))?;
    let (first, second) = inner.both_orders()[usize::from(is_matrix_first)];
    Some(apply(r, second, &apply(r, first, vector, is_matrix_first), is_matrix_first).value)
}

/// A vector meets a matrix in the branch that chose it, if that lets it go through a chain there.
pub fn chain_in_branch<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let Applied { matrix, vector, is_matrix_first } = Applied::of(term)?;
    let choice = matrix.value;
    let arms = Arms::of(r, choice, term.value)?;
    let chains: Vec<Value> =
        choice.operands().filter(|&incoming| r.only(Op::MatrixProduct, &matrix.with(incoming)).is_some()).collect();
    // A chain saves two products with a vector, and each other arm adds one to the text.
    if chains.len() * 2 < choice.operands().len()
        || chains.iter().any(|&incoming| r.changes_less_often(incoming, choice))
    {
        return None;
    }
    let vector = vector.with(arms.early(vector.value, arms.fork(), |i, _| cost::work(r.s.shader, i) == 0)?);
    Some(arms.map(term, |incoming| apply(r, &matrix.with(incoming), &vector, is_matrix_first).value))
}

/// `(a * b)[i]` is `a * b[i]`, which has the same terms in the same order.
pub fn columns_of_chains(r: &Rewriter) {
    for &column in r.instructions.iter().filter(|i| i.is(Opcode::ExtractValue) && i.is_used()) {
        let Some(product) = r.term(column.operand(0)).filter(|term| term.op == Op::MatrixProduct) else { continue };
        r.visit(column);
        let is_allowed = r.fast_math.may_reassociate(column, super::O::MatrixChains);
        if is_allowed && corner_with(r, column).is_none() && is_worth_unchaining(r, &product.typed()) {
            let part = r.b.part(&product.operands[1], column.indices()[0]);
            r.replace(column, apply(r, &product.operands[0], &part, true).value);
        }
    }
}
