//! Entry points, and their execution modes.

use lunargoo_lang::{Layout, Mode, Stage, StageLayout, Storage, WORK_GROUP_SIZE, decorations};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op};

use crate::Choice;
use crate::binary::{Id, Instruction};
use crate::module::Module;
use crate::problem::{Result, ensure, refuse};

const RULES: [(ExecutionMode, Mode); 2] = [
    (ExecutionMode::SubgroupUniformControlFlowKHR, Mode::SubgroupUniformControlFlow),
    (ExecutionMode::MaximallyReconvergesKHR, Mode::MaximalReconvergence),
];

pub struct Entry<'w> {
    pub name: String,
    pub stage: Stage,
    pub function: Id,
    pub interface: &'w [Id],
    /// Whether the module has no other.
    pub is_alone: bool,
    pub modes: Vec<(ExecutionMode, Instruction<'w>)>,
}

/// One dimension of a work group.
#[derive(Clone, Copy)]
pub struct Extent {
    pub size: u32,
    /// If the application may change it.
    pub constant_id: Option<u32>,
}

fn stage_of(model: ExecutionModel) -> Result<Stage> {
    ensure!(model != ExecutionModel::Kernel, "OpenCL kernels are not supported");
    let Some(row) = decorations::STAGES.iter().find(|row| row.1 == model) else {
        refuse!("the execution model {model:?} is not supported")
    };
    Ok(row.0)
}

/// Of the entry points whose execution models are supported.
pub fn stages<'m>(module: &'m Module) -> impl Iterator<Item = Stage> + 'm {
    module.all(Op::EntryPoint).filter_map(|start| stage_of(start.choice(0, ExecutionModel::from_u32).ok()?).ok())
}

pub fn all(module: &Module) -> Result<Vec<(String, Stage)>> {
    let read = |start: &Instruction| {
        start.blame(|| Ok((start.string(2)?.0, stage_of(start.choice(0, ExecutionModel::from_u32)?)?)))
    };
    let all = module.all(Op::EntryPoint).map(read).collect::<Result<Vec<_>>>()?;
    ensure!(!all.is_empty(), "the module has no entry point");
    Ok(all)
}

impl<'w> Entry<'w> {
    pub fn choose(module: &Module<'w>, choice: Choice) -> Result<Self> {
        let read = |start: &Instruction<'w>| {
            start.blame(|| Ok((*start, start.choice(0, ExecutionModel::from_u32)?, start.string(2)?)))
        };
        let all = module.all(Op::EntryPoint).map(read).collect::<Result<Vec<_>>>()?;
        ensure!(!all.is_empty(), "the module has no entry point");
        let described = all.iter().map(|(_, model, (name, _))| {
            let stage = stage_of(*model).map_or_else(|_| format!("{model:?}"), |stage| <&str>::from(stage).into());
            format!("`{}` ({stage})", name.escape_debug())
        });
        let list = described.collect::<Vec<_>>().join(", ");
        let mut chosen = all.iter().filter(|(_, model, (name, _))| {
            choice.name.is_none_or(|wanted| wanted == name)
                && choice.stage.is_none_or(|wanted| stage_of(*model).is_ok_and(|stage| stage == wanted))
        });
        let Some((start, model, (name, interface))) = chosen.next() else {
            let named = choice.name.map(|name| format!(" `{name}`")).unwrap_or_default();
            let staged =
                choice.stage.map(|stage| format!(" for the stage {}", <&str>::from(stage))).unwrap_or_default();
            refuse!("the module has no entry point{named}{staged}; it has {list}")
        };
        let option = if choice.name.is_some() { "--stage" } else { "--entry" };
        ensure!(chosen.next().is_none(), "the module has several entry points, so choose one with {option}: {list}");
        let (stage, function) = start.blame(|| Ok((stage_of(*model)?, start.word(1)?)))?;
        let modes = module.all(Op::ExecutionMode).chain(module.all(Op::ExecutionModeId));
        let modes = modes
            .filter(|mode| mode.operands.first() == Some(&function))
            .map(|mode| mode.blame(|| Ok((mode.choice(1, ExecutionMode::from_u32)?, *mode))));
        let modes = modes.collect::<Result<_>>()?;
        Ok(Self { name: name.clone(), stage, function, interface, is_alone: all.len() == 1, modes })
    }

    pub fn has(&self, wanted: ExecutionMode) -> bool {
        self.modes.iter().any(|mode| mode.0 == wanted)
    }

    /// The modes that GLSL writes as attributes of `main`.
    pub fn rules(&self) -> Vec<Mode> {
        RULES.into_iter().filter(|row| self.has(row.0)).map(|row| row.1).collect()
    }

    /// The declarations such as `layout(triangles) in;`.
    pub fn layouts(&self, module: &Module) -> Result<Vec<StageLayout>> {
        let mut layouts = [Storage::In, Storage::Out].map(|storage| StageLayout { storage, layout: Vec::new() });
        for (mode, instruction) in &self.modes {
            let entry = instruction.blame(|| self.layout_of(*mode, instruction))?;
            if let Some((storage, entry)) = entry.filter(|_| !self.is_for_other_stage(*mode)) {
                layouts[usize::from(storage == Storage::Out)].layout.push(entry);
            }
        }
        for (extent, (_, size, id)) in self.work_group(module)?.into_iter().zip(WORK_GROUP_SIZE) {
            let is_stated = extent.size != 1 || size == WORK_GROUP_SIZE[0].1 || extent.constant_id.is_some();
            let entries = [(size, is_stated.then_some(extent.size)), (id, extent.constant_id)];
            layouts[0]
                .layout
                .extend(entries.into_iter().filter_map(|(name, value)| Some(Layout::number(name, value?))));
        }
        Ok(layouts.into_iter().filter(|declared| !declared.layout.is_empty()).collect())
    }

    fn layout_of(&self, mode: ExecutionMode, instruction: &Instruction) -> Result<Option<(Storage, Layout)>> {
        use ExecutionMode as M;
        let is_on_built_in = decorations::BUILT_IN_MODES.iter().any(|row| row.2 == mode);
        let is_implied = matches!(
            mode,
            M::OriginLowerLeft | M::DepthReplacing | M::StencilRefReplacingEXT | M::Xfb | M::LocalSize | M::LocalSizeId
        );
        if is_on_built_in
            || is_implied
            || crate::float_controls::is_float_control(mode)
            || RULES.iter().any(|row| row.0 == mode)
        {
            return Ok(None);
        }
        let Some((name, storage)) = decorations::stage_layout(mode, self.stage) else {
            refuse!("the execution mode {mode:?} is not supported")
        };
        let value = matches!(mode, M::Invocations | M::OutputVertices | M::OutputPrimitivesEXT)
            .then(|| instruction.word(2))
            .transpose()?;
        Ok(Some((storage, Layout { name, value: value.map(Into::into) })))
    }

    fn is_for_other_stage(&self, mode: ExecutionMode) -> bool {
        match self.stage {
            Stage::TessellationControl => mode != ExecutionMode::OutputVertices,
            Stage::TessellationEvaluation => mode == ExecutionMode::OutputVertices,
            _ => false,
        }
    }

    /// The modes of a tessellation stage that GLSL can state only in the other one.
    pub fn layouts_for_other_stage(&self) -> Result<Vec<(Storage, Layout)>> {
        let modes = self.modes.iter().filter(|mode| self.is_for_other_stage(mode.0));
        modes.filter_map(|(mode, found)| found.blame(|| self.layout_of(*mode, found)).transpose()).collect()
    }

    /// Empty for a stage that has none.
    pub fn work_group(&self, module: &Module) -> Result<Vec<Extent>> {
        if !self.stage.has_work_groups() {
            return Ok(Vec::new());
        }
        let of_constant = |id: Id| {
            let constant = module.declaration(id)?;
            ensure!(
                matches!(constant.op, Op::Constant | Op::SpecConstant),
                "a work group's size that is computed from specialisation constants is not supported"
            );
            let constant_id = module.decoration(id, Decoration::SpecId).filter(|_| constant.op == Op::SpecConstant);
            Ok(Extent { size: constant.word(0)?, constant_id })
        };
        // The built-in overrides the mode.
        let is_built_in = |id: Id| module.decoration(id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32);
        let composites = module.all(Op::ConstantComposite).chain(module.all(Op::SpecConstantComposite));
        if let Some(size) = composites.into_iter().find(|constant| is_built_in(constant.id)) {
            return size.blame(|| size.words::<3>()?.into_iter().map(of_constant).collect());
        }
        let is_size = |mode: ExecutionMode| matches!(mode, ExecutionMode::LocalSize | ExecutionMode::LocalSizeId);
        let Some((mode, instruction)) = self.modes.iter().find(|mode| is_size(mode.0)) else {
            refuse!("the shader has no size of work group")
        };
        let extent = |&word: &u32| match mode {
            ExecutionMode::LocalSize => Ok(Extent { size: word, constant_id: None }),
            _ => of_constant(word),
        };
        instruction.blame(|| instruction.words::<5>()?[2..].iter().map(extent).collect())
    }
}
