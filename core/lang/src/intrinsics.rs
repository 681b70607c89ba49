//! What a shader says in SPIR-V's own numbers, as `GL_EXT_spirv_intrinsics` lets it. Float controls are the only part
//! whose meaning is known.

use serde::{Deserialize, Serialize};
use spirv::{ExecutionMode, FPFastMathMode};
use strum::{EnumString, IntoStaticStr};

use crate::Scalar;
use crate::decorations::STAGE_MODES;

/// All that float arithmetic may do in a shader that asks for nothing.
pub const FAST_MATH: FPFastMathMode = FPFastMathMode::NOT_NAN
    .union(FPFastMathMode::NOT_INF)
    .union(FPFastMathMode::NSZ)
    .union(FPFastMathMode::ALLOW_RECIP)
    .union(FPFastMathMode::ALLOW_CONTRACT)
    .union(FPFastMathMode::ALLOW_REASSOC)
    .union(FPFastMathMode::ALLOW_TRANSFORM);

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Intrinsics {
    /// Of SPIR-V.
    pub extensions: Vec<String>,
    pub capabilities: Vec<u32>,
    pub modes: Vec<NumberedMode>,
    pub functions: Vec<Intrinsic>,
}

/// An execution mode. `FPFastMathDefault` has a width and flags, in place of the ids of a type and a constant.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct NumberedMode {
    pub number: u32,
    pub operands: Vec<u32>,
}

/// A function that is one instruction. A call of it is an [`Op::Unknown`](crate::Op::Unknown) with its name.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Intrinsic {
    pub name: String,
    /// Empty for an instruction of the core.
    pub set: String,
    pub opcode: u32,
    pub arguments: Vec<Argument>,
}

/// What an instruction is given for an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, EnumString, IntoStaticStr)]
pub enum Argument {
    #[strum(serialize = "value")]
    Value,
    #[strum(serialize = "spirv_literal")]
    Literal,
    #[strum(serialize = "spirv_by_reference")]
    Pointer,
}

impl Intrinsic {
    /// After its instruction.
    pub fn natural_name(&self) -> String {
        match spirv::Op::from_u32(self.opcode) {
            _ if !self.set.is_empty() => format!("spirvExtended{}", self.opcode),
            Some(known) => format!("spirv{known:?}"),
            None => format!("spirv{}", self.opcode),
        }
    }

    /// Whether it only computes or acts, and leaves the declarations and the blocks of the module alone.
    pub fn can_be_opaque(&self) -> bool {
        use spirv::Op::*;
        let declares = [SourceContinued..=Variable, Decorate..=GroupMemberDecorate, Phi..=Unreachable];
        let ends = [TerminateInvocation, IgnoreIntersectionKHR, TerminateRayKHR, EmitMeshTasksEXT];
        let is_structural = |op: spirv::Op| ends.contains(&op) || declares.iter().any(|range| range.contains(&op));
        !self.set.is_empty() || (self.opcode <= 0xFFFF && !spirv::Op::from_u32(self.opcode).is_some_and(is_structural))
    }

    /// The argument that is a variable, which the instruction may read and write. There is at most one.
    pub fn pointer(&self) -> Option<usize> {
        self.arguments.iter().position(|&argument| argument == Argument::Pointer)
    }
}

impl NumberedMode {
    pub fn known(&self) -> Option<ExecutionMode> {
        ExecutionMode::from_u32(self.number)
    }

    /// Whether it may be passed on unread. The translation rests on the sizes that `layout(...)` gives.
    pub fn can_be_opaque(&self) -> bool {
        use ExecutionMode::*;
        match self.known() {
            Some(LocalSize | LocalSizeId | FPFastMathDefault) => false,
            _ if self.is_float_control() => matches!(self.operands[..], [16 | 32 | 64]),
            known => self.operands.is_empty() || STAGE_MODES.iter().all(|row| Some(row.2) != known),
        }
    }

    /// Whether it is one of `SPV_KHR_float_controls`, whose operand is a width.
    pub fn is_float_control(&self) -> bool {
        (ExecutionMode::DenormPreserve as u32..=ExecutionMode::RoundingModeRTZ as u32).contains(&self.number)
    }

    pub fn is_fast_math_default(&self) -> bool {
        self.number == ExecutionMode::FPFastMathDefault as u32
    }
}

impl Intrinsics {
    pub fn function(&self, name: &str) -> Option<&Intrinsic> {
        self.functions.iter().find(|function| function.name == name)
    }

    pub fn controls_floats(&self) -> bool {
        self.modes.iter().any(|mode| mode.is_float_control() || mode.is_fast_math_default())
    }

    /// Whether arithmetic on `scalar` follows other rules than those that LLVM and our folding and rewrites assume.
    /// They round to the nearest even number themselves.
    pub fn has_own_rules_for(&self, scalar: Scalar) -> bool {
        let is_of_width = |mode: &&NumberedMode| mode.operands.first() == Some(&scalar.bits());
        let has = |test: fn(&NumberedMode) -> bool| self.modes.iter().filter(is_of_width).any(test);
        // Once any width has a default, one that has none is allowed nothing.
        scalar.is_float()
            && (has(|mode| mode.is_float_control() && mode.known() != Some(ExecutionMode::RoundingModeRTE))
                || (self.modes.iter().any(NumberedMode::is_fast_math_default)
                    && !has(|mode| mode.is_fast_math_default() && mode.operands.get(1) == Some(&FAST_MATH.bits()))))
    }
}
