//! The other queues that have read a table since it was last written.
//!
//! Queues have no order among them, so the host makes one: it waits for a table's own queue before
//! a guest's first read, and for the guests before the memory is written or freed.

use std::sync::{Arc, Mutex, OnceLock};

use super::queue_id::QueueId;
use crate::Error;
use crate::lock::lock;

/// Waits for a queue.
pub(crate) type Wait = Box<dyn Fn() -> Result<(), Error> + Send>;

/// A table that never had a guest or a view takes no lock.
#[derive(Default)]
pub(crate) struct Guests(OnceLock<Arc<List>>);

#[derive(Default)]
struct List(Mutex<Vec<(QueueId, Wait)>>);

impl Guests {
    /// For a view of the same memory.
    pub(crate) fn share(&self) -> Self {
        Self(Arc::clone(self.0.get_or_init(Arc::default)).into())
    }

    /// Calls `arrive` unless `queue` is a guest already.
    pub(crate) fn admit(
        &self,
        queue: QueueId,
        arrive: impl FnOnce() -> Result<Wait, Error>,
    ) -> Result<(), Error> {
        let mut guests = lock(&self.0.get_or_init(Arc::default).0);
        if !guests.iter().any(|(known, _)| *known == queue) {
            guests.push((queue, arrive()?));
        }
        Ok(())
    }

    /// Waits for them all. They stay guests.
    pub(crate) fn wait(&self) -> Result<(), Error> {
        self.0.get().map_or(Ok(()), |list| lock(&list.0).iter().try_for_each(|(_, wait)| wait()))
    }

    /// To be called before the memory is written.
    #[inline]
    pub(crate) fn dismiss(&self) -> Result<(), Error> {
        self.0.get().map_or(Ok(()), |list| list.dismiss())
    }
}

impl List {
    fn dismiss(&self) -> Result<(), Error> {
        let mut guests = lock(&self.0);
        guests.iter().try_for_each(|(_, wait)| wait())?;
        guests.clear();
        Ok(())
    }
}

impl Drop for List {
    fn drop(&mut self) {
        // A wait that fails has ended the work too, and the guest's next call says so.
        lock(&self.0).iter().for_each(|(_, wait)| drop(wait()));
    }
}
