//! Union-find in the labels themselves. A row's parent is never a higher row, so a root is the lowest.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::backend::cpu::each_task;
use crate::table::Span;

/// The pairs that a thread takes at a time.
const TASK: usize = 1 << 15;

/// Labels each row, or gives the lowest pair that names none.
///
/// # Safety
///
/// `ends` are `u32` leaves of `pairs`, to which nothing is writing. `labels` is a column of up to
/// `u32::MAX` `u32`s that nothing else is using.
pub(super) unsafe fn label(
    pairs: Span<'_>,
    ends: [usize; 2],
    labels: Span<'_>,
) -> Result<(), usize> {
    if labels.len == 0 {
        return if pairs.len == 0 { Ok(()) } else { Err(0) };
    }
    // SAFETY: the caller's promise. An `AtomicU32` is stored as a `u32` is.
    let parents: &mut [AtomicU32] =
        unsafe { std::slice::from_raw_parts_mut(labels.address(0, 0).cast(), labels.len) };
    parents.iter_mut().zip(0..).for_each(|(parent, row)| *parent.get_mut() = row);

    let (tasks, forest) = (pairs.len.div_ceil(TASK), Forest(parents));
    // SAFETY: the caller's promise, and each range is within the pairs.
    unsafe {
        if tasks < 2 || rayon::current_num_threads() == 1 {
            forest.join_all::<false>(pairs, ends, 0..pairs.len)?;
        } else {
            let rows = |task: usize| task * TASK..pairs.len.min((task + 1) * TASK);
            each_task(tasks, |task| forest.join_all::<true>(pairs, ends, rows(task)))?;
        }
    }
    // Each parent comes before its children, and so has its label by then.
    for parent in forest.0 {
        parent.store(forest.parent(parent.load(Relaxed)), Relaxed);
    }
    Ok(())
}

/// The parent of each row. A root is its own.
struct Forest<'a>(&'a [AtomicU32]);

impl Forest<'_> {
    #[inline]
    fn parent(&self, row: u32) -> u32 {
        self.0[row as usize].load(Relaxed)
    }

    /// Halves the path on the way. Any ancestor is a sound parent, so threads may overwrite each other.
    #[inline]
    fn root(&self, mut row: u32) -> u32 {
        loop {
            let parent = self.parent(row);
            let grandparent = self.parent(parent);
            if parent == grandparent {
                return parent;
            }
            self.0[row as usize].store(grandparent, Relaxed);
            row = grandparent;
        }
    }

    /// `SHARED` says whether other threads are joining too.
    ///
    /// # Safety
    ///
    /// As for [`label`], and `rows` are within `pairs`.
    unsafe fn join_all<const SHARED: bool>(
        &self,
        pairs: Span<'_>,
        ends: [usize; 2],
        rows: Range<usize>,
    ) -> Result<(), usize> {
        for row in rows {
            // SAFETY: the caller's promise.
            let [mut a, mut b] =
                ends.map(|end| unsafe { pairs.address(row, end).cast::<u32>().read() });
            if a.max(b) as usize >= self.0.len() {
                return Err(row);
            }
            loop {
                (a, b) = (self.root(a), self.root(b));
                let (low, high) = (a.min(b), a.max(b));
                let link = &self.0[high as usize];
                if !SHARED {
                    link.store(low, Relaxed);
                    break;
                }
                if low == high || link.compare_exchange(high, low, Relaxed, Relaxed).is_ok() {
                    break;
                }
            }
        }
        Ok(())
    }
}
