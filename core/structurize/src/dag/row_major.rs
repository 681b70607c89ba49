//! Keeps swizzles off the columns of row-major matrices, where the target avoids that.

use lunargoo_lang::{LayoutName, Qualifiers, Type};
use lunargoo_tree::Kind;

use super::{DagBuilder, Form, Id};

impl DagBuilder<'_> {
    /// Each that a swizzle reads gets a variable.
    pub(super) fn name_row_major_columns(&mut self) {
        for id in 0..self.dag.nodes.len() {
            if let (Form::Expr(Kind::Swizzle(_)), &[whole]) =
                (&self.dag.nodes[id].form, &self.dag.nodes[id].operands[..])
                && self.must_not_swizzle(whole)
            {
                let column = self.past(whole, |form| *form == Form::Hold);
                self.dag.nodes[column].needs_variable = true;
            }
        }
    }

    pub(super) fn must_not_swizzle(&self, vector: Id) -> bool {
        let column = &self.dag.nodes[self.past(vector, |form| matches!(form, Form::Hold | Form::Load))];
        matches!(column.form, Form::Expr(Kind::Index) | Form::Place(Kind::Index))
            && self.dag.nodes[column.operands[0]].ty.is_matrix()
            && self.target.avoids(lunargoo_lang::Form::RowMajorSwizzles)
            && self.is_row_major(column.operands[0])
    }

    fn past(&self, mut id: Id, is_wrapper: impl Fn(&Form) -> bool) -> Id {
        while is_wrapper(&self.dag.nodes[id].form) {
            id = self.dag.nodes[id].operands[0];
        }
        id
    }

    /// The innermost declaration that names an order counts.
    fn is_row_major(&self, place: Id) -> bool {
        let order = |qualifiers: &Qualifiers| {
            let is_row_major = qualifiers.layout(LayoutName::RowMajor).map(|_| true);
            is_row_major.or(qualifiers.layout(LayoutName::ColumnMajor).map(|_| false))
        };
        let node = &self.dag.nodes[self.past(place, |form| matches!(form, Form::Hold | Form::Load))];
        let (Form::Expr(kind) | Form::Place(kind)) = &node.form else { return false };
        match *kind {
            Kind::Global(global) => order(&self.symbols.globals[global].variable.qualifiers) == Some(true),
            Kind::Index => self.is_row_major(node.operands[0]),
            Kind::Member(index) => {
                let Type::Struct(fields) = &self.dag.nodes[node.operands[0]].ty else { return false };
                order(&fields.members[index as usize].qualifiers).unwrap_or_else(|| self.is_row_major(node.operands[0]))
            }
            _ => false,
        }
    }
}
