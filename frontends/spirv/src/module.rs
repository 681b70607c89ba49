//! A module's instructions, sorted into its sections and indexed by id.
//!
//! Guarantees: no id is defined twice, every function is whole, and types and constants name only earlier ones and
//! are small enough to walk as trees.

use lunargoo_lang::Span;
use rspirv::spirv::{Decoration, Op};
use rustc_hash::FxHashMap;

use crate::File;
use crate::binary::{self, Id, Instruction};
use crate::problem::{Result, ensure, refuse};

/// The specification's own limit on the nesting of structs.
const MAX_DEPTH: u32 = 255;
/// Of a type or constant written out as a tree.
const MAX_NODES: u32 = 1 << 18;

/// An id, or a member of a struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subject(pub Id, pub Option<u32>);

impl From<Id> for Subject {
    fn from(id: Id) -> Self {
        Self(id, None)
    }
}

pub struct Block<'w> {
    pub label: Instruction<'w>,
    /// The last should be its terminator.
    pub instructions: Vec<Instruction<'w>>,
}

pub struct Function<'w> {
    pub start: Instruction<'w>,
    pub parameters: Vec<Instruction<'w>>,
    pub blocks: Vec<Block<'w>>,
}

#[derive(Default)]
pub struct Module<'w> {
    /// All that stands outside functions, in order.
    pub globals: Vec<Instruction<'w>>,
    pub functions: FxHashMap<Id, Function<'w>>,
    /// What spans refer to, by index.
    pub files: Vec<(Id, File)>,
    /// The first instruction that has no place outside a function. A capability that we lack may explain it.
    pub stray: Option<Instruction<'w>>,
    definitions: FxHashMap<Id, Instruction<'w>>,
    names: FxHashMap<Subject, String>,
    /// Each with its first operand, or 0.
    decorations: FxHashMap<Subject, Vec<(Decoration, u32)>>,
    /// The depth of each type and constant, and its nodes.
    extents: FxHashMap<Id, (u32, u32)>,
}

impl<'w> Module<'w> {
    /// `file_index` gives the index that spans use for a file, from its place in [`Self::files`] and its name.
    pub fn parse(words: &'w [u32], file_index: fn(usize, &str) -> u32) -> Result<Self> {
        let (mut module, mut open, mut span) = (Self::default(), None, Span::default());
        let instructions = binary::instructions(words)?;
        module.definitions.reserve(instructions.len());
        for mut instruction in instructions {
            instruction.span = span;
            instruction.blame(|| {
                match instruction.op {
                    Op::Line => {
                        let [file, line, column] = instruction.words()?;
                        let file = module.file(file)?;
                        span = Span { file: file_index(file, &module.files[file].1.name), line, column };
                    }
                    Op::ExtInst if module.is_debug_line(&instruction)? => {
                        let (file, line) = module.debug_line(&instruction)?;
                        span = Span { file: file_index(file, &module.files[file].1.name), line, column: 0 };
                    }
                    Op::NoLine => span = Span::default(),
                    Op::Nop => {}
                    _ => module.add(instruction, &mut open)?,
                }
                Ok(())
            })?;
            if instruction.op == Op::FunctionEnd {
                span = Span::default();
            }
        }
        ensure!(open.is_none(), "the module is truncated: it ends inside a function");
        Ok(module)
    }

    fn add(&mut self, instruction: Instruction<'w>, open: &mut Option<Function<'w>>) -> Result<()> {
        let id = instruction.id;
        ensure!(id == 0 || self.definitions.insert(id, instruction).is_none(), "%{id} is defined twice");
        ensure!(
            !self.is_declaration(id) || (instruction.op == Op::TypePointer && open.is_none()),
            "%{id} was announced as a pointer"
        );
        match (instruction.op, &mut *open) {
            (Op::Function, None) => {
                *open = Some(Function { start: instruction, parameters: Vec::new(), blocks: Vec::new() })
            }
            (Op::FunctionEnd, Some(_)) => self.functions.extend(open.take().map(|whole| (whole.start.id, whole))),
            (Op::FunctionParameter, Some(function)) if function.blocks.is_empty() => {
                function.parameters.push(instruction)
            }
            (Op::Label, Some(function)) => function.blocks.push(Block { label: instruction, instructions: Vec::new() }),
            (Op::ExtInst | Op::ExtInstWithForwardRefsKHR, _) if self.is_debug_information(&instruction)? => {}
            (_, Some(function)) => match function.blocks.last_mut() {
                Some(block) => block.instructions.push(instruction),
                None => refuse!("an instruction stands outside the blocks of its function"),
            },
            (_, None) => {
                self.note(instruction)?;
                self.globals.push(instruction);
            }
        }
        Ok(())
    }

    fn is_debug_information(&self, instruction: &Instruction) -> Result<bool> {
        let set = self.instruction_set(instruction)?;
        Ok(set.contains("DebugInfo") || (set.starts_with("NonSemantic.") && set != "NonSemantic.DebugPrintf"))
    }

    fn is_debug_line(&self, instruction: &Instruction) -> Result<bool> {
        const DEBUG_LINE: u32 = 103;
        Ok(instruction.word(1)? == DEBUG_LINE
            && self.instruction_set(instruction)? == "NonSemantic.Shader.DebugInfo.100")
    }

    /// The place of its file, and its first line.
    fn debug_line(&mut self, instruction: &Instruction) -> Result<(usize, u32)> {
        let source = self.expect(instruction.word(2)?, Op::ExtInst)?;
        let file = self.file(source.word(2)?)?;
        if let Some(&text) = source.operands.get(3).filter(|_| self.files[file].1.text.is_empty()) {
            self.files[file].1.text = self.expect(text, Op::String)?.string(0)?.0;
        }
        Ok((file, self.expect(instruction.word(3)?, Op::Constant)?.word(0)?))
    }

    /// The name of the set that an `OpExtInst` is from.
    pub fn instruction_set(&self, instruction: &Instruction) -> Result<String> {
        Ok(self.expect(instruction.word(0)?, Op::ExtInstImport)?.string(0)?.0)
    }

    fn file(&mut self, id: Id) -> Result<usize> {
        if let Some(known) = self.files.iter().position(|file| file.0 == id) {
            return Ok(known);
        }
        let name = self.expect(id, Op::String)?.string(0)?.0;
        self.files.push((id, File { name, text: String::new() }));
        Ok(self.files.len() - 1)
    }

    fn note(&mut self, instruction: Instruction<'w>) -> Result<()> {
        let subject = |is_member: bool| -> Result<Subject> {
            Ok(Subject(instruction.word(0)?, if is_member { Some(instruction.word(1)?) } else { None }))
        };
        match instruction.op {
            Op::Name => _ = self.names.insert(subject(false)?, instruction.string(1)?.0),
            Op::MemberName => _ = self.names.insert(subject(true)?, instruction.string(2)?.0),
            Op::Decorate | Op::MemberDecorate => {
                let subject = subject(instruction.op == Op::MemberDecorate)?;
                let at = if subject.1.is_some() { 2 } else { 1 };
                let decoration = instruction.choice(at, Decoration::from_u32)?;
                self.decorate(subject, decoration, instruction.word(at + 1).unwrap_or(0));
            }
            Op::GroupDecorate | Op::GroupMemberDecorate => {
                let group = self.decorations(instruction.word(0)?).to_vec();
                for words in instruction.from(1)?.chunks(if instruction.op == Op::GroupDecorate { 1 } else { 2 }) {
                    let subject = Subject(words[0], words.get(1).copied());
                    group.iter().for_each(|&(decoration, value)| self.decorate(subject, decoration, value));
                }
            }
            Op::Source if instruction.operands.len() > 3 => {
                let file = self.file(instruction.word(2)?)?;
                self.files[file].1.text = instruction.string(3)?.0;
            }
            Op::SourceContinued => {
                let more = instruction.string(0)?.0;
                self.files.last_mut().into_iter().for_each(|(_, file)| file.text.push_str(&more));
            }
            Op::Capability | Op::Extension | Op::ExtInstImport | Op::MemoryModel | Op::EntryPoint => {}
            Op::TypeForwardPointer => {
                let id = instruction.word(0)?;
                ensure!(!self.definitions.contains_key(&id), "%{id} is announced after it is defined");
                self.extents.insert(id, (0, 1));
            }
            Op::ExecutionMode | Op::ExecutionModeId | Op::Variable => {}
            Op::String | Op::Source | Op::SourceExtension | Op::ModuleProcessed => {}
            Op::DecorateId | Op::DecorateString => _ = instruction.choice(1, Decoration::from_u32)?,
            Op::MemberDecorateString => _ = instruction.choice(2, Decoration::from_u32)?,
            Op::DecorationGroup => {}
            _ => self.measure(instruction)?,
        }
        Ok(())
    }

    fn decorate(&mut self, subject: Subject, decoration: Decoration, value: u32) {
        let all = self.decorations.entry(subject).or_default();
        if all.iter().all(|known| known.0 != decoration) {
            all.push((decoration, value));
        }
    }

    fn measure(&mut self, instruction: Instruction<'w>) -> Result<()> {
        let name = format!("{:?}", instruction.op);
        let is_declaration = ["Type", "Constant", "SpecConstant", "Undef"].iter().any(|start| name.starts_with(start));
        if !is_declaration {
            self.stray.get_or_insert(instruction);
            return Ok(());
        }
        let operands = instruction.operands;
        let parts = match instruction.op {
            Op::TypeVector | Op::TypeMatrix | Op::TypeImage | Op::TypeSampledImage => {
                &operands[..operands.len().min(1)]
            }
            Op::TypeArray | Op::TypeRuntimeArray | Op::TypeStruct | Op::TypeFunction => operands,
            Op::ConstantComposite | Op::SpecConstantComposite | Op::TypeCooperativeMatrixKHR => operands,
            Op::SpecConstantOp => {
                let operands = instruction.from(1)?;
                let ids = match instruction.choice(0, Op::from_u32)? {
                    Op::CompositeExtract => 1,
                    Op::CompositeInsert | Op::VectorShuffle => 2,
                    _ => operands.len(),
                };
                &operands[..ids.min(operands.len())]
            }
            // A pointer may lead back to the struct that holds it.
            _ => &[],
        };
        let (mut depth, mut nodes) = (0, 1_u32);
        for part in parts.iter().chain([&instruction.ty].into_iter().filter(|&&ty| ty != 0)) {
            let Some(extent) = self.extents.get(part) else {
                refuse!("%{part} is no type or constant that is declared before it is used")
            };
            (depth, nodes) = (depth.max(extent.0 + 1), nodes.saturating_add(extent.1));
        }
        ensure!(depth <= MAX_DEPTH, "types or constants are nested more than {MAX_DEPTH} deep");
        ensure!(nodes <= MAX_NODES, "a type or constant has more than {MAX_NODES} parts");
        self.extents.insert(instruction.id, (depth, nodes));
        Ok(())
    }

    /// Those outside functions.
    pub fn all(&self, op: Op) -> impl Iterator<Item = &Instruction<'w>> {
        self.globals.iter().filter(move |instruction| instruction.op == op)
    }

    pub fn definition(&self, id: Id) -> Result<Instruction<'w>> {
        let Some(&found) = self.definitions.get(&id) else { refuse!("%{id} is not defined") };
        Ok(found)
    }

    /// The definition of a type or constant.
    pub fn declaration(&self, id: Id) -> Result<Instruction<'w>> {
        let found = self.definition(id)?;
        ensure!(self.is_declaration(id), "%{id} is an Op{:?}, where a type or constant is needed", found.op);
        Ok(found)
    }

    pub fn is_declaration(&self, id: Id) -> bool {
        self.extents.contains_key(&id)
    }

    pub fn expect(&self, id: Id, op: Op) -> Result<Instruction<'w>> {
        let found = self.definition(id)?;
        ensure!(found.op == op, "%{id} is an Op{:?}, where an Op{op:?} is needed", found.op);
        Ok(found)
    }

    /// The id of the type of a value.
    pub fn type_id(&self, value: Id) -> Result<Id> {
        Ok(self.definition(value)?.ty)
    }

    pub fn name(&self, subject: impl Into<Subject>) -> Option<&str> {
        self.names.get(&subject.into()).map(String::as_str)
    }

    pub fn decorations(&self, subject: impl Into<Subject>) -> &[(Decoration, u32)] {
        self.decorations.get(&subject.into()).map_or(&[], Vec::as_slice)
    }

    pub fn decoration(&self, subject: impl Into<Subject>, wanted: Decoration) -> Option<u32> {
        self.decorations(subject).iter().find(|found| found.0 == wanted).map(|found| found.1)
    }

    pub fn has(&self, subject: impl Into<Subject>, wanted: Decoration) -> bool {
        self.decoration(subject, wanted).is_some()
    }

    /// The values that a decoration has anywhere, in no particular order.
    pub fn values_of(&self, wanted: Decoration) -> impl Iterator<Item = u32> {
        self.decorations.values().flatten().filter(move |found| found.0 == wanted).map(|found| found.1)
    }
}
