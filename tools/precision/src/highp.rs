//! Counts the arithmetic of a shader at each precision.
//!
//! The unit is an operation on one scalar, so that it does not matter how lanes are grouped. A
//! function counts once for each call, and a loop once for each trip, so that inlining and unrolling
//! change nothing. A loop whose trips cannot be counted counts once, as does each side of a branch.

use lunargoo_frontend_glslang::ast::{Kind, Literal, Node};
use lunargoo_lang::Precision;
use rustc_hash::FxHashMap;

use crate::rules::{self, Rules};
use crate::{Tree, operations};

const MAX_TRIPS: u64 = 1 << 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Count {
    pub highp: u64,
    /// mediump and lowp.
    pub lower: u64,
}

pub fn count(tree: &Tree) -> Count {
    let mut counter = Counter { tree, rules: Rules::apply(tree), known: FxHashMap::default(), count: Count::default() };
    tree.initialisers().chain([tree.function("main(").0]).for_each(|node| counter.visit(node, 1));
    counter.count
}

struct Counter<'t> {
    tree: &'t Tree,
    rules: Rules<'t>,
    /// The scalars whose last assignment was of a constant, for the bounds of loops.
    known: FxHashMap<usize, f64>,
    count: Count,
}

impl Counter<'_> {
    fn visit(&mut self, node: &Node, times: u64) {
        let times = times.saturating_mul(self.trips(node).unwrap_or(1));
        node.children().into_iter().for_each(|child| self.visit(child, times));
        match &node.kind {
            Kind::Call(name, arguments) => {
                let (callee, function) = self.tree.function(name);
                function.parameters.iter().zip(arguments).for_each(|(&symbol, value)| self.note(symbol, Some(value)));
                self.visit(callee, times);
            }
            Kind::Assign { operator: None, target, value } => self.note_target(target, Some(value)),
            Kind::Assign { target, .. } | Kind::Step { target, .. } => self.note_target(target, None),
            // It may be printed as a chain of `if`s.
            Kind::Switch(selector, body, _) => {
                let labels = body.iter().filter(|node| matches!(node.kind, Kind::Case(Some(_)))).count();
                self.add(self.rules.of(selector), times.saturating_mul(labels as u64));
            }
            Kind::BuiltIn { name, .. } if rules::is_lookup(name) => return,
            _ => {}
        }
        if let Some(operation) = operations::of_node(self.tree, &self.rules, node) {
            self.add(operation.precision, times.saturating_mul(self.scalars(node)));
        }
    }

    fn add(&mut self, precision: Option<Precision>, work: u64) {
        let total = if precision == Some(Precision::High) { &mut self.count.highp } else { &mut self.count.lower };
        *total = total.saturating_add(work);
    }

    fn scalars(&self, node: &Node) -> u64 {
        let (tree, operands) = (self.tree, node.children());
        let widest = operands.iter().chain([&node]).map(|node| tree.size(node.ty)).max().unwrap_or(1);
        let is_product = matches!(&node.kind, Kind::Operator(symbol, _) | Kind::Assign { operator: Some(symbol), .. } if symbol == "*");
        match operands[..] {
            [left, right] if is_product && tree.is_matrix(left.ty) && tree.is_matrix(right.ty) => {
                tree.size(left.ty) as u64 * u64::from(tree.program.types[right.ty].columns)
            }
            _ => widest as u64,
        }
    }

    fn note_target(&mut self, target: &Node, value: Option<&Node>) {
        if let Kind::Symbol(symbol) = target.kind {
            self.note(symbol, value);
        }
    }

    fn note(&mut self, symbol: usize, value: Option<&Node>) {
        match value.and_then(|value| self.value(value)) {
            Some(value) => self.known.insert(symbol, value),
            None => self.known.remove(&symbol),
        };
    }

    fn value(&self, node: &Node) -> Option<f64> {
        match &node.kind {
            Kind::Constant(values) => match values[..] {
                [Literal::Float(value)] => Some(f64::from(value as f32)),
                [Literal::Integer(value)] => Some(value as f64),
                _ => None,
            },
            Kind::Symbol(symbol) => self.known.get(symbol).copied(),
            Kind::Operator(symbol, operands) => match &operands[..] {
                [only] if symbol == "!" => Some(1.0 - self.value(only)?),
                [only] if symbol == "-" => Some(-self.value(only)?),
                [left, right] => apply(symbol, self.value(left)?, self.value(right)?),
                _ => None,
            },
            _ => None,
        }
    }

    /// Runs the test and the step of a loop, and leaves its counter unknown.
    fn trips(&mut self, node: &Node) -> Option<u64> {
        let Kind::Loop { test: Some(test), step, body, .. } = &node.kind else { return None };
        let mut step = step.as_deref().or(body.as_deref())?;
        while let Kind::Sequence(parts) | Kind::Comma(parts) = &step.kind {
            step = parts.last()?;
        }
        let (target, symbol, amount) = match &step.kind {
            Kind::Step { target, is_increment, .. } => (target, if *is_increment { "+" } else { "-" }, 1.0),
            Kind::Assign { operator: Some(symbol), target, value } => (target, symbol.as_str(), self.value(value)?),
            _ => return None,
        };
        let Kind::Symbol(counter) = target.kind else { return None };
        let mut run = || {
            for trips in 0..MAX_TRIPS {
                if self.value(test)? == 0.0 {
                    return Some(trips);
                }
                self.known.insert(counter, apply(symbol, *self.known.get(&counter)?, amount)?);
            }
            None
        };
        let trips = run();
        self.known.remove(&counter);
        trips
    }
}

fn apply(symbol: &str, a: f64, b: f64) -> Option<f64> {
    Some(match symbol {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "<<" => a * b.exp2(),
        ">>" => (a / b.exp2()).floor(),
        "<" => f64::from(a < b),
        "<=" => f64::from(a <= b),
        ">" => f64::from(a > b),
        ">=" => f64::from(a >= b),
        "==" => f64::from(a == b),
        "!=" => f64::from(a != b),
        _ => return None,
    })
}
