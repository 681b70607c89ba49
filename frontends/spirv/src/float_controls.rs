//! The execution modes that say how floats round, and what may be assumed of them.

use lunargoo_lang::intrinsics::{FAST_MATH, Intrinsics, NumberedMode};
use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, ExecutionMode, FPFastMathMode as Flags, Op};

use crate::binary::Instruction;
use crate::module::Module;
use crate::problem::{Result, ensure, refuse};

pub fn is_float_control(mode: ExecutionMode) -> bool {
    let numbered = NumberedMode { number: mode as u32, operands: Vec::new() };
    numbered.is_float_control() || numbered.is_fast_math_default()
}

pub fn read(module: &Module, modes: &[(ExecutionMode, Instruction)]) -> Result<Intrinsics> {
    let stated = modes.iter().filter(|mode| is_float_control(mode.0));
    let modes = stated.map(|(mode, found)| found.blame(|| numbered(module, *mode, found)));
    let mut all = Intrinsics { modes: modes.collect::<Result<_>>()?, ..Intrinsics::default() };
    apply_decorations(module, &mut all.modes);
    for mode in all.modes.iter().filter_map(NumberedMode::known) {
        for capability in Operand::ExecutionMode(mode).required_capabilities() {
            all.extensions.extend(Operand::Capability(capability).required_extensions().into_iter().map(String::from));
            all.capabilities.push(capability as u32);
        }
    }
    all.extensions.sort_unstable();
    all.extensions.dedup();
    all.capabilities.sort_unstable();
    all.capabilities.dedup();
    Ok(all)
}

fn numbered(module: &Module, mode: ExecutionMode, found: &Instruction) -> Result<NumberedMode> {
    let operands = if mode == ExecutionMode::FPFastMathDefault {
        let &[bits] = module.expect(found.word(2)?, Op::TypeFloat)?.operands else {
            refuse!("only IEEE's floats can have a default for fast arithmetic")
        };
        let flags = match module.declaration(found.word(3)?)? {
            Instruction { op: Op::ConstantNull, .. } => 0,
            Instruction { op: Op::Constant, operands: &[flags], .. } => flags,
            _ => refuse!("the default for fast arithmetic is no plain constant"),
        };
        vec![bits, allowed(flags).bits()]
    } else {
        vec![found.word(2)?]
    };
    ensure!(matches!(operands[0], 16 | 32 | 64), "there are no floats of {} bits", operands[0]);
    Ok(NumberedMode { number: mode as u32, operands })
}

fn allowed(flags: u32) -> Flags {
    let flags = Flags::from_bits_truncate(flags);
    if flags.contains(Flags::FAST) { FAST_MATH } else { flags & FAST_MATH }
}

/// Instructions do not keep flags of their own, so each default allows only what all of them do.
fn apply_decorations(module: &Module, modes: &mut Vec<NumberedMode>) {
    let mut common = module.values_of(Decoration::FPFastMathMode).map(allowed).fold(FAST_MATH, Flags::intersection);
    if common == FAST_MATH {
        return;
    }
    if !modes.iter().any(NumberedMode::is_fast_math_default) {
        // A default cannot stand beside either of the older ways to say a part of it.
        let preserves = |mode: &mut NumberedMode| mode.known() == Some(ExecutionMode::SignedZeroInfNanPreserve);
        if modes.extract_if(.., preserves).count() > 0 {
            common -= Flags::NOT_NAN | Flags::NOT_INF | Flags::NSZ;
        }
        if module.values_of(Decoration::NoContraction).next().is_some() {
            common -= Flags::ALLOW_CONTRACT | Flags::ALLOW_REASSOC | Flags::ALLOW_TRANSFORM;
        }
        let operands = vec![32, common.bits()];
        modes.push(NumberedMode { number: ExecutionMode::FPFastMathDefault as u32, operands });
    }
    modes.iter_mut().filter(|mode| mode.is_fast_math_default()).for_each(|mode| mode.operands[1] &= common.bits());
}
