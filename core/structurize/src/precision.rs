//! Names the further values that it takes for a driver, applying GLSL's rules to the printed
//! expressions, to run each operation at the precision that Bottom IR gave it.
//!
//! ```text
//! h * at(m, highp)             h * m                         h already makes it highp
//! at(m, highp) * 2.0           highp float t = m;  t * 2.0
//! m * at(h, mediump)           mediump float t = h;  m * t
//! ```
//!
//! Swizzles, constructors and selects only move bits. They may be printed at any precision that
//! holds what they move.

use lunargoo_lang::{Literal, Op, Precision, PrecisionRule};
use lunargoo_tree::Kind;

use super::dag::{Dag, Form, Id, Node};
use super::forwarding::Placement;

/// What a driver sees of a value, as it is printed.
#[derive(Clone, Copy, Default)]
struct Shown {
    /// `None` if it is made of constants and bools alone.
    precision: Option<Precision>,
    /// The lowest precision that holds the constants in it that have not met a variable yet.
    constants_need: Option<Precision>,
}

pub(super) fn settle(dag: &Dag, places: &mut [Placement]) {
    let mut settler = Settler { dag, places, in_place: vec![Shown::default(); dag.nodes.len()], has_named: true };
    // A value that is named for one use then shows another precision at its earlier uses too.
    while std::mem::take(&mut settler.has_named) {
        for &id in dag.blocks.iter().flat_map(|block| &block.nodes) {
            if settler.places[id] != Placement::Unused && dag.nodes[id].precision.is_some() {
                settler.in_place[id] = settler.settle(&dag.nodes[id]);
            }
        }
    }
}

struct Settler<'a> {
    dag: &'a Dag,
    places: &'a mut [Placement],
    in_place: Vec<Shown>,
    has_named: bool,
}

impl Settler<'_> {
    fn shown(&self, id: Id) -> Shown {
        let node = &self.dag.nodes[id];
        match self.places[id] {
            _ if !node.ty.takes_precision() => Shown::default(),
            Placement::Named => Shown { precision: node.precision, constants_need: None },
            _ if node.form == Form::Hold => self.shown(node.operands[0]),
            _ => self.in_place[id],
        }
    }

    fn settle(&mut self, node: &Node) -> Shown {
        let declared = Shown { precision: node.precision, constants_need: None };
        let Form::Expr(kind) = &node.form else { return declared };
        let is_number = |&id: &Id| self.dag.nodes[id].ty.takes_precision() && self.dag.nodes[id].ty.scalar().is_some();
        let sources: Vec<Id> = node.operands.iter().take(node.precision_sources).copied().filter(is_number).collect();
        match kind {
            Kind::Constant(constant) => {
                Shown { precision: None, constants_need: constant.scalars.iter().map(|&s| lowest_holding(s)).max() }
            }
            Kind::Swizzle(_) => self.shown(node.operands[0]),
            Kind::Index if self.dag.nodes[node.operands[0]].ty.takes_precision() => self.shown(node.operands[0]),
            Kind::Construct if sources.iter().any(|&id| self.dag.nodes[id].ty.scalar() != node.ty.scalar()) => {
                self.run_at(node, &sources)
            }
            Kind::Construct | Kind::Op(Op::Select, _) if node.ty.takes_precision() => self.hold(&sources),
            Kind::Op(op, _) if *op != Op::Select => {
                // Such an operand would take its precision from whatever is around it.
                for &other in node.operands.iter().skip(node.precision_sources) {
                    let shown = self.shown(other);
                    if shown.precision.is_none()
                        && shown.constants_need > Some(Precision::Low)
                        && !self.is_constant(other)
                    {
                        self.name(other);
                    }
                }
                if matches!(op.info().precision, PrecisionRule::Operands(_)) {
                    self.run_at(node, &sources)
                } else {
                    declared
                }
            }
            _ => declared,
        }
    }

    fn highest(&self, sources: &[Id]) -> Option<Precision> {
        sources.iter().filter_map(|&id| self.shown(id).precision).max()
    }

    fn run_at(&mut self, node: &Node, sources: &[Id]) -> Shown {
        for &id in sources {
            if self.shown(id).precision > node.precision {
                self.name(id);
            }
        }
        if self.highest(sources) < node.precision {
            self.raise(sources);
        }
        Shown { precision: node.precision, constants_need: None }
    }

    fn hold(&mut self, sources: &[Id]) -> Shown {
        let constants_need = sources.iter().filter_map(|&id| self.shown(id).constants_need).max();
        let allowed = sources.iter().filter_map(|&id| self.dag.nodes[id].precision).max();
        if self.highest(sources).is_some_and(|precision| Some(precision) < constants_need.min(allowed)) {
            self.raise(sources);
        }
        let precision = self.highest(sources);
        Shown { precision, constants_need: constants_need.filter(|_| precision.is_none()) }
    }

    /// Names the smallest operand that is no constant, or else the first.
    fn raise(&mut self, sources: &[Id]) {
        if let Some(&id) = sources.iter().min_by_key(|&&id| (self.is_constant(id), self.dag.nodes[id].ty.size())) {
            self.name(id);
        }
    }

    fn is_constant(&self, id: Id) -> bool {
        matches!(self.dag.nodes[id].form, Form::Expr(Kind::Constant(_)))
    }

    fn name(&mut self, id: Id) {
        self.has_named |= std::mem::replace(&mut self.places[id], Placement::Named) != Placement::Named;
    }
}

/// By the minimum ranges of section 4.7.1 of the ES 3.20 specification.
fn lowest_holding(value: Literal) -> Precision {
    match value {
        Literal::Float(x) if x.abs() <= 2.0 && (x * 256.0).fract() == 0.0 => Precision::Low,
        Literal::Float(x) if x.abs() <= 16384.0 && half::f16::from_f64_const(x).to_f64() == x => Precision::Medium,
        Literal::Int(-255..=255) | Literal::Bool(_) => Precision::Low,
        Literal::Int(-1023..=1023) => Precision::Medium,
        _ => Precision::High,
    }
}
