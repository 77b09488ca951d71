//! One thing that went wrong, and who has been told of it.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::ThreadId;

use crate::lock::lock;
use crate::{Error, Fault, Overflow};

/// The most incidents of each kind that a table or a thread keeps. It bounds the memory of a
/// program that faults for ever.
const MOST_KEPT: usize = 64;

pub(super) struct Incident {
    /// Counts up in the order of the launches.
    number: u64,
    pub launcher: ThreadId,
    step: Option<&'static str>,
    kernel: &'static str,
    cause: Cause,
    told: Mutex<Vec<(ThreadId, Moment)>>,
    /// How many [`Debts`] have it, on all queues.
    debts: AtomicUsize,
}

/// Orders what a thread has started and what it has been told, on all queues.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Moment(u64);

impl Moment {
    pub(super) fn now() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

pub(super) enum Cause {
    Fault { row: usize, fault: Fault },
    Unsupported { reason: String },
    Full(FullList),
}

pub(super) struct FullList {
    /// That of the list's [`History`](super::History).
    pub id: u64,
    pub name: &'static str,
    pub row: usize,
    pub capacity: usize,
    /// Later launches raise it, until someone is told.
    pub needed: AtomicU64,
}

impl Incident {
    pub(super) fn new(
        number: u64,
        launcher: ThreadId,
        step: Option<&'static str>,
        kernel: &'static str,
        cause: Cause,
    ) -> Self {
        Self { number, launcher, step, kernel, cause, told: Mutex::default(), debts: 0.into() }
    }

    pub(super) fn full_list(&self) -> Option<&FullList> {
        match &self.cause {
            Cause::Full(list) => Some(list),
            _ => None,
        }
    }

    /// Whether what the launch wrote is unspecified. A full list leaves it right.
    pub(super) fn spoils(&self) -> bool {
        self.full_list().is_none()
    }

    pub(super) fn is_told_to(&self, thread: ThreadId) -> bool {
        self.was_told_to(thread, Moment(u64::MAX))
    }

    pub(super) fn was_told_to(&self, thread: ThreadId, before: Moment) -> bool {
        lock(&self.told).iter().any(|&(told, when)| told == thread && when < before)
    }

    /// Whether it is known to nobody, though no table has it any more.
    pub(super) fn is_orphan(self: &Arc<Self>) -> bool {
        self.is_untold() && Arc::strong_count(self) == self.debts.load(Ordering::Relaxed)
    }

    pub(super) fn is_untold(&self) -> bool {
        lock(&self.told).is_empty()
    }

    pub(super) fn tell(&self, thread: ThreadId) {
        lock(&self.told).push((thread, Moment::now()));
    }
}

/// What one queue owes to one thread.
#[derive(Default)]
pub(super) struct Debts(Incidents);

impl Debts {
    pub(super) fn all(&self) -> &Incidents {
        &self.0
    }

    pub(super) fn change(&mut self, change: impl FnOnce(&mut Incidents)) {
        self.0.0.iter().for_each(|one| _ = one.debts.fetch_sub(1, Ordering::Relaxed));
        change(&mut self.0);
        self.0.0.iter().for_each(|one| _ = one.debts.fetch_add(1, Ordering::Relaxed));
    }
}

impl Drop for Debts {
    fn drop(&mut self) {
        self.change(|owed| owed.0.clear());
    }
}

/// Distinct incidents, the earliest first.
#[derive(Clone, Default)]
pub(super) struct Incidents(pub Vec<Arc<Incident>>);

impl Incidents {
    pub(super) fn contains(&self, incident: &Arc<Incident>) -> bool {
        self.0.iter().any(|known| Arc::ptr_eq(known, incident))
    }

    /// With too many of its kind, it takes the place of one that is known to someone, or else of the latest.
    pub(super) fn add(&mut self, incident: &Arc<Incident>) {
        if self.contains(incident) {
            return;
        }
        let alike = (0..self.0.len()).filter(|&nth| self.0[nth].spoils() == incident.spoils());
        if let Some(latest) = alike.clone().nth(MOST_KEPT - 1) {
            let known = alike.clone().find(|&nth| !self.0[nth].is_untold());
            self.0.remove(known.unwrap_or(latest));
        }
        let place = self.0.partition_point(|known| known.number < incident.number);
        self.0.insert(place, Arc::clone(incident));
    }

    pub(super) fn filter(&self, test: impl Fn(&Arc<Incident>) -> bool) -> Self {
        Self(self.0.iter().filter(|incident| test(incident)).cloned().collect())
    }

    /// The error for the earliest, which `thread` is told of. If that is a full list, the error names
    /// all full lists.
    pub(super) fn tell_first(&self, thread: ThreadId) -> Option<Error> {
        let first = self.0.first()?;
        let (row, fault, overflows) = match &first.cause {
            Cause::Full(list) => (list.row, Fault::ListFull, self.tell_overflows(thread)),
            &Cause::Fault { row, fault } => {
                first.tell(thread);
                (row, fault, Vec::new())
            }
            Cause::Unsupported { reason } => {
                first.tell(thread);
                return Some(Error::Unsupported { reason: reason.clone() });
            }
        };
        Some(Error::Fault { step: first.step, kernel: first.kernel, row, fault, overflows })
    }

    fn tell_overflows(&self, thread: ThreadId) -> Vec<Overflow> {
        let mut lists = Vec::<Overflow>::new();
        for incident in &self.0 {
            let Some(&FullList { id, name, capacity, ref needed, .. }) = incident.full_list()
            else {
                continue;
            };
            incident.tell(thread);
            let needed = needed.load(Ordering::Relaxed);
            let Incident { step, kernel, .. } = **incident;
            match lists.iter_mut().find(|known| known.id == id) {
                Some(known) => known.needed = known.needed.max(needed),
                None => lists.push(Overflow { step, kernel, list: name, needed, capacity, id }),
            }
        }
        lists
    }
}
