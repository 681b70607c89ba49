//! A matrix times a vector, of which only some lanes are used, or some lanes of the vector are 0 or 1.
//!
//! ```text
//! (m * vec4(n, 0.0)).xyz        mat3(m) * n
//! (v * m).z                     dot(v, m[2])
//! (m * vec4(p, 1.0)).xyz        m[3].xyz + m[0].xyz * p.x + m[1].xyz * p.y + m[2].xyz * p.z
//! ```

use lunargoo_gla::{Typed, Value, trace_lane};
use lunargoo_lang::{Op, Storage, Type};

use crate::analysis::Term;
use crate::analysis::lanes::built_column;
use crate::passes::algebra::{Applied, apply_matrix};
use crate::passes::rewriter::Rewriter;
use crate::passes::{Level, Optimisation};

/// How many products of a function may be written out as sums, each of which is several times the text.
pub(super) const MAX_WRITTEN_OUT: u32 = 3;

pub(super) fn narrow<'c>(r: &Rewriter<'c>, term: &Term<'c>, mask: u32, allowance: &mut u32) -> Option<Value<'c>> {
    let Applied { matrix, vector, is_matrix_first } = Applied::of(term)?;
    // How a driver orders the terms depends on how they are written.
    if !r.fast_math.may_reassociate(term.value, Optimisation::Matrices) || r.s.settings.level == Level::Size {
        return None;
    }
    let used: Vec<u32> = (0..term.ty.lanes()).filter(|lane| mask >> lane & 1 == 1).collect();
    let entry = |lane: u32| r.lane_constant(r.s.shader.without_precision(vector.value), lane);
    let counted: Vec<u32> = (0..vector.ty.lanes()).filter(|&lane| entry(lane) != Some(0.0)).collect();
    let may_write_out = *allowance > 0 && !is_uniform(r, vector);
    let unit = counted.iter().copied().find(|&lane| entry(lane) == Some(1.0));
    // Drivers drop the product with 1 by themselves, so for that alone the text does not grow.
    let prefers_sum = unit.is_some() && is_matrix_first && may_write_out && (used.len() as u32) < term.ty.lanes();
    let is_whole = used.len() as u32 == term.ty.lanes() && counted.len() as u32 == vector.ty.lanes();
    if is_whole || used.is_empty() || counted.is_empty() {
        return None;
    }
    let (columns, rows) = if is_matrix_first { (&counted, &used) } else { (&used, &counted) };
    let is_corner =
        [columns, rows].iter().all(|lanes| lanes.len() > 1 && lanes.iter().copied().eq(0..lanes.len() as u32));
    let has_type = columns.len() == rows.len() || r.s.target.non_square_matrices;
    let column = |index: u32| r.swizzle(&column_of(r, matrix, index), rows);
    let kept = || r.swizzle(vector, &counted);

    let result = if is_corner && has_type && !prefers_sum && r.s.target.matrix_from_matrix {
        let ty = Type::Matrix { scalar: term.ty.scalar()?, columns: columns.len() as u32, rows: rows.len() as u32 };
        let parts: Vec<Value> = columns.iter().map(|&index| column(index).value).collect();
        apply_matrix(r, &Typed::new(r.b.assemble(&ty, parts), ty), &kept(), is_matrix_first).value
    } else if is_matrix_first && (may_write_out || counted.len() <= 2) {
        *allowance = allowance.saturating_sub(u32::from(counted.len() > 2));
        let products = counted
            .iter()
            .filter(|&&lane| Some(lane) != unit)
            .map(|&lane| r.times(&column(lane), &r.b.part(vector, lane)));
        // The column that needs no product comes first, so that every product can join an addition.
        unit.map(column).into_iter().chain(products).reduce(|sum, product| r.apply(Op::Add, &[&sum, &product]))?.value
    } else if !is_matrix_first && r.has(&[Op::Dot]) {
        let lanes: Vec<Value> = used.iter().map(|&index| r.dot(&kept(), &column(index)).value).collect();
        r.b.assemble(&term.ty.with_lanes(used.len() as u32), lanes)
    } else {
        return None;
    };
    Some(r.b.write_lanes(term.value.ty().poison(), &used, result))
}

fn column_of<'c>(r: &Rewriter<'c>, matrix: &Typed<'c>, index: u32) -> Typed<'c> {
    built_column(matrix.value, index)
        .map_or_else(|| r.b.part(matrix, index), |column| Typed::new(column, matrix.ty.part(0)))
}

/// A driver computes a product of uniforms once for each draw, or has its own order for it.
fn is_uniform(r: &Rewriter, vector: &Typed) -> bool {
    let is_uniform =
        |value: Value| r.s.shader.access(value).is_some_and(|access| access.variable.storage == Storage::Uniform);
    (0..vector.ty.lanes())
        .filter_map(|lane| trace_lane(vector.value, lane))
        .all(|(source, _)| source.is_constant() || is_uniform(source))
}
