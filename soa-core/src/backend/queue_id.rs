//! The identity of a queue.

use std::sync::atomic::{AtomicU64, Ordering};

/// Tells a queue from all others of the process.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct QueueId(u64);

impl QueueId {
    pub(crate) fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
