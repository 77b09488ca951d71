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

    /// Adds the rows of `parts`, in order and on all threads.
    ///
    /// A part is a count of rows and, row after row, a valid value for each binding.
    pub(super) fn append(
        &mut self,
        bindings: &[Binding],
        parts: &[(usize, &[u64])],
    ) -> Result<(), Problem> {
        assert!(parts.iter().all(|&(rows, bits)| bits.len() == rows * bindings.len()));
        let counts: Vec<usize> = parts.iter().map(|&(rows, _)| rows).collect();
        for (target, Target { table, .. }) in self.targets.iter_mut().enumerate() {
            let leaves = table.schema().leaves();
            let mut places = vec![None; leaves.len()];
            for (place, binding) in bindings.iter().enumerate().filter(|(_, b)| b.target == target)
            {
                places[binding.index] = Some(place);
            }
            let column = |part: usize, leaf: usize| {
                let (bits, place) = (parts[part].1, places[leaf]);
                let default = leaves[leaf].default.unwrap_or(leaves[leaf].blank);
                move |row| place.map_or(default, |place| bits[row * bindings.len() + place])
            };
            table.append_bits(&counts, column).map_err(Problem::Other)?;
        }
        self.pending += counts.iter().sum::<usize>();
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
            target.table.truncate(len);
        }
    }
}
