//! The launches of one device whose outcomes are still to come, and the faults that threads are owed.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};

use super::history::State;
use super::incident::{Cause, Debts, FullList, Incident, Incidents, Moment};
use super::{Effect, History, Use};
use crate::Error;
use crate::backend::{Driver, Excess, Outcome, Report, step};
use crate::lock::lock;

/// Bounds the memory of a program that never waits. A driver's own queue is far shorter.
const MOST_UNSETTLED: usize = 1 << 16;

/// Bounds that of a program whose threads end without a wait. Their tables keep the faults.
const MOST_THREADS: usize = 1024;

#[derive(Default)]
pub(crate) struct Ledger {
    books: Mutex<Books>,
    /// The length of the queue, so that most launches need no lock. While it is 0, each table's
    /// history is up to date.
    unsettled: AtomicUsize,
}

#[derive(Default)]
struct Books {
    /// Each comes after those whose results it uses.
    queue: VecDeque<Entry>,
    /// How many have left the queue.
    settled: usize,
    /// How many incidents there have been.
    incidents: u64,
    /// What each thread's next `sync` reports. None is empty.
    owed: Vec<(ThreadId, Debts)>,
}

struct Entry {
    thread: ThreadId,
    started: Moment,
    step: Option<&'static str>,
    kernel: &'static str,
    outcome: Option<Outcome>,
    tables: Vec<Use>,
    /// Whether it lacked rows because of an overflow that its thread was yet to get. A fault then goes only
    /// to its tables, so that it cannot fail the event's next attempt. Known once it is settled.
    follows_overflow: bool,
}

impl Ledger {
    /// To be called before a launch.
    #[inline]
    pub(crate) fn make_room(&self, driver: &dyn Driver) -> Result<(), Error> {
        if self.unsettled.load(Ordering::Relaxed) < MOST_UNSETTLED {
            return Ok(());
        }
        self.settle(driver)
    }

    /// Whether work on `tables` that cannot itself go wrong may go unrecorded.
    #[inline]
    pub(crate) fn is_clear<'a>(&self, mut tables: impl Iterator<Item = &'a History>) -> bool {
        self.unsettled.load(Ordering::Acquire) == 0 && tables.all(|table| table.state().is_clear())
    }

    /// Notes work that this thread has just handed to the driver.
    pub(crate) fn record(&self, kernel: &'static str, outcome: Option<Outcome>, tables: Vec<Use>) {
        let mut books = lock(&self.books);
        let (thread, step) = (thread::current().id(), step::current());
        books.queue.push_back(Entry {
            thread,
            started: Moment::now(),
            step,
            kernel,
            outcome,
            tables,
            follows_overflow: false,
        });
        let is_known = |entry: &Entry| entry.outcome.as_ref().is_none_or(|o| o.get().is_some());
        while books.queue.front().is_some_and(is_known) {
            books.settle_next();
        }
        self.unsettled.store(books.queue.len(), Ordering::Release);
    }

    /// Waits for all launches, and reports on those of this thread.
    pub(crate) fn sync(&self, driver: &dyn Driver) -> Result<(), Error> {
        self.settle(driver)?;
        let mut books = lock(&self.books);
        if books.owed.is_empty() {
            return Ok(());
        }
        let thread = thread::current().id();
        let owed = books.owed_to(thread);
        books.report(&owed, thread)
    }

    /// Waits for all launches, and reports on those that made `table`.
    ///
    /// If they are sound, it reports a fault of this thread's that no table is left to report.
    /// `settle_guests` settles the other queues that have read it.
    pub(crate) fn sync_table(
        &self,
        driver: &dyn Driver,
        table: &History,
        settle_guests: impl FnOnce() -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.settle(driver)?;
        // Their launches must inherit what the table is about to forget.
        if !table.state().is_clear() {
            settle_guests()?;
        }
        let (mut books, mut state) = (lock(&self.books), table.state());
        if books.owed.is_empty() && state.is_clear() {
            return Ok(());
        }
        let thread = thread::current().id();
        let concerns = |incident: &Arc<Incident>| {
            incident.launcher == thread || incident.full_list().is_none_or(|l| l.id == table.list)
        };
        let mut news = state.incidents.filter(|one| concerns(one) && !one.is_told_to(thread));
        // No result of a full list may pass as complete, though another has told of the overflow.
        std::mem::take(&mut state.truncations).0.iter().for_each(|one| news.add(one));
        let error = news.tell_first(thread);
        // The error stands for the later faults in this table, though not in others that have them.
        let is_spoilt = news.0.first().is_some_and(|first| first.spoils());
        let is_covered = |one: &Arc<Incident>| is_spoilt && news.contains(one);
        books.forget(thread, |one| one.is_told_to(thread) || is_covered(one));
        // Spoilt rows stay so for other threads, whereas those of a full list are right.
        state.incidents.0.retain(|one| match one.is_told_to(thread) {
            true => one.spoils(),
            false => !is_covered(one),
        });
        drop(news);
        error.map_or_else(
            || {
                let orphans = books.orphans(thread);
                books.report(&orphans, thread)
            },
            Err,
        )
    }

    /// Reports on the launches that made `copy`, a download whose own entry is settled.
    ///
    /// An event is run again as a whole, so the error stands for all that the copy was computed
    /// from, and names each of the thread's full lists.
    pub(crate) fn report_copy(&self, copy: &History) -> Result<(), Error> {
        let (mut books, thread) = (lock(&self.books), thread::current().id());
        let State { incidents: mut news, truncations, .. } = std::mem::take(&mut *copy.state());
        truncations.0.iter().for_each(|one| news.add(one));
        if news.0.is_empty() {
            let orphans = books.orphans(thread);
            return books.report(&orphans, thread);
        }
        if !news.0[0].spoils() {
            books
                .owed_to(thread)
                .filter(|one| !one.spoils())
                .0
                .iter()
                .for_each(|one| news.add(one));
        }
        let error = news.tell_first(thread);
        books.forget(thread, |one| news.contains(one));
        error.map_or(Ok(()), Err)
    }

    /// How many entries there have been.
    pub(crate) fn recorded(&self) -> usize {
        let books = lock(&self.books);
        books.settled + books.queue.len()
    }

    pub(crate) fn has_settled(&self, entries: usize) -> bool {
        lock(&self.books).settled >= entries
    }

    /// Waits, and settles all that has been recorded by now. Other threads go on launching meanwhile.
    pub(crate) fn settle(&self, driver: &dyn Driver) -> Result<(), Error> {
        if self.unsettled.load(Ordering::Acquire) == 0 {
            return driver.sync();
        }
        let end = self.recorded();
        driver.sync()?;
        let mut books = lock(&self.books);
        while books.settled < end {
            books.settle_next();
        }
        self.unsettled.store(books.queue.len(), Ordering::Release);
        Ok(())
    }
}

impl Books {
    fn settle_next(&mut self) {
        let mut entry = self.queue.pop_front().expect("there is an entry to settle");
        self.settled += 1;
        let (mut inherited, mut truncations) = (Incidents::default(), Incidents::default());
        for table in entry.tables.iter().filter(|table| table.reads) {
            let state = table.history.state();
            state.incidents.0.iter().filter(|one| one.spoils()).for_each(|one| inherited.add(one));
            // A thread that has been told of a full list goes on with it on purpose.
            let is_own = |one: &&Arc<Incident>| {
                one.full_list().is_some_and(|list| list.id == table.history.list)
            };
            let overflows = state.incidents.0.iter().filter(is_own).chain(&state.truncations.0);
            let is_news = |one: &&Arc<Incident>| !one.was_told_to(entry.thread, entry.started);
            overflows.filter(is_news).for_each(|one| truncations.add(one));
        }
        entry.follows_overflow = (truncations.0.iter())
            .any(|one| one.is_told_to(entry.thread) || self.owed_to(entry.thread).contains(one));
        for table in entry.tables.iter().filter(|table| table.effect == Effect::Replaces) {
            *table.history.state() = Default::default();
        }
        for incident in &truncations.0 {
            entry.written().for_each(|table| table.state().truncations.add(incident));
        }
        inherited.0.iter().for_each(|incident| self.blame(&entry, incident));
        match entry.outcome.as_ref().and_then(|outcome| outcome.get()) {
            None => {}
            Some(&Report::Fault { row, fault }) => self.spoil(&entry, Cause::Fault { row, fault }),
            Some(Report::Unsupported { reason }) => {
                self.spoil(&entry, Cause::Unsupported { reason: reason.clone() });
            }
            Some(Report::Full(lists)) => {
                let mut lists = Vec::from_iter(lists);
                lists.sort_by_key(|excess| excess.row);
                lists.into_iter().for_each(|excess| self.overflow(&entry, excess));
            }
        }
    }

    /// A fault adds nothing to an earlier one that all of its tables are about to report.
    fn spoil(&mut self, entry: &Entry, cause: Cause) {
        let hides = |earlier: &Arc<Incident>| {
            earlier.spoils()
                && earlier.is_untold()
                && entry.written().all(|table| table.state().incidents.contains(earlier))
        };
        if entry.written().next().is_none() || !self.owed_to(entry.thread).0.iter().any(hides) {
            self.open(entry, cause);
        }
    }

    /// Launches that find one list full are one incident, until someone is told of it.
    fn overflow(&mut self, entry: &Entry, excess: &Excess) {
        let mut lists = entry.tables.iter().filter_map(|table| match table.effect {
            Effect::Appends { name, capacity } => Some((&table.history, name, capacity)),
            _ => None,
        });
        let (list, name, capacity) = lists.nth(excess.list).expect("only a list can be full");
        let left_out = list.state().left_out.saturating_add(excess.count);
        list.state().left_out = left_out;
        let needed = left_out.saturating_add(capacity as u64);

        for earlier in &self.owed_to(entry.thread).filter(|one| one.is_untold()).0 {
            if let Some(full) = earlier.full_list().filter(|full| full.id == list.id) {
                full.needed.fetch_max(needed, Ordering::Relaxed);
                return self.blame(entry, earlier);
            }
        }
        let (id, row, needed) = (list.id, excess.row, needed.into());
        self.open(entry, Cause::Full(FullList { id, name, row, capacity, needed }));
    }

    fn open(&mut self, entry: &Entry, cause: Cause) {
        self.incidents += 1;
        let incident = Incident::new(self.incidents, entry.thread, entry.step, entry.kernel, cause);
        self.blame(entry, &Arc::new(incident));
    }

    /// Gives `incident` to the thread of `entry`, and to the tables that it wrote.
    fn blame(&mut self, entry: &Entry, incident: &Arc<Incident>) {
        entry.written().for_each(|table| table.state().incidents.add(incident));
        if incident.is_told_to(entry.thread) || (entry.follows_overflow && incident.spoils()) {
            return;
        }
        let known = self.owed.iter().position(|(thread, _)| *thread == entry.thread);
        let nth = known.unwrap_or_else(|| {
            self.owed.push((entry.thread, Debts::default()));
            self.owed.len() - 1
        });
        self.owed[nth].1.change(|owed| owed.add(incident));
        if self.owed.len() > MOST_THREADS {
            self.owed.remove(0);
        }
    }

    fn owed_to(&self, thread: ThreadId) -> Incidents {
        let owed = self.owed.iter().find(|(known, _)| *known == thread);
        owed.map(|(_, owed)| owed.all().clone()).unwrap_or_default()
    }

    /// What is owed to `thread` and known to nobody, though all its tables are gone or overwritten.
    fn orphans(&self, thread: ThreadId) -> Incidents {
        let owed = self.owed.iter().find(|(known, _)| *known == thread);
        owed.map(|(_, owed)| owed.all().filter(Incident::is_orphan)).unwrap_or_default()
    }

    /// The earliest of `news`, which stands for them all. A full list, which a program may go on
    /// from, stands for no fault that spoils rows: that is left for the next wait.
    fn report(&mut self, news: &Incidents, thread: ThreadId) -> Result<(), Error> {
        let Some(error) = news.tell_first(thread) else { return Ok(()) };
        if news.0[0].spoils() {
            news.0[1..].iter().for_each(|incident| incident.tell(thread));
        }
        self.forget(thread, |incident| incident.is_told_to(thread));
        Err(error)
    }

    fn forget(&mut self, thread: ThreadId, test: impl Fn(&Arc<Incident>) -> bool) {
        self.owed.retain_mut(|(known, owed)| {
            if *known == thread {
                owed.change(|owed| owed.0.retain(|incident| !test(incident)));
            }
            !owed.all().0.is_empty()
        });
    }
}

impl Entry {
    fn written(&self) -> impl Iterator<Item = &History> {
        self.tables.iter().filter(|table| table.effect != Effect::None).map(|table| &table.history)
    }
}
