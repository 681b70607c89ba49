//! GLSL's operations as steps, by the formulas that drivers use.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, PI};

use lunargoo_lang::{Op, Type};

use super::graph::{Graph, Id, Site};
use super::interval::Interval;
use super::step::Step;

/// What is at most 1 for real numbers is at most this at 16 bits.
pub const ABOUT_ONE: f64 = 1.02;

/// Whether it has a formula, and may run at 16 bits.
pub fn may_be_lowered(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        Add | Subtract | Multiply | Divide | Fma | Abs | Min | Max | Clamp | Mix | SmoothStep | Radians | Degrees
    ) || matches!(op, Sqrt | InverseSqrt | Dot | Length | Distance | Normalize | Cross | Reflect | MatrixProduct)
}

/// Whether errors can be followed through it. At 16 bits the further ones are far less accurate, and no faster.
pub fn exists(op: Op) -> bool {
    use Op::*;
    may_be_lowered(op) || matches!(op, Sin | Cos | Pow | Exp | Exp2 | Log | Log2)
}

/// Adds the steps of one instruction.
pub struct Formulas<'g> {
    pub graph: &'g mut Graph,
    pub site: Site,
}

impl Formulas<'_> {
    /// `first` is the type of the first operand.
    pub fn apply(&mut self, op: Op, first: &Type, x: &[Vec<Id>]) -> Vec<Id> {
        let lanes = 0..x.iter().map(Vec::len).max().unwrap_or(0);
        match op {
            Op::Dot => vec![self.dot(&x[0], &x[1])],
            Op::Length => vec![self.length(&x[0])],
            Op::Distance => {
                let apart = self.apply(Op::Subtract, first, x);
                vec![self.length(&apart)]
            }
            Op::Normalize => {
                let square = self.dot(&x[0], &x[0]);
                let scale = self.step(Step::InverseSqrt, &[square]);
                let scaled = self.apply(Op::Multiply, first, &[x[0].clone(), vec![scale]]);
                let limits = Step::Within(Interval::around_zero(ABOUT_ONE));
                scaled.into_iter().map(|lane| self.graph.pass_on(limits, lane)).collect()
            }
            Op::Cross => {
                let turned = |side: usize, by: usize| (0..3).map(|lane| x[side][(lane + by) % 3]).collect();
                let halves =
                    [(1, 2), (2, 1)].map(|(a, b)| self.apply(Op::Multiply, first, &[turned(0, a), turned(1, b)]));
                self.apply(Op::Subtract, first, &halves)
            }
            Op::Reflect => {
                let along = self.dot(&x[1], &x[0]);
                let twice = self.times(along, -2.0);
                self.apply(Op::Fma, first, &[x[1].clone(), vec![twice], x[0].clone()])
            }
            Op::MatrixProduct => {
                let rows = if first.is_matrix() { first.part(0).lanes() as usize } else { 1 };
                let entries = x[1].chunks(x[0].len() / rows).flat_map(|column| (0..rows).map(move |row| (row, column)));
                let row_of = |row: usize| Vec::from_iter(x[0][row..].iter().step_by(rows).copied());
                entries.map(|(row, column)| self.dot(&row_of(row), column)).collect()
            }
            _ => lanes.map(|lane| self.lane(op, &Vec::from_iter(x.iter().map(|x| x[lane % x.len()])))).collect(),
        }
    }

    fn lane(&mut self, op: Op, x: &[Id]) -> Id {
        match op {
            Op::Add => self.step(Step::Add, x),
            Op::Subtract => self.subtract(x[0], x[1]),
            Op::Multiply => self.multiply(x[0], x[1]),
            Op::Divide => self.divide(x[0], x[1]),
            Op::Fma => {
                let product = self.multiply(x[0], x[1]);
                self.step(Step::Add, &[product, x[2]])
            }
            Op::Abs => self.step(Step::Abs, x),
            Op::Min => self.step(Step::Min, x),
            Op::Max => self.step(Step::Max, x),
            Op::Clamp => self.clamp(x[0], x[1], x[2]),
            Op::Mix => self.step(Step::Mix, x),
            Op::SmoothStep => self.smoothstep(x[0], x[1], x[2]),
            Op::Radians => self.times(x[0], PI / 180.0),
            Op::Degrees => self.times(x[0], 180.0 / PI),
            Op::Sqrt => self.step(Step::Sqrt, x),
            Op::InverseSqrt => self.step(Step::InverseSqrt, x),
            Op::Sin => self.step(Step::Sin, x),
            Op::Cos => {
                let quarter = self.graph.constant(FRAC_PI_2);
                let shifted = self.step(Step::Add, &[x[0], quarter]);
                self.step(Step::Sin, &[shifted])
            }
            Op::Pow => self.step(Step::Pow, x),
            Op::Exp2 => self.step(Step::Exp2, x),
            Op::Exp => {
                let exponent = self.times(x[0], LOG2_E);
                self.step(Step::Exp2, &[exponent])
            }
            Op::Log2 => self.step(Step::Log2, x),
            Op::Log => {
                let logarithm = self.step(Step::Log2, x);
                self.times(logarithm, LN_2)
            }
            _ => unreachable!("{op:?} has no formula"),
        }
    }

    fn step(&mut self, step: Step, operands: &[Id]) -> Id {
        self.graph.add(step, operands, self.site)
    }

    fn as_constant(&self, id: Id) -> Option<f64> {
        if let Step::Constant(value) = self.graph.nodes[id].step { Some(value) } else { None }
    }

    fn subtract(&mut self, a: Id, b: Id) -> Id {
        let negated = self.graph.pass_on(Step::Negate, b);
        self.step(Step::Add, &[a, negated])
    }

    fn multiply(&mut self, a: Id, b: Id) -> Id {
        let power_of_two = |id: Id| self.as_constant(id).filter(|&value| libm::frexp(value).0.abs() == 0.5);
        match (power_of_two(a), power_of_two(b)) {
            (Some(factor), _) => self.step(Step::Scale(factor), &[b]),
            (_, Some(factor)) => self.step(Step::Scale(factor), &[a]),
            _ if a == b => self.step(Step::Square, &[a]),
            _ => self.step(Step::Multiply, &[a, b]),
        }
    }

    fn times(&mut self, a: Id, factor: f64) -> Id {
        let factor = self.graph.constant(factor);
        let factor = self.graph.convert(factor, self.site);
        self.multiply(a, factor)
    }

    fn divide(&mut self, a: Id, b: Id) -> Id {
        if let Some(divisor) = self.as_constant(b).filter(|&divisor| divisor != 0.0) {
            return self.times(a, 1.0 / divisor);
        }
        let reciprocal = self.step(Step::Reciprocal, &[b]);
        self.multiply(a, reciprocal)
    }

    fn clamp(&mut self, x: Id, low: Id, high: Id) -> Id {
        let raised = self.step(Step::Max, &[x, low]);
        let clamped = self.step(Step::Min, &[raised, high]);
        // Any instruction can saturate its result.
        if (self.as_constant(low), self.as_constant(high)) == (Some(0.0), Some(1.0)) {
            [raised, clamped].into_iter().for_each(|id| self.graph.nodes[id].work = 0);
        }
        clamped
    }

    fn smoothstep(&mut self, start: Id, end: Id, x: Id) -> Id {
        let [zero, one, three] = [0.0, 1.0, 3.0].map(|value| self.graph.constant(value));
        let (past, width) = (self.subtract(x, start), self.subtract(end, start));
        let share = self.divide(past, width);
        let t = self.clamp(share, zero, one);
        let (square, twice) = (self.multiply(t, t), self.times(t, -2.0));
        let rest = self.step(Step::Add, &[twice, three]);
        let product = self.multiply(square, rest);
        self.graph.pass_on(Step::Within(Interval::new(0.0, ABOUT_ONE)), product)
    }

    fn dot(&mut self, a: &[Id], b: &[Id]) -> Id {
        let products: Vec<Id> = a.iter().zip(b).map(|(&a, &b)| self.multiply(a, b)).collect();
        products[1..].iter().fold(products[0], |sum, &product| self.step(Step::Add, &[product, sum]))
    }

    fn length(&mut self, x: &[Id]) -> Id {
        let square = self.dot(x, x);
        self.step(Step::Sqrt, &[square])
    }
}
