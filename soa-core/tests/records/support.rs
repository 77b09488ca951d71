//! What these tests share.

use std::fmt::Debug;

use soa_core::prelude::*;
use soa_core::{AnyLayout, Leaf, Schema};

pub fn layouts() -> [AnyLayout; 5] {
    ["aos", "soa", "aosoa3", "aosoa16", "grouped"].map(|name| name.parse().unwrap())
}

pub fn table<T: Record>(rows: &[T], layout: &AnyLayout) -> Table<T, AnyLayout> {
    let mut table = Table::with_layout(layout.clone());
    table.extend(rows.iter().copied());
    table
}

/// The paths of the leaves of `T`, with spaces between them.
pub fn paths<T: Record>() -> String {
    Schema::of::<T>().leaves().iter().map(Leaf::path).collect::<Vec<_>>().join(" ")
}

/// Stores rows in each layout, converts them to each other, and expects them back.
pub fn assert_kept<T: Record + Debug + PartialEq>(row: impl Fn(u8) -> T) {
    let rows: Vec<T> = (0..70).map(row).collect();
    for from in layouts() {
        let table = table(&rows, &from);
        assert_eq!(table.to_vec(), rows, "{from}");
        for to in layouts() {
            assert_eq!(table.to_layout_with(to.clone()).to_vec(), rows, "{from} to {to}");
        }
    }
}
