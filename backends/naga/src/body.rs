//! The function that is being written, and the few ways in which all else adds to it.
//!
//! Each expression is emitted as it is made. naga keeps what a load or a look-up gave at that point, and all else is
//! pure, so a value never changes once it is made.

use lunargoo_lang::{Result, Type};
use naga::{BinaryOperator, Block, Expression, Handle, MathFunction, Statement, SwizzleComponent};
use rustc_hash::FxHashSet;

use crate::Writer;
use crate::types::vector_size;
use crate::values::{Home, Value};

#[derive(Default)]
pub struct Body {
    pub function: naga::Function,
    /// The innermost one that is open.
    pub block: Block,
    pub locals: Vec<Option<Home>>,
    /// Which locals change after their first value.
    pub is_assigned: Vec<bool>,
    pub names: Vec<Option<String>>,
    pub result: Option<Type>,
    /// What WGSL would compute while it compiles.
    pub constants: FxHashSet<Handle<Expression>>,
    /// Since the last statement of the tree.
    pub loads: Vec<Handle<Expression>>,
    pub loop_depth: u32,
    pub expression_depth: u32,
}

impl Writer<'_> {
    /// A span that leads back to the site.
    pub fn span(&mut self) -> naga::Span {
        if self.spans.last() != Some(&self.site) {
            self.spans.push(self.site.clone());
        }
        naga::Span::new(self.spans.len() as u32 - 1, self.spans.len() as u32)
    }

    pub fn push(&mut self, statement: Statement) {
        let span = self.span();
        self.body.block.push(statement, span);
    }

    /// For the result of a statement, which is not emitted.
    pub fn reserve(&mut self, expression: Expression) -> Handle<Expression> {
        let span = self.span();
        self.body.function.expressions.append(expression, span)
    }

    pub fn add(&mut self, expression: Expression) -> Handle<Expression> {
        let is_constant = |handle: &Handle<Expression>| self.body.constants.contains(handle);
        let is_known = match &expression {
            Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_) | Expression::Override(_) => {
                true
            }
            Expression::Compose { components, .. } => components.iter().all(is_constant),
            Expression::Splat { value: inner, .. }
            | Expression::Swizzle { vector: inner, .. }
            | Expression::AccessIndex { base: inner, .. } => is_constant(inner),
            _ => false,
        };
        let is_emitted = !expression.needs_pre_emit();
        let handle = self.reserve(expression);
        self.body.constants.extend(is_known.then_some(handle));
        if is_emitted {
            self.push(Statement::Emit(naga::Range::new_from_bounds(handle, handle)));
        }
        handle
    }

    pub fn value(&mut self, ty: &Type, expression: Expression) -> Value {
        Value { handle: self.add(expression), ty: ty.clone() }
    }

    /// What `write` adds, as a block of its own.
    pub fn nested(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<Block> {
        let outer = std::mem::take(&mut self.body.block);
        write(self)?;
        Ok(std::mem::replace(&mut self.body.block, outer))
    }

    /// Gives it a line of its own, unless it has one or needs none.
    pub fn name(&mut self, value: &Value, name: String) {
        if !self.body.function.expressions[value.handle].needs_pre_emit() {
            self.body.function.named_expressions.entry(value.handle).or_insert(name);
        }
    }

    pub fn is_constant(&self, value: &Value) -> bool {
        self.body.constants.contains(&value.handle)
    }

    /// The same value, which WGSL then takes as unknown. It refuses a shader in which a constant expression overflows,
    /// divides by zero or leaves a function's domain, even where that never runs. GLSL only leaves the result undefined.
    pub fn at_run_time(&mut self, value: &Value) -> Result<Value> {
        let Some(scalar) = value.ty.scalar().filter(|_| self.is_constant(value)) else { return Ok(value.clone()) };
        let copy = self.value(&value.ty, Expression::As { expr: value.handle, target: self.scalar(scalar)? });
        self.name(&copy, "operand".into());
        Ok(copy)
    }

    /// The operands of one operation, of which at least one is then not constant.
    pub fn not_all_constant<const N: usize>(&mut self, operands: [&Value; N]) -> Result<[Handle<Expression>; N]> {
        let mut handles = operands.map(|operand| operand.handle);
        if operands.iter().all(|operand| self.is_constant(operand)) {
            handles[0] = self.at_run_time(operands[0])?.handle;
        }
        Ok(handles)
    }

    pub fn binary(&mut self, ty: &Type, op: BinaryOperator, left: &Value, right: &Value) -> Result<Value> {
        let [left, right] = self.not_all_constant([left, right])?;
        Ok(self.value(ty, Expression::Binary { op, left, right }))
    }

    /// It has the type of `left`, and a scalar on the right serves every lane.
    pub fn arithmetic(&mut self, op: BinaryOperator, left: &Value, right: &Value) -> Result<Value> {
        let right = self.splat(right, left.ty.lanes());
        self.binary(&left.ty, op, left, &right)
    }

    pub fn math(&mut self, ty: &Type, fun: MathFunction, operands: &[Value]) -> Result<Value> {
        let mut handles: Vec<_> = operands.iter().map(|operand| operand.handle).collect();
        if operands.iter().all(|operand| self.is_constant(operand)) {
            handles[0] = self.at_run_time(&operands[0])?.handle;
        }
        let [arg1, arg2, arg3] = [1, 2, 3].map(|place| handles.get(place).copied());
        Ok(self.value(ty, Expression::Math { fun, arg: handles[0], arg1, arg2, arg3 }))
    }

    /// A vector stays as it is.
    pub fn splat(&mut self, value: &Value, lanes: u32) -> Value {
        if !value.ty.is_scalar() || lanes == 1 {
            return value.clone();
        }
        self.value(&value.ty.with_lanes(lanes), Expression::Splat { size: vector_size(lanes), value: value.handle })
    }

    /// A lane, a column, an element or a member. A scalar is its own lane.
    pub fn part(&mut self, whole: &Value, index: u32) -> Value {
        if whole.ty.is_scalar() {
            return whole.clone();
        }
        let (ty, held) = (whole.ty.part(index), self.held_as(&whole.ty, index));
        let part = self.value(held.as_ref().unwrap_or(&ty), Expression::AccessIndex { base: whole.handle, index });
        self.regroup(&part, &ty).expect("its scalar is known to have a type")
    }

    pub fn parts(&mut self, whole: &Value) -> Vec<Value> {
        (0..whole.ty.part_count().max(1)).map(|index| self.part(whole, index)).collect()
    }

    pub fn swizzle(&mut self, vector: &Value, lanes: impl IntoIterator<Item = u32>) -> Value {
        use SwizzleComponent::*;
        let lanes: Vec<u32> = lanes.into_iter().collect();
        let count = lanes.len() as u32;
        match lanes[..] {
            _ if vector.ty.is_scalar() => self.splat(vector, count),
            _ if lanes.iter().copied().eq(0..vector.ty.lanes()) => vector.clone(),
            [lane] => self.part(vector, lane),
            _ => {
                let pattern = [0, 1, 2, 3].map(|at| lanes.get(at).map_or(X, |&lane| [X, Y, Z, W][lane as usize]));
                let size = vector_size(count);
                self.value(&vector.ty.with_lanes(count), Expression::Swizzle { size, vector: vector.handle, pattern })
            }
        }
    }

    /// One part of the whole type is that itself.
    pub fn compose(&mut self, ty: &Type, parts: &[Value]) -> Result<Value> {
        if let [only] = parts
            && only.ty == *ty
        {
            return Ok(only.clone());
        }
        let handle = self.ty(ty)?;
        let held = |(index, part): (u32, &Value)| match self.held_as(ty, index) {
            Some(held) => Ok(self.regroup(part, &held)?.handle),
            None => Ok(part.handle),
        };
        let components = (0..).zip(parts).map(held).collect::<Result<_>>()?;
        Ok(self.value(ty, Expression::Compose { ty: handle, components }))
    }
}
