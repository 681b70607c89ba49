//! For HLSL, a matrix of two rows that is in a struct is held as an array of its columns. naga would split it into
//! members itself, and then loses stores to them.

use std::rc::Rc;

use lunargoo_lang::{Language, Result, Type};
use lunargoo_transform::edit::in_arrays_of;

use crate::Writer;
use crate::layouts::Shape;
use crate::values::Value;

impl Writer<'_> {
    /// The type that member `index` of `whole` is held as, if that is not its own.
    pub fn held_as(&self, whole: &Type, index: u32) -> Option<Type> {
        let Type::Struct(fields) = whole else { return None };
        let member = &fields.members[index as usize].ty;
        let &Type::Matrix { scalar, columns, rows: 2 } = member.innermost() else { return None };
        (self.language == Language::Hlsl)
            .then(|| in_arrays_of(member, &Type::Array(Type::Vector(scalar, 2).into(), columns)))
    }

    /// From matrices to arrays of columns, or back.
    pub fn regroup(&mut self, value: &Value, to: &Type) -> Result<Value> {
        if value.ty == *to {
            return Ok(value.clone());
        }
        let parts = self.parts(value).iter().map(|part| self.regroup(part, &to.part(0))).collect::<Result<Vec<_>>>()?;
        self.compose(to, &parts)
    }
}

/// That of such a member.
pub fn shape(member: &Type) -> Rc<Shape> {
    Rc::new(Shape::Parts(member.element().map_or_else(|| Shape::Plain.into(), shape)))
}
