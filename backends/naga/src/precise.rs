//! HLSL has `precise`, and naga cannot say it. So each value that is given to a `precise` or `invariant` variable gets a
//! line of its own, whose name `print` knows. A compiler spreads the mark back to all that the value is computed from.

use lunargoo_lang::{BuiltIn, Keyword, Language, Qualifiers, Result, Storage, Type};
use lunargoo_tree::{Expr, Kind};
use naga::Expression;

use crate::Writer;
use crate::print::PRECISE;
use crate::values::Value;

impl Writer<'_> {
    /// A mark on one member counts for the whole variable.
    pub fn is_precise(&self, place: &Expr) -> bool {
        let variable = match place.root().kind {
            Kind::Local(local) => return self.tree.functions[self.functions.len()].locals[local].is_precise,
            Kind::Global(global) => &self.tree.globals[global].variable,
            _ => return false,
        };
        // naga can say it of the position.
        let is_output = variable.storage == Storage::Out && !variable.is(BuiltIn::Position);
        let is_marked = |own: &Qualifiers| own.has(Keyword::Precise) || (is_output && own.has(Keyword::Invariant));
        let has_marked = |ty: &Type| matches!(ty, Type::Struct(fields) if fields.members.iter().any(|own| is_marked(&own.qualifiers)));
        is_marked(&variable.qualifiers)
            || variable.ty.contains(&has_marked)
            || (is_output && self.tree.header.invariant_all)
    }

    pub fn precise(&mut self, value: Value, name: Option<&str>) -> Result<Value> {
        if self.language != Language::Hlsl || !value.ty.contains(&Type::is_float) || self.is_constant(&value) {
            return Ok(value);
        }
        let Type::Vector(scalar, _) = value.ty else {
            let parts = self.parts(&value).into_iter().map(|part| self.precise(part, name));
            let parts = parts.collect::<Result<Vec<_>>>()?;
            return self.compose(&value.ty, &parts);
        };
        // The value may have a name already.
        let copy = self.value(&value.ty, Expression::As { expr: value.handle, target: self.scalar(scalar)? });
        self.name(&copy, format!("{PRECISE}{}", name.unwrap_or("value")));
        Ok(copy)
    }
}
