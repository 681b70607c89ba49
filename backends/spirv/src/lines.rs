//! The source's files, and the line that each instruction came from.

use lunargoo_lang::Span;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Op, SourceLanguage, Word};

use crate::Writer;
use crate::module::{ids, literals, statement};

/// Of the text in one instruction, which has at most 65,535 words.
const MAX_TEXT_BYTES: usize = 1 << 17;

#[derive(Default)]
pub struct Lines {
    /// The name of each of the tree's files.
    files: Vec<Word>,
    /// Of the expression that is being written.
    pub current: Span,
    /// The last `OpLine`, with the label of the block at whose end it lapses.
    stated: Option<(Word, u32, u32)>,
}

impl Writer<'_> {
    /// A debugger shows the text. It would give away all that leaving out the names is to hide.
    pub fn describe_sources(&mut self) {
        let version = self.tree.header.version;
        let language = if version.is_es() { SourceLanguage::ESSL } else { SourceLanguage::GLSL };
        let start = vec![Operand::SourceLanguage(language), Operand::LiteralBit32(version.number.into())];
        if self.tree.files.iter().all(|file| file.text.is_empty()) && self.module.keeps_names {
            self.module.sections.debug_string_source.push(statement(Op::Source, start.clone()));
        }
        for file in &self.tree.files {
            let (name, text) = (self.module.string(file.name.replace('\0', " ")), file.text.replace('\0', " "));
            self.lines.files.push(name);
            if !self.module.keeps_names {
                continue;
            }
            let (mut op, mut operands, mut rest) = (Op::Source, [start.clone(), ids([name])].concat(), &text[..]);
            while !rest.is_empty() {
                let end = (0..=rest.len().min(MAX_TEXT_BYTES)).rfind(|&end| rest.is_char_boundary(end)).unwrap_or(0);
                operands.push(Operand::LiteralString(rest[..end].to_owned()));
                self.module.sections.debug_string_source.push(statement(op, std::mem::take(&mut operands)));
                (op, rest) = (Op::SourceContinued, &rest[end..]);
            }
        }
    }

    /// Writes `work` as coming from `span`, if that is known.
    pub fn at<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.lines.current;
        self.lines.current = if span.line > 0 { span } else { outer };
        let result = work(self);
        self.lines.current = outer;
        result
    }

    /// Adds an instruction to the current block, after its line.
    pub fn append(&mut self, instruction: Instruction) {
        let Span { file, line, .. } = self.lines.current;
        // Phis are found by their places in the block, and nothing may come between a merge and its branch.
        let can_have_line =
            !matches!(instruction.class.opcode, Op::Phi | Op::Branch | Op::BranchConditional | Op::Switch);
        if let Some(&name) = self.lines.files.get(file as usize).filter(|_| line > 0 && can_have_line) {
            let stated = Some((self.label(), file, line));
            if std::mem::replace(&mut self.lines.stated, stated) != stated {
                self.body.push(statement(Op::Line, [ids([name]), literals([line, 0])].concat()));
            }
        }
        self.body.push(instruction);
    }
}
