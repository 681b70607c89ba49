//! Where there are buffer blocks, `length()` also works on an array that only its highest index sizes. glslang asks
//! too early for that, so the size is written in.
//!
//! ```text
//! float a[]; n = a.length(); a[4] = 0.0;      float a[5]; n = a.length(); a[4] = 0.0;
//! ```

use lunargoo_lang::feature::BUFFER_BLOCKS;
use rustc_hash::FxHashMap;

use super::Edits;
use crate::tokens::{Unit, Word};

#[derive(Default)]
struct Array {
    /// The closing bracket of its declaration.
    end: Option<usize>,
    highest_index: Option<u32>,
    is_measured: bool,
    /// Its name is also another's, or it has an index that is no literal.
    is_unclear: bool,
}

pub fn size_by_use(unit: &Unit, edits: &mut Edits) {
    if unit.version.is_es() || !unit.has(BUFFER_BLOCKS) || !unit.words.has("length") {
        return;
    }
    let mut arrays: FxHashMap<Word, Array> = FxHashMap::default();
    for index in (2..unit.code.len()).filter(|&index| unit.is_name(index)) {
        let array = arrays.entry(unit.code[index].word).or_default();
        let is_declared = unit.is_name(index - 1) && !matches!(unit.text(index - 1), "return" | "else");
        // With a qualifier, or last in a block, the stage or the buffer may size it.
        let is_plain = matches!(unit.text(index - 2), ";" | "{" | "}") && unit.text(index + 4) != "}";
        match [1, 2, 3].map(|ahead| unit.text(index + ahead)) {
            ["[", "]", ";"] if is_declared && is_plain && array.end.is_none() => array.end = Some(index + 2),
            _ if is_declared || unit.text(index - 1) == "." => array.is_unclear = true,
            ["[", literal, "]"] if !literal.starts_with('0') || literal == "0" => match literal.parse::<u16>() {
                Ok(literal) => array.highest_index = array.highest_index.max(Some(literal.into())),
                Err(_) => array.is_unclear = true,
            },
            [".", "length", _] => array.is_measured = true,
            _ => array.is_unclear = true,
        }
    }
    for array in arrays.values().filter(|array| array.is_measured && !array.is_unclear) {
        if let (Some(end), Some(highest)) = (array.end, array.highest_index) {
            edits.insert(end, (highest + 1).to_string());
        }
    }
}
