//! The node for each kind of instruction.

use lunargoo_gla::{AccessKind, Callee, Cfg, Native, Opcode, Passing, Value, ir};
use lunargoo_lang::intrinsics::Intrinsic;
use lunargoo_lang::{Constant, Direction, Op, Precision, Type, feature};
use lunargoo_opt::analysis::precision::sources;
use lunargoo_tree::Kind;

use super::places::region_of;
use super::{DagBuilder, End, Form, Id, Region};

fn only_moves_lanes(user: Value) -> bool {
    matches!(user.opcode(), Some(Opcode::ShuffleVector | Opcode::InsertElement | Opcode::ExtractElement))
}

impl<'c> DagBuilder<'c> {
    pub(super) fn instruction(&mut self, instruction: Value<'c>, cfg: &Cfg) {
        let shader = self.shader;
        let first_new = self.dag.nodes.len();
        let id = match instruction.opcode().expect("it is an instruction") {
            Opcode::Alloca => return,
            Opcode::Br | Opcode::Switch | Opcode::Return | Opcode::Unreachable => {
                return self.dag.blocks[self.block].end = self.end(instruction);
            }
            Opcode::Call if shader.is_marker(instruction) => {
                let header = shader.is_call_of(instruction, Op::Merge).then(|| instruction.operand(0));
                let header = header.filter(|header| header.is_instruction());
                let merges = &mut self.dag.blocks[self.block].merges;
                // Where several loops end together, the outermost counts.
                return *merges = header.and_then(|header| cfg.node_of(header)).or(*merges);
            }
            Opcode::Call => self.call(instruction),
            Opcode::Phi => self.add(Form::Phi, self.type_of(instruction), shader.precision(instruction), Vec::new()),
            // Lanes are traced to where they came from, so the middle of a run needs no node.
            Opcode::ShuffleVector | Opcode::InsertElement if instruction.users().all(only_moves_lanes) => return,
            Opcode::ShuffleVector | Opcode::InsertElement | Opcode::ExtractElement => {
                let ty = self.type_of(instruction);
                self.lanes(instruction, &[0, 1, 2, 3][..ty.lanes() as usize], &ty)
            }
            Opcode::ExtractValue => {
                let path = instruction.indices();
                let first = self.get_part(instruction.operand(0), path[0], None);
                path[1..].iter().fold(first, |whole, &index| self.part(whole, index))
            }
            Opcode::InsertValue => match self.aggregate(instruction) {
                Some(id) => id,
                None => return,
            },
            _ => self.native(instruction),
        };
        let node = &self.dag.nodes[id];
        let is_loaded_matrix = node.form == Form::Output && node.ty.cooperative().is_some();
        if (id >= first_new || is_loaded_matrix) && node.name.is_none() {
            self.dag.nodes[id].name = ir::source_name(shader.without_precision(instruction));
        }
        self.ids.insert(instruction, id);
    }

    fn end(&mut self, terminator: Value) -> End {
        match (terminator.opcode(), terminator.operands().next()) {
            (Some(Opcode::Br), Some(condition)) => End::Branch(self.get(condition, &Type::BOOL)),
            (Some(Opcode::Br), None) => End::Jump,
            (Some(Opcode::Switch), Some(selector)) => {
                let ty = self.type_of(selector);
                let values =
                    terminator.cases().into_iter().filter_map(|(value, _)| self.shader.constant(value, &ty)).collect();
                End::Switch(self.get(selector, &ty), values)
            }
            (Some(Opcode::Return), None) => End::Return(None, Vec::new()),
            (Some(Opcode::Return), Some(value)) => {
                let signature = self.dag.signature.clone();
                let Type::Tuple(types) = signature.returned_type() else {
                    return End::Return(Some(self.get(value, &signature.result)), Vec::new());
                };
                let mut parts = (0..).zip(types.iter()).map(|(index, ty)| self.get_part(value, index, Some(ty)));
                let result = if signature.result == Type::Void { None } else { parts.next() };
                let outputs = signature.parameters.iter().enumerate().filter(|(_, p)| p.direction != Direction::In);
                End::Return(result, outputs.map(|(index, _)| index).zip(parts).collect())
            }
            _ => End::Unreachable,
        }
    }

    fn native(&mut self, instruction: Value<'c>) -> Id {
        let Native { mut op, mut operands, signed } = Native::of(instruction).expect("the verifier checked");
        let result = self.type_of(instruction);
        let known = operands.iter().find(|operand| !operand.is_constant()).unwrap_or(&operands[0]);
        let ty = if result.is_bool() && op != Op::Select { self.type_of(*known) } else { result.clone() };
        let ty = signed.map_or(ty.clone(), |signed| ty.with_sign(signed));
        let precision = self.shader.precision(instruction);
        if op == Op::Select {
            return self.select(&operands, result, precision);
        }
        if matches!(op, Op::Add | Op::Multiply) && operands[0].is_constant() {
            operands.swap(0, 1);
        }
        let mut ids = self.operands_of_operator(op, &operands, &ty);
        if let (Op::Add, Form::Expr(Kind::Constant(addend))) = (op, &mut self.dag.nodes[ids[ids.len() - 1]].form) {
            // LLVM writes `x - 1` as `x + -1`.
            let signed = Constant::new(addend.ty.with_sign(true), addend.scalars.iter().copied());
            let negated = Op::Negate.info().fold.and_then(|fold| fold.apply(&addend.ty, std::slice::from_ref(&signed)));
            if let Some(negated) = negated.filter(|_| signed.floats().iter().all(|&lane| lane < 0.0)) {
                (op, *addend) = (Op::Subtract, negated);
            }
        }
        if matches!(op, Op::ShiftLeft | Op::ShiftRight) && operands[1].is_constant() {
            ids[1] = self.operands_of_operator(op, &operands, &ty.with_sign(true))[1];
        }
        let count = sources(self.shader, instruction).count();
        self.compute(Kind::op(op), if result.is_bool() { result } else { ty }, precision, ids, count)
    }

    fn select(&mut self, operands: &[Value], ty: Type, precision: Option<Precision>) -> Id {
        let condition = self.get(operands[0], &self.type_of(operands[0]));
        let [if_true, if_false] = [operands[1], operands[2]].map(|value| self.get_at(value, &ty, precision));
        if operands[0].ty().is_vector() {
            return self.compute(Kind::op(Op::Mix), ty, precision, vec![if_false, if_true, condition], 2);
        }
        let (op, is_negated, other) =
            match [operands[1], operands[2]].map(|value| value.as_int().filter(|_| ty == Type::BOOL)) {
                [_, Some(0)] => (Op::And, false, if_true),
                [Some(1), _] => (Op::Or, false, if_false),
                [Some(0), _] => (Op::And, true, if_false),
                [_, Some(1)] => (Op::Or, true, if_true),
                _ => return self.compute(Kind::op(Op::Select), ty, precision, vec![condition, if_true, if_false], 3),
            };
        let condition =
            if is_negated { self.compute(Kind::op(Op::Not), Type::BOOL, None, vec![condition], 0) } else { condition };
        self.compute(Kind::op(op), ty, None, vec![condition, other], 0)
    }

    fn call(&mut self, call: Value<'c>) -> Id {
        let (shader, first_new) = (self.shader, self.dag.nodes.len());
        let id = match (shader.callee(call), shader.called_function(call)) {
            (Some(callee), _) => self.operation(call, &callee),
            (_, Some(function)) => {
                let signature = shader.signature_of(function);
                let parameters = signature
                    .parameters
                    .iter()
                    .map(|p| (p.direction, p.ty.clone(), p.qualifiers.precision, Some(p.name.clone())));
                let operands = self.arguments(call.operands(), parameters.collect());
                let kind = Kind::Call(self.symbols.functions[&function.id()]);
                self.compute(kind, signature.result.clone(), signature.precision, operands, 0)
            }
            _ => unreachable!("the verifier checked"),
        };
        let node = &self.dag.nodes[id];
        let is_new_output = |&operand: &Id| operand >= first_new && self.dag.nodes[operand].form == Form::Output;
        let outputs: Vec<Id> = node.operands.iter().copied().filter(is_new_output).collect();
        let result = (node.ty != Type::Void).then_some(id);
        let node = &mut self.dag.nodes[id];
        node.behaviour = shader.behaviour(call);
        node.region = shader.access(call).map_or(Region::Everything, |access| region_of(&access));
        if !outputs.is_empty() {
            node.behaviour.writes = true;
            self.tuples.insert(call, result.into_iter().chain(outputs).collect());
        }
        id
    }

    /// The operands of a call, with a new variable for each that comes out.
    fn arguments(
        &mut self,
        mut values: impl Iterator<Item = Value<'c>>,
        parameters: Vec<(Direction, Type, Option<Precision>, Option<String>)>,
    ) -> Vec<Id> {
        let argument = |(direction, ty, precision, name): (Direction, Type, Option<Precision>, Option<String>)| {
            let given = (direction != Direction::Out)
                .then(|| values.next())
                .flatten()
                .map(|value| self.get_at(value, &ty, precision));
            match given {
                Some(id) if direction == Direction::In => id,
                _ => {
                    let id = self.add(Form::Output, ty, precision, given.into_iter().collect());
                    self.dag.nodes[id].name = name.filter(|name| !name.is_empty());
                    id
                }
            }
        };
        parameters.into_iter().map(argument).collect()
    }

    fn operation(&mut self, call: Value<'c>, callee: &Callee) -> Id {
        let (ty, precision) = (callee.result.clone(), self.shader.precision(call));
        let access = self.shader.access(call);
        let place = access.as_ref().map(|access| self.place(access));
        match (callee.op, access.as_ref().map(|access| access.kind), place) {
            (_, Some(AccessKind::Load), Some(place)) => self.add(Form::Load, ty, precision, vec![place]),
            (_, Some(AccessKind::Store { value, mask }), Some(place)) => self.store(place, value, mask),
            (Op::At | Op::Precise, ..) => {
                let ty = if callee.op == Op::At { ty } else { self.type_of(call.operand(0)) };
                let operand = self.get(call.operand(0), &ty);
                self.add(if callee.op == Op::At { Form::Hold } else { Form::Precise }, ty, precision, vec![operand])
            }
            (Op::Index, ..) => {
                let (whole, ty) = (call.operand(0), &callee.parameters[0].1);
                let whole = match self.ids.get(&whole) {
                    Some(&id) => id,
                    None if ty.contains_array() => self.table(whole, ty, precision),
                    None => self.get(whole, ty),
                };
                let index = self.index(call.operand(1));
                self.compute(Kind::Index, self.dag.nodes[whole].ty.part(0), precision, vec![whole, index], 1)
            }
            _ => {
                let skipped = usize::from(place.is_some());
                let direction = |passing: Passing| if passing == Passing::Out { Direction::Out } else { Direction::In };
                let parameters = callee.parameters[skipped..]
                    .iter()
                    .map(|(passing, ty)| (direction(*passing), ty.clone(), precision, None));
                let values: Vec<Value> = call.operands().collect();
                let mut operands = match callee.op {
                    Op::Add | Op::Subtract | Op::Multiply | Op::Divide if callee.inputs().all(|input| *input == ty) => {
                        self.operands_of_operator(callee.op, &values, &ty)
                    }
                    _ => place
                        .into_iter()
                        .chain(self.arguments(values.iter().copied().skip(skipped), parameters.collect()))
                        .collect(),
                };
                // IR has the variable first, wherever GLSL has it.
                let position = match callee.op {
                    Op::CooperativeLoad | Op::CooperativeStore => Some(1),
                    _ => self.shader.header.intrinsics.function(&callee.name).and_then(Intrinsic::pointer),
                };
                position.inspect(|&position| operands[..=position].rotate_left(1));
                // glslang would fold a constant expression with no regard for float controls, or for the width of a bfloat.
                let is_misfolded = self.shader.is_controlled(callee)
                    || (callee.op.info().since == feature::BFLOAT16 && values.len() == 1);
                if is_misfolded && !values.is_empty() && values.iter().all(|value| value.is_constant()) {
                    let first = self.dag.nodes[operands[0]].ty.clone();
                    let precision = precision.filter(|_| first.takes_precision());
                    operands[0] = self.add(Form::Copy, first, precision, vec![operands[0]]);
                }
                let is_constructor = matches!(callee.op, Op::Convert | Op::Cast | Op::CooperativeConvert);
                let kind = if is_constructor { Kind::Construct } else { Kind::Op(callee.op, callee.name.clone()) };
                let count = if place.is_some() { 0 } else { sources(self.shader, call).count() };
                self.compute(kind, ty, precision, operands, count)
            }
        }
    }
}
