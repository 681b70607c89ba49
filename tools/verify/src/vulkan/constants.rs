//! The values that specialisation constants are run with.

use std::collections::{BTreeMap, HashSet};

use lunargoo_lang::Scalar;
use spirv::{Decoration, Op, Word};

use super::Trouble;
use super::memory::{encode, size_of};
use super::module::{Module, ids, word};
use crate::Settings;
use crate::run::set_numbers;
use crate::trial::Trial;

/// Each takes a pipeline of its own. The first has the defaults.
pub const VARIANTS: usize = 3;

#[derive(Clone)]
pub struct Constant {
    pub name: String,
    pub scalar: Scalar,
    pub default: f64,
    id: Word,
    /// `--set` has given its value.
    is_set: bool,
    /// The length of an array hangs on it, so it must not grow.
    is_length: bool,
}

/// By their `SpecId`.
#[derive(Default)]
pub struct Constants(pub BTreeMap<u32, Constant>);

impl Constants {
    pub fn of(modules: &[Module]) -> Self {
        let mut all = BTreeMap::<u32, Constant>::new();
        for module in modules {
            let lengths = lengths(module);
            for global in &module.code.types_global_values {
                let constant = || {
                    let (id, scalar) = (global.result_id?, module.numeric(global.result_type?)?.scalar);
                    let number = module.decoration((id, None), Decoration::SpecId)?;
                    let name = module.name((id, None)).map_or_else(|| format!("constant_id {number}"), str::to_owned);
                    let (is_set, is_length) = (module.set.contains_key(&id), lengths.contains(&id));
                    Some((number, Constant { name, scalar, default: module.number(id)?, id, is_set, is_length }))
                };
                if let Some((number, constant)) = constant() {
                    all.entry(number).and_modify(|known| known.is_length |= constant.is_length).or_insert(constant);
                }
            }
        }
        Self(all)
    }

    /// Gives those that `--set` names their values.
    pub fn set(module: &mut Module, settings: &Settings) -> Result<(), Trouble> {
        for constant in Self::of(std::slice::from_ref(module)).0.into_values() {
            if let Some((name, text)) = settings.fixed.iter().rfind(|given| given.0 == constant.name) {
                module
                    .set
                    .extend(set_numbers(name, text, 1).map_err(Trouble::Unfit)?.next().map(|it| (constant.id, it)));
            }
        }
        Ok(())
    }

    /// Half of all seeds have the defaults.
    pub fn variant_of(&self, trial: Trial) -> usize {
        if self.0.values().all(|constant| constant.is_set) { 0 } else { [0, 1, 0, 2][(trial.seed % 4) as usize] }
    }

    /// Those that are not left at their defaults.
    pub fn values(&self, variant: usize) -> impl Iterator<Item = (u32, &Constant, f64)> {
        let given = self.0.iter().enumerate().filter(move |(_, (_, constant))| constant.is_set || variant > 0);
        given.map(move |(rank, (&number, constant))| {
            let default = constant.default;
            let value = match (constant.scalar, variant) {
                _ if constant.is_set => default,
                (Scalar::Bool, _) if constant.is_length || (variant == 2 && rank % 2 == 1) => default,
                (Scalar::Bool, _) => 1.0 - default,
                (scalar, 1) if scalar.is_float() => 0.5 * default + 0.125,
                (scalar, _) if scalar.is_float() => 1.25 * default - 0.375,
                (_, 1) if default > 1.0 => default - 1.0,
                _ if default > 1.0 => (default / 2.0).floor(),
                _ if constant.is_length => default,
                _ => default + variant as f64,
            };
            (number, constant, value)
        })
    }

    pub fn bytes(&self, variant: usize) -> BTreeMap<u32, Vec<u8>> {
        let bytes = |own: &Constant, value| encode(own.scalar, value)[..size_of(own.scalar)].to_vec();
        self.values(variant).map(|(number, constant, value)| (number, bytes(constant, value))).collect()
    }
}

/// The constants that the length of an array is computed from.
fn lengths(module: &Module) -> HashSet<Word> {
    let arrays = module.code.types_global_values.iter().filter(|global| global.class.opcode == Op::TypeArray);
    let (mut all, mut open) = (HashSet::new(), Vec::from_iter(arrays.map(|array| word(array, 1))));
    while let Some(id) = open.pop() {
        open.extend(module.global(id).filter(|_| all.insert(id)).into_iter().flat_map(ids));
    }
    all
}
