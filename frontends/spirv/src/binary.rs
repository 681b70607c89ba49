//! Bytes to words, and words to instructions.
//!
//! rspirv's loader keeps no word offsets, which are all that an error can point at, so only its grammar is used.

use std::sync::LazyLock;

use lunargoo_lang::Span;
use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use rspirv::spirv::{MAGIC_NUMBER, Op};
use rustc_hash::FxHashMap;

use crate::problem::{Problem, Result, ensure, refuse};

pub type Id = u32;

const HEADER_WORDS: usize = 5;
const LAST_MINOR_VERSION: u32 = 6;

#[derive(Clone, Copy, Debug)]
pub struct Instruction<'w> {
    pub op: Op,
    /// The type of the result and its id, each 0 if there is none.
    pub ty: Id,
    pub id: Id,
    /// The words after those.
    pub operands: &'w [u32],
    pub offset: usize,
    /// From the `OpLine` before it.
    pub span: Span,
}

impl<'w> Instruction<'w> {
    pub fn word(&self, index: usize) -> Result<u32> {
        self.operands.get(index).copied().ok_or_else(too_short)
    }

    pub fn words<const N: usize>(&self) -> Result<[u32; N]> {
        self.operands.first_chunk().copied().ok_or_else(too_short)
    }

    pub fn from(&self, index: usize) -> Result<&'w [u32]> {
        self.operands.get(index..).ok_or_else(too_short)
    }

    /// The string that starts at operand `index`, and the operands after it.
    pub fn string(&self, index: usize) -> Result<(String, &'w [u32])> {
        let words = self.from(index)?;
        let Some(last) = words.iter().position(|word| word.to_le_bytes().contains(&0)) else {
            refuse!("a string has no end")
        };
        let mut bytes = Vec::from_iter(words[..=last].iter().map(|word| word.to_le_bytes())).into_flattened();
        bytes.truncate(bytes.iter().take_while(|&&byte| byte != 0).count());
        let text = String::from_utf8(bytes).unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into_owned());
        Ok((text, &words[last + 1..]))
    }

    /// An operand that is one of an enumeration's values.
    pub fn choice<T>(&self, index: usize, from_word: fn(u32) -> Option<T>) -> Result<T> {
        let word = self.word(index)?;
        let Some(choice) = from_word(word) else {
            refuse!("there is no {} {word}", std::any::type_name::<T>().rsplit("::").next().unwrap_or_default())
        };
        Ok(choice)
    }

    /// Does `work`, and names this instruction in any error.
    pub fn blame<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        work().map_err(|problem| problem.at(self.op, self.offset, self.span))
    }
}

fn too_short() -> Problem {
    Problem::new("an operand is missing".into())
}

pub fn is_module(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) || bytes.starts_with(&MAGIC_NUMBER.to_be_bytes())
}

/// In either byte order.
pub fn words(bytes: &[u8]) -> Result<Vec<u32>> {
    ensure!(is_module(bytes), "this is no SPIR-V module: it does not start with the magic number");
    let (words, rest) = bytes.as_chunks();
    ensure!(rest.is_empty(), "the module is truncated: {} bytes are no whole number of words", bytes.len());
    let is_little_endian = bytes.starts_with(&MAGIC_NUMBER.to_le_bytes());
    Ok(words.iter().copied().map(if is_little_endian { u32::from_le_bytes } else { u32::from_be_bytes }).collect())
}

/// For each opcode, whether it has a result type, and whether a result.
static FORMS: LazyLock<FxHashMap<u32, (Op, bool, bool)>> = LazyLock::new(|| {
    let form = |row: &rspirv::grammar::Instruction| {
        let has = |kind: OperandKind| row.operands.iter().any(|operand| operand.kind == kind);
        (row.opcode as u32, (row.opcode, has(OperandKind::IdResultType), has(OperandKind::IdResult)))
    };
    INSTRUCTION_TABLE.iter().map(form).collect()
});

pub fn instructions(words: &[u32]) -> Result<Vec<Instruction<'_>>> {
    let Some(&[_, version, _, bound, _]) = words.first_chunk::<HEADER_WORDS>() else {
        refuse!("the module is truncated: it ends inside its header")
    };
    let (major, minor) = (version >> 16, version >> 8 & 0xFF);
    ensure!(
        major == 1 && minor <= LAST_MINOR_VERSION,
        "the module is SPIR-V {major}.{minor}, and only 1.0 to 1.{LAST_MINOR_VERSION} are supported"
    );
    let (mut found, mut offset) = (Vec::new(), HEADER_WORDS);
    while let Some(&first) = words.get(offset) {
        let (length, opcode) = ((first >> 16) as usize, first & 0xFFFF);
        let Some(&(op, has_type, has_id)) = FORMS.get(&opcode) else {
            refuse!("the opcode {opcode} at word {offset} is unknown")
        };
        let mut instruction = Instruction { op, ty: 0, id: 0, operands: &[], offset, span: Span::default() };
        (instruction.ty, instruction.id, instruction.operands) = instruction.blame(|| {
            let start = 1 + usize::from(has_type) + usize::from(has_id);
            ensure!(length >= start, "the module is damaged: an instruction is {length} words long");
            let Some(own) = words.get(offset..offset + length) else {
                refuse!("the module is truncated: it ends inside an instruction")
            };
            let id = if has_id { own[start - 1] } else { 0 };
            ensure!(!has_id || (1..bound).contains(&id), "the id %{id} is outside the module's bound of {bound}");
            Ok((if has_type { own[1] } else { 0 }, id, &own[start..]))
        })?;
        found.push(instruction);
        offset += length;
    }
    Ok(found)
}
