//! Global variables and specialisation constants.

use std::rc::Rc;

use lunargoo_lang::decorations::PAYLOADS;
use lunargoo_lang::{BuiltIn, Keyword, LayoutName, Rules, Scalar, Stage, Storage, Type, Usage, Variable};
use lunargoo_tree::Global;
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, Decoration, Op, StorageClass, Word};

use crate::Writer;
use crate::instructions::is_relaxed;
use crate::module::Subject;
use crate::places::{Home, Place};
use crate::types::{Stored, holds_reference, scalar_constant};

pub fn class_of_handle(ty: &Type) -> StorageClass {
    if ty.is_counter() { StorageClass::AtomicCounter } else { StorageClass::UniformConstant }
}

pub fn is_shared_block(variable: &Variable) -> bool {
    variable.storage == Storage::Shared && variable.block().is_some()
}

impl Writer<'_> {
    /// Declares what the application can see, used or not. Built-ins and private variables wait for their first use.
    pub fn declare_interface(&mut self) {
        let globals = self.variables().enumerate();
        let (constants, others): (Vec<_>, Vec<_>) = globals.partition(|(_, v)| v.storage == Storage::Specialised);
        let is_seen = |variable: &Variable| {
            variable.storage.is_interface() && variable.storage != Storage::Shared && !variable.is_built_in()
        };
        let seen = others.into_iter().filter(|(_, variable)| is_seen(variable));
        constants.into_iter().chain(seen).for_each(|(index, _)| _ = self.global(index));
    }

    pub fn global(&mut self, index: usize) -> Home {
        if self.globals[index].is_none() {
            let global = &self.tree.globals[index];
            self.globals[index] = Some(match global.variable.storage {
                Storage::Specialised => Home::Value(Some(self.specialisation_constant(global))),
                _ => Home::Memory(self.variable(global)),
            });
        }
        self.globals[index].clone().expect("it was just declared")
    }

    fn specialisation_constant(&mut self, Global { variable, initializer }: &Global) -> Word {
        let id = match (&variable.formula, initializer, variable.ty.scalar()) {
            (Some(formula), ..) => self.expression(&self.tree.formula(formula)).id,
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
            Storage::Uniform if variable.qualifiers.states(LayoutName::PushConstant) => StorageClass::PushConstant,
            Storage::Uniform if variable.block().is_none() => class_of_handle(&variable.ty),
            Storage::Buffer if variable.is_referenced() => StorageClass::PhysicalStorageBuffer,
            Storage::Buffer if variable.is_shader_record() => StorageClass::ShaderRecordBufferKHR,
            Storage::Buffer if self.has_storage_buffers() => StorageClass::StorageBuffer,
            Storage::Uniform | Storage::Buffer => StorageClass::Uniform,
            Storage::Shared => {
                if variable.block().is_some() {
                    self.module.require(Capability::WorkgroupMemoryExplicitLayoutKHR);
                    if self.minor_version < 4 {
                        self.refuse("shared", "a `shared` block needs SPIR-V 1.4".into());
                    }
                }
                StorageClass::Workgroup
            }
            storage => PAYLOADS.iter().find(|row| row.0 == storage).map_or(StorageClass::Private, |row| row.1),
        }
    }

    fn variable(&mut self, Global { variable, initializer }: &Global) -> Place {
        let (class, qualifiers) = (self.class_of(variable), &variable.qualifiers);
        let mut place =
            Place::new(0, &self.declared_type(variable), class, is_relaxed(&variable.ty, qualifiers.precision));
        place.stored = stored(variable);
        place.is_buffer = variable.storage == Storage::Buffer;
        place.is_fixed = matches!(variable.storage, Storage::In | Storage::Uniform | Storage::Const)
            && !variable.is_changing_input(self.tree.header.stage);
        place.coherence = match variable.storage {
            Storage::Shared => self.coherence_of_shared(),
            _ if variable.is_changing_input(self.tree.header.stage) => self.coherence_of_changing_input(),
            _ if place.is_buffer || variable.ty.has_usage(Usage::Storage) => {
                self.coherence(place.coherence, qualifiers)
            }
            _ => place.coherence,
        };
        let can_hold_handles =
            (variable.storage == Storage::Uniform && variable.block().is_none()) || variable.ty.is_ray_query();
        if variable.ty.contains_opaque() && !can_hold_handles {
            self.refuse_handle(&variable.ty);
        }
        self.allow_storing(&variable.ty, class, variable.storage);
        if variable.is_referenced() {
            return Place { alignment: qualifiers.number(LayoutName::BufferReferenceAlign).or(Some(16)), ..place };
        }

        place.block = variable.block().map(|_| self.block_type(variable));
        let pointee = match place.block {
            Some(block) => self.arrays_of(block, &place.ty, place.stored != Stored::Plain),
            None => self.type_id(&place.ty, place.stored),
        };
        let mut operands = vec![Operand::StorageClass(class)];
        let initializer = initializer.as_ref().filter(|value| !holds_reference(&value.ty));
        operands.extend(initializer.map(|value| Operand::IdRef(self.constant(value))));
        if qualifiers.has(Keyword::Zeroed) {
            operands.push(Operand::IdRef(self.module.share(Op::ConstantNull, Some(pointee), Vec::new())));
        }
        let pointer = self.pointer_to(pointee, class);
        place.base = self.module.define(Op::Variable, Some(pointer), operands);
        let subject = Subject::Whole(place.base);
        self.module.name(subject, &variable.name);
        self.describe_memory(&place);
        if variable.storage.is_interface() && variable.storage != Storage::Shared {
            self.module.kept.insert(place.base);
            self.qualify(subject, &self.qualifiers_of(variable), &variable.name);
        }
        let overlaps = is_shared_block(variable) && self.variables().filter(|other| is_shared_block(other)).count() > 1;
        if overlaps || self.may_alias(variable) {
            self.module.mark(place.base, Decoration::Aliased);
        }
        if matches!(class, StorageClass::Input | StorageClass::Output) || self.minor_version >= 4 {
            self.module.kept.insert(place.base);
            self.interface.push(place.base);
        }
        if let Some(offset) = qualifiers.number(LayoutName::Offset).filter(|_| class == StorageClass::AtomicCounter) {
            self.module.number(subject, Decoration::Offset, offset);
        }
        if variable.is_built_in() && place.block.is_none() {
            self.built_in(subject, &variable.name, variable.storage);
            self.use_built_in(variable.built_in());
        }
        place
    }

    /// GLSL has no word for `Aliased`, since it is the default there. So all that can have it get it back.
    fn may_alias(&self, variable: &Variable) -> bool {
        let members = variable.block().into_iter().flat_map(|block| &block.members).map(|member| &member.qualifiers);
        self.source.is_some_and(|source| source.has_aliases)
            && (variable.storage == Storage::Buffer || variable.ty.has_usage(Usage::Storage))
            && !members.chain([&variable.qualifiers]).any(|qualifiers| qualifiers.has(Keyword::Restrict))
    }

    fn declared_type(&self, variable: &Variable) -> Type {
        match &variable.ty {
            Type::Array(element, _) if (self.tree.header.stage, variable.storage) == (Stage::Mesh, Storage::Out) => {
                Type::Array(Rc::clone(element), self.mesh_output_count(variable))
            }
            Type::Array(element, 0) if variable.is_per_vertex(self.tree.header.stage) => {
                Type::Array(Rc::clone(element), self.vertex_count(variable.storage))
            }
            Type::Vector(Scalar::Uint64, 1) if variable.built_in().is_some_and(BuiltIn::is_ballot_mask_of_64_bits) => {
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
        for scalar in [Scalar::Int8, Scalar::Uint8, Scalar::Int16, Scalar::Uint16, Scalar::Half, Scalar::BFloat] {
            let [byte, word] = match storage {
                _ if !ty.contains(&|part| part.scalar() == Some(scalar)) => continue,
                _ if class == StorageClass::PushConstant => [StoragePushConstant8, StoragePushConstant16],
                Storage::Buffer if class == StorageClass::Uniform => {
                    [UniformAndStorageBuffer8BitAccess, StorageBuffer16BitAccess]
                }
                Storage::Buffer => [StorageBuffer8BitAccess, StorageBuffer16BitAccess],
                Storage::Uniform => [UniformAndStorageBuffer8BitAccess, UniformAndStorageBuffer16BitAccess],
                Storage::In | Storage::Out => [Int8, StorageInputOutput16],
                Storage::Shared if matches!(ty.innermost(), Type::Struct(fields) if fields.is_block) => {
                    [WorkgroupMemoryExplicitLayout8BitAccessKHR, WorkgroupMemoryExplicitLayout16BitAccessKHR]
                }
                _ if scalar == Scalar::BFloat => continue,
                _ => [Int8, if scalar.is_float() { Float16 } else { Int16 }],
            };
            self.module.require(if scalar.bits() == 8 { byte } else { word });
        }
    }
}

pub fn stored(variable: &Variable) -> Stored {
    if variable.block().is_some() && matches!(variable.storage, Storage::Uniform | Storage::Buffer | Storage::Shared) {
        return Stored::LaidOut(Rules::of_block(variable));
    }
    variable.qualifiers.format().map_or(Stored::Plain, Stored::Image)
}
