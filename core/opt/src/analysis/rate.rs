//! How often each value can change.

use lunargoo_gla::{Cfg, Memory, Opcode, Shader, Value, ValueId};
use lunargoo_lang::{Effects, Op, Storage};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rate {
    Constant,
    /// It depends only on uniforms.
    Draw,
    /// Once for each vertex or pixel, or for each trip of a loop.
    Invocation,
}

/// It knows values by their handles, so it is outdated once one is erased.
pub struct Rates(FxHashMap<ValueId, Rate>);

impl Rates {
    /// A function's arguments are taken to change with each invocation.
    pub fn find(shader: &Shader, cfg: &Cfg) -> Self {
        Self::within(shader, &cfg.instructions(), &[])
    }

    /// Each instruction comes after its operands. `constants` are phis that will be known once their loops are unrolled.
    pub fn within(shader: &Shader, instructions: &[Value], constants: &[Value]) -> Self {
        let mut rates = Self(constants.iter().map(|phi| (phi.id(), Rate::Constant)).collect());
        for &instruction in instructions {
            let rate = rates.derive(shader, instruction);
            rates.0.extend((rate < Rate::Invocation).then_some((instruction.id(), rate)));
        }
        rates
    }

    pub fn of(&self, value: Value) -> Rate {
        let unknown = if value.is_constant() { Rate::Constant } else { Rate::Invocation };
        self.0.get(&value.id()).copied().unwrap_or(unknown)
    }

    fn derive(&self, shader: &Shader, instruction: Value) -> Rate {
        let fastest = |values: &mut dyn Iterator<Item = Value>| values.map(|x| self.of(x)).max();
        if let Some(access) = shader.access(instruction) {
            let own = match access.variable.storage {
                _ if access.callee.op != Op::Load || access.memory != Memory::Constant => Rate::Invocation,
                Storage::Uniform => Rate::Draw,
                Storage::Const | Storage::Specialised => Rate::Constant,
                _ => Rate::Invocation,
            };
            return own.max(fastest(&mut access.path.into_iter()).unwrap_or(own));
        }
        let only_computes = match shader.callee(instruction) {
            Some(callee) => callee.op.info().effects == Effects::Pure,
            None => {
                use Opcode::*;
                !instruction.ty().is_void() && !matches!(instruction.opcode(), Some(Call | Phi | Load | Alloca))
            }
        };
        fastest(&mut instruction.operands()).filter(|_| only_computes).unwrap_or(Rate::Invocation)
    }
}
