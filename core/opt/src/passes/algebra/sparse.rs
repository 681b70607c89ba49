//! Matrices and vectors with entries that are known to be 0 or 1.

use lunargoo_gla::{Typed, Value, trace_lane};
use lunargoo_lang::{Op, Type};

use super::Rewriter;
use super::matrices::{self, Applied};
use crate::analysis::Term;
use crate::analysis::lanes::built_column;

/// `dot(v, vec3(0.0, a, b))` is `dot(v.yz, vec2(a, b))`.
pub fn dot_with_zeros<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let [a, b] = term.unpack()?;
    let counts = |&lane: &u32| [a, b].iter().all(|x| r.lane_constant(x.value, lane) != Some(0.0));
    let lanes: Vec<u32> = (0..a.ty.lanes()).filter(counts).collect();
    match lanes.len() as u32 {
        0 => Some(r.literal(&term.ty, 0.0).value),
        count => (count < a.ty.lanes()).then(|| r.dot(&r.swizzle(a, &lanes), &r.swizzle(b, &lanes)).value),
    }
}

/// Every entry of a matrix that a constructor made, column by column.
fn entries<'c>(matrix: &Typed<'c>) -> Option<Vec<Vec<(Value<'c>, u32)>>> {
    let rows = matrix.ty.part(0).lanes();
    let column = |index: u32| (0..rows).map(|row| trace_lane(built_column(matrix.value, index)?, row)).collect();
    (0..matrix.ty.part_count()).map(column).collect()
}

fn is_zero(entry: &(Value, u32)) -> bool {
    entry.0.as_float() == Some(0.0)
}

/// Whether at least two in five of its entries need no product.
fn is_sparse(entries: &[Vec<(Value, u32)>]) -> bool {
    let is_free = |entry: &&(Value, u32)| matches!(entry.0.as_float(), Some(0.0 | 1.0 | -1.0));
    entries.iter().flatten().filter(is_free).count() * 5 >= entries.len() * entries[0].len() * 2
}

/// The vectors that fill a square corner with only zeros beside and below it, as in `mat4(mat3(view))`.
fn full_corner<'c>(entries: &[Vec<(Value<'c>, u32)>]) -> Option<Vec<Value<'c>>> {
    let size = entries[0].iter().take_while(|entry| !entry.0.is_constant()).count();
    let fits = |(index, column): (usize, &Vec<(Value, u32)>)| match index < size {
        true => (0..size).all(|row| column[row] == (column[0].0, row as u32)) && column[size..].iter().all(is_zero),
        false => column[..size].iter().all(is_zero),
    };
    ((2..=entries.len()).contains(&size) && entries.iter().enumerate().all(fits))
        .then(|| entries[..size].iter().map(|column| column[0].0).collect())
}

pub fn matrix_with_known_entries<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let Some(Applied { matrix, vector, is_matrix_first }) = Applied::of(term) else { return by_columns(r, term) };
    let entries = entries(matrix).filter(|entries| is_sparse(entries))?;
    let corner = full_corner(&entries).map(|columns| {
        let lanes: Vec<u32> = (0..columns.len() as u32).collect();
        let size = lanes.len() as u32;
        let ty = Type::Matrix { scalar: term.ty.scalar().expect("it is a vector"), columns: size, rows: size };
        let columns: Vec<Value> = columns.into_iter().map(|column| r.b.swizzle(column, &lanes)).collect();
        matrices::apply(r, &Typed::new(r.b.assemble(&ty, columns), ty), &r.swizzle(vector, &lanes), is_matrix_first)
    });
    let lane = |lane: u32| {
        if let Some(corner) = corner.as_ref().filter(|corner| lane < corner.ty.lanes()) {
            return r.b.part(corner, lane).value;
        }
        let entry = |index: u32| match is_matrix_first {
            true => entries[index as usize][lane as usize],
            false => entries[lane as usize][index as usize],
        };
        let terms = (0..vector.ty.lanes()).filter_map(|index| Some([entry(index), trace_lane(vector.value, index)?]));
        let mut terms: Vec<[(Value, u32); 2]> = terms.filter(|pair| !pair.iter().any(is_zero)).collect();
        // A term that is no product comes first, so that every product can join an addition.
        terms.sort_by_key(|pair| !pair.iter().any(|entry| matches!(entry.0.as_float(), Some(1.0 | -1.0))));
        let scalar = |(source, lane): (Value<'c>, u32)| Typed::new(r.b.extract(source, lane), term.ty.with_lanes(1));
        let products = terms.into_iter().map(|[entry, x]| r.times(&scalar(x), &scalar(entry)));
        products
            .reduce(|sum, product| r.apply(Op::Add, &[&sum, &product]))
            .map_or(term.value.ty().lane().zero(), |sum| sum.value)
    };
    Some(r.b.assemble(&term.ty, (0..term.ty.lanes()).map(lane)))
}

/// Each column of `a * b` is `a` times a column of `b`, which for a sparse `b` is often a column of `a`.
fn by_columns<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let [a, b] = term.unpack()?;
    let entries = entries(b).filter(|entries| is_sparse(entries))?;
    if matrices::is_worth_unchaining(r, &term.typed()) {
        return None;
    }
    let column = |(index, entries): (u32, &Vec<(Value<'c>, u32)>)| {
        let mut present = (0..).zip(entries).filter(|(_, entry)| !is_zero(entry));
        match (present.next(), present.next()) {
            (Some((row, &(source, lane))), None) => {
                r.times(&r.b.part(a, row), &Typed::new(r.b.extract(source, lane), a.ty.part(0).with_lanes(1))).value
            }
            _ => matrices::apply(r, a, &r.b.part(b, index), true).value,
        }
    };
    Some(r.b.assemble(&term.ty, (0..).zip(&entries).map(column)))
}
