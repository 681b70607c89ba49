//! Constructors and conversions.

use lunargoo_lang::{CooperativeMatrix, Scalar, Type};
use lunargoo_tree::{Expr, Kind};
use rspirv::spirv::Op;

use crate::Writer;
use crate::instructions::{Value, is_low, is_relaxed};
use crate::module::ids;

/// Some lanes of a vector, or a scalar.
struct Run {
    source: Value,
    lanes: Vec<u32>,
}

impl Run {
    fn whole(source: Value) -> Self {
        Self { lanes: (0..source.ty.lanes()).collect(), source }
    }
}

impl Writer<'_> {
    pub fn construct(&mut self, expr: &Expr) -> Value {
        let (ty, first) = (&expr.ty, &expr.operands[0]);
        let is_relaxed = is_relaxed(ty, expr.precision);
        if ty.is_aggregate() {
            let parts = expr.operands.iter().map(|operand| self.expression(operand).id).collect();
            return self.composite(ty, is_relaxed, parts);
        }
        if let Some(matrix) = ty.cooperative() {
            return self.construct_cooperative(matrix, first);
        }
        let (Some(scalar), Some(_)) = (ty.scalar(), first.ty.scalar()) else {
            let address = self.expression(first);
            return self.convert_address(&address, ty);
        };
        let mut runs = Vec::new();
        for operand in &expr.operands {
            self.add_runs(operand, scalar, is_low(expr.precision), &mut runs);
        }
        match *ty {
            Type::Matrix { columns, rows, .. } => {
                let columns = (0..columns).map(|column| {
                    let runs = if first.ty.is_matrix() || (first.ty.is_scalar() && runs.len() == 1) {
                        self.column_of_identity(&runs, column, rows)
                    } else {
                        slice(&runs, column * rows, rows)
                    };
                    self.vector(&runs, is_relaxed).id
                });
                let columns = columns.collect();
                self.composite(ty, is_relaxed, columns)
            }
            _ if first.ty.is_scalar() && runs.len() == 1 => {
                let lanes = vec![runs[0].lanes[0]; ty.lanes() as usize];
                self.swizzle(&runs[0].source, &lanes, is_relaxed)
            }
            _ => self.vector(&slice(&runs, 0, ty.lanes()), is_relaxed),
        }
    }

    /// Adds `operand` as lanes of `scalar`. A matrix gives one run for each column.
    fn add_runs(&mut self, operand: &Expr, scalar: Scalar, is_low: bool, runs: &mut Vec<Run>) {
        match &operand.kind {
            Kind::Swizzle(lanes) if operand.ty.scalar() == Some(scalar) && !self.is_read_by_lane(operand) => {
                let source = self.expression(&operand.operands[0]);
                runs.push(Run { source: Value { is_relaxed: is_low, ..source }, lanes: lanes.clone() });
            }
            _ => {
                let value = self.expression(operand);
                for vector in if value.ty.is_matrix() { self.parts(&value) } else { vec![value] } {
                    runs.push(Run::whole(self.convert(&vector, scalar, is_low)));
                }
            }
        }
    }

    /// Of the identity with `given` laid over it: a scalar for its diagonal, or the columns of a matrix.
    fn column_of_identity(&mut self, given: &[Run], column: u32, rows: u32) -> Vec<Run> {
        let (first, ty) = (&given[0], given[0].source.ty.with_lanes(1));
        let mut runs = Vec::new();
        if let Some(own) = given.get(column as usize..).filter(|rest| !rest.is_empty() && given.len() > 1) {
            runs = slice(own, 0, rows.min(first.lanes.len() as u32));
        }
        for row in runs.first().map_or(0, |run| run.lanes.len() as u32)..rows {
            runs.push(if row == column && given.len() == 1 {
                Run { source: first.source.clone(), lanes: first.lanes.clone() }
            } else {
                Run::whole(Value {
                    id: self.splat_constant(&ty, (row == column).into()),
                    ty: ty.clone(),
                    is_relaxed: false,
                })
            });
        }
        runs
    }

    /// By one shuffle or one insertion if that will do.
    fn vector(&mut self, runs: &[Run], is_relaxed: bool) -> Value {
        let lanes: Vec<(&Value, u32)> =
            runs.iter().flat_map(|run| run.lanes.iter().map(|&lane| (&run.source, lane))).collect();
        let first = lanes[0].0;
        let ty = first.ty.with_lanes(lanes.len() as u32);
        let second = lanes.iter().map(|lane| lane.0).find(|source| source.id != first.id).unwrap_or(first);
        let numbered = |offset: u32| -> Vec<u32> {
            lanes.iter().map(|&(source, lane)| if source.id == first.id { lane } else { offset + lane }).collect()
        };
        if second.id == first.id {
            return self.swizzle(first, &numbered(0), is_relaxed);
        }
        let has_swizzle = runs.iter().any(|run| !run.lanes.iter().copied().eq(0..run.source.ty.lanes()));
        let has_two_vectors =
            lanes.iter().all(|(source, _)| !source.ty.is_scalar() && [first.id, second.id].contains(&source.id));
        if has_two_vectors && has_swizzle {
            return self.shuffle([first, second], &numbered(first.ty.lanes()), is_relaxed);
        }
        for base in [first, second].into_iter().filter(|base| base.ty == ty) {
            let mut changed =
                (0..).zip(&lanes).filter(|&(place, &(source, lane))| source.id != base.id || lane != place);
            if let (Some((place, &(source, lane))), None) = (changed.next(), changed.next()) {
                let part = self.part(source, lane);
                return self.insert(&Value { is_relaxed, ..base.clone() }, &[place], &part);
            }
        }
        // A constant composite takes only scalars.
        let is_constant = runs.iter().all(|run| self.module.constants.contains_key(&run.source.id));
        if is_constant || runs.len() == lanes.len() {
            let parts = lanes.iter().map(|&(source, lane)| self.part(source, lane).id).collect();
            return self.composite(&ty, is_relaxed, parts);
        }
        let pieces: Vec<_> = runs.iter().map(|run| self.swizzle(&run.source, &run.lanes, is_relaxed).id).collect();
        self.compute(Op::CompositeConstruct, &ty, is_relaxed, ids(pieces))
    }

    /// A scalar, a vector or a cooperative matrix, as lanes or elements of `to`.
    pub fn convert(&mut self, value: &Value, to: Scalar, is_low: bool) -> Value {
        let (from, ty) = match value.ty.cooperative() {
            Some(own) => (own.scalar, Type::Cooperative(CooperativeMatrix { scalar: to, ..own.clone() }.into())),
            None => (value.ty.scalar().expect("it is made of scalars"), value.ty.with_scalar(to)),
        };
        let is_relaxed = is_low && ty.takes_precision();
        let op = match (from, to) {
            _ if from == to => return value.clone(),
            (Scalar::Bool, _) => {
                let [one, zero] = [1, 0].map(|number| self.splat_constant(&ty, number));
                return self.compute(Op::Select, &ty, is_relaxed, ids([value.id, one, zero]));
            }
            (_, Scalar::Bool) => {
                let op = if from.is_float() { Op::FUnordNotEqual } else { Op::INotEqual };
                let zero = self.splat_constant(&value.ty, 0);
                return self.compute(op, &ty, is_low && value.is_relaxed, ids([value.id, zero]));
            }
            _ if from.is_float() && to.is_float() => Op::FConvert,
            _ if from.is_float() && to.is_signed() => Op::ConvertFToS,
            _ if from.is_float() => Op::ConvertFToU,
            _ if to.is_float() && from.is_signed() => Op::ConvertSToF,
            _ if to.is_float() => Op::ConvertUToF,
            // A specialisation constant cannot be cast, but a sum may have the other sign.
            _ if from.bits() == to.bits() && self.body.function.is_none() => {
                let zero = self.splat_constant(&ty, 0);
                return self.compute(Op::IAdd, &ty, false, ids([value.id, zero]));
            }
            _ if from.bits() == to.bits() => Op::Bitcast,
            _ if from.is_signed() || (to.is_signed() && to.bits() < from.bits()) => Op::SConvert,
            _ if to.is_signed() => {
                let wide = self.convert(value, to.with_sign(false), is_low);
                return self.convert(&wide, to, is_low);
            }
            _ => Op::UConvert,
        };
        self.compute(op, &ty, is_relaxed, ids([value.id]))
    }

    /// To or from a buffer reference.
    pub fn convert_address(&mut self, value: &Value, to: &Type) -> Value {
        let op = match (&value.ty, to) {
            (from, _) if from == to => return value.clone(),
            (Type::Vector(_, 1), _) => Op::ConvertUToPtr,
            (_, Type::Vector(_, 1)) => Op::ConvertPtrToU,
            _ => Op::Bitcast,
        };
        self.compute(op, to, false, ids([value.id]))
    }
}

/// `count` lanes of the runs laid end to end, from `start`.
fn slice(runs: &[Run], start: u32, count: u32) -> Vec<Run> {
    let mut place = 0;
    let within = |run: &Run| {
        let lanes = (place..).zip(&run.lanes).filter(|(at, _)| (start..start + count).contains(at));
        let lanes: Vec<u32> = lanes.map(|(_, &lane)| lane).collect();
        place += run.lanes.len() as u32;
        (!lanes.is_empty()).then(|| Run { source: run.source.clone(), lanes })
    };
    runs.iter().filter_map(within).collect()
}
