//! Rows on their way into the tables.

use super::Target;
use super::problem::Problem;
use super::select::{Binding, Wanted};

/// Appends rows to the targets, and takes them back when dropped without a [`commit`](Self::commit).
pub(super) struct Sink<'s, 'a> {
    targets: &'s mut [Target<'a>],
    pending: usize,
    /// Each target's length without the pending rows.
    kept: Vec<usize>,
}

impl<'s, 'a> Sink<'s, 'a> {
    pub(super) fn new(targets: &'s mut [Target<'a>]) -> Self {
        assert!(targets.iter().all(|t| t.needs.len() == t.table.schema().leaves().len()));
        let kept = targets.iter().map(|target| target.table.len()).collect();
        Self { targets, pending: 0, kept }
    }

    pub(super) fn wanted(&self) -> Wanted<'_> {
        Wanted::new(self.targets)
    }

    /// Makes room for about this many more rows, which spares the copies of growing.
    pub(super) fn expect(&mut self, rows: usize) {
        for target in &mut *self.targets {
            // A guess may be far too high. If memory is really short, `append` will say so.
            let _ = target.table.reserve(rows);
        }
    }

    /// Adds `rows` rows. `bits` has, row after row, a valid value for each binding.
    pub(super) fn append(
        &mut self,
        bindings: &[Binding],
        rows: usize,
        bits: &[u64],
    ) -> Result<(), Problem> {
        assert_eq!(bits.len(), rows * bindings.len());
        for target in &mut *self.targets {
            target.table.push_defaults(rows).map_err(Problem::Other)?;
        }
        for (place, binding) in bindings.iter().enumerate() {
            let table = &mut *self.targets[binding.target].table;
            let first = table.len() - rows;
            for (row, values) in bits.chunks_exact(bindings.len()).enumerate() {
                table.set_bits(first + row, binding.index, values[place]);
            }
        }
        self.pending += rows;
        Ok(())
    }

    /// Keeps the rows, and counts them.
    pub(super) fn commit(mut self) -> usize {
        self.kept.clear();
        self.pending
    }
}

impl Drop for Sink<'_, '_> {
    fn drop(&mut self) {
        for (target, &len) in self.targets.iter_mut().zip(&self.kept) {
            // SAFETY: the table had these rows before, and has only grown since.
            unsafe { target.table.set_len(len) };
        }
    }
}
