//! Any Rust name will do, whatever it means to WGSL or to the generated source.

use soa_core::prelude::*;

use crate::support::{device, download, plain, upload};

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Awkward {
    r#type: u32,
    layout: u32,
    c: [u32; 1],
    c_0: u32,
    __words: u32,
    φ: u32,
    η: u32,
}

#[kernel]
fn main(launch: &mut Awkward, reports: Awkward, zero: u32, rows: u32, target: u32) {
    let row = launch.r#type + reports.r#type;
    let select = launch.layout + zero;
    let filter = rows * target;
    launch.r#type = select;
    launch.layout = row / filter;
    launch.c[0] += reports.c_0;
    launch.c_0 += reports.c[0];
    launch.__words += reports.__words;
    launch.φ += reports.η;
    launch.η += reports.φ;
}

#[test]
fn reserved_foreign_and_clashing_names_stay_apart() {
    let Some(gpu) = device() else { return };
    let row = |n| Awkward {
        r#type: n,
        layout: 2 * n,
        c: [3 * n],
        c_0: 4 * n,
        __words: 5 * n,
        φ: 6 * n,
        η: 7 * n,
    };
    let rows = [row(1), row(10)];
    let mut table = upload(&gpu, &rows);
    main::launch(&gpu, &mut table, row(100), 9, 2, 3).unwrap();
    assert_eq!(download(&table), plain(&rows, |this| main(this, row(100), 9, 2, 3)));
}
