//! The operation table: one row for everything that a shader can compute.
//!
//! The builder, the verifier, the folder, precision inference, the cost model, the legaliser and
//! the printers all read the same row, so adding a built-in is adding a row to `table.rs`.

pub mod fold;
#[cfg(test)]
mod manual;
mod prototype;
pub mod spirv;
mod table;

use std::sync::LazyLock;

pub use fold::Fold;
pub use prototype::{Overload, Prototype};
use rustc_hash::FxHashMap;
pub use table::Op;

use crate::{Precision, Since};

/// What an operation does besides giving a value, and so how far it may move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effects {
    Pure,
    /// Reads a texture, which nothing in a shader changes.
    Fetch,
    /// Reads the neighbouring fragments, so it must not move into a branch. An equal earlier
    /// result may be used again.
    Derivative,
    /// Its result depends on which invocations run it together.
    Collective,
    /// Reads what other invocations may be writing.
    Observe,
    /// Writes buffers, images or counters, or orders such writes.
    Write,
    /// A write that invocations make together.
    Barrier,
    /// Reads or writes the variable that it is given.
    Access,
    /// Tells the middle end about the structure of the source, and is never printed.
    Marker,
    /// Ends the invocation.
    Kill,
    /// Ends all the invocations of a work group, which must reach it together.
    Finish,
    /// May read and write anything.
    Anything,
}

impl Effects {
    pub fn is_convergent(self) -> bool {
        matches!(self, Self::Derivative | Self::Collective | Self::Barrier | Self::Finish | Self::Anything)
    }

    pub fn ends_invocation(self) -> bool {
        matches!(self, Self::Kill | Self::Finish)
    }
}

/// How the precision of an operation is found, by section 4.7.3 of the ES 3.20 specification.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrecisionRule {
    /// The highest of this many leading operands.
    Operands(u32),
    /// Its declaration fixes the precision of the result, whatever the operands are.
    Fixed(Precision),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Glsl {
    /// A function with the operation's name.
    Call,
    Prefix(&'static str),
    Infix(&'static str),
    /// An operator for scalars, and a function with the operation's name for vectors.
    Relation(&'static str),
    /// Syntax of its own, or nothing at all.
    Special,
}

#[derive(Clone, Copy)]
pub struct OpInfo {
    pub name: &'static str,
    pub prototype: Prototype,
    /// Each lane of the result depends on that lane of each operand alone. A scalar operand
    /// serves every lane.
    pub per_lane: bool,
    pub effects: Effects,
    pub precision: PrecisionRule,
    pub fold: Option<Fold>,
    /// The specification allows one result only, so that folding it changes no bit.
    pub is_exact: bool,
    /// Scalar instructions for each lane, on a typical GPU.
    pub cost: u32,
    pub since: Since,
    /// The middle end can write it with simpler operations, for a target that lacks it.
    pub expands: bool,
    pub glsl: Glsl,
    pub spirv: spirv::Spirv,
}

impl OpInfo {
    const fn new(name: &'static str, prototype: &'static str) -> Self {
        Self {
            name,
            prototype: Prototype(prototype),
            per_lane: false,
            effects: Effects::Pure,
            precision: PrecisionRule::Operands(u32::MAX),
            fold: None,
            is_exact: false,
            cost: 1,
            since: Since::ALWAYS,
            expands: false,
            glsl: Glsl::Call,
            spirv: spirv::Spirv::MISSING,
        }
    }

    const fn per_lane(self) -> Self {
        Self { per_lane: true, ..self }
    }

    const fn effects(self, effects: Effects) -> Self {
        Self { effects, ..self }
    }

    const fn precision_of_first(self, count: u32) -> Self {
        Self { precision: PrecisionRule::Operands(count), ..self }
    }

    const fn gives(self, precision: Precision) -> Self {
        Self { precision: PrecisionRule::Fixed(precision), ..self }
    }

    const fn exactly(self, fold: Fold) -> Self {
        Self { fold: Some(fold), is_exact: true, ..self }
    }

    const fn about(self, fold: Fold) -> Self {
        Self { fold: Some(fold), ..self }
    }

    const fn cost(self, cost: u32) -> Self {
        Self { cost, ..self }
    }

    const fn since(self, since: Since) -> Self {
        Self { since, ..self }
    }

    const fn expands(self) -> Self {
        Self { expands: true, ..self }
    }

    const fn glsl(self, glsl: Glsl) -> Self {
        Self { glsl, ..self }
    }

    const fn spirv(self, spirv: spirv::Spirv) -> Self {
        Self { spirv, ..self }
    }

    const fn special(self) -> Self {
        self.glsl(Glsl::Special)
    }

    /// A read that also gives a code of residency, which needs all its bits.
    const fn sparse_lookup(self, effects: Effects) -> Self {
        self.lookup(effects).gives(Precision::High)
    }

    /// An operation on cooperative matrices, which their whole group must run together.
    const fn cooperative(self, effects: Effects) -> Self {
        self.effects(effects)
            .gives(Precision::High)
            .cost(8)
            .since(crate::feature::COOPERATIVE_MATRICES)
            .spirv(spirv::Spirv::SPECIAL)
    }

    /// An operation on the ray query that is its first operand.
    const fn query(self, effects: Effects, opcode: ::spirv::Op) -> Self {
        let spirv = spirv::op(opcode).form(spirv::Form::RayQuery);
        self.effects(effects).gives(Precision::High).since(crate::feature::RAY_QUERIES).spirv(spirv)
    }

    /// A read of a texture or an image, whose precision it has.
    const fn lookup(self, effects: Effects) -> Self {
        self.effects(effects).precision_of_first(1).cost(2)
    }
}

impl Op {
    /// The row for a name in IR, which for a built-in function is its name in GLSL.
    pub fn named(name: &str) -> Self {
        static BY_NAME: LazyLock<FxHashMap<&str, Op>> =
            LazyLock::new(|| Op::ALL.iter().map(|&op| (op.info().name, op)).collect());
        let row = |name: &str| BY_NAME.get(name).copied();
        row(name).or_else(|| row(&modern_name(name)?)).unwrap_or(Self::Unknown)
    }

    /// Whether GLSL has a function of its name.
    pub fn is_function(self) -> bool {
        matches!(self.info().glsl, Glsl::Call | Glsl::Relation(_))
    }

    /// Whether it is a look-up that old versions name after its sampler, such as `texture2DLod`.
    pub fn has_old_name(self) -> bool {
        use Op::*;
        matches!(self, Texture | TextureProj | TextureLod | TextureProjLod | TextureGrad | TextureProjGrad)
    }

    /// The first row that GLSL writes with this operator.
    pub fn spelled(symbol: &str) -> Option<Self> {
        let is_spelling = |op: &Self| matches!(op.info().glsl, Glsl::Prefix(own) | Glsl::Infix(own) | Glsl::Relation(own) if own == symbol);
        Self::ALL.iter().copied().find(is_spelling)
    }

    /// The comparison that holds with its sides swapped.
    pub fn mirrored(self) -> Option<Self> {
        Some(match self {
            Self::Less => Self::Greater,
            Self::Greater => Self::Less,
            Self::LessEqual => Self::GreaterEqual,
            Self::GreaterEqual => Self::LessEqual,
            Self::Equal | Self::NotEqual => self,
            _ => return None,
        })
    }

    /// The comparison that holds when this one does not, if neither side is NaN.
    pub fn negated(self) -> Option<Self> {
        Some(match self {
            Self::Less => Self::GreaterEqual,
            Self::Greater => Self::LessEqual,
            Self::LessEqual => Self::Greater,
            Self::GreaterEqual => Self::Less,
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Same => Self::Different,
            Self::Different => Self::Same,
            _ => return None,
        })
    }
}

/// `texture2DProjLodEXT` is `textureProjLod`, and `atomicCounterAddARB` is `atomicCounterAdd`.
fn modern_name(name: &str) -> Option<String> {
    const SAMPLER_KINDS: [&str; 8] = ["1DArray", "2DArray", "2DRect", "1D", "2D", "3D", "Cube", "Buffer"];
    let name = name.strip_suffix("EXT").or(name.strip_suffix("ARB")).unwrap_or(name);
    match name {
        "truncate" => return Some("trunc".into()),
        "textureQueryLOD" => return Some("textureQueryLod".into()),
        _ if name.starts_with("atomicCounter") || name.contains("Invocation") => return Some(name.to_owned()),
        _ => {}
    }
    const STARTS: [(&str, &str); 4] =
        [("texture", "texture"), ("shadow", "texture"), ("texelFetch", "texelFetch"), ("textureSize", "textureSize")];
    STARTS.iter().find_map(|(old, modern)| {
        let rest = name.strip_prefix(old)?;
        SAMPLER_KINDS.iter().find_map(|kind| rest.strip_prefix(kind)).map(|form| [modern, form].concat())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_has_its_own_name() {
        for &op in Op::ALL {
            assert_eq!(Op::named(op.info().name), op);
        }
    }

    #[test]
    fn old_spellings_share_the_modern_row() {
        assert_eq!(Op::named("texture2DProjLodEXT"), Op::TextureProjLod);
        assert_eq!(Op::named("shadow2DRect"), Op::Texture);
        assert_eq!(Op::named("allInvocationsARB"), Op::AllInvocations);
        assert_eq!(Op::named("textureFootprintNV"), Op::Unknown);
    }
}
