//! What modules say about the inputs that matter to them, and how those are drawn.

use std::collections::HashMap;

use lunargoo_gl::Numeric;
use lunargoo_lang::Scalar;
use rspirv::dr::Instruction;
use spirv::{Op, Word};

use super::memory::widened;
use super::module::{Module, ids, is_chain, word};
use super::resources::Resources;
use crate::bounds::Bounds;
use crate::special::Hints;
use crate::text::literals::{NEARLY_INFINITE, in_order};
use crate::trial::{Stream, Trial};

/// The inputs of one trial.
#[derive(Clone, Copy)]
pub struct Draw<'d> {
    pub trial: Trial,
    pub hints: &'d Hints,
    /// Integers stay small, since a large one could take the driver down.
    pub has_small_integers: bool,
    /// Nothing is seen unless positions, or rays, land where the harness looks.
    pub needs_aim: bool,
}

impl<'d> Draw<'d> {
    pub fn ordinary(self) -> Self {
        Self { trial: Trial { special: None, ..self.trial }, ..self }
    }

    pub fn stream(self, name: &str, ty: Numeric) -> Stream<'d> {
        let draw = if self.has_small_integers && ty.scalar.is_integer() { self.ordinary() } else { self };
        draw.trial.stream(name, Numeric { scalar: widened(ty.scalar), ..ty }, self.hints)
    }

    /// Whether matrices of four by four stay near the identity.
    pub fn has_mild_transforms(self) -> bool {
        self.needs_aim && self.trial.seed % 4 != 2
    }
}

pub fn of(
    modules: &[Module],
    resources: &Resources,
    inputs: &[Numeric],
    draws_integers: bool,
    bounds: Bounds,
) -> Hints {
    let literals = Vec::from_iter(modules.iter().flat_map(literals));
    let is_usable = |number: &f64| (*number as f32).is_normal();
    let constants = literals.iter().copied().chain(modules.iter().flat_map(solutions)).filter(is_usable);
    let types = || resources.fields().map(|field| field.ty).chain(inputs.iter().copied());
    let plain = resources.fields().filter(|field| field.ty.columns == 1).map(|field| field.path.clone());
    let mut uniforms = Vec::from_iter(plain);
    uniforms.sort();
    let images = resources.descriptors.values().filter_map(|own| own.declared.image);
    let mut scalars = types().map(|ty| ty.scalar).chain(images.map(|image| image.scalar));
    Hints {
        constants: in_order(constants.chain([0.0, 1.0]).collect()),
        uniforms,
        bounds,
        knows_non_finite: modules.iter().any(tests_bits)
            || literals.iter().any(|it| it.is_nan() || it.abs() >= NEARLY_INFINITE),
        has_long_integers: true,
        has_integers: draws_integers && scalars.any(Scalar::is_integer),
        has_inputs: resources.has_inputs() || !inputs.is_empty(),
        has_matrices: types().any(|ty| ty.columns > 1),
        is_regrouped: false,
    }
}

/// The constants that its code computes with.
fn literals(module: &Module) -> Vec<f64> {
    let mut open = Vec::from_iter(module.instructions().filter(|it| !is_chain(it)).flat_map(ids));
    let (mut seen, mut numbers) = (std::collections::HashSet::new(), Vec::new());
    while let Some(id) = open.pop() {
        if let Some(global) = module.global(id).filter(|_| seen.insert(id)) {
            numbers.extend(module.number(id));
            open.extend(ids(global).filter(|_| global.class.opcode == Op::ConstantComposite));
        }
    }
    numbers
}

/// What solves a comparison such as `x * 2.0 >= 0.6`.
fn solutions(module: &Module) -> Vec<f64> {
    let results: HashMap<Word, &Instruction> =
        module.instructions().filter_map(|it| Some((it.result_id?, it))).collect();
    let is_comparison = |it: &&Instruction| (Op::FOrdEqual..=Op::FUnordGreaterThanEqual).contains(&it.class.opcode);
    let solve = |comparison: &Instruction| {
        let (left, b) = (results.get(&word(comparison, 0))?, module.number(word(comparison, 1))?);
        let a = module.number(word(left, 1))?;
        let solution = match left.class.opcode {
            Op::FMul => b / a,
            Op::FDiv => b * a,
            Op::FAdd => b - a,
            Op::FSub => b + a,
            _ => return None,
        };
        Some(f64::from(solution as f32))
    };
    module.instructions().filter(is_comparison).filter_map(solve).collect()
}

/// Whether it asks if a float is NaN or infinite, or looks at its bits.
fn tests_bits(module: &Module) -> bool {
    let types: HashMap<_, _> = module.instructions().filter_map(|it| it.result_id.zip(it.result_type)).collect();
    let is_float = |ty: Option<Word>| ty.and_then(|ty| module.numeric(ty)).is_some_and(|ty| ty.scalar.is_float());
    module.instructions().any(|it| match it.class.opcode {
        Op::Bitcast => is_float(types.get(&word(it, 0)).copied()) && !is_float(it.result_type),
        op => matches!(op, Op::IsNan | Op::IsInf),
    })
}
