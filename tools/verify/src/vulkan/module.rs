//! One entry point of a SPIR-V module, and the questions that the harness asks of it.

use std::collections::{HashMap, HashSet};

use lunargoo_gl::Numeric;
use lunargoo_lang::decorations::STAGES;
use lunargoo_lang::{Scalar, Stage};
use rspirv::binary::Assemble;
use rspirv::dr::{self, Instruction, Operand};
use spirv::{BuiltIn, Capability, Decoration, Dim, ExecutionMode, ExecutionModel, ImageFormat, Op, StorageClass, Word};

use super::{Trouble, glslang, unfit};
use crate::Code;

/// An id, or a member of a struct.
pub type Target = (Word, Option<u32>);

#[derive(Clone)]
pub struct Module {
    pub code: dr::Module,
    pub stage: Stage,
    /// The place of its entry point among those of `code`.
    pub entry: usize,
    /// The values that `--set` gives to specialisation constants, by their ids in the module.
    pub set: HashMap<Word, f64>,
    /// The places of the types, constants and variables.
    globals: HashMap<Word, usize>,
    /// Each with its first operand, where that is a number or a built-in.
    decorations: HashMap<Target, Vec<(Decoration, u32)>>,
    names: HashMap<Target, String>,
    /// All that the entry point's functions mention, themselves included.
    used: HashSet<Word>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Numeric(Numeric),
    /// Its length is 0 if it has none, and `None` if it cannot be worked out.
    Array(Word, Option<usize>),
    Struct(Vec<Word>),
    Pointer(StorageClass, Word),
    Image(Image),
    Combined(Image),
    Sampler,
    Scene,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Image {
    pub scalar: Scalar,
    pub dim: Dim,
    pub is_arrayed: bool,
    pub is_multisampled: bool,
    pub is_storage: bool,
    pub format: ImageFormat,
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub id: Word,
    pub class: StorageClass,
    /// Of what it points to.
    pub ty: Word,
}

pub fn model_of(stage: Stage) -> ExecutionModel {
    STAGES.iter().find(|row| row.0 == stage).expect("every stage has one").1
}

/// The operand at `index`, if it is an id or a number, and else 0, which is no id.
pub fn word(instruction: &Instruction, index: usize) -> u32 {
    match instruction.operands.get(index) {
        Some(&(Operand::LiteralBit32(number) | Operand::LiteralExtInstInteger(number))) => number,
        Some(&Operand::BuiltIn(built_in)) => built_in as u32,
        other => other.and_then(Operand::id_ref_any).unwrap_or(0),
    }
}

pub fn ids(instruction: &Instruction) -> impl Iterator<Item = Word> {
    instruction.operands.iter().filter_map(Operand::id_ref_any)
}

pub fn is_chain(instruction: &Instruction) -> bool {
    matches!(instruction.class.opcode, Op::AccessChain | Op::InBoundsAccessChain)
}

/// What an annotation is on, and which it is.
pub fn annotation(instruction: &Instruction) -> Option<(Target, Decoration, u32)> {
    let at = instruction.operands.iter().position(|operand| matches!(operand, Operand::Decoration(_)))?;
    let target = (word(instruction, 0), (at == 2).then(|| word(instruction, 1)));
    Some((target, instruction.operands[at].unwrap_decoration(), word(instruction, at + 1)))
}

fn text(instruction: &Instruction) -> &str {
    let string = instruction.operands.iter().find(|operand| matches!(operand, Operand::LiteralString(_)));
    string.map_or("", Operand::unwrap_literal_string)
}

impl Module {
    pub fn read(code: &Code) -> Result<Self, Trouble> {
        match code {
            Code::Glsl(units) => {
                Self::of_glsl(code.stage().inner(), &Vec::from_iter(units.iter().map(|unit| &*unit.text)))
            }
            Code::Spirv { words, entry, .. } => Self::of_words(code.stage().inner(), words, entry.as_deref()),
        }
    }

    pub fn of_glsl(stage: Stage, units: &[&str]) -> Result<Self, Trouble> {
        Self::of_words(stage, &glslang::compile(stage, units)?, None)
    }

    /// `name` chooses among several entry points of the stage.
    fn of_words(stage: Stage, words: &[u32], name: Option<&str>) -> Result<Self, Trouble> {
        let code = dr::load_words(words).or_else(|cause| unfit(format!("the module cannot be read: {cause}")))?;
        let model = Operand::ExecutionModel(model_of(stage));
        let own = code.entry_points.iter().enumerate().filter(|(_, entry)| entry.operands[0] == model);
        match own.min_by_key(|(_, entry)| Some(text(entry)) != name) {
            Some((entry, _)) => Ok(Self::of(code, stage, entry)),
            None => Err(Trouble::Refused(format!("it has no entry point for the stage {:?}", model_of(stage)))),
        }
    }

    pub fn of(code: dr::Module, stage: Stage, entry: usize) -> Self {
        let globals = code.types_global_values.iter().enumerate();
        let globals = globals.filter_map(|(index, instruction)| Some((instruction.result_id?, index))).collect();
        let mut decorations = HashMap::<_, Vec<_>>::new();
        for (target, decoration, value) in code.annotations.iter().filter_map(annotation) {
            decorations.entry(target).or_default().push((decoration, value));
        }
        let name = |it: &Instruction| {
            ((word(it, 0), (it.class.opcode == Op::MemberName).then(|| word(it, 1))), text(it).to_owned())
        };
        let names = code.debug_names.iter().map(name).collect();
        let functions: HashMap<_, _> = code.functions.iter().map(|function| (function.def_id(), function)).collect();
        let (mut used, mut open) = (HashSet::new(), vec![word(&code.entry_points[entry], 1)]);
        while let Some(id) = open.pop() {
            if let Some(function) = used.insert(id).then(|| functions.get(&Some(id))).flatten() {
                open.extend(function.all_inst_iter().flat_map(ids));
            }
        }
        Self { code, stage, entry, set: HashMap::new(), globals, decorations, names, used }
    }

    pub fn shader(&self) -> lunargoo_vulkan::Shader {
        let (model, entry) = (model_of(self.stage), self.entry_name().to_owned());
        lunargoo_vulkan::Shader { model, words: self.code.assemble(), entry }
    }

    pub fn entry_name(&self) -> &str {
        text(&self.code.entry_points[self.entry])
    }

    pub fn main(&self) -> Word {
        word(&self.code.entry_points[self.entry], 1)
    }

    pub fn is_used(&self, id: Word) -> bool {
        self.used.contains(&id)
    }

    /// Those of the functions that the entry point reaches.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        let reached =
            self.code.functions.iter().filter(|function| function.def_id().is_some_and(|id| self.is_used(id)));
        reached.flat_map(dr::Function::all_inst_iter)
    }

    pub fn has_op(&self, ops: &[Op]) -> bool {
        self.instructions().any(|instruction| ops.contains(&instruction.class.opcode))
    }

    pub fn has_capability(&self, capability: Capability) -> bool {
        self.code.capabilities.iter().any(|own| own.operands[0] == Operand::Capability(capability))
    }

    pub fn has_decoration(&self, decoration: Decoration) -> bool {
        self.decorations.values().flatten().any(|own| own.0 == decoration)
    }

    /// Each with its operands, of which an id gives its value.
    pub fn modes(&self) -> impl Iterator<Item = (ExecutionMode, Vec<u32>)> {
        self.code.execution_modes.iter().filter(|mode| word(mode, 0) == self.main()).map(|mode| {
            let value = |at| match mode.class.opcode {
                Op::ExecutionModeId => self.integer(word(mode, at)).unwrap_or(0) as u32,
                _ => word(mode, at),
            };
            (mode.operands[1].unwrap_execution_mode(), (2..mode.operands.len()).map(value).collect())
        })
    }

    /// Its first operand, or 0.
    pub fn mode(&self, mode: ExecutionMode) -> Option<u32> {
        self.modes().find(|own| own.0 == mode).map(|own| own.1.first().copied().unwrap_or(0))
    }

    pub fn global(&self, id: Word) -> Option<&Instruction> {
        self.globals.get(&id).map(|&index| &self.code.types_global_values[index])
    }

    /// Its first operand, or 0.
    pub fn decoration(&self, target: Target, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&target)?.iter().find(|own| own.0 == decoration).map(|own| own.1)
    }

    pub fn built_in(&self, target: Target) -> Option<BuiltIn> {
        self.decoration(target, Decoration::BuiltIn).and_then(BuiltIn::from_u32)
    }

    pub fn uses_built_in(&self, built_in: BuiltIn) -> bool {
        self.variables()
            .any(|variable| self.is_used(variable.id) && self.built_in((variable.id, None)) == Some(built_in))
    }

    pub fn name(&self, target: Target) -> Option<&str> {
        self.names.get(&target).map(String::as_str).filter(|name| !name.is_empty())
    }

    /// Whether it is known to have no name, as a block with no instance name is.
    pub fn is_anonymous(&self, id: Word) -> bool {
        self.names.get(&(id, None)).is_some_and(String::is_empty)
    }

    pub fn member_name(&self, ty: Word, member: u32) -> String {
        self.name((ty, Some(member))).map_or_else(|| format!("member{member}"), str::to_owned)
    }

    /// The global ones, without the inputs and outputs of other entry points.
    pub fn variables(&self) -> impl Iterator<Item = Variable> {
        let listed: HashSet<Word> = ids(&self.code.entry_points[self.entry]).collect();
        let all = self.code.types_global_values.iter().filter(|global| global.class.opcode == Op::Variable);
        all.filter_map(move |global| {
            let (id, Type::Pointer(class, ty)) = (global.result_id?, self.ty(global.result_type?)) else { return None };
            let is_foreign = matches!(class, StorageClass::Input | StorageClass::Output) && !listed.contains(&id);
            (!is_foreign).then_some(Variable { id, class, ty })
        })
    }

    pub fn used_variables(&self, class: StorageClass) -> impl Iterator<Item = Variable> {
        self.variables().filter(move |variable| variable.class == class && self.is_used(variable.id))
    }

    pub fn ty(&self, id: Word) -> Type {
        let Some(it) = self.global(id) else { return Type::Other };
        let scalar = |scalar: Option<Scalar>| scalar.map_or(Type::Other, |own| Type::Numeric(Numeric::vector(own, 1)));
        let (first, second) = (word(it, 0), word(it, 1));
        match (it.class.opcode, &it.operands[..]) {
            (Op::TypeBool, _) => scalar(Some(Scalar::Bool)),
            (Op::TypeInt, _) => scalar(Scalar::integer(first, second == 1)),
            (Op::TypeFloat, [_]) => {
                scalar([Scalar::Half, Scalar::Float, Scalar::Double].into_iter().find(|own| own.bits() == first))
            }
            (Op::TypeVector, _) => {
                self.numeric(first).map_or(Type::Other, |own| Type::Numeric(Numeric { rows: second as usize, ..own }))
            }
            (Op::TypeMatrix, _) => self
                .numeric(first)
                .map_or(Type::Other, |own| Type::Numeric(Numeric { columns: second as usize, ..own })),
            (Op::TypeArray, _) => Type::Array(first, self.integer(second).and_then(|length| length.try_into().ok())),
            (Op::TypeRuntimeArray, _) => Type::Array(first, Some(0)),
            (Op::TypeStruct, _) => Type::Struct(ids(it).collect()),
            (Op::TypePointer, &[Operand::StorageClass(class), _]) => Type::Pointer(class, second),
            (Op::TypeImage, &[_, Operand::Dim(dim), _, _, _, _, Operand::ImageFormat(format), ..]) => {
                let (is_arrayed, is_multisampled, is_storage) = (word(it, 3) == 1, word(it, 4) == 1, word(it, 5) == 2);
                let image =
                    |Numeric { scalar, .. }| Image { scalar, dim, is_arrayed, is_multisampled, is_storage, format };
                self.numeric(first).map(image).map_or(Type::Other, Type::Image)
            }
            (Op::TypeSampledImage, _) => match self.ty(first) {
                Type::Image(image) => Type::Combined(image),
                _ => Type::Other,
            },
            (Op::TypeSampler, _) => Type::Sampler,
            (Op::TypeAccelerationStructureKHR, _) => Type::Scene,
            _ => Type::Other,
        }
    }

    pub fn numeric(&self, id: Word) -> Option<Numeric> {
        if let Type::Numeric(numeric) = self.ty(id) { Some(numeric) } else { None }
    }

    /// The value of a scalar constant, or the default of a specialisation constant.
    pub fn number(&self, id: Word) -> Option<f64> {
        let it = self.global(id)?;
        let bits = match (it.class.opcode, it.operands.first()) {
            _ if self.set.contains_key(&id) => return self.set.get(&id).copied(),
            (Op::ConstantTrue | Op::SpecConstantTrue, _) => return Some(1.0),
            (Op::ConstantFalse | Op::SpecConstantFalse, _) => return Some(0.0),
            (Op::Constant | Op::SpecConstant, Some(&Operand::LiteralBit64(bits))) => bits,
            (Op::Constant | Op::SpecConstant, _) => word(it, 0).into(),
            _ => return None,
        };
        Some(super::memory::decode(self.numeric(it.result_type?)?.scalar, &bits.to_le_bytes()))
    }

    /// As [`Self::number`], and also for the usual arithmetic on specialisation constants.
    pub fn integer(&self, id: Word) -> Option<i64> {
        let it = self.global(id)?;
        let Some(&Operand::LiteralSpecConstantOpInteger(op)) = it.operands.first() else {
            return self.number(id).map(|number| number as i64);
        };
        if op == Op::CompositeExtract {
            return self.integer(word(self.global(word(it, 1))?, word(it, 2) as usize));
        }
        let (a, b) = (self.integer(word(it, 1))?, self.integer(word(it, 2))?);
        match op {
            Op::IAdd => a.checked_add(b),
            Op::ISub => a.checked_sub(b),
            Op::IMul => a.checked_mul(b),
            Op::SDiv | Op::UDiv => a.checked_div(b),
            Op::SMod | Op::UMod => a.checked_rem_euclid(b),
            Op::ShiftLeftLogical => a.checked_shl(b as u32),
            Op::ShiftRightLogical | Op::ShiftRightArithmetic => a.checked_shr(b as u32),
            Op::BitwiseAnd => Some(a & b),
            Op::BitwiseOr => Some(a | b),
            Op::IEqual => Some((a == b).into()),
            Op::INotEqual => Some((a != b).into()),
            Op::SLessThan | Op::ULessThan => Some((a < b).into()),
            Op::SGreaterThan | Op::UGreaterThan => Some((a > b).into()),
            Op::Select if a != 0 => Some(b),
            Op::Select => self.integer(word(it, 3)),
            _ => None,
        }
    }
}
