//! What a module does with its textures and samplers, which their types do not say.

use std::collections::{BTreeSet, HashMap, HashSet};

use spirv::{Op, StorageClass, Word};

use super::module::{Module, Type, ids, is_chain, word};

const COMPARISONS: [Op; 8] = [
    Op::ImageSampleDrefImplicitLod,
    Op::ImageSampleDrefExplicitLod,
    Op::ImageSampleProjDrefImplicitLod,
    Op::ImageSampleProjDrefExplicitLod,
    Op::ImageDrefGather,
    Op::ImageSparseSampleDrefImplicitLod,
    Op::ImageSparseSampleDrefExplicitLod,
    Op::ImageSparseDrefGather,
];

/// Each set has variables.
#[derive(Default)]
pub struct Uses {
    /// They take part in a look-up that compares.
    pub compared: HashSet<Word>,
    /// They are paired with a texture of integers, which cannot be filtered.
    pub unfiltered: HashSet<Word>,
    /// An element of theirs is chosen at run time.
    pub indexed: HashSet<Word>,
}

impl Uses {
    pub fn of(module: &Module) -> Self {
        let (origins, mut uses) = (origins(module), Self::default());
        for instruction in module.instructions() {
            let of = |id: Word| origins.get(&id).into_iter().flatten().copied();
            let (op, first) = (instruction.class.opcode, word(instruction, 0));
            if COMPARISONS.contains(&op) {
                uses.compared.extend(of(first));
            }
            if matches!(instruction.result_type.map(|ty| module.ty(ty)), Some(Type::Combined(image)) if image.scalar.is_integer())
            {
                uses.unfiltered.extend(ids(instruction).flat_map(of));
            }
            if is_chain(instruction) && module.number(word(instruction, 1)).is_none() {
                uses.indexed.extend(of(first).chain([first]));
            }
        }
        uses
    }
}

/// For each id that is a handle, or points to one: the variables that it may come from.
fn origins(module: &Module) -> HashMap<Word, BTreeSet<Word>> {
    let functions: HashMap<_, _> = module.code.functions.iter().map(|it| (it.def_id(), &it.parameters)).collect();
    let mut flows = HashMap::<Word, Vec<Word>>::new();
    for instruction in module.instructions() {
        let mut flow = |from, to: Option<Word>| flows.entry(from).or_default().extend(to);
        match instruction.class.opcode {
            Op::Store => flow(word(instruction, 1), Some(word(instruction, 0))),
            Op::FunctionCall => {
                let parameters = functions.get(&Some(word(instruction, 0))).copied().into_iter().flatten();
                ids(instruction).skip(1).zip(parameters).for_each(|(from, to)| flow(from, to.result_id));
            }
            Op::Load | Op::CopyObject | Op::SampledImage | Op::Image | Op::Phi | Op::Select => {
                ids(instruction).for_each(|from| flow(from, instruction.result_id));
            }
            _ if is_chain(instruction) => flow(word(instruction, 0), instruction.result_id),
            _ => {}
        }
    }
    let mut origins = HashMap::<_, BTreeSet<_>>::new();
    for variable in module.used_variables(StorageClass::UniformConstant) {
        let mut open = vec![variable.id];
        while let Some(id) = open.pop() {
            if origins.entry(id).or_default().insert(variable.id) {
                open.extend(flows.get(&id).into_iter().flatten());
            }
        }
    }
    origins
}
