//! The row index, totals, scatter and append do on every device what a plain loop over the rows does.

#![forbid(unsafe_code)]

mod indexed;
mod jagged;
mod lists;
mod overflow;
mod paths;
mod reading;
mod reference;
#[cfg(all(feature = "cuda", feature = "inspect"))]
mod sources;
mod totals;
mod weighted;

use soa_core::prelude::*;
use soa_core::{AnyLayout, Error, Fault};

/// Around a register, a stage, a block of a sum, and the levels of a GPU's tree.
const SIZES: [usize; 12] = [0, 1, 7, 8, 9, 32, 33, 129, 1024, 1025, 3001, 33_000];

/// Enough rows for each thread to get several tasks.
const MANY: usize = 200_003;

/// One that is walked in place, one that is staged, and one in which rows share words unevenly.
fn layouts() -> [AnyLayout; 3] {
    ["soa", "aos", "aosoa3"].map(|name| name.parse().unwrap())
}

fn table<T: Record>(rows: &[T], layout: &AnyLayout) -> Table<T, AnyLayout> {
    let mut table = Table::with_layout(layout.clone());
    table.extend(rows.iter().copied());
    table
}

fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

fn fault<T: std::fmt::Debug>(result: Result<T, Error>) -> (usize, Fault) {
    match result {
        Err(Error::Fault { row, fault, .. }) => (row, fault),
        other => panic!("no fault: {other:?}"),
    }
}
