//! Operators and assignments. Operands are evaluated from left to right.

use lunargoo_gla::{Operand, Value};
use lunargoo_lang::{Diagnostic, Effects, Literal, Op, Precision, PrecisionRule, Qualifiers, Result, Type};

use super::function::Lowering;
use super::places::Base;
use crate::ast::{Kind, Node};

/// A side of `?:`, `&&` or `||` with no more nodes than this is computed whether or not it is chosen.
const MAX_EAGER_NODES: usize = 16;

impl<'c> Lowering<'c> {
    pub fn expression(&mut self, node: &Node) -> Result<Operand<'c>> {
        self.locate(node.span);
        match &node.kind {
            Kind::Constant(values) => {
                let constant = self.b.constant(crate::ast::constant(self.type_of(node)?, values));
                Ok(Operand { precision: self.precision_of(node), ..constant.into() })
            }
            Kind::Table(table) => {
                let (unit, ty) = (self.unit, self.type_of(node)?);
                let build = || self.b.constant(crate::ast::constant(ty.clone(), &unit.program.tables[*table])).value;
                let value = *unit.tables.borrow_mut().entry((*table, node.ty)).or_insert_with(build);
                Ok(Operand { value, ty, precision: self.precision_of(node) })
            }
            Kind::Symbol(_) | Kind::Index(..) | Kind::Member(..) | Kind::Swizzle(..) => {
                // The target may have a built-in variable at a lower precision than the source had.
                let place = self.place(node)?;
                let least = self.precision_of(node).filter(|_| matches!(place.base, Base::Memory(_)));
                Ok(self.b.hold(self.read(&place), place.precision.max(least)))
            }
            Kind::Operator(symbol, operands) if symbol == "&&" || symbol == "||" => {
                self.short_circuit(symbol == "&&", &operands[0], &operands[1])
            }
            Kind::Operator(symbol, operands) => {
                let operands = self.expressions(operands)?;
                self.locate(node.span);
                Ok(self.operator(symbol, operands, self.type_of(node)?, self.precision_of(node)))
            }
            Kind::Assign { operator, target, value } => {
                let (place, mut value) = (self.place(target)?, self.expression(value)?);
                self.locate(node.span);
                if let Some(symbol) = operator {
                    value = self.operator(symbol, vec![self.read(&place), value], place.value_type(), place.precision);
                }
                Ok(self.write(&place, value))
            }
            Kind::Step { target, is_increment, is_postfix } => {
                let place = self.place(target)?;
                let old = self.read(&place);
                let unit = old.ty.scalar().map_or(old.ty.clone(), |scalar| Type::Vector(scalar, 1));
                let one = self.b.number(&unit, Literal::Int(1));
                let symbol = if *is_increment { "+" } else { "-" };
                let new = self.operator(symbol, vec![old.clone(), one.into()], old.ty.clone(), old.precision);
                let new = self.write(&place, new);
                Ok(if *is_postfix { old } else { new })
            }
            Kind::Comma(parts) => match self.call_with_conversions(node)? {
                Some(result) => Ok(result),
                None => Ok(self.expressions(parts)?.pop().expect("a comma has operands")),
            },
            Kind::Construct(arguments) => self.construct(node, arguments),
            Kind::Length(array) => self.length(array),
            Kind::BuiltIn { name, arguments, is_output } => self.built_in(node, name, arguments, is_output),
            Kind::Call(name, arguments) => self.call(node, name, arguments),
            Kind::Intrinsic(index, arguments) => self.intrinsic(node, *index, arguments),
            Kind::Selection { condition, then: Some(then), otherwise: Some(otherwise), .. }
                if self.type_of(node)? != Type::Void =>
            {
                self.choice(node, condition, [then, otherwise])
            }
            Kind::Unsupported | Kind::Function(_) | Kind::Case(_) => {
                Err(Diagnostic::error(node.span, "this construct is not supported"))
            }
            _ => self.statement(node).map(|()| self.nothing()),
        }
    }

    pub fn expressions(&mut self, nodes: &[Node]) -> Result<Vec<Operand<'c>>> {
        nodes.iter().map(|node| self.expression(node)).collect()
    }

    /// The value of an expression of type `void`.
    pub fn nothing(&self) -> Operand<'c> {
        Operand { value: self.b.index(0), ty: Type::Void, precision: None }
    }

    pub fn type_of(&self, node: &Node) -> Result<Type> {
        self.unit.types.get(node.ty, node.span)
    }

    pub fn precision_of(&self, node: &Node) -> Option<Precision> {
        self.unit.types.precision(node.ty)
    }

    /// Brings the operands that give `op` its precision to the highest of theirs, and returns that.
    /// If they have none, the expression around them gives `otherwise`.
    pub fn level(&self, op: Op, operands: &mut [Operand<'c>], otherwise: Option<Precision>) -> Option<Precision> {
        let count = match op.info().precision {
            PrecisionRule::Fixed(precision) => return self.unit.shader.header.ceiling.and(Some(precision)),
            PrecisionRule::Operands(count) => operands.len().min(count as usize),
        };
        let precision = self.highest(&operands[..count], otherwise);
        operands[..count].iter_mut().for_each(|operand| *operand = self.b.hold(operand.clone(), precision));
        precision
    }

    pub fn highest(&self, operands: &[Operand], otherwise: Option<Precision>) -> Option<Precision> {
        let header = &self.unit.shader.header;
        // On the desktop all is highp, even where an ES target's built-in is not.
        if header.has_precision() {
            operands.iter().filter_map(|operand| operand.precision).max().or(otherwise)
        } else {
            header.ceiling
        }
    }

    /// An operation that gives a value and nothing else.
    pub fn compute(
        &self,
        op: Op,
        mut operands: Vec<Operand<'c>>,
        ty: Type,
        otherwise: Option<Precision>,
    ) -> Operand<'c> {
        let precision = self.level(op, &mut operands, otherwise);
        self.b.compute(op, None, &operands, ty, precision)
    }

    fn operator(
        &self,
        symbol: &str,
        mut operands: Vec<Operand<'c>>,
        ty: Type,
        otherwise: Option<Precision>,
    ) -> Operand<'c> {
        let is_scalar = operands.iter().all(|operand| operand.ty.is_scalar());
        let is_linear_algebra = operands.iter().any(|operand| operand.ty.is_matrix())
            && operands.iter().all(|operand| !operand.ty.is_scalar());
        let op = match symbol {
            "-" if operands.len() == 1 => Op::Negate,
            "*" if is_linear_algebra => Op::MatrixProduct,
            "==" if !is_scalar => Op::Same,
            "!=" if !is_scalar => Op::Different,
            "^^" => Op::NotEqual,
            _ => Op::spelled(symbol).expect("the bridge gives only GLSL's operators"),
        };
        if ty.cooperative().is_some() {
            return self.cooperative_operator(op, operands, ty);
        }
        // glslang leaves `i += 1u` and `f *= 2` to its back ends where one side is a scalar.
        if let (Some(scalar), false) =
            (ty.scalar().filter(|_| !ty.is_bool()), matches!(op, Op::ShiftLeft | Op::ShiftRight))
        {
            operands = operands.into_iter().map(|operand| self.convert(operand, scalar)).collect();
        }
        self.compute(op, operands, ty, otherwise)
    }

    /// Whether it can be computed when it is not wanted, at little cost and with no effect.
    fn can_be_eager(&self, node: &Node) -> bool {
        let (mut size, mut is_harmless) = (0, true);
        node.walk(&mut |node| {
            size += 1;
            is_harmless &= match &node.kind {
                _ if matches!(self.unit.program.types[node.ty].base, crate::ast::Base::Cooperative(_)) => false,
                Kind::Symbol(symbol) => {
                    !matches!(self.unit.program.symbols[*symbol].qualifiers.storage.as_str(), "buffer" | "shared")
                }
                Kind::Member(whole, _) => self.unit.types.referent(whole.ty).is_none(),
                Kind::Constant(_)
                | Kind::Table(_)
                | Kind::Operator(..)
                | Kind::Swizzle(..)
                | Kind::Construct(_)
                | Kind::Selection { .. } => true,
                Kind::Index(_, index) => matches!(index.kind, Kind::Constant(_)),
                Kind::BuiltIn { name, is_output, .. } => {
                    let info = Op::named(name).info();
                    info.effects == Effects::Pure && info.cost <= 2 && !is_output.contains(&true)
                }
                _ => false,
            };
        });
        is_harmless && size <= MAX_EAGER_NODES
    }

    fn short_circuit(&mut self, is_and: bool, left: &Node, right: &Node) -> Result<Operand<'c>> {
        let left = self.expression(left)?;
        if self.can_be_eager(right) {
            let right = self.expression(right)?;
            let (if_true, if_false) =
                if is_and { (right.value, left.value.ty().int(0)) } else { (left.value.ty().int(1), right.value) };
            return Ok(Operand { value: self.b.select(left.value, if_true, if_false), ..left });
        }
        let (before, second, merge) = (self.b.block(), self.new_block("second"), self.new_block("join"));
        let (if_true, if_false) = if is_and { (second, merge) } else { (merge, second) };
        self.b.branch(left.value, if_true, if_false);
        self.enter(second);
        let (right, after): (Value, _) = (self.expression(right)?.value, self.b.block());
        self.jump(merge);
        self.enter(merge);
        let phi = self.b.phi(right.ty());
        phi.add_incoming(right.ty().int((!is_and).into()), before);
        phi.add_incoming(right, after);
        Ok(Operand { value: phi, ..left })
    }

    fn choice(&mut self, node: &Node, condition: &Node, sides: [&Node; 2]) -> Result<Operand<'c>> {
        let (ty, condition) = (self.type_of(node)?, self.expression(condition)?);
        if matches!(ty, Type::Vector(..)) && sides.iter().all(|side| self.can_be_eager(side)) {
            let operands = vec![condition, self.expression(sides[0])?, self.expression(sides[1])?];
            return Ok(self.compute(Op::Select, operands, ty, self.precision_of(node)));
        }
        let precision = sides.iter().chain([&node]).filter_map(|side| self.precision_of(side)).max();
        let chosen = self.new_variable("", &ty, &Qualifiers::of_precision(precision), false);
        let (blocks, merge) = ([self.new_block("then"), self.new_block("else")], self.new_block("join"));
        self.b.branch(condition.value, blocks[0], blocks[1]);
        for (block, side) in blocks.into_iter().zip(sides) {
            self.enter(block);
            let value = self.expression(side)?;
            self.write(&chosen, value);
            self.jump(merge);
        }
        self.enter(merge);
        Ok(self.read(&chosen))
    }
}
