//! Changes to a module. Those here add or drop decorations and modes, and leave its code as it is.

use std::collections::{HashMap, HashSet};

use lunargoo_gl::Numeric;
use rspirv::dr::{self, Instruction, Operand};
use spirv::{Capability, Decoration, ExecutionMode, Op, StorageClass, Word};

use super::module::{Module, Target, annotation, word};
use super::varyings::{self, Place, Varying};
use super::{Trouble, unfit};

/// Every driver captures this many words for a vertex.
const CAPTURE_WORDS: usize = 128;

/// Float arithmetic, which a driver may regroup.
const ARITHMETIC: [Op; 14] = [
    Op::FNegate,
    Op::FAdd,
    Op::FSub,
    Op::FMul,
    Op::FDiv,
    Op::FRem,
    Op::FMod,
    Op::VectorTimesScalar,
    Op::MatrixTimesScalar,
    Op::VectorTimesMatrix,
    Op::MatrixTimesVector,
    Op::MatrixTimesMatrix,
    Op::Dot,
    Op::ExtInst,
];

pub struct Editor<'e> {
    pub module: &'e Module,
    pub code: dr::Module,
    /// The types and constants, by their opcode, type and operands.
    globals: HashMap<(Op, Option<Word>, Vec<Operand>), Word>,
}

impl<'e> Editor<'e> {
    pub fn new(module: &'e Module) -> Self {
        let is_shared = |it: &&Instruction| {
            use Op::*;
            matches!(it.class.opcode, TypeBool | TypeInt | TypeFloat | TypeVector | TypePointer | Constant)
        };
        let globals = module.code.types_global_values.iter().filter(is_shared);
        let globals =
            globals.filter_map(|it| Some(((it.class.opcode, it.result_type, it.operands.clone()), it.result_id?)));
        Self { module, code: module.code.clone(), globals: globals.collect() }
    }

    pub fn finish(self) -> Module {
        Module::of(self.code, self.module.stage, self.module.entry)
    }

    pub fn id(&mut self) -> Word {
        let header = self.code.header.as_mut().expect("it was read from words");
        header.bound += 1;
        header.bound - 1
    }

    /// A new type, constant or variable.
    pub fn fresh(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let id = self.id();
        self.code.types_global_values.push(Instruction::new(op, ty, Some(id), operands));
        id
    }

    /// A type or a constant, which is made if there is none like it.
    pub fn global(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let key = (op, ty, operands);
        let id = self.globals.get(&key).copied().unwrap_or_else(|| self.fresh(op, ty, key.2.clone()));
        *self.globals.entry(key).or_insert(id)
    }

    pub fn decorate(&mut self, (id, member): Target, decoration: Decoration, value: Option<u32>) {
        let op = if member.is_some() { Op::MemberDecorate } else { Op::Decorate };
        let [member, value] = [member, value].map(|number| number.map(Operand::LiteralBit32));
        let operands = [Some(Operand::IdRef(id)), member, Some(Operand::Decoration(decoration)), value];
        self.code.annotations.push(Instruction::new(op, None, None, operands.into_iter().flatten().collect()));
    }

    pub fn add_mode(&mut self, mode: ExecutionMode) {
        let operands = vec![Operand::IdRef(self.module.main()), Operand::ExecutionMode(mode)];
        self.code.execution_modes.push(Instruction::new(Op::ExecutionMode, None, None, operands));
    }

    pub fn drop_modes(&mut self, modes: &[ExecutionMode]) {
        let main = self.module.main();
        self.code
            .execution_modes
            .retain(|it| word(it, 0) != main || !modes.contains(&it.operands[1].unwrap_execution_mode()));
    }

    fn drop_decorations(&mut self, is_dropped: impl Fn(Target, Decoration) -> bool) {
        self.code
            .annotations
            .retain(|it| annotation(it).is_none_or(|(target, decoration, _)| !is_dropped(target, decoration)));
    }
}

/// With `NoContraction` on all float arithmetic. Otherwise Mesa would regroup both sides, and hide what other drivers show.
pub fn steadied(module: &Module) -> Module {
    let mut editor = Editor::new(module);
    let is_float =
        |it: &&Instruction| it.result_type.and_then(|ty| module.numeric(ty)).is_some_and(|ty| ty.scalar.is_float());
    let results = module.instructions().filter(|it| ARITHMETIC.contains(&it.class.opcode)).filter(is_float);
    for id in results.filter_map(|it| it.result_id) {
        if module.decoration((id, None), Decoration::NoContraction).is_none()
            && !module.has_capability(Capability::FloatControls2)
        {
            editor.decorate((id, None), Decoration::NoContraction, None);
        }
    }
    editor.finish()
}

pub fn at_highp(module: &Module) -> Module {
    let mut editor = Editor::new(module);
    editor.drop_decorations(|_, decoration| decoration == Decoration::RelaxedPrecision);
    editor.finish()
}

/// With transform feedback of the outputs that it uses and `is_wanted` accepts, which are given in their order there.
pub fn capturing(
    module: &Module,
    is_wanted: impl Fn(&Varying) -> bool,
) -> Result<(Module, Vec<(Place, Numeric)>), Trouble> {
    let (all, mut editor) = (varyings::of(module, StorageClass::Output)?, Editor::new(module));
    let is_first_stream = |output: &Varying| output.decoration(module, Decoration::Stream).unwrap_or(0) == 0;
    let outputs =
        Vec::from_iter(all.iter().filter(|output| output.is_used && is_first_stream(output) && is_wanted(output)));
    let stride: usize = outputs.iter().map(|output| output.ty.rows).sum();
    if stride > CAPTURE_WORDS {
        return unfit("it has too many outputs to capture");
    }
    let own: HashSet<Word> = all.iter().flat_map(|output| [output.variable.id, output.holder.0]).collect();
    editor.drop_decorations(|target, decoration| {
        own.contains(&target.0)
            && matches!(decoration, Decoration::Offset | Decoration::XfbBuffer | Decoration::XfbStride)
    });
    editor.drop_modes(&[ExecutionMode::Xfb]);
    let (mut offset, mut done) = (0, HashSet::new());
    for output in &outputs {
        let whole = (output.variable.id, None);
        if done.insert((whole, true)) {
            editor.decorate(whole, Decoration::XfbBuffer, Some(0));
            editor.decorate(whole, Decoration::XfbStride, Some(4 * stride as u32));
        }
        if done.insert((output.holder, false)) {
            editor.decorate(output.holder, Decoration::Offset, Some(offset));
        }
        offset += 4 * output.ty.rows as u32;
    }
    if stride > 0 {
        let capability = vec![Operand::Capability(Capability::TransformFeedback)];
        editor.code.capabilities.push(Instruction::new(Op::Capability, None, None, capability));
        editor.add_mode(ExecutionMode::Xfb);
    }
    Ok((editor.finish(), outputs.iter().map(|output| (output.place, output.ty)).collect()))
}
