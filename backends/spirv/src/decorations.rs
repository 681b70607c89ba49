//! The decorations of the interface: qualifiers, blocks and built-ins.

use std::rc::Rc;

use lunargoo_lang::decorations::{BUILT_IN_MODES, KEYWORDS, NUMBERED};
use lunargoo_lang::{
    BuiltIn, Keyword, Layout, LayoutName, Member, Qualifiers, Scalar, Stage, Storage, Struct, Type, Variable, layout,
};
use lunargoo_tree::{Expr, Kind, Tree};
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, Decoration, Word};

use crate::Writer;
use crate::globals::stored;
use crate::module::Subject;

/// Whether an entry of `layout(...)` is no decoration, because a type or a mode says it, or it changes nothing.
fn is_said_otherwise(name: LayoutName) -> bool {
    (LayoutName::Shared..=LayoutName::BufferReferenceAlign).contains(&name)
        || matches!(name, LayoutName::Format(_) | LayoutName::Offset | LayoutName::Align | LayoutName::DepthAny)
        || BUILT_IN_MODES.iter().any(|row| row.0 == name)
}

fn is_about_memory(keyword: Keyword) -> bool {
    keyword >= Keyword::Coherent && keyword <= Keyword::WriteOnly
}

/// Integers and doubles cannot be interpolated.
fn must_be_flat(ty: &Type) -> bool {
    ty.contains(&|part| part.is_integer() || part.scalar() == Some(Scalar::Double))
}

impl Writer<'_> {
    /// What SPIR-V wants on the variable itself.
    pub fn qualifiers_of(&self, variable: &Variable) -> Qualifiers {
        let mut qualifiers = variable.qualifiers.clone();
        let stage = self.tree.header.stage;
        if let Some(block) = variable.block() {
            qualifiers.keywords.retain(|keyword| matches!(keyword, Keyword::Patch | Keyword::PerPrimitive));
            let members_have = |name: LayoutName| block.members.iter().any(|member| member.qualifiers.states(name));
            qualifiers.layout.retain(|entry| {
                !(matches!(entry.name, LayoutName::Location | LayoutName::XfbOffset) && members_have(entry.name))
            });
        } else if variable.storage == Storage::In && stage == Stage::Fragment && must_be_flat(&variable.ty) {
            qualifiers.add(Keyword::Flat);
        } else if variable.storage == Storage::Out && self.tree.header.invariant_all {
            qualifiers.add(Keyword::Invariant);
        }
        if variable.storage.is_payload() && self.source.is_some_and(|source| !source.locates_payloads) {
            qualifiers.remove(LayoutName::Location);
        }
        // `built_in` says that of an input, which cannot be `Coherent` too.
        qualifiers.keywords.retain(|&keyword| keyword != Keyword::Volatile || variable.storage != Storage::In);
        if matches!(variable.built_in(), Some(BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner)) {
            qualifiers.add(Keyword::Patch);
        }
        let mut add = |name: LayoutName, value: u32| {
            if !qualifiers.states(name) {
                qualifiers.layout.push(Layout::number(name, value));
            }
        };
        if self.is_vulkan && variable.qualifiers.states(LayoutName::Binding) {
            add(LayoutName::Set, 0);
        }
        self.feedback_of(variable).into_iter().flatten().for_each(|(name, value)| add(name, value));
        qualifiers
    }

    pub fn qualify(&mut self, subject: Subject, qualifiers: &Qualifiers, name: &str) {
        let mut decorations = Vec::new();
        for &keyword in &qualifiers.keywords {
            decorations.extend(KEYWORDS.iter().find(|row| row.0 == keyword).map(|row| row.1));
            // Outside Vulkan's memory model, only coherent memory can be seen by other invocations.
            decorations
                .extend(matches!(keyword, Keyword::Volatile | Keyword::NonPrivate).then_some(Decoration::Coherent));
        }
        if self.has_vulkan_memory_model() {
            decorations.retain(|decoration| !matches!(decoration, Decoration::Coherent | Decoration::Volatile));
        }
        decorations.sort_unstable();
        decorations.dedup();
        decorations.into_iter().for_each(|decoration| self.module.decorate(subject, decoration, None));
        for entry in &qualifiers.layout {
            let word = entry.name;
            if let Some((row, value)) = NUMBERED.iter().find(|row| row.0 == word).zip(entry.value) {
                self.module.number(subject, row.1, value as u32);
            } else if let Some(number) = word.decoration() {
                self.module.decorate_by_number(subject, number, entry.value.map(|value| value as u32));
            } else if !is_said_otherwise(word) {
                self.refuse(name, format!("`{name}`: SPIR-V has no form for `layout({word})`"));
            }
        }
    }

    /// The struct of a block, whose members take what GLSL writes on the variable.
    pub fn block_type(&mut self, variable: &Variable) -> Word {
        let Type::Struct(declared) = variable.ty.innermost() else { unreachable!("a block is a struct") };
        let is_written = |member: &&Member| !variable.is_built_in() || self.writes_member(member);
        let members = declared.members.iter().filter(is_written).cloned().collect();
        let fields = Rc::new(Struct { key: declared.key.clone(), is_block: true, members });
        let id = self.struct_type(&fields, stored(variable));
        let is_old_buffer = variable.storage == Storage::Buffer
            && !self.has_storage_buffers()
            && !variable.is_referenced()
            && !variable.is_shader_record();
        self.module.mark(id, if is_old_buffer { Decoration::BufferBlock } else { Decoration::Block });

        let is_located = fields.members.iter().any(|member| member.qualifiers.states(LayoutName::Location));
        let mut next_location = variable.qualifiers.number(LayoutName::Location).unwrap_or(0);
        for (index, member) in (0..).zip(&fields.members) {
            let (subject, mut qualifiers) = (Subject::Member(id, index), member.qualifiers.clone());
            variable.qualifiers.keywords.iter().for_each(|&keyword| qualifiers.add(keyword));
            if variable.storage == Storage::Out && self.tree.header.invariant_all {
                qualifiers.add(Keyword::Invariant);
            }
            qualifiers.keywords.retain(|&keyword| variable.storage != Storage::Uniform || !is_about_memory(keyword));
            self.qualify(subject, &qualifiers, &member.name);
            let own = qualifiers.number(LayoutName::Location);
            if is_located && own.is_none() {
                self.module.number(subject, Decoration::Location, next_location);
            }
            next_location = own.unwrap_or(next_location).saturating_add(layout::locations(&member.ty));
            if variable.is_built_in() {
                self.built_in(subject, &member.name, variable.storage);
            }
        }
        id
    }

    fn writes_member(&self, member: &Member) -> bool {
        member.built_in().is_some_and(|own| self.built_in_members.contains(&own))
    }

    /// Gives the member's place among those that are written.
    pub fn use_built_in_member(&mut self, block: &Struct, index: u32) -> u32 {
        let member = &block.members[index as usize];
        if !self.writes_member(member) {
            self.refuse_word(&member.name);
        }
        self.use_built_in(member.built_in());
        block.members[..index as usize].iter().filter(|earlier| self.writes_member(earlier)).count() as u32
    }

    pub fn built_in(&mut self, subject: Subject, name: &str, storage: Storage) {
        let known = BuiltIn::named(name).and_then(|own| Some((own, own.spirv()?)));
        let Some((built_in, decoration)) = known else { return self.refuse_word(name) };
        self.module.decorate(subject, Decoration::BuiltIn, Some(Operand::BuiltIn(decoration)));
        let stage = self.tree.header.stage;
        let is_before_geometry = storage == Storage::Out && stage < Stage::Geometry;
        // This is how a load sees an earlier trace, or from SPIR-V 1.6 on a demotion.
        let can_change =
            built_in.can_change(stage) && (built_in != BuiltIn::HelperInvocation || self.minor_version >= 6);
        if can_change && !self.has_vulkan_memory_model() {
            self.module.decorate(subject, Decoration::Volatile, None);
        }
        let is_of_subgroup = built_in.is_ballot_mask()
            || matches!(built_in, BuiltIn::SubgroupSize | BuiltIn::SubgroupId | BuiltIn::SubgroupInvocationId);
        // The grammar lists several capabilities for each of these.
        self.module.require(match built_in {
            BuiltIn::Layer if self.minor_version >= 5 && self.source_has(Capability::ShaderLayer) => {
                Capability::ShaderLayer
            }
            BuiltIn::ViewportIndex if self.minor_version >= 5 && self.source_has(Capability::ShaderViewportIndex) => {
                Capability::ShaderViewportIndex
            }
            BuiltIn::Layer | BuiltIn::ViewportIndex if is_before_geometry => Capability::ShaderViewportIndexLayerEXT,
            BuiltIn::NumSubgroups => Capability::GroupNonUniform,
            BuiltIn::SubgroupSizeArb | BuiltIn::SubgroupInvocationArb => Capability::SubgroupBallotKHR,
            _ if built_in.is_ballot_mask_of_64_bits() => Capability::SubgroupBallotKHR,
            _ if is_of_subgroup && self.source_has(Capability::SubgroupBallotKHR) => Capability::SubgroupBallotKHR,
            _ if built_in.is_ballot_mask() => Capability::GroupNonUniformBallot,
            _ if is_of_subgroup => Capability::GroupNonUniform,
            _ => Capability::Shader,
        });
    }

    /// `gl_PerVertex` may declare these without the capability.
    pub fn use_built_in(&mut self, built_in: Option<BuiltIn>) {
        self.module.require(match (built_in, self.tree.header.stage) {
            (Some(BuiltIn::ClipDistance), _) => Capability::ClipDistance,
            (Some(BuiltIn::CullDistance), _) => Capability::CullDistance,
            (Some(BuiltIn::PointSize), Stage::Geometry) => Capability::GeometryPointSize,
            (Some(BuiltIn::PointSize), Stage::TessellationControl | Stage::TessellationEvaluation) => {
                Capability::TessellationPointSize
            }
            _ => Capability::Shader,
        });
    }
}

/// Those of `gl_PerVertex`, and what a mesh shader says of its primitives. The rest of that would need capabilities.
pub fn built_in_members(tree: &Tree) -> Vec<BuiltIn> {
    let mut members = vec![BuiltIn::Position, BuiltIn::PointSize, BuiltIn::ClipDistance, BuiltIn::CullDistance];
    if tree.header.stage == Stage::Mesh {
        tree.walk_expressions(&mut |expr| {
            if let (Kind::Member(index), [Expr { ty: Type::Struct(block), .. }]) = (&expr.kind, &expr.operands[..]) {
                members.extend(block.members[*index as usize].built_in().filter(|own| !members.contains(own)));
            }
        });
    }
    members
}
