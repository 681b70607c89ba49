//! Copies and builds arrays element by element, where they cannot be assigned or constructed.

use lunargoo_lang::{Capabilities, Constant, Literal, Op, Precision, Type};
use lunargoo_tree::{Expr, Kind, Local, Loop, Stmt};

/// A longer array whose elements are all one constant is filled by a loop.
const MAX_REPEATED_STORES: u32 = 32;
/// The longest array whose length a mediump integer is sure to hold.
const MAX_MEDIUMP_LENGTH: u32 = 1023;

pub(super) struct Arrays<'a> {
    pub target: &'a Capabilities,
    pub locals: &'a mut Vec<Local>,
    pub has_precision: bool,
}

impl Arrays<'_> {
    /// Needs: each value that must be split is all that an assignment assigns, which `forwarding` sees to.
    pub fn split(&mut self, list: &mut Vec<Stmt>) {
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
                    statement.lists_mut().into_iter().for_each(|inner| self.split(inner));
                    list.push(statement);
                }
            }
        }
    }

    /// A new variable that can count to `length`.
    pub fn counter(&mut self, length: u32) -> Expr {
        let precision = if length > MAX_MEDIUMP_LENGTH { Precision::High } else { Precision::Medium };
        Local::new(Some("i".into()), Type::INT, self.has_precision.then_some(precision)).add_to(self.locals)
    }

    fn must_split(&self, value: &Expr) -> bool {
        let is_array = value.ty.contains_array() && !value.ty.contains_specialised_array();
        is_array
            && !self.target.constructs(&value.ty)
            && match value.kind {
                Kind::Call(_) => false,
                Kind::Constant(_) | Kind::Construct => true,
                Kind::Index if would_construct_row(&value.ty, self.target) => true,
                _ => !self.target.array_values,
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
            let (counter, mut body) = (self.counter(length), Vec::new());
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
pub(super) fn would_construct_row(ty: &Type, target: &Capabilities) -> bool {
    matches!(ty, Type::Array(..)) && !target.array_rows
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
                    let copy = Stmt::Assign(target.element(counter.clone()), value.element(counter.clone()));
                    parts.push(counted(&counter, end, vec![copy]));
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
        ..Loop::default()
    })
}
