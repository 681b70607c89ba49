//! How far each float value of a function may be changed, by the float mode and by what the value reaches.

use std::cell::{Cell, OnceCell, RefCell};

use lunargoo_gla::{Value, ValueId};
use rustc_hash::FxHashMap;

use super::{FloatMode, Optimisation, Session};
use crate::analysis::fragile::{Need, Needs, OutputNeeds};

type FunctionNeeds = FxHashMap<ValueId, Need>;

/// One analysis of the whole shader serves each function once, so a pass stays linear however many there are.
#[derive(Default)]
pub(super) struct SharedNeeds {
    pub outputs: RefCell<OutputNeeds>,
    untaken: RefCell<FxHashMap<ValueId, FunctionNeeds>>,
    /// It may have changed since it was analysed.
    last_opened: Cell<Option<ValueId>>,
}

impl SharedNeeds {
    pub fn forget(&self) {
        self.untaken.borrow_mut().clear();
    }

    fn take(&self, s: &Session, function: Value) -> FunctionNeeds {
        let mut untaken = self.untaken.borrow_mut();
        if !untaken.contains_key(&function.id()) {
            let needs = Needs::find(s.shader, &self.outputs.borrow());
            let of_each =
                |function: Value| function.instructions().into_iter().map(|i| (i.id(), needs.of(i))).collect();
            *untaken = s.shader.functions().into_iter().map(|function| (function.id(), of_each(function))).collect();
        }
        untaken.remove(&function.id()).expect("each function was analysed")
    }
}

pub(super) struct FastMath<'s> {
    s: &'s Session<'s>,
    function: Value<'s>,
    needs: OnceCell<FunctionNeeds>,
}

impl<'s> FastMath<'s> {
    pub fn new(s: &'s Session, function: Value<'s>) -> Self {
        if let Some(last) = s.needs.last_opened.replace(Some(function.id())) {
            s.needs.untaken.borrow_mut().remove(&last);
        }
        Self { s, function, needs: OnceCell::new() }
    }

    /// An instruction that is newer than the analysis may need anything.
    pub fn need(&self, instruction: Value) -> Need {
        let needs = self.needs.get_or_init(|| self.s.needs.take(self.s, self.function));
        needs.get(&instruction.id()).copied().unwrap_or(Need::Stepped)
    }

    pub fn is_fast(&self) -> bool {
        self.s.settings.float == FloatMode::Fast
    }

    /// Whether it may move by a few units in its last place, or be the other zero.
    pub fn may_round(&self, instruction: Value) -> bool {
        self.needs_less_than(instruction, Need::Sensitive)
    }

    /// Whether it may be the other zero.
    pub fn may_flip_zero(&self, instruction: Value) -> bool {
        self.needs_less_than(instruction, Need::Fragile)
    }

    /// Whether a function of constants may get its true value, in place of whatever each driver would make of it.
    pub fn may_fold(&self, instruction: Value) -> bool {
        self.needs_less_than(instruction, Need::Fragile)
    }

    fn needs_less_than(&self, instruction: Value, when_relaxed: Need) -> bool {
        match self.s.settings.float {
            FloatMode::Strict => false,
            FloatMode::Relaxed => self.need(instruction) < when_relaxed,
            FloatMode::Fast => self.need(instruction) < Need::Stepped,
        }
    }

    /// Whether the rewrites of one name may treat it as a real number. The user must have asked for that.
    pub fn may_reassociate(&self, instruction: Value, name: Optimisation) -> bool {
        self.s.settings.allows_unsafe(name) && self.need(instruction) < Need::Stepped
    }
}
