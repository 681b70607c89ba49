//! The entry point, its execution modes, and transform feedback.

use lunargoo_lang::decorations::{BUILT_IN_MODES, STAGE_MODES, STAGES};
use lunargoo_lang::{
    BuiltIn, Keyword, Layout, LayoutName, Mode, Packing, Qualifiers, Rules, Scalar, Stage, Storage, Type, Variable,
    VulkanVersion, WORK_GROUP_SIZE,
};
use rspirv::dr::Operand;
use rspirv::spirv::{self, Capability, Decoration, ExecutionMode, Op, Word};

use crate::Writer;
use crate::module::{Subject, ids, literals, statement};

/// `gl_MaxPatchVertices`, on every device that takes SPIR-V.
const PATCH_VERTICES: u32 = 32;

/// The parts of an output that transform feedback captures.
fn captured(variable: &Variable) -> Vec<(u32, &Type)> {
    let parts: Vec<(&Qualifiers, &Type)> = match variable.block() {
        Some(block) => block.members.iter().map(|member| (&member.qualifiers, &member.ty)).collect(),
        None => vec![(&variable.qualifiers, &variable.ty)],
    };
    parts.into_iter().filter_map(|(qualifiers, ty)| Some((qualifiers.number(LayoutName::XfbOffset)?, ty))).collect()
}

impl<'p> Writer<'p> {
    pub fn stage_entries(&self) -> impl Iterator<Item = (Storage, &'p Layout)> + use<'p> {
        let layouts = self.tree.header.layouts.iter();
        let for_other_stage = self.source.into_iter().flat_map(|source| &source.for_other_stage);
        let own = layouts.flat_map(|declared| declared.layout.iter().map(|entry| (declared.storage, entry)));
        own.chain(for_other_stage.map(|(storage, entry)| (*storage, entry)))
    }

    fn stage_number(&self, name: LayoutName) -> Option<u32> {
        Some(self.stage_entries().find(|(_, entry)| entry.name == name)?.1.value? as u32)
    }

    pub fn variables(&self) -> impl Iterator<Item = &'p Variable> + use<'p> {
        self.tree.variables()
    }

    /// The length of a per-vertex array that states none.
    pub fn vertex_count(&self, storage: Storage) -> u32 {
        let of_entry = |(on, entry): (Storage, &Layout)| match (self.tree.header.stage, entry.name) {
            _ if on != storage => None,
            (_, LayoutName::Vertices) => entry.value.map(|count| count as u32),
            (Stage::Geometry, LayoutName::Points) => Some(1),
            (Stage::Geometry, LayoutName::Lines) => Some(2),
            (Stage::Geometry, LayoutName::Triangles) => Some(3),
            (Stage::Geometry, LayoutName::LinesAdjacency) => Some(4),
            (Stage::Geometry, LayoutName::TrianglesAdjacency) => Some(6),
            _ => None,
        };
        self.stage_entries().find_map(of_entry).unwrap_or(PATCH_VERTICES)
    }

    /// The length of an output of a mesh shader.
    pub fn mesh_output_count(&self, output: &Variable) -> u32 {
        let is_marked = |qualifiers: &Qualifiers| qualifiers.has(Keyword::PerPrimitive);
        let is_per_primitive = is_marked(&output.qualifiers)
            || output.block().is_some_and(|block| block.members.iter().all(|member| is_marked(&member.qualifiers)))
            || output.built_in().is_some_and(BuiltIn::is_primitive_indices);
        self.stage_number(if is_per_primitive { LayoutName::MaxPrimitives } else { LayoutName::MaxVertices })
            .unwrap_or(1)
    }

    /// The entries of `layout(...)` that a captured output needs, some of which GLSL lets it leave out.
    pub fn feedback_of(&self, variable: &Variable) -> Option<Vec<(LayoutName, u32)>> {
        // `gl_Position` and its kin have their layout in the redeclared block.
        let in_block = self.variables().filter(|block| block.storage == variable.storage).find_map(|block| {
            let members = &block.block().filter(|_| block.name.is_empty() && block.is_built_in())?.members;
            let member = members.iter().find(|member| member.name == variable.name)?;
            Some((block, member.qualifiers.number(LayoutName::XfbOffset)?))
        });
        let owner = in_block.map(|found| found.0).or(Some(variable).filter(|own| !captured(own).is_empty()))?;
        let buffer_of = |variable: &Variable| variable.qualifiers.number(LayoutName::XfbBuffer).unwrap_or(0);
        let buffer = buffer_of(owner);
        let in_buffer = || self.variables().filter(|other| buffer_of(other) == buffer);
        let stated = self.tree.header.layouts.iter().find_map(|declared| {
            let qualifiers = Qualifiers { layout: declared.layout.clone(), ..Qualifiers::default() };
            qualifiers
                .number(LayoutName::XfbStride)
                .filter(|_| qualifiers.number(LayoutName::XfbBuffer) == Some(buffer))
        });
        let stated = stated.or(in_buffer().find_map(|other| other.qualifiers.number(LayoutName::XfbStride)));
        let rules = Rules::new(Packing::Scalar);
        let (end, alignment) = in_buffer().flat_map(captured).fold((0, 4), |(end, alignment), (offset, ty)| {
            (offset.saturating_add(rules.size(ty)).max(end), rules.alignment(ty).max(alignment))
        });
        let mut entries = vec![
            (LayoutName::XfbBuffer, buffer),
            (LayoutName::XfbStride, stated.unwrap_or(end.next_multiple_of(alignment))),
        ];
        entries.extend(in_block.map(|found| (LayoutName::XfbOffset, found.1)));
        Some(entries)
    }

    pub fn require_stage(&mut self) {
        self.module.require(match self.tree.header.stage {
            Stage::Geometry => Capability::Geometry,
            Stage::TessellationControl | Stage::TessellationEvaluation => Capability::Tessellation,
            Stage::Task | Stage::Mesh => Capability::MeshShadingEXT,
            // It is one way to have `gl_PrimitiveID` and `gl_Layer`, and the device may have no other.
            Stage::Fragment if self.source_has(Capability::MeshShadingEXT) => Capability::MeshShadingEXT,
            stage if stage.is_ray_tracing() && self.traces_as_nvidia() => Capability::RayTracingNV,
            stage if stage.is_ray_tracing() => Capability::RayTracingKHR,
            _ => Capability::Shader,
        });
    }

    pub fn entry_point(&mut self, main: Word) {
        let header = &self.tree.header;
        for (mode, numbers) in self.modes() {
            let (op, values) = match mode {
                ExecutionMode::LocalSizeId => (Op::ExecutionModeId, ids(numbers)),
                _ => (Op::ExecutionMode, literals(numbers)),
            };
            let operands = [vec![Operand::IdRef(main), Operand::ExecutionMode(mode)], values].concat();
            self.module.sections.execution_modes.push(statement(op, operands));
        }
        self.declare_intrinsics(main);
        let model = STAGES.iter().find(|row| row.0 == header.stage).expect("each stage has a row").1;
        let name = self.source.map_or("main", |source| &source.entry_point);
        let mut operands =
            vec![Operand::ExecutionModel(model), Operand::IdRef(main), Operand::LiteralString(name.into())];
        operands.extend(ids(self.interface.iter().copied()));
        self.module.sections.entry_points.push(statement(Op::EntryPoint, operands));
    }

    fn modes(&mut self) -> Vec<(ExecutionMode, Vec<u32>)> {
        let mut modes: Vec<(ExecutionMode, Vec<u32>)> = Vec::new();
        for (storage, &Layout { name, value }) in self.stage_entries() {
            match STAGE_MODES.iter().find(|row| row.0 == name && row.1 == storage) {
                Some(row) => modes.push((row.2, value.iter().map(|&number| number as u32).collect())),
                // Variables carry transform feedback, and the application chooses the views and the blending.
                None if (LayoutName::LocalSizeX..=LayoutName::LocalSizeZId).contains(&name) => {}
                None if name.is_feedback() || name.is_blend_equation() || name == LayoutName::NumViews => {}
                None => self.refuse_word(name.word()),
            }
        }
        let on_built_ins =
            self.variables().filter(|variable| variable.is_built_in()).flat_map(|v| &v.qualifiers.layout);
        let mut plain: Vec<ExecutionMode> =
            on_built_ins.filter_map(|entry| Some(BUILT_IN_MODES.iter().find(|row| row.0 == entry.name)?.2)).collect();
        for (variable, _) in self.variables().zip(&self.globals).filter(|(_, home)| home.is_some()) {
            plain.extend(
                matches!(variable.built_in(), Some(BuiltIn::FragDepth | BuiltIn::FragDepthExt))
                    .then_some(ExecutionMode::DepthReplacing),
            );
            plain.extend(variable.is(BuiltIn::FragStencilRefArb).then_some(ExecutionMode::StencilRefReplacingEXT));
            plain.extend(self.feedback_of(variable).map(|_| ExecutionMode::Xfb));
        }

        plain.extend(self.tree.header.modes.iter().filter_map(|mode| match mode {
            Mode::SubgroupUniformControlFlow => Some(ExecutionMode::SubgroupUniformControlFlowKHR),
            Mode::MaximalReconvergence => Some(ExecutionMode::MaximallyReconvergesKHR),
            Mode::VulkanMemoryModel => None,
        }));

        use ExecutionMode::*;
        let has = |any_of: &[ExecutionMode]| {
            any_of.iter().any(|mode| plain.contains(mode) || modes.iter().any(|own| own.0 == *mode))
        };
        let defaults = match self.tree.header.stage {
            Stage::Fragment => {
                vec![(has(&[OriginUpperLeft]), if self.is_vulkan { OriginUpperLeft } else { OriginLowerLeft }, vec![])]
            }
            Stage::Geometry => vec![(has(&[Invocations]), Invocations, vec![1])],
            // These are GLSL's. A module that states none leaves them to the control stage.
            Stage::TessellationEvaluation if self.source.is_none() => vec![
                (has(&[SpacingEqual, SpacingFractionalEven, SpacingFractionalOdd]), SpacingEqual, vec![]),
                (has(&[VertexOrderCw, VertexOrderCcw]), VertexOrderCcw, vec![]),
            ],
            stage if stage.has_work_groups() => {
                let (mode, size) = self.work_group_size();
                vec![(false, mode, size)]
            }
            _ => Vec::new(),
        };
        modes.extend(plain.into_iter().map(|mode| (mode, Vec::new())));
        modes.extend(defaults.into_iter().filter(|default| !default.0).map(|default| (default.1, default.2)));
        modes.sort_unstable();
        modes.dedup();
        modes
    }

    /// The default. If any dimension can be specialised, a `WorkgroupSize` constant overrides it, unless the
    /// source gave ids in its place.
    fn work_group_size(&mut self) -> (ExecutionMode, Vec<u32>) {
        let size = WORK_GROUP_SIZE.map(|(_, default, _)| self.stage_number(default).unwrap_or(1));
        if WORK_GROUP_SIZE.iter().any(|&(_, _, id)| self.stage_number(id).is_some()) {
            let parts = WORK_GROUP_SIZE.iter().zip(size).map(|(&(name, _, id), default)| match self.stage_number(id) {
                Some(_) => self.expression(&self.tree.global(self.tree.specialised(name))).id,
                None => self.splat_constant(&Type::UINT, default.into()),
            });
            let parts: Vec<Word> = parts.collect();
            let has_ids = self.is_vulkan && self.vulkan_version.is_none_or(|named| named >= VulkanVersion::V1_3);
            if has_ids && self.source.is_some_and(|source| source.has_size_ids) {
                self.module.kept.extend(&parts);
                return (ExecutionMode::LocalSizeId, parts);
            }
            let id = self.composite(&Type::Vector(Scalar::Uint, 3), false, parts).id;
            self.module.decorate(
                Subject::Whole(id),
                Decoration::BuiltIn,
                Some(Operand::BuiltIn(spirv::BuiltIn::WorkgroupSize)),
            );
            self.module.kept.insert(id);
        }
        (ExecutionMode::LocalSize, size.to_vec())
    }
}
