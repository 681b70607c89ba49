//! Runs the steps, for the library.

use crate::{Precomputation, ScalarKind, Step, Uniform};

/// The scalars of one uniform, with no padding. A matrix goes by columns, however its block stores it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Values {
    /// For [`ScalarKind::Float`].
    Float(Vec<f32>),
    /// For [`ScalarKind::Int`].
    Int(Vec<i32>),
    /// For [`ScalarKind::Uint`].
    Uint(Vec<u32>),
    /// For [`ScalarKind::Bool`].
    Bool(Vec<bool>),
}

impl Values {
    fn into_bits(self) -> (ScalarKind, Vec<u32>) {
        match self {
            Self::Float(values) => (ScalarKind::Float, values.into_iter().map(f32::to_bits).collect()),
            Self::Int(values) => (ScalarKind::Int, values.into_iter().map(i32::cast_unsigned).collect()),
            Self::Uint(values) => (ScalarKind::Uint, values),
            Self::Bool(values) => (ScalarKind::Bool, values.into_iter().map(u32::from).collect()),
        }
    }

    fn from_bits(kind: ScalarKind, bits: impl Iterator<Item = u32>) -> Self {
        match kind {
            ScalarKind::Float => Self::Float(bits.map(f32::from_bits).collect()),
            ScalarKind::Int => Self::Int(bits.map(u32::cast_signed).collect()),
            ScalarKind::Uint => Self::Uint(bits.collect()),
            ScalarKind::Bool => Self::Bool(bits.map(|bit| bit != 0).collect()),
        }
    }
}

/// An input was given no values, or values of another kind or number.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the uniform `{}` needs the values of a `{}`", .0.name, .0.type_name())]
pub struct InputError(Uniform);

impl InputError {
    /// The input.
    pub fn uniform(&self) -> &Uniform {
        &self.0
    }
}

impl Precomputation {
    /// The values of [`Self::outputs`], in their order. `value_of` is asked once for each of [`Self::inputs`].
    ///
    /// The result is the same on every machine, and any numbers will do: they may give an infinity or NaN, but no
    /// error.
    pub fn evaluate(&self, mut value_of: impl FnMut(&Uniform) -> Option<Values>) -> Result<Vec<Values>, InputError> {
        let read = |input: &Uniform| match value_of(input).map(Values::into_bits) {
            Some((kind, bits)) if kind == input.kind && bits.len() == input.count() => Ok(bits),
            _ => Err(InputError(input.clone())),
        };
        let inputs: Vec<Vec<u32>> = self.inputs().iter().map(read).collect::<Result<_, _>>()?;
        let mut bits: Vec<u32> = Vec::with_capacity(self.steps().len());
        for (_, step) in self.steps() {
            bits.push(match step {
                &Step::Input { input, scalar } => inputs[input][scalar],
                &Step::Constant(value) => value,
                Step::Apply(operation, operands) => operation.apply(operands.iter().map(|&node| bits[node])),
            });
        }
        let outputs = self.outputs().iter().zip(self.results());
        Ok(outputs
            .map(|(output, nodes)| Values::from_bits(output.kind, nodes.iter().map(|&node| bits[node])))
            .collect())
    }
}
