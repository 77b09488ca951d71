//! Puts rows whose loops are of like length into one register, which runs as long as its longest.

use super::execute::{Arguments, COST_OF_STAGING_A_LEAF};
use super::stage::ROWS;
use crate::kernel::Kernel;
use crate::record::read_bits;

/// The rows of a stage by the guessed length of their loop, which is in the high half of each entry.
pub(super) struct Order {
    entries: [u32; ROWS],
    len: usize,
}

impl Order {
    /// The rows as they come.
    ///
    /// # Safety
    ///
    /// The per-row tables have the `len` rows from `first` on, and nothing is writing to them.
    unsafe fn unsorted(
        kernel: &Kernel,
        arguments: &Arguments<'_>,
        first: usize,
        len: usize,
    ) -> Self {
        let mut rounds = [0_i64; ROWS];
        for &(at, factor) in &kernel.rounds {
            let table = arguments[at.parameter].table().expect("a row is in a table");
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
    pub(super) unsafe fn new(
        kernel: &Kernel,
        arguments: &Arguments<'_>,
        first: usize,
        len: usize,
    ) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self::unsorted(kernel, arguments, first, len) }.sorted()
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
/// As for [`Order::new`].
pub(super) unsafe fn pays(
    kernel: &Kernel,
    arguments: &Arguments<'_>,
    lanes: usize,
    (first, len): (usize, usize),
) -> bool {
    /// For one row, in the units of `Program::cost`.
    const COST_OF_SORTING: usize = 60;
    if kernel.rounds.is_empty() || lanes == 1 {
        return false;
    }
    // SAFETY: the caller's promise.
    let order = unsafe { Order::unsorted(kernel, arguments, first, len) };
    let saved = order.rounds(lanes).saturating_sub(order.sorted().rounds(lanes));
    saved.saturating_mul(kernel.cost / crate::kernel::ir::ASSUMED_ROUNDS)
        > len * (COST_OF_SORTING + COST_OF_STAGING_A_LEAF * kernel.leaves_moved)
}
