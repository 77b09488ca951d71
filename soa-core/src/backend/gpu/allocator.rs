//! A GPU's memory within its budget. Memory that has been dropped is free only after a wait.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Dispatcher;
use super::queue::Queue;
use crate::Error;
use crate::backend::{Budget, Memory, Reservation};

pub(super) struct Allocator {
    pub budget: Budget,
    /// What had been given back to the budget before the last wait. Later work may still use the rest.
    released: AtomicU64,
}

impl Allocator {
    pub(super) fn new(budget: Budget) -> Self {
        Self { budget, released: 0.into() }
    }

    /// `count` buffers of `bytes` each. If they cannot be had, the budget's spare memory is freed.
    /// So is what `make_room` can, which says whether there was any.
    pub(super) fn segments(
        &self,
        gpu: &Queue<impl Dispatcher>,
        count: usize,
        bytes: usize,
        content: &str,
        make_room: impl FnOnce() -> bool,
    ) -> Result<(Vec<Memory>, Reservation), Error> {
        let allocate = || {
            let total = (bytes as u64).saturating_mul(count as u64);
            let reservation = self.budget.reserve(total, content, gpu.info())?;
            let account = self.budget.account();
            let lingering = account.returned.wrapping_sub(self.released.load(Ordering::Relaxed));
            if lingering > account.limit.saturating_sub(account.used) {
                self.waiting(|| gpu.wait())?;
            }
            let buffer = |_| Ok(Arc::new(gpu.backend.allocate(bytes, content)?) as Memory);
            Ok(((0..count).map(buffer).collect::<Result<_, Error>>()?, reservation))
        };
        match allocate() {
            Err(Error::OutOfMemory { .. })
                if make_room() | self.budget.make_room() | self.has_lingering() =>
            {
                self.waiting(|| gpu.wait())?;
                allocate()
            }
            result => result,
        }
    }

    fn has_lingering(&self) -> bool {
        self.budget.account().returned != self.released.load(Ordering::Relaxed)
    }

    /// `wait` waits for the release of all memory that has been dropped.
    pub(super) fn waiting(&self, wait: impl FnOnce() -> Result<(), Error>) -> Result<(), Error> {
        let returned = self.budget.account().returned;
        wait().inspect(|()| _ = self.released.fetch_max(returned, Ordering::Relaxed))
    }
}
