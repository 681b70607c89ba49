//! Cooperative matrices: their types, operators, constructors, loads and stores.

use std::rc::Rc;

use lunargoo_gla::{Callee, Operand};
use lunargoo_lang::{CooperativeMatrix, CooperativeMatrixUse, Diagnostic, Extent, Op, Result, Span, Type};

use super::function::Lowering;
use super::places::Base;
use super::types::Types;
use crate::ast::{self, Node};

impl Types<'_> {
    pub fn cooperative(&self, matrix: &ast::Cooperative, span: Span) -> Result<Type> {
        let extent = |&(number, formula): &(u32, Option<usize>)| match formula {
            Some(formula) => self.length(&self.program.formulas[formula]).map(Extent::Specialised),
            None => Ok(Extent::Fixed(number)),
        };
        let [scope, rows, columns] = &matrix.extents;
        let (Ok(scalar), Some(usage)) = (matrix.scalar.parse(), CooperativeMatrixUse::from_u32(matrix.usage)) else {
            let message = format!("a cooperative matrix of `{}` is not supported", matrix.scalar);
            return Err(Diagnostic::error(span, message).at_token("coopmat"));
        };
        let extents = [extent(scope)?, extent(rows)?, extent(columns)?];
        Ok(Type::Cooperative(Rc::new(CooperativeMatrix { scalar, extents, usage })))
    }
}

impl<'c> Lowering<'c> {
    /// A scalar as an element of `matrix`.
    fn element_of(&self, matrix: &CooperativeMatrix, scalar: Operand<'c>) -> Operand<'c> {
        self.b.hold(self.convert(scalar, matrix.scalar), self.unit.shader.header.ceiling)
    }

    pub fn construct_cooperative(&self, node: &Node, ty: &Type, from: Operand<'c>) -> Result<Operand<'c>> {
        let matrix = ty.cooperative().expect("the caller checked");
        let from = match from.ty.cooperative() {
            Some(other) if other.has_shape_of(matrix) => from,
            None if from.ty.is_scalar() => self.element_of(matrix, from),
            _ => {
                let message = "a cooperative matrix is made only from a scalar, or from a matrix of its size and use";
                return Err(Diagnostic::error(node.span, message));
            }
        };
        Ok(Operand::new(self.b.make_cooperative(ty, &from.typed()), ty.clone(), None))
    }

    /// `op` is what the operator would be for numbers.
    pub fn cooperative_operator(&self, op: Op, mut operands: Vec<Operand<'c>>, ty: Type) -> Operand<'c> {
        let matrix = ty.cooperative().expect("the caller checked");
        operands.sort_by_key(|operand| operand.ty.is_scalar());
        let op = match operands.pop_if(|last| last.ty.is_scalar()) {
            Some(factor) => {
                operands.push(self.element_of(matrix, factor));
                Op::CooperativeScale
            }
            None => op.elementwise().expect("glslang allows no other operator"),
        };
        let operands: Vec<_> = operands.iter().map(Operand::typed).collect();
        Operand::new(self.b.opaque_op(op, &ty, &operands), ty, None)
    }

    /// `coopMatLoad` or `coopMatStore`.
    pub fn move_cooperative(&mut self, node: &Node, op: Op, arguments: &[Node]) -> Result<Operand<'c>> {
        let name = op.info().name;
        let refusal = || {
            let message = format!("`{name}` takes a `coopmat`, and an array in a buffer or in shared memory");
            Diagnostic::error(node.span, message).at_token(name)
        };
        let [matrix, array, element, stride, layout] = arguments else { return Err(refusal()) };
        let matrix = self.place(matrix)?;
        let stored = (op == Op::CooperativeStore).then(|| self.read(&matrix));
        let array = self.place(array)?;
        let mut rest = vec![self.expression(element)?, self.expression(stride)?];
        rest.push(self.argument(layout).map(|layout| self.read(&layout))?);
        self.locate(node.span);
        let (Base::Memory(root), Some(_)) = (array.base, array.ty.element()) else { return Err(refusal()) };
        match stored {
            Some(stored) => {
                rest.insert(0, stored);
                self.b.call_on_place(Callee::new(op, Type::Void, []), root, &array.path, &array.ty, &rest);
            }
            None => {
                let value = self.b.load_cooperative(root, &array.path, &array.ty, &rest, &matrix.ty);
                self.write(&matrix, Operand::new(value, matrix.ty.clone(), None));
            }
        }
        Ok(self.nothing())
    }
}
