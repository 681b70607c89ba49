//! Constructors and swizzles, recovered from LLVM's shuffles and runs of inserts.

use lunargoo_gla::{Opcode, Value, trace_lane};
use lunargoo_lang::{Constant, Op, Type};
use lunargoo_tree::Kind;

use super::large_values::MAX_SPELLED_OUT;
use super::{DagBuilder, Form, Id};

type Lane<'c> = (Value<'c>, u32);

/// An undefined lane copies a neighbour, so that it starts no new operand of a constructor.
fn trace<'c>(value: Value<'c>, lanes: &[u32]) -> Option<Vec<Lane<'c>>> {
    let traced: Vec<Option<Lane>> = lanes.iter().map(|&lane| trace_lane(value, lane)).collect();
    let mut last = traced.iter().flatten().next().copied()?;
    let filled = traced.iter().zip(0..).map(|(lane, place)| {
        last = lane.unwrap_or((last.0, if last.0.ty().lanes() == lanes.len() as u32 { place } else { last.1 }));
        last
    });
    Some(filled.collect())
}

impl<'c> DagBuilder<'c> {
    /// Some lanes of `value`, as a `ty`.
    pub fn lanes(&mut self, value: Value, lanes: &[u32], ty: &Type) -> Id {
        let Some(traced) = trace(value, lanes) else { return self.constant(Constant::zero(ty.clone())) };
        let scalar = ty.with_lanes(1);
        let constants = traced.iter().map(|&(lane, _)| Some(self.shader.constant(lane, &scalar)?.scalars[0]));
        if let Some(scalars) = constants.collect::<Option<Vec<_>>>() {
            return self.constant(Constant::new(ty.clone(), scalars));
        }
        let is_splat = !traced[0].0.ty().is_vector() && traced.iter().all(|lane| *lane == traced[0]);
        let runs =
            traced[..if is_splat { 1 } else { traced.len() }].chunk_by(|a, b| a.0 == b.0 && a.0.ty().is_vector());
        let operands: Vec<Id> = runs.map(|run| self.swizzle(run, &scalar)).collect();
        match operands[..] {
            [only] if self.dag.nodes[only].ty.lanes() == ty.lanes() => self.convert(only, ty),
            _ => {
                let precision = value.is_instruction().then(|| self.shader.precision(value)).flatten();
                self.compute(Kind::Construct, ty.clone(), precision, operands, usize::MAX)
            }
        }
    }

    fn swizzle(&mut self, run: &[Lane], scalar: &Type) -> Id {
        let source = run[0].0;
        let ty = if source.is_constant() { scalar.clone() } else { self.type_of(source) };
        let whole = self.get(source, &ty);
        let lanes: Vec<u32> = run.iter().map(|lane| lane.1).collect();
        if lanes.iter().copied().eq(0..ty.lanes()) {
            return whole;
        }
        let (ty, precision) = (ty.with_lanes(lanes.len() as u32), self.dag.nodes[whole].precision);
        self.add(Form::Expr(Kind::Swizzle(lanes)), ty, precision, vec![whole])
    }

    /// An arithmetic operator takes a scalar for one side that is the same in every lane.
    pub fn operands_of_operator(&mut self, op: Op, operands: &[Value<'c>], ty: &Type) -> Vec<Id> {
        use Op::*;
        let sides: &[usize] = match op {
            _ if ty.lanes() == 1 => &[],
            Add | Subtract | Multiply | Divide | Remainder | BitAnd | BitOr | BitXor => &[1, 0],
            ShiftLeft | ShiftRight => &[1],
            _ => &[],
        };
        let only_lane = |value: Value<'c>| {
            let mut defined = (0..ty.lanes()).filter_map(|lane| Some((lane, trace_lane(value, lane)?)));
            let (lane, source) = defined.next()?;
            defined.all(|other| other.1 == source).then_some(lane)
        };
        let scalar = sides.iter().find_map(|&side| Some((side, only_lane(operands[side])?)));
        let operand = |(side, &value): (usize, &Value<'c>)| match scalar {
            Some((chosen, lane)) if chosen == side => self.lanes(value, &[lane], &ty.with_lanes(1)),
            _ => self.get(value, ty),
        };
        operands.iter().enumerate().map(operand).collect()
    }

    /// The constructor that ends in `insert`. `None` for a tuple, or in the middle of a run.
    pub fn aggregate(&mut self, insert: Value<'c>) -> Option<Id> {
        let ty = self.type_of(insert);
        let continues_run = |user: Value| user.is(Opcode::InsertValue) && user.operand(1) != insert;
        // Each of the runs that share a start would spell it out again.
        let is_shared = ty.part_count() > MAX_SPELLED_OUT && !insert.has_one_use();
        if matches!(ty, Type::Tuple(_)) || (insert.users().all(continues_run) && !is_shared) {
            return None;
        }
        let precision = self.shader.precision(insert).filter(|_| ty.takes_precision());
        if let Some(copy) = self.changed_copy(insert, &ty, precision) {
            return Some(copy);
        }
        let (mut base, mut parts) = (insert, vec![None; ty.part_count() as usize]);
        while base.is(Opcode::InsertValue) {
            parts[base.indices()[0] as usize].get_or_insert(base.operand(1));
            base = base.operand(0);
        }
        if let Some(source) = self.copied_whole(&parts, &ty) {
            let source = self.get(source, &self.type_of(source));
            return Some(self.convert(source, &ty));
        }
        let operands = (0..).zip(parts).map(|(index, part)| match part {
            Some(part) => self.get(part, &ty.part(index)),
            None => self.get_part(base, index, Some(&ty.part(index))),
        });
        let operands = operands.collect();
        Some(self.compute(Kind::Construct, ty.clone(), precision, operands, usize::MAX))
    }

    /// The value of which `parts` are the parts in order, or the upper left corner as in `mat3(m)`.
    fn copied_whole(&self, parts: &[Option<Value<'c>>], ty: &Type) -> Option<Value<'c>> {
        let source_of = |(index, part): (u32, &Option<Value<'c>>)| {
            let mut part = (*part)?;
            if ty.is_matrix() && !part.is(Opcode::ExtractValue) {
                let rows = part.ty().lanes();
                let column = trace_lane(part, 0)?.0;
                part = (0..rows).all(|row| trace_lane(part, row) == Some((column, row))).then_some(column)?;
            }
            (part.is(Opcode::ExtractValue) && part.indices() == [index]).then(|| part.operand(0))
        };
        let mut sources = (0..).zip(parts).map(source_of);
        let source = sources.next()??;
        let source_type = self.shader.glsl_type(source.ty())?;
        let fits = source_type == *ty || (ty.is_matrix() && source_type.is_matrix() && self.target.matrix_from_matrix);
        (fits && !source.is(Opcode::InsertValue) && sources.all(|other| other == Some(source))).then_some(source)
    }
}
