//! Constructors and conversions.

use lunargoo_gla::{Operand, Value};
use lunargoo_lang::{Op, Result, Scalar, Type};

use super::function::Lowering;
use crate::ast::Node;

impl<'c> Lowering<'c> {
    pub fn construct(&mut self, node: &Node, arguments: &[Node]) -> Result<Operand<'c>> {
        let (ty, arguments) = (self.type_of(node)?, self.expressions(arguments)?);
        self.locate(node.span);
        if ty.cooperative().is_some() {
            return self.construct_cooperative(node, &ty, arguments[0].clone());
        }
        let is_address = matches!(arguments[0].ty, Type::Reference(_));
        let precision = if is_address {
            self.unit.shader.header.ceiling
        } else {
            self.highest(&arguments, self.precision_of(node))
        };
        let value = match (&ty, &arguments[..]) {
            (_, [only]) if only.ty == ty => only.value,
            (Type::Opaque(_), [texture, sampler]) => {
                let value = self.b.opaque_op(Op::Combine, &ty, &[texture.typed(), sampler.typed()]);
                return Ok(Operand { value, ty, precision: texture.precision });
            }
            // Between a bindless handle or a reference, and its bits.
            (_, [only])
                if [&ty, &only.ty].iter().any(|ty| matches!(ty, Type::Opaque(_) | Type::Reference(_)))
                    && !ty.is_aggregate() =>
            {
                self.b.opaque_op(Op::Cast, &ty, &[only.typed()])
            }
            (Type::Vector(scalar, _) | Type::Matrix { scalar, .. }, _) => {
                let scalar = *scalar;
                let parts: Vec<Operand> = arguments.iter().flat_map(|argument| self.columns(argument)).collect();
                let parts = parts.into_iter().map(|part| self.convert(self.b.hold(part, precision), scalar));
                let parts: Vec<Value> = parts
                    .map(|part| if part.precision.is_none() { self.b.hold(part, precision).value } else { part.value })
                    .collect();
                self.numeric(&ty, &arguments[0].ty, &parts)
            }
            _ => self.b.assemble(
                &ty,
                (0..).zip(arguments).map(|(index, part)| self.b.hold(part, ty.part_precision(index, precision)).value),
            ),
        };
        Ok(Operand::new(value, ty, precision))
    }

    fn columns(&self, argument: &Operand<'c>) -> Vec<Operand<'c>> {
        if !argument.ty.is_matrix() {
            return vec![argument.clone()];
        }
        let column = |index| Operand { precision: argument.precision, ..self.b.part(&argument.typed(), index).into() };
        (0..argument.ty.part_count()).map(column).collect()
    }

    pub fn convert(&self, operand: Operand<'c>, to: Scalar) -> Operand<'c> {
        let ty = operand.ty.with_scalar(to);
        if ty == operand.ty {
            return operand;
        }
        if ty.is_matrix() {
            let columns = self.columns(&operand).into_iter().map(|column| self.convert(column, to).value);
            return Operand { value: self.b.assemble(&ty, columns), ty, ..operand };
        }
        let known = self.unit.shader.constant(operand.value, &operand.ty);
        let value = match known.and_then(|constant| Op::Convert.info().fold?.apply(&ty, &[constant])) {
            Some(constant) => self.b.constant(constant).value,
            None => self.b.op(Op::Convert, &ty, &[operand.typed()]),
        };
        Operand::new(value, ty, operand.precision)
    }

    /// A vector or matrix from scalars and vectors of its own scalar type. `first` is the type of the
    /// first argument, of which there may be several columns among `parts`.
    fn numeric(&self, ty: &Type, first: &Type, parts: &[Value<'c>]) -> Value<'c> {
        let b = &self.b;
        let mut lanes = parts.iter().flat_map(|&part| (0..part.ty().lanes()).map(move |lane| (part, lane)));
        let is_one_scalar = parts.len() == 1 && first.is_scalar();
        let &Type::Matrix { rows, .. } = ty else {
            return if is_one_scalar {
                b.splat(parts[0], ty.lanes())
            } else {
                self.vector(lanes.take(ty.lanes() as usize).collect())
            };
        };
        let scalar = parts[0].ty().lane();
        let is_one_matrix = first.is_matrix()
            && parts.len() == first.part_count() as usize
            && lanes.clone().count() as u64 == first.size();
        let mut entry = |column: u32, row: u32| match parts.get(column as usize) {
            Some(&source) if is_one_matrix && row < source.ty().lanes() => (source, row),
            _ if is_one_scalar && row == column => (parts[0], 0),
            _ if is_one_scalar || is_one_matrix => (scalar.float(if row == column { 1.0 } else { 0.0 }), 0),
            _ => lanes.next().expect("glslang counted them"),
        };
        let columns: Vec<Value> =
            (0..ty.part_count()).map(|column| self.vector((0..rows).map(|row| entry(column, row)).collect())).collect();
        b.assemble(ty, columns)
    }

    /// Each lane is a lane of some value.
    fn vector(&self, lanes: Vec<(Value<'c>, u32)>) -> Value<'c> {
        let mut whole = lanes[0].0.ty().with_lanes(lanes.len() as u32).poison();
        let mut start = 0;
        for run in lanes.chunk_by(|a, b| a.0 == b.0 && a.0.ty().is_vector()) {
            let part = self.b.swizzle(run[0].0, &run.iter().map(|lane| lane.1).collect::<Vec<_>>());
            let places: Vec<u32> = (start..).take(run.len()).collect();
            whole = if run.len() == lanes.len() { part } else { self.b.write_lanes(whole, &places, part) };
            start += run.len() as u32;
        }
        whole
    }
}
