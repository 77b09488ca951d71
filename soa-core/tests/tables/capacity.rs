//! Capacity, and running out of it.

use soa_core::prelude::*;
use soa_core::{AnyLayout, Error};

use crate::records::{Mixed, for_each_layout, rows};

#[test]
fn a_size_that_overflows_or_cannot_be_had_is_an_error_and_loses_nothing() {
    fn refuse<L: Layout + Default>() {
        let mut table = Table::<Mixed, L>::from(rows(10));
        // The last is some 10¹⁷ bytes: a size that exists, but no machine's memory.
        for count in [usize::MAX, usize::MAX / 64, 1 << 50] {
            let errors = [
                table.try_reserve(count).unwrap_err(),
                table.try_reserve_exact(count).unwrap_err(),
                Table::<Mixed, L>::try_with_capacity(count).unwrap_err(),
            ];
            for error in errors {
                assert!(
                    matches!(error, Error::OutOfMemory { .. })
                        && error.to_string().contains("`Mixed`"),
                    "{error}"
                );
            }
        }
        assert_eq!(table, rows(10));
    }
    for_each_layout!(refuse);
}

#[test]
fn a_block_too_large_to_exist_is_an_error() {
    let table = Table::<Mixed>::from(rows(1));
    for lanes in [1 << 50, usize::MAX] {
        let layout = AnyLayout::Aosoa(lanes.try_into().unwrap());
        assert!(matches!(table.try_to_layout_with(layout), Err(Error::OutOfMemory { .. })));
    }
}

#[test]
fn reserved_room_is_not_moved_and_shrinking_gives_it_back() {
    fn reserve<L: Layout + Default>() {
        let mut table = Table::<Mixed, L>::with_capacity(500);
        table.push(Mixed::numbered(0));
        let address = std::ptr::from_ref(table.row(0).id);
        table.extend(rows(499));
        assert_eq!(std::ptr::from_ref(table.row(0).id), address);
        table.truncate(2);
        table.shrink_to_fit();
        assert!((2..=32).contains(&table.capacity()), "{:?}", L::default());
    }
    for_each_layout!(reserve);
}

#[test]
fn a_table_that_is_full_keeps_its_capacity_when_shrunk() {
    for len in [1, 8192, 8200, 9000] {
        let mut table = Table::<Offsets>::with_capacity(len);
        let capacity = table.capacity();
        table.resize(capacity, Offsets::default());
        table.shrink_to_fit();
        assert_eq!(table.capacity(), capacity);
    }
}
