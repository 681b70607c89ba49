//! Expressions, other than constructors and operations.

use lunargoo_lang::{Constant, Scalar, Storage, Type};
use lunargoo_tree::{Expr, Kind};
use rspirv::dr::Operand;
use rspirv::spirv::Op;

use crate::Writer;
use crate::instructions::{Value, is_relaxed};
use crate::module::ids;
use crate::places::{Home, Place};

impl Writer<'_> {
    pub fn expressions(&mut self, operands: &[Expr]) -> Vec<Value> {
        operands.iter().map(|operand| self.expression(operand)).collect()
    }

    pub fn operands(&mut self, list: &[Expr]) -> Vec<Operand> {
        self.expressions(list).iter().map(Value::operand).collect()
    }

    pub fn expression(&mut self, expr: &Expr) -> Value {
        self.at(expr.position.0, |writer| writer.value_of(expr))
    }

    fn value_of(&mut self, expr: &Expr) -> Value {
        let is_relaxed = is_relaxed(&expr.ty, expr.precision);
        let of_id = |id| Value { id, ty: expr.ty.clone(), is_relaxed };
        match &expr.kind {
            Kind::Constant(constant) => return of_id(self.constant(constant)),
            Kind::Construct => return self.construct(expr),
            Kind::Op(op, name) => return self.operation(*op, name, expr),
            Kind::Call(function) => return self.call(*function, expr),
            Kind::Swizzle(lanes) if !self.is_read_by_lane(expr) => {
                let whole = self.expression(&expr.operands[0]);
                return self.swizzle(&whole, lanes, is_relaxed);
            }
            &Kind::Global(global) => {
                let declared = &self.tree.globals[global];
                if let (Storage::Const, Some(table)) = (declared.variable.storage, &declared.initializer) {
                    return of_id(self.constant(table));
                }
                if let Home::Value(Some(id)) = self.global(global) {
                    return of_id(id);
                }
            }
            &Kind::Local(local) => {
                if let Home::Value(id) = self.body.homes[local] {
                    return id.map_or_else(|| self.undefined(&expr.ty), of_id);
                }
            }
            _ => {}
        }
        if !self.is_in_memory(expr) {
            return self.part_of_value(expr, is_relaxed);
        }
        let place = self.place(expr);
        let value = self.load(&place);
        // The masks of `GL_ARB_shader_ballot` have 64 bits in GLSL and 128 in SPIR-V.
        if value.ty != expr.ty && expr.ty == Type::Vector(Scalar::Uint64, 1) { self.low_half(&value) } else { value }
    }

    /// An 8-bit or 16-bit constant would need arithmetic of its width, which a device with only such storage lacks.
    pub fn assigned_value(&mut self, expr: &Expr) -> Value {
        match (&expr.kind, &expr.ty) {
            (Kind::Constant(constant), &Type::Vector(scalar, lanes)) if matches!(scalar.bits(), 8 | 16) => {
                let wide = if scalar.is_float() { Scalar::Float } else { Scalar::Int.with_sign(scalar.is_signed()) };
                let wide = Constant::new(Type::Vector(wide, lanes), constant.scalars.iter().copied());
                let wide = self.expression(&Expr::constant(wide));
                self.convert(&wide, scalar, false)
            }
            _ => self.expression(expr),
        }
    }

    pub fn low_half(&mut self, ballot: &Value) -> Value {
        let half = self.swizzle(ballot, &[0, 1], false);
        self.compute(Op::Bitcast, &Type::Vector(Scalar::Uint64, 1), false, ids([half.id]))
    }

    fn part_of_value(&mut self, expr: &Expr, is_relaxed: bool) -> Value {
        let (mut whole, mut path) = (expr, Vec::new());
        while let Some(index) = whole.known_index() {
            path.insert(0, index);
            whole = &whole.operands[0];
        }
        if !path.is_empty() {
            let whole = self.expression(whole);
            return self.extract(&whole, &path, is_relaxed);
        }
        let [whole, index] = [0, 1].map(|operand| self.expression(&expr.operands[operand]));
        if let Type::Vector(..) = whole.ty {
            return self.compute(Op::VectorExtractDynamic, &expr.ty, is_relaxed, ids([whole.id, index.id]));
        }
        // Only memory can be indexed at run time.
        let copy = self.local_variable(&whole.ty, whole.is_relaxed);
        self.store(&copy, &whole);
        self.load(&Place { path: vec![index.id], ty: expr.ty.clone(), is_relaxed, ..copy })
    }
}
