//! Inputs that depend only on the seed, on the original's constants and on the name of what they are for.

use std::fmt;

use lunargoo_gl::Numeric;
use lunargoo_lang::Scalar;
use serde::{Deserialize, Serialize};

use crate::bounds::Ends;
use crate::special::{Hints, Kind, Special};
use crate::{Promise, Settings};

/// How much of itself a nudge may move a float by.
const NUDGE: f64 = 1.0 / (1 << 19) as f64;

/// The bounds of floats, and of integers, which stay small so that loops end and indices are in range.
const RANGES: [(f64, f64, u32, u32); 8] = [
    (0.0, 1.0, 0, 1),
    (-1.0, 1.0, 0, 2),
    (0.0, 1.0, 1, 3),
    (0.0, 4.0, 0, 3),
    (0.4, 1.0, 1, 1),
    (0.0, 0.3, 0, 0),
    (-4.0, 4.0, 0, 1),
    (0.0, 20.0, 0, 3),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Trial {
    pub seed: u64,
    /// `None` for ordinary inputs.
    pub special: Option<Kind>,
    /// Any but 0 moves floats a little. Its size chooses the direction or the distance, and its sign the way.
    pub nudge: i8,
    /// Chooses between a probe's two answers where GLSL leaves one open.
    pub is_poisoned: bool,
}

/// The values of one input in one trial. A driver may trim an array, so each depends only on its index.
#[derive(Clone, Copy)]
pub struct Stream<'c> {
    trial: Trial,
    ty: Numeric,
    state: u64,
    range: (f64, f64, u32, u32),
    /// Those of `--range`, which come before `range`.
    ends: Ends<'c>,
    hints: &'c Hints,
    rank: Option<usize>,
}

/// The finaliser of SplitMix64.
fn mixed(value: u64) -> u64 {
    let value = (value ^ (value >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    value ^ (value >> 31)
}

/// SplitMix64.
#[derive(Clone, Copy)]
pub struct Dice(u64);

impl Dice {
    /// Others, which depend on these and on `key`.
    pub fn fork(self, key: u64) -> Self {
        Self(mixed(self.0 ^ mixed(!key)))
    }

    pub fn bits(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        (mixed(self.0) >> 32) as u32
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.bits() as usize % count
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// From 0 up to 1.
    pub fn unit(&mut self) -> f64 {
        f64::from(self.bits()) / 4_294_967_296.0
    }
}

/// The ordinary ones come first.
pub fn all(settings: &Settings, hints: &Hints) -> Vec<Trial> {
    let seeds = (0..settings.trials).map(|offset| settings.seed.wrapping_add(offset.into()));
    let special = seeds.clone().filter(|_| settings.has_special_inputs).flat_map(|seed| {
        let kinds = if settings.promise == Promise::Relaxed { hints.all_kinds(seed) } else { hints.mild_kinds() };
        kinds.into_iter().map(move |kind| Trial::new(seed, Some(kind)))
    });
    seeds.map(|seed| Trial::new(seed, None)).chain(special).collect()
}

impl Trial {
    pub fn new(seed: u64, special: Option<Kind>) -> Self {
        Self { seed, special, nudge: 0, is_poisoned: false }
    }

    /// The runs of a probe. The first is poisoned.
    ///
    /// Ordinary inputs move in two directions, since one may miss what a result is sensitive to. Special ones may be
    /// on a threshold, so they first stay, and then take two steps up and two down.
    pub fn probes(self) -> impl Iterator<Item = Self> {
        let runs: &[(i8, bool)] = match self.special {
            None => &[(1, true), (-1, false), (2, true), (-2, false)],
            Some(_) => &[(0, true), (0, false), (1, true), (2, true), (-1, false), (-2, false)],
        };
        runs.iter().map(move |&(nudge, is_poisoned)| Self { nudge, is_poisoned, ..self })
    }

    /// Whether each fragment's inputs are those of one vertex, which interpolation would blur.
    pub fn draws_points(self) -> bool {
        self.special.is_some() && self.seed % 4 != 3
    }

    fn dice(self) -> Dice {
        Dice(self.seed).fork(self.special.map_or(0, Kind::number))
    }

    /// In 12 seeds of every 16 all inputs have one range, and in the rest each has its own.
    pub fn stream<'c>(self, name: &str, ty: Numeric, hints: &'c Hints) -> Stream<'c> {
        let state = name.bytes().fold(self.dice().0, |state, byte| mixed(state ^ u64::from(byte)));
        let range = if self.seed % 16 < 12 { self.seed } else { state };
        let rank = hints.uniforms.binary_search_by(|uniform| uniform.as_str().cmp(name)).ok();
        let (range, ends) = (RANGES[(range % RANGES.len() as u64) as usize], hints.bounds.of(name));
        Stream { trial: self, ty, state, range, ends, hints, rank }
    }
}

impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "seed {}", self.seed)?;
        self.special.map_or(Ok(()), |kind| write!(f, " and {kind}"))
    }
}

impl Stream<'_> {
    /// A component of an element of an array, or of a vertex. Matrices go column by column.
    pub fn number(&self, element: usize, component: usize) -> f64 {
        let of_element = Dice(self.state).fork(element as u64);
        let (mut dice, ends) = (of_element.fork(component as u64), self.ends(element));
        let (bottom, top) = self.ordinary_range(ends);
        let ordinary = match self.ty.scalar {
            Scalar::Float | Scalar::Double => bottom + (top - bottom) * dice.unit(),
            Scalar::Bool => return f64::from(dice.bits() & 1),
            _ => bottom + f64::from(dice.bits()) % (top - bottom + 1.0),
        };
        let Trial { seed, special, nudge, .. } = self.trial;
        let Some(kind) = special else {
            if nudge == 0 || !self.ty.scalar.is_float() {
                return ordinary;
            }
            let direction = 2.0 * dice.fork(nudge.unsigned_abs().into()).unit() - 1.0;
            return ordinary * (1.0 + NUDGE * f64::from(nudge.signum()) * direction);
        };
        let (of_trial, hints, rank) = (self.trial.dice(), self.hints, self.rank);
        let mut special = Special { kind, seed, hints, rank, of_trial, of_element, own: dice };
        let value = ends.and_then(|ends| special.end(ends)).unwrap_or_else(|| match self.ty.scalar {
            Scalar::Int => special.integer().map_or(ordinary, |bits| f64::from(bits as i32)),
            Scalar::Uint => special.integer().map_or(ordinary, f64::from),
            _ => special.float(self.ty, component, ordinary),
        });
        let value = if ends.is_none_or(|(low, high)| (low..=high).contains(&value)) { value } else { ordinary };
        // All move alike and 1 stays, so that what was equal, or cancelled, still does.
        if self.ty.scalar.is_float() && value.abs() != 1.0 { value * (1.0 + NUDGE * f64::from(nudge)) } else { value }
    }

    /// The least and the greatest value of its type that the user allows.
    fn ends(&self, element: usize) -> Option<(f64, f64)> {
        let (low, high) = self.ends.at(element)?;
        let (least, most) = match self.ty.scalar {
            Scalar::Int => (i32::MIN.into(), i32::MAX.into()),
            Scalar::Uint => (0.0, u32::MAX.into()),
            _ => return Some((low, high)),
        };
        let low = low.ceil().clamp(least, most);
        Some((low, high.floor().clamp(low, most)))
    }

    /// Every other seed fills the whole of `ends`. The rest keep to their own range too, where the two meet.
    fn ordinary_range(&self, ends: Option<(f64, f64)>) -> (f64, f64) {
        let (bottom, top, least, most) = self.range;
        let own = if self.ty.scalar.is_float() { (bottom, top) } else { (least.into(), most.into()) };
        let Some((low, high)) = ends else { return own };
        let both = (low.max(own.0), high.min(own.1));
        if self.trial.seed % 2 == 1 && both.0 < both.1 { both } else { (low, high) }
    }

    /// Whether a texture must not be filtered, since a filter makes NaN of infinity.
    pub fn needs_nearest_texel(&self) -> bool {
        self.trial.special == Some(Kind::NonFinite) && self.hints.knows_non_finite && self.is_of_one_colour()
    }

    /// A filter keeps a special float only where all texels are alike.
    fn is_of_one_colour(&self) -> bool {
        self.ty.scalar.is_float() && self.trial.special.is_some() && !Dice(self.state).one_in(3)
    }

    /// Those of a texture, with four components to a texel. Depths lie between 0 and 1.
    pub fn texels(mut self, words: usize, is_depth: bool) -> Vec<u32> {
        self.trial.nudge = 0;
        let (is_filtered, is_plain) = (self.ty.scalar.is_float(), self.is_of_one_colour() && !is_depth);
        self.trial.special = self.trial.special.filter(|_| is_plain || !is_filtered);
        self.range = if is_depth { RANGES[0] } else { self.range };
        let mut texels = Vec::with_capacity(words);
        for at in 0..if is_plain { 4 } else { words } {
            encode(self.ty.scalar, self.number(at / 4, at % 4), &mut texels);
        }
        texels.into_iter().cycle().take(words).collect()
    }
}

pub fn encode(scalar: Scalar, number: f64, words: &mut Vec<u32>) {
    match scalar {
        Scalar::Float => words.push((number as f32).to_bits()),
        Scalar::Double => words.extend(bytemuck::cast::<f64, [u32; 2]>(number)),
        Scalar::Bool => words.push(u32::from(number != 0.0)),
        _ => words.push(number as i64 as u32),
    }
}

pub fn decode(scalar: Scalar, words: &[u32], index: usize) -> f64 {
    match scalar {
        Scalar::Float => f32::from_bits(words[index]).into(),
        Scalar::Double => bytemuck::cast([words[2 * index], words[2 * index + 1]]),
        Scalar::Int => (words[index] as i32).into(),
        _ => words[index].into(),
    }
}
