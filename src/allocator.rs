//! The system's allocator, which in a release is jemalloc. Its `realloc` takes several times as long as moving a small
//! block does, and the compiler grows many short vectors.

use std::alloc::{GlobalAlloc, Layout, System};

/// A larger block may grow where it is, or by moving pages.
const MOST_COPIED_BYTES: usize = 4096;

struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

// SAFETY: Every block comes from `System`, and goes back to it with the layout that it was made with.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: The caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: The caller's promises are the same.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: The caller's promises are the same.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: The caller promised that `block` has `layout`, and that `size` suits its alignment. Both blocks hold
        // the bytes that are copied.
        unsafe {
            if layout.size() > MOST_COPIED_BYTES {
                return System.realloc(block, layout, size);
            }
            let moved = System.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(size));
                System.dealloc(block, layout);
            }
            moved
        }
    }
}
