//! Keeps what was found out about a function until any IR changes.
//!
//! Most passes find nothing to do. Without this each would walk LLVM's lists again, which in a large shader is a cache
//! miss at every step.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::{Value, ValueId};

thread_local! {
    static EDITS: Cell<u64> = const { Cell::new(0) };
}

/// Handles cannot leave their thread, so no other thread's edits matter.
pub(super) fn count_edit() {
    EDITS.set(EDITS.get() + 1);
}

/// One answer for each function. Dropping a module counts as an edit, since a new one may get its addresses.
pub struct Memo<T> {
    edits: Cell<u64>,
    answers: RefCell<FxHashMap<ValueId, T>>,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self { edits: Cell::new(0), answers: RefCell::default() }
    }
}

impl<T: Clone + PartialEq> Memo<T> {
    /// `find` must depend on the IR alone.
    pub fn get(&self, function: Value, find: impl Fn() -> T) -> T {
        if self.edits.replace(EDITS.get()) != EDITS.get() {
            self.answers.take();
        }
        if let Some(known) = self.answers.borrow().get(&function.id()) {
            debug_assert!(*known == find(), "an edit was not counted");
            return known.clone();
        }
        let found = find();
        self.answers.borrow_mut().insert(function.id(), found.clone());
        found
    }
}
