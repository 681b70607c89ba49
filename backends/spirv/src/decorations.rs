//! The decorations of the interface: qualifiers, blocks and built-ins.

use std::rc::Rc;

use lunargoo_core::interface::{Keyword, Layout, Qualifiers, Stage, Storage, Variable};
use lunargoo_core::layout::{self, number};
use lunargoo_core::ops::spirv::built_ins::built_in;
use lunargoo_core::ops::spirv::qualifiers::{BUILT_IN_MODES, IMAGE_FORMATS, KEYWORDS, NUMBERED};
use lunargoo_core::types::{Member, Scalar, Struct, Type};
use rspirv::dr::Operand;
use rspirv::spirv::{BuiltIn, Capability, Decoration, Word};

use crate::Writer;
use crate::globals::stored;
use crate::module::Subject;

/// The entries of `layout(...)` that are no decoration, because a type says them or they change nothing.
const SAID_OTHERWISE: &[&str] = &[
    "shared",
    "packed",
    "std140",
    "std430",
    "scalar",
    "row_major",
    "column_major",
    "offset",
    "align",
    "push_constant",
    "buffer_reference",
    "buffer_reference_align",
    "depth_any",
];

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
        let stage = self.program.header.stage;
        if let Some(block) = variable.block() {
            qualifiers.keywords.retain(|&keyword| keyword == Keyword::Patch);
            let members_have = |name: &str| block.members.iter().any(|member| member.qualifiers.layout(name).is_some());
            qualifiers
                .layout
                .retain(|entry| !(matches!(&*entry.name, "location" | "xfb_offset") && members_have(&entry.name)));
        } else if variable.storage == Storage::In && stage == Stage::Fragment && must_be_flat(&variable.ty) {
            qualifiers.add(Keyword::Flat);
        } else if variable.storage == Storage::Out && self.program.header.invariant_all {
            qualifiers.add(Keyword::Invariant);
        }
        if variable.name.starts_with("gl_TessLevel") {
            qualifiers.add(Keyword::Patch);
        }
        let mut add = |name: &str, value: u32| {
            if qualifiers.layout(name).is_none() {
                qualifiers.layout.push(Layout { name: name.into(), value: Some(value.into()) });
            }
        };
        if self.is_vulkan && variable.qualifiers.layout("binding").is_some() {
            add("set", 0);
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
        decorations.sort_unstable();
        decorations.dedup();
        decorations.into_iter().for_each(|decoration| self.module.decorate(subject, decoration, None));
        for entry in &qualifiers.layout {
            let word = entry.name.as_str();
            if let Some((row, value)) = NUMBERED.iter().find(|row| row.0 == word).zip(entry.value) {
                self.module.number(subject, row.1, value as u32);
            } else if !SAID_OTHERWISE.contains(&word)
                && IMAGE_FORMATS.iter().all(|row| row.0 != word)
                && BUILT_IN_MODES.iter().all(|row| row.0 != word)
            {
                self.refuse(name, format!("`{name}`: SPIR-V has no form for `layout({word})`"));
            }
        }
    }

    /// The struct of a block, whose members take what GLSL writes on the variable.
    pub fn block_type(&mut self, variable: &Variable) -> Word {
        let Type::Struct(declared) = variable.ty.innermost() else { unreachable!("a block is a struct") };
        let is_written = |member: &&Member| !variable.is_built_in() || is_in_per_vertex(member);
        let members = declared.members.iter().filter(is_written).cloned().collect();
        let fields = Rc::new(Struct { key: declared.key.clone(), is_block: true, members });
        let id = self.struct_type(&fields, stored(variable));
        let is_old_buffer =
            variable.storage == Storage::Buffer && !self.has_storage_buffers() && !variable.is_referenced();
        self.module.mark(id, if is_old_buffer { Decoration::BufferBlock } else { Decoration::Block });

        let is_located = fields.members.iter().any(|member| member.qualifiers.layout("location").is_some());
        let mut next_location = number(&variable.qualifiers, "location").unwrap_or(0);
        for (index, member) in (0..).zip(&fields.members) {
            let (subject, mut qualifiers) = (Subject::Member(id, index), member.qualifiers.clone());
            variable.qualifiers.keywords.iter().for_each(|&keyword| qualifiers.add(keyword));
            if variable.storage == Storage::Out && self.program.header.invariant_all {
                qualifiers.add(Keyword::Invariant);
            }
            qualifiers.keywords.retain(|&keyword| variable.storage != Storage::Uniform || !is_about_memory(keyword));
            self.qualify(subject, &qualifiers, &member.name);
            let own = number(&qualifiers, "location");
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

    /// Gives the member's place among those that are written.
    pub fn use_built_in_member(&mut self, block: &Struct, index: u32) -> u32 {
        let member = &block.members[index as usize];
        if !is_in_per_vertex(member) {
            self.refuse_word(&member.name);
        }
        self.use_built_in(&member.name);
        block.members[..index as usize].iter().filter(|earlier| is_in_per_vertex(earlier)).count() as u32
    }

    pub fn built_in(&mut self, subject: Subject, name: &str, storage: Storage) {
        let Some(built_in) = built_in(name) else { return self.refuse_word(name) };
        self.module.decorate(subject, Decoration::BuiltIn, Some(Operand::BuiltIn(built_in)));
        let is_before_geometry = storage == Storage::Out && self.program.header.stage != Stage::Geometry;
        // From SPIR-V 1.6 on, this is how a load sees an earlier demotion.
        if built_in == BuiltIn::HelperInvocation && self.minor_version >= 6 {
            self.module.decorate(subject, Decoration::Volatile, None);
        }
        // The grammar lists several capabilities for each of these.
        self.module.require(match built_in {
            BuiltIn::Layer if self.minor_version >= 5 && self.source_has(Capability::ShaderLayer) => {
                Capability::ShaderLayer
            }
            BuiltIn::ViewportIndex if self.minor_version >= 5 && self.source_has(Capability::ShaderViewportIndex) => {
                Capability::ShaderViewportIndex
            }
            BuiltIn::Layer | BuiltIn::ViewportIndex if is_before_geometry => Capability::ShaderViewportIndexLayerEXT,
            _ if name.starts_with("gl_Subgroup") && self.source_has(Capability::SubgroupBallotKHR) => {
                Capability::SubgroupBallotKHR
            }
            _ if name.starts_with("gl_SubGroup") => Capability::SubgroupBallotKHR,
            _ if name.starts_with("gl_Subgroup") && name.ends_with("Mask") => Capability::GroupNonUniformBallot,
            _ if name.contains("Subgroup") => Capability::GroupNonUniform,
            _ => Capability::Shader,
        });
    }

    /// `gl_PerVertex` may declare these without the capability.
    pub fn use_built_in(&mut self, name: &str) {
        self.module.require(match (name, self.program.header.stage) {
            ("gl_ClipDistance", _) => Capability::ClipDistance,
            ("gl_CullDistance", _) => Capability::CullDistance,
            ("gl_PointSize", Stage::Geometry) => Capability::GeometryPointSize,
            ("gl_PointSize", stage) if stage != Stage::Vertex => Capability::TessellationPointSize,
            _ => Capability::Shader,
        });
    }
}

fn is_in_per_vertex(member: &Member) -> bool {
    matches!(member.name.as_str(), "gl_Position" | "gl_PointSize" | "gl_ClipDistance" | "gl_CullDistance")
}
