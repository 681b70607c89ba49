//! Which decorations a module may have. One that is not known might change its meaning.

use lunargoo_lang::decorations::{KEYWORDS, NUMBERED};
use rspirv::spirv::{Decoration, Op};

use crate::module::Module;
use crate::problem::{Result, ensure};

pub fn check(module: &Module) -> Result<()> {
    for note in &module.globals {
        let at = match note.op {
            Op::Decorate | Op::DecorateId | Op::DecorateString => 1,
            Op::MemberDecorate | Op::MemberDecorateString => 2,
            _ => continue,
        };
        note.blame(|| {
            let decoration = note.choice(at, Decoration::from_u32)?;
            ensure!(
                is_read(decoration) || can_be_dropped(decoration),
                "the decoration {decoration:?} is not supported"
            );
            Ok(())
        })?;
    }
    Ok(())
}

fn is_read(decoration: Decoration) -> bool {
    use Decoration::*;
    KEYWORDS.iter().any(|row| row.1 == decoration)
        || NUMBERED.iter().any(|row| row.1 == decoration)
        || matches!(decoration, Block | BufferBlock | RowMajor | ColMajor | ArrayStride | MatrixStride)
        || matches!(decoration, RelaxedPrecision | NoContraction | FPFastMathMode | FPRoundingMode)
        || matches!(decoration, BuiltIn | NonUniform | Aliased | LinkageAttributes)
        || matches!(decoration, UserSemantic | UserTypeGOOGLE | CounterBuffer)
}

/// Promises, and what offsets and the default for pointers say again.
fn can_be_dropped(decoration: Decoration) -> bool {
    use Decoration::*;
    matches!(decoration, NoSignedWrap | NoUnsignedWrap | Uniform | UniformId | Constant | RestrictPointer)
        || matches!(decoration, Alignment | AlignmentId | MaxByteOffset | MaxByteOffsetId)
        || matches!(decoration, GLSLShared | GLSLPacked | AliasedPointer)
}
