//! Inputs that depend only on the seed and on the name of what they are for.

use lunargoo_gl::Scalar;

/// How much of itself a nudge may move a float by.
const NUDGE: f64 = 1.0 / (1 << 19) as f64;

/// The ways in which a probe's inputs move. One direction alone may happen to miss what a result is sensitive to.
pub const NUDGES: [i8; 4] = [1, -1, 2, -2];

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

/// Where integer arithmetic goes wrong.
const EDGES: [u32; 10] = [0x7F, 0x80, 0xFF, 0x7FFF, 0xFFFF, 0x1_0000, 0x5555_5555, 0x7FFF_FFFF, 1 << 31, u32::MAX];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trial {
    pub seed: u64,
    /// Any but 0 moves every float a little. Its size chooses the direction, and its sign the way along that.
    pub nudge: i8,
    /// Integers take any value.
    pub is_wide: bool,
}

/// The values of one input in one trial. A driver may trim an array, so each depends only on its index.
#[derive(Clone, Copy)]
pub struct Stream {
    trial: Trial,
    state: u64,
    range: (f64, f64, u32, u32),
}

/// The finaliser of SplitMix64.
fn mixed(value: u64) -> u64 {
    let value = (value ^ (value >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    value ^ (value >> 31)
}

impl Trial {
    /// In 12 seeds of every 16 all inputs have one range, and in the rest each has its own.
    pub fn stream(self, name: &str) -> Stream {
        let state = name.bytes().fold(mixed(!self.seed), |state, byte| mixed(state ^ u64::from(byte)));
        let range = if self.seed % 16 < 12 { self.seed } else { state };
        Stream { trial: self, state, range: RANGES[(range % RANGES.len() as u64) as usize] }
    }

    pub fn still(self) -> Self {
        Self { nudge: 0, ..self }
    }
}

impl Stream {
    /// With floats that are depths.
    pub fn within_one(self) -> Self {
        Self { range: RANGES[0], ..self }
    }

    pub fn number(&self, scalar: Scalar, index: usize) -> f64 {
        let bits = mixed(self.state.wrapping_add((index as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15)));
        let (high, low, (bottom, top, least, most)) = ((bits >> 32) as u32, bits as u32, self.range);
        let unit = |bits: u32| f64::from(bits) / 4_294_967_296.0;
        let integer = match scalar {
            Scalar::Float | Scalar::Double => {
                let direction = 2.0 * unit(low.rotate_left(16 * u32::from(self.trial.nudge.unsigned_abs()))) - 1.0;
                let step = NUDGE * f64::from(self.trial.nudge.signum()) * direction;
                return (bottom + (top - bottom) * unit(high)) * (1.0 + step);
            }
            Scalar::Bool => high & 1,
            _ if !self.trial.is_wide => least + high % (most - least + 1),
            _ => match low % 8 {
                0 => EDGES[high as usize % EDGES.len()],
                1 | 2 => high,
                _ => (high % 16).wrapping_sub(4),
            },
        };
        if scalar == Scalar::Int { f64::from(integer as i32) } else { f64::from(integer) }
    }

    /// The words of the values at these indices.
    pub fn words(&self, scalar: Scalar, indices: impl IntoIterator<Item = usize>) -> Vec<u32> {
        let mut words = Vec::new();
        indices.into_iter().for_each(|index| encode(scalar, self.number(scalar, index), &mut words));
        words
    }
}

pub fn encode(scalar: Scalar, number: f64, words: &mut Vec<u32>) {
    match scalar {
        Scalar::Float => words.push((number as f32).to_bits()),
        Scalar::Double => words.extend(bytemuck::cast::<f64, [u32; 2]>(number)),
        Scalar::Int | Scalar::Uint => words.push(number as i64 as u32),
        Scalar::Bool => words.push(u32::from(number != 0.0)),
    }
}

pub fn decode(scalar: Scalar, words: &[u32], index: usize) -> f64 {
    match scalar {
        Scalar::Float => f32::from_bits(words[index]).into(),
        Scalar::Double => bytemuck::cast([words[2 * index], words[2 * index + 1]]),
        Scalar::Int => (words[index] as i32).into(),
        Scalar::Uint | Scalar::Bool => words[index].into(),
    }
}
