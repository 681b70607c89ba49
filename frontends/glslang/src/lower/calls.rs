//! Calls of built-in functions and of the shader's own.

use lunargoo_gla::{Callee, Operand, Passing, Value};
use lunargoo_lang::{Diagnostic, Direction, Effects, Op, Precision, Result, Type};

use super::function::Lowering;
use super::places::{Base, Place};
use crate::ast::{Kind, Node};
use crate::converted_call::{ConvertedCall, is_stand_in};

impl<'c> Lowering<'c> {
    pub fn call(&mut self, node: &Node, name: &str, arguments: &[Node]) -> Result<Operand<'c>> {
        self.call_noting(node, name, arguments, &mut |_, _| Ok(()))
    }

    /// Each target is evaluated where its argument stood. `None` for any other comma.
    pub fn call_with_conversions(&mut self, comma: &Node) -> Result<Option<Operand<'c>>> {
        let program = self.unit.program;
        let Some(ConvertedCall { call, name, arguments, copies }) = ConvertedCall::of(comma, program) else {
            return Ok(None);
        };
        let mut places = Vec::new();
        let result = self.call_noting(call, name, arguments, &mut |lowering, argument| {
            if is_stand_in(argument, program) {
                places.push(lowering.place(copies[places.len()].0)?);
            }
            Ok(())
        })?;
        for (place, (_, value)) in places.iter().zip(copies) {
            let value = self.expression(value)?;
            self.write(place, value);
        }
        Ok(Some(result))
    }

    fn call_noting(
        &mut self,
        node: &Node,
        name: &str,
        arguments: &[Node],
        note: &mut dyn FnMut(&mut Self, &Node) -> Result<()>,
    ) -> Result<Operand<'c>> {
        let (function, signature) = &self.unit.functions[name];
        let (mut values, mut targets) = (Vec::new(), Vec::new());
        for (argument, parameter) in self.unit.arguments(arguments).zip(&signature.parameters) {
            note(self, argument)?;
            let place = self.place(argument)?;
            if parameter.direction != Direction::Out {
                // Once inlined, the argument is all that says what precision the parameter had.
                let precision = parameter.qualifiers.precision;
                values.push(self.b.hold(self.read(&place), precision).value);
            }
            targets.extend((parameter.direction != Direction::In).then_some(place));
        }
        self.locate(node.span);
        let returned = self.b.call(*function, &values);
        Ok(self.copy_out(returned, signature.outputs(), &targets))
    }

    /// Writes what a call gave to its `out` arguments, and returns its result.
    fn copy_out(
        &self,
        returned: Value<'c>,
        outputs: Vec<(Type, Option<Precision>)>,
        targets: &[Place<'c>],
    ) -> Operand<'c> {
        let has_result = outputs.len() > targets.len();
        let mut parts = self.b.results(returned, outputs, !targets.is_empty());
        let result = if has_result { parts.next() } else { None };
        targets.iter().zip(parts).for_each(|(target, part)| _ = self.write(target, part));
        result.unwrap_or_else(|| self.nothing())
    }

    pub fn built_in(&mut self, node: &Node, name: &str, arguments: &[Node], is_output: &[bool]) -> Result<Operand<'c>> {
        let (op, result) = (Op::named(name), self.type_of(node)?);
        if name.starts_with("interpolateAt") || (name.starts_with("atomic") && !name.starts_with("atomicCounter")) {
            return self.on_place(node, op, name, arguments);
        }
        if arguments.first().is_some_and(|first| self.type_of(first).is_ok_and(|ty| ty.is_ray_query())) {
            return self.on_ray_query(node, name, arguments);
        }
        if matches!(op, Op::CooperativeLoad | Op::CooperativeStore) {
            return self.move_cooperative(node, op, arguments);
        }
        if op == Op::NonUniform {
            return self.expression(&arguments[0]).map(|operand| self.non_uniform(operand));
        }
        let (mut inputs, mut targets, mut parameters) = (Vec::new(), Vec::new(), Vec::new());
        for (argument, &is_output) in arguments.iter().zip(is_output) {
            let place =
                if op.info().effects == Effects::Pure { self.place(argument)? } else { self.argument(argument)? };
            parameters.push((if is_output { Passing::Out } else { Passing::Value }, place.value_type()));
            if is_output { targets.push(place) } else { inputs.push(self.read(&place)) }
        }
        self.locate(node.span);
        if matches!(op, Op::TraceRay | Op::ExecuteCallable) {
            super::rays::check_last_is_constant(node, name, &inputs)?;
        }
        if op == Op::Mix && inputs[2].ty.is_bool() {
            inputs.reverse();
            return Ok(self.compute(Op::Select, inputs, result, self.precision_of(node)));
        }
        if op.info().effects == Effects::Pure && targets.is_empty() && !inputs.is_empty() && name == op.info().name {
            return Ok(self.compute(op, inputs, result, self.precision_of(node)));
        }

        if op == Op::Modf {
            // The variable for the whole part counts towards the precision too.
            inputs[0] = self.b.hold(inputs[0].clone(), inputs[0].precision.max(targets[0].precision));
        }
        let precision = self.level(op, &mut inputs, self.precision_of(node));
        let callee = Callee { op, name: name.into(), is_exact: false, result, parameters };
        let returned = self.b.call_op(&callee, &Operand::values(&inputs));
        let outputs =
            callee.parameters.iter().filter(|parameter| parameter.0 == Passing::Out).map(|parameter| &parameter.1);
        let outputs = Some(&callee.result).filter(|ty| **ty != Type::Void).into_iter().chain(outputs);
        let outputs = outputs.map(|ty| (ty.clone(), precision.filter(|_| ty.takes_precision())));
        let mut result = self.copy_out(returned, outputs.collect(), &targets);
        // A sampler may be passed for a parameter of another precision, and a function with no row tells us nothing.
        result.value = self.b.at(result.value, &result.ty, result.precision);
        Ok(result)
    }

    /// An argument that may have to be a constant, or be marked as not uniform.
    pub fn argument(&mut self, node: &Node) -> Result<Place<'c>> {
        if let Some(root) = self.unit.types.derived_integer(node)? {
            return Ok(self.global(root));
        }
        let place = self.place(node)?;
        let is_marked = matches!(node.kind, Kind::Symbol(_)) && self.unit.program.types[node.ty].is_non_uniform;
        if !is_marked || !matches!(place.ty, Type::Opaque(_)) {
            return Ok(place);
        }
        let Operand { value, ty, precision } = self.non_uniform(self.read(&place));
        Ok(Place::whole(Base::Value(value), ty, precision))
    }

    /// The qualifier `nonuniformEXT` is lost with its variable, so each index that needs it says so itself.
    pub fn non_uniform(&self, operand: Operand<'c>) -> Operand<'c> {
        if operand.value.is_constant() || self.unit.shader.is_call_of(operand.value, Op::NonUniform) {
            return operand;
        }
        Operand { value: self.b.opaque_op(Op::NonUniform, &operand.ty, &[operand.typed()]), ..operand }
    }

    /// An atomic or an interpolation, which takes a variable rather than its value.
    fn on_place(&mut self, node: &Node, op: Op, name: &str, arguments: &[Node]) -> Result<Operand<'c>> {
        let (mut place, mut rest) = (self.place(&arguments[0])?, Vec::new());
        for argument in &arguments[1..] {
            rest.push(match self.unit.types.derived_integer(argument)? {
                Some(root) => self.read(&self.global(root)),
                None => self.expression(argument)?,
            });
        }
        self.locate(node.span);
        let mut lanes = place.lanes.take();
        if let Some(lane) = lanes.take_if(|_| name.starts_with("atomic")).filter(|_| !place.ty.is_scalar()) {
            place = place.step(self.b.index(lane[0]));
        }
        let Base::Memory(root) = place.base else {
            return Err(Diagnostic::error(node.span, format!("`{name}` needs a variable of the shader's interface"))
                .at_token(name));
        };
        let result = if self.type_of(node)? == Type::Void { Type::Void } else { place.ty.clone() };
        let callee = Callee { name: name.into(), ..Callee::new(op, result.clone(), []) };
        let value = self.b.call_on_place(callee, root, &place.path, &place.ty, &rest);
        let precision =
            if op.info().effects == Effects::Write { self.level(op, &mut [], None) } else { place.precision };
        let ty = lanes.as_ref().map_or(result.clone(), |lanes| result.with_lanes(lanes.len() as u32));
        Ok(Operand::new(lanes.map_or(value, |lanes| self.b.swizzle(value, &lanes)), ty, precision))
    }

    /// Of a cooperative matrix, or of an array that has no size until run time. glslang folds all others.
    pub fn length(&mut self, array: &Node) -> Result<Operand<'c>> {
        if let ty @ Type::Cooperative(_) = self.type_of(array)? {
            return Ok(Operand::new(self.b.cooperative_length(&ty), Type::INT, self.unit.shader.header.ceiling));
        }
        let place = self.place(array)?;
        let (Base::Memory(root), Type::Array(_, 0)) = (place.base, &place.ty) else {
            return Ok(Operand { value: self.b.index(place.ty.part_count()), ty: Type::INT, precision: None });
        };
        let value =
            self.b.call_on_place(Callee::new(Op::ArrayLength, Type::INT, []), root, &place.path, &place.ty, &[]);
        Ok(Operand { value, ty: Type::INT, precision: self.level(Op::ArrayLength, &mut [], None) })
    }
}
