//! What a table has to do with a batch that a stream runs in parts.

use std::sync::{Arc, Mutex, OnceLock, Weak};

use super::float_sum::FloatSum;
use crate::kernel::Combination;
use crate::lock::lock;

#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    /// The first row of the current part.
    pub part: usize,
    /// Whether the host has read a marked table, list or total since that part began.
    pub has_read: bool,
}

/// What a table has to do with a split batch. One that never had anything to do with any takes no lock.
#[derive(Default)]
pub(in crate::device) struct Marking(OnceLock<Box<Mutex<Option<Mark>>>>);

#[derive(Clone)]
struct Mark {
    batch: Weak<Mutex<Progress>>,
    holds: Holds,
}

#[derive(Clone)]
pub(super) enum Holds {
    /// A row for each row of the current part.
    Part,
    /// What parts have appended, the latest of which starts at this row.
    Appended(usize),
    /// Likewise, what they have scattered.
    Scattered(usize),
    /// What parts have accumulated by index.
    Combined(Combination),
    Total,
    FloatSum(FloatSum),
}

impl Marking {
    pub(super) fn get(&self) -> Option<(Arc<Mutex<Progress>>, Holds)> {
        let Mark { batch, holds } = lock(self.0.get()?).clone()?;
        Some((batch.upgrade()?, holds))
    }

    pub(super) fn set(&self, batch: &Arc<Mutex<Progress>>, holds: Holds) {
        *lock(self.0.get_or_init(Box::default)) =
            Some(Mark { batch: Arc::downgrade(batch), holds });
    }

    /// Whether the table has to do with a batch whose parts are being computed.
    pub(in crate::device) fn is_of_split_batch(&self) -> bool {
        self.get().is_some()
    }

    /// Whether it has a row for each row of such a part.
    pub(in crate::device) fn is_part(&self) -> bool {
        matches!(self.get(), Some((_, Holds::Part)))
    }

    /// For a copy of the table.
    pub(in crate::device) fn copy(&self) -> Self {
        let copy = Self::default();
        self.get().into_iter().for_each(|(batch, holds)| copy.set(&batch, holds));
        copy
    }

    /// Notes that the host has read this table, or its count.
    pub(in crate::device) fn note_read(&self) {
        self.get().into_iter().for_each(|(batch, _)| lock(&batch).has_read = true);
    }
}
