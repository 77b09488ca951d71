//! Puts rows whose loops are of like length into one register, which runs as long as its longest.

use super::job::Job;
use crate::compiler::ir::ASSUMED_ROUNDS;
use crate::record::read_bits;

/// The most rows that are sorted together.
pub(super) const ROWS: usize = 256;

/// The rows of a tile by the guessed length of their loop, which is in the high half of each entry.
pub(super) struct LoopOrder {
    entries: [u32; ROWS],
    len: usize,
}

impl LoopOrder {
    /// The rows as they come.
    ///
    /// # Safety
    ///
    /// The per-row tables have the `len` rows from `first` on, and nothing is writing to them.
    unsafe fn unsorted(job: &Job<'_>, first: usize, len: usize) -> Self {
        let mut rounds = [0_i64; ROWS];
        for &(at, factor) in &job.native.rounds {
            let table = job.table(at.parameter);
            let leaf = &table.mapping.schema().leaves()[at.leaf];
            for (row, rounds) in rounds[..len].iter_mut().enumerate() {
                // SAFETY: the caller's promise.
                let value = unsafe { read_bits(table.address(first + row, at.leaf), leaf) };
                *rounds = rounds.wrapping_add(factor.wrapping_mul(value as i64));
            }
        }
        let entry = |row: usize| (rounds[row].unsigned_abs().min(0xffff) as u32) << 16 | row as u32;
        Self { entries: std::array::from_fn(entry), len }
    }

    /// # Safety
    ///
    /// As for [`unsorted`](Self::unsorted).
    pub(super) unsafe fn new(job: &Job<'_>, first: usize, len: usize) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self::unsorted(job, first, len) }.sorted()
    }

    fn sorted(mut self) -> Self {
        self.entries[..self.len].sort_unstable();
        self
    }

    /// For each place, the row that goes there.
    pub(super) fn rows(&self) -> impl Iterator<Item = usize> {
        self.entries[..self.len].iter().map(|entry| *entry as usize % ROWS)
    }

    /// The rounds that registers of `lanes` rows make.
    fn rounds(&self, lanes: usize) -> usize {
        let longest = self.entries[..self.len].chunks(lanes).filter_map(|rows| rows.iter().max());
        longest.map(|entry| (entry >> 16) as usize).sum()
    }
}

/// Whether sorting these rows saves more work than it is.
///
/// # Safety
///
/// As for [`LoopOrder::new`].
pub(super) unsafe fn pays(job: &Job<'_>, lanes: usize, (first, len): (usize, usize)) -> bool {
    /// For one row, in the units of `Program::cost`.
    const COST_OF_SORTING: usize = 60;
    if job.native.rounds.is_empty() || lanes == 1 {
        return false;
    }
    // SAFETY: the caller's promise.
    let order = unsafe { LoopOrder::unsorted(job, first, len) };
    let saved = order.rounds(lanes).saturating_sub(order.sorted().rounds(lanes));
    saved.saturating_mul(job.native.cost / ASSUMED_ROUNDS)
        > len * (COST_OF_SORTING + job.native.copying_cost)
}
