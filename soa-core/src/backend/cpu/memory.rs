//! The memory of a table on the CPU as a device.
//!
//! A pipeline uses it again for each event. Clearing it all would take a tenth of a light event, so only
//! the rows in use are cleared, and only if a kernel is not about to replace them.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::backend::pool::takes_any_bytes;
use crate::layout::Mapping;
use crate::lock::lock;
use crate::table::Buffer;

pub(super) struct HostMemory {
    buffer: Buffer,
    /// How many rows are yet to be cleared, and their bytes.
    stale: Mutex<(usize, Vec<Range<usize>>)>,
    /// Whether there may be any. Most launches then take no lock.
    has_stale: AtomicBool,
}

impl HostMemory {
    pub(super) fn new(buffer: Buffer) -> Self {
        Self { buffer, stale: Mutex::default(), has_stale: false.into() }
    }

    /// Makes it that of a new table, whose first `rows` are zeros.
    ///
    /// # Safety
    ///
    /// It has room for the `mapping`, and no table has it.
    pub(super) unsafe fn reuse(&self, mapping: &Mapping, rows: usize) {
        let schema = mapping.schema();
        let may_be_stale = takes_any_bytes(schema);
        let is_lazy = rows > 0 && may_be_stale;
        if !may_be_stale {
            // SAFETY: the caller's promise.
            unsafe { self.buffer.start().write_bytes(0, mapping.bytes()) };
        } else if is_lazy {
            let runs = mapping.runs(mapping, 0..rows, &schema.choose_all());
            let ranges = runs.into_iter().map(|run| run.whole..run.whole + run.len);
            *lock(&self.stale) = (rows, ranges.collect());
        }
        self.has_stale.store(is_lazy, Ordering::Release);
    }

    /// Says that the first `rows` are about to be replaced, and that nothing else is using them.
    #[inline]
    pub(super) fn expect_rows(&self, rows: impl FnOnce() -> usize) {
        if self.has_stale.load(Ordering::Acquire) && lock(&self.stale).0 <= rows() {
            self.has_stale.store(false, Ordering::Release);
        }
    }

    /// The only way to the bytes.
    #[inline]
    pub(super) fn start(&self) -> *mut u8 {
        if self.has_stale.load(Ordering::Acquire) {
            self.clear();
        }
        self.buffer.start()
    }

    #[cold]
    fn clear(&self) {
        let mut stale = lock(&self.stale);
        for range in stale.1.drain(..) {
            // SAFETY: it is within the buffer. Any other user waits for the lock before its first access.
            unsafe { self.buffer.start().add(range.start).write_bytes(0, range.len()) };
        }
        self.has_stale.store(false, Ordering::Release);
    }
}
