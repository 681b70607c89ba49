//! The instructions that make and follow pointers.

use lunargoo_gla::{Callee, Value};
use lunargoo_lang::{BuiltIn as Known, Literal, Op, Scalar, Stage, Storage, Type};
use rspirv::spirv::{BuiltIn, Decoration, Op as S, StorageClass};
use rustc_hash::FxHashSet;

use super::places::{Base, Place};
use super::{Item, Lowering, Operand};
use crate::binary::{Id, Instruction};
use crate::declare::Root;
use crate::problem::{Result, ensure, refuse};

impl<'c> Lowering<'c> {
    pub fn global(&self, variable: &Instruction) -> Result<Place<'c>> {
        let pointee = self.unit.pointer_type(variable.ty)?.1;
        Ok(match self.unit.root(variable)? {
            Root::Variable(root) => {
                let is_volatile = variable.word(0)? == StorageClass::Workgroup as u32
                    && (self.unit.uses.of(variable.id).access.is_volatile
                        || self.unit.module.has(variable.id, Decoration::Volatile));
                Place { is_volatile, ..self.whole_variable(root, pointee) }
            }
            Root::BuiltIns(storage) => Place::whole(Base::BuiltIns(storage), Type::Void, pointee, None),
            Root::PerVertex(root, member) => {
                Place { per_vertex_member: Some(member), ..self.whole_variable(root, pointee) }
            }
        })
    }

    /// At the start of `main`.
    pub fn initialise_globals(&mut self) -> Result<()> {
        let unit = self.unit;
        for variable in unit.module.all(S::Variable) {
            let &[class, value] = variable.operands else { continue };
            let is_wanted = match StorageClass::from_u32(class) {
                Some(StorageClass::Private) => unit.uses.of(variable.id).mentions > 0,
                Some(StorageClass::Output) => unit.entry.interface.contains(&variable.id),
                _ => false,
            };
            if is_wanted {
                variable.blame(|| {
                    let value = self.value(value)?;
                    self.write(&self.global(variable)?, value)
                })?;
            }
        }
        Ok(())
    }

    pub fn local(&mut self, variable: &Instruction) -> Result<Place<'c>> {
        let (class, pointee) = self.unit.pointer_type(variable.ty)?;
        ensure!(class == StorageClass::Function, "a variable of the storage class {class:?} is inside a function");
        let ty = self.unit.data_type(pointee)?;
        if ty.is_ray_query() {
            return Ok(self.whole_variable(self.unit.ray_query(variable, ty)?, pointee));
        }
        // glslang copies each argument to a variable of this name.
        let name = self.unit.name(variable.id).filter(|name| name != "param").unwrap_or_default();
        let place =
            self.new_variable(&name, pointee, self.stated(variable), self.unit.uses.of(variable.id).is_indexed)?;
        if let Some(&initial) = variable.operands.get(1) {
            let value = self.value(initial)?;
            self.write(&place, value)?;
        }
        Ok(place)
    }

    pub fn pointer(&mut self, id: Id) -> Result<Place<'c>> {
        match self.item(id)? {
            Item::Pointer(place) => Ok(place),
            Item::Value(reference @ Operand { ty: Type::Reference(_), .. }) => {
                self.follow(&reference, self.unit.module.type_id(id)?)
            }
            _ => refuse!("%{id} is no pointer that can be followed here"),
        }
    }

    /// What a buffer reference of the pointer type `ty` leads to.
    fn follow(&self, reference: &Operand<'c>, ty: Id) -> Result<Place<'c>> {
        let pointee = self.unit.pointer_type(ty)?.1;
        let mut place = self.whole_variable(self.unit.referenced(pointee)?, pointee);
        place.enter(reference.value, 0);
        self.unwrap(&mut place)?;
        Ok(place)
    }

    pub fn index(&mut self, id: Id) -> Result<Operand<'c>> {
        let index = self.integer(id)?;
        Ok(match (index.ty.scalar(), index.value.as_int()) {
            (Some(Scalar::Int | Scalar::Uint), _) => index,
            (_, Some(known)) => self.number(&Type::INT, Literal::Int(known.into())),
            _ => self.convert(&index, &Type::INT, self.ceiling()),
        })
    }

    pub fn access_chain(&mut self, chain: &Instruction) -> Result<Item<'c>> {
        let (base, mut indices) = (chain.word(0)?, chain.from(1)?);
        let mut place = if chain.op == S::PtrAccessChain {
            let (moved, ty) = (self.move_reference(base, chain.word(1)?)?, self.unit.module.type_id(base)?);
            indices = &indices[1..];
            if indices.is_empty() {
                return Ok(Item::Value(moved));
            }
            self.follow(&moved, ty)?
        } else {
            self.pointer(base)?
        };
        for &id in indices {
            let mut index = self.index(id)?;
            if let Some(variable) = self.variable_of(&place).filter(|_| place.path.is_empty()) {
                let is_descriptor = matches!(variable.storage, Storage::Uniform | Storage::Buffer)
                    && variable.ty.element().is_some()
                    && self.unit.shader.header.is_vulkan;
                let varies =
                    self.unit.uses.non_uniform.contains(&chain.id) || self.unit.module.has(id, Decoration::NonUniform);
                if is_descriptor && varies && !index.value.is_constant() {
                    index = self.compute(Op::NonUniform, &[index.clone()], &index.ty, index.precision);
                }
                place.is_own_vertex = self.unit.entry.stage == Stage::TessellationControl
                    && variable.storage == Storage::Out
                    && self.is_invocation_id(id);
            }
            place = self.step(place, index.value)?;
        }
        Ok(Item::Pointer(place))
    }

    /// A buffer reference, `count` elements further on.
    fn move_reference(&mut self, base: Id, count: Id) -> Result<Operand<'c>> {
        let reference = self.value_that(base, "a buffer reference", |ty| matches!(ty, Type::Reference(_)))?;
        let Some(stride) = self.unit.module.decoration(self.unit.module.type_id(base)?, Decoration::ArrayStride) else {
            refuse!("the type of %{base} has no stride")
        };
        self.unit.needs.borrow_mut().push(crate::dialect::INT64);
        let (wide, ceiling) = (Type::Vector(Scalar::Uint64, 1), self.ceiling());
        let count = self.integer(count)?;
        let count = self.convert(&count.with_sign(true), &wide.with_sign(true), ceiling);
        let factors = [count.with_sign(false), self.number(&wide, Literal::Int(stride.into()))];
        let terms = [self.cast(&reference, &wide), self.compute(Op::Multiply, &factors, &wide, ceiling)];
        Ok(self.cast(&self.compute(Op::Add, &terms, &wide, ceiling), &reference.ty))
    }

    /// Whether `id` is `gl_InvocationID`, or a copy of it by way of any variables and parameters.
    fn is_invocation_id(&self, id: Id) -> bool {
        let (module, mut seen, mut pending) = (self.unit.module, FxHashSet::default(), vec![id]);
        let mut is_found = false;
        while let Some(id) = pending.pop() {
            let Ok(found) = module.definition(id) else { return false };
            let sources = &self.unit.uses.of(id).sources;
            match found.op {
                _ if !seen.insert(id) => {}
                S::Variable if module.decoration(id, Decoration::BuiltIn) == Some(BuiltIn::InvocationId as u32) => {
                    is_found = true;
                }
                S::Variable | S::FunctionParameter if !sources.is_empty() && found.operands.len() < 2 => {
                    pending.extend(sources)
                }
                S::Load | S::Bitcast | S::CopyObject => pending.extend(found.operands.first()),
                _ => return false,
            }
        }
        // The structurizer writes the index by name.
        is_found && self.unit.shader.globals().iter().any(|(_, variable)| variable.is(Known::InvocationId))
    }

    pub fn load(&mut self, load: &Instruction) -> Result<Operand<'c>> {
        let place = self.pointer(load.word(0)?)?;
        ensure!(place.pointee == load.ty, "a load has another type than its pointer");
        let operand = self.read(&place)?;
        let is_handle = self.unit.ty(load.ty)?.contains_opaque();
        ensure!(is_handle == operand.ty.contains_opaque(), "a `{}` cannot be loaded", operand.ty);
        Ok(operand)
    }

    pub fn store(&mut self, store: &Instruction) -> Result<()> {
        let [to, from] = store.words()?;
        let value = match store.op {
            S::Store => self.value(from)?,
            _ => self.pointer(from).and_then(|place| self.read(&place))?,
        };
        self.pointer(to).and_then(|place| self.write(&place, value))
    }

    pub fn array_length(&mut self, length: &Instruction) -> Result<Operand<'c>> {
        let [block, member] = length.words()?;
        let array = self.pointer(block).and_then(|block| self.step(block, self.b.index(member)))?;
        ensure!(array.ty.is_runtime_array(), "a `{}` has no length at run time", array.ty);
        let value = self.on_place(Op::ArrayLength, &array, &[], &Type::INT)?;
        let operand = Operand { value, ty: Type::INT, precision: self.ceiling() };
        Ok(operand.with_sign(self.unit.ty(length.ty)?.is_signed()))
    }

    /// An operation that takes a variable rather than its value.
    pub fn on_place(&self, op: Op, place: &Place, rest: &[Operand], result: &Type) -> Result<Value<'c>> {
        let Base::Memory(root) = place.base else { refuse!("`{}` needs a variable of the interface", op.info().name) };
        Ok(self.b.call_on_place(Callee::new(op, result.clone(), []), root, &place.path, &place.ty, rest))
    }
}
