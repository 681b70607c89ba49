//! Matrix functions.

use lunargoo_gla::{Typed, Value};
use lunargoo_lang::Op;
use rustc_hash::FxHashMap;

use super::Request;

fn from_entries<'c>(r: &Request<'_, 'c>, mut entry: impl FnMut(u32, u32) -> Value<'c>) -> Value<'c> {
    let column_type = r.result.part(0);
    let mut column = |column: u32| r.b.assemble(&column_type, (0..column_type.lanes()).map(|row| entry(column, row)));
    r.b.assemble(r.result, (0..r.result.part_count()).map(&mut column))
}

pub fn transpose<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    Some(from_entries(r, |column, row| r.b.extract_path(r.operands[0].value, &[row, column])))
}

pub fn outer_product<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let column = |index: u32| r.mul(&r.operands[0], &r.b.part(&r.operands[1], index)).value;
    Some(r.b.assemble(r.result, (0..r.result.part_count()).map(column)))
}

/// Determinants of the parts of a matrix, by Laplace's expansion, each computed once.
struct Minors<'r, 'c> {
    r: &'r Request<'r, 'c>,
    known: FxHashMap<(u32, u32), Typed<'c>>,
    /// A bit for each column, or for each row.
    all: u32,
}

impl<'r, 'c> Minors<'r, 'c> {
    fn new(r: &'r Request<'r, 'c>) -> Self {
        Self { r, known: FxHashMap::default(), all: (1 << r.operands[0].ty.part_count()) - 1 }
    }

    fn of(&mut self, columns: u32, rows: u32) -> Typed<'c> {
        if let Some(known) = self.known.get(&(columns, rows)) {
            return known.clone();
        }
        let (r, first) = (self.r, columns.trailing_zeros());
        let mut sum: Option<Typed> = None;
        for (place, row) in (0..4).filter(|row| rows >> row & 1 == 1).enumerate() {
            let term = match columns & !(1 << first) {
                0 => r.b.part(&r.b.part(&r.operands[0], first), row),
                rest => r.mul(&self.of(1 << first, 1 << row), &self.of(rest, rows & !(1 << row))),
            };
            sum =
                Some(sum.map_or(term.clone(), |sum| {
                    r.op(if place % 2 == 0 { Op::Add } else { Op::Subtract }, &[&sum, &term])
                }));
        }
        let sum = sum.expect("a minor has a row");
        self.known.insert((columns, rows), sum.clone());
        sum
    }
}

pub fn determinant<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let mut minors = Minors::new(r);
    Some(minors.of(minors.all, minors.all).value)
}

pub fn inverse<'c>(r: &Request<'_, 'c>) -> Option<Value<'c>> {
    let mut minors = Minors::new(r);
    let all = minors.all;
    let adjugate = from_entries(r, |column, row| {
        let minor = minors.of(all & !(1 << row), all & !(1 << column));
        if (column + row) % 2 == 0 { minor.value } else { r.unary(Op::Negate, &minor).value }
    });
    Some(r.div(&r.operands[0].with(adjugate), &minors.of(all, all)).value)
}
