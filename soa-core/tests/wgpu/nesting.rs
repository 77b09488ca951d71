//! Lavapipe ignores the conditions of branches nested more than 80 deep, and says nothing.

use soa_core::prelude::*;
use soa_core::{DeviceKind, Error};

use crate::support::{Count, assert_refused, counts, device, download, plain, upload};

#[kernel]
fn hop(count: &mut Count, table: Rows<Count>) {
    for _ in 0..10 {
        for _ in 0..10 {
            count.n = table.get(count.n).n;
        }
    }
}

#[test]
fn a_hundred_checks_in_a_row_all_hold() {
    let Some(gpu) = device() else { return };
    let (next, mut table) = (upload(&gpu, &counts(1..=200)), upload(&gpu, &counts(0..=100)));
    hop::launch(&gpu, &mut table, &next).unwrap();
    assert_eq!(download(&table), counts(100..=200));

    hop::launch(&gpu, &mut upload(&gpu, &counts([100, 101, 200])), &next).unwrap();
    assert!(matches!(gpu.sync(), Err(Error::Fault { row: 1, .. })));
}

#[kernel]
fn first_square_above(count: &mut Count) {
    for tens in 0..10 {
        for ones in 0..10 {
            let root = 10 * tens + ones;
            if root * root > count.n {
                count.n = root;
                return;
            }
        }
    }
}

#[test]
fn a_hundred_early_returns_all_hold() {
    let Some(gpu) = device() else { return };
    let rows = counts((0..1000).map(|i| 11 * i));
    let mut table = upload(&gpu, &rows);
    first_square_above::launch(&gpu, &mut table).unwrap();
    assert_eq!(download(&table), plain(&rows, first_square_above));
}

/// Helpers that each call the next inside ten nested branches.
macro_rules! nested {
    ($last:ident) => {
        #[kernel_fn]
        fn $last(n: &mut u32) {
            *n += 1000;
        }
    };
    ($name:ident $next:ident $($rest:ident)*) => {
        #[kernel_fn]
        #[allow(clippy::collapsible_if)]
        fn $name(n: &mut u32) {
            if *n > 0 { if *n > 1 { if *n > 2 { if *n > 3 { if *n > 4 {
                if *n > 5 { if *n > 6 { if *n > 7 { if *n > 8 { if *n > 9 {
                    *n -= 10;
                    $next(n);
                }}}}}
            }}}}}
        }
        nested!($next $($rest)*);
    };
}
nested!(deep_90 deep_80 deep_70 deep_60 deep_50 deep_40 deep_30 deep_20 deep_10 bottom);

#[kernel]
fn nests_70(count: &mut Count) {
    deep_70(&mut count.n);
}

#[kernel]
fn nests_90(count: &mut Count) {
    deep_90(&mut count.n);
}

#[test]
fn nesting_is_right_up_to_the_limit_and_refused_beyond_it() {
    let Some(gpu) = device() else { return };
    let rows = counts(0..100);
    let mut table = upload(&gpu, &rows);
    if gpu.info().kind == DeviceKind::Software {
        assert_refused(&gpu, nests_90::launch(&gpu, &mut table), &["`nests_90`", "90 deep"]);
    }
    nests_70::launch(&gpu, &mut table).unwrap();
    assert_eq!(download(&table), plain(&rows, nests_70));
}
