//! Disguises the names that glslang keeps for itself and drivers do not. The bridge takes the disguise off again.
//!
//! ```text
//! float average(vec3 filter);      float lunargooWordaverage(vec3 lunargooWordfilter);
//! ```

use lunargoo_lang::{Op, Since};
use rustc_hash::FxHashMap;

use super::Edits;
use crate::tokens::{Kind, Unit};

/// `bridge/wire.h` has it too. It fills whole words of SPIR-V.
pub const DISGUISE: &str = "lunargooWord";

/// The first versions in which drivers reserve a word. One that ends in `*` stands for all that start so.
const RESERVED: [(Since, &str); 9] = [
    (Since::desktop(110), "dmat*"),
    (Since::both(120, 300), "centroid mat2x* mat3x* mat4x*"),
    (
        Since::both(130, 300),
        "case smooth noperspective common partition active filter uint uvec2 uvec3 uvec4 isampler* usampler* image1D* \
        image2D* image3D imageCube* imageBuffer iimage* uimage* samplerBuffer sampler1DArray* sampler2DArray* \
        samplerCubeShadow",
    ),
    (Since::both(130, 100), "flat superp"),
    (Since::both(140, 300), "layout"),
    (Since::both(400, 300), "patch sample subroutine"),
    (Since::both(400, 310), "precise"),
    (Since::both(420, 300), "coherent restrict readonly writeonly resource atomic_uint"),
    (Since::both(430, 310), "buffer shared"),
];

/// What may stand before a type, and so is not one.
const BEFORE_TYPES: &str = "return else case do const in out inout uniform varying attribute buffer shared flat smooth \
    centroid lowp mediump highp precise invariant readonly writeonly coherent volatile restrict patch sample";

/// Which uses of a name are disguised.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Uses {
    /// Its calls are those of the built-in function.
    AllButCalls,
    All,
}

/// The units of a shader are linked by name, so they share one set.
pub fn to_disguise(units: &[Unit]) -> FxHashMap<&str, Uses> {
    let mut names = FxHashMap::default();
    for unit in units {
        let free = free_words(unit);
        // By word: the answers of `is_only_glslangs` and `is_fixed_function`.
        let mut clashes = vec![None; unit.words.spellings().len()];
        let (mut parentheses, mut braces) = (0_usize, 0_usize);
        for (index, token) in unit.code.iter().enumerate() {
            let text = unit.words.spelling(token.word);
            if token.kind != Kind::Name {
                match text.as_bytes() {
                    b"(" => parentheses += 1,
                    b")" => parentheses = parentheses.saturating_sub(1),
                    b"{" => braces += 1,
                    b"}" => braces = braces.saturating_sub(1),
                    _ => {}
                }
                continue;
            }
            let (is_only_glslangs, is_fixed_function) = *clashes[token.word.index()]
                .get_or_insert_with(|| (is_only_glslangs(unit, &free, text), is_fixed_function(unit, text)));
            let is_called = || unit.text(index + 1) == "(";
            let may_be_global_variable = is_fixed_function && parentheses + braces == 0 && !is_called();
            let is_declared = (is_only_glslangs || may_be_global_variable) && is_declared(unit, index, parentheses);
            let uses = if text.starts_with(DISGUISE) || (is_declared && is_only_glslangs) {
                Uses::All
            } else if (text == "length" && unit.text_before(index) == "." && !is_called()) || is_declared {
                Uses::AllButCalls
            } else {
                continue;
            };
            names.entry(text).and_modify(|known: &mut Uses| *known = uses.max(*known)).or_insert(uses);
        }
    }
    names
}

pub fn disguise(unit: &Unit, names: &FxHashMap<&str, Uses>, edits: &mut Edits) {
    let mut is_in_layout = false;
    for index in (0..unit.code.len()).filter(|_| !names.is_empty()) {
        let (text, is_called) = (unit.text(index), unit.text(index + 1) == "(");
        is_in_layout = (is_in_layout && text != ")") || (text == "layout" && is_called);
        let is_disguised = names.get(text).is_some_and(|&uses| uses == Uses::All || !is_called);
        if is_disguised && !(text == "shared" && is_in_layout) {
            edits.replace(index, format!("{DISGUISE}{text}"));
        }
    }
}

/// Whether the token is the name in a declaration.
fn is_declared(unit: &Unit, index: usize, parentheses: usize) -> bool {
    let (before, after) = (unit.text_before(index), unit.text(index + 1));
    match (before, after) {
        ("struct", _) | ("," | "}" | "]", ";" | "=") => true,
        ("," | "}" | "]", ",") => parentheses == 0,
        (_, ";" | "," | "=" | "(" | ")" | "[") => {
            index > 0 && unit.is_name(index - 1) && !BEFORE_TYPES.split(' ').any(|word| word == before)
        }
        _ => false,
    }
}

/// Those of [`RESERVED`] that the unit's version does not reserve.
fn free_words(unit: &Unit) -> Vec<&'static str> {
    let free = RESERVED.iter().filter(|(since, _)| !unit.version.has(*since));
    free.flat_map(|(_, words)| words.split(' ')).collect()
}

fn is_only_glslangs(unit: &Unit, free: &[&str], name: &str) -> bool {
    let is_it = |word: &&str| {
        word.as_bytes()[0] == name.as_bytes()[0]
            && word.strip_suffix('*').map_or(*word == name, |start| name.starts_with(start))
    };
    if free.iter().any(is_it) {
        return true;
    }
    is_fixed_function(unit, name) && !unit.has(Op::named(name).info().since)
}

/// From ES 3.00 on glslang lets no global hide a built-in function, and it declares those of every extension.
fn is_fixed_function(unit: &Unit, name: &str) -> bool {
    let is_function = |op: Op| op != Op::Unknown && op.is_function();
    unit.version.is_es() && unit.version.number >= 300 && is_function(Op::named(name))
}

/// For glslang's own module. Each instruction that has such a name is made shorter.
pub fn undisguise_spirv(module: &[u32]) -> Vec<u32> {
    const HEADER: usize = 5;
    const OP_NAME: u32 = 5;
    const OP_MEMBER_NAME: u32 = 6;
    let disguise: Vec<u32> = DISGUISE.as_bytes().as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect();
    let (mut plain, mut rest) = (module[..HEADER].to_vec(), &module[HEADER..]);
    while let Some(&first) = rest.first() {
        let (mut instruction, opcode) = (rest[..(first >> 16) as usize].to_vec(), first & 0xFFFF);
        rest = &rest[instruction.len()..];
        let name = if opcode == OP_NAME { 2 } else { 3 };
        if matches!(opcode, OP_NAME | OP_MEMBER_NAME) && instruction[name..].starts_with(&disguise) {
            instruction.drain(name..name + disguise.len());
            instruction[0] = (instruction.len() as u32) << 16 | opcode;
        }
        plain.extend(instruction);
    }
    plain
}
