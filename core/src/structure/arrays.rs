//! Copies and builds arrays element by element, where they cannot be assigned or constructed.

use super::{Expr, Kind, Local, Loop, Program, Stmt, large_arrays};
use crate::constant::{Constant, Literal};
use crate::interface::Storage;
use crate::ops::Op;
use crate::target::{Target, feature};
use crate::types::{Precision, Type};

/// A longer array whose elements are all one constant is filled by a loop.
const MAX_REPEATED_STORES: u32 = 32;

/// Needs: each value that must be split is all that an assignment assigns, which `placement` sees to.
pub(super) struct ByElement<'a> {
    pub target: &'a Target,
    pub locals: &'a mut Vec<Local>,
    pub has_precision: bool,
}

impl ByElement<'_> {
    pub fn rewrite(&mut self, list: &mut Vec<Stmt>) {
        for mut statement in std::mem::take(list) {
            match statement {
                Stmt::Assign(target, value) if self.must_split(&value) && value.mentions(&target.root().kind) => {
                    // Writing one element could change what a later one is read from.
                    let saved = self.saved(value, target.precision, list);
                    self.assign(target, saved, list);
                }
                Stmt::Assign(target, value) => self.assign(target, value, list),
                // The one that ends a function from which no path returns.
                Stmt::Return(Some(value)) if self.must_split(&value) => {
                    let precision = self.has_precision.then_some(Precision::Medium);
                    let saved = self.saved(value, precision, list);
                    list.push(Stmt::Return(Some(saved)));
                }
                _ => {
                    statement.lists_mut().into_iter().for_each(|inner| self.rewrite(inner));
                    list.push(statement);
                }
            }
        }
    }

    fn must_split(&self, value: &Expr) -> bool {
        let is_array = value.ty.contains_array() && !value.ty.contains_specialised_array();
        is_array
            && match value.kind {
                Kind::Call(_) => false,
                Kind::Constant(_) | Kind::Construct => true,
                Kind::Index if would_construct_row(&value.ty, self.target) => true,
                _ => !self.target.has(feature::ARRAY_VALUES),
            }
    }

    fn saved(&mut self, value: Expr, precision: Option<Precision>, into: &mut Vec<Stmt>) -> Expr {
        let precision = precision.filter(|_| value.ty.takes_precision());
        let saved = Local::new(Some("copy".to_owned()), value.ty.clone(), precision).add_to(self.locals);
        self.assign(saved.clone(), value, into);
        saved
    }

    fn assign(&mut self, target: Expr, value: Expr, into: &mut Vec<Stmt>) {
        if !self.must_split(&value) {
            return into.push(Stmt::Assign(target, value));
        }
        let length = target.ty.part_count();
        let is_long = target.ty.element().is_some() && length > MAX_REPEATED_STORES;
        if is_long && matches!(&value.kind, Kind::Constant(all) if repeats_one_element(all)) {
            let (counter, mut body) = (large_arrays::counter(length, self.has_precision, self.locals), Vec::new());
            self.assign(target.element(counter.clone()), value.part(0), &mut body);
            return into.push(counted(&counter, Expr::index(length), body));
        }
        (0..length).for_each(|index| self.assign(target.part(index), value.part(index), into));
    }
}

fn repeats_one_element(array: &Constant) -> bool {
    let first = array.part(0);
    (1..array.ty.part_count()).all(|index| array.part(index) == first)
}

/// For an element of type `ty`. Once an array of arrays is flattened, only a constructor gives a row of it as a value.
pub(super) fn would_construct_row(ty: &Type, target: &Target) -> bool {
    matches!(ty, Type::Array(..)) && target.is_named() && !target.has(feature::ARRAYS_OF_ARRAYS)
}

/// Makes a variable of each constant table, which `main` fills before all else.
pub(super) fn fill_tables(program: &mut Program) {
    fn fill(target: Expr, value: Constant, into: &mut Vec<Stmt>) {
        match value.ty.contains_array() {
            true => (0..value.ty.part_count()).for_each(|index| fill(target.part(index), value.part(index), into)),
            false => into.push(Stmt::Assign(target, Expr::constant(value))),
        }
    }
    let mut stores = Vec::new();
    for (index, is_used) in program.used_globals().into_iter().enumerate() {
        let global = &mut program.globals[index];
        let is_own = matches!(global.variable.storage, Storage::Const | Storage::Private);
        if let Some(table) = global.initializer.take_if(|table| is_own && is_used && table.ty.contains_array()) {
            global.variable.storage = Storage::Private;
            fill(program.global(index), table, &mut stores);
        }
    }
    program.functions.last_mut().expect("there is a `main`").body.splice(..0, stores);
}

/// For arrays that a specialisation constant sizes, which no target can assign. `length` gives such a constant.
pub(super) fn copy_in_loops(
    list: &mut Vec<Stmt>,
    locals: &mut Vec<Local>,
    length: &dyn Fn(&str) -> Expr,
    precision: Option<Precision>,
) {
    for mut statement in std::mem::take(list) {
        match statement {
            Stmt::Assign(target, value)
                if target.ty.contains_specialised_array() && !matches!(value.kind, Kind::Call(_)) =>
            {
                let mut parts = Vec::new();
                if target.ty.element().is_none() {
                    parts.extend((0..target.ty.part_count()).map(|at| Stmt::Assign(target.part(at), value.part(at))));
                } else {
                    let end = match &target.ty {
                        Type::SpecialisedArray(_, name) => length(name),
                        ty => Expr::index(ty.part_count()),
                    };
                    let counter = Local::new(Some("i".to_owned()), end.ty.clone(), precision).add_to(locals);
                    parts.push(counted(
                        &counter,
                        end,
                        vec![Stmt::Assign(target.element(counter.clone()), value.element(counter.clone()))],
                    ));
                }
                copy_in_loops(&mut parts, locals, length, precision);
                list.extend(parts);
            }
            _ => {
                statement.lists_mut().into_iter().for_each(|inner| copy_in_loops(inner, locals, length, precision));
                list.push(statement);
            }
        }
    }
}

pub(super) fn counted(counter: &Expr, end: Expr, body: Vec<Stmt>) -> Stmt {
    let number = |value: i128| Expr::constant(Constant::splat(counter.ty.clone(), Literal::Int(value)));
    let next = Expr { kind: Kind::op(Op::Add), operands: vec![counter.clone(), number(1)], ..counter.clone() };
    Stmt::Loop(Loop {
        start: vec![Stmt::Assign(counter.clone(), number(0))],
        test: Some(Expr { precision: counter.precision, ..Expr::logical(Op::Less, vec![counter.clone(), end]) }),
        step: vec![Stmt::Assign(counter.clone(), next)],
        body,
        tests_last: false,
    })
}
