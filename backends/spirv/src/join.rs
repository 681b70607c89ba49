//! Makes one module again of those that were written for the entry points of one. What they declare alike is shared.

use std::collections::BTreeSet;

use lunargoo_lang::{Diagnostic, Result, Span};
use rspirv::binary::{Assemble, Consumer, ParseAction, parse_words};
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{AddressingModel, BuiltIn, ExecutionMode, Op, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::annotations::put_buffers_after_counters;

/// The words of a definition, and of its names and decorations, with no id of its own.
type Declaration = Vec<Vec<Word>>;

/// rspirv's own loader has no place for `OpExecutionModeId` and other later instructions.
#[derive(Default)]
struct Sections {
    minor_version: u8,
    capabilities: Vec<Instruction>,
    extensions: Vec<Instruction>,
    ext_inst_imports: Vec<Instruction>,
    memory_model: Vec<Instruction>,
    entry_points: Vec<Instruction>,
    execution_modes: Vec<Instruction>,
    debug_string_source: Vec<Instruction>,
    debug_names: Vec<Instruction>,
    annotations: Vec<Instruction>,
    types_global_values: Vec<Instruction>,
    functions: Vec<Instruction>,
}

impl Sections {
    fn read(words: &[u32]) -> Self {
        let mut sections = Self::default();
        parse_words(words, &mut sections).expect("the back end wrote it");
        sections
    }

    fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        let header = [&self.capabilities, &self.extensions, &self.ext_inst_imports, &self.memory_model];
        let notes = [&self.entry_points, &self.execution_modes, &self.debug_string_source, &self.debug_names];
        header.into_iter().chain(notes).chain([&self.annotations, &self.types_global_values, &self.functions]).flatten()
    }
}

impl Consumer for Sections {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, header: dr::ModuleHeader) -> ParseAction {
        self.minor_version = header.version().1;
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        let section = match instruction.class.opcode {
            op if op == Op::Function || !self.functions.is_empty() => &mut self.functions,
            Op::Capability => &mut self.capabilities,
            Op::Extension => &mut self.extensions,
            Op::ExtInstImport => &mut self.ext_inst_imports,
            Op::MemoryModel => &mut self.memory_model,
            Op::EntryPoint => &mut self.entry_points,
            Op::ExecutionMode | Op::ExecutionModeId => &mut self.execution_modes,
            Op::String | Op::Source | Op::SourceContinued => &mut self.debug_string_source,
            Op::Name | Op::MemberName => &mut self.debug_names,
            Op::Decorate | Op::MemberDecorate | Op::DecorateId | Op::DecorateString => &mut self.annotations,
            _ => &mut self.types_global_values,
        };
        section.push(instruction);
        ParseAction::Continue
    }
}

#[derive(Default)]
struct Joiner {
    whole: Sections,
    last_id: Word,
    /// A module may have several variables that nothing tells apart.
    shared: FxHashMap<Declaration, Vec<Word>>,
}

/// `parts` are this back end's, for one version of SPIR-V and one memory model.
pub fn join(parts: &[&[u32]]) -> Result<Vec<u32>> {
    let (mut joiner, mut sizes) = (Joiner::default(), BTreeSet::new());
    for part in parts.iter().map(|words| Sections::read(words)) {
        let has_groups = part.execution_modes.iter().any(|mode| {
            matches!(mode.operands[1], Operand::ExecutionMode(ExecutionMode::LocalSize | ExecutionMode::LocalSizeId))
        });
        let size = part.annotations.iter().find(|it| it.operands.contains(&Operand::BuiltIn(BuiltIn::WorkgroupSize)));
        let size = size.map(subject);
        let ids = joiner.add(part);
        sizes.extend(has_groups.then(|| size.map(|id| ids[&id])));
    }
    // The built-in overrides the size of every entry point.
    if sizes.len() > 1 {
        let message = "entry points that specialise different work groups need --target vulkan1.3 to share a module";
        return Err(Diagnostic::error(Span::default(), message));
    }
    put_buffers_after_counters(&joiner.whole.annotations, &mut joiner.whole.types_global_values);
    let mut header = dr::ModuleHeader::new(joiner.last_id + 1);
    header.set_version(1, joiner.whole.minor_version);
    let mut words = header.assemble();
    joiner.whole.instructions().for_each(|instruction| instruction.assemble_into(&mut words));
    Ok(words)
}

/// What a name or a decoration is for.
fn subject(annotation: &Instruction) -> Word {
    annotation.operands[0].unwrap_id_ref()
}

fn renumbered(instruction: &Instruction, mut new: impl FnMut(Word) -> Word) -> Instruction {
    let mut copy = instruction.clone();
    let operands = copy.operands.iter_mut().filter_map(Operand::id_ref_any_mut);
    operands.chain(&mut copy.result_type).chain(&mut copy.result_id).for_each(|id| *id = new(*id));
    copy
}

fn add_missing(list: &mut Vec<Instruction>, new: impl IntoIterator<Item = Instruction>) {
    for instruction in new {
        if !list.contains(&instruction) {
            list.push(instruction);
        }
    }
}

impl Joiner {
    fn id(&mut self) -> Word {
        self.last_id += 1;
        self.last_id
    }

    /// Gives the new id of each of the part's.
    fn add(&mut self, part: Sections) -> FxHashMap<Word, Word> {
        let (mut ids, known) = self.share_declarations(&part);
        for id in part.instructions().filter_map(|instruction| instruction.result_id) {
            ids.entry(id).or_insert_with(|| self.id());
        }
        let renumber = |instruction: &Instruction| renumbered(instruction, |id| ids[&id]);
        let is_new = |definition: &&Instruction| definition.result_id.is_none_or(|id| !known.contains(&id));
        let is_of_new = |annotation: &&Instruction| !known.contains(&subject(annotation));
        let whole = &mut self.whole;
        add_missing(&mut whole.capabilities, part.capabilities.iter().cloned());
        add_missing(&mut whole.extensions, part.extensions.iter().cloned());
        let is_physical = |model: &Instruction| {
            model.operands[0] == Operand::AddressingModel(AddressingModel::PhysicalStorageBuffer64)
        };
        if !whole.memory_model.iter().any(is_physical) {
            whole.memory_model.clone_from(&part.memory_model);
        }
        whole.minor_version = whole.minor_version.max(part.minor_version);
        // Every part has the same sources.
        let is_first = whole.entry_points.is_empty();
        let sources = part.debug_string_source.iter().filter(is_new).filter(|it| is_first || it.result_id.is_some());
        whole.debug_string_source.extend(sources.map(renumber));
        whole.ext_inst_imports.extend(part.ext_inst_imports.iter().filter(is_new).map(renumber));
        whole.entry_points.extend(part.entry_points.iter().map(renumber));
        whole.execution_modes.extend(part.execution_modes.iter().map(renumber));
        whole.debug_names.extend(part.debug_names.iter().filter(is_of_new).map(renumber));
        let is_counter = |annotation: &&Instruction| annotation.class.opcode == Op::DecorateId;
        whole.annotations.extend(part.annotations.iter().filter(|it| is_of_new(it) && !is_counter(it)).map(renumber));
        add_missing(&mut whole.annotations, part.annotations.iter().filter(is_counter).map(renumber));
        whole.types_global_values.extend(part.types_global_values.iter().filter(is_new).map(renumber));
        whole.functions.extend(part.functions.iter().map(renumber));
        ids
    }

    /// Numbers what stands outside functions. Also gives those of the part's ids that an earlier part has declared.
    fn share_declarations(&mut self, part: &Sections) -> (FxHashMap<Word, Word>, FxHashSet<Word>) {
        let mut notes: FxHashMap<Word, Vec<&Instruction>> = FxHashMap::default();
        // An entry point may use a buffer and not its counter, so that does not tell buffers apart.
        for note in part.debug_names.iter().chain(&part.annotations).filter(|it| it.class.opcode != Op::DecorateId) {
            notes.entry(subject(note)).or_default().push(note);
        }
        let (mut ids, mut known) = (FxHashMap::default(), FxHashSet::default());
        let mut seen: FxHashMap<Declaration, usize> = FxHashMap::default();
        for definition in part.ext_inst_imports.iter().chain(&part.debug_string_source).chain(&part.types_global_values)
        {
            // A type that leads back to itself is not shared.
            if definition.class.opcode == Op::TypeForwardPointer {
                ids.insert(subject(definition), self.id());
            }
            let Some(own) = definition.result_id.filter(|own| !ids.contains_key(own)) else { continue };
            let all = [definition].into_iter().chain(notes.remove(&own).unwrap_or_default());
            let words = |it: &Instruction| renumbered(it, |id| if id == own { 0 } else { ids[&id] }).assemble();
            let declaration: Declaration = all.map(words).collect();
            let earlier = seen.entry(declaration.clone()).or_default();
            let alike = self.shared.entry(declaration).or_default();
            if *earlier < alike.len() {
                known.insert(own);
            } else {
                self.last_id += 1;
                alike.push(self.last_id);
            }
            ids.insert(own, alike[*earlier]);
            *earlier += 1;
        }
        (ids, known)
    }
}
