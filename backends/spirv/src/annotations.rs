//! What a compiler of HLSL told the application about each variable: semantics, types and counters.

use lunargoo_lang::Storage;
use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, Op, Word};

use crate::Writer;
use crate::module::statement;
use crate::places::Home;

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
    }

    fn declared(&self, name: &str, storage: Storage) -> Option<Word> {
        let index = self.variables().position(|own| own.storage == storage && own.unique_name() == name)?;
        if let Some(Home::Memory(place)) = &self.globals[index] { Some(place.base) } else { None }
    }
}
