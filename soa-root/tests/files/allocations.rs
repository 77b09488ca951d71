//! Measures the most memory that one thread has allocated at a time.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    /// The bytes in use, and their peak.
    static USED: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

struct Counting;

fn count(bytes: isize) {
    let (now, peak) = USED.get();
    let now = now.saturating_add(bytes);
    USED.set((now, peak.max(now)));
}

// SAFETY: `System` does the work, and counting allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: `System` allocated it, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Runs `work`, and gives the peak of what it allocated.
pub fn peak<T>(work: impl FnOnce() -> T) -> (T, usize) {
    USED.set((0, 0));
    (work(), USED.get().1 as usize)
}
