//! The transformations. To add one, implement [`Transformation`] and give it a row below.

mod arithmetic;
mod branches;
mod dead;
mod functions;
mod values;
mod wrappers;

use serde::{Deserialize, Serialize};

use crate::dice::Dice;
use crate::edit::Edit;
use crate::names::{self, Name};
use crate::subject::Subject;

trait Transformation<'c>: Sized {
    /// What [`Self::applies`] found, for [`Self::apply`] to change.
    type Site;

    /// A random one, which need not apply.
    fn propose(subject: &Subject<'c>, dice: &mut Dice) -> Option<Self>;

    /// Why no shader could take it, whatever steps came before.
    fn flaw(&self) -> Option<&'static str> {
        None
    }

    /// `Some` if it would keep the shader valid and its meaning the same. Trusts nothing that the step says.
    fn applies(&self, subject: &Subject<'c>) -> Option<Self::Site>;

    fn apply(&self, site: Self::Site, edit: &mut Edit<'_, 'c>);
}

/// One transformation, and the name that starts the names of all that it makes.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Step {
    fresh: String,
    #[serde(flatten)]
    kind: Kind,
}

macro_rules! kinds {
    ($($name:literal $module:ident::$kind:ident $site:ident $weight:literal;)*) => {
        #[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
        #[serde(tag = "kind")]
        enum Kind {
            $(#[serde(rename = $name)] $kind($module::$kind)),*
        }

        type Proposer = fn(&Subject<'_>, &mut Dice) -> Option<Kind>;

        const PROPOSERS: &[(u32, Proposer)] = &[$(($weight, |subject, dice| {
            $module::$kind::propose(subject, dice).filter(|step| step.applies(subject).is_some()).map(Kind::$kind)
        })),*];

        impl Step {
            /// Every kind, as logs spell it.
            pub const KINDS: &[&str] = &[$($name),*];

            pub fn kind(&self) -> &'static str {
                match self.kind { $(Kind::$kind(_) => $name),* }
            }

            pub(crate) fn names(&self) -> Vec<&Name> {
                match &self.kind { $(Kind::$kind(step) => step.$site.names()),* }
            }

            fn flaw_of_kind(&self) -> Option<&'static str> {
                match &self.kind { $(Kind::$kind(step) => step.flaw()),* }
            }

            /// Returns whether it applied.
            pub(crate) fn apply(&self, subject: &mut Subject) -> bool {
                match &self.kind { $(Kind::$kind(step) => try_to_apply(step, &self.fresh, subject)),* }
            }
        }
    };
}

// The name in logs, the type, its field that refers to the code, and how often it is tried.
kinds! {
    "wrap-in-selection" wrappers::WrapInSelection region 4;
    "wrap-in-guard" wrappers::WrapInGuard region 3;
    "wrap-in-loop" wrappers::WrapInLoop region 4;
    "wrap-in-switch" wrappers::WrapInSwitch region 2;
    "dead-block" dead::DeadBlock region 2;
    "dead-store" dead::DeadStore assignment 2;
    "dead-break" dead::DeadBreak at 5;
    "dead-continue" dead::DeadContinue at 5;
    "dead-return" dead::DeadReturn at 2;
    "dead-discard" dead::DeadDiscard at 1;
    "split-block" branches::SplitBlock at 1;
    "swap-branches" branches::SwapBranches choice 2;
    "branch-to-select" branches::BranchToSelect choice 3;
    "select-to-branch" branches::SelectToBranch choice 3;
    "outline-function" functions::OutlineFunction region 3;
    "add-parameter" functions::AddParameter call 2;
    "through-array" values::ThroughArray value 2;
    "through-struct" values::ThroughStruct value 2;
    "through-swizzle" values::ThroughSwizzle value 2;
    "through-select" values::ThroughSelect value 2;
    "integer-identity" arithmetic::IntegerIdentity value 3;
    "disguise-constant" arithmetic::DisguiseConstant operation 2;
    "swap-operands" arithmetic::SwapOperands operation 1;
    "split-lanes" arithmetic::SplitLanes operation 1;
}

fn try_to_apply<'c>(step: &impl Transformation<'c>, fresh: &str, subject: &mut Subject<'c>) -> bool {
    let Some(site) = step.applies(subject) else { return false };
    step.apply(site, &mut Edit { subject, fresh });
    subject.forget_surveys();
    true
}

impl Step {
    /// Unique in its log, such as `m7`.
    pub fn fresh(&self) -> &str {
        &self.fresh
    }

    pub(crate) fn flaw(&self) -> Option<&'static str> {
        if names::is_fresh(&self.fresh) { self.flaw_of_kind() } else { Some("its name is not `m` and a number") }
    }

    /// A random step that applies, if one is found.
    pub(crate) fn choose(subject: &Subject, dice: &mut Dice, fresh: String) -> Option<Self> {
        /// Several tries for each kind keep those that seldom apply from being crowded out.
        const TRIES: usize = 6;
        const MAX_KINDS: usize = 2000;
        let weighted = PROPOSERS.iter().flat_map(|&(weight, propose)| (0..weight).map(move |_| propose));
        let weighted: Vec<Proposer> = weighted.collect();
        let kind = (0..MAX_KINDS).find_map(|_| {
            let propose = dice.pick(&weighted)?;
            (0..TRIES).find_map(|_| propose(subject, dice))
        })?;
        Some(Self { fresh, kind })
    }
}
