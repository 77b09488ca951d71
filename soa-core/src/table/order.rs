//! Sorting and binning. Both work out the indices first, and only then move the rows.

use super::{Offsets, Table, View, ViewMut, or_panic};
use crate::{Layout, Record};

#[track_caller]
pub(super) fn gather<T: Record, L: Layout>(rows: View<'_, T, L>, indices: &[usize]) -> Table<T, L> {
    let mut gathered = or_panic(Table::allocate(rows.layout().clone(), indices.len()));
    or_panic(gathered.extend_from_indices(rows, indices));
    gathered
}

pub(super) fn rearrange<T: Record, L: Layout>(mut rows: ViewMut<'_, T, L>, indices: &[usize]) {
    if rows.permute_columns(indices) {
        return;
    }
    let gathered = rows.gather(indices);
    rows.copy_from_view(gathered.as_view());
}

#[track_caller]
pub(super) fn check_permutation(indices: &[usize], len: usize) {
    assert!(indices.len() == len, "{} indices cannot permute {len} rows", indices.len());
    let mut seen = vec![false; len];
    for &index in indices {
        assert!(index < len, "row {index} of a table of {len} rows");
        assert!(
            !std::mem::replace(&mut seen[index], true),
            "a permutation names row {index} twice"
        );
    }
}

pub(super) fn argsort<K: Ord>(keys: impl Iterator<Item = K>) -> Vec<usize> {
    // With the index as a tie-break, the faster unstable sort is stable.
    let mut keyed: Vec<(K, usize)> = keys.zip(0..).collect();
    keyed.sort_unstable();
    keyed.into_iter().map(|(_, index)| index).collect()
}

/// A counting sort: where each bin is, and the indices of the rows in their new order.
#[track_caller]
pub(super) fn bin(bins: usize, keys: &[usize]) -> (Table<Offsets>, Vec<usize>) {
    assert!(
        u32::try_from(keys.len()).is_ok(),
        "offsets reach {} rows, not {}",
        u32::MAX,
        keys.len()
    );
    let mut offsets = Table::<Offsets>::new();
    offsets.resize(bins, Offsets::default());
    let columns = offsets.columns_mut();
    for (row, &key) in keys.iter().enumerate() {
        assert!(key < bins, "row {row} has the key {key}, but there are {bins} bins");
        columns.end[key] += 1;
    }
    // Each bin starts out empty, and its end moves up as its rows arrive.
    let mut next = 0;
    for (start, end) in columns.start.iter_mut().zip(&mut *columns.end) {
        let count = std::mem::replace(end, next);
        (*start, next) = (next, next + count);
    }
    let mut indices = vec![0; keys.len()];
    for (row, &key) in keys.iter().enumerate() {
        indices[columns.end[key] as usize] = row;
        columns.end[key] += 1;
    }
    (offsets, indices)
}
