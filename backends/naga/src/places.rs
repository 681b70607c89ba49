//! Variables and their parts: where each is, and how it is read and written in its [`Shape`].

use std::rc::Rc;

use lunargoo_lang::{Result, Scalar, Type};
use lunargoo_tree::{Expr, Kind};
use naga::{BinaryOperator, Block, Expression, Handle, Statement};

use crate::layouts::Shape;
use crate::values::{Home, Index, Place, Value};
use crate::{Writer, two_rows};

impl Writer<'_> {
    pub fn home(&self, variable: &Expr) -> Option<Home> {
        match variable.kind {
            Kind::Global(global) => self.globals[global].clone(),
            Kind::Local(local) => self.body.locals[local].clone(),
            _ => None,
        }
    }

    pub fn is_place(&self, expr: &Expr) -> bool {
        matches!(self.home(expr.root()), Some(Home::Place(_) | Home::Global(..)))
    }

    /// A new variable of the function.
    pub fn variable(&mut self, name: Option<String>, ty: &Type) -> Result<Place> {
        let (local, span) = (naga::LocalVariable { name, ty: self.ty(ty)?, init: None }, self.span());
        let local = self.body.function.local_variables.append(local, span);
        Ok(Place::plain(self.add(Expression::LocalVariable(local)), ty))
    }

    pub fn place(&mut self, expr: &Expr) -> Result<Place> {
        let index = match (&expr.kind, self.home(expr)) {
            (_, Some(Home::Place(place))) => return Ok(place),
            (_, Some(Home::Global(global, shape))) => {
                return Ok(Place { shape, ..Place::plain(self.add(Expression::GlobalVariable(global)), &expr.ty) });
            }
            (Kind::Swizzle(_), _) if expr.operands[0].ty == expr.ty && expr.ty.is_scalar() => {
                return self.place(&expr.operands[0]);
            }
            (Kind::Member(_) | Kind::Index | Kind::Swizzle(_), _)
                if expr.kind == Kind::Index || expr.known_index().is_some() =>
            {
                self.index(expr)?
            }
            _ => return self.cannot_write("a store to this place"),
        };
        match (&expr.operands[0].kind, index) {
            (Kind::Swizzle(lanes), Index::Known(lane)) => {
                let vector = self.place(&expr.operands[0].operands[0])?;
                Ok(self.part_of(&vector, Index::Known(lanes[lane as usize])))
            }
            _ => {
                let whole = self.place(&expr.operands[0])?;
                Ok(self.part_of(&whole, index))
            }
        }
    }

    /// Which part of its first operand `expr` is. A constant that is out of range is an error in the output, and only
    /// undefined in the source, so it takes the nearest.
    pub fn index(&mut self, expr: &Expr) -> Result<Index> {
        if let Some(index) = expr.known_index() {
            let last = expr.operands[0].ty.part_count().checked_sub(1).unwrap_or(u32::MAX);
            return Ok(Index::Known(if index.cast_signed() < 0 { 0 } else { index.min(last) }));
        }
        let index = self.expression(&expr.operands[1])?;
        Ok(Index::Computed(self.at_run_time(&index)?.handle))
    }

    pub fn access(&mut self, base: Handle<Expression>, index: Index) -> Handle<Expression> {
        self.add(match index {
            Index::Known(index) => Expression::AccessIndex { base, index },
            Index::Computed(index) => Expression::Access { base, index },
        })
    }

    fn part_of(&mut self, whole: &Place, index: Index) -> Place {
        let known = if let Index::Known(index) = index { index } else { 0 };
        let held = self.held_as(&whole.ty, known).map(|_| two_rows::shape(&whole.ty.part(known)));
        let (stored_at, shape) = match (&*whole.shape, whole.column) {
            (Shape::Rows(_), None) => return Place { ty: whole.ty.part(0), column: Some(index), ..whole.clone() },
            (Shape::Members(members), _) => (Index::Known(members[known as usize].0), &members[known as usize].1),
            (Shape::Parts(shape) | Shape::Rows(shape), _) => (index, shape),
            _ => (index, held.as_ref().unwrap_or(&whole.shape)),
        };
        let (mut pointer, mut shape) = (self.access(whole.pointer, stored_at), shape);
        if let Shape::Padded(inner) = &**shape {
            (pointer, shape) = (self.access(pointer, Index::Known(0)), inner);
        }
        let part = Place { pointer, ty: whole.ty.part(known), shape: Rc::clone(shape), column: None };
        match whole.column {
            Some(column) => self.part_of(&Place { ty: whole.ty.clone(), ..part }, column),
            None => part,
        }
    }

    fn parts_of(&mut self, whole: &Place) -> Vec<Place> {
        (0..whole.ty.part_count()).map(|index| self.part_of(whole, Index::Known(index))).collect()
    }

    pub fn load(&mut self, place: &Place) -> Result<Value> {
        let load = Expression::Load { pointer: place.pointer };
        match (&*place.shape, &place.ty) {
            (Shape::Atomic, ty) => Ok(self.value(ty, load)),
            (Shape::Plain, ty) => {
                let value = self.value(ty, load);
                self.body.loads.extend((!ty.is_aggregate()).then_some(value.handle));
                Ok(value)
            }
            (Shape::Bool, ty) => {
                let number = self.load(&Place::plain(place.pointer, &ty.with_scalar(Scalar::Uint)))?;
                self.convert(&number, Scalar::Bool)
            }
            (Shape::Rows(shape), &Type::Matrix { scalar, columns, rows }) => {
                let ty = Type::Matrix { scalar, columns: rows, rows: columns };
                let rows = self.load(&Place { ty, shape: Shape::Parts(Rc::clone(shape)).into(), ..place.clone() })?;
                self.math(&place.ty, naga::MathFunction::Transpose, &[rows])
            }
            (_, ty) if is_long_array(ty) => {
                let copy = self.variable(None, ty)?;
                self.copy_elements(place, &copy)?;
                self.load(&copy)
            }
            _ => {
                let parts: Result<Vec<Value>> = self.parts_of(place).iter().map(|part| self.load(part)).collect();
                self.compose(&place.ty, &parts?)
            }
        }
    }

    pub fn store(&mut self, place: &Place, value: &Value) -> Result<()> {
        let value = match *place.shape {
            Shape::Plain | Shape::Atomic => value.handle,
            Shape::Bool => self.convert(value, Scalar::Uint)?.handle,
            _ if is_long_array(&place.ty) => {
                let copy = self.variable(None, &place.ty)?;
                self.store(&copy, value)?;
                return self.copy_elements(&copy, place);
            }
            _ => {
                let mut pairs = self.parts_of(place).into_iter().zip(self.parts(value));
                return pairs.try_for_each(|(place, value)| self.store(&place, &value));
            }
        };
        self.push(Statement::Store { pointer: place.pointer, value });
        Ok(())
    }

    fn copy_elements(&mut self, from: &Place, to: &Place) -> Result<()> {
        let (counter, zero) = (self.variable(None, &Type::UINT)?, self.zero(&Type::UINT)?);
        self.store(&counter, &zero)?;
        let earlier_loads = std::mem::take(&mut self.body.loads);
        let body = self.nested(|writer| {
            let (index, length) = (writer.load(&counter)?, writer.number(&Type::UINT, from.ty.part_count().into())?);
            let is_done = writer.binary(&Type::BOOL, BinaryOperator::GreaterEqual, &index, &length)?;
            let accept = Block::from_vec(vec![Statement::Break]);
            writer.push(Statement::If { condition: is_done.handle, accept, reject: Block::new() });
            let [from, to] = [from, to].map(|whole| writer.part_of(whole, Index::Computed(index.handle)));
            let (element, one) = (writer.load(&from)?, writer.number(&Type::UINT, 1.0)?);
            writer.store(&to, &element)?;
            let next = writer.arithmetic(BinaryOperator::Add, &index, &one)?;
            writer.store(&counter, &next)
        })?;
        self.body.loads = earlier_loads;
        self.push(Statement::Loop { body, continuing: Block::new(), break_if: None });
        Ok(())
    }
}

/// Too long to go element by element at each copy that changes its layout.
fn is_long_array(ty: &Type) -> bool {
    const MAX_SCALARS: u64 = 256;
    matches!(ty, Type::Array(..)) && ty.size() > MAX_SCALARS
}
