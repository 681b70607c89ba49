//! How far each float value of a function may be changed, by the float mode and by what the value reaches.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use lunargoo_gla::{Memo, Shader, Value, ValueId};
use rustc_hash::FxHashMap;

use super::{FloatMode, Optimisation, Session};
use crate::analysis::fragile::{Need, Needs, OutputNeeds};

type FunctionNeeds = Rc<FxHashMap<ValueId, Need>>;

/// One analysis of the whole shader serves each function once, so a pass stays linear however many there are.
#[derive(Default)]
pub(super) struct SharedNeeds {
    outputs: RefCell<OutputNeeds>,
    /// Most passes change nothing, and so leave the analysis good for the next.
    latest: RefCell<Memo<FxHashMap<ValueId, FunctionNeeds>>>,
    untaken: RefCell<FxHashMap<ValueId, FunctionNeeds>>,
    /// It may have changed since it was analysed.
    last_opened: Cell<Option<ValueId>>,
}

impl SharedNeeds {
    pub fn find(&self, shader: &Shader) -> Needs {
        Needs::find(shader, &self.outputs.borrow())
    }

    pub fn set_outputs(&self, outputs: OutputNeeds) {
        self.outputs.replace(outputs);
        self.latest.take();
    }

    pub fn forget(&self) {
        self.untaken.borrow_mut().clear();
    }

    fn take(&self, shader: &Shader, function: Value) -> FunctionNeeds {
        let mut untaken = self.untaken.borrow_mut();
        if !untaken.contains_key(&function.id()) {
            *untaken = self.latest.borrow().get(shader.main(), || {
                let needs = self.find(shader);
                let of_each = |function: Value| {
                    Rc::new(function.instructions().into_iter().map(|i| (i.id(), needs.of(i))).collect())
                };
                shader.functions().into_iter().map(|function| (function.id(), of_each(function))).collect()
            });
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
        let needs = self.needs.get_or_init(|| self.s.needs.take(self.s.shader, self.function));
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
