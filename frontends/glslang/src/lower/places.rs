//! Variables and their parts: finding them, reading them and writing them.

use lunargoo_gla::{Operand, Typed, Value};
use lunargoo_lang::{Constant, Diagnostic, Keyword, Literal, Precision, Result, Scalar, Span, Type};

use super::function::Lowering;
use super::globals::Globals;
use super::specialised;
use crate::ast::{Kind, Node};

const MAX_BUILT_IN_INDEX: u64 = 65_535;

#[derive(Clone, Copy, Debug)]
pub enum Base<'c> {
    /// Reached by `gla.load` and `gla.store`.
    Memory(Value<'c>),
    /// A plain `alloca`. It is written at constant indices only.
    Slot(Value<'c>),
    /// No variable at all, or a parameter that is never written.
    Value(Value<'c>),
}

#[derive(Clone, Debug)]
pub struct Place<'c> {
    pub base: Base<'c>,
    pub base_type: Type,
    pub path: Vec<Value<'c>>,
    /// What the path leads to.
    pub ty: Type,
    pub precision: Option<Precision>,
    /// A swizzle of that.
    pub lanes: Option<Vec<u32>>,
    /// For the values that it is given.
    pub name: String,
    pub is_precise: bool,
}

impl<'c> Place<'c> {
    pub fn whole(base: Base<'c>, ty: Type, precision: Option<Precision>) -> Self {
        let (base_type, path, name) = (ty.clone(), Vec::new(), String::new());
        Self { base, base_type, path, ty, precision, lanes: None, name, is_precise: false }
    }

    pub fn step(mut self, index: Value<'c>) -> Self {
        let part = index.as_int().filter(|_| matches!(self.ty, Type::Struct(_))).unwrap_or(0) as u32;
        if let Type::Struct(fields) = &self.ty {
            self.is_precise |= fields.members[part as usize].qualifiers.has(Keyword::Precise);
        }
        (self.precision, self.ty) = (self.ty.part_precision(part, self.precision), self.ty.part(part));
        self.path.push(index);
        self
    }

    fn swizzled(mut self, lanes: &[u32]) -> Self {
        self.lanes =
            Some(lanes.iter().map(|&lane| self.lanes.as_ref().map_or(lane, |outer| outer[lane as usize])).collect());
        self
    }

    pub fn value_type(&self) -> Type {
        self.lanes.as_ref().map_or(self.ty.clone(), |lanes| self.ty.with_lanes(lanes.len() as u32))
    }
}

impl<'c> Lowering<'c> {
    /// Evaluates the indices, from left to right. Any expression can stand as a place to read.
    pub fn place(&mut self, node: &Node) -> Result<Place<'c>> {
        let (unit, span) = (self.unit, node.span);
        match &node.kind {
            Kind::Symbol(index) => self.symbol(*index, span),
            Kind::Member(whole, member) => match whole.kind {
                _ if unit.types.referent(whole.ty).is_some() => {
                    let root = unit.globals.referents[unit.types.referent(whole.ty).expect("it was just checked")];
                    Ok(self.global(root).step(self.expression(whole)?.value).step(self.b.index(*member)))
                }
                Kind::Symbol(block) if unit.globals.built_in_block(&unit.program.symbols[block]).is_some() => {
                    Ok(self.global(unit.globals.member_root(&unit.program.symbols[block], *member, span)?))
                }
                _ => Ok(self.place(whole)?.step(self.b.index(unit.types.member_index(whole.ty, *member)))),
            },
            Kind::Swizzle(whole, lanes) => Ok(self.place(whole)?.swizzled(lanes)),
            Kind::Index(whole, index) => {
                let is_non_uniform = unit.program.types[index.ty].is_non_uniform;
                let (mut place, mut index) = (self.place(whole)?, self.expression(index)?);
                let is_block = matches!(place.ty.innermost(), Type::Struct(fields) if fields.is_block);
                if is_non_uniform && (is_block || place.ty.contains_opaque()) {
                    index = self.non_uniform(index);
                }
                let mut index = self.convert(index, Scalar::Int).value;
                // For another target, the highest index becomes the length of a built-in array that has none.
                let is_far = index.as_int().is_some_and(|index| index > MAX_BUILT_IN_INDEX);
                if is_far
                    && whole.root_symbol().is_some_and(|(root, _)| unit.program.symbols[root].name.starts_with("gl_"))
                {
                    let message = format!("an index into a built-in array is past the limit of {MAX_BUILT_IN_INDEX}");
                    return Err(Diagnostic::error(span, message));
                }
                if let (Type::Vector(_, count), Some(lane)) = (place.value_type(), index.as_int())
                    && lane < count.into()
                {
                    return Ok(place.swizzled(&[lane as u32]));
                }
                if let Some(lanes) = place.lanes.take() {
                    let ty = Type::INT.with_lanes(lanes.len() as u32);
                    let order = Constant::new(ty, lanes.iter().map(|&lane| Literal::Int(lane.into())));
                    index = self.b.index_into(&self.b.constant(order), index).value;
                }
                Ok(place.step(index))
            }
            _ => self
                .expression(node)
                .map(|operand| Place::whole(Base::Value(operand.value), operand.ty, operand.precision)),
        }
    }

    fn symbol(&mut self, index: usize, span: Span) -> Result<Place<'c>> {
        let index = self.unit.bound_queries.get(&index).copied().unwrap_or(index);
        let (unit, symbol) = (self.unit, &self.unit.program.symbols[index]);
        if specialised::is_specialised(symbol) {
            return self.specialised(index, span);
        }
        if let Some(place) = self.other_form_of_built_in(&symbol.name) {
            return Ok(place);
        }
        if Globals::is_global(symbol) {
            return Ok(self.global(unit.globals.root(symbol, span)?));
        }
        if symbol.value.is_empty() {
            return self.local(index, span);
        }
        let constant = self.b.constant(crate::ast::constant(unit.types.get(symbol.ty, span)?, &symbol.value));
        Ok(Place::whole(Base::Value(constant.value), constant.ty, unit.types.precision(symbol.ty)))
    }

    pub fn global(&self, root: Value<'c>) -> Place<'c> {
        let variable = self.unit.shader.variable(root).expect("a global is a variable");
        let place = Place::whole(Base::Memory(root), variable.ty.clone(), variable.qualifiers.precision);
        // The interface keeps its qualifiers, but other variables may not outlive the middle end.
        let is_own = !variable.storage.is_interface();
        Place {
            name: if is_own { variable.name.clone() } else { String::new() },
            is_precise: is_own && variable.qualifiers.has(Keyword::Precise),
            ..place
        }
    }

    pub fn read(&self, place: &Place<'c>) -> Operand<'c> {
        let b = &self.b;
        let part_of = |whole: Value<'c>| {
            let part = b.index_path(Typed::new(whole, place.base_type.clone()), &place.path);
            // An array may have been passed for one of another precision.
            if place.base_type.is_aggregate() { b.at(part, &place.ty, place.precision) } else { part }
        };
        let value = match place.base {
            Base::Memory(root) => b.load(root, &place.path, &place.ty),
            Base::Slot(slot) => part_of(b.cast_down(b.load_slot(slot), &place.base_type, place.precision)),
            Base::Value(value) if value.is_constant() => b.cast_down(part_of(value), &place.ty, place.precision),
            Base::Value(value) => part_of(value),
        };
        let value = place.lanes.as_ref().map_or(value, |lanes| b.swizzle(value, lanes));
        Operand { value, ty: place.value_type(), precision: place.precision }
    }

    /// Returns the value as the place now holds it.
    pub fn write(&self, place: &Place, operand: Operand<'c>) -> Operand<'c> {
        let b = &self.b;
        let mut held = self.b.hold(operand, place.precision);
        if place.is_precise && !held.value.is_constant() && !held.ty.contains_opaque() {
            held.value = b.precise(held.value, &held.ty);
        }
        let into =
            |old: Value<'c>| place.lanes.as_ref().map_or(held.value, |lanes| b.write_lanes(old, lanes, held.value));
        match place.base {
            Base::Memory(root) => {
                if place.path.is_empty() && place.lanes.is_none() {
                    b.name(held.value, &place.name);
                }
                let mask = place.lanes.iter().flatten().map(|lane| 1 << lane).sum();
                let value = into(self.unit.shader.llvm_type(&place.ty).poison());
                b.store(root, &place.path, &Typed::new(value, place.ty.clone()), mask);
            }
            Base::Slot(slot) => {
                let number = |index: &Value| index.as_int().expect("an indexed variable is in memory") as u32;
                let path: Vec<u32> = place.path.iter().map(number).collect();
                let old = || b.cast_down(b.load_slot(slot), &place.base_type, place.precision);
                let is_whole = path.is_empty() && place.lanes.is_none();
                let new = if is_whole { held.value } else { b.update_path(old(), &path, &into) };
                b.name(new, &place.name);
                b.store_slot(slot, new);
            }
            Base::Value(_) => unreachable!("glslang lets only variables be written"),
        }
        held
    }
}
