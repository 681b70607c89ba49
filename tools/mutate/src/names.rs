//! How steps refer to the code. Logs store these names, so they are made of what the source says, and of as little
//! as possible of how it was lowered.
//!
//! | Name | Is |
//! | --- | --- |
//! | `main:12:add` | the first addition on line 12, in `main`; operations have their names from the table |
//! | `main:12:add:2` | the second, in the order of evaluation |
//! | `main:12:colour=` | an assignment to `colour`, or to a part of it; `return x` assigns to `result` |
//! | `main:12:shade()` | a call of the shader's own function |
//! | `main:12:choice` | the test of an `if`, a loop, a `switch`, `?:`, `&&` or `\|\|` |
//! | `main:end` | where the function returns |
//! | `m7.test` | something that step `m7` made |
//! | `m7/main:12:add` | the copy that step `m7` made |
//!
//! Blocks, reads, conversions, swizzles, marks of precision and temporaries have no names.

use std::fmt;

use lunargoo_gla::{Opcode, Shader, Value, source_name};
use lunargoo_lang::{Effects, Op};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Name(String);

impl Name {
    pub fn made_by(fresh: &str, role: &str) -> Self {
        Self(format!("{fresh}.{role}"))
    }

    pub fn copied_by(&self, fresh: &str) -> Self {
        Self(format!("{fresh}/{self}"))
    }

    pub fn names(&self) -> Vec<&Self> {
        vec![self]
    }

    /// What it is a copy of, or else itself.
    pub fn original(&self) -> Self {
        Self(self.0.rsplit('/').next().unwrap_or_default().to_owned())
    }

    fn is_made_by_a_step(&self) -> bool {
        self.0.split_once(['.', '/']).is_some_and(|(maker, _)| is_fresh(maker))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// `m` and a number. It also starts the identifiers that a step adds to the shader.
pub fn is_fresh(text: &str) -> bool {
    text.strip_prefix('m')
        .is_some_and(|digits| (1..10).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

/// A place between two instructions.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Point {
    /// Before it, and before the reads and swizzles that lead up to it.
    Before(Name),
    /// After a choice is where its sides meet again.
    After(Name),
}

impl Point {
    pub fn names(&self) -> Vec<&Name> {
        vec![self.name()]
    }

    pub fn name(&self) -> &Name {
        let (Self::Before(name) | Self::After(name)) = self;
        name
    }
}

#[derive(Default)]
pub struct Names<'c> {
    /// In the order in which they were given.
    all: Vec<Name>,
    /// `None` once a step has removed the thing.
    values: FxHashMap<Name, Option<Value<'c>>>,
    names: FxHashMap<Value<'c>, Name>,
}

impl<'c> Names<'c> {
    pub fn of_source(shader: &'c Shader) -> Self {
        let (mut names, mut seen) = (Self::default(), FxHashMap::<String, u32>::default());
        let reached = shader.functions_in_call_order();
        for function in shader.functions().into_iter().filter(|function| reached.contains(function)) {
            let within = function_name(shader, function);
            // The entry holds only variables and their first values.
            for instruction in function.blocks().skip(1).flat_map(|block| block.instructions()) {
                let text = match describe(shader, instruction) {
                    Some(what) => format!("{within}:{}:{what}", instruction.span().line),
                    None if instruction.is(Opcode::Return) => format!("{within}:end"),
                    None => continue,
                };
                let count = *seen.entry(text.clone()).and_modify(|count| *count += 1).or_insert(1);
                names.give(Name(if count == 1 { text } else { format!("{text}:{count}") }), instruction);
            }
        }
        names
    }

    pub fn give(&mut self, name: Name, value: Value<'c>) {
        self.all.push(name.clone());
        self.values.insert(name.clone(), Some(value));
        self.names.insert(value, name);
    }

    /// To be called before `old` is erased.
    pub fn pass_on(&mut self, old: Value<'c>, new: Option<Value<'c>>) {
        if let Some(name) = self.names.remove(&old) {
            self.values.insert(name.clone(), new);
            self.names.extend(new.map(|new| (new, name)));
        }
    }

    pub fn all(&self) -> &[Name] {
        &self.all
    }

    pub fn value(&self, name: &Name) -> Option<Value<'c>> {
        *self.values.get(name)?
    }

    pub fn instruction(&self, name: &Name) -> Option<Value<'c>> {
        self.value(name).filter(|value| value.is_instruction())
    }

    pub fn of(&self, value: Value<'c>) -> Option<&Name> {
        self.names.get(&value)
    }

    /// Whether the source has it, or a step may make it.
    pub fn could_have(&self, name: &Name) -> bool {
        name.is_made_by_a_step() || self.values.contains_key(name)
    }
}

fn function_name(shader: &Shader, function: Value) -> String {
    shader.signature(function).map_or_else(|| function.name(), |signature| signature.name.clone())
}

fn describe(shader: &Shader, instruction: Value) -> Option<String> {
    if let Some(function) = shader.called_function(instruction) {
        return Some(format!("{}()", function_name(shader, function)));
    }
    let assigned = match shader.access(instruction) {
        Some(access) if access.is_store() => match access.variable.block() {
            Some(block) => Some(block.name().to_owned()),
            None => Some(access.variable.name.clone()),
        },
        _ => instruction.is(Opcode::Store).then(|| source_name(instruction.operand(1))).flatten(),
    };
    if let Some(variable) = assigned {
        return (!variable.is_empty()).then(|| format!("{variable}="));
    }
    match shader.op(instruction) {
        Some(Op::Select) => Some("choice".into()),
        Some(Op::Load | Op::Store | Op::Index | Op::At | Op::Precise | Op::Convert) => None,
        Some(op) if op.info().effects == Effects::Marker || matches!(op.info().name, "nonuniformEXT" | "combine") => {
            None
        }
        // A later release may have a row for it.
        Some(Op::Unknown) => Some(shader.callee(instruction)?.name.to_string()),
        Some(op) => Some(op.info().name.into()),
        None => (instruction.next().is_none() && instruction.block().successors().len() > 1).then(|| "choice".into()),
    }
}
