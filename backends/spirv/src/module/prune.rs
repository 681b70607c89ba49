//! The two steps that follow operands backwards through the finished code.

use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{Decoration, GlslStd450Op, Op, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Module;

fn uses(instruction: &Instruction) -> impl Iterator<Item = Word> {
    instruction.operands.iter().filter_map(Operand::id_ref_any).chain(instruction.result_type)
}

/// The definitions of `roots` and of all that they use, without going into those that fail `follows`.
fn reach(sections: &dr::Module, mut roots: Vec<Word>, follows: impl Fn(&Instruction) -> bool) -> Vec<&Instruction> {
    let mut definitions: FxHashMap<Word, &Instruction> =
        sections.all_inst_iter().filter_map(|instruction| Some((instruction.result_id?, instruction))).collect();
    let mut reached = Vec::new();
    while let Some(id) = roots.pop() {
        if let Some(definition) = definitions.remove(&id).filter(|definition| follows(definition)) {
            roots.extend(uses(definition));
            reached.push(definition);
        }
    }
    reached
}

fn can_contract(instruction: &Instruction) -> bool {
    match instruction.class.opcode {
        Op::FNegate | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FMod | Op::Dot | Op::OuterProduct => true,
        Op::VectorTimesScalar | Op::MatrixTimesScalar => true,
        Op::VectorTimesMatrix | Op::MatrixTimesVector | Op::MatrixTimesMatrix => true,
        Op::ExtInst => instruction.operands[1] == Operand::LiteralExtInstInteger(GlslStd450Op::Fma as u32),
        _ => false,
    }
}

/// Decorates the arithmetic that `precise` reaches. Wherever it crosses memory, a call or a branch,
/// the tree has another `precise` variable, so following operands is enough.
pub fn forbid_contraction(module: &mut Module) {
    if module.precise.is_empty() {
        return;
    }
    let reached = reach(&module.sections, module.precise.clone(), |found| found.class.opcode != Op::FunctionCall);
    let exact: Vec<Word> = reached.into_iter().filter(|found| can_contract(found)).flat_map(|i| i.result_id).collect();
    exact.into_iter().rev().for_each(|id| module.mark(id, Decoration::NoContraction));
}

/// Drops each result that no effect depends on, with its names and decorations.
pub fn drop_unused(module: &mut Module) {
    let sections = &mut module.sections;
    let mut roots: Vec<Word> = module.kept.iter().copied().collect();
    for instruction in sections.functions.iter().flat_map(dr::Function::all_inst_iter) {
        match instruction.result_id {
            Some(id) if matches!(instruction.class.opcode, Op::Function | Op::FunctionParameter) => roots.push(id),
            Some(_) => {}
            None => roots.extend(uses(instruction)),
        }
    }
    let live: FxHashSet<Word> = reach(sections, roots, |_| true).into_iter().flat_map(|i| i.result_id).collect();
    let is_live = |instruction: &Instruction| {
        let is_about_an_id = matches!(
            instruction.class.opcode,
            Op::Name | Op::MemberName | Op::Decorate | Op::MemberDecorate | Op::TypeForwardPointer
        );
        let subject = if is_about_an_id { instruction.operands[0].id_ref_any() } else { instruction.result_id };
        subject.is_none_or(|id| live.contains(&id))
    };
    let blocks = sections.functions.iter_mut().flat_map(|function| &mut function.blocks);
    let lists = [
        &mut sections.ext_inst_imports,
        &mut sections.debug_names,
        &mut sections.annotations,
        &mut sections.types_global_values,
    ];
    blocks.map(|block| &mut block.instructions).chain(lists).for_each(|list| list.retain(is_live));
    // What a line was for may have gone.
    for block in sections.functions.iter_mut().flat_map(|function| &mut function.blocks) {
        block.instructions.dedup_by(|next, earlier| {
            let is_replaced = [&next, &earlier].iter().all(|own| own.class.opcode == Op::Line);
            if is_replaced {
                std::mem::swap(next, earlier);
            }
            is_replaced
        });
    }
}
