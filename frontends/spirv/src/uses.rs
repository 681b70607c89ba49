//! What the entry point and the functions that it calls do with each variable and parameter.
//!
//! GLSL declares what SPIR-V leaves to the code: which way a parameter is copied, whether a sampler compares, and
//! whether a buffer is coherent. All that must be known before the first use.

use rspirv::spirv::{Decoration, GlslStd450Op, ImageOperands, MemoryAccess, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::binary::{Id, Instruction};
use crate::flow::Flow;
use crate::module::Module;
use crate::problem::{Result, ensure, refuse};

const MAX_CALL_DEPTH: usize = 256;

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
    /// Under the Vulkan memory model, accesses say this.
    pub is_coherent: bool,
    pub is_volatile: bool,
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
        Ok(uses)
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
            (Op::CopyMemory, &[to, from, ..]) => {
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
            (Op::FunctionCall, [callee, arguments @ ..]) => {
                for (parameter, &argument) in module.functions[callee].parameters.iter().zip(arguments) {
                    self.pass(argument, parameter.id);
                }
            }
            (Op::ImageRead, &[image, _, mask, ..]) | (Op::ImageWrite, &[image, _, _, mask, ..]) => {
                let (mask, found) = (ImageOperands::from_bits_truncate(mask), self.mention(image));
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

    fn note_access(&mut self, pointer: Id, operands: &[u32]) {
        let Some(mask) = operands.first().map(|&mask| MemoryAccess::from_bits_truncate(mask)) else { return };
        let found = self.all.entry(self.root(pointer).0).or_default();
        found.is_coherent |= mask.contains(MemoryAccess::NON_PRIVATE_POINTER);
        found.is_volatile |= mask.contains(MemoryAccess::VOLATILE);
        if let Some(&aligned) = operands.get(1).filter(|_| mask.contains(MemoryAccess::ALIGNED)) {
            self.alignment = Some(self.alignment.map_or(aligned, |least| least.min(aligned)));
        }
    }

    fn pass(&mut self, argument: Id, parameter: Id) {
        let inside = self.all.entry(parameter).or_default();
        inside.sources.push(argument);
        let Use { is_written, is_indexed, is_compared, is_sampled, is_coherent, is_volatile, .. } = *inside;
        let outside = if is_written { self.write(argument, 0) } else { self.mention(argument) };
        outside.is_indexed |= is_indexed;
        outside.is_compared |= is_compared;
        outside.is_sampled |= is_sampled;
        outside.is_coherent |= is_coherent;
        outside.is_volatile |= is_volatile;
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

/// For an instruction that reads texels through a sampler: whether it compares them with a depth.
pub fn compares(op: Op) -> Option<bool> {
    match op {
        Op::ImageSampleImplicitLod | Op::ImageSampleProjImplicitLod | Op::ImageGather => Some(false),
        Op::ImageSampleExplicitLod | Op::ImageSampleProjExplicitLod => Some(false),
        Op::ImageSampleDrefImplicitLod | Op::ImageSampleProjDrefImplicitLod | Op::ImageDrefGather => Some(true),
        Op::ImageSampleDrefExplicitLod | Op::ImageSampleProjDrefExplicitLod => Some(true),
        _ => None,
    }
}
