//! Stacks for glslang and the structurizer, which recurse as deep as a shader nests.
//!
//! They are kept from call to call. Mapping one and touching its first pages is a few percent of the time for a shader,
//! and takes seconds under valgrind.

use std::cell::Cell;
use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};

use corosensei::stack::DefaultStack;

/// Untouched pages cost nothing.
pub const BYTES: usize = 1 << 29;

/// As many as there have been calls at once.
static IDLE: Mutex<Vec<DefaultStack>> = Mutex::new(Vec::new());

thread_local! {
    static IS_ON_ONE: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` on a deep stack: the one that it is called on, if that is one. It fails if none can be mapped.
pub fn run<T>(work: impl FnOnce() -> T) -> io::Result<T> {
    if IS_ON_ONE.get() {
        return Ok(work());
    }
    Ok(DeepStack::take()?.run(work))
}

pub struct DeepStack(DefaultStack);

impl DeepStack {
    pub fn take() -> io::Result<Self> {
        let kept = idle().pop();
        kept.map_or_else(|| DefaultStack::new(BYTES), Ok).map(Self)
    }

    pub fn run<T>(mut self, work: impl FnOnce() -> T) -> T {
        let result = corosensei::on_stack(&mut self.0, || {
            let _visit = Visit(IS_ON_ONE.replace(true));
            work()
        });
        if give_back_depths(&mut self.0) {
            idle().push(self.0);
        }
        result
    }
}

fn idle() -> MutexGuard<'static, Vec<DefaultStack>> {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Sets [`IS_ON_ONE`] back, even after a panic.
struct Visit(bool);

impl Drop for Visit {
    fn drop(&mut self) {
        IS_ON_ONE.set(self.0);
    }
}

/// So that one deep shader does not hold its memory for ever. Says whether the system took it.
#[cfg(unix)]
#[allow(unsafe_code)]
fn give_back_depths(stack: &mut DefaultStack) -> bool {
    use corosensei::stack::Stack;
    const USUAL_BYTES: usize = 1 << 20;
    let (start, end) = (stack.limit().get(), stack.base().get() - USUAL_BYTES);
    // SAFETY: The range is within the stack's own mapping, on which nothing runs.
    unsafe { libc::madvise(start as *mut libc::c_void, end - start, libc::MADV_DONTNEED) == 0 }
}

#[cfg(not(unix))]
fn give_back_depths(_: &mut DefaultStack) -> bool {
    false
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::hint::black_box;
    use std::{fs, panic};

    use super::*;

    fn address() -> usize {
        let local = 0_u8;
        std::ptr::from_ref(black_box(&local)).addr()
    }

    fn resident_mebibytes() -> usize {
        let status = fs::read_to_string("/proc/self/status").unwrap();
        let line = status.lines().find(|line| line.starts_with("RssAnon:")).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<usize>().unwrap() >> 10
    }

    fn resident_below(mebibytes: usize) -> usize {
        let frame = [1_u8; 1 << 20];
        black_box(&frame);
        black_box(if mebibytes == 1 { resident_mebibytes() } else { resident_below(mebibytes - 1) })
    }

    /// One test, since the stacks are the process's.
    #[test]
    fn a_stack_is_used_again_and_its_depths_are_given_back() {
        let (outer, inner) = run(|| (address(), run(address).unwrap())).unwrap();
        assert!(outer.abs_diff(inner) < 1 << 20 && outer.abs_diff(address()) > 1 << 20);
        assert_eq!(idle().len(), 1);

        let deepest = run(|| resident_below(128)).unwrap();
        assert!(resident_mebibytes() + 64 < deepest);
        assert_eq!(idle().len(), 1);

        assert!(panic::catch_unwind(|| run(|| panic::resume_unwind(Box::new(())))).is_err());
        assert!(!IS_ON_ONE.get());
    }
}
