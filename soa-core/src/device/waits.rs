//! Keeps one thread's wait from hiding a fault from another.
//!
//! A driver reports a fault once, to whoever waits next. So the waits are numbered, their faults are
//! remembered, and each table knows which waits can have ended the launches that wrote it.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::{self, ThreadId};

use super::lock;
use crate::{Error, Fault};

/// Bounds the memory of a program that faults for ever.
const REMEMBERED: usize = 4096;

/// The waits of one device.
#[derive(Default)]
pub(super) struct Waits {
    /// How many have ended.
    ended: AtomicU64,
    /// Locked for the whole of a wait.
    faults: Mutex<VecDeque<Reported>>,
}

struct Reported {
    wait: u64,
    to: ThreadId,
    kernel: &'static str,
    row: usize,
    fault: Fault,
}

/// The first and the last wait that can report a fault in a table's rows.
#[derive(Default)]
pub(super) struct Pending(Mutex<Option<(u64, u64)>>);

impl Waits {
    /// The number of the wait that is under way, or else of the next.
    pub(super) fn next(&self) -> u64 {
        self.ended.load(Ordering::SeqCst)
    }

    /// Waits with `sync`. Without a fault of its own, it gives one that another thread was told of,
    /// if that may concern `table`.
    pub(super) fn wait(
        &self,
        sync: impl FnOnce() -> Result<(), Error>,
        table: Option<&Pending>,
    ) -> Result<(), Error> {
        let (mut faults, this) = (lock(&self.faults), thread::current().id());
        match sync() {
            Ok(()) => _ = self.ended.fetch_add(1, Ordering::SeqCst),
            Err(Error::Fault { kernel, row, fault }) => {
                if faults.len() == REMEMBERED {
                    faults.pop_front();
                }
                let wait = self.ended.fetch_add(1, Ordering::SeqCst);
                faults.push_back(Reported { wait, to: this, kernel, row, fault });
                table.map(Pending::take);
                return Err(Error::Fault { kernel, row, fault });
            }
            // The driver still has its faults, for a later wait.
            failure => return failure,
        }
        let Some((first, last)) = table.and_then(Pending::take) else { return Ok(()) };
        let missed = faults.iter().find(|f| (first..=last).contains(&f.wait) && f.to != this);
        missed.map_or(Ok(()), |&Reported { kernel, row, fault, .. }| {
            Err(Error::Fault { kernel, row, fault })
        })
    }

    /// Notes a launch that was handed over when [`next`](Self::next) was `first`. What it has
    /// `written` is also as doubtful as what it has `used`.
    pub(super) fn launched<'a>(
        &self,
        first: u64,
        used: impl Iterator<Item = &'a Pending>,
        written: impl Iterator<Item = &'a Pending>,
    ) {
        // A wait that is under way may have begun before the launch.
        let last = self.next() + u64::from(self.faults.try_lock().is_err());
        let last = last.max(self.next());
        let has_fault = |&(first, last): &(u64, u64)| {
            last >= self.next()
                || self.faults.try_lock().map_or(true, |faults| {
                    faults.iter().rev().take_while(|f| f.wait >= first).any(|f| f.wait <= last)
                })
        };
        let earlier = used.filter_map(|table| *lock(&table.0)).filter(has_fault);
        let first = earlier.fold(first, |first, (earlier, _)| first.min(earlier));
        written.for_each(|table| *lock(&table.0) = Some((first, last)));
    }
}

impl Pending {
    pub(super) fn take(&self) -> Option<(u64, u64)> {
        lock(&self.0).take()
    }

    pub(super) fn copy(&self) -> Self {
        Self(Mutex::new(*lock(&self.0)))
    }
}
