//! The other forms of a module that say how far its results may move.
//!
//! The two probes make opposite choices wherever SPIR-V leaves one open: for what is unset, for indices out of range,
//! and outside the domains of built-in functions. A result that this changes is not one that a translation has to keep.
//! Both give up on loops that run away, and leave a mark.

use std::collections::{HashMap, HashSet};

use lunargoo_gl::Numeric;
use lunargoo_lang::{Scalar, Stage};
use lunargoo_vulkan::Slot;
use rspirv::dr::{Instruction, Operand};
use spirv::{BuiltIn, Decoration, GlslStd450Op as Glsl, Op, Scope, StorageClass, Word};

use super::edit::Editor;
use super::memory::encode;
use super::module::{Module, Type, Variable, ids, is_chain, word};
use super::varyings;
use crate::text::probe::{POISON, Reach};

/// The words of the buffer that watches loops: the most trips, one that is written in vain, and the mark.
pub const WATCH_WORDS: usize = 3;
pub const MARK: usize = 2;
/// A longer array is left unset, since a driver takes too long to compile the stores.
const MAX_LENGTH: usize = 256;

/// Some drivers' versions make a number of a NaN.
const APPROXIMATIONS: [Glsl; 7] = [Glsl::Pow, Glsl::Exp, Glsl::Exp2, Glsl::Log, Glsl::Log2, Glsl::Sin, Glsl::Cos];
/// Shaders use them to be rid of a NaN, but what they make of it is open.
const CLAMPS: [Glsl; 4] = [Glsl::FMin, Glsl::FMax, Glsl::FClamp, Glsl::SmoothStep];

struct Probe<'p> {
    editor: Editor<'p>,
    is_poisoned: bool,
    reach: Reach,
    /// Of every id that has one.
    types: HashMap<Word, Word>,
    /// Of the instructions of `GLSL.std.450`.
    glsl: Option<Word>,
    /// The count of trips, and the buffer.
    watch: Option<(Word, Word)>,
    /// For a pointer that was reached by a doubtful index: whether that was in range.
    is_within: HashMap<Word, Word>,
    /// The block that is being written.
    out: Vec<Instruction>,
}

pub fn has_loops(module: &Module) -> bool {
    module.has_op(&[Op::LoopMerge])
}

/// `watch` is where the buffer of [`WATCH_WORDS`] will be.
pub fn probe(module: &Module, is_poisoned: bool, reach: Reach, watch: Slot) -> Module {
    let types = module.code.all_inst_iter().filter_map(|it| it.result_id.zip(it.result_type)).collect();
    let name = Operand::LiteralString("GLSL.std.450".to_owned());
    let glsl = module.code.ext_inst_imports.iter().find(|it| it.operands[0] == name).and_then(|it| it.result_id);
    let mut probe = Probe {
        editor: Editor::new(module),
        is_poisoned,
        reach,
        types,
        glsl,
        watch: None,
        is_within: HashMap::new(),
        out: Vec::new(),
    };
    probe.watch = has_loops(module).then(|| probe.declare_watch(watch));
    let mut functions = std::mem::take(&mut probe.editor.code.functions);
    for function in functions.iter_mut().filter(|function| function.def_id().is_some_and(|id| module.is_used(id))) {
        let (exits, is_main) = (exits(function), function.def_id() == Some(module.main()));
        for (index, block) in function.blocks.iter_mut().enumerate() {
            let mut instructions = std::mem::take(&mut block.instructions);
            let declared =
                instructions.iter().rposition(|it| it.class.opcode == Op::Variable).map_or(0, |last| last + 1);
            probe.out = instructions.drain(..declared).collect();
            if index == 0 {
                probe.set_variables(is_main);
            }
            instructions.into_iter().for_each(|instruction| probe.add(instruction, &exits));
            block.instructions = std::mem::take(&mut probe.out);
        }
    }
    probe.editor.code.functions = functions;
    probe.editor.finish()
}

/// The blocks that end a loop, and those that only lead there.
fn exits(function: &rspirv::dr::Function) -> HashSet<Word> {
    let merges = function.all_inst_iter().filter(|it| it.class.opcode == Op::LoopMerge);
    let merges: HashSet<Word> = merges.map(|merge| word(merge, 0)).collect();
    let leaves = |last: &Instruction| last.class.opcode == Op::Branch && merges.contains(&word(last, 0));
    let breaks = function.blocks.iter().filter(|block| block.instructions.last().is_some_and(leaves));
    breaks.filter_map(|block| block.label_id()).chain(merges.iter().copied()).collect()
}

fn references(ids: &[Word]) -> Vec<Operand> {
    ids.iter().map(|&id| Operand::IdRef(id)).collect()
}

impl Probe<'_> {
    fn value(&mut self, op: Op, ty: Word, operands: Vec<Operand>) -> Word {
        let id = self.editor.id();
        self.out.push(Instruction::new(op, Some(ty), Some(id), operands));
        id
    }

    fn apply(&mut self, op: Op, ty: Word, operands: &[Word]) -> Word {
        self.value(op, ty, references(operands))
    }

    fn store(&mut self, pointer: Word, value: Word) {
        self.out.push(Instruction::new(Op::Store, None, None, references(&[pointer, value])));
    }

    fn call(&mut self, function: Glsl, ty: Word, arguments: &[Word]) -> Word {
        let head = [Operand::IdRef(self.glsl.unwrap_or(0)), Operand::LiteralExtInstInteger(function as u32)];
        self.value(Op::ExtInst, ty, head.into_iter().chain(references(arguments)).collect())
    }

    fn uint(&mut self) -> Word {
        self.editor.global(Op::TypeInt, None, vec![Operand::LiteralBit32(32), Operand::LiteralBit32(0)])
    }

    fn uint_constant(&mut self, value: u32) -> Word {
        let ty = self.uint();
        self.editor.global(Op::Constant, Some(ty), vec![Operand::LiteralBit32(value)])
    }

    fn bools(&mut self, lanes: usize) -> Word {
        let bool = self.editor.global(Op::TypeBool, None, Vec::new());
        match lanes {
            1 => bool,
            _ => self.editor.global(
                Op::TypeVector,
                None,
                vec![Operand::IdRef(bool), Operand::LiteralBit32(lanes as u32)],
            ),
        }
    }

    fn pointer(&mut self, class: StorageClass, ty: Word) -> Word {
        self.editor.global(Op::TypePointer, None, vec![Operand::StorageClass(class), Operand::IdRef(ty)])
    }

    /// A constant whose every number is `number`. `None` if the type has none.
    fn filled(&mut self, ty: Word, number: f64) -> Option<Word> {
        let module = self.editor.module;
        let declared = module.global(ty)?;
        let parts = match module.ty(ty) {
            Type::Numeric(Numeric { scalar: Scalar::Bool, rows: 1, .. }) => {
                let op = if number == 0.0 { Op::ConstantFalse } else { Op::ConstantTrue };
                return Some(self.editor.global(op, Some(ty), Vec::new()));
            }
            Type::Numeric(Numeric { scalar, rows: 1, .. }) => {
                let bits = u64::from_le_bytes(encode(scalar, number));
                let literal =
                    if scalar.bits() > 32 { Operand::LiteralBit64(bits) } else { Operand::LiteralBit32(bits as u32) };
                return Some(self.editor.global(Op::Constant, Some(ty), vec![literal]));
            }
            Type::Numeric(_) => vec![self.filled(word(declared, 0), number)?; word(declared, 1) as usize],
            Type::Array(element, Some(length @ 1..=MAX_LENGTH))
                if module.global(word(declared, 1))?.class.opcode == Op::Constant =>
            {
                vec![self.filled(element, number)?; length]
            }
            Type::Struct(members) => members.into_iter().map(|own| self.filled(own, number)).collect::<Option<_>>()?,
            _ => return None,
        };
        Some(self.editor.global(Op::ConstantComposite, Some(ty), references(&parts)))
    }

    /// What is unset holds this.
    fn unset(&mut self, ty: Word) -> Option<Word> {
        self.filled(ty, if self.is_poisoned { POISON.into() } else { 0.0 })
    }

    /// At the start of a function, whose own variables are all that has been written.
    fn set_variables(&mut self, is_main: bool) {
        use StorageClass::*;
        let module = self.editor.module;
        let locals = self.out.iter().filter(|it| it.class.opcode == Op::Variable && it.operands.len() == 1);
        let mut unset = Vec::from_iter(locals.filter_map(|it| match module.ty(it.result_type?) {
            Type::Pointer(class, ty) => Some(Variable { id: it.result_id?, class, ty }),
            _ => None,
        }));
        let is_written_here = |own: &Variable| match own.class {
            Private | Workgroup | RayPayloadKHR | CallableDataKHR => true,
            TaskPayloadWorkgroupEXT => module.stage == Stage::Task,
            HitAttributeKHR => module.stage == Stage::Intersection,
            _ => false,
        };
        let is_unset =
            |own: &Variable| module.is_used(own.id) && module.global(own.id).is_some_and(|it| it.operands.len() == 1);
        unset.extend(module.variables().filter(|_| is_main).filter(is_written_here).filter(is_unset));
        for variable in unset {
            self.unset(variable.ty).into_iter().for_each(|value| self.store(variable.id, value));
        }
        // A mesh's cannot be written before it has said how many there are.
        if is_main && module.stage != Stage::Mesh {
            self.set_outputs();
        }
        if is_main && (module.stage.has_work_groups() || module.stage == Stage::TessellationControl) {
            self.barrier();
        }
    }

    fn barrier(&mut self) {
        let [group, own, none] =
            [Scope::Workgroup as u32, Scope::Invocation as u32, 0].map(|it| self.uint_constant(it));
        let operands = vec![Operand::IdScope(group), Operand::IdScope(own), Operand::IdMemorySemantics(none)];
        self.out.push(Instruction::new(Op::ControlBarrier, None, None, operands));
    }

    fn set_outputs(&mut self) {
        let module = self.editor.module;
        let mut outputs = varyings::of(module, StorageClass::Output).unwrap_or_default();
        outputs.dedup_by_key(|output| (output.variable.id, output.holder));
        for output in outputs
            .into_iter()
            .filter(|output| output.is_used && !(module.stage == Stage::Mesh && output.is_built_in()))
        {
            let Variable { id, class, ty } = output.variable;
            let is_initialised = module.global(id).is_some_and(|it| it.operands.len() > 1);
            match (output.holder, module.ty(ty)) {
                _ if is_initialised || module.built_in(output.holder) == Some(BuiltIn::SampleMask) => {}
                ((_, None), _) => self.unset(ty).into_iter().for_each(|value| self.store(id, value)),
                ((block, Some(member)), whole) => {
                    let ty = module.global(block).map_or(0, |it| word(it, member as usize));
                    let Some(value) = self.unset(ty) else { continue };
                    let (pointer, member) = (self.pointer(class, ty), self.uint_constant(member));
                    let paths = match whole {
                        Type::Array(_, length) => {
                            (0..length.unwrap_or(0) as u32).map(|at| vec![id, self.uint_constant(at), member]).collect()
                        }
                        _ => vec![vec![id, member]],
                    };
                    for path in paths {
                        let place = self.apply(Op::AccessChain, pointer, &path);
                        self.store(place, value);
                    }
                }
            }
        }
    }

    fn declare_watch(&mut self, (set, binding): Slot) -> (Word, Word) {
        let minor = self.editor.code.header.as_ref().map_or(0, |header| header.version().1);
        let (uint, zero, length) = (self.uint(), self.uint_constant(0), self.uint_constant(WATCH_WORDS as u32));
        let words = self.editor.fresh(Op::TypeArray, None, references(&[uint, length]));
        let block = self.editor.fresh(Op::TypeStruct, None, references(&[words]));
        let class = self.buffer_class();
        let [own, shared] = [(StorageClass::Private, uint), (class, block)].map(|(class, ty)| self.pointer(class, ty));
        let start = vec![Operand::StorageClass(StorageClass::Private), Operand::IdRef(zero)];
        let trips = self.editor.fresh(Op::Variable, Some(own), start);
        let buffer = self.editor.fresh(Op::Variable, Some(shared), vec![Operand::StorageClass(class)]);
        let kind = if class == StorageClass::Uniform { Decoration::BufferBlock } else { Decoration::Block };
        self.editor.decorate((words, None), Decoration::ArrayStride, Some(4));
        self.editor.decorate((block, Some(0)), Decoration::Offset, Some(0));
        self.editor.decorate((block, None), kind, None);
        self.editor.decorate((buffer, None), Decoration::DescriptorSet, Some(set));
        self.editor.decorate((buffer, None), Decoration::Binding, Some(binding));
        if minor >= 4 {
            let entry = self.editor.module.entry;
            self.editor.code.entry_points[entry].operands.extend(references(&[trips, buffer]));
        }
        (trips, buffer)
    }

    fn buffer_class(&self) -> StorageClass {
        let is_old = self.editor.code.header.as_ref().is_none_or(|header| header.version().1 < 3);
        if is_old { StorageClass::Uniform } else { StorageClass::StorageBuffer }
    }

    fn add(&mut self, mut instruction: Instruction, exits: &HashSet<Word>) {
        let (op, module) = (instruction.class.opcode, self.editor.module);
        for operand in &mut instruction.operands {
            let global =
                operand.id_ref_any().and_then(|id| module.global(id)).filter(|it| it.class.opcode == Op::Undef);
            if let Some(value) = global.and_then(|undefined| self.unset(undefined.result_type?)) {
                *operand = Operand::IdRef(value);
            }
        }
        match op {
            Op::Undef => {
                if let Some(value) = instruction.result_type.and_then(|ty| self.unset(ty)) {
                    instruction = Instruction::new(
                        Op::CopyObject,
                        instruction.result_type,
                        instruction.result_id,
                        references(&[value]),
                    );
                }
            }
            Op::Load if self.is_within.contains_key(&word(&instruction, 0)) => return self.add_load(instruction),
            Op::BranchConditional => self.watch_exit(&mut instruction, exits),
            Op::ExtInst if Some(word(&instruction, 0)) == self.glsl && self.is_poisoned => {
                return self.add_call(instruction);
            }
            Op::VectorExtractDynamic | Op::VectorInsertDynamic => {
                let lanes = self.types.get(&word(&instruction, 0)).and_then(|&ty| module.numeric(ty)).map(|ty| ty.rows);
                let last = instruction.operands.len() - 1;
                self.bound_index(&mut instruction, last, lanes);
            }
            _ if is_chain(&instruction) => self.bound_indices(&mut instruction),
            _ => {}
        }
        self.out.push(instruction);
        if matches!(op, Op::EmitVertex | Op::EmitStreamVertex | Op::SetMeshOutputsEXT) {
            self.set_outputs();
        }
        if op == Op::SetMeshOutputsEXT {
            self.barrier();
        }
    }

    /// Makes a branch that may leave a loop leave it, once there have been too many trips.
    fn watch_exit(&mut self, branch: &mut Instruction, exits: &HashSet<Word>) {
        let leaves = [1, 2].map(|at| exits.contains(&word(branch, at)));
        let Some((trips, buffer)) = self.watch.filter(|_| leaves[0] != leaves[1]) else { return };
        let merge = self.out.pop_if(|it| matches!(it.class.opcode, Op::LoopMerge | Op::SelectionMerge));
        let (uint, bool) = (self.uint(), self.bools(1));
        let ([zero, one, mark], pointer) =
            ([0, 1, MARK as u32].map(|it| self.uint_constant(it)), self.pointer(self.buffer_class(), uint));
        let before = self.apply(Op::Load, uint, &[trips]);
        let after = self.apply(Op::IAdd, uint, &[before, one]);
        self.store(trips, after);
        let place = self.apply(Op::AccessChain, pointer, &[buffer, zero, zero]);
        let limit = self.apply(Op::Load, uint, &[place]);
        let is_over = self.apply(Op::UGreaterThan, bool, &[after, limit]);
        let index = self.apply(Op::Select, uint, &[is_over, mark, one]);
        let place = self.apply(Op::AccessChain, pointer, &[buffer, zero, index]);
        self.store(place, one);
        let way_out =
            self.editor.global(if leaves[0] { Op::ConstantTrue } else { Op::ConstantFalse }, Some(bool), Vec::new());
        branch.operands[0] = Operand::IdRef(self.apply(Op::Select, bool, &[is_over, way_out, word(branch, 0)]));
        self.out.extend(merge);
    }

    fn bound_indices(&mut self, chain: &mut Instruction) {
        let module = self.editor.module;
        let Some(Type::Pointer(_, mut ty)) = self.types.get(&word(chain, 0)).map(|&ty| module.ty(ty)) else { return };
        if let Some((result, &known)) = chain.result_id.zip(self.is_within.get(&word(chain, 0))) {
            self.is_within.insert(result, known);
        }
        for at in 1..chain.operands.len() {
            let Some(declared) = module.global(ty) else { return };
            let (member, length) = match module.ty(ty) {
                Type::Struct(_) => (module.integer(word(chain, at)).unwrap_or(0) as usize, None),
                Type::Array(_, length) => (0, length),
                _ => (0, Some(word(declared, 1) as usize)),
            };
            self.bound_index(chain, at, length);
            ty = word(declared, member);
        }
    }

    /// An index that is out of range becomes the first in one probe, and the last in the other.
    fn bound_index(&mut self, instruction: &mut Instruction, at: usize, length: Option<usize>) {
        let (module, index) = (self.editor.module, word(instruction, at));
        let (Some(length @ 1..), Some(&ty), None) = (length, self.types.get(&index), module.number(index)) else {
            return;
        };
        let instead = if self.is_poisoned { length - 1 } else { 0 };
        let (Some(last), Some(instead)) = (self.filled(ty, (length - 1) as f64), self.filled(ty, instead as f64))
        else {
            return;
        };
        if module.numeric(ty).is_some_and(|own| own.scalar.bits() >= 32) {
            let bool = self.bools(1);
            let is_within = self.apply(Op::ULessThanEqual, bool, &[index, last]);
            instruction.operands[at] = Operand::IdRef(self.apply(Op::Select, ty, &[is_within, index, instead]));
            let result = instruction.result_id.unwrap_or(0);
            let all = self
                .is_within
                .get(&result)
                .copied()
                .map_or(is_within, |known| self.apply(Op::LogicalAnd, bool, &[known, is_within]));
            self.is_within.insert(result, all);
        }
    }

    /// A scalar or a vector from out of range is unset, since the first and the last may well be alike.
    fn add_load(&mut self, mut load: Instruction) {
        let (result, is_within) = (load.result_id, self.is_within[&word(&load, 0)]);
        let own = load.result_type.and_then(|ty| self.editor.module.numeric(ty));
        let own = own.filter(|own| own.columns == 1 && !matches!(own.scalar.bits(), 8 | 16));
        let (Some(own), Some(ty)) = (own, load.result_type) else { return self.out.push(load) };
        let (loaded, bools) = (self.editor.id(), self.bools(own.rows));
        load.result_id = Some(loaded);
        self.out.push(load);
        let lanes = if own.rows == 1 {
            is_within
        } else {
            self.apply(Op::CompositeConstruct, bools, &vec![is_within; own.rows])
        };
        let unset = self.unset(ty).unwrap_or(loaded);
        self.out.push(Instruction::new(Op::Select, Some(ty), result, references(&[lanes, loaded, unset])));
    }

    /// A built-in function, with another answer outside its domain. A NaN that reaches it may go on.
    fn add_call(&mut self, call: Instruction) {
        let own = call.result_type.and_then(|ty| self.editor.module.numeric(ty)).filter(|own| own.scalar.is_float());
        let (Some(function), Some(own), Some(ty)) = (Glsl::from_u32(word(&call, 1)), own, call.result_type) else {
            return self.out.push(call);
        };
        let given = Vec::from_iter(ids(&call).skip(1));
        let mut constant = |number| self.filled(ty, number).expect("it is made of floats");
        let [low, high, error, nan] = [-1.0, 1.0, 3e-5, f64::NAN].map(&mut constant);
        let mut result = match (function, &given[..]) {
            (Glsl::Pow | Glsl::Sqrt | Glsl::InverseSqrt | Glsl::Log | Glsl::Log2, [first, rest @ ..]) => {
                let size = self.call(Glsl::FAbs, ty, &[*first]);
                self.call(function, ty, &[&[size], rest].concat())
            }
            (Glsl::FClamp, &[_, low, _]) => {
                let clamped = self.call(function, ty, &given);
                self.call(Glsl::FMax, ty, &[clamped, low])
            }
            // Drivers approximate these roughly, so a translation that avoids them may be the closer one.
            (Glsl::Asin | Glsl::Acos, _) => {
                let within = self.call(Glsl::FClamp, ty, &[given[0], low, high]);
                let angle = self.call(function, ty, &[within]);
                self.apply(Op::FAdd, ty, &[angle, error])
            }
            _ => self.call(function, ty, &given),
        };
        if (self.reach >= Reach::Approximations && APPROXIMATIONS.contains(&function))
            || (self.reach >= Reach::Clamps && CLAMPS.contains(&function))
        {
            for argument in given {
                let bools = self.bools(own.rows);
                let is_nan = self.apply(Op::IsNan, bools, &[argument]);
                result = self.apply(Op::Select, ty, &[is_nan, nan, result]);
            }
        }
        self.out.push(Instruction::new(Op::CopyObject, Some(ty), call.result_id, references(&[result])));
    }
}
