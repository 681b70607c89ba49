//! Large structs and arrays, which must not be spelled out part by part wherever they are used.
//!
//! | Value | Becomes |
//! | --- | --- |
//! | a constant that is used more than once | a global table |
//! | a very large one that is all zeros | a constructor with no operands, of which `large_arrays` makes loops |
//! | another value with a few parts changed | a copy, and a store to each of those |

use std::collections::BTreeMap;

use lunargoo_gla::{Opcode, Value};
use lunargoo_lang::{Precision, Type};
use lunargoo_tree::Kind;

use super::{DagBuilder, Form, Id, Region};

/// In scalars for a constant, and else in parts. Up to this, drivers and readers do best with the plain list.
pub(super) const MAX_SPELLED_OUT: u32 = 64;
const MAX_LISTED_ZEROS: u64 = 1024;

impl<'c> DagBuilder<'c> {
    /// As [`Self::get`], where the value meets `precision`. A list of literals would have taken that on.
    pub(super) fn get_at(&mut self, value: Value, ty: &Type, precision: Option<Precision>) -> Id {
        self.large_constant(value, ty, precision.or(self.shader.header.ceiling)).unwrap_or_else(|| self.get(value, ty))
    }

    pub(super) fn large_constant(&mut self, value: Value, ty: &Type, precision: Option<Precision>) -> Option<Id> {
        let is_large = ty.is_aggregate() && value.is_constant() && ty.size() > MAX_SPELLED_OUT.into();
        let is_no_data = |part: &Type| {
            matches!(part, Type::Opaque(_) | Type::Reference(_) | Type::Cooperative(_) | Type::SpecialisedArray(..))
        };
        if !is_large || ty.contains(&is_no_data) {
            return None;
        }
        let (is_zero, is_looped_over) =
            (value.is_undefined() || value == value.ty().zero(), self.target.loops_over(ty));
        if is_zero && ty.contains_array() && (is_looped_over || ty.size() > MAX_LISTED_ZEROS) {
            let precision = precision.filter(|_| ty.takes_precision());
            return Some(self.add(Form::Expr(Kind::Construct), ty.clone(), precision, Vec::new()));
        }
        // A table that is copied element by element saves nothing.
        let is_shorter = self.target.constructs(ty) || is_looped_over || !ty.contains_array();
        (is_shorter && self.symbols.is_repeated(self.shader, value)).then(|| self.table(value, ty, precision))
    }

    pub(super) fn table(&mut self, constant: Value, ty: &Type, precision: Option<Precision>) -> Id {
        let precision = precision.filter(|_| ty.takes_precision());
        let global = self.symbols.table(self.shader, constant, ty, precision);
        self.add(Form::Expr(Kind::Global(global)), ty.clone(), precision, Vec::new())
    }

    /// For the run of inserts that ends in `last`, if it leaves most of a large value as it was.
    pub(super) fn changed_copy(&mut self, last: Value<'c>, ty: &Type, precision: Option<Precision>) -> Option<Id> {
        let most = ty.part_count().checked_sub(MAX_SPELLED_OUT + 1)?;
        let (mut base, mut parts) = (last, BTreeMap::new());
        while base.is(Opcode::InsertValue) && !self.ids.contains_key(&base) {
            parts.entry(base.indices()[0]).or_insert(base.operand(1));
            base = base.operand(0);
        }
        if parts.len() > most as usize {
            return None;
        }
        let start = self.get_at(base, ty, precision);
        let copy = self.add(Form::Output, ty.clone(), precision, vec![start]);
        for (index, part) in parts {
            let place = self.part(copy, index);
            if let Form::Expr(kind) = self.dag.nodes[place].form.clone() {
                self.dag.nodes[place].form = Form::Place(kind);
            }
            let store = self.store(place, part, 0);
            self.dag.nodes[store].behaviour.writes = true;
            self.dag.nodes[store].region = Region::Variable(last.id());
        }
        Some(copy)
    }
}
