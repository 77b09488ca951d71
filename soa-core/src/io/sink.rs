//! Rows on their way into the tables.

use std::ops::Range;
use std::path::Path;

use super::limits::MaxDecoded;
use super::problem::Problem;
use super::select::{Binding, Wanted};
use super::{Destination, MemoryLimit, ReadOptions, Selection, SkipLog, Skipped};
use crate::Error;
use crate::table::RawTable;

/// The rows that a format with columns converts at a time, whose bits then stay in the caches.
pub(super) const BATCH_ROWS: usize = 1 << 14;

/// Appends rows to the destinations, and takes them back when dropped without a [`commit`](Self::commit).
pub(super) struct Sink<'s, 'a> {
    destinations: &'s mut [Destination<'a>],
    pending: usize,
    /// Each destination's length without the pending rows.
    kept: Vec<usize>,
    pub max_decoded: MaxDecoded,
    memory_limit: Option<MemoryLimit>,
    skip_log: Option<SkipLog>,
    selection: Selection,
    /// What the reader has said that the rows [depend on](Self::depend_on).
    pub sources: Vec<Range<u64>>,
    /// Present if the rows are the items of lists, which are to be kept apart.
    pub lists: Option<Collection<'a>>,
    /// Present if the rows are not to pile up.
    pub drain: Option<Drain<'s, 'a>>,
}

/// Takes all rows out of the destinations.
pub(crate) type Drain<'s, 'a> = &'s mut dyn FnMut(&mut [Destination<'a>]) -> Result<(), Error>;

/// The list columns whose names start alike, such as `Muon_pt` and `Muon_eta`.
pub(super) struct Collection<'a> {
    pub name: &'a str,
    /// Of each list so far.
    pub lengths: Vec<usize>,
}

impl<'s, 'a> Sink<'s, 'a> {
    pub(super) fn new(destinations: &'s mut [Destination<'a>], options: &ReadOptions) -> Self {
        let kept = destinations.iter().map(|destination| destination.table.len()).collect();
        Self {
            destinations,
            pending: 0,
            kept,
            max_decoded: MaxDecoded(options.max_decoded),
            memory_limit: options.memory_limit.clone(),
            skip_log: options.skip_log.clone(),
            selection: options.selection.clone(),
            sources: Vec::new(),
            lists: None,
            drain: None,
        }
    }

    pub(super) fn wanted(&self) -> Wanted<'_> {
        Wanted::new(self.destinations)
    }

    pub(super) fn destinations(&self) -> &[Destination<'a>] {
        self.destinations
    }

    /// The items that the lists of `binding` have had, in this file and those before it.
    pub(super) fn items_read(&mut self, binding: &Binding) -> &mut usize {
        &mut self.destinations[binding.destination].items_read[binding.index]
    }

    /// Whether the table of `binding` has rows from an earlier read.
    pub(super) fn had_rows(&self, binding: &Binding) -> bool {
        self.destinations[binding.destination].had_rows
    }

    /// The runs that are wanted among the tables' next `rows` rows, counted from the first of those.
    ///
    /// A reader may [`pass`](Self::pass) over any of the others, or append them like the rest.
    pub(super) fn wanted_rows(&self, rows: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let seen = self.destinations.first().map_or(0, |first| first.rows_seen);
        let runs = self.selection.runs(seen..seen.saturating_add(rows as u64));
        runs.map(move |run| (run.start - seen) as usize..(run.end - seen) as usize)
    }

    pub(super) fn wants_all_rows(&self) -> bool {
        self.selection == Selection::default()
    }

    /// Goes on as if the tables had been given `rows` rows. A reader appends or passes every row of
    /// its file, in order, even when none is wanted any more: that is how rows are counted.
    pub(super) fn pass(&mut self, rows: usize) {
        for destination in &mut *self.destinations {
            destination.rows_seen = destination.rows_seen.saturating_add(rows as u64);
        }
    }

    /// Notes `bytes` of the file that the needed columns are decoded from, in wanted rows or not.
    /// A reader notes all of them, with what describes them, or none, which stands for the whole file.
    pub(super) fn depend_on(&mut self, bytes: Range<u64>) {
        self.sources.push(bytes);
    }

    /// Counts the lines of `path` that gave no row, if anybody has asked.
    pub(super) fn note(&self, path: &Path, skipped: Skipped) {
        self.skip_log.iter().for_each(|log| log.note(path, skipped));
    }

    /// Refuses a file that has at least this many more rows, if they do not fit.
    pub(super) fn admit(&self, rows: usize) -> Result<(), Problem> {
        let Some(limit) = self.memory_limit.as_ref().filter(|_| self.drain.is_none()) else {
            return Ok(());
        };
        self.destinations.iter().try_for_each(|destination| {
            let (rows, most) =
                (destination.table.len().saturating_add(rows), limit.rows_for(destination));
            if rows <= most {
                return Ok(());
            }
            Err(Problem::TooLarge(format!(
                "gives `{}` at least {rows} rows, and there is room for {most}",
                destination.name
            )))
        })
    }

    /// Refuses a batch that takes this much to decode, if that does not fit.
    pub(super) fn admit_batch(&self, bytes: u64) -> Result<(), Problem> {
        match &self.memory_limit {
            Some(limit) if bytes > limit.bytes => Err(Problem::TooLarge(format!(
                "has {bytes} bytes that are decoded in one piece, and there is room for {}; \
                 save it with smaller batches or shorter lists",
                limit.bytes
            ))),
            _ => Ok(()),
        }
    }

    /// The most bytes that one piece of a file of `stored` bytes may decode to.
    #[cfg(feature = "root")]
    pub(super) fn most_decoded(&self, stored: u64) -> u64 {
        let memory = self.memory_limit.as_ref().map_or(u64::MAX, |limit| limit.bytes);
        self.max_decoded.most(stored).min(memory)
    }

    /// Makes room for about this many more rows, which spares the copies of growing.
    pub(super) fn expect(&mut self, rows: usize) {
        for destination in self.destinations.iter_mut().filter(|_| self.drain.is_none()) {
            // A guess may be far too high. If memory is really short, `append` will say so.
            let most =
                self.memory_limit.as_ref().map_or(usize::MAX, |limit| limit.rows_for(destination));
            let _ = destination.table.reserve(rows.min(most));
        }
    }

    /// Adds the rows of `parts`, in order and on all threads.
    ///
    /// A part is a count of rows and, row after row, a valid value for each binding.
    pub(super) fn append(
        &mut self,
        bindings: &[Binding],
        parts: &[(usize, &[u64])],
    ) -> Result<(), Problem> {
        assert!(parts.iter().all(|&(rows, bits)| bits.len() == rows * bindings.len()));
        let counts = Vec::from_iter(parts.iter().map(|&(rows, _)| rows));
        self.append_to_each(bindings, counts.iter().sum(), |table, places| {
            let leaves = table.schema().leaves();
            let defaults = Vec::from_iter(leaves.iter().map(|leaf| [leaf.initial()]));
            table.append_bits(&counts, |part, leaf| {
                let (bits, step) = places[leaf].map_or((&defaults[leaf][..], 0), |place| {
                    (parts[part].1.get(place..).unwrap_or_default(), bindings.len())
                });
                move |row: usize| bits[row * step]
            })
        })
    }

    /// Adds `rows` rows. Each of `columns` has the valid values for one of `bindings`, side by side
    /// in the width of its leaf.
    pub(super) fn append_columns(
        &mut self,
        bindings: &[Binding],
        rows: usize,
        columns: &[impl std::ops::Deref<Target = [u8]>],
    ) -> Result<(), Problem> {
        self.append_to_each(bindings, rows, |table, places| {
            let columns = places.iter().map(|place| place.map(|place| &*columns[place]));
            table.append_packed(rows, &Vec::from_iter(columns))
        })
    }

    /// `append` adds `rows` rows to a table, given the place among `bindings` of each leaf.
    fn append_to_each(
        &mut self,
        bindings: &[Binding],
        rows: usize,
        append: impl Fn(&mut RawTable, &[Option<usize>]) -> Result<(), Error>,
    ) -> Result<(), Problem> {
        self.admit(rows)?;
        for (destination, Destination { table, .. }) in self.destinations.iter_mut().enumerate() {
            let mut places = vec![None; table.schema().leaves().len()];
            for (place, binding) in
                bindings.iter().enumerate().filter(|(_, b)| b.destination == destination)
            {
                places[binding.index] = Some(place);
            }
            append(table, &places).map_err(Problem::Other)?;
        }
        self.pending += rows;
        self.pass(rows);
        self.drain.as_mut().map_or(Ok(()), |drain| drain(self.destinations).map_err(Problem::Other))
    }

    /// Refuses to take lists from `what`, which has none.
    pub(super) fn refuse_lists(&self, what: &str) -> Result<(), Problem> {
        let reason = || {
            Problem::new(format!("is {what}, and lists are read only from Parquet, Arrow and ROOT"))
        };
        self.lists.as_ref().map_or(Ok(()), |_| Err(reason()))
    }

    /// Keeps the rows, and counts them.
    pub(super) fn commit(mut self) -> usize {
        self.kept.clear();
        self.pending
    }
}

impl Drop for Sink<'_, '_> {
    fn drop(&mut self) {
        for (destination, &len) in self.destinations.iter_mut().zip(&self.kept) {
            destination.table.truncate(len);
        }
    }
}
