//! Ray queries, and the operations that run other shaders with a payload.

use lunargoo_lang::ops::spirv::Instruction;
use lunargoo_lang::{Effects, Op as Operation, Scalar, Type};
use lunargoo_tree::{Expr, Kind};
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, Op};

use crate::Writer;
use crate::instructions::Value;

impl Writer<'_> {
    /// Whether the source was a module for `VK_NV_ray_tracing`, which may be all that its device has.
    pub fn traces_as_nvidia(&self) -> bool {
        self.source_has(Capability::RayTracingNV) && !self.source_has(Capability::RayTracingKHR)
    }

    fn payload(&mut self, call: &Expr) -> Option<Operand> {
        let place = self.place(&self.tree.global(self.tree.payload_of(call)?));
        Some(Operand::IdRef(place.base))
    }

    /// A trace, or a call of a callable shader.
    pub fn call_shaders(&mut self, op: Operation, call: &Expr) -> Option<Value> {
        let (location, rest) = call.operands.split_last()?;
        let (mut operands, payload) = (self.operands(rest), self.payload(call)?);
        let [standard, nvidias] = match op {
            Operation::TraceRay => [Op::TraceRayKHR, Op::TraceNV],
            _ => [Op::ExecuteCallableKHR, Op::ExecuteCallableNV],
        };
        let (opcode, last) =
            if self.traces_as_nvidia() { (nvidias, self.expression(location).operand()) } else { (standard, payload) };
        operands.push(last);
        Some(self.act(opcode, operands))
    }

    pub fn launch_meshes(&mut self, call: &Expr) -> Value {
        let mut operands = self.operands(&call.operands);
        operands.extend(self.payload(call));
        self.end_block(Op::EmitMeshTasksEXT, operands);
        self.undefined(&Type::Void)
    }

    pub fn on_ray_query(&mut self, op: Operation, call: &Expr) -> Option<Value> {
        let Instruction::Core(opcode) = op.info().spirv.instruction(Scalar::Int)? else { return None };
        let (query, rest) = call.operands.split_first()?;
        let query = self.is_in_memory(query).then(|| self.place(query))?;
        let mut operands = vec![Operand::IdRef(self.pointer(&query))];
        match rest {
            [Expr { kind: Kind::Constant(committed), ty: Type::Vector(Scalar::Bool, 1), .. }] => {
                operands.push(Operand::IdRef(self.index(committed.scalars[0].is_true().into())));
            }
            [other] if other.ty.is_bool() => return None,
            _ => operands.extend(self.operands(rest)),
        }
        Some(match op.info().effects {
            _ if call.ty == Type::Void => self.act(opcode, operands),
            Effects::Write => self.perform(opcode, &call.ty, false, operands),
            _ => self.observe(opcode, &call.ty, false, operands),
        })
    }
}
