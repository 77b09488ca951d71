//! What the rows of one task scatter or append.
//!
//! The inner loop writes whole registers to columns. Those are the list's own where that is safe.
//! Otherwise they are the log's, from where the records go on after each block of rows if the task
//! is the first, and else once all rows have run.

mod columns;
mod memory;

use std::ops::Range;

pub(crate) use columns::PARTIAL_ROWS;
use memory::LogMemory;

use crate::layout::Strides;
use crate::record::Schema;
use crate::scalar::isa::MOST_LANES;
use crate::table::{CopyPlan, Span};

/// The columns that the inner loop writes to, which it keeps in registers.
#[derive(Clone, Copy)]
pub(super) struct Window {
    /// A leaf of an entry is at `memory + base + entry * size`.
    pub memory: *mut u8,
    pub strides: *const Strides,
    /// `memory` plus the base of leaf 0.
    pub first_column: *mut u8,
    /// The column for each entry's row, or null if that is not needed, and the one for its index.
    pub rows: *mut u32,
    pub indices: *mut u32,
    /// The next entry.
    pub len: usize,
    /// While `len` is less, there is room for any register.
    pub limit: usize,
    /// The same, but 0 if there are `rows`, so that the usual register takes one test.
    pub plain_limit: usize,
}

impl Window {
    pub(super) const CLOSED: Self = Self {
        memory: std::ptr::null_mut(),
        strides: std::ptr::null(),
        first_column: std::ptr::null_mut(),
        rows: std::ptr::null_mut(),
        indices: std::ptr::null_mut(),
        len: 0,
        limit: 0,
        plain_limit: 0,
    };

    /// At the start of `room`, which has whole columns.
    fn on(room: Span<'_>) -> Self {
        let strides = room.mapping.strides();
        let limit = (room.first + room.len + 1).saturating_sub(MOST_LANES);
        Self {
            memory: room.memory,
            strides: strides.as_ptr(),
            first_column: room.memory.wrapping_add(strides.first().map_or(0, |leaf| leaf.base)),
            len: room.first,
            limit,
            plain_limit: limit,
            ..Self::CLOSED
        }
    }
}

/// What a log is for.
#[derive(Clone, Copy)]
pub(super) struct Purpose {
    pub scatters: bool,
    /// Whether a row may make several entries. The rows of a register then take turns.
    pub may_mix: bool,
    /// Whether each row's entries are counted.
    pub counts_rows: bool,
    /// If not all entries may be of use, how many are. The others may be dropped.
    pub wanted: Option<usize>,
    /// Whether records may go to the target while rows are still running.
    pub writes_early: bool,
}

/// Entries in the order of their rows, but for those of the block in hand.
pub(super) struct Log {
    pub window: Window,
    schema: &'static Schema,
    purpose: Purpose,
    /// While the window is on the target, the entry at which it started.
    in_target: Option<usize>,
    /// The records that are in the target. Those in `memory` come after them.
    written: usize,
    memory: Option<Box<LogMemory>>,
    backup: Option<Box<LogMemory>>,
    plan: Option<Box<CopyPlan>>,
    /// The entries in `memory` of the blocks that have ended.
    settled: usize,
    dropped: u64,
    first_row: usize,
    counts: Vec<u32>,
}

// SAFETY: the window points to the log's own memory, or to a table that only its task writes to.
unsafe impl Send for Log {}
// SAFETY: nothing is written through a shared log.
unsafe impl Sync for Log {}

impl Log {
    /// For these `rows` of a launch. `target` is the room in the list, or the table that is scattered to.
    #[inline]
    pub(super) fn new(purpose: Purpose, target: Span<'_>, rows: Range<usize>) -> Box<Self> {
        let needs_more = purpose.scatters || purpose.may_mix || purpose.counts_rows;
        let is_direct = purpose.writes_early && !needs_more && columns::has_whole_columns(target);
        let window = if is_direct { Window::on(target) } else { Window::CLOSED };
        // Allocated first, the log is built in place. Copying it would take a tenth of a small launch.
        let place = Box::new_uninit();
        let counts = if purpose.counts_rows { vec![0; rows.len()] } else { Vec::new() };
        let log = Self {
            window,
            schema: target.mapping.schema(),
            purpose,
            in_target: is_direct.then_some(target.first),
            written: 0,
            memory: None,
            backup: None,
            plan: None,
            settled: 0,
            dropped: 0,
            first_row: rows.start,
            counts,
        };
        Box::write(place, log)
    }

    /// Whether a block must end after [`PARTIAL_ROWS`], or gains by it.
    pub(super) fn has_short_blocks(&self) -> bool {
        self.purpose.may_mix || self.purpose.writes_early && self.in_target.is_none()
    }

    /// The records that are in the target already.
    pub(super) fn written(&self) -> usize {
        self.in_target.map_or(self.written, |first| self.window.len - first)
    }

    /// The records that the log itself holds.
    pub(super) fn len(&self) -> usize {
        if self.in_target.is_some() { 0 } else { self.window.len }
    }

    /// The entries that have been made, wherever they are.
    pub(super) fn added(&self) -> u64 {
        (self.written() + self.len()) as u64 + self.dropped
    }

    /// The row that made each record that the log holds, unless all were wanted.
    pub(super) fn rows(&self) -> &[u32] {
        self.memory.as_ref().map_or(&[], |memory| memory.first_heads(self.len())[0])
    }

    /// How many entries each row has made, if they were counted.
    pub(super) fn counts(&self) -> &[u32] {
        &self.counts
    }

    /// Moves the window to where it has room, now that it has got to `len`.
    #[cold]
    #[inline(never)]
    pub(super) fn rare_room(&mut self, mut len: usize) {
        if let Some(first) = self.in_target.take() {
            (self.written, len) = (len - first, 0);
        }
        self.window.len = len;
        // However much the rows append, the memory stays in proportion to what is wanted.
        let wanted = self.purpose.wanted.map_or(usize::MAX, |wanted| wanted - self.written);
        if len / 2 > wanted.max(PARTIAL_ROWS) {
            self.sort_block();
            self.count(self.settled.max(wanted)..len);
            self.dropped += (len - wanted) as u64;
            (self.window.len, self.settled) = (wanted, self.settled.min(wanted));
            return;
        }
        let Purpose { scatters, may_mix, counts_rows, wanted, .. } = self.purpose;
        let notes_rows = may_mix || counts_rows || wanted.is_some();
        let larger = LogMemory::take(self.schema, (2 * len).max(PARTIAL_ROWS + MOST_LANES));
        let (room, [rows, indices]) = (larger.records(larger.capacity()), larger.heads());
        if let Some(memory) = &self.memory {
            let [old_rows, old_indices] = memory.first_heads(len);
            // SAFETY: two logs' memories for one record, of which the new one has more room.
            unsafe {
                columns::copy(memory.records(len), room, &mut None);
                rows.copy_from_nonoverlapping(old_rows.as_ptr(), if notes_rows { len } else { 0 });
                indices
                    .copy_from_nonoverlapping(old_indices.as_ptr(), if scatters { len } else { 0 });
            }
        }
        self.window = Window { indices, len, ..Window::on(room) };
        if notes_rows {
            (self.window.rows, self.window.plain_limit) = (rows, 0);
        }
        (self.memory, self.plan) = (Some(larger), None);
    }

    /// Ends a block of rows.
    ///
    /// # Safety
    ///
    /// `target` is the one that the log was made for. If it writes early, nothing else is using that.
    pub(super) unsafe fn end_block(&mut self, target: Span<'_>) {
        let len = self.len();
        if len == self.settled {
            return;
        }
        self.count(self.settled..len);
        let Purpose { scatters, writes_early, may_mix, .. } = self.purpose;
        if !writes_early || !scatters && len > target.len - self.written {
            self.sort_block();
            self.settled = len;
            return;
        }
        if scatters {
            self.sort_block();
            // SAFETY: the caller's promise.
            unsafe { self.scatter_to(target) };
        } else if let Some(memory) = &mut self.memory {
            // All earlier blocks have fitted too, so the entries are those of this one.
            let room = target.part(self.written, len);
            // SAFETY: the caller's promise; each entry has a place in the room.
            unsafe {
                if may_mix && columns::find_places(memory, 0..len) {
                    columns::scatter(memory.records(len), &memory.places, room);
                } else {
                    columns::copy(memory.records(len), room, &mut self.plan);
                }
            }
            self.written += len;
        }
        self.window.len = 0;
    }

    fn sort_block(&mut self) {
        let Purpose { may_mix, wanted, scatters, .. } = self.purpose;
        if may_mix
            && let Some(memory) = &mut self.memory
            && columns::find_places(memory, self.settled..self.window.len)
        {
            columns::sort(memory, self.settled, [wanted.is_some(), scatters]);
        }
    }

    /// Copies the table that is to be scattered to early, for [`undo`](Self::undo).
    ///
    /// # Safety
    ///
    /// Nothing is writing to it.
    pub(super) unsafe fn back_up(&mut self, target: Span<'_>) {
        let backup = self.backup.insert(LogMemory::take(self.schema, target.len));
        // SAFETY: the caller's promise, and there is room.
        unsafe { columns::copy(target, backup.records(target.len), &mut None) };
    }

    /// Takes back what has been scattered early.
    ///
    /// # Safety
    ///
    /// As for [`end_block`](Self::end_block).
    pub(super) unsafe fn undo(&self, target: Span<'_>) {
        if let Some(backup) = &self.backup {
            // SAFETY: the caller's promise.
            unsafe { columns::copy(backup.records(target.len), target, &mut None) };
        }
    }

    fn count(&mut self, entries: Range<usize>) {
        if let Some(memory) = self.memory.as_ref().filter(|_| self.purpose.counts_rows) {
            for &row in &memory.first_heads(entries.end)[0][entries.start..] {
                let count = &mut self.counts[row as usize - self.first_row];
                *count = count.saturating_add(1);
            }
        }
    }

    /// Writes the first records that the log holds to the rows of `table`.
    ///
    /// # Safety
    ///
    /// The records are whole and of `table`'s type. There is one for each row, which nothing else is using.
    pub(super) unsafe fn append_to(&self, table: Span<'_>) {
        if let Some(memory) = &self.memory {
            // SAFETY: the caller's promise.
            unsafe { columns::copy(memory.records(table.len), table, &mut None) };
        }
    }

    /// Writes each record that the log holds to its index in `table`.
    ///
    /// # Safety
    ///
    /// The records are whole and of `table`'s type. It has those rows, which nothing else is using.
    pub(super) unsafe fn scatter_to(&self, table: Span<'_>) {
        if let Some(memory) = &self.memory {
            let [_, indices] = memory.first_heads(self.len());
            // SAFETY: the caller's promise.
            unsafe { columns::scatter(memory.records(self.len()), indices, table) };
        }
    }
}

impl Drop for Log {
    #[inline]
    fn drop(&mut self) {
        self.memory.take().into_iter().chain(self.backup.take()).for_each(LogMemory::keep);
    }
}
