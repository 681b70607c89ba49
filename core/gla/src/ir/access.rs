//! Calls that take a variable and a path.

use std::rc::Rc;

use lunargoo_lang::{Op, Precision, Stage, Storage, Type, Variable};

use super::{Callee, Shader};
use crate::llvm::Value;

/// Who can change a variable while the shader runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// Nobody.
    Constant,
    /// This invocation, through this variable alone.
    Private,
    /// Other invocations too, at barriers and atomics, or the shaders that this one calls. Buffers may also alias each other.
    Shared,
    /// Anyone, at any time.
    Volatile,
}

impl Memory {
    pub fn of(variable: &Variable, stage: Stage) -> Self {
        let has_volatile_member =
            || variable.block().is_some_and(|b| b.members.iter().any(|m| m.qualifiers.is_volatile()));
        match variable.storage {
            Storage::In if variable.is_changing_input(stage) => Self::Volatile,
            Storage::In | Storage::Uniform | Storage::Specialised | Storage::Const => Self::Constant,
            // The blocks of GL_EXT_shared_memory_block all lie over one another.
            Storage::Shared if variable.block().is_some() => Self::Volatile,
            Storage::Buffer | Storage::Shared if variable.qualifiers.is_volatile() || has_volatile_member() => {
                Self::Volatile
            }
            Storage::Buffer | Storage::Shared => Self::Shared,
            Storage::TaskPayload
            | Storage::RayPayload
            | Storage::IncomingRayPayload
            | Storage::CallableData
            | Storage::IncomingCallableData
            | Storage::HitAttribute => Self::Shared,
            Storage::Out if stage.shares_outputs() => Self::Shared,
            Storage::Out | Storage::InOut | Storage::Private | Storage::Local => Self::Private,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind<'c> {
    Load,
    /// The mask has a bit for each lane written, or is 0 for the whole value.
    Store {
        value: Value<'c>,
        mask: u32,
    },
    /// An atomic, an interpolation, a length, or an operation on a ray query.
    Other,
}

#[derive(Clone, Debug)]
pub struct Access<'c> {
    pub call: Value<'c>,
    pub callee: Rc<Callee>,
    pub kind: AccessKind<'c>,
    /// The global or `alloca`.
    pub root: Value<'c>,
    pub variable: Rc<Variable>,
    pub memory: Memory,
    pub path: Vec<Value<'c>>,
}

impl Access<'_> {
    /// The type at the end of the path.
    pub fn ty(&self) -> &Type {
        &self.callee.parameters[0].1
    }

    pub fn is_load(&self) -> bool {
        self.kind == AccessKind::Load
    }

    pub fn is_store(&self) -> bool {
        matches!(self.kind, AccessKind::Store { .. })
    }

    pub fn constant_path(&self) -> Option<Vec<u32>> {
        self.path.iter().map(|index| index.as_int().map(|index| index as u32)).collect()
    }

    /// The type that each index of the path is applied to.
    pub fn indexed_types(&self) -> Vec<Type> {
        let step =
            |ty: &mut Type, index: &Value| Some(std::mem::replace(ty, ty.part(index.as_int().unwrap_or(0) as u32)));
        self.path.iter().scan(self.variable.ty.clone(), step).collect()
    }

    /// Whether a value that is not constant chooses a handle, a block or an output. `nonuniformEXT` may vary.
    fn has_dynamic_choice(&self, shader: &Shader) -> bool {
        let is_dynamic = |index: Value| !index.is_constant() && !shader.is_call_of(index, Op::NonUniform);
        let outer_arrays = std::iter::successors(self.variable.ty.element(), |ty| ty.element()).count();
        let chooses = |depth: usize, ty: &Type| ty.contains_opaque() || depth < outer_arrays;
        let types = self.indexed_types();
        types.iter().zip(&self.path).enumerate().any(|(depth, (ty, &index))| is_dynamic(index) && chooses(depth, ty))
    }

    pub fn precision(&self) -> Option<Precision> {
        let indices = self.path.iter().map(|index| index.as_int().unwrap_or(0) as u32);
        let whole = (self.variable.qualifiers.precision, self.variable.ty.clone());
        indices.fold(whole, |(precision, ty), index| (ty.part_precision(index, precision), ty.part(index))).0
    }

    /// The lanes that a store writes, spelled out even if it writes them all.
    pub fn written_lanes(&self) -> u32 {
        match self.kind {
            AccessKind::Store { mask: 0, .. } => (1 << self.ty().lanes()) - 1,
            AccessKind::Store { mask, .. } => mask,
            _ => 0,
        }
    }

    pub fn may_overlap(&self, other: &Self) -> bool {
        if self.root != other.root {
            return self.variable.storage == Storage::Buffer && other.variable.storage == Storage::Buffer;
        }
        // The elements of an array of blocks are bound one by one, perhaps to the same buffer.
        if self.variable.storage == Storage::Buffer
            && self.variable.ty.element().is_some()
            && self.path.first() != other.path.first()
        {
            return true;
        }
        !self.path.iter().zip(&other.path).any(|(a, b)| a != b && a.is_constant() && b.is_constant())
    }
}

impl Shader {
    #[inline]
    pub fn access<'c>(&self, call: Value<'c>) -> Option<Access<'c>> {
        self.read_access(call, self.callee(call).filter(|callee| callee.takes_place())?)
    }

    fn read_access<'c>(&self, call: Value<'c>, callee: Rc<Callee>) -> Option<Access<'c>> {
        let kind = match callee.op {
            Op::Load => AccessKind::Load,
            Op::Store => AccessKind::Store { value: call.operand(1), mask: call.operand(2).as_int()? as u32 },
            _ => AccessKind::Other,
        };
        let root = call.operand(0);
        let variable = self.variable(root)?;
        let memory = Memory::of(&variable, self.header.stage);
        let path = (callee.inputs().count() as u32..call.operand_count()).map(|index| call.operand(index)).collect();
        Some(Access { call, callee, kind, root, variable, memory, path })
    }

    /// Whether it has an array that all invocations must index alike.
    pub fn has_uniform_indices(&self, variable: &Variable) -> bool {
        match variable.storage {
            Storage::Out => self.header.stage == Stage::Fragment && variable.ty.element().is_some(),
            Storage::Uniform | Storage::Buffer if variable.block().is_some() => variable.ty.element().is_some(),
            Storage::Uniform => variable.ty.contains_opaque() && variable.ty.contains_array(),
            _ => false,
        }
    }

    /// Whether a call picks from such an array by an index that is not constant, or takes a handle that was so picked.
    pub fn needs_uniform_index(&self, call: Value) -> bool {
        let picks = |call: Value| {
            let root = call.called().and_then(|_| call.operands().next()).filter(|root| root.is_global());
            let has_array = root.and_then(|root| self.variable(root)).is_some_and(|v| self.has_uniform_indices(&v));
            has_array && self.access(call).is_some_and(|access| access.has_dynamic_choice(self))
        };
        let is_picked_handle = |operand: Value| {
            let operand = self.without_precision(operand);
            self.callee(operand).is_some_and(|callee| callee.result.contains_opaque())
                && self.needs_uniform_index(operand)
        };
        picks(call) || call.operands().any(|operand| operand.ty().is_struct_or_array() && is_picked_handle(operand))
    }

    /// Every access to a variable, in no particular order.
    pub fn accesses<'c>(&self, root: Value<'c>) -> Vec<Access<'c>> {
        root.users().filter_map(|user| self.access(user)).collect()
    }
}
