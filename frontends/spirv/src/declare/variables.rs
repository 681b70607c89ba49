//! The variables outside functions.

use lunargoo_gla::{Shader, Value};
use lunargoo_lang::decorations::{KEYWORDS, NUMBERED, PAYLOADS};
use lunargoo_lang::{Handle, Keyword, Layout, LayoutName, Qualifiers, Stage, Storage, Type, Usage, Variable};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, ImageFormat, Op, StorageClass};

use super::{Unit, cached};
use crate::binary::{Id, Instruction};
use crate::module::Subject;
use crate::problem::{Result, ensure, refuse};

/// What a variable of the module is in GLSL.
#[derive(Clone, Copy, Debug)]
pub enum Root<'c> {
    Variable(Value<'c>),
    /// `gl_PerVertex` with no instance name. Each member is a variable of its own.
    BuiltIns(Storage),
    /// This member of every element of `gl_in`, `gl_out` or a mesh shader's like.
    PerVertex(Value<'c>, &'static str),
}

pub(super) fn storage_of(class: StorageClass, is_buffer_block: bool) -> Result<Storage> {
    if let Some(row) = PAYLOADS.iter().find(|row| row.1 == class) {
        return Ok(row.0);
    }
    Ok(match class {
        StorageClass::Input => Storage::In,
        StorageClass::Output => Storage::Out,
        StorageClass::Uniform if is_buffer_block => Storage::Buffer,
        StorageClass::StorageBuffer | StorageClass::ShaderRecordBufferKHR => Storage::Buffer,
        StorageClass::Uniform | StorageClass::UniformConstant => Storage::Uniform,
        StorageClass::PushConstant | StorageClass::AtomicCounter => Storage::Uniform,
        StorageClass::Workgroup => Storage::Shared,
        StorageClass::Private => Storage::Private,
        _ => refuse!("a variable of the storage class {class:?} is not supported here"),
    })
}

impl<'c> Unit<'c> {
    /// Declares the interface, used or not. A built-in waits for its first use, unless to declare it says something.
    pub fn declare_interface(&self) -> Result<()> {
        if let Some(source) = self.source {
            self.copy_interface(source);
            return Ok(());
        }
        self.declare_specialised()?;
        self.declare_captured_built_ins()?;
        for variable in self.module.all(Op::Variable) {
            variable.blame(|| {
                let (class, pointee) = self.pointer_type(variable.ty)?;
                let (built_in, inner) = (self.built_in_of(variable.id.into())?, self.innermost(pointee)?);
                let is_wanted = match class {
                    _ if built_in.is_some() || self.module.has(Subject(inner.id, Some(0)), Decoration::BuiltIn) => {
                        // Each of these makes the shader run once for each sample.
                        let is_by_sample = matches!(built_in, Some(BuiltIn::SampleId | BuiltIn::SamplePosition))
                            || (self.entry.stage == Stage::Fragment
                                && self.module.has(variable.id, Decoration::Sample));
                        is_by_sample && self.entry.interface.contains(&variable.id)
                    }
                    StorageClass::Input | StorageClass::Output => self.entry.interface.contains(&variable.id),
                    StorageClass::Private => false,
                    _ if PAYLOADS.iter().any(|row| row.1 == class) => self.entry.interface.contains(&variable.id),
                    _ => self.entry.is_alone,
                };
                if is_wanted { self.root(variable).map(drop) } else { Ok(()) }
            })?;
        }
        Ok(())
    }

    fn copy_interface(&self, source: &Shader) {
        let mut scope = self.scope.borrow_mut();
        for fields in source.structs() {
            scope.reserve(fields.name());
            let (key, members) = (fields.key.clone(), fields.members.clone());
            self.shader.add_struct(lunargoo_lang::Struct { key, is_block: fields.is_block, members });
        }
        for (original, variable) in source.globals().into_iter().filter(|(_, variable)| variable.storage.is_interface())
        {
            let initializer = source.initializer(original, &variable.ty);
            let root = self.shader.add_global(&variable, initializer.as_ref());
            scope.reserve(&variable.name);
            let storage = if variable.storage == Storage::InOut { Storage::Out } else { variable.storage };
            // The members of a built-in block with no instance name are variables of their own.
            let name = match variable.block() {
                Some(_) if variable.name.is_empty() && variable.is_built_in() => continue,
                Some(block) if !variable.is_built_in() => block.name(),
                _ => &variable.name,
            };
            self.named.borrow_mut().insert((name.to_owned(), storage), root);
        }
    }

    /// A block goes by its own name, and not by its instance's.
    pub(super) fn source_variable(&self, name: &str, storage: Storage) -> Option<Value<'c>> {
        self.source.and(self.named.borrow().get(&(name.to_owned(), storage)).copied())
    }

    pub fn root(&self, variable: &Instruction) -> Result<Root<'c>> {
        cached(&self.roots, variable.id, || variable.blame(|| self.declare(variable)))
    }

    fn declare(&self, variable: &Instruction) -> Result<Root<'c>> {
        let (class, pointee) = self.pointer_type(variable.ty)?;
        ensure!(variable.word(0)? == class as u32, "a variable and its type differ in their storage class");
        let inner = self.innermost(pointee)?;
        let is_buffer_block = self.module.has(inner.id, Decoration::BufferBlock);
        let storage = storage_of(class, is_buffer_block)?;
        let is_block = inner.op == Op::TypeStruct
            && (is_buffer_block || self.module.has(inner.id, Decoration::Block))
            && !matches!(class, StorageClass::Private | StorageClass::UniformConstant);
        let names = [self.name(inner.id).filter(|_| is_block), self.name(variable.id)];
        if let Some(root) = names.into_iter().flatten().find_map(|name| self.source_variable(&name, storage)) {
            return Ok(Root::Variable(root));
        }
        if let Some(root) = self.built_in_root(variable, pointee, storage)? {
            return Ok(root);
        }
        ensure!(
            self.source.is_none() || !storage.is_interface(),
            "glslang's module has a variable that its source lacks"
        );
        self.check_payload(storage)?;
        let mut declared = match class {
            _ if storage.is_payload() => self.plain_variable(variable, storage)?,
            _ if is_block || self.needs_block(variable, storage)? => self.block_variable(variable, &inner, storage)?,
            StorageClass::Uniform
            | StorageClass::StorageBuffer
            | StorageClass::PushConstant
            | StorageClass::ShaderRecordBufferKHR => {
                refuse!("a variable of the storage class {class:?} is no block")
            }
            _ => self.plain_variable(variable, storage)?,
        };
        let is_passed = matches!(storage, Storage::In | Storage::Out);
        ensure!(!is_passed || !declared.ty.contains(&Type::is_bool), "an input or output cannot hold a bool");
        let can_hold_matrices = storage == Storage::Private || !declared.ty.contains_cooperative();
        ensure!(can_hold_matrices, "a cooperative matrix is in a variable of the storage class {class:?}");
        let initializer = match variable.operands.get(1) {
            Some(&value) if class == StorageClass::Workgroup => {
                self.module.expect(value, Op::ConstantNull)?;
                ensure!(!is_block, "GLSL cannot make a `shared` block start as zero");
                declared.qualifiers.add(Keyword::Zeroed);
                None
            }
            Some(&value) if class == StorageClass::UniformConstant => Some(self.literal(value)?),
            Some(_) => {
                let is_set_by_code = matches!(storage, Storage::Private | Storage::Out);
                // Each invocation would set it, perhaps after another has written it.
                let is_shared = storage == Storage::Out && self.entry.stage.shares_outputs();
                ensure!(
                    !is_shared,
                    "an initialiser on an output of a tessellation control or mesh shader is not supported"
                );
                ensure!(is_set_by_code, "an initialiser on a variable of the storage class {class:?} is not supported");
                None
            }
            None if storage == Storage::Private && self.module.has(variable.id, Decoration::LinkageAttributes) => {
                refuse!("a variable is imported; link the module first")
            }
            None => None,
        };
        ensure!(initializer.as_ref().is_none_or(|value| value.ty == declared.ty), "an initialiser has another type");
        Ok(Root::Variable(self.shader.add_global(&declared, initializer.as_ref())))
    }

    fn plain_variable(&self, variable: &Instruction, storage: Storage) -> Result<Variable> {
        let ((class, pointee), used) = (self.pointer_type(variable.ty)?, self.uses.of(variable.id));
        let ty = match class {
            StorageClass::AtomicCounter => self.with_innermost(pointee, Type::Opaque(Handle::Counter))?,
            _ => self.type_as_used(pointee, used)?,
        };
        let name = self.global_name(variable.id, || self.made_up_name(variable.id, storage, &ty));
        let home = if ty.is_ray_query() { Storage::Private } else { Storage::Uniform };
        ensure!(storage == home || !ty.contains_opaque(), "{}", crate::problem::HANDLE_IN_VARIABLE);
        let is_unsized = ty.contains(&Type::is_runtime_array);
        ensure!(!is_unsized || ty.handle().is_some(), "`{name}` is an array of no length");
        let mut qualifiers = self.qualifiers(variable.id.into(), storage, &ty);
        if matches!(storage, Storage::In | Storage::Out) {
            qualifiers.keywords = self.interpolation(pointee, storage, &qualifiers.keywords)?;
        }
        if let Some(op) = storage.passed_by() {
            qualifiers.set(LayoutName::Location, self.payload_location(variable, op));
        }
        if ty.has_usage(Usage::Storage) {
            let format = self.innermost(pointee)?.choice(6, ImageFormat::from_u32)?;
            match format {
                ImageFormat::Unknown if !qualifiers.has(Keyword::WriteOnly) => {
                    self.need(&["GL_EXT_shader_image_load_formatted"])
                }
                ImageFormat::Unknown => {}
                _ => qualifiers.layout.push(Layout::word(LayoutName::Format(format))),
            }
        }
        if ty.handle().is_none() {
            qualifiers.layout.retain(|entry| !matches!(entry.name, LayoutName::Set | LayoutName::Binding));
        }
        // glslang's `--auto-map-locations` gives these the locations that other uniforms were written with.
        if ty.handle().is_some() && self.shares_location(variable) {
            qualifiers.layout.retain(|entry| entry.name != LayoutName::Location);
        }
        if class == StorageClass::AtomicCounter {
            let offset = self.module.decoration(variable.id, Decoration::Offset);
            qualifiers.layout.extend(offset.map(|offset| Layout::number(LayoutName::Offset, offset)));
        }
        Ok(Variable::new(&name, ty, storage, qualifiers))
    }

    fn shares_location(&self, uniform: &Instruction) -> bool {
        fn count(ty: &Type) -> u64 {
            match ty {
                Type::Array(element, length) => count(element).saturating_mul((*length).into()),
                Type::Struct(fields) => {
                    fields.members.iter().fold(0, |sum, member| sum.saturating_add(count(&member.ty)))
                }
                _ => 1,
            }
        }
        let range = |variable: &Instruction| {
            let start = u64::from(self.module.decoration(variable.id, Decoration::Location)?);
            let (_, pointee) =
                self.pointer_type(variable.ty).ok().filter(|ty| ty.0 == StorageClass::UniformConstant)?;
            Some(start..start.saturating_add(count(&self.ty(pointee).ok()?)))
        };
        let others = self.module.all(Op::Variable).filter(|other| other.id != uniform.id);
        range(uniform)
            .is_some_and(|own| others.filter_map(range).any(|other| own.start < other.end && other.start < own.end))
    }

    fn block_variable(&self, variable: &Instruction, block: &Instruction, storage: Storage) -> Result<Variable> {
        let (class, pointee) = self.pointer_type(variable.ty)?;
        let mut qualifiers = self.qualifiers(variable.id.into(), storage, &Type::Void);
        if class == StorageClass::PushConstant {
            qualifiers.layout = vec![Layout::word(LayoutName::PushConstant)];
        }
        if class == StorageClass::ShaderRecordBufferKHR {
            ensure!(self.entry.stage.is_ray_tracing(), "only the stages of ray tracing have a shader record");
            qualifiers.layout = vec![Layout::word(LayoutName::ShaderRecord)];
        }
        let members = self.block_members(block, storage, &mut qualifiers)?;
        let is_unfit = |ty: &Type| ty.contains_opaque() || (storage != Storage::Buffer && ty.is_runtime_array());
        ensure!(
            !members.iter().any(|member| is_unfit(&member.ty)),
            "this kind of block cannot hold one of its members"
        );
        let are_names_free = members.iter().all(|member| !self.scope.borrow().has(&member.name))
            && (0..block.operands.len() as u32).all(|index| self.name(Subject(block.id, Some(index))).is_some());
        let name = if self.module.name(variable.id) == Some("") && block.id == pointee && are_names_free {
            members.iter().for_each(|member| self.scope.borrow_mut().reserve(&member.name));
            String::new()
        } else {
            self.global_name(variable.id, || self.made_up_name(variable.id, storage, &Type::Void))
        };
        let shape = self.with_innermost(pointee, Type::FLOAT)?;
        let made_up = || self.made_up_block_name(variable.id, storage, &shape, &qualifiers, &members);
        let wanted = self.name(block.id).unwrap_or_else(made_up);
        let ty = self.with_innermost(pointee, self.add_block(wanted, storage, members))?;
        Ok(Variable::new(&name, ty, storage, qualifiers))
    }

    /// Adds what the code says of the memory of a variable or a type.
    pub(super) fn qualify_by_access(&self, id: Id, qualifiers: &mut Qualifiers) {
        let access = self.uses.of(id).access;
        // GLSL's atomics all read and write. So a plain read stands in for one, and must see what others have written.
        let is_polled = access.has_atomic_load && qualifiers.has(Keyword::ReadOnly);
        let keywords = [(access.is_coherent, Keyword::Coherent), (access.is_volatile, Keyword::Volatile)];
        keywords.into_iter().filter(|row| row.0 || is_polled).for_each(|row| qualifiers.add(row.1));
        qualifiers.keywords.retain(|&keyword| keyword != Keyword::WriteOnly || !access.has_atomic_store);
    }

    /// Whether such a variable passes from one stage to another.
    pub(super) fn is_varying(&self, storage: Storage) -> bool {
        match storage {
            Storage::In => self.entry.stage != Stage::Vertex,
            Storage::Out => self.entry.stage != Stage::Fragment,
            _ => false,
        }
    }

    /// The decorations that GLSL allows on such a variable or member. SPIR-V allows more, which mean nothing there.
    pub(super) fn qualifiers(&self, subject: Subject, storage: Storage, ty: &Type) -> Qualifiers {
        let is_passed = matches!(storage, Storage::In | Storage::Out);
        let is_memory = storage == Storage::Buffer || ty.has_usage(Usage::Storage);
        let mut qualifiers = Qualifiers::of_precision(self.precision_for(subject, ty));
        for &(decoration, _) in self.module.decorations(subject) {
            let keyword = KEYWORDS.iter().find(|row| row.1 == decoration).map(|row| row.0);
            let keyword = keyword.filter(|&keyword| match keyword {
                Keyword::Invariant => storage == Storage::Out,
                _ if keyword < Keyword::Coherent => self.is_varying(storage),
                _ => is_memory,
            });
            keyword.into_iter().for_each(|keyword| qualifiers.add(keyword));
        }
        if is_memory {
            self.qualify_by_access(subject.0, &mut qualifiers);
        }
        for &(name, decoration) in NUMBERED {
            let Some(value) = self.module.decoration(subject, decoration) else { continue };
            let is_resource = matches!(storage, Storage::Uniform | Storage::Buffer) && subject.1.is_none();
            let applies = match name {
                LayoutName::Location => {
                    is_passed || (is_resource && *ty != Type::Void && !self.shader.header.is_vulkan)
                }
                LayoutName::Component | LayoutName::Index => is_passed,
                LayoutName::Set => is_resource && self.states_sets,
                LayoutName::Binding | LayoutName::InputAttachmentIndex => is_resource,
                LayoutName::Stream => storage == Storage::Out && value != 0,
                LayoutName::ConstantId => false,
                _ => storage == Storage::Out && self.entry.has(ExecutionMode::Xfb),
            };
            qualifiers.layout.extend(applies.then(|| Layout::number(name, value)));
        }
        qualifiers
    }
}
