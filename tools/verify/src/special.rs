//! The inputs that chance would never draw, and on which a wrong rewrite shows.

use std::fmt;

use lunargoo_gl::Numeric;
use lunargoo_lang::{Scalar, Stage, Type};
use serde::{Deserialize, Serialize};

use crate::bounds::Bounds;
use crate::interface::{Interface, Role};
use crate::program::Program;
use crate::text::literals;
use crate::trial::Dice;

/// Where integer arithmetic goes wrong.
const EDGES: [u32; 10] = [0x7F, 0x80, 0xFF, 0x7FFF, 0xFFFF, 0x1_0000, 0x5555_5555, 0x7FFF_FFFF, 1 << 31, u32::MAX];
/// What an integer can hold in every version of the language.
const SHORT: f64 = 32767.0;
/// The most trials of one seed that are of the kinds [`Kind::Constant`] and [`Kind::Alone`], each.
const MAX_SWEEPS: usize = 4;

/// What the original says about the inputs that are worth trying.
pub struct Hints {
    /// Its literals, and the values that solve its comparisons. There is at least one.
    pub constants: Vec<f64>,
    /// Its uniforms that are scalars or vectors of numbers.
    pub uniforms: Vec<String>,
    /// What the user says that they lie within.
    pub bounds: Bounds,
    /// It tests for NaN or infinity.
    pub knows_non_finite: bool,
    /// Its version gives an integer 32 bits.
    pub has_long_integers: bool,
    pub has_integers: bool,
    pub has_inputs: bool,
    pub has_matrices: bool,
    /// The driver cannot be kept from regrouping its arithmetic, and does so differently for equal programs.
    pub is_regrouped: bool,
}

impl Hints {
    pub fn of(program: &Program, interface: &Interface, bounds: Bounds) -> Self {
        let inputs = || interface.entries(Role::Resource).chain(interface.entries(Role::Input));
        let is_integer = |ty: &Type| ty.to_string().starts_with(['i', 'u']);
        let is_number = |ty: &Type| matches!(ty, Type::Vector(scalar, _) if *scalar != Scalar::Bool);
        let uniforms = interface.entries(Role::Resource).filter(|(_, entry)| is_number(&entry.ty));
        let texts = || program.texts().map(|(_, text)| text);
        let (mut constants, mut solutions) = (literals::constants(texts()), literals::solutions(texts()));
        solutions.retain(|solution| constants.binary_search_by(|known| known.total_cmp(solution)).is_err());
        constants.extend(solutions);
        Self {
            constants,
            bounds,
            knows_non_finite: texts().any(literals::tests_for_non_finite),
            has_long_integers: program.first().header.version.number >= 130,
            uniforms: uniforms.map(|(path, _)| path.to_owned()).collect(),
            has_integers: inputs().any(|(path, entry)| !path.starts_with("gl_") && is_integer(&entry.ty)),
            has_inputs: inputs().next().is_some(),
            has_matrices: inputs().any(|(_, entry)| entry.ty.is_matrix()),
            is_regrouped: program
                .shaders
                .iter()
                .all(|shader| matches!(shader.stage(), Stage::TessellationControl | Stage::Compute)),
        }
    }

    /// Those in which all floats are ordinary, or at an end of their range.
    pub fn mild_kinds(&self) -> Vec<Kind> {
        let integers = [Kind::Integers, Kind::Bits].into_iter().filter(|_| self.has_integers);
        integers.chain((!self.bounds.is_empty()).then_some(Kind::Ends)).collect()
    }

    /// More constants get more trials, so that 16 seeds try each several times.
    pub fn all_kinds(&self, seed: u64) -> Vec<Kind> {
        let (mut kinds, constants) = (self.mild_kinds(), self.constants.len());
        if self.has_inputs {
            let of = constants.div_ceil(4).clamp(2, MAX_SWEEPS) as u8;
            kinds.extend((0..of).map(|index| Kind::Constant { index, of }));
            let of = (constants * self.uniforms.len()).div_ceil(4).min(MAX_SWEEPS) as u8;
            kinds.extend((0..of).map(|index| Kind::Alone { index, of }));
            kinds.extend(match seed % 2 {
                0 => [Kind::Neighbours, Kind::Ties, Kind::Huge],
                _ => [Kind::Zeros, Kind::NonFinite, Kind::Tiny],
            });
            kinds.push(Kind::Round);
            kinds.extend((self.knows_non_finite && seed.is_multiple_of(2)).then_some(Kind::NonFinite));
            kinds.extend((self.has_matrices || seed.is_multiple_of(2)).then_some(Kind::Far));
            kinds.extend(self.has_matrices.then_some(Kind::Turned));
        }
        kinds.retain(|kind| !self.is_regrouped || !matches!(kind, Kind::Huge | Kind::Far | Kind::Turned));
        kinds
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub enum Kind {
    /// Integers of 16 bits and either sign, among ordinary floats.
    Integers,
    /// Integers of 32 bits, among ordinary floats.
    Bits,
    /// About half of all inputs are one constant, so that they meet it and each other. A seed has `of` such trials.
    Constant {
        index: u8,
        of: u8,
    },
    /// One uniform is one constant, and the rest are mild, so that nothing else spoils the result.
    Alone {
        index: u8,
        of: u8,
    },
    /// Each is near some constant, or a multiple of one.
    Neighbours,
    Zeros,
    /// Different inputs agree in some components.
    Ties,
    /// All are a few halves, so that what is computed from them is often equal too.
    Round,
    /// A scene far from the origin, in which large translations cancel.
    Far,
    /// The same, with some matrices that also turn it.
    Turned,
    Tiny,
    Huge,
    NonFinite,
    /// Most of those that have a range are at one end of it.
    Ends,
}

impl Kind {
    /// A different one for each, above 0.
    pub fn number(self) -> u64 {
        match self {
            Self::Integers => 1,
            Self::Bits => 2,
            Self::Neighbours => 3,
            Self::Zeros => 4,
            Self::Ties => 5,
            Self::Far => 6,
            Self::Tiny => 7,
            Self::Huge => 8,
            Self::NonFinite => 9,
            Self::Turned => 10,
            Self::Round => 11,
            Self::Ends => u64::MAX,
            Self::Constant { index, .. } => 13 + 2 * u64::from(index),
            Self::Alone { index, .. } => 12 + 2 * u64::from(index),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Integers => "integers of either sign",
            Self::Bits => "integers of 32 bits",
            Self::Constant { .. } | Self::Alone { .. } => "inputs at a constant",
            Self::Neighbours => "inputs near the constants",
            Self::Zeros => "zeros",
            Self::Ties => "inputs that are equal",
            Self::Round => "round inputs",
            Self::Far | Self::Turned => "inputs far from the origin",
            Self::Tiny => "tiny inputs",
            Self::Huge => "huge inputs",
            Self::NonFinite => "inputs that are not finite",
            Self::Ends => "inputs at the ends of their ranges",
        })
    }
}

/// Draws one scalar.
pub struct Special<'c> {
    pub kind: Kind,
    pub seed: u64,
    pub hints: &'c Hints,
    /// Its place among the uniforms of `hints`.
    pub rank: Option<usize>,
    /// The same for all inputs.
    pub of_trial: Dice,
    /// The same for all components of a vector or matrix.
    pub of_element: Dice,
    pub own: Dice,
}

impl Special<'_> {
    /// Whether this one is special. A vector may be so in all of its components, in none, or in about half.
    fn is_chosen(&mut self) -> bool {
        match self.of_element.below(8) {
            0..=2 => true,
            3 | 4 => false,
            _ => self.own.one_in(2),
        }
    }

    /// Seed after seed goes through the constants in turn. Some later rounds take a value near each instead.
    fn theme(&mut self, index: u8, of: u8) -> f64 {
        let (turn, count) =
            (self.seed.wrapping_mul(of.into()).wrapping_add(index.into()), self.hints.constants.len() as u64);
        let constant = self.hints.constants[(turn % count) as usize];
        match turn / count % 4 {
            0 | 2 => constant,
            1 if self.of_trial.one_in(2) => -constant,
            _ => near(constant, &self.hints.constants, &mut self.of_trial),
        }
    }

    /// Seed after seed goes through the pairs of a uniform and a constant, in steps that spread over both.
    fn alone(&self, index: u8, of: u8) -> Option<f64> {
        const PRIME: u64 = 1_000_003;
        let (Hints { constants, uniforms, .. }, rank) = (self.hints, self.rank?);
        let turn = self.seed.wrapping_mul(of.into()).wrapping_add(index.into());
        let pair = (turn.wrapping_mul(PRIME) % (constants.len() * uniforms.len()) as u64) as usize;
        (pair % uniforms.len() == rank).then(|| constants[pair / uniforms.len()])
    }

    fn neighbour(&mut self) -> f64 {
        let constant = self.own.pick(&self.hints.constants);
        if self.own.one_in(3) { constant } else { near(constant, &self.hints.constants, &mut self.own) }
    }

    /// For a trial of [`Kind::Ends`]. `None` for an ordinary one.
    pub fn end(&mut self, (low, high): (f64, f64)) -> Option<f64> {
        let is_chosen = self.kind == Kind::Ends && (self.is_chosen() || self.of_trial.one_in(2));
        is_chosen.then(|| if self.own.one_in(2) { low } else { high })
    }

    /// `None` for an ordinary one.
    pub fn integer(&mut self) -> Option<u32> {
        let is_chosen = self.is_chosen();
        let number = match self.kind {
            Kind::Bits => {
                return Some(match self.own.below(8) {
                    0 => self.own.pick(&EDGES),
                    1 | 2 => self.own.bits(),
                    3 => (1_u32 << self.own.below(32)).wrapping_add(self.own.pick(&[0, 0, 1, u32::MAX])),
                    4 => self.neighbour() as i64 as u32,
                    _ => (self.own.below(16) as u32).wrapping_sub(4),
                });
            }
            Kind::Integers => match self.own.below(8) {
                0 | 1 => -1.0 - self.own.below(9) as f64,
                2 | 3 => 4.0 + self.own.below(13) as f64,
                4 => self.own.below(600) as f64 - 300.0,
                5 => self.neighbour(),
                _ => return None,
            },
            Kind::Constant { index, of } if is_chosen => self.theme(index, of),
            Kind::Alone { index, of } => self.alone(index, of)?,
            Kind::Neighbours if is_chosen => self.neighbour(),
            Kind::Zeros | Kind::NonFinite if is_chosen => 0.0,
            _ => return None,
        };
        let is_long_literal =
            || self.hints.has_long_integers && number.fract() == 0.0 && number.abs() <= u32::MAX.into();
        (number.abs() <= SHORT || is_long_literal()).then_some(number as i64 as u32)
    }

    pub fn float(&mut self, ty: Numeric, component: usize, ordinary: f64) -> f64 {
        let (size, is_chosen) = (1.0 + self.own.unit(), self.is_chosen());
        match self.kind {
            Kind::Integers | Kind::Bits | Kind::Ends => ordinary,
            Kind::Far | Kind::Turned => self.far(ty, component, ordinary),
            Kind::Alone { index, of } => self.alone(index, of).unwrap_or(size - 1.0),
            Kind::Round => self.own.pick(&[-1.0, -0.5, 0.0, 0.5, 0.5, 1.0, 1.0, 1.5, 2.0, 3.0]),
            // A product of any two leaves the range of floats, and a quotient does not.
            Kind::Tiny if self.seed % 8 == 1 => self.signed(size) * 1e-24,
            Kind::Huge if self.seed % 8 == 4 => self.signed(size) * 1e24,
            // One that is not finite spoils all that it meets, so most stay finite.
            Kind::NonFinite if self.of_element.one_in(2) => ordinary,
            _ if !is_chosen => ordinary,
            Kind::Constant { index, of } => self.theme(index, of),
            Kind::Neighbours => self.neighbour(),
            Kind::Zeros if self.of_element.one_in(4) => self.own.pick(&[0.0, 1.0, -1.0]),
            Kind::Zeros => 0.0,
            Kind::Ties => 2.0 * self.of_trial.fork(component as u64).unit(),
            Kind::Tiny => self.signed(size) * self.of_element.pick(&[1e-3, 1e-5, 1e-8, 1e-12, 1e-18, 1e-30]),
            Kind::Huge => self.signed(size) * self.of_element.pick(&[1e2, 1e4, 1e6, 1e10, 1e14, 1e18]),
            Kind::NonFinite => self.own.pick(&[f64::NAN, f64::NAN, f64::INFINITY, f64::INFINITY, f64::NEG_INFINITY]),
        }
    }

    fn signed(&mut self, size: f64) -> f64 {
        if self.own.one_in(3) { -size } else { size }
    }

    /// A matrix moves by the trial's one distance, forth or back, and may also turn. A vector may lie out there.
    fn far(&mut self, ty: Numeric, component: usize, ordinary: f64) -> f64 {
        let distance = self.of_trial.pick(&[6_371_000.0, 100_000.0]) * self.own.pick(&[1.0, -1.0, 0.0]);
        let (column, row) = (component / ty.rows, component % ty.rows);
        let is_plain = (ty.columns > 1 && self.kind == Kind::Far) || !self.of_element.one_in(3);
        match ty.columns {
            1 if is_plain => ordinary,
            1 => distance + ordinary,
            _ if row == ty.columns - 1 => f64::from(column == row),
            _ if column == ty.columns - 1 => distance,
            _ if is_plain => f64::from(column == row),
            _ => ordinary,
        }
    }
}

/// A value at which a shader that has `constant` may change its course.
fn near(constant: f64, constants: &[f64], dice: &mut Dice) -> f64 {
    let other = dice.pick(constants);
    let value = match dice.below(12) {
        0 => (constant as f32).next_up().into(),
        1 => (constant as f32).next_down().into(),
        2 => constant + 1.0,
        3 => constant - 1.0,
        4 => -constant,
        5 | 6 => constant * dice.pick(&[2.0, 3.0, 4.0, 7.0, 0.5, -2.0]),
        7 => constant * other,
        8 => constant / other,
        9 => constant + other,
        10 => constant - other,
        _ => constant.abs().sqrt(),
    };
    // A driver may take a subnormal for 0 in one place and not in another.
    if (value as f32).is_normal() { value } else { 0.0 }
}
