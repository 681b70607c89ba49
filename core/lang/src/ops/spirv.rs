//! What each operation is in SPIR-V. The front end and the back end read the same column, in opposite directions.
//!
//! Capabilities and extensions are not repeated here: SPIR-V's grammar has them.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use spirv::{GlslStd450Op, GroupOperation, MemorySemantics, Scope, SpvAmdShaderTrinaryMinmaxOp};

use super::Op;
use crate::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Instruction {
    Core(spirv::Op),
    /// Of the set `GLSL.std.450`.
    Standard(GlslStd450Op),
    /// Of the set `SPV_AMD_shader_trinary_minmax`.
    Trinary(SpvAmdShaderTrinaryMinmaxOp),
}

/// How the operands in GLSL become those of the instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// SPIR-V cannot say it.
    Missing,
    /// The front end and the back end each have code for it.
    Special,
    /// The same operands in the same order. SPIR-V wants a vector where GLSL lets a scalar serve every lane.
    Plain,
    /// It takes the operands that go in, and gives a struct of two results.
    Pair,
    Lookup(Lookup),
    /// A pointer, a scope, semantics, and the values.
    Atomic,
    /// As `Atomic`, on a pointer to a texel.
    ImageAtomic,
    /// As `Atomic`, on an `atomic_uint`.
    Counter,
    /// The subgroup scope, the group operation if it has one, and the operands.
    Group(Option<GroupOperation>),
    /// As `Group`, with this direction last.
    QuadSwap(u32),
    /// `OpMemoryBarrier` with this scope, for these kinds of memory.
    Fence(Scope, MemorySemantics),
    /// A pointer to the query, and the operands. Which intersection is meant is a number, where GLSL has a bool.
    RayQuery,
    /// The instruction of this other row, on each element of cooperative matrices.
    Elementwise(Op),
    /// `OpReadClockKHR` with this scope.
    Clock(Scope),
    /// The signs of the operands choose the instruction. A packed one has four bytes in each integer.
    IntegerDot {
        is_packed: bool,
    },
}

/// What a read of a texture takes after its coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lookup {
    pub level: Level,
    pub is_projective: bool,
    /// 0, 1, or 4 for an array of them.
    pub offsets: u32,
    /// A least level follows any offset.
    pub is_clamped: bool,
    /// It gives a code of residency, and the texel is an `out` parameter before any bias or component.
    pub is_sparse: bool,
}

impl Lookup {
    pub const fn new(level: Level, offsets: u32) -> Self {
        Self { level, is_projective: false, offsets, is_clamped: false, is_sparse: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// From derivatives, with an optional bias last.
    Implicit,
    Explicit,
    Gradients,
    /// Integer coordinates, and a level or a sample if the texture has any.
    Fetch,
    Gather,
}

/// The SPIR-V column of the operation table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spirv {
    pub form: Form,
    /// For floats, signed integers, unsigned integers and bools.
    instructions: [Option<Instruction>; 4],
}

impl Spirv {
    pub(super) const MISSING: Self = Self::of_form(Form::Missing);
    pub(super) const SPECIAL: Self = Self::of_form(Form::Special);

    const fn of_form(form: Form) -> Self {
        Self { form, instructions: [None; 4] }
    }

    const fn plain(instructions: [Option<Instruction>; 4]) -> Self {
        Self { form: Form::Plain, instructions }
    }

    pub(super) const fn form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    pub(super) const fn group(self, operation: GroupOperation) -> Self {
        self.form(Form::Group(Some(operation)))
    }

    pub(super) const fn bools(mut self, opcode: spirv::Op) -> Self {
        self.instructions[3] = Some(Instruction::Core(opcode));
        self
    }

    pub(super) const fn floats(mut self, opcode: spirv::Op) -> Self {
        self.instructions[0] = Some(Instruction::Core(opcode));
        self
    }

    /// The instruction for operands of this kind.
    pub fn instruction(self, scalar: Scalar) -> Option<Instruction> {
        self.instructions[match scalar {
            Scalar::Bool => 3,
            _ if scalar.is_float() => 0,
            _ => 2 - usize::from(scalar.is_signed()),
        }]
    }

    /// Whether `instruction` takes its integers as signed, where that makes a difference.
    pub fn signedness(self, instruction: Instruction) -> Option<bool> {
        let [_, signed, unsigned, _] = self.instructions.map(|own| own == Some(instruction));
        (signed != unsigned).then_some(signed)
    }
}

/// One instruction for every kind of operand.
pub(super) const fn op(opcode: spirv::Op) -> Spirv {
    Spirv::plain([Some(Instruction::Core(opcode)); 4])
}

pub(super) const fn integers(signed: spirv::Op, unsigned: spirv::Op) -> Spirv {
    Spirv::plain([None, Some(Instruction::Core(signed)), Some(Instruction::Core(unsigned)), None])
}

pub(super) const fn numbers(float: spirv::Op, signed: spirv::Op, unsigned: spirv::Op) -> Spirv {
    integers(signed, unsigned).floats(float)
}

pub(super) const fn ext(number: GlslStd450Op) -> Spirv {
    Spirv::plain([Some(Instruction::Standard(number)); 4])
}

/// For floats, signed integers and unsigned integers.
pub(super) const fn exts(numbers: [Option<GlslStd450Op>; 3]) -> Spirv {
    const fn one(number: Option<GlslStd450Op>) -> Option<Instruction> {
        if let Some(number) = number { Some(Instruction::Standard(number)) } else { None }
    }
    Spirv::plain([one(numbers[0]), one(numbers[1]), one(numbers[2]), None])
}

pub(super) const fn trinary([float, signed, unsigned]: [SpvAmdShaderTrinaryMinmaxOp; 3]) -> Spirv {
    use Instruction::Trinary;
    Spirv::plain([Some(Trinary(float)), Some(Trinary(signed)), Some(Trinary(unsigned)), None])
}

pub(super) const fn sample(level: Level, offsets: u32) -> Spirv {
    Spirv::of_form(Form::Lookup(Lookup::new(level, offsets)))
}

pub(super) const fn project(level: Level, offsets: u32) -> Spirv {
    Spirv::of_form(Form::Lookup(Lookup { is_projective: true, ..Lookup::new(level, offsets) }))
}

pub(super) const fn clamped(level: Level, offsets: u32) -> Spirv {
    Spirv::of_form(Form::Lookup(Lookup { is_clamped: true, ..Lookup::new(level, offsets) }))
}

pub(super) const fn sparse(level: Level, offsets: u32) -> Spirv {
    Spirv::of_form(Form::Lookup(Lookup { is_sparse: true, ..Lookup::new(level, offsets) }))
}

pub(super) const fn sparse_clamped(level: Level, offsets: u32) -> Spirv {
    Spirv::of_form(Form::Lookup(Lookup { is_sparse: true, is_clamped: true, ..Lookup::new(level, offsets) }))
}

/// Each look-up that has a sparse form, and that form.
pub const SPARSE_LOOKUPS: [(spirv::Op, spirv::Op); 7] = [
    (spirv::Op::ImageSampleImplicitLod, spirv::Op::ImageSparseSampleImplicitLod),
    (spirv::Op::ImageSampleExplicitLod, spirv::Op::ImageSparseSampleExplicitLod),
    (spirv::Op::ImageSampleDrefImplicitLod, spirv::Op::ImageSparseSampleDrefImplicitLod),
    (spirv::Op::ImageSampleDrefExplicitLod, spirv::Op::ImageSparseSampleDrefExplicitLod),
    (spirv::Op::ImageFetch, spirv::Op::ImageSparseFetch),
    (spirv::Op::ImageGather, spirv::Op::ImageSparseGather),
    (spirv::Op::ImageDrefGather, spirv::Op::ImageSparseDrefGather),
];

pub(super) const fn elementwise(op: Op) -> Spirv {
    Spirv::of_form(Form::Elementwise(op))
}

pub(super) const fn clock(scope: Scope) -> Spirv {
    Spirv::of_form(Form::Clock(scope))
}

pub(super) const fn integer_dot(is_packed: bool) -> Spirv {
    Spirv::of_form(Form::IntegerDot { is_packed })
}

/// Each instruction, whether it adds to a third operand, and whether its first two are signed.
pub const INTEGER_DOTS: [(spirv::Op, bool, [bool; 2]); 6] = [
    (spirv::Op::SDot, false, [true, true]),
    (spirv::Op::UDot, false, [false, false]),
    (spirv::Op::SUDot, false, [true, false]),
    (spirv::Op::SDotAccSat, true, [true, true]),
    (spirv::Op::UDotAccSat, true, [false, false]),
    (spirv::Op::SUDotAccSat, true, [true, false]),
];

pub const BUFFER_MEMORY: MemorySemantics = MemorySemantics::UNIFORM_MEMORY;
pub const SHARED_MEMORY: MemorySemantics = MemorySemantics::WORKGROUP_MEMORY;
pub const IMAGE_MEMORY: MemorySemantics = MemorySemantics::IMAGE_MEMORY;
pub const COUNTER_MEMORY: MemorySemantics = MemorySemantics::ATOMIC_COUNTER_MEMORY;
pub const ALL_MEMORY: MemorySemantics = BUFFER_MEMORY.union(SHARED_MEMORY).union(IMAGE_MEMORY).union(COUNTER_MEMORY);

pub(super) const fn fence(scope: Scope, memory: MemorySemantics) -> Spirv {
    Spirv::of_form(Form::Fence(scope, memory))
}

impl Op {
    /// The rows that name `instruction`, in the table's order. Their forms and prototypes tell them apart.
    pub fn from_spirv(instruction: Instruction) -> &'static [Self] {
        static ROWS: LazyLock<FxHashMap<Instruction, Vec<Op>>> = LazyLock::new(|| {
            let mut rows: FxHashMap<Instruction, Vec<Op>> = FxHashMap::default();
            for &op in Op::ALL {
                for own in op.info().spirv.instructions.into_iter().flatten() {
                    let known = rows.entry(own).or_default();
                    known.extend((known.last() != Some(&op)).then_some(op));
                }
            }
            rows
        });
        ROWS.get(&instruction).map_or(&[], Vec::as_slice)
    }

    /// The row that does the same to each element of cooperative matrices.
    pub fn elementwise(self) -> Option<Self> {
        Self::of_spirv_form(Form::Elementwise(self))
    }

    /// The first row of this form, which is how to find a lookup, a quad swap or a fence.
    pub fn of_spirv_form(form: Form) -> Option<Self> {
        Self::ALL.iter().copied().find(|op| op.info().spirv.form == form)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_instruction_leads_back_to_its_row_and_signedness() {
        let less = Instruction::Core(spirv::Op::ULessThan);
        assert_eq!(Op::from_spirv(less), [Op::Less]);
        assert_eq!(Op::Less.info().spirv.signedness(less), Some(false));
        assert_eq!(Op::Add.info().spirv.signedness(Instruction::Core(spirv::Op::IAdd)), None);
    }

    #[test]
    fn no_two_lookups_have_one_form() {
        for &op in Op::ALL.iter().filter(|op| matches!(op.info().spirv.form, Form::Lookup(_))) {
            assert_eq!(Op::of_spirv_form(op.info().spirv.form), Some(op));
        }
    }
}
