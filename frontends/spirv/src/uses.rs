//! What the entry point and the functions that it calls do with each variable and parameter.
//!
//! GLSL declares what SPIR-V leaves to the code: which way a parameter is copied, whether a sampler compares, and
//! whether a buffer is coherent. All that must be known before the first use.

use lunargoo_lang::ops::spirv::SPARSE_LOOKUPS;
use rspirv::spirv::{Decoration, GlslStd450Op, ImageOperands, MemoryAccess, Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::binary::{Id, Instruction};
use crate::flow::Flow;
use crate::module::Module;
use crate::problem::{Result, ensure, refuse};

const MAX_CALL_DEPTH: usize = 256;

/// What the instructions that reach some memory say of it. GLSL says it once, on the declaration.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Access {
    pub is_coherent: bool,
    pub is_volatile: bool,
    pub has_atomic_load: bool,
    pub has_atomic_store: bool,
}

impl Access {
    fn add(&mut self, other: Self) {
        self.is_coherent |= other.is_coherent;
        self.is_volatile |= other.is_volatile;
        self.has_atomic_load |= other.has_atomic_load;
        self.has_atomic_store |= other.has_atomic_store;
    }
}

#[derive(Clone, Debug, Default)]
pub struct Use {
    /// How many loads, stores, access chains and calls name it.
    pub mentions: u32,
    pub is_written: bool,
    /// It is written at an index found at run time.
    pub is_indexed: bool,
    /// All of it is written before anything else is done with it.
    pub is_set_first: bool,
    /// For a parameter: some caller can see what was written to it.
    pub is_seen_by_caller: bool,
    /// It is sampled with a depth to compare, and without.
    pub is_compared: bool,
    pub is_sampled: bool,
    pub access: Access,
    /// The values that were stored in it or passed for it, with 0 for any that is not known.
    pub sources: Vec<Id>,
}

#[derive(Default)]
pub struct Uses<'m> {
    /// Of the functions that are reached.
    pub flows: FxHashMap<Id, Flow<'m>>,
    /// What leads to a descriptor that may differ between invocations.
    pub non_uniform: FxHashSet<Id>,
    /// The functions that reach a control barrier.
    pub with_barrier: FxHashSet<Id>,
    /// Whether an invocation can become a helper.
    pub demotes: bool,
    /// The least alignment that any access promises.
    pub alignment: Option<u32>,
    /// For a pointer or handle: its variable or parameter, and whether an index on the way varies.
    roots: FxHashMap<Id, (Id, bool)>,
    all: FxHashMap<Id, Use>,
    unused: Use,
}

impl<'m> Uses<'m> {
    pub fn find(module: &'m Module<'m>, main: Id) -> Result<Self> {
        let mut uses = Self::default();
        uses.visit(module, main, &mut Vec::new())?;
        uses.note_pointees(module);
        Ok(uses)
    }

    /// A buffer reference has no variable, and the members of a block belong to its type. So types are told too.
    fn note_pointees(&mut self, module: &Module) {
        let pointee = |root: Id| {
            let pointer = module.expect(module.type_id(root).ok()?, Op::TypePointer).ok()?;
            let mut ty = module.declaration(pointer.word(1).ok()?).ok()?;
            let is_reference = pointer.word(0).ok()? == StorageClass::PhysicalStorageBuffer as u32;
            while !is_reference && matches!(ty.op, Op::TypeArray | Op::TypeRuntimeArray) {
                ty = module.declaration(ty.word(0).ok()?).ok()?;
            }
            (is_reference || ty.op == Op::TypeStruct).then_some(ty.id)
        };
        let told = self.all.iter().filter(|(_, used)| used.access != Access::default());
        let told: Vec<_> = told.filter_map(|(&root, used)| Some((pointee(root)?, used.access))).collect();
        told.into_iter().for_each(|(ty, access)| self.all.entry(ty).or_default().access.add(access));
    }

    pub fn of(&self, root: Id) -> &Use {
        self.all.get(&root).unwrap_or(&self.unused)
    }

    fn visit(&mut self, module: &'m Module<'m>, id: Id, callers: &mut Vec<Id>) -> Result<()> {
        ensure!(!callers.contains(&id), "the function %{id} calls itself, which no shader may");
        ensure!(callers.len() < MAX_CALL_DEPTH, "calls are nested more than {MAX_CALL_DEPTH} deep");
        if self.flows.contains_key(&id) {
            return Ok(());
        }
        let Some(function) = module.functions.get(&id) else {
            refuse!("the module is truncated or damaged: it has no function %{id}")
        };
        let flow = function.start.blame(|| Flow::new(module, function))?;
        callers.push(id);
        for call in flow.instructions().filter(|instruction| instruction.op == Op::FunctionCall) {
            call.blame(|| self.visit(module, call.word(0)?, callers))?;
        }
        callers.pop();
        for parameter in &function.parameters {
            let access = self.access(parameter.id);
            access.is_coherent |= module.has(parameter.id, Decoration::Coherent);
            access.is_volatile |= module.has(parameter.id, Decoration::Volatile);
        }

        // Each parameter, its argument, and whether that was set in the block of the call.
        let mut passed: Vec<(Id, Id, bool)> = Vec::new();
        for (node, block) in flow.blocks.iter().enumerate() {
            let mut stored = FxHashSet::default();
            for instruction in &block.instructions {
                instruction.blame(|| self.note(module, instruction))?;
                match (instruction.op, instruction.operands) {
                    (Op::Store, &[pointer, ..]) => {
                        stored.insert(pointer);
                        let own = self.all.entry(pointer).or_default();
                        own.is_set_first |= node == 0 && own.mentions == 1;
                    }
                    (Op::FunctionCall, [callee, arguments @ ..]) => {
                        let pairs = module.functions[callee].parameters.iter().zip(arguments);
                        passed.extend(pairs.map(|(to, &from)| (to.id, from, stored.contains(&from))));
                        self.with_barrier.extend(self.with_barrier.contains(callee).then_some(id));
                    }
                    (Op::ControlBarrier, _) => _ = self.with_barrier.insert(id),
                    _ => {}
                }
            }
        }
        for (parameter, argument, is_set) in passed {
            let is_variable = module.definition(argument).is_ok_and(|found| found.op == Op::Variable);
            let is_copy = is_variable && is_set && self.of(argument).mentions == 2;
            self.all.entry(parameter).or_default().is_seen_by_caller |= !is_copy;
        }
        self.flows.insert(id, flow);
        Ok(())
    }

    fn root(&self, id: Id) -> (Id, bool) {
        self.roots.get(&id).copied().unwrap_or((id, false))
    }

    fn mention(&mut self, id: Id) -> &mut Use {
        let found = self.all.entry(self.root(id).0).or_default();
        found.mentions += 1;
        found
    }

    fn access(&mut self, pointer: Id) -> &mut Access {
        &mut self.all.entry(self.root(pointer).0).or_default().access
    }

    fn write(&mut self, pointer: Id, value: Id) -> &mut Use {
        let (root, varies) = self.root(pointer);
        let found = self.mention(pointer);
        found.is_written = true;
        found.is_indexed |= varies;
        found.sources.push(if root == pointer { value } else { 0 });
        found
    }

    fn derive(&mut self, new: Id, from: Id, varies: bool) {
        let (root, varied) = self.root(from);
        self.mention(from);
        self.roots.insert(new, (root, varied || varies));
    }

    fn note(&mut self, module: &Module, instruction: &Instruction) -> Result<()> {
        let (id, operands) = (instruction.id, instruction.operands);
        if module.has(id, Decoration::NonUniform) {
            self.spread_non_uniform(module, id);
        }
        match (instruction.op, operands) {
            (Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain, [base, indices @ ..]) => {
                let varies = indices.iter().any(|&index| module.expect(index, Op::Constant).is_err());
                self.derive(id, *base, varies);
            }
            (Op::Load, [pointer, access @ ..]) => {
                self.note_access(*pointer, access);
                // A handle stands for its variable still, and a buffer reference does not.
                match module.definition(instruction.ty)?.op {
                    Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage => self.derive(id, *pointer, false),
                    _ => _ = self.mention(*pointer),
                }
            }
            (Op::Store, [pointer, value, access @ ..]) => {
                self.note_access(*pointer, access);
                self.write(*pointer, *value);
            }
            (Op::CooperativeMatrixLoadKHR, [pointer, _, _, access @ ..])
            | (Op::CooperativeMatrixStoreKHR, [pointer, _, _, _, access @ ..]) => {
                _ = self.note_access(*pointer, access)
            }
            (Op::CopyMemory, &[to, from, ref access @ ..]) => {
                // A lone set of operands is for both sides.
                let rest = self.note_access(to, access);
                self.note_access(from, if rest.is_empty() { access } else { rest });
                self.mention(from);
                self.write(to, 0);
            }
            (Op::CopyObject | Op::Image | Op::ImageTexelPointer, &[from, ..]) | (Op::SampledImage, &[_, from]) => {
                self.derive(id, from, false);
            }
            (Op::ExtInst, &[_, number, _, pointer])
                if matches!(GlslStd450Op::from_u32(number), Some(GlslStd450Op::Modf | GlslStd450Op::Frexp)) =>
            {
                self.write(pointer, 0);
            }
            (Op::AtomicLoad, &[pointer, ..]) => {
                // To add zero to a float is another feature of a device, and may flush it. A volatile read is neither.
                let is_plain = module.definition(instruction.ty)?.op == Op::TypeFloat
                    && module.definition(module.type_id(pointer)?)?.word(0)? != StorageClass::Workgroup as u32;
                let access = Access { is_coherent: is_plain, is_volatile: is_plain, ..Access::default() };
                self.access(pointer).add(Access { has_atomic_load: true, ..access });
            }
            (Op::AtomicStore, &[pointer, ..]) => self.access(pointer).has_atomic_store = true,
            (Op::DemoteToHelperInvocation, _) => self.demotes = true,
            (Op::FunctionCall, [callee, arguments @ ..]) => {
                for (parameter, &argument) in module.functions[callee].parameters.iter().zip(arguments) {
                    self.pass(argument, parameter.id);
                }
            }
            (Op::ImageRead | Op::ImageSparseRead, &[image, _, mask, ..])
            | (Op::ImageWrite, &[image, _, _, mask, ..]) => {
                let (mask, found) = (ImageOperands::from_bits_truncate(mask), &mut self.mention(image).access);
                found.is_coherent |= mask.contains(ImageOperands::NON_PRIVATE_TEXEL);
                found.is_volatile |= mask.contains(ImageOperands::VOLATILE_TEXEL);
            }
            (op, &[sampler, ..]) if compares(op).is_some() => {
                let found = self.mention(sampler);
                *if compares(op) == Some(true) { &mut found.is_compared } else { &mut found.is_sampled } = true;
            }
            _ => {}
        }

        Ok(())
    }

    /// Returns the words that follow this set of memory operands.
    fn note_access<'w>(&mut self, pointer: Id, operands: &'w [u32]) -> &'w [u32] {
        let Some(mask) = operands.first().map(|&mask| MemoryAccess::from_bits_truncate(mask)) else { return &[] };
        let found = self.access(pointer);
        found.is_coherent |= mask.contains(MemoryAccess::NON_PRIVATE_POINTER);
        found.is_volatile |= mask.contains(MemoryAccess::VOLATILE);
        if let Some(&aligned) = operands.get(1).filter(|_| mask.contains(MemoryAccess::ALIGNED)) {
            self.alignment = Some(self.alignment.map_or(aligned, |least| least.min(aligned)));
        }
        let with_word =
            MemoryAccess::ALIGNED | MemoryAccess::MAKE_POINTER_AVAILABLE | MemoryAccess::MAKE_POINTER_VISIBLE;
        operands.get(1 + (mask & with_word).iter().count()..).unwrap_or_default()
    }

    fn pass(&mut self, argument: Id, parameter: Id) {
        let inside = self.all.entry(parameter).or_default();
        inside.sources.push(argument);
        let Use { is_written, is_indexed, is_compared, is_sampled, access, .. } = *inside;
        let outside = if is_written { self.write(argument, 0) } else { self.mention(argument) };
        outside.is_indexed |= is_indexed;
        outside.is_compared |= is_compared;
        outside.is_sampled |= is_sampled;
        outside.access.add(access);
    }

    /// SPIR-V marks what is finally used, and GLSL the index that chose it.
    fn spread_non_uniform(&mut self, module: &Module, marked: Id) {
        let mut pending = vec![marked];
        while let Some(id) = pending.pop() {
            let Ok(found) = module.definition(id) else { continue };
            let count = match found.op {
                Op::AccessChain | Op::InBoundsAccessChain | Op::Load | Op::CopyObject => 1,
                Op::Image | Op::ImageTexelPointer => 1,
                Op::SampledImage => 2,
                _ => 0,
            };
            if self.non_uniform.insert(id) {
                pending.extend(found.operands.iter().take(count));
                pending.extend(self.of(id).sources.iter().filter(|_| found.op == Op::FunctionParameter));
            }
        }
    }
}

/// The plain form of a sparse look-up, and any other opcode as it is.
pub fn without_residency(op: Op) -> Op {
    SPARSE_LOOKUPS.iter().find(|row| row.1 == op).map_or(op, |row| row.0)
}

/// For an instruction that reads texels through a sampler: whether it compares them with a depth.
pub fn compares(op: Op) -> Option<bool> {
    match without_residency(op) {
        Op::ImageSampleImplicitLod | Op::ImageSampleProjImplicitLod | Op::ImageGather => Some(false),
        Op::ImageSampleExplicitLod | Op::ImageSampleProjExplicitLod => Some(false),
        Op::ImageSampleDrefImplicitLod | Op::ImageSampleProjDrefImplicitLod | Op::ImageDrefGather => Some(true),
        Op::ImageSampleDrefExplicitLod | Op::ImageSampleProjDrefExplicitLod => Some(true),
        _ => None,
    }
}
