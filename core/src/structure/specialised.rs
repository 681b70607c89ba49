//! Specialisation constants in the structured form: those that were fixed give way to their values,
//! and derived ones that nothing names are dropped.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Expr, Global, Kind, Program};
use crate::interface::Storage;
use crate::ir::specialisation::{Formula, WORK_GROUP_SIZE};
use crate::ops::Op;
use crate::types::{Member, Struct, Type};

impl Program {
    /// The index of the specialisation constant `name` among the globals.
    pub fn specialised(&self, name: &str) -> usize {
        let is_it = |global: &Global| global.variable.name == name && global.variable.storage == Storage::Specialised;
        self.globals.iter().position(is_it).expect("types and formulas name declared constants")
    }

    pub fn formula(&self, formula: &Formula) -> Expr {
        let (kind, ty, operands) = match formula {
            Formula::Literal(value) => return Expr::constant(value.clone()),
            Formula::Named(name) => return self.global(self.specialised(name)),
            Formula::Op(Op::Index, ty, operands) => {
                let lane = operands[1].literal().expect("a lane is picked by a literal").scalars[0].int();
                (Kind::Swizzle(vec![lane as u32]), ty, &operands[..1])
            }
            Formula::Op(Op::Convert, ty, operands) | Formula::Construct(ty, operands) => {
                (Kind::Construct, ty, &operands[..])
            }
            Formula::Op(op, ty, operands) => (Kind::op(*op), ty, &operands[..]),
        };
        let operands = operands.iter().map(|operand| self.formula(operand)).collect();
        Expr { kind, ty: ty.clone(), precision: None, operands }
    }

    /// Makes the specialisation constants that pass `may_go`, and that nothing names, unused variables.
    pub(super) fn drop_unused_constants(&mut self, may_go: impl Fn(&Global) -> bool) {
        if self.globals.iter().all(|global| global.variable.storage != Storage::Specialised) {
            return;
        }
        let mut named: FxHashSet<String> = FxHashSet::default();
        let mut note = |ty: &Type| {
            for level in std::iter::successors(Some(ty), |ty| ty.element()) {
                if let Type::SpecialisedArray(_, length) = level {
                    named.insert(length.to_string());
                }
            }
        };
        self.structs.iter().flat_map(|fields| &fields.members).for_each(|member| note(&member.ty));
        self.globals.iter().for_each(|global| note(&global.variable.ty));
        for function in &self.functions {
            function.locals.iter().for_each(|local| note(&local.ty));
            note(&function.signature.result);
        }
        let used = self.used_globals();
        for (global, is_used) in self.globals.iter_mut().zip(used).rev() {
            if global.variable.storage != Storage::Specialised {
                continue;
            }
            if !is_used && may_go(global) && !named.contains(&global.variable.name) {
                (global.variable.storage, global.variable.formula) = (Storage::Private, None);
            }
            global.variable.formula.iter().for_each(|formula| formula.names(&mut |name| _ = named.insert(name.into())));
        }
    }
}

/// `constants` are the shader's globals of [`Storage::Const`], of which the fixed ones are the scalars.
pub(super) fn resolve_fixed(program: &mut Program, constants: &[Global]) {
    let scalars = constants.iter().filter(|global| global.variable.ty.is_scalar());
    let values = scalars.filter_map(|global| Some((&*global.variable.name, global.initializer.as_ref()?.scalars[0])));
    let mut fixed = Fixed { values: values.map(|(name, v)| (name, v.int() as u32)).collect(), ..Fixed::default() };
    if fixed.values.is_empty() {
        return;
    }
    for (name, size, id) in WORK_GROUP_SIZE {
        let Some(&value) = fixed.values.get(name) else { continue };
        for layout in program.header.layouts.iter_mut().map(|declared| &mut declared.layout) {
            layout.retain(|entry| entry.name != id);
            layout.iter_mut().filter(|entry| entry.name == size).for_each(|entry| entry.value = Some(value.into()));
        }
    }
    for fields in &mut program.structs {
        let members = fields.members.iter().map(|m| Member { ty: fixed.resolved(&m.ty), ..m.clone() }).collect();
        *fields = Rc::new(Struct { key: fields.key.clone(), is_block: fields.is_block, members });
        fixed.structs.insert(fields.key.clone(), Rc::clone(fields));
    }
    let resolve = |ty: &mut Type| *ty = fixed.resolved(ty);
    program.globals.iter_mut().for_each(|global| resolve(&mut global.variable.ty));
    for function in &mut program.functions {
        resolve(&mut function.signature.result);
        function.signature.parameters.iter_mut().for_each(|parameter| resolve(&mut parameter.ty));
        function.locals.iter_mut().for_each(|local| resolve(&mut local.ty));
    }
    program.rewrite_expressions(&mut |expr| resolve(&mut expr.ty));
}

#[derive(Default)]
struct Fixed<'a> {
    values: FxHashMap<&'a str, u32>,
    structs: FxHashMap<String, Rc<Struct>>,
}

impl Fixed<'_> {
    fn resolved(&self, ty: &Type) -> Type {
        match ty {
            Type::Array(element, length) => Type::Array(Rc::new(self.resolved(element)), *length),
            Type::SpecialisedArray(element, name) => match self.values.get(&**name) {
                Some(&length) => Type::Array(Rc::new(self.resolved(element)), length),
                None => Type::SpecialisedArray(Rc::new(self.resolved(element)), Rc::clone(name)),
            },
            Type::Struct(fields) => Type::Struct(Rc::clone(&self.structs[&fields.key])),
            other => other.clone(),
        }
    }
}
