//! Putting values together, and taking them apart.

use lunargoo_lang::{Op, Precision, Type};
use rspirv::spirv::Op as S;

use super::{Lowering, Operand};
use crate::binary::{Id, Instruction};
use crate::problem::{HANDLE_IN_VARIABLE, Result, ensure};

/// In a shuffle, a lane whose value does not matter.
const UNDEFINED_LANE: u32 = u32::MAX;

/// Whether it has parts that cannot be counted, which only a variable can be indexed for.
fn is_indexed_in_memory(ty: &Type) -> bool {
    ty.contains_specialised_array() || ty.contains_cooperative()
}

impl<'c> Lowering<'c> {
    /// `None` for any other instruction.
    pub fn composite(&mut self, i: &Instruction) -> Result<Option<Operand<'c>>> {
        Ok(Some(match i.op {
            S::CompositeConstruct => self.construct(i)?,
            S::CompositeExtract => {
                let (whole, path) = (self.value(i.word(0)?)?, i.from(1)?);
                if is_indexed_in_memory(&whole.ty) {
                    return self.through_memory(i.word(0)?, path, None).map(Some);
                }
                path.iter().try_fold(whole, |whole, &index| self.part(&whole, index))?
            }
            S::CompositeInsert => {
                let (part, whole, path) = (self.value(i.word(0)?)?, self.value(i.word(1)?)?, i.from(2)?);
                if is_indexed_in_memory(&whole.ty) {
                    return self.through_memory(i.word(1)?, path, Some(part)).map(Some);
                }
                ensure!(!whole.ty.contains_opaque(), "{}", HANDLE_IN_VARIABLE);
                let precision = self.enough_for(i, &[part.clone(), whole.clone()]);
                self.insert(self.b.hold(whole, precision), path, part)?
            }
            S::VectorShuffle => self.shuffle(i)?,
            S::VectorExtractDynamic => {
                let (vector, index) = (self.vector(i.word(0)?)?, self.index(i.word(1)?)?);
                let lane = self.b.index_into(&vector.typed(), index.value);
                let precision = vector.precision.or(self.stated(i)).filter(|_| lane.ty.takes_precision());
                let value = if vector.value.is_constant() {
                    self.b.cast_down(lane.value, &lane.ty, precision)
                } else {
                    lane.value
                };
                Operand { value, ty: lane.ty, precision }
            }
            S::VectorInsertDynamic => {
                let (vector, lane, index) =
                    (self.vector(i.word(0)?)?, self.value(i.word(1)?)?, self.index(i.word(2)?)?);
                let place = self.new_variable("", i.ty, self.enough_for(i, &[vector.clone(), lane.clone()]), true)?;
                self.write(&place, vector)?;
                self.write(&self.step(place.clone(), index.value)?, lane)?;
                self.read(&place)?
            }
            S::CopyLogical => self.value(i.word(0)?).and_then(|from| self.copy(from, i.ty))?,
            S::Select => self.select(i)?,
            _ => return Ok(None),
        }))
    }

    fn vector(&mut self, id: Id) -> Result<Operand<'c>> {
        self.value_that(id, "a vector", |ty| ty.lanes() > 1)
    }

    pub fn part(&self, whole: &Operand<'c>, index: u32) -> Result<Operand<'c>> {
        ensure!(index < whole.ty.part_count(), "a `{}` has no part {index}", whole.ty);
        let (value, ty) = (self.b.extract(whole.value, index), whole.ty.part(index));
        let precision = whole.ty.part_precision(index, whole.precision).filter(|_| ty.takes_precision());
        // An array may have been passed for one of another precision.
        let value = if whole.ty.is_aggregate() { self.b.at(value, &ty, precision) } else { value };
        Ok(Operand { value, ty, precision })
    }

    /// A swizzle, whose lanes must be there.
    pub fn lanes(&self, vector: &Operand<'c>, lanes: &[u32]) -> Operand<'c> {
        let ty = vector.ty.with_lanes(lanes.len() as u32);
        Operand { value: self.b.swizzle(vector.value, lanes), ty, precision: vector.precision }
    }

    /// The vector of all the lanes of `parts`, which have one kind of scalar and no more than four lanes together.
    pub fn join(&self, parts: &[Operand<'c>], precision: Option<Precision>) -> Operand<'c> {
        let ty = parts[0].ty.with_lanes(parts.iter().map(|part| part.ty.lanes()).sum());
        let held: Vec<Operand> = parts.iter().map(|part| self.b.hold(part.clone(), precision)).collect();
        let value =
            if parts.iter().all(|part| part.value == parts[0].value) && (parts[0].ty.is_scalar() || parts.len() == 1) {
                self.b.splat(held[0].value, ty.lanes())
            } else {
                let blank = (self.unit.shader.llvm_type(&ty).poison(), 0);
                let put = |(whole, start): (_, u32), part: &Operand<'c>| {
                    let end = start + part.ty.lanes();
                    (self.b.write_lanes(whole, &(start..end).collect::<Vec<_>>(), part.value), end)
                };
                held.iter().fold(blank, put).0
            };
        Operand::new(value, ty, precision)
    }

    /// A matrix, array or struct.
    pub fn assemble(&self, ty: &Type, parts: Vec<Operand<'c>>, precision: Option<Precision>) -> Result<Operand<'c>> {
        let fits = ty.part_count() > 0
            && parts.len() == ty.part_count() as usize
            && (0..).zip(&parts).all(|(index, part)| part.ty == ty.part(index));
        ensure!(fits, "the parts do not make a `{ty}`");
        ensure!(!ty.contains_opaque(), "{}", HANDLE_IN_VARIABLE);
        let held = (0..).zip(parts).map(|(index, part)| self.b.hold(part, ty.part_precision(index, precision)).value);
        Ok(Operand::new(self.b.assemble(ty, held), ty.clone(), precision))
    }

    fn construct(&mut self, i: &Instruction) -> Result<Operand<'c>> {
        let (ty, parts) = (self.unit.ty(i.ty)?, self.values(i.operands)?);
        let precision = self.enough_for(i, &parts);
        let Type::Vector(scalar, lanes @ 2..) = ty else { return self.assemble(&ty, parts, precision) };
        let fits = parts.iter().all(|part| matches!(part.ty, Type::Vector(own, _) if own == scalar))
            && parts.iter().map(|part| part.ty.lanes()).sum::<u32>() == lanes;
        ensure!(fits, "the parts do not make a `{ty}`");
        let whole = self.whole_lookups.get(&parts[0].value).filter(|whole| whole.ty == ty);
        let whole = whole.filter(|_| parts.iter().all(|part| part.value == parts[0].value));
        Ok(whole.cloned().unwrap_or_else(|| self.join(&parts, precision)))
    }

    fn insert(&self, whole: Operand<'c>, path: &[u32], part: Operand<'c>) -> Result<Operand<'c>> {
        let Some((&index, rest)) = path.split_first() else {
            ensure!(part.ty == whole.ty, "a `{}` is put in the place of a `{}`", part.ty, whole.ty);
            return Ok(self.b.hold(part, whole.precision));
        };
        let new = self.insert(self.part(&whole, index)?, rest, part)?;
        Ok(Operand { value: self.b.insert(whole.value, index, new.value), ..whole })
    }

    /// Reads a part of the value `whole`, or gives `whole` with `new` there.
    fn through_memory(&mut self, whole: Id, path: &[u32], new: Option<Operand<'c>>) -> Result<Operand<'c>> {
        let value = self.value(whole)?;
        let variable = self.new_variable("", self.unit.module.type_id(whole)?, self.ceiling(), true)?;
        self.write(&variable, value)?;
        let part = path.iter().try_fold(variable.clone(), |place, &index| self.step(place, self.b.index(index)))?;
        match new {
            Some(new) => self.write(&part, new).and_then(|()| self.read(&variable)),
            None => self.read(&part),
        }
    }

    fn shuffle(&mut self, i: &Instruction) -> Result<Operand<'c>> {
        let (sides, picks) = ([self.vector(i.word(0)?)?, self.vector(i.word(1)?)?], i.from(2)?);
        let (width, all) = (sides[0].ty.lanes(), sides[0].ty.lanes() + sides[1].ty.lanes());
        let fits = (2..=4).contains(&picks.len()) && picks.iter().all(|&pick| pick < all || pick == UNDEFINED_LANE);
        ensure!(fits && sides[0].ty.scalar() == sides[1].ty.scalar(), "the lanes do not make a vector");
        let any = picks.iter().copied().find(|&pick| pick != UNDEFINED_LANE).unwrap_or(0);
        let picks: Vec<u32> = picks.iter().map(|&pick| if pick == UNDEFINED_LANE { any } else { pick }).collect();
        let run = |run: &[u32]| {
            let side = u32::from(run[0] >= width);
            self.lanes(&sides[side as usize], &run.iter().map(|pick| pick - side * width).collect::<Vec<_>>())
        };
        let runs: Vec<Operand> = picks.chunk_by(|a, b| (*a < width) == (*b < width)).map(run).collect();
        Ok(if let [only] = &runs[..] { only.clone() } else { self.join(&runs, self.enough_for(i, &runs)) })
    }

    /// To a type of the same shape.
    fn copy(&self, from: Operand<'c>, to: Id) -> Result<Operand<'c>> {
        let (ty, declaration) = (self.unit.ty(to)?, self.unit.module.declaration(to)?);
        self.unit.spend(1)?;
        if from.ty == ty && !ty.contains_opaque() {
            return Ok(from);
        }
        ensure!(ty.is_aggregate(), "a `{}` cannot be copied to a `{ty}`", from.ty);
        let part = |index: u32| {
            let ty = declaration.word(if declaration.op == S::TypeStruct { index as usize } else { 0 })?;
            self.copy(self.part(&from, index)?, ty)
        };
        self.assemble(&ty, (0..ty.part_count()).map(part).collect::<Result<_>>()?, from.precision)
    }

    fn select(&mut self, i: &Instruction) -> Result<Operand<'c>> {
        let ([condition, if_true, if_false], ty) = (i.words()?, self.unit.ty(i.ty)?);
        ensure!(!ty.contains_opaque(), "{}", HANDLE_IN_VARIABLE);
        let is_fit = |given: &Type| *given == Type::BOOL || *given == Type::BOOL.with_lanes(ty.lanes());
        let lanes = self.value_that(condition, "a bool for each lane", is_fit)?;
        let sides = [self.value_of(if_true, &ty)?, self.value_of(if_false, &ty)?];
        let is_number = matches!(ty, Type::Vector(..)) && !ty.is_bool();
        if is_number
            && lanes.ty.lanes() == ty.lanes()
            && sides.each_ref().map(|side| self.known(side)) == [Some(1.0), Some(0.0)]
            && sides[1].value == sides[1].value.ty().zero()
        {
            return Ok(self.convert(&lanes, &ty, self.stated(i)));
        }
        // Before SPIR-V 1.4, one bool has to be repeated for each lane.
        let condition = match self.unit.module.definition(condition)? {
            Instruction { op: S::CompositeConstruct, operands: all @ [first, ..], .. }
                if all.len() == ty.lanes() as usize && all.iter().all(|other| other == first) =>
            {
                self.value_of(*first, &Type::BOOL)?
            }
            _ => lanes,
        };
        let precision = self.enough_for(i, &sides);
        if !ty.contains_array() {
            let [if_true, if_false] = sides;
            return Ok(self.compute(Op::Select, &[condition, if_true, if_false], &ty, precision));
        }
        // GLSL ES has no `?:` for arrays.
        let chosen = self.new_variable("", i.ty, precision, false)?;
        let [then, otherwise, merge] = ["then", "else", "join"].map(|name| self.new_block(name));
        self.b.branch(condition.value, then, otherwise);
        for (block, side) in [then, otherwise].into_iter().zip(sides) {
            self.enter(block);
            self.write(&chosen, side)?;
            self.b.jump(merge);
        }
        self.enter(merge);
        self.read(&chosen)
    }
}
