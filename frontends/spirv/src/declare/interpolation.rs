//! How the parts of inputs and outputs are interpolated.
//!
//! SPIR-V may say it on any variable, and on a member of any struct. GLSL says it on a variable that is no block, or on
//! a member of a block. So it moves to one of those, and a struct whose members differ becomes a block.

use std::collections::BTreeSet;

use lunargoo_lang::{Keyword, Qualifiers, Scalar, Stage, Storage, Type};
use rspirv::spirv::Op;

use super::Unit;
use crate::binary::{Id, Instruction};
use crate::module::Subject;
use crate::problem::{Result, ensure};

impl Unit<'_> {
    /// Whether an input or output is a struct whose members say what only those of a block can.
    pub(super) fn needs_block(&self, variable: &Instruction, storage: Storage) -> Result<bool> {
        let pointee = self.pointer_type(variable.ty)?.1;
        let inner = self.innermost(pointee)?;
        if inner.op != Op::TypeStruct || !matches!(storage, Storage::In | Storage::Out) {
            return Ok(false);
        }
        let stated = |subject: Subject| self.qualifiers(subject, storage, &Type::Void);
        let mut members = (0..inner.operands.len() as u32).map(|index| Subject(inner.id, Some(index)));
        let is_needed = members.any(|member| !stated(member).layout.is_empty())
            || self.ways(pointee, storage, &stated(variable.id.into()).keywords)?.len() > 1;
        // Another array of blocks would not be split as its neighbour's array of structs is.
        let is_single = inner.id == pointee
            || (self.entry.stage.is_arrayed(storage) && self.module.declaration(pointee)?.word(0)? == inner.id);
        ensure!(
            !is_needed || (is_single && self.is_varying(storage)),
            "the members of a struct have their own locations or interpolation, which GLSL cannot say here"
        );
        Ok(is_needed)
    }

    /// The keywords of a variable or a member of the type `ty`, which is itself decorated with `stated`.
    pub(super) fn interpolation(&self, ty: Id, storage: Storage, stated: &[Keyword]) -> Result<Vec<Keyword>> {
        let ways = self.ways(ty, storage, stated)?;
        // Only the fragment shader's word counts.
        ensure!(
            ways.len() < 2 || self.entry.stage != Stage::Fragment,
            "the members of a nested struct are interpolated in different ways, which GLSL cannot say"
        );
        Ok(self.settled(ways.into_iter().flatten(), storage, &self.ty(ty)?))
    }

    /// All the sets of keywords that the numbers in a `ty` have.
    fn ways(&self, ty: Id, storage: Storage, stated: &[Keyword]) -> Result<BTreeSet<Vec<Keyword>>> {
        self.spend(1)?;
        let inner = self.innermost(ty)?;
        if inner.op != Op::TypeStruct {
            // An output's integers must not part it from the `flat` struct that it feeds.
            let ty = if self.entry.stage == Stage::Fragment { self.ty(inner.id)? } else { Type::Void };
            return Ok([self.settled(stated.iter().copied(), storage, &ty)].into());
        }
        let mut ways = BTreeSet::new();
        for (index, &member) in (0..).zip(inner.operands) {
            let own = self.qualifiers(Subject(inner.id, Some(index)), storage, &Type::Void).keywords;
            ways.extend(self.ways(member, storage, &[stated, &own].concat())?);
        }
        Ok(ways)
    }

    /// With `flat` where GLSL demands it, and only the stronger of two words that it does not take together.
    fn settled(&self, keywords: impl Iterator<Item = Keyword>, storage: Storage, ty: &Type) -> Vec<Keyword> {
        let mut all = Qualifiers::default();
        keywords.for_each(|keyword| all.add(keyword));
        let is_whole = ty.contains(&|part| part.is_integer() || part.scalar() == Some(Scalar::Double));
        let is_rasterised = self.is_varying(storage) && matches!(self.entry.stage, Stage::Vertex | Stage::Fragment);
        if is_whole && is_rasterised && !all.has(Keyword::PerVertex) {
            all.add(Keyword::Flat);
        }
        for (stronger, weaker) in [(Keyword::Flat, Keyword::NoPerspective), (Keyword::Sample, Keyword::Centroid)] {
            if all.has(stronger) {
                all.keywords.retain(|&keyword| keyword != weaker);
            }
        }
        all.keywords
    }
}
