//! Variables and their parts: reading and writing them, in memory or as SSA values.

use lunargoo_lang::{Keyword, Op as Operation, Scalar, Type};
use lunargoo_tree::{Expr, Kind};
use rspirv::dr::Operand;
use rspirv::spirv::{MemoryAccess, Op, StorageClass, Word};

use crate::Writer;
use crate::instructions::{Value, is_relaxed};
use crate::memory_model::Coherence;
use crate::module::ids;
use crate::types::Stored;

/// Where a variable lives.
#[derive(Clone)]
pub enum Home {
    /// What it holds at this point of the code, if it has been assigned.
    Value(Option<Word>),
    Memory(Place),
}

#[derive(Clone)]
pub struct Place {
    pub base: Word,
    pub path: Vec<Word>,
    pub ty: Type,
    pub class: StorageClass,
    pub stored: Stored,
    pub is_relaxed: bool,
    /// Nothing changes it while the shader runs.
    pub is_fixed: bool,
    /// Its class cannot tell, before SPIR-V 1.3.
    pub is_buffer: bool,
    /// Of its address, behind a buffer reference.
    pub alignment: Option<u32>,
    /// The type of the block that it is in.
    pub block: Option<Word>,
    pub coherence: Coherence,
}

impl Place {
    pub fn new(base: Word, ty: &Type, class: StorageClass, is_relaxed: bool) -> Self {
        let (path, ty, stored) = (Vec::new(), ty.clone(), Stored::Plain);
        Self {
            base,
            path,
            ty,
            class,
            stored,
            is_relaxed,
            is_fixed: false,
            is_buffer: false,
            alignment: None,
            block: None,
            coherence: Coherence::default(),
        }
    }

    /// Its bools are `uint`, and its aggregates have other types than values do.
    fn is_laid_out(&self) -> bool {
        matches!(self.stored, Stored::LaidOut(_))
    }
}

impl Writer<'_> {
    fn home(&mut self, variable: &Expr) -> Option<Home> {
        match variable.kind {
            Kind::Global(global) => Some(self.global(global)),
            Kind::Local(local) => Some(self.body.homes[local].clone()),
            _ => None,
        }
    }

    /// Whether `expr` has an address.
    pub fn is_in_memory(&mut self, expr: &Expr) -> bool {
        match &expr.kind {
            Kind::Swizzle(lanes) if lanes.len() > 1 => false,
            Kind::Op(Operation::NonUniform, _) if !expr.ty.contains_opaque() => false,
            Kind::Member(_) | Kind::Index | Kind::Swizzle(_) | Kind::Op(Operation::NonUniform, _) => {
                self.is_in_memory(&expr.operands[0])
            }
            _ => matches!(self.home(expr), Some(Home::Memory(_))),
        }
    }

    /// Whether the swizzle `expr` loads only its lane. Otherwise the vector is loaded, which other lanes can share.
    pub fn is_read_by_lane(&mut self, expr: &Expr) -> bool {
        let is_narrow = expr.ty.scalar().is_some_and(|scalar| matches!(scalar.bits(), 8 | 16));
        self.is_in_memory(expr)
            && (is_narrow || !matches!(self.home(expr.root()), Some(Home::Memory(root)) if root.is_fixed))
    }

    /// `expr` must be in memory.
    pub fn place(&mut self, expr: &Expr) -> Place {
        if let Some(Home::Memory(place)) = self.home(expr) {
            return place;
        }
        let mut place = self.place(&expr.operands[0]);
        match &expr.kind {
            Kind::Member(index) => place = self.step(place, *index),
            Kind::Swizzle(lanes) => place = self.step(place, lanes[0]),
            Kind::Index if place.class == StorageClass::PhysicalStorageBuffer && place.block.is_none() => {
                let reference = self.expression(&expr.operands[1]);
                let Type::Reference(key) = &reference.ty else { unreachable!("only a reference leads to its block") };
                place = Place { base: reference.id, ty: expr.ty.clone(), block: self.reference_type(key).1, ..place };
            }
            Kind::Index => match expr.operands[1].as_index() {
                Some(index) => place = self.step(place, index),
                None => {
                    let index = self.expression(&expr.operands[1]).id;
                    self.allow_indexing(&place, self.module.non_uniform.contains(&index));
                    place = self.step_by(place, index, None);
                }
            },
            _ => {
                self.allow_indexing(&place, true);
                let pointer = self.pointer(&place);
                if pointer != place.base {
                    self.module.mark_non_uniform(pointer);
                }
            }
        }
        Place { is_relaxed: is_relaxed(&expr.ty, expr.precision), ..place }
    }

    pub fn step(&mut self, place: Place, index: u32) -> Place {
        let number = match &place.ty {
            Type::Vector(_, 1) => return place,
            Type::Struct(fields) if fields.is_built_in() && fields.is_block => self.use_built_in_member(fields, index),
            _ => index,
        };
        let id = self.index(number);
        self.step_by(place, id, Some(index))
    }

    fn step_by(&mut self, mut place: Place, id: Word, known: Option<u32>) -> Place {
        let index = known.unwrap_or(1);
        let part = place.ty.part(index);
        if let Type::Struct(fields) = &place.ty {
            let qualifiers = &fields.members[index as usize].qualifiers;
            place.is_relaxed = is_relaxed(&part, qualifiers.precision);
            if place.is_buffer {
                place.coherence = self.coherence(place.coherence, qualifiers);
            }
        }
        if let Stored::LaidOut(rules) = place.stored {
            let offset = match &place.ty {
                Type::Struct(_) => {
                    let placed = self.placed_member(&place.ty, rules, index);
                    place.stored = Stored::LaidOut(placed.rules);
                    placed.offset
                }
                _ if place.alignment.is_none() => 0,
                // A column of a row-major matrix is as little aligned as a lane.
                Type::Vector(scalar, _) | Type::Matrix { scalar, .. } => rules.size(&Type::Vector(*scalar, 1)),
                _ => rules.array_stride(&self.tree.with_default_lengths(&part)).wrapping_mul(index),
            };
            place.alignment = place.alignment.map(|alignment| 1 << (alignment | offset).trailing_zeros());
        }
        place.path.push(id);
        Place { ty: part, ..place }
    }

    pub fn pointer(&mut self, place: &Place) -> Word {
        if place.path.is_empty() {
            return place.base;
        }
        let block = place.block.filter(|_| matches!(&place.ty, Type::Struct(fields) if fields.is_block));
        let pointee = block.unwrap_or_else(|| self.type_id(&place.ty, place.stored));
        let ty = self.pointer_to(pointee, place.class);
        self.reuse(Op::AccessChain, ty, false, ids([place.base].into_iter().chain(place.path.iter().copied())))
    }

    /// The pointer, the value if it is a store, and how the memory is accessed.
    pub fn access(&mut self, place: &Place, value: Option<Word>) -> Vec<Operand> {
        [ids([self.pointer(place)].into_iter().chain(value)), self.memory_operands(place, value.is_some())].concat()
    }

    fn memory_operands(&mut self, place: &Place, is_store: bool) -> Vec<Operand> {
        let least = place.ty.scalar().map_or(8, |scalar| if scalar == Scalar::Bool { 4 } else { scalar.bits() / 8 });
        let alignment = place.alignment.map(|alignment| Operand::LiteralBit32(alignment.max(least)));
        let (mut bits, scope) = self.pointer_access(place.coherence, is_store);
        bits.set(MemoryAccess::ALIGNED, alignment.is_some());
        (!bits.is_empty()).then_some(Operand::MemoryAccess(bits)).into_iter().chain(alignment).chain(scope).collect()
    }

    /// Whether `place` is an aggregate that goes part by part, since its type is not that of a value.
    fn is_copied_by_part(&mut self, place: &Place) -> bool {
        let is_by_part = place.is_laid_out() && place.ty.is_aggregate() && !self.is_copied_whole(place);
        if is_by_part && place.ty.part_count() == 0 {
            let token = if let Type::SpecialisedArray(_, length) = &place.ty { length } else { "buffer" };
            self.refuse(token, "SPIR-V cannot copy an array in a block unless its length is fixed".into());
        }
        is_by_part
    }

    pub fn load(&mut self, place: &Place) -> Value {
        if self.is_copied_by_part(place) {
            let parts = (0..place.ty.part_count()).map(|index| {
                let part = self.step(place.clone(), index);
                self.load(&part).id
            });
            let parts = parts.collect();
            return self.composite(&place.ty, place.is_relaxed, parts);
        }
        let ty = self.type_id(&place.ty, place.stored);
        // An image's coherence is that of its texels, and not of its handle.
        let operands = if place.ty.contains_opaque() { ids([self.pointer(place)]) } else { self.access(place, None) };
        let read = if place.is_fixed { Self::reuse } else { Self::emit };
        let mut id = read(self, Op::Load, ty, place.is_relaxed, operands);
        if place.is_laid_out() && place.ty.is_aggregate() {
            id = self.relayout(id, &place.ty, [place.stored, Stored::Plain]);
        }
        let value = Value { id, ty: place.ty.clone(), is_relaxed: place.is_relaxed };
        if place.is_laid_out() && place.ty.is_bool() && !place.ty.is_aggregate() {
            return self.convert(&Value { ty: place.ty.with_scalar(Scalar::Uint), ..value }, Scalar::Bool, false);
        }
        value
    }

    pub fn store(&mut self, place: &Place, value: &Value) {
        if self.is_copied_by_part(place) {
            for index in 0..place.ty.part_count() {
                let target = self.step(place.clone(), index);
                let part = self.extract(value, &[index], target.is_relaxed);
                self.store(&target, &part);
            }
            return;
        }
        let id = match place.is_laid_out() {
            true if place.ty.is_aggregate() => self.relayout(value.id, &place.ty, [Stored::Plain, place.stored]),
            true if place.ty.is_bool() => self.convert(value, Scalar::Uint, false).id,
            _ => value.id,
        };
        let operands = self.access(place, Some(id));
        self.push(Op::Store, operands);
    }

    pub fn assign(&mut self, target: &Expr, value: &Value) {
        if self.is_precise(target) {
            self.module.precise.push(value.id);
        }
        self.write(target, value);
    }

    fn is_precise(&self, target: &Expr) -> bool {
        match (&target.kind, target.operands.first()) {
            (&Kind::Local(local), _) => self.body.locals()[local].is_precise,
            (&Kind::Global(global), _) => self.tree.globals[global].variable.qualifiers.has(Keyword::Precise),
            (&Kind::Member(index), Some(whole @ Expr { ty: Type::Struct(fields), .. })) => {
                fields.members[index as usize].qualifiers.has(Keyword::Precise) || self.is_precise(whole)
            }
            (_, whole) => whole.is_some_and(|whole| self.is_precise(whole)),
        }
    }

    fn write(&mut self, target: &Expr, value: &Value) {
        if self.is_in_memory(target) {
            let place = self.place(target);
            return self.store(&place, value);
        }
        if let Kind::Local(local) = target.kind {
            return self.set_local(local, value.id);
        }
        let whole = &target.operands[0];
        let changed = match &target.kind {
            Kind::Swizzle(lanes) if lanes.len() > 1 => {
                if self.is_shared(whole) {
                    let vector = self.place(whole);
                    for (from, &lane) in (0..).zip(lanes) {
                        let (place, part) = (self.step(vector.clone(), lane), self.part(value, from));
                        self.store(&place, &part);
                    }
                    return;
                }
                let (old, count) = (self.expression(whole), whole.ty.lanes());
                let source =
                    |lane: u32| lanes.iter().position(|&own| own == lane).map_or(lane, |from| count + from as u32);
                self.shuffle([&old, value], &(0..count).map(source).collect::<Vec<_>>(), old.is_relaxed)
            }
            _ => {
                let old = self.expression(whole);
                match target.known_index() {
                    Some(index) => self.insert(&old, &[index], value),
                    None => {
                        let lane = self.expression(&target.operands[1]).id;
                        self.compute(Op::VectorInsertDynamic, &old.ty, old.is_relaxed, ids([old.id, value.id, lane]))
                    }
                }
            }
        };
        self.write(whole, &changed);
    }

    /// Whether other invocations may write the other lanes of `vector`, so that it must not be written whole.
    fn is_shared(&mut self, vector: &Expr) -> bool {
        let Some(Home::Memory(root)) = self.home(vector.root()) else { return false };
        match root.class {
            StorageClass::Output => self.tree.header.stage.shares_outputs(),
            class => !matches!(class, StorageClass::Function | StorageClass::Private),
        }
    }
}
