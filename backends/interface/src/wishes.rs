//! What a back end asks of the middle end.

use lunargoo_lang::Op;

/// Start from [`Wishes::default`], and set what differs. Each is granted at every optimisation level.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wishes {
    /// No arithmetic on vectors or matrices. They are still loaded, stored, passed, packed, indexed at run time, and
    /// given to textures and subgroups.
    pub scalar_form: bool,
    /// The operations that the back end lacks, by the names that [`ExpressionKind::Operation`](super::ExpressionKind)
    /// has. Each is written with simpler ones, and a shader in which that cannot be done is refused.
    pub decomposed: Vec<String>,
    /// Each conditional `discard` comes as early as it may.
    pub hoist_discards: bool,
    /// The most scalar operations that a branch may hold and still become a `select`, which computes both sides.
    /// `None` leaves it to the optimiser. It counts only where the `flatten` optimisation runs.
    pub flatten_limit: Option<u32>,
}

impl Wishes {
    /// The operations that have a decomposition.
    pub fn decomposable() -> impl Iterator<Item = &'static str> {
        Op::ALL.iter().map(|op| op.info()).filter(|info| info.expands).map(|info| info.name)
    }
}
