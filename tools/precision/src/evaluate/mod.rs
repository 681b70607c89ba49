//! Runs glslang's tree, rounding each operand, result and stored value to its precision.
//!
//! It knows what [`crate::generate`] writes, and what the compiler makes of that. Every value is a
//! flat list of scalars.

mod arithmetic;

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use arithmetic::{all, not, truth};
use lunargoo_frontend_glslang::ast::{Jump, Kind, Literal, Node};
use lunargoo_lang::Precision;
use rustc_hash::FxBuildHasher;

use crate::number::{Number, Rounding};
use crate::rules::{self, Rules};
use crate::tree::{Class, Tree};

const MAX_TRIPS: u32 = 1000;

type Value = Vec<Number>;

/// Why a run gave no result.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// Rounding could decide the path taken at this line.
    Undecided(u32),
    Unsupported(String),
}

#[derive(Clone, Copy)]
pub(crate) struct Device {
    pub rounding: Rounding,
    /// Whether an undecided `?:`, `&&`, `||` or index gives an unknown value rather than stop the run.
    /// A flattened branch computes such values and drops them.
    pub speculates: bool,
}

pub(crate) struct Evaluator<'t> {
    tree: &'t Tree,
    rules: Rules<'t>,
    device: Device,
    /// By symbol. No function calls itself, so each variable needs one home only.
    variables: Vec<Value>,
    returned: Value,
    /// Draws a float input.
    pub draw: fn(&mut fastrand::Rng) -> f64,
}

enum Flow {
    Next,
    Break,
    Continue,
    Return,
}

impl<'t> Evaluator<'t> {
    pub fn new(tree: &'t Tree, device: Device) -> Self {
        let draw = |random: &mut fastrand::Rng| random.f64() * 1.5 - 0.75;
        Self { tree, rules: Rules::apply(tree), device, variables: Vec::new(), returned: Vec::new(), draw }
    }

    /// The outputs by name. The inputs depend on `seed` and on their names.
    pub fn run(&mut self, seed: u64) -> Result<BTreeMap<&'t str, Value>, Stop> {
        let tree = self.tree;
        self.variables = (0..tree.program.symbols.len()).map(|symbol| self.initial_value(symbol, seed)).collect();
        for node in tree.initialisers().chain(tree.function("main(").1.body.as_deref()) {
            self.statement(node)?;
        }
        let symbols = tree.program.symbols.iter().zip(std::mem::take(&mut self.variables));
        Ok(symbols.filter(|(s, _)| s.qualifiers.storage == "out").map(|(s, value)| (s.name.as_str(), value)).collect())
    }

    fn initial_value(&self, symbol: usize, seed: u64) -> Value {
        let symbol = &self.tree.program.symbols[symbol];
        let mut random = fastrand::Rng::with_seed(FxBuildHasher.hash_one((seed, &symbol.name)));
        // lowp holds them all, and each wider precision gets some integers that need it.
        let largest = [3, 300, 70_000][self.tree.declared(symbol.ty).map_or(0, |precision| precision as usize)];
        let scalar = |index: usize| match (symbol.value.get(index), self.tree.class(symbol.ty)) {
            (Some(&literal), _) => number(literal),
            _ if !matches!(symbol.qualifiers.storage.as_str(), "in" | "uniform") => Number::UNKNOWN,
            (_, Class::Bool) => truth(random.bool()),
            (_, Class::Int) => Number::exactly(random.i32(-largest..=largest).into()),
            (_, Class::Uint) => Number::exactly(random.i32(0..=largest).into()),
            _ => Number::exactly((self.draw)(&mut random)),
        };
        self.hold((0..self.tree.size(symbol.ty)).map(scalar).collect(), symbol.ty, self.tree.declared(symbol.ty))
    }

    fn hold(&self, value: Value, ty: usize, precision: Option<Precision>) -> Value {
        let Some(precision) = precision else { return value };
        value.into_iter().map(|scalar| scalar.at(self.tree.class(ty), precision, self.device.rounding)).collect()
    }

    fn decide(&mut self, condition: &Node) -> Result<f64, Stop> {
        self.expression(condition)?[0].certain().ok_or(Stop::Undecided(condition.span.line))
    }

    fn speculate(&mut self, condition: &Node) -> Result<Option<f64>, Stop> {
        let value = self.expression(condition)?[0].certain();
        if value.is_some() || self.device.speculates { Ok(value) } else { Err(Stop::Undecided(condition.span.line)) }
    }

    fn statements<'n>(&mut self, list: impl IntoIterator<Item = &'n Node>) -> Result<Flow, Stop> {
        for node in list {
            match self.statement(node)? {
                Flow::Next => {}
                jump => return Ok(jump),
            }
        }
        Ok(Flow::Next)
    }

    fn statement(&mut self, node: &Node) -> Result<Flow, Stop> {
        match &node.kind {
            Kind::Sequence(list) => self.statements(list),
            Kind::Selection { condition, then, otherwise, .. } => {
                let side = if self.decide(condition)? != 0.0 { then } else { otherwise };
                self.statements(side.as_deref())
            }
            Kind::Loop { test, body, step, tests_first, .. } => {
                for trip in 0..MAX_TRIPS {
                    let test = test.as_deref().filter(|_| *tests_first || trip > 0);
                    if test.map(|test| self.decide(test)).transpose()? == Some(0.0) {
                        return Ok(Flow::Next);
                    }
                    match self.statements(body.as_deref())? {
                        Flow::Break => return Ok(Flow::Next),
                        Flow::Return => return Ok(Flow::Return),
                        Flow::Next | Flow::Continue => self.statements(step.as_deref())?,
                    };
                }
                Err(Stop::Unsupported("a loop that does not end".into()))
            }
            Kind::Switch(selector, body, _) => self.switch(selector, body),
            Kind::Case(_) | Kind::Declare(_) => Ok(Flow::Next),
            Kind::Jump(Jump::Break, _) => Ok(Flow::Break),
            Kind::Jump(Jump::Continue, _) => Ok(Flow::Continue),
            Kind::Jump(Jump::Return, value) => {
                self.returned = value.as_deref().map(|value| self.expression(value)).transpose()?.unwrap_or_default();
                Ok(Flow::Return)
            }
            _ => self.expression(node).map(|_| Flow::Next),
        }
    }

    fn switch(&mut self, selector: &Node, body: &[Node]) -> Result<Flow, Stop> {
        let selector = self.decide(selector)?;
        let is_chosen = |node: &Node| match &node.kind {
            Kind::Case(Some(label)) => matches!(&label.kind, Kind::Constant(value) if number(value[0]).low == selector),
            _ => false,
        };
        let default = || body.iter().position(|node| matches!(node.kind, Kind::Case(None)));
        let start = body.iter().position(is_chosen).or_else(default).unwrap_or(body.len());
        self.statements(&body[start..]).map(|flow| if matches!(flow, Flow::Break) { Flow::Next } else { flow })
    }

    /// Which scalars of its first child a member, an index or a swizzle takes. `None` if undecided.
    fn part(&mut self, node: &Node) -> Result<Option<Vec<usize>>, Stop> {
        let (tree, size) = (self.tree, self.tree.size(node.ty));
        let start = match &node.kind {
            Kind::Swizzle(_, lanes) => return Ok(Some(lanes.iter().map(|&lane| lane as usize).collect())),
            Kind::Member(whole, index) => {
                Some(tree.members(whole.ty)[..*index as usize].iter().map(|member| tree.size(member.ty)).sum())
            }
            Kind::Index(whole, index) => {
                let range = 0.0..(tree.size(whole.ty) / size) as f64;
                self.speculate(index)?.filter(|index| range.contains(index)).map(|index| index as usize * size)
            }
            _ => unreachable!("the caller checked"),
        };
        Ok(start.map(|start| (start..start + size).collect()))
    }

    /// A variable, and some of its scalars.
    fn place(&mut self, node: &Node) -> Result<(usize, Vec<usize>), Stop> {
        if let Kind::Symbol(symbol) = node.kind {
            return Ok((symbol, (0..self.variables[symbol].len()).collect()));
        }
        let (symbol, whole) = self.place(node.children()[0])?;
        let part = self.part(node)?.ok_or(Stop::Undecided(node.span.line))?;
        Ok((symbol, part.into_iter().map(|index| whole[index]).collect()))
    }

    fn store(&mut self, target: &Node, value: Value) -> Result<Value, Stop> {
        let ((symbol, slots), value) = (self.place(target)?, self.hold(value, target.ty, self.rules.of(target)));
        slots.into_iter().zip(&value).for_each(|(slot, &scalar)| self.variables[symbol][slot] = scalar);
        Ok(value)
    }

    fn expression(&mut self, node: &Node) -> Result<Value, Stop> {
        let unknown = || vec![Number::UNKNOWN; self.tree.size(node.ty)];
        let value = match &node.kind {
            Kind::Symbol(symbol) => return Ok(self.variables[*symbol].clone()),
            Kind::Constant(values) => values.iter().copied().map(number).collect(),
            Kind::Table(table) => self.tree.program.tables[*table].iter().copied().map(number).collect(),
            Kind::Index(whole, _) | Kind::Member(whole, _) | Kind::Swizzle(whole, _) => {
                let (unknown, whole) = (unknown(), self.expression(whole)?);
                self.part(node)?.map_or(unknown, |part| part.into_iter().map(|index| whole[index]).collect())
            }
            Kind::Assign { operator, target, value } => {
                let value = match operator {
                    Some(symbol) => self.operation(node, symbol)?,
                    None => self.expression(value)?,
                };
                return self.store(target, value);
            }
            Kind::Step { target, is_increment, is_postfix } => {
                let (old, amount) = (self.expression(target)?, if *is_increment { 1.0 } else { -1.0 });
                let new = self.store(target, old.iter().map(|&x| Number::apply([x], |[x]| x + amount)).collect())?;
                if *is_postfix { old } else { new }
            }
            Kind::Operator(symbol, sides) if symbol == "&&" || symbol == "||" => {
                let turn = |value: Number| if symbol == "||" { not(value) } else { value };
                let left = turn(self.speculate(&sides[0])?.map_or(Number::UNKNOWN, Number::exactly));
                let right = if left == truth(false) { left } else { turn(self.expression(&sides[1])?[0]) };
                vec![turn(all([left, right]))]
            }
            Kind::Operator(name, _) | Kind::BuiltIn { name, .. } => self.operation(node, name)?,
            Kind::Selection { condition, then: Some(then), otherwise: Some(otherwise), .. } => {
                let unknown = unknown();
                match self.speculate(condition)? {
                    Some(holds) => self.expression(if holds != 0.0 { then } else { otherwise })?,
                    None => unknown,
                }
            }
            Kind::Construct(arguments) => self.construct(node, arguments)?,
            Kind::Call(name, arguments) => self.call(name, arguments)?,
            Kind::Comma(parts) => parts.iter().try_fold(Vec::new(), |_, part| self.expression(part))?,
            _ => return Err(Stop::Unsupported(format!("the construct at line {}", node.span.line))),
        };
        Ok(self.hold(value, node.ty, self.rules.of(node)))
    }

    fn operation(&mut self, node: &Node, name: &str) -> Result<Value, Stop> {
        let (tree, precision, nodes) = (self.tree, self.rules.of(node), node.children());
        let mut operands = Vec::new();
        for (index, operand) in nodes.iter().enumerate() {
            let value = self.expression(operand)?;
            operands.push(self.hold(value, operand.ty, precision.filter(|_| index < rules::source_count(node))));
        }
        let value = match (name, &operands[..]) {
            ("*", [left, right]) if nodes.iter().any(|n| tree.is_matrix(n.ty)) && left.len().min(right.len()) > 1 => {
                arithmetic::matrix_product(left, right, tree.program.types[nodes[1].ty].rows as usize)
            }
            ("mix", [a, b, which]) if tree.class(nodes[2].ty) == Class::Bool => {
                let pick = |lane: usize| which[lane].certain().map_or(Number::UNKNOWN, |x| [a, b][x as usize][lane]);
                (0..a.len()).map(pick).collect()
            }
            _ => arithmetic::compute(name, tree.class(nodes[0].ty), &operands)
                .ok_or_else(|| Stop::Unsupported(format!("`{name}`")))?,
        };
        Ok(self.hold(value, node.ty, precision))
    }

    fn construct(&mut self, node: &Node, arguments: &[Node]) -> Result<Value, Stop> {
        let (tree, ty, class) = (self.tree, &self.tree.program.types[node.ty], self.tree.class(node.ty));
        let mut scalars = Vec::new();
        for (index, argument) in arguments.iter().enumerate() {
            let member = tree.members(node.ty).get(index).filter(|_| ty.dimensions.is_empty());
            let value = self.expression(argument)?;
            let value = self.hold(value, argument.ty, member.map_or(self.rules.of(node), |m| tree.declared(m.ty)));
            scalars.extend(value.into_iter().map(|scalar| convert(scalar, tree.class(argument.ty), class)));
        }
        let (size, rows) = (tree.size(node.ty), ty.rows as usize);
        let is_zero = |index: usize| tree.is_matrix(node.ty) && scalars.len() == 1 && index / rows != index % rows;
        Ok((0..size).map(|i| if is_zero(i) { Number::exactly(0.0) } else { scalars[i % scalars.len()] }).collect())
    }

    fn call(&mut self, name: &str, arguments: &[Node]) -> Result<Value, Stop> {
        let (tree, function) = (self.tree, self.tree.function(name).1);
        let values = arguments.iter().map(|argument| self.expression(argument)).collect::<Result<Vec<_>, _>>()?;
        for (&symbol, value) in function.parameters.iter().zip(values) {
            let ty = tree.program.symbols[symbol].ty;
            self.variables[symbol] = self.hold(value, ty, tree.declared(ty));
        }
        self.statements(function.body.as_deref())?;
        let returned = std::mem::take(&mut self.returned);
        for (&symbol, argument) in function.parameters.iter().zip(arguments) {
            if matches!(tree.program.symbols[symbol].qualifiers.storage.as_str(), "out parameter" | "inout") {
                self.store(argument, self.variables[symbol].clone())?;
            }
        }
        Ok(returned)
    }
}

fn number(literal: Literal) -> Number {
    Number::exactly(match literal {
        Literal::Float(value) => f64::from(value as f32),
        Literal::Integer(value) => value as f64,
    })
}

fn convert(scalar: Number, from: Class, to: Class) -> Number {
    match (from, to) {
        (_, Class::Bool) => not(arithmetic::equal([scalar, truth(false)])),
        (Class::Bool, _) if scalar.certain().is_none() => Number::UNKNOWN,
        (Class::Float, Class::Uint) if scalar.low < 0.0 => Number::UNKNOWN,
        (Class::Float, Class::Int | Class::Uint) if scalar.abs().high > i32::MAX.into() => Number::UNKNOWN,
        (Class::Float, Class::Int | Class::Uint) => Number::apply([scalar], |[x]| x.trunc()),
        _ => scalar,
    }
}
