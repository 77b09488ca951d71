//! Calls whose arguments are all constants, which the host makes once for all rows.

use std::sync::atomic::{AtomicI32, Ordering};

use soa_core::prelude::*;
use soa_core::{Error, Fault};

use crate::support::{Case, assert_agrees, cases, layouts, table};

const fn weight(layer: usize) -> i32 {
    assert!(layer < 8, "there is no such layer");
    layer as i32 + 1
}

#[kernel_fn]
fn share(whole: i32, parts: i32) -> i32 {
    whole / parts
}

/// No case has an `n` of 8 or more, or an `a` of 10.
#[kernel]
fn weighted(c: &mut Case) {
    if c.a == 10 {
        c.out[1] = share(60, 0);
    }
    for layer in 0..10 {
        if layer > c.n as usize {
            return;
        }
        c.out[0] += weight(layer) * c.a;
    }
}

#[test]
fn a_call_that_would_panic_does_no_harm_where_no_row_gets_to_it() {
    assert_agrees(&cases(), weighted, weighted::launch);
}

#[test]
fn a_row_that_gets_to_a_call_that_panics_faults() {
    let bad = [
        (Case { n: 8, ..Case::default() }, Fault::Panic),
        (Case { a: 10, ..Case::default() }, Fault::DivisionByZero),
    ];
    for device in soa_testing::all_devices() {
        for (case, expected) in bad {
            let mut rows = cases();
            rows[70] = case;
            let mut rows = device.upload(&table(&rows, &layouts()[0])).unwrap();
            weighted::launch(&device, &mut rows).unwrap();
            let error = rows.download().unwrap_err();
            let is_right =
                matches!(error, Error::Fault { row: 70, fault, .. } if fault == expected);
            assert!(is_right, "{device:?}: {error}");
        }
    }
}

#[test]
fn a_call_whose_result_changes_is_refused() {
    static GAIN: AtomicI32 = AtomicI32::new(2);
    static DRAWS: AtomicI32 = AtomicI32::new(0);

    #[kernel]
    fn scaled(c: &mut Case) {
        let gain = GAIN.load(Ordering::Relaxed);
        c.out[0] = gain * c.a;
    }

    #[kernel]
    fn smeared(c: &mut Case) {
        c.out[0] = c.a + DRAWS.fetch_add(1, Ordering::Relaxed);
    }

    assert_agrees(&cases(), scaled, scaled::launch);
    GAIN.store(3, Ordering::Relaxed);
    for device in soa_testing::all_devices() {
        let mut rows = device.upload(&table(&cases(), &layouts()[0])).unwrap();
        for outcome in [scaled::launch(&device, &mut rows), smeared::launch(&device, &mut rows)] {
            let error = outcome.unwrap_err().to_string();
            assert!(error.contains("whose result has changed"), "{device:?}: {error}");
        }
    }
}
