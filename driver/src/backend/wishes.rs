//! What a back end asks of the middle end.

use lunargoo_core::diagnostic::{Diagnostic, Result, Span};
use lunargoo_core::ops::{Glsl, Op};
use lunargoo_core::passes::Settings;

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
        Op::ALL.iter().map(|op| op.info()).filter(|info| info.expansion.is_some()).map(|info| info.name)
    }

    pub(crate) fn add_to(&self, settings: &mut Settings) -> Result<()> {
        settings.scalarize |= self.scalar_form;
        settings.hoists_discards |= self.hoist_discards;
        settings.flatten_limit = self.flatten_limit.or(settings.flatten_limit);
        for name in &self.decomposed {
            let op = Op::named(name);
            if op == Op::Unknown || op.info().glsl == Glsl::Special {
                let message =
                    format!("the back end asks to have `{name}` decomposed, which is no operator or function");
                return Err(Diagnostic::error(Span::default(), message));
            }
            settings.decomposed.push(op);
        }
        Ok(())
    }
}
