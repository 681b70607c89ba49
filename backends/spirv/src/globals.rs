//! Global variables and specialisation constants, and their decorations.

use std::rc::Rc;

use lunargoo_core::interface::{Keyword, Qualifiers, Stage, Storage, Variable};
use lunargoo_core::layout::{self, Rules};
use lunargoo_core::ops::spirv::built_ins::built_in;
use lunargoo_core::ops::spirv::qualifiers::{BUILT_IN_MODES, IMAGE_FORMATS, KEYWORDS, NUMBERED};
use lunargoo_core::structure::Global;
use lunargoo_core::types::{Member, Scalar, Struct, Type};
use rspirv::dr::Operand;
use rspirv::spirv::{BuiltIn, Capability, Decoration, Op, StorageClass, Word};

use crate::Writer;
use crate::instructions::is_relaxed;
use crate::module::Subject;
use crate::places::{Home, Place};
use crate::types::{Stored, holds_reference, scalar_constant};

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

pub fn class_of_handle(ty: &Type) -> StorageClass {
    let is_counter = matches!(ty.innermost(), Type::Opaque(name) if &**name == "atomic_uint");
    if is_counter { StorageClass::AtomicCounter } else { StorageClass::UniformConstant }
}

pub fn number(qualifiers: &Qualifiers, name: &str) -> Option<u32> {
    Some(qualifiers.layout(name)?.value? as u32)
}

fn is_about_memory(keyword: Keyword) -> bool {
    keyword >= Keyword::Coherent && keyword <= Keyword::WriteOnly
}

/// Integers and doubles cannot be interpolated.
fn must_be_flat(ty: &Type) -> bool {
    ty.contains(&|part| part.is_integer() || part.scalar() == Some(Scalar::Double))
}

impl Writer<'_> {
    /// Declares what the application can see, used or not. Built-ins and private variables wait for their first use.
    pub fn declare_interface(&mut self) {
        let globals = self.program.globals.iter().map(|global| &global.variable).enumerate();
        let (constants, others): (Vec<_>, Vec<_>) = globals.partition(|(_, v)| v.storage == Storage::Specialised);
        let is_seen = |variable: &Variable| {
            variable.storage.is_interface() && variable.storage != Storage::Shared && !variable.is_built_in()
        };
        let seen = others.into_iter().filter(|(_, variable)| is_seen(variable));
        constants.into_iter().chain(seen).for_each(|(index, _)| _ = self.global(index));
    }

    pub fn global(&mut self, index: usize) -> Home {
        if self.globals[index].is_none() {
            let global = &self.program.globals[index];
            self.globals[index] = Some(match global.variable.storage {
                Storage::Specialised => Home::Value(Some(self.specialisation_constant(global))),
                _ => Home::Memory(self.variable(global)),
            });
        }
        self.globals[index].clone().expect("it was just declared")
    }

    fn specialisation_constant(&mut self, Global { variable, initializer }: &Global) -> Word {
        let id = match (&variable.formula, initializer, variable.ty.scalar()) {
            (Some(formula), ..) => self.expression(&self.program.formula(formula)).id,
            (_, Some(default), Some(scalar)) => {
                let (op, operands) = match scalar_constant(scalar, default.scalars[0]) {
                    (Op::ConstantTrue, none) => (Op::SpecConstantTrue, none),
                    (Op::ConstantFalse, none) => (Op::SpecConstantFalse, none),
                    (_, value) => (Op::SpecConstant, value),
                };
                let ty = self.plain(&variable.ty);
                let id = self.module.define(op, Some(ty), operands);
                self.module.constants.insert(id, true);
                self.module.kept.insert(id);
                self.qualify(Subject::Whole(id), &variable.qualifiers, &variable.name);
                id
            }
            _ => unreachable!("a specialisation constant has a default or a formula"),
        };
        if !variable.is_built_in() {
            self.module.name(Subject::Whole(id), &variable.name);
        }
        id
    }

    fn class_of(&mut self, variable: &Variable) -> StorageClass {
        match variable.storage {
            Storage::In => StorageClass::Input,
            Storage::Out => StorageClass::Output,
            Storage::InOut => {
                self.refuse(&variable.name, format!("`{}`: SPIR-V has no framebuffer fetch", variable.name));
                StorageClass::Output
            }
            Storage::Uniform if variable.qualifiers.layout("push_constant").is_some() => StorageClass::PushConstant,
            Storage::Uniform if variable.block().is_none() => class_of_handle(&variable.ty),
            Storage::Buffer if variable.is_referenced() => StorageClass::PhysicalStorageBuffer,
            Storage::Buffer if self.is_vulkan => StorageClass::StorageBuffer,
            Storage::Uniform | Storage::Buffer => StorageClass::Uniform,
            Storage::Shared => {
                if variable.block().is_some() {
                    self.refuse("shared", "a `shared` block needs SPIR-V 1.4".into());
                }
                StorageClass::Workgroup
            }
            _ => StorageClass::Private,
        }
    }

    fn variable(&mut self, Global { variable, initializer }: &Global) -> Place {
        let (class, qualifiers) = (self.class_of(variable), &variable.qualifiers);
        let mut place =
            Place::new(0, &self.declared_type(variable), class, is_relaxed(&variable.ty, qualifiers.precision));
        place.stored = stored(variable);
        place.is_fixed = matches!(variable.storage, Storage::In | Storage::Uniform | Storage::Const)
            && variable.name != "gl_HelperInvocation";
        if variable.ty.contains_opaque() && (variable.storage != Storage::Uniform || variable.block().is_some()) {
            self.refuse_handle(&variable.ty);
        }
        self.allow_storing(&variable.ty, class, variable.storage);
        if variable.is_referenced() {
            return Place { alignment: number(qualifiers, "buffer_reference_align").or(Some(16)), ..place };
        }

        place.block = variable.block().map(|_| self.block_type(variable));
        let pointee = match place.block {
            Some(block) => self.arrays_of(block, &place.ty, place.stored != Stored::Plain),
            None => self.type_id(&place.ty, place.stored),
        };
        let mut operands = vec![Operand::StorageClass(class)];
        let initializer = initializer.as_ref().filter(|value| !holds_reference(&value.ty));
        operands.extend(initializer.map(|value| Operand::IdRef(self.constant(value))));
        let pointer = self.pointer_to(pointee, class);
        place.base = self.module.define(Op::Variable, Some(pointer), operands);
        let subject = Subject::Whole(place.base);
        self.module.name(subject, &variable.name);
        self.describe_memory(&place);
        if variable.storage.is_interface() && variable.storage != Storage::Shared {
            self.module.kept.insert(place.base);
            self.qualify(subject, &self.qualifiers_of(variable), &variable.name);
        }
        if matches!(class, StorageClass::Input | StorageClass::Output) {
            self.interface.push(place.base);
        }
        if let Some(offset) = number(qualifiers, "offset").filter(|_| class == StorageClass::AtomicCounter) {
            self.module.number(subject, Decoration::Offset, offset);
        }
        if variable.is_built_in() && place.block.is_none() {
            self.built_in(subject, &variable.name, variable.storage);
            self.use_built_in(&variable.name);
        }
        place
    }

    fn declared_type(&self, variable: &Variable) -> Type {
        match &variable.ty {
            Type::Array(element, 0) if variable.is_per_vertex(self.program.header.stage) => {
                Type::Array(Rc::clone(element), self.vertex_count(variable.storage))
            }
            Type::Vector(Scalar::Uint64, 1) if variable.name.starts_with("gl_SubGroup") => {
                Type::Vector(Scalar::Uint, 4)
            }
            ty => ty.clone(),
        }
    }

    /// `block` with the dimensions of `shape`.
    fn arrays_of(&mut self, block: Word, shape: &Type, can_be_open: bool) -> Word {
        let Some(element) = shape.element() else { return block };
        let element = self.arrays_of(block, element, false);
        self.array_of(element, shape, None, can_be_open)
    }

    /// The decorations that any variable may need.
    pub fn describe_memory(&mut self, place: &Place) {
        if place.is_relaxed {
            self.module.mark(place.base, Decoration::RelaxedPrecision);
        }
        if let Type::Reference(_) = place.ty.innermost() {
            self.module.mark(place.base, Decoration::AliasedPointer);
        }
        if place.class == StorageClass::Function {
            self.allow_storing(&place.ty, place.class, Storage::Local);
        }
    }

    /// Requires what it takes to keep 8-bit and 16-bit numbers there.
    fn allow_storing(&mut self, ty: &Type, class: StorageClass, storage: Storage) {
        use Capability::*;
        for scalar in [Scalar::Int8, Scalar::Uint8, Scalar::Int16, Scalar::Uint16, Scalar::Half] {
            let [byte, word] = match storage {
                _ if !ty.contains(&|part| part.scalar() == Some(scalar)) => continue,
                _ if class == StorageClass::PushConstant => [StoragePushConstant8, StoragePushConstant16],
                Storage::Buffer => [StorageBuffer8BitAccess, StorageBuffer16BitAccess],
                Storage::Uniform => [UniformAndStorageBuffer8BitAccess, UniformAndStorageBuffer16BitAccess],
                Storage::In | Storage::Out => [Int8, StorageInputOutput16],
                _ => [Int8, if scalar.is_float() { Float16 } else { Int16 }],
            };
            self.module.require(if scalar.bits() == 8 { byte } else { word });
        }
    }

    /// What SPIR-V wants on the variable itself.
    fn qualifiers_of(&self, variable: &Variable) -> Qualifiers {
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
                qualifiers
                    .layout
                    .push(lunargoo_core::interface::Layout { name: name.into(), value: Some(value.into()) });
            }
        };
        if self.is_vulkan && variable.qualifiers.layout("binding").is_some() {
            add("set", 0);
        }
        self.feedback_of(variable).into_iter().flatten().for_each(|(name, value)| add(name, value));
        qualifiers
    }

    fn qualify(&mut self, subject: Subject, qualifiers: &Qualifiers, name: &str) {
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
        let is_old_buffer = variable.storage == Storage::Buffer && !self.is_vulkan && !variable.is_referenced();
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

    fn built_in(&mut self, subject: Subject, name: &str, storage: Storage) {
        let Some(built_in) = built_in(name) else { return self.refuse_word(name) };
        self.module.decorate(subject, Decoration::BuiltIn, Some(Operand::BuiltIn(built_in)));
        let is_before_geometry = storage == Storage::Out && self.program.header.stage != Stage::Geometry;
        // The grammar lists several capabilities for each of these.
        self.module.require(match built_in {
            BuiltIn::Layer | BuiltIn::ViewportIndex if is_before_geometry => Capability::ShaderViewportIndexLayerEXT,
            _ if name.starts_with("gl_SubGroup") => Capability::SubgroupBallotKHR,
            _ if name.starts_with("gl_Subgroup") && name.ends_with("Mask") => Capability::GroupNonUniformBallot,
            _ if name.contains("Subgroup") => Capability::GroupNonUniform,
            _ => Capability::Shader,
        });
    }

    /// `gl_PerVertex` may declare these without the capability.
    fn use_built_in(&mut self, name: &str) {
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

fn stored(variable: &Variable) -> Stored {
    if variable.block().is_some() && matches!(variable.storage, Storage::Uniform | Storage::Buffer) {
        return Stored::LaidOut(Rules::of_block(variable));
    }
    let format = IMAGE_FORMATS.iter().find(|row| variable.qualifiers.layout(row.0).is_some());
    format.map_or(Stored::Plain, |row| Stored::Image(row.1))
}
