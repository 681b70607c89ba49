//! What involves other invocations: atomics, barriers and subgroup operations.

use lunargoo_lang::ops::spirv::{ALL_MEMORY, BUFFER_MEMORY, COUNTER_MEMORY, Form, Instruction, SHARED_MEMORY};
use lunargoo_lang::{Op as Operation, Scalar, Stage, Type};
use lunargoo_tree::Expr;
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, GroupOperation, MemorySemantics, Op, Scope, StorageClass};

use crate::Writer;
use crate::images::image_of;
use crate::instructions::Value;
use crate::module::ids;

const ORDERS: MemorySemantics =
    MemorySemantics::ACQUIRE.union(MemorySemantics::RELEASE).union(MemorySemantics::ACQUIRE_RELEASE);

/// The semantics that only Vulkan's memory model has.
const OF_VULKAN_MODEL: MemorySemantics =
    MemorySemantics::MAKE_AVAILABLE.union(MemorySemantics::MAKE_VISIBLE).union(MemorySemantics::OUTPUT_MEMORY);

fn opcode_of(op: Operation, scalar: Scalar) -> Option<Op> {
    if let Instruction::Core(opcode) = op.info().spirv.instruction(scalar)? { Some(opcode) } else { None }
}

fn capability_of_atomic(opcode: Op, scalar: Scalar) -> Option<Capability> {
    Some(match (opcode, scalar) {
        (Op::AtomicFAddEXT, Scalar::Half) => Capability::AtomicFloat16AddEXT,
        (Op::AtomicFAddEXT, Scalar::Float) => Capability::AtomicFloat32AddEXT,
        (Op::AtomicFAddEXT, Scalar::Double) => Capability::AtomicFloat64AddEXT,
        (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, Scalar::Half) => Capability::AtomicFloat16MinMaxEXT,
        (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, Scalar::Float) => Capability::AtomicFloat32MinMaxEXT,
        (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, Scalar::Double) => Capability::AtomicFloat64MinMaxEXT,
        (_, Scalar::Int64 | Scalar::Uint64) => Capability::Int64Atomics,
        _ => return None,
    })
}

impl Writer<'_> {
    pub fn scope(&mut self, scope: Scope) -> Operand {
        Operand::IdScope(self.scope_id(scope))
    }

    fn semantics(&mut self, mut semantics: MemorySemantics) -> Operand {
        // Under Vulkan, counters have become buffers.
        if self.is_vulkan && semantics.contains(COUNTER_MEMORY) {
            semantics = semantics.difference(COUNTER_MEMORY) | BUFFER_MEMORY;
        }
        Operand::IdMemorySemantics(self.splat_constant(&Type::UINT, semantics.bits().into()))
    }

    /// An argument of `GL_KHR_memory_scope_semantics`, which has SPIR-V's numbers.
    fn stated_number(&mut self, argument: &Expr) -> u32 {
        argument.as_index().unwrap_or_else(|| {
            self.refuse("gl_Scope", "SPIR-V needs constant scopes and semantics".into());
            0
        })
    }

    fn stated_scope(&mut self, scope: &Expr) -> Scope {
        Scope::from_u32(self.stated_number(scope)).unwrap_or(Scope::Device)
    }

    fn is_before_subgroups(&self) -> bool {
        self.is_vulkan && self.minor_version < 3
    }

    /// Where the target lacks `scope`, one that holds it.
    fn memory_scope(&mut self, scope: Scope) -> Operand {
        let is_lacking = match scope {
            Scope::QueueFamily => !self.has_vulkan_memory_model(),
            Scope::Subgroup => self.is_before_subgroups(),
            _ => false,
        };
        self.scope(if is_lacking { self.widest_scope() } else { scope })
    }

    fn stated_memory_scope(&mut self, scope: &Expr) -> Operand {
        let scope = self.stated_scope(scope);
        self.memory_scope(scope)
    }

    /// From the kinds of storage and the semantics. In GLSL's model, coherent memory is always available and visible.
    fn stated_semantics(&mut self, arguments: &[Expr], is_volatile: bool) -> Operand {
        let bits = arguments.iter().fold(0, |bits, argument| bits | self.stated_number(argument));
        let stated = MemorySemantics::from_bits_truncate(bits);
        let of_model = if self.has_vulkan_memory_model() { OF_VULKAN_MODEL } else { MemorySemantics::empty() };
        let mut semantics = stated & (ORDERS | ALL_MEMORY | of_model);
        if !semantics.intersects(ORDERS) || !semantics.intersects(ALL_MEMORY | MemorySemantics::OUTPUT_MEMORY) {
            semantics = MemorySemantics::empty();
        }
        let is_volatile = is_volatile || stated.contains(MemorySemantics::VOLATILE);
        semantics.set(MemorySemantics::VOLATILE, is_volatile && self.has_vulkan_memory_model());
        self.semantics(semantics)
    }

    pub fn fence(&mut self, scope: Scope, memory: MemorySemantics, stated: &[Expr]) -> Value {
        let scope = if scope == Scope::Device { self.widest_scope() } else { scope };
        let operands = match stated {
            [scope, semantics @ ..] => vec![self.stated_memory_scope(scope), self.stated_semantics(semantics, false)],
            [] => vec![self.memory_scope(scope), self.semantics(memory | MemorySemantics::ACQUIRE_RELEASE)],
        };
        self.act(Op::MemoryBarrier, operands)
    }

    pub fn barrier(&mut self, op: Operation, stated: &[Expr]) -> Value {
        let order = MemorySemantics::ACQUIRE_RELEASE;
        let (execution, memory, semantics) = match (op, self.tree.header.stage) {
            (Operation::SubgroupBarrier, _) => (Scope::Subgroup, Scope::Subgroup, order | ALL_MEMORY),
            (_, stage) if stage.shares_outputs() && self.has_vulkan_memory_model() => {
                let shared = if stage.has_work_groups() { SHARED_MEMORY } else { MemorySemantics::empty() };
                (Scope::Workgroup, Scope::Workgroup, order | shared | MemorySemantics::OUTPUT_MEMORY)
            }
            // There it orders the outputs, by definition, and nothing else.
            (_, Stage::TessellationControl) => (Scope::Workgroup, Scope::Invocation, MemorySemantics::empty()),
            _ => (Scope::Workgroup, Scope::Workgroup, order | SHARED_MEMORY),
        };
        let execution = stated.first().map_or(execution, |scope| self.stated_scope(scope));
        if op == Operation::SubgroupBarrier || (execution == Scope::Subgroup && self.is_before_subgroups()) {
            self.module.require(Capability::GroupNonUniform);
        }
        let operands = match stated {
            [_, memory, semantics @ ..] => {
                vec![self.scope(execution), self.stated_memory_scope(memory), self.stated_semantics(semantics, false)]
            }
            _ => vec![self.scope(execution), self.scope(memory), self.semantics(semantics)],
        };
        self.act(Op::ControlBarrier, operands)
    }

    pub fn atomic(&mut self, op: Operation, expr: &Expr) -> Option<Value> {
        let (target, mut rest) = expr.operands.split_first()?;
        let place = self.is_in_memory(target).then(|| self.place(target))?;
        let mut pointer = self.pointer(&place);
        let mut ty = if op.info().spirv.form == Form::Counter { Type::UINT } else { place.ty.clone() };
        if let Some(image) = image_of(&target.ty) {
            let address;
            (address, rest) = rest.split_at(1 + usize::from(image.is_multisampled));
            let mut operands: Vec<_> = self.expressions(address).iter().map(|value| value.id).collect();
            operands.resize_with(2, || self.index(0));
            ty = Type::Vector(image.scalar, 1);
            let texel = self.plain(&ty);
            let texel = self.pointer_to(texel, StorageClass::Image);
            pointer = self.emit(Op::ImageTexelPointer, texel, false, ids([pointer, operands[0], operands[1]]));
        }
        let scalar = ty.scalar().filter(|_| ty.is_scalar())?;
        let opcode = opcode_of(op, scalar)?;
        capability_of_atomic(opcode, scalar).inspect(|&capability| self.module.require(capability));
        if op.info().spirv.form == Form::Counter && rest.iter().any(|value| value.ty == Type::UINT) {
            self.module.require(Capability::AtomicStorageOps);
        }

        let count = match opcode {
            Op::AtomicLoad | Op::AtomicIIncrement | Op::AtomicIDecrement => 0,
            Op::AtomicCompareExchange => 2,
            _ => 1,
        };
        let (values, stated) = rest.split_at_checked(count)?;
        let scope = match stated.first() {
            Some(scope) => self.stated_memory_scope(scope),
            None => {
                self.scope(if matches!(place.class, StorageClass::Workgroup | StorageClass::TaskPayloadWorkgroupEXT) {
                    Scope::Workgroup
                } else {
                    self.widest_scope()
                })
            }
        };
        let mut operands = vec![Operand::IdRef(pointer), scope];
        // An exchange with comparison has semantics for each outcome, and takes its values the other way round.
        for outcome in 0..count.max(1) {
            let semantics = stated.get(1 + 2 * outcome..3 + 2 * outcome).unwrap_or_default();
            operands.push(self.stated_semantics(semantics, place.coherence.is_volatile));
        }
        operands.extend(self.expressions(values).iter().rev().map(Value::operand));
        if opcode == Op::AtomicStore {
            return Some(self.act(opcode, operands));
        }
        let before = self.perform(opcode, &ty, false, operands);
        if opcode == Op::AtomicIDecrement {
            let one = self.splat_constant(&ty, 1);
            return Some(self.compute(Op::ISub, &ty, false, ids([before.id, one])));
        }
        Some(before)
    }

    pub fn group(&mut self, op: Operation, expr: &Expr, is_relaxed: bool) -> Option<Value> {
        let values = self.expressions(&expr.operands);
        let opcode = opcode_of(op, values.first().and_then(|first| first.ty.scalar()).unwrap_or(Scalar::Bool))?;
        // Before SPIR-V 1.5, the invocation that is broadcast from must be a constant.
        let is_broadcast = matches!(opcode, Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast);
        if is_broadcast && self.minor_version < 5 && !self.module.constants.contains_key(&values.get(1)?.id) {
            return None;
        }
        let mut operands = vec![self.scope(Scope::Subgroup)];
        if let Form::Group(Some(operation)) = op.info().spirv.form {
            // The grammar lets any of the three stand for the others.
            self.module.require(match operation {
                GroupOperation::ClusteredReduce => Capability::GroupNonUniformClustered,
                _ if opcode == Op::GroupNonUniformBallotBitCount => Capability::GroupNonUniformBallot,
                _ => Capability::GroupNonUniformArithmetic,
            });
            operands.push(Operand::GroupOperation(operation));
        }
        operands.extend(values.iter().map(Value::operand));
        if let Form::QuadSwap(direction) = op.info().spirv.form {
            operands.push(Operand::IdRef(self.splat_constant(&Type::UINT, direction.into())));
        }
        Some(self.observe(opcode, &expr.ty, is_relaxed, operands))
    }
}
