//! Sorting, permuting and binning.

use soa_core::prelude::*;

use crate::records::{Mixed, for_each_layout, rows};

#[test]
fn sorting_is_stable_and_argsort_gives_its_permutation() {
    fn sort<L: Layout + Default>() {
        let mut expected = rows(100);
        expected.sort_by(|a, b| (b.inner.y % 5.0).total_cmp(&(a.inner.y % 5.0)));
        let (mut sorted, mut permuted) =
            (Table::<Mixed, L>::from(rows(100)), Table::<Mixed, L>::from(rows(100)));
        sorted.sort_by(|a, b| (b.inner.y % 5.0).total_cmp(&(a.inner.y % 5.0)));
        permuted.permute(&permuted.argsort_by_key(|row| -(*row.inner.y as i32 % 5)));
        assert_eq!(sorted, expected);
        assert_eq!(permuted, expected);
    }
    for_each_layout!(sort);
}

#[test]
fn binning_keeps_the_order_within_a_bin_and_allows_empty_ones() {
    fn bin<L: Layout + Default>() {
        let (mut table, key) =
            (Table::<Mixed, L>::from(rows(100)), |id: u64| (id % 4 * 2 + 1) as usize);
        let offsets = table.bin_by_key(9, |row| key(*row.id));
        let bins = Lists::from_parts(offsets, table).unwrap();
        assert_eq!(bins.len(), 9);
        for (bin, found) in bins.iter().enumerate() {
            assert_eq!(
                found,
                rows(100).into_iter().filter(|row| key(row.id) == bin).collect::<Vec<_>>()
            );
        }
    }
    for_each_layout!(bin);
}

#[test]
fn bad_indices_and_keys_are_named_and_change_nothing() {
    type Attempt = fn(&mut Table<Mixed>);
    let attempts: [(Attempt, &str); 5] = [
        (|table| table.permute(&[2, 1]), "2 indices cannot permute 3 rows"),
        (|table| table.permute(&[2, 1, 2]), "a permutation names row 2 twice"),
        (|table| table.permute(&[2, 1, 3]), "row 3 of a table of 3 rows"),
        (|table| drop(table.gather(&[0, 7])), "row 7 of a table of 3 rows"),
        (
            |table| drop(table.bin_by_key(1, |row| usize::from(*row.flag))),
            "row 0 has the key 1, but there are 1 bins",
        ),
    ];
    for (attempt, message) in attempts {
        let mut table = Table::from(rows(3));
        let panic = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| attempt(&mut table)))
            .unwrap_err();
        assert_eq!(panic.downcast_ref::<String>().unwrap(), message);
        assert_eq!(table, rows(3));
    }
}
