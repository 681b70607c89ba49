//! The module as it grows: its ids, shared types and constants, names and decorations.

mod capabilities;
mod prune;

use std::collections::BTreeSet;

use lunargoo_lang::{Diagnostic, Result, Span};
use rspirv::binary::Assemble;
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{AddressingModel, Capability, Decoration, MemoryModel, Op, Word};
use rustc_hash::{FxHashMap, FxHashSet};

/// An instruction's length has 16 bits.
const MAX_WORDS: usize = 0xFFFF;

/// Stands for an instruction that the grammar may lack. Its last operand is the true opcode.
pub const NUMBERED: Op = Op::Nop;

/// An instruction without its result.
pub type Key = (Op, Option<Word>, Vec<Operand>);

pub fn ids(ids: impl IntoIterator<Item = Word>) -> Vec<Operand> {
    ids.into_iter().map(Operand::IdRef).collect()
}

pub fn literals(numbers: impl IntoIterator<Item = u32>) -> Vec<Operand> {
    numbers.into_iter().map(Operand::LiteralBit32).collect()
}

/// One with no result.
pub fn statement(op: Op, operands: Vec<Operand>) -> Instruction {
    Instruction::new(op, None, None, operands)
}

/// What a name or a decoration is for.
#[derive(Clone, Copy)]
pub enum Subject {
    Whole(Word),
    Member(Word, u32),
}

impl Subject {
    fn annotated(self, [whole, member]: [Op; 2], rest: impl IntoIterator<Item = Operand>) -> Instruction {
        let (op, mut operands) = match self {
            Self::Whole(id) => (whole, ids([id])),
            Self::Member(id, index) => (member, vec![Operand::IdRef(id), Operand::LiteralBit32(index)]),
        };
        operands.extend(rest);
        statement(op, operands)
    }
}

#[derive(Default)]
pub struct Module {
    pub sections: dr::Module,
    pub keeps_names: bool,
    last_id: Word,
    shared: FxHashMap<Key, Word>,
    named: FxHashSet<Word>,
    /// Those that the grammar cannot tell from the instructions.
    capabilities: Vec<Capability>,
    /// Those that the grammar lacks.
    unknown_capabilities: Vec<u32>,
    /// Those that the shader names.
    pub extensions: Vec<String>,
    /// The results that stay even if nothing uses them.
    pub kept: FxHashSet<Word>,
    /// The values that are assigned to `precise` variables.
    pub precise: Vec<Word>,
    pub non_uniform: FxHashSet<Word>,
    /// For each constant, whether it depends on specialisation.
    pub constants: FxHashMap<Word, bool>,
    /// What each composite was built from, where that is one id for each part.
    pub parts: FxHashMap<Word, Vec<Word>>,
}

impl Module {
    pub fn new(keeps_names: bool) -> Self {
        Self { keeps_names, ..Self::default() }
    }

    pub fn id(&mut self) -> Word {
        self.last_id += 1;
        self.last_id
    }

    /// A new type, constant or variable.
    pub fn define(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let id = self.id();
        self.sections.types_global_values.push(Instruction::new(op, ty, Some(id), operands));
        id
    }

    /// As `define`, unless there is an equal one.
    pub fn share(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let key = (op, ty, operands);
        if let Some(&known) = self.shared.get(&key) {
            return known;
        }
        let id = self.define(op, ty, key.2.clone());
        self.shared.insert(key, id);
        id
    }

    pub fn import(&mut self, set: &str) -> Word {
        let operands = vec![Operand::LiteralString(set.to_owned())];
        let known = self.sections.ext_inst_imports.iter().find(|import| import.operands == operands);
        known.and_then(|import| import.result_id).unwrap_or_else(|| {
            let id = self.id();
            self.sections.ext_inst_imports.push(Instruction::new(Op::ExtInstImport, None, Some(id), operands));
            id
        })
    }

    pub fn string(&mut self, text: String) -> Word {
        let id = self.id();
        let string = Instruction::new(Op::String, None, Some(id), vec![Operand::LiteralString(text)]);
        self.sections.debug_string_source.push(string);
        id
    }

    /// An id keeps the first name that it is given.
    pub fn name(&mut self, subject: Subject, name: &str) {
        if self.keeps_names && !matches!(subject, Subject::Whole(id) if !self.named.insert(id)) {
            let name = Operand::LiteralString(name.to_owned());
            self.sections.debug_names.push(subject.annotated([Op::Name, Op::MemberName], [name]));
        }
    }

    pub fn decorate(&mut self, subject: Subject, decoration: Decoration, operand: Option<Operand>) {
        let operands = [Operand::Decoration(decoration)].into_iter().chain(operand);
        self.sections.annotations.push(subject.annotated([Op::Decorate, Op::MemberDecorate], operands));
    }

    pub fn decorate_by_number(&mut self, subject: Subject, number: u32, operand: Option<u32>) {
        let operands = literals(std::iter::once(number).chain(operand));
        self.sections.annotations.push(subject.annotated([Op::Decorate, Op::MemberDecorate], operands));
    }

    pub fn mark(&mut self, id: Word, decoration: Decoration) {
        self.decorate(Subject::Whole(id), decoration, None);
    }

    pub fn number(&mut self, subject: Subject, decoration: Decoration, number: u32) {
        self.decorate(subject, decoration, Some(Operand::LiteralBit32(number)));
    }

    pub fn mark_non_uniform(&mut self, id: Word) {
        if self.non_uniform.insert(id) {
            self.mark(id, Decoration::NonUniform);
        }
    }

    pub fn require(&mut self, capability: Capability) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
        }
    }

    pub fn require_by_number(&mut self, number: u32) {
        match Capability::from_u32(number) {
            Some(known) => self.require(known),
            None => self.unknown_capabilities.push(number),
        }
    }

    /// `check` may refuse the capabilities that it turns out to need.
    pub fn assemble(
        mut self,
        minor_version: u8,
        check: impl FnOnce(&BTreeSet<Capability>) -> Result<()>,
    ) -> Result<Vec<Word>> {
        prune::forbid_contraction(&mut self);
        prune::drop_unused(&mut self);
        let (mut sections, bound) = (self.sections, self.last_id + 1);
        let declared = capabilities::declare(&mut sections, self.capabilities, &self.extensions, minor_version);
        let unknown = self.unknown_capabilities.into_iter().map(|number| statement(Op::Capability, literals([number])));
        sections.capabilities.extend(unknown);
        check(&declared)?;
        let has_addresses = declared.contains(&Capability::PhysicalStorageBufferAddresses);
        let addressing =
            if has_addresses { AddressingModel::PhysicalStorageBuffer64 } else { AddressingModel::Logical };
        let memory =
            if declared.contains(&Capability::VulkanMemoryModel) { MemoryModel::Vulkan } else { MemoryModel::GLSL450 };
        let models = vec![Operand::AddressingModel(addressing), Operand::MemoryModel(memory)];
        sections.memory_model = Some(statement(Op::MemoryModel, models));

        // OpenGL takes SPIR-V 1.0, and 1.3 only with the extension that brings subgroups.
        let mut header = dr::ModuleHeader::new(bound);
        header.set_version(1, minor_version.max(if declared.contains(&Capability::GroupNonUniform) { 3 } else { 0 }));
        let mut words = header.assemble();
        for instruction in sections.all_inst_iter() {
            let start = words.len();
            instruction.assemble_into(&mut words);
            if let Some(opcode) = words.pop_if(|_| instruction.class.opcode == NUMBERED) {
                words[start] = ((words.len() - start) as u32) << 16 | opcode;
            }
            let length = words.len() - start;
            if length > MAX_WORDS {
                let name = instruction.class.opname;
                let message = format!("an `Op{name}` of {length} words is past SPIR-V's limit of {MAX_WORDS}");
                return Err(Diagnostic::error(Span::default(), message).at_token("main"));
            }
        }
        Ok(words)
    }
}
