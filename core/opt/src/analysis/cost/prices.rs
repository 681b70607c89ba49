//! What the instructions of one function cost on each GPU, for passes that weigh one form against another.

use lunargoo_gla::{Cfg, Shader, Value};
use lunargoo_lang::Precision;

use super::gpus::Model;
use super::units::Units;
use crate::analysis::precision::Precisions;
use crate::analysis::rate::{Rate, Rates};

/// It knows values by their handles, so it is outdated once one is erased.
pub struct Prices<'c> {
    shader: &'c Shader,
    precisions: Precisions,
    rates: Rates,
}

impl<'c> Prices<'c> {
    pub fn new(shader: &'c Shader, cfg: &Cfg<'c>) -> Self {
        let precisions = Precisions::infer(shader, cfg.blocks[0].function());
        Self { shader, precisions, rates: Rates::find(shader, cfg) }
    }

    /// For a part of a function, in which the phis `constants` are known. It takes all for 32 bits, and what comes from
    /// outside for changing, so that its time does not grow with the function.
    pub fn within(shader: &'c Shader, instructions: &[Value], constants: &[Value]) -> Self {
        Self { shader, precisions: Precisions::default(), rates: Rates::within(shader, instructions, constants) }
    }

    /// For one run of each.
    pub fn of(&self, model: &Model, instructions: impl IntoIterator<Item = Value<'c>>) -> f32 {
        let units = |i: Value| self.units(model, i, self.precisions.of(i));
        instructions.into_iter().map(|i| model.price(units(i))).sum()
    }

    pub(super) fn units(&self, model: &Model, instruction: Value, precision: Option<Precision>) -> Units {
        let units = Units::of(self.shader, instruction, &|value| self.is_given(model, value));
        if is_half(precision) { units.at_16_bits(model.half) } else { units }
    }

    /// Whether the driver has it ready before the shader starts.
    pub fn is_given(&self, model: &Model, value: Value) -> bool {
        self.rates.of(value) <= if model.has_preamble { Rate::Draw } else { Rate::Constant }
    }

    /// Whether all invocations of a draw take a branch the same way.
    pub fn is_uniform(&self, branch: Value) -> bool {
        self.rates.of(branch.operand(0)) <= Rate::Draw
    }
}

pub(super) fn is_half(precision: Option<Precision>) -> bool {
    precision.is_some_and(|precision| precision < Precision::High)
}
