//! Operations, by the SPIR-V column of the operation table.

use lunargoo_lang::ops::spirv::{Form, Instruction};
use lunargoo_lang::{Effects, Op as Operation, PrecisionRule, Scalar, Type, feature};
use lunargoo_tree::Expr;
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, GlslStd450Op, NonsemanticDebugprintfOp, Op};

use crate::Writer;
use crate::control::is_branch;
use crate::instructions::{Value, is_low, outputs_of_pair};
use crate::module::ids;

/// The decoration also lets a driver narrow the operands, so `bitCount` of a highp integer cannot have it.
fn runs_relaxed(op: Operation, expr: &Expr) -> bool {
    let has_low_operands = expr.operands.iter().all(|operand| is_low(operand.precision));
    let is_numeric = expr.ty.takes_precision() || expr.operands.first().is_some_and(|first| first.ty.takes_precision());
    is_low(expr.precision)
        && is_numeric
        && (has_low_operands || matches!(op.info().precision, PrecisionRule::Operands(_)))
}

impl Writer<'_> {
    pub fn operation(&mut self, op: Operation, name: &str, expr: &Expr) -> Value {
        let is_relaxed = runs_relaxed(op, expr);
        let value = match op.info().spirv.form {
            // A specialisation constant has no branches, and the side that it does not choose does no harm.
            _ if is_branch(expr) && self.body.function.is_some() => Some(self.branch_for_value(expr)),
            Form::Missing => {
                self.tree.header.intrinsics.function(name).and_then(|function| self.intrinsic(function, expr))
            }
            Form::Elementwise(plain) => self.elementwise(plain, expr),
            Form::Clock(scope) => {
                let scope = self.scope(scope);
                Some(self.perform(Op::ReadClockKHR, &expr.ty, false, vec![scope]))
            }
            Form::Special => self.special(op, expr, is_relaxed),
            Form::Plain => self.plain_operation(op, expr, is_relaxed),
            Form::Pair => self.pair(op, expr, is_relaxed),
            Form::Lookup(lookup) => self.lookup(lookup, expr, is_relaxed),
            Form::Atomic | Form::ImageAtomic | Form::Counter => self.atomic(op, expr),
            Form::Group(_) | Form::QuadSwap(_) => self.group(op, expr, is_relaxed),
            Form::RayQuery => self.on_ray_query(op, expr),
            Form::IntegerDot { is_packed } => self.integer_dot(expr, is_packed),
            Form::Fence(scope, memory) => Some(self.fence(scope, memory, &expr.operands)),
        };
        value.unwrap_or_else(|| {
            let types: Vec<String> = expr.operands.iter().map(|operand| operand.ty.to_string()).collect();
            self.refuse(name, format!("SPIR-V has no form for `{name}({})`", types.join(", ")));
            self.undefined(&expr.ty)
        })
    }

    fn special(&mut self, op: Operation, expr: &Expr, is_relaxed: bool) -> Option<Value> {
        let (ty, operands) = (&expr.ty, &expr.operands[..]);
        Some(match op {
            Operation::Select => {
                let values = self.expressions(operands);
                self.select(&values[0], [&values[1], &values[2]], is_relaxed)
            }
            Operation::Same | Operation::Different => {
                let values = self.expressions(operands);
                self.compare(op == Operation::Same, &values[0], &values[1], is_relaxed)?
            }
            Operation::MatrixProduct => {
                let op = match (operands[0].ty.is_matrix(), operands[1].ty.is_matrix()) {
                    (true, true) => Op::MatrixTimesMatrix,
                    (true, false) => Op::MatrixTimesVector,
                    _ => Op::VectorTimesMatrix,
                };
                let operands = self.expressions(operands).iter().map(Value::operand).collect();
                self.compute(op, ty, is_relaxed, operands)
            }
            Operation::TraceRay | Operation::ExecuteCallable => self.call_shaders(op, expr)?,
            Operation::EmitMeshTasks => self.launch_meshes(expr),
            Operation::ArrayLength => self.array_length(&operands[0])?,
            Operation::NonUniform if ty.contains_opaque() => self.resource(expr).value,
            Operation::NonUniform => {
                let value = self.expression(&operands[0]);
                let copy = self.compute(Op::CopyObject, ty, is_relaxed, ids([value.id]));
                self.module.mark_non_uniform(copy.id);
                copy
            }
            Operation::Barrier | Operation::SubgroupBarrier | Operation::ControlBarrier => self.barrier(op, operands),
            Operation::BFloatDot => {
                self.module.require(Capability::BFloat16DotProductKHR);
                let mut values = self.expressions(operands);
                // `OpDot` takes only vectors, and there is no other product.
                for value in values.iter_mut().filter(|value| value.ty.is_scalar()) {
                    let zero = self.splat_constant(ty, 0);
                    *value = self.composite(&ty.with_lanes(2), false, vec![value.id, zero]);
                }
                self.compute(Op::Dot, ty, false, values.iter().map(Value::operand).collect())
            }
            _ if op.info().since == feature::COOPERATIVE_MATRICES => self.cooperative(op, expr)?,
            Operation::Ballot => {
                let predicate = self.expression(&operands[0]);
                let mask =
                    self.observe(Op::SubgroupBallotKHR, &Type::Vector(Scalar::Uint, 4), false, ids([predicate.id]));
                self.low_half(&mask)
            }
            Operation::DebugPrintf => {
                let set = self.module.import("NonSemantic.DebugPrintf");
                let number = Operand::LiteralExtInstInteger(NonsemanticDebugprintfOp::DebugPrintf as u32);
                let format = self.module.string(operands[0].ty.as_string()?.to_owned());
                let values = self.expressions(&operands[1..]);
                let start = [Operand::IdRef(set), number, Operand::IdRef(format)];
                self.perform(
                    Op::ExtInst,
                    ty,
                    false,
                    start.into_iter().chain(values.iter().map(Value::operand)).collect(),
                )
            }
            _ => self.image_operation(op, expr, is_relaxed)?,
        })
    }

    /// Of the last member of a block.
    fn array_length(&mut self, array: &Expr) -> Option<Value> {
        let member = array.known_index().filter(|_| self.is_in_memory(array))?;
        let block = self.place(&array.operands[0]);
        let operands = vec![Operand::IdRef(self.pointer(&block)), Operand::LiteralBit32(member)];
        let length = self.compute(Op::ArrayLength, &Type::UINT, false, operands);
        Some(self.convert(&length, Scalar::Int, false))
    }

    /// `==` or `!=` of whole values.
    fn compare(&mut self, is_same: bool, left: &Value, right: &Value, is_relaxed: bool) -> Option<Value> {
        let [each, reduce, join] = if is_same {
            [Operation::Equal, Operation::All, Operation::And]
        } else {
            [Operation::NotEqual, Operation::Any, Operation::Or]
        };
        match left.ty {
            Type::Vector(_, lanes) => {
                let is_relaxed = is_relaxed && left.ty.takes_precision();
                let lanes =
                    self.apply(each, &Type::Vector(Scalar::Bool, lanes), is_relaxed, &[left.clone(), right.clone()])?;
                self.apply(reduce, &Type::BOOL, false, &[lanes])
            }
            Type::Reference(_) => {
                let [left, right] =
                    [left, right].map(|side| self.convert_address(side, &Type::Vector(Scalar::Uint, 2)));
                self.compare(is_same, &left, &right, false)
            }
            _ => {
                let mut result: Option<Value> = None;
                for index in 0..left.ty.part_count() {
                    let is_relaxed = is_relaxed || is_low(left.ty.part_precision(index, None));
                    let [left, right] = [left, right].map(|side| self.extract(side, &[index], is_relaxed));
                    let part = self.compare(is_same, &left, &right, is_relaxed)?;
                    result = match result {
                        Some(earlier) => self.apply(join, &Type::BOOL, false, &[earlier, part]),
                        None => Some(part),
                    };
                }
                result
            }
        }
    }

    fn plain_operation(&mut self, op: Operation, expr: &Expr, is_relaxed: bool) -> Option<Value> {
        let (ty, operands) = (&expr.ty, &expr.operands[..]);
        let instruction = op.info().spirv.instruction(Scalar::Float);
        // SPIR-V 1.3 has votes in core, where the older instructions need an extension.
        let vote = match op {
            Operation::AnyInvocation => Some(Operation::SubgroupAny),
            Operation::AllInvocations => Some(Operation::SubgroupAll),
            Operation::AllInvocationsEqual => Some(Operation::SubgroupAllEqual),
            _ => None,
        };
        match (op, instruction) {
            _ if vote.is_some() && self.minor_version >= 3 && !self.source_has(Capability::SubgroupVoteKHR) => {
                self.group(vote?, expr, false)
            }
            (Operation::Discard | Operation::Terminate, Some(Instruction::Core(opcode))) => {
                let terminates = self.is_vulkan && self.source.is_some_and(|source| source.terminates);
                self.end_block(if terminates { Op::TerminateInvocation } else { opcode }, Vec::new());
                Some(self.undefined(ty))
            }
            (Operation::IgnoreIntersection | Operation::TerminateRay, Some(Instruction::Core(opcode))) => {
                self.end_block(opcode, Vec::new());
                Some(self.undefined(ty))
            }
            (Operation::InterpolateAtCentroid | Operation::InterpolateAtSample | Operation::InterpolateAtOffset, _) => {
                self.module.require(Capability::InterpolationFunction);
                let input = self.is_in_memory(&operands[0]).then(|| self.place(&operands[0]))?;
                let mut arguments = ids([self.pointer(&input)]);
                arguments.extend(self.expressions(&operands[1..]).iter().map(Value::operand));
                let (opcode, arguments) = self.encode(instruction?, arguments);
                Some(self.observe(opcode, ty, is_relaxed, arguments))
            }
            _ if operands.first().is_some_and(|first| first.ty.contains_opaque()) => {
                self.image_operation(op, expr, is_relaxed)
            }
            _ => {
                let values = self.expressions(operands);
                self.apply(op, ty, is_relaxed, &values)
            }
        }
    }

    /// The opcode and all its operands.
    fn encode(&mut self, instruction: Instruction, operands: Vec<Operand>) -> (Op, Vec<Operand>) {
        let (set, number) = match instruction {
            Instruction::Core(opcode) => return (opcode, operands),
            Instruction::Standard(number) => ("GLSL.std.450", number as u32),
            Instruction::Trinary(number) => ("SPV_AMD_shader_trinary_minmax", number as u32),
        };
        let start = vec![Operand::IdRef(self.module.import(set)), Operand::LiteralExtInstInteger(number)];
        (Op::ExtInst, [start, operands].concat())
    }

    /// An operation of [`Form::Plain`] on values.
    pub fn apply(&mut self, op: Operation, ty: &Type, is_relaxed: bool, values: &[Value]) -> Option<Value> {
        use Operation::*;
        let info = op.info();
        let scalar = values.first().and_then(|first| first.ty.scalar()).unwrap_or(Scalar::Int);
        let mut instruction = info.spirv.instruction(scalar)?;
        let mut spread_operands = if info.per_lane { values.len() } else { 0 };
        match (op, values) {
            (Multiply, [a, b]) if scalar.is_float() && a.ty.is_scalar() != b.ty.is_scalar() => {
                let opcode = if ty.is_matrix() { Op::MatrixTimesScalar } else { Op::VectorTimesScalar };
                let operands = if a.ty.is_scalar() { [b.id, a.id] } else { [a.id, b.id] };
                return Some(self.compute(opcode, ty, is_relaxed, ids(operands)));
            }
            _ if ty.is_matrix() && (info.per_lane || op == MatrixCompMult) => {
                return self.by_column(op, ty, is_relaxed, values);
            }
            (Mix, [no, yes, condition]) if condition.ty.is_bool() => {
                return Some(self.select(condition, [yes, no], is_relaxed));
            }
            (Any | All, [only]) if only.ty.is_scalar() => return Some(only.clone()),
            (Dot, [first, _]) if first.ty.is_scalar() => instruction = Instruction::Core(Op::FMul),
            (Atan, [_, _]) => instruction = Instruction::Standard(GlslStd450Op::Atan2),
            (FindLSB | FindMSB, _) if scalar.bits() != 32 => return None,
            (BitCount | BitfieldReverse | BitfieldExtract | BitfieldInsert, _)
                if self.is_vulkan && scalar.bits() != 32 =>
            {
                return None;
            }
            // The offset and the number of bits stay scalars.
            (BitfieldExtract | BitfieldInsert, _) => spread_operands -= 2,
            _ => {}
        }
        let operand = |(index, value): (usize, &Value)| {
            if index < spread_operands { self.spread(value, ty.lanes()).operand() } else { value.operand() }
        };
        let operands = values.iter().enumerate().map(operand).collect();
        let (opcode, operands) = self.encode(instruction, operands);
        Some(match info.effects {
            _ if *ty == Type::Void => self.act(opcode, operands),
            Effects::Pure => self.compute(opcode, ty, is_relaxed, operands),
            Effects::Write => self.perform(opcode, ty, is_relaxed, operands),
            _ => self.observe(opcode, ty, is_relaxed, operands),
        })
    }

    fn by_column(&mut self, op: Operation, ty: &Type, is_relaxed: bool, values: &[Value]) -> Option<Value> {
        let columns = (0..ty.part_count()).map(|column| {
            let values: Vec<Value> = values.iter().map(|value| self.extract(value, &[column], is_relaxed)).collect();
            Some(self.apply(op, &ty.part(0), is_relaxed, &values)?.id)
        });
        let columns = columns.collect::<Option<_>>()?;
        Some(self.composite(ty, is_relaxed, columns))
    }

    fn pair(&mut self, op: Operation, expr: &Expr, is_relaxed: bool) -> Option<Value> {
        let outputs = outputs_of_pair(expr);
        let inputs = self.expressions(&expr.operands[..expr.operands.len() - outputs.len()]);
        let instruction = op.info().spirv.instruction(inputs[0].ty.scalar()?)?;
        let (opcode, operands) = self.encode(instruction, inputs.iter().map(Value::operand).collect());
        let ty = Type::Tuple([inputs[0].ty.clone(), outputs[0].ty.clone()].into());
        let both = self.compute(opcode, &ty, is_relaxed, operands);
        let [first, second] = [0, 1].map(|index| self.part(&both, index));
        // The high half of a product is SPIR-V's second result, and GLSL's first.
        outputs.iter().zip([&second, &first]).for_each(|(output, value)| self.assign(output, value));
        Some(first)
    }
}
