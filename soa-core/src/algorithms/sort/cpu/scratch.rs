//! Scratch memory, which outlasts the call. Touching fresh pages would take longer than the sort.

use std::ops::{Deref, DerefMut};
use std::sync::Mutex;

use bytemuck::Pod;

use crate::Error;
use crate::lock::lock;
use crate::table::Buffer;

/// The memory of earlier calls, the latest last.
static SPARE: Mutex<Vec<Buffer>> = Mutex::new(Vec::new());
const MOST_SPARE_BYTES: usize = 128 << 20;
const MOST_SPARE: usize = 256;

/// A slice with arbitrary content.
pub(super) struct Scratch<T> {
    /// Only `drop` takes it.
    buffer: Option<Buffer>,
    start: *mut T,
    len: usize,
}

// SAFETY: it owns what `start` points to.
unsafe impl<T: Send> Send for Scratch<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Scratch<T> {}

fn size(buffer: &Buffer) -> usize {
    buffer.bytes().len()
}

impl<T: Pod> Scratch<T> {
    pub(super) fn new(len: usize) -> Result<Self, Error> {
        // In steps of up to an eighth, so that it serves a somewhat longer table too.
        let bytes = len.saturating_mul(size_of::<T>()).clamp(4096, usize::MAX / 2);
        let bytes = bytes.next_multiple_of(1 << (bytes.ilog2() - 3));
        let kept = {
            let mut spare = lock(&SPARE);
            let fitting = spare.iter().rposition(|kept| (bytes..2 * bytes).contains(&size(kept)));
            fitting.map(|index| spare.remove(index))
        };
        let buffer = kept.or_else(|| Buffer::zeroed(bytes, align_of::<T>())).ok_or_else(|| {
            Error::out_of_host_memory(format!("reordering rows needs {bytes} bytes of scratch"))
        })?;
        Ok(Self { start: buffer.start().cast(), buffer: Some(buffer), len })
    }

    pub(super) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// For threads that each write a part, while nobody has the slice.
    pub(super) fn start(&self) -> *mut T {
        self.start
    }
}

impl<T: Pod> Deref for Scratch<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: a buffer's bytes are initialised, and aligned for any number.
        unsafe { std::slice::from_raw_parts(self.start, self.len) }
    }
}

impl<T: Pod> DerefMut for Scratch<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above, and the borrow is exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.len) }
    }
}

impl<T> Drop for Scratch<T> {
    /// Keeps the memory for a later call, in place of the oldest if need be.
    fn drop(&mut self) {
        let Some(buffer) = self.buffer.take().filter(|own| size(own) <= MOST_SPARE_BYTES) else {
            return;
        };
        let mut spare = lock(&SPARE);
        spare.push(buffer);
        let mut total: usize = spare.iter().map(size).sum();
        while total > MOST_SPARE_BYTES || spare.len() > MOST_SPARE {
            total -= size(&spare.remove(0));
        }
    }
}

#[test]
#[cfg_attr(miri, ignore)]
fn the_memory_that_is_kept_stays_within_its_bounds() {
    let kept = || lock(&SPARE).iter().fold((0, 0), |(n, bytes), own| (n + 1, bytes + size(own)));
    let scratch = |bytes| Scratch::<u8>::new(bytes).unwrap();
    drop([50 << 20, 50 << 20, 50 << 20, 200 << 20].map(scratch));
    assert!((50 << 20..=MOST_SPARE_BYTES).contains(&kept().1));
    drop([1; 2 * MOST_SPARE].map(scratch));
    assert!(kept().0 <= MOST_SPARE);
}
