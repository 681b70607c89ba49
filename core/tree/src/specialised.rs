//! Specialisation constants in the tree.

use lunargoo_lang::{Constant, Formula, Op, Placed, Rules, Storage, Type, layout};
use rustc_hash::FxHashSet;

use crate::expr::{Expr, Kind};
use crate::tree::{Global, Tree};

impl Tree {
    /// The index of the specialisation constant `name` among the globals.
    pub fn specialised(&self, name: &str) -> usize {
        let is_it = |global: &Global| global.variable.name == name && global.variable.storage == Storage::Specialised;
        self.globals.iter().position(is_it).expect("types and formulas name declared constants")
    }

    /// The value of the specialisation constant `name`, if the application sets none.
    pub fn default_of(&self, name: &str) -> Option<Constant> {
        let global = &self.globals[self.specialised(name)];
        let derived = |formula: &Formula| formula.given(&|name| self.default_of(name)).literal().cloned();
        global.variable.formula.as_deref().map_or(global.initializer.clone(), derived)
    }

    pub fn with_default_lengths(&self, ty: &Type) -> Type {
        layout::with_default_lengths(ty, &|name| self.default_of(name).map_or(1, |value| value.scalars[0].int() as u32))
    }

    /// Where each member of a struct or a block lies in memory.
    pub fn placed_members(&self, ty: &Type, rules: Rules) -> Vec<Placed> {
        if let Type::Struct(fields) = self.with_default_lengths(ty.innermost()) {
            rules.members(&fields)
        } else {
            Vec::new()
        }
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
        Expr::new(kind, ty.clone(), None, operands)
    }

    /// Makes the specialisation constants that pass `may_go`, and that nothing names, unused variables.
    pub fn drop_unused_constants(&mut self, may_go: impl Fn(&Global) -> bool) {
        if self.globals.iter().all(|global| global.variable.storage != Storage::Specialised) {
            return;
        }
        let mut named: FxHashSet<String> = FxHashSet::default();
        let mut note = |ty: &Type| named.extend(ty.sizing_constants().map(|name| name.to_string()));
        self.walk_expressions(&mut |expr| note(&expr.ty));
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
