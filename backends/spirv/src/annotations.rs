//! What a compiler of HLSL told the application about each variable: semantics, types and counters.

use lunargoo_lang::Storage;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Op, Word};
use rustc_hash::FxHashSet;

use crate::Writer;
use crate::module::statement;
use crate::places::Home;

/// An id that a decoration names must be declared before what is decorated. No other global refers to a buffer.
pub fn put_buffers_after_counters(annotations: &[Instruction], globals: &mut [Instruction]) {
    let counted = annotations.iter().filter(|annotation| annotation.class.opcode == Op::DecorateId);
    let buffers: FxHashSet<Word> = counted.map(|annotation| annotation.operands[0].unwrap_id_ref()).collect();
    globals.sort_by_key(|global| global.result_id.is_some_and(|id| buffers.contains(&id)));
}

impl Writer<'_> {
    /// Of the variables that are still there.
    pub fn annotate(&mut self) {
        for annotation in self.source.filter(|_| self.is_vulkan).into_iter().flat_map(|source| &source.annotations) {
            let (op, value) = match annotation.decoration {
                Decoration::CounterBuffer => {
                    (Op::DecorateId, self.declared(&annotation.value, Storage::Buffer).map(Operand::IdRef))
                }
                _ => (Op::DecorateString, Some(Operand::LiteralString(annotation.value.clone()))),
            };
            if let Some((id, value)) = self.declared(&annotation.variable, annotation.storage).zip(value) {
                let operands = vec![Operand::IdRef(id), Operand::Decoration(annotation.decoration), value];
                self.module.sections.annotations.push(statement(op, operands));
            }
        }
        let sections = &mut self.module.sections;
        put_buffers_after_counters(&sections.annotations, &mut sections.types_global_values);
    }

    fn declared(&self, name: &str, storage: Storage) -> Option<Word> {
        let index = self.variables().position(|own| own.storage == storage && own.unique_name() == name)?;
        if let Some(Home::Memory(place)) = &self.globals[index] { Some(place.base) } else { None }
    }
}
