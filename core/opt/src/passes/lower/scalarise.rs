//! Splits arithmetic on vectors and matrices into scalars, and their phis with it.
//!
//! Needs: only rows of the table, and no arithmetic that mixes lanes.
//! Guarantees: vectors are left only where they are loaded, stored, passed, packed, indexed at run time or given to a
//! texture or a subgroup. Each lane is computed at the precision that its vector was.

use lunargoo_gla::{Builder, Callee, Cfg, Native, Opcode, Typed, Value, trace_lane};
use lunargoo_lang::Op::{self, *};
use lunargoo_lang::{Precision, Type};

use crate::analysis::precision::{self, Precisions};
use crate::passes::Session;

/// Whether it must be expanded before it can be split.
pub(super) fn mixes_lanes(callee: &Callee) -> bool {
    let is_geometric =
        matches!(callee.op, Length | Distance | Dot | Cross | Normalize | FaceForward | Reflect | Refract);
    let takes_whole = matches!(callee.op, Any | All | Same | Different)
        || matches!(callee.op, MatrixProduct | MatrixCompMult | OuterProduct | Transpose | Determinant | Inverse);
    is_geometric || (takes_whole && !callee.inputs().all(Type::is_scalar))
}

fn works_by_lane(op: Op) -> bool {
    op.info().per_lane
        || matches!(op, Modf | Frexp | AddCarry | SubtractBorrow | UnsignedMultiplyExtended | SignedMultiplyExtended)
}

fn scalar_of(ty: &Type) -> Type {
    ty.scalar().map_or(ty.clone(), |scalar| Type::Vector(scalar, 1))
}

pub(super) fn split(s: &Session, function: Value) -> bool {
    let (shader, b, cfg) = (s.shader, &s.b, Cfg::new(function));
    let precisions = Precisions::infer(shader, function);
    let work: Vec<_> = cfg.instructions().into_iter().map(|i| (i, precisions.of(i))).collect();
    let (mut computed, mut phis) = (Vec::new(), Vec::new());
    for (instruction, precision) in work {
        let Some(ty) = shader.glsl_type(instruction.ty()) else { continue };
        b.move_before(instruction);
        if instruction.is_phi() && ty.is_number() && !ty.is_scalar() {
            let lanes: Vec<Value> = (0..ty.size()).map(|_| b.phi(shader.llvm_type(&scalar_of(&ty)))).collect();
            b.move_before(instruction.block().start());
            instruction.replace_uses_with(assembled(b, &ty, &lanes));
            phis.push((instruction, ty, lanes));
        } else if let Some((whole, lanes)) = by_lane(b, instruction, &ty) {
            computed.extend(lanes.into_iter().zip(std::iter::repeat(precision)));
            instruction.replace_uses_with(whole);
            instruction.erase();
        } else if let Some(part) = known_part(b, instruction) {
            instruction.replace_with(part);
        }
    }
    for (phi, ty, lanes) in phis {
        for (value, from) in phi.incoming() {
            b.move_before(from.terminator());
            for (lane, part) in lanes.iter().zip(scalars(b, value, &ty)) {
                // Two edges from one block must bring the same value.
                lane.add_incoming(lane.incoming_from(from).unwrap_or(part), from);
            }
        }
        phi.erase();
    }
    keep_precision(s, function, computed);
    true
}

/// The same as `instruction`, and the operations on single lanes that it is made of.
fn by_lane<'c>(b: &Builder<'c>, instruction: Value<'c>, ty: &Type) -> Option<(Value<'c>, Vec<Value<'c>>)> {
    let shader = b.shader;
    let results: Vec<Type> = if let Type::Tuple(parts) = ty { parts.to_vec() } else { vec![ty.clone()] };
    if !results[0].is_number() || results[0].is_scalar() {
        return None;
    }
    let (callee, native) =
        (shader.callee(instruction).filter(|callee| works_by_lane(callee.op)), Native::of(instruction));
    let operands = native.as_ref().map_or_else(|| instruction.operands().collect(), |native| native.operands.clone());
    let types: Vec<Type> = operands.iter().map(|operand| shader.glsl_type(operand.ty())).collect::<Option<_>>()?;
    if (callee.is_none() && native.is_none()) || !types.iter().all(Type::is_number) {
        return None;
    }
    let parts: Vec<Vec<Value>> = operands.iter().zip(&types).map(|(&value, ty)| scalars(b, value, ty)).collect();
    let build = |lane: usize| {
        // A scalar serves every lane.
        let values: Vec<Value> = parts.iter().map(|lanes| lanes[lane % lanes.len()]).collect();
        if let Some(callee) = &callee {
            let parameters = callee.parameters.iter().map(|(passing, ty)| (*passing, scalar_of(ty))).collect();
            let result = scalar_of(&callee.result);
            return b.call_op(&Callee { result, parameters, ..Callee::clone(callee) }, &values);
        }
        let Native { op, signed, .. } = native.as_ref().expect("it is one or the other");
        let typed = |ty: &Type| scalar_of(ty).with_sign(signed.unwrap_or(true));
        let operands: Vec<Typed> =
            values.into_iter().zip(&types).map(|(value, ty)| Typed::new(value, typed(ty))).collect();
        b.op(*op, &typed(ty), &operands)
    };
    let lanes: Vec<Value> = (0..results[0].size() as usize).map(build).collect();
    let of_tuple = |(index, part): (u32, &Type)| {
        assembled(b, part, &lanes.iter().map(|&lane| b.extract(lane, index)).collect::<Vec<_>>())
    };
    let whole = match ty {
        Type::Tuple(_) => b.assemble(ty, (0..).zip(&results).map(of_tuple)),
        _ => assembled(b, ty, &lanes),
    };
    // The lanes go by the name of their vector.
    if let Some(name) = lunargoo_gla::source_name(instruction) {
        lanes.iter().for_each(|&lane| b.name(lane, &name));
    }
    Some((whole, lanes))
}

/// Matrices go column by column.
fn assembled<'c>(b: &Builder<'c>, ty: &Type, scalars: &[Value<'c>]) -> Value<'c> {
    match ty {
        Type::Matrix { rows, .. } => {
            b.assemble(ty, scalars.chunks(*rows as usize).map(|column| assembled(b, &ty.part(0), column)))
        }
        _ => b.assemble(ty, scalars.iter().copied()),
    }
}

fn scalars<'c>(b: &Builder<'c>, value: Value<'c>, ty: &Type) -> Vec<Value<'c>> {
    match ty {
        Type::Matrix { columns, .. } => {
            let column = |index: u32| inserted(value, index).unwrap_or_else(|| b.extract(value, index));
            (0..*columns).flat_map(|index| scalars(b, column(index), &ty.part(0))).collect()
        }
        _ => (0..ty.lanes()).map(|index| lane(b, value, index)).collect(),
    }
}

fn lane<'c>(b: &Builder<'c>, vector: Value<'c>, index: u32) -> Value<'c> {
    trace_lane(vector, index).map_or(vector.ty().lane().zero(), |(source, index)| b.extract(source, index))
}

/// The part at `index`, if a run of inserts put it there.
fn inserted(whole: Value<'_>, index: u32) -> Option<Value<'_>> {
    let run = std::iter::successors(Some(whole), |link| link.is(Opcode::InsertValue).then(|| link.operand(0)));
    let insert = run.filter(|link| link.is(Opcode::InsertValue)).find(|link| link.indices()[0] == index)?;
    (insert.indices().len() == 1).then(|| insert.operand(1))
}

/// What an extraction takes from something that was only just put together.
fn known_part<'c>(b: &Builder, extract: Value<'c>) -> Option<Value<'c>> {
    match extract.opcode()? {
        Opcode::ExtractElement => {
            trace_lane(extract, 0).map(|(source, _)| source).filter(|source| !source.ty().is_vector())
        }
        Opcode::ExtractValue if extract.indices().len() == 1 => {
            // A member of a struct has a precision of its own.
            let is_struct = matches!(b.shader.glsl_type(extract.operand(0).ty())?, Type::Struct(_));
            inserted(extract.operand(0), extract.indices()[0]).filter(|_| !is_struct)
        }
        _ => None,
    }
}

/// A lane that its vector alone gave a precision would now run at the ceiling.
fn keep_precision(s: &Session, function: Value, computed: Vec<(Value, Option<Precision>)>) {
    let now = Precisions::infer(s.shader, function);
    for (lane, precision) in computed.into_iter().filter(|&(lane, _)| lane.is_instruction() && now.of(lane).is_none()) {
        s.b.move_before(lane);
        let sources: Vec<Value> = precision::sources(s.shader, lane).collect();
        for (index, operand) in (0..).zip(lane.operands()).filter(|(_, x)| x.ty().is_float() && sources.contains(x)) {
            let ty = s.shader.glsl_type(operand.ty()).expect("it is a float");
            lane.set_operand(index, s.b.cast_down(operand, &ty, precision));
        }
    }
}
