//! What a pointer points to: a variable and a path into it. Reads and writes convert between the type that the
//! module gives it and the type that it has in GLSL.

use lunargoo_gla::{Typed, Value};
use lunargoo_lang::{BuiltIn, Op, Precision, Qualifiers, Scalar, Stage, Storage, Type, Variable};
use rspirv::spirv::{Decoration, Op as S};

use super::{Lowering, Operand};
use crate::binary::Id;
use crate::module::Subject;
use crate::problem::{HANDLE_IN_VARIABLE, Result, ensure, refuse};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Base<'c> {
    /// Reached by `gla.load` and `gla.store`.
    Memory(Value<'c>),
    /// A plain `alloca`. It is written at constant indices only.
    Slot(Value<'c>),
    /// A parameter that is never written.
    Value(Value<'c>),
    /// `gl_PerVertex` with no instance name, before a member is chosen.
    BuiltIns(Storage),
}

#[derive(Clone, Debug)]
pub struct Place<'c> {
    pub base: Base<'c>,
    pub base_type: Type,
    pub path: Vec<Value<'c>>,
    /// What the path leads to, in GLSL and in the module.
    pub ty: Type,
    pub pointee: Id,
    pub precision: Option<Precision>,
    /// For the values that it is given.
    pub name: String,
    /// The member of `gl_in` or `gl_out` that follows the first index.
    pub per_vertex_member: Option<&'static str>,
    /// For a member that is split, the path ends at its struct, and this is the member for its first part.
    pub first_part: Option<u32>,
    /// Whether its first index is known to be `gl_InvocationID`.
    pub is_own_vertex: bool,
    /// Whether it is shared memory that is volatile, which GLSL has no qualifier for.
    pub is_volatile: bool,
}

impl<'c> Place<'c> {
    pub fn whole(base: Base<'c>, ty: Type, pointee: Id, precision: Option<Precision>) -> Self {
        let (base_type, (path, name, per_vertex_member, first_part)) = (ty.clone(), Default::default());
        Self {
            base,
            base_type,
            path,
            ty,
            pointee,
            precision,
            name,
            per_vertex_member,
            first_part,
            is_own_vertex: false,
            is_volatile: false,
        }
    }

    /// `part` is the number of a member, and may be anything for an element.
    pub fn enter(&mut self, index: Value<'c>, part: u32) {
        (self.precision, self.ty) = (self.ty.part_precision(part, self.precision), self.ty.part(part));
        self.path.push(index);
    }
}

fn member_named(ty: &Type, name: &str) -> Option<u32> {
    let Type::Struct(fields) = ty else { return None };
    fields.members.iter().position(|member| member.name == name).map(|place| place as u32)
}

impl<'c> Lowering<'c> {
    pub fn whole_variable(&self, root: Value<'c>, pointee: Id) -> Place<'c> {
        let variable = self.unit.shader.variable(root).expect("it was declared as a variable");
        let name = if variable.storage.is_interface() { String::new() } else { variable.name.clone() };
        Place { name, ..Place::whole(Base::Memory(root), variable.ty.clone(), pointee, variable.qualifiers.precision) }
    }

    /// `is_indexed` says whether it is written at an index found at run time.
    pub fn new_variable(
        &self,
        name: &str,
        pointee: Id,
        precision: Option<Precision>,
        is_indexed: bool,
    ) -> Result<Place<'c>> {
        let ty = self.unit.data_type(pointee)?;
        ensure!(!ty.contains_opaque(), "{}", HANDLE_IN_VARIABLE);
        ensure!(!ty.contains(&Type::is_runtime_array), "a local variable is an array of no length");
        let precision = precision.filter(|_| ty.takes_precision());
        let base = if ty.is_aggregate() || is_indexed || ty.cooperative().is_some() {
            let variable = Variable::new(name, ty.clone(), Storage::Local, Qualifiers::of_precision(precision));
            Base::Memory(self.b.add_local(self.function, &variable))
        } else {
            Base::Slot(self.b.add_slot(self.function, name, &ty))
        };
        Ok(Place { name: name.to_owned(), ..Place::whole(base, ty, pointee, precision) })
    }

    pub fn variable_of(&self, place: &Place) -> Option<std::rc::Rc<Variable>> {
        if let Base::Memory(root) = place.base { self.unit.shader.variable(root) } else { None }
    }

    /// A member, element, column or lane.
    pub fn step(&self, mut place: Place<'c>, index: Value<'c>) -> Result<Place<'c>> {
        let declaration = self.unit.module.declaration(place.pointee)?;
        if declaration.op == S::TypeStruct {
            let Some((member, &ty)) =
                index.as_int().and_then(|i| Some((i as usize, declaration.operands.get(i as usize)?)))
            else {
                refuse!("an index into a struct is no constant, or is past its last member")
            };
            if let Base::BuiltIns(storage) = place.base {
                let root = self.unit.built_in(Subject(declaration.id, Some(member as u32)), ty, storage)?;
                return Ok(self.whole_variable(root, ty));
            }
            let name = &self.unit.member_names(&declaration)?[member];
            if member_named(&place.ty, name).is_none() {
                place.first_part = member_named(&place.ty, &self.unit.part_name(&declaration, member as u32, 0)?);
            }
            let is_row_major = self.unit.module.has(Subject(declaration.id, Some(member as u32)), Decoration::RowMajor);
            match (place.first_part, self.unit.module.declaration(ty)?.op) {
                (Some(first), S::TypeMatrix) if is_row_major => return self.split_rows(&place, first, ty),
                (Some(_), _) => {}
                (None, _) => self.enter_member(&mut place, name)?,
            }
            return Ok(Place { pointee: ty, ..place });
        }
        if let Some(first) = place.first_part {
            return self.split_part(place, first, index);
        }
        let has_parts = matches!(declaration.op, S::TypeArray | S::TypeRuntimeArray | S::TypeVector | S::TypeMatrix);
        let is_indexable =
            !matches!(place.ty, Type::Struct(_)) && (place.ty.element().is_some() || place.ty.part_count() > 0);
        let is_cooperative = declaration.op == S::TypeCooperativeMatrixKHR && place.ty.cooperative().is_some();
        ensure!(is_cooperative || (has_parts && is_indexable), "a `{}` cannot be indexed like this", place.ty);
        place.enter(index, 0);
        place.pointee = declaration.word(0)?;
        match place.per_vertex_member.take() {
            Some(name) => self.enter_member(&mut place, name)?,
            None => self.unwrap(&mut place)?,
        }
        Ok(place)
    }

    fn enter_member(&self, place: &mut Place<'c>, name: &str) -> Result<()> {
        let Some(member) = member_named(&place.ty, name) else {
            refuse!("`{name}` is used, though it or its capability is not declared")
        };
        place.enter(self.b.index(member), member);
        Ok(())
    }

    fn split_part(&self, mut place: Place<'c>, first: u32, index: Value<'c>) -> Result<Place<'c>> {
        let (ty, pointee) = (self.unit.ty(place.pointee)?, self.unit.module.declaration(place.pointee)?.word(0)?);
        match index.as_int().filter(|&part| part < ty.part_count().into()) {
            Some(part) => place.enter(self.b.index(first + part as u32), first + part as u32),
            None => {
                place = self.snapshot(&place, self.read(&place)?)?;
                place.enter(index, 0);
            }
        }
        place = Place { pointee, first_part: None, ..place };
        self.unwrap(&mut place)?;
        Ok(place)
    }

    /// The matrix of the type `pointee` whose rows are members, from `first` on.
    fn split_rows(&self, holder: &Place<'c>, first: u32, pointee: Id) -> Result<Place<'c>> {
        let ty = self.unit.ty(pointee)?;
        let Type::Matrix { scalar, columns, rows } = ty else { unreachable!("the caller checked") };
        let row = |member: u32| {
            let mut row = holder.clone();
            row.enter(self.b.index(member), member);
            self.read_whole(&row)
        };
        let all: Vec<Operand> = (first..first + rows).map(row).collect();
        let precision = all[0].precision;
        let transposed = self.assemble(&Type::Matrix { scalar, columns: rows, rows: columns }, all, precision)?;
        Ok(Place { pointee, ..self.snapshot(holder, self.compute(Op::Transpose, &[transposed], &ty, precision))? })
    }

    /// `value`, which was read from `place`, as a place of its own. That is right only if it cannot change.
    fn snapshot(&self, place: &Place, Operand { value, ty, precision }: Operand<'c>) -> Result<Place<'c>> {
        let is_constant = self.variable_of(place).is_some_and(|variable| variable.storage == Storage::Uniform);
        ensure!(is_constant, "a member of a buffer has to be split to keep its layout, and then cannot be indexed");
        Ok(Place::whole(Base::Value(value), ty, place.pointee, precision))
    }

    /// Enters a struct that is only there to pad its first member, or to make a block of it.
    pub fn unwrap(&self, place: &mut Place<'c>) -> Result<()> {
        if matches!(place.ty, Type::Struct(_)) && self.unit.module.declaration(place.pointee)?.op != S::TypeStruct {
            place.enter(self.b.index(0), 0);
        }
        Ok(())
    }

    /// The module's type for it, and whether it can be read or written at once rather than part by part.
    fn value_type(&self, place: &Place) -> Result<(Type, bool)> {
        self.unit.spend(1)?;
        let ty = self.unit.data_type(place.pointee)?;
        ensure!(!ty.contains(&Type::is_runtime_array), "an array of no length is copied");
        // The stage decides how long such an array is.
        let is_per_vertex = place.path.is_empty()
            && self.variable_of(place).is_some_and(|variable| variable.is_per_vertex(self.unit.entry.stage));
        let is_whole = place.first_part.is_none() && (!ty.is_aggregate() || (ty == place.ty && !is_per_vertex));
        ensure!(is_whole || ty.part_count() > 0, "an array of specialised length is copied to one of another layout");
        Ok((ty, is_whole))
    }

    /// Between a scalar or vector in GLSL and in the module. A bool in a block is an integer there.
    fn conform(&self, operand: Operand<'c>, to: &Type) -> Result<Operand<'c>> {
        match (&operand.ty, to) {
            _ if operand.ty.with_sign(true) == to.with_sign(true) => Ok(operand.with_sign(to.is_signed())),
            (Type::Vector(Scalar::Bool, lanes), Type::Vector(Scalar::Uint, others))
            | (Type::Vector(Scalar::Uint, lanes), Type::Vector(Scalar::Bool, others))
                if lanes == others =>
            {
                Ok(self.convert(&operand, to, self.ceiling()))
            }
            _ => refuse!("a variable is a `{}` on one side of a copy, and a `{to}` on the other", operand.ty),
        }
    }

    pub fn read(&self, place: &Place<'c>) -> Result<Operand<'c>> {
        ensure!(!place.ty.is_ray_query(), "a ray query is copied");
        if place.ty.handle().is_some() {
            ensure!(!place.ty.contains(&Type::is_runtime_array), "an array of no length is copied");
            return Ok(self.read_whole(place));
        }
        if place.is_volatile {
            return self.volatile_access(place, None);
        }
        // `gl_HelperInvocation` is undefined after a demotion.
        let is_helper = || self.variable_of(place).is_some_and(|variable| variable.is(BuiltIn::HelperInvocation));
        if self.unit.uses.demotes && self.unit.source.is_none() && is_helper() {
            return Ok(self.compute(Op::HelperInvocation, &[], &Type::BOOL, None));
        }
        let (ty, is_whole) = self.value_type(place)?;
        if is_whole {
            return self.conform(self.read_whole(place), &ty);
        }
        let parts = (0..ty.part_count()).map(|index| self.read(&self.step(place.clone(), self.b.index(index))?));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        let precision = parts.iter().filter_map(|part| part.precision).max();
        if ty.lanes() == 1 { self.assemble(&ty, parts, precision) } else { Ok(self.join(&parts, precision)) }
    }

    fn read_whole(&self, place: &Place<'c>) -> Operand<'c> {
        let b = &self.b;
        let part_of = |whole: Value<'c>| {
            let part = b.index_path(Typed::new(whole, place.base_type.clone()), &place.path);
            // An array may have been passed for one of another precision.
            if place.base_type.is_aggregate() { b.at(part, &place.ty, place.precision) } else { part }
        };
        let value = match place.base {
            Base::Memory(root) => b.load(root, &place.path, &place.ty),
            Base::Slot(slot) => part_of(b.cast_down(b.load_slot(slot), &place.base_type, place.precision)),
            Base::Value(value) => part_of(value),
            Base::BuiltIns(_) => unreachable!("a block is read member by member"),
        };
        Operand::new(value, place.ty.clone(), place.precision)
    }

    pub fn write(&self, place: &Place<'c>, operand: Operand<'c>) -> Result<()> {
        ensure!(!operand.ty.contains_opaque(), "{}", HANDLE_IN_VARIABLE);
        let (ty, is_whole) = self.value_type(place)?;
        ensure!(operand.ty == ty, "a `{}` is stored in a `{ty}`", operand.ty);
        if place.is_volatile {
            return self.volatile_access(place, Some(operand)).map(drop);
        }
        // GLSL gives these arrays no length, so it cannot assign one.
        let built_in = self.variable_of(place).and_then(|variable| variable.built_in());
        if !is_whole || (place.path.is_empty() && built_in.is_some_and(|own| own.is_primitive_indices())) {
            return (0..ty.part_count()).try_for_each(|index| {
                self.write(&self.step(place.clone(), self.b.index(index))?, self.part(&operand, index)?)
            });
        }
        let (b, held) = (&self.b, self.b.hold(self.conform(operand, &place.ty)?, place.precision));
        match place.base {
            Base::Memory(root) => {
                self.check_writable(place)?;
                if place.path.is_empty() {
                    b.name(held.value, &place.name);
                }
                b.store(root, &place.path, &held.typed(), 0);
            }
            Base::Slot(slot) => {
                let (mut path, mut whole) = (Vec::new(), place.base_type.clone());
                for index in &place.path {
                    match index.as_int() {
                        Some(index) if index < whole.part_count().into() => path.push(index as u32),
                        // A store out of range may do anything.
                        Some(_) => return Ok(()),
                        None => refuse!("a pointer is written through in a way that cannot be followed"),
                    }
                    whole = whole.part(0);
                }
                let old = || b.cast_down(b.load_slot(slot), &place.base_type, place.precision);
                let new = if path.is_empty() { held.value } else { b.update_path(old(), &path, &|_| held.value) };
                b.name(new, &place.name);
                b.store_slot(slot, new);
            }
            Base::Value(_) | Base::BuiltIns(_) => {
                refuse!("a pointer is written through in a way that cannot be followed")
            }
        }
        Ok(())
    }

    pub fn check_writable(&self, place: &Place) -> Result<()> {
        let variable = self.variable_of(place).expect("memory is a variable");
        let stage = self.unit.entry.stage;
        let is_read_only = match variable.storage {
            Storage::In | Storage::Uniform | Storage::Specialised => true,
            Storage::TaskPayload => stage != Stage::Task,
            Storage::HitAttribute => stage != Stage::Intersection,
            _ => variable.is_shader_record(),
        };
        ensure!(!is_read_only, "the `{}` variable `{}` is written", <&str>::from(variable.storage), variable.name);
        ensure!(
            place.is_own_vertex || stage == Stage::Mesh || !variable.is_per_vertex(stage),
            "`{}` is written at an index other than gl_InvocationID, which GLSL does not allow",
            variable.name
        );
        Ok(())
    }
}
