//! Lavapipe in Mesa 22 ends all loops of a row after 65,535 iterations, and says nothing.

use soa_core::prelude::*;

use crate::support::{Count, assert_refused, counts, device, download, plain, upload};

#[kernel]
fn scramble(count: &mut Count) {
    let mut state: u32 = 1;
    for _ in 0..count.n {
        state = (state ^ (state >> 7)).wrapping_mul(1_664_525);
    }
    count.n = state;
}

/// Divides by zero only if its loop ends early.
#[kernel]
fn divide_at_the_end(count: &mut Count) {
    let mut turns: u32 = 0;
    while turns < count.n {
        turns += 1;
    }
    count.n = 10 / (turns / count.n);
}

#[test]
fn a_long_loop_gives_the_right_answer_or_an_error() {
    let Some(gpu) = device() else { return };
    for turns in [65_530, 65_535, 65_536, 200_000] {
        let rows = counts((0..300).map(|row| if row == 211 { turns } else { 3 }));
        let mut table = upload(&gpu, &rows);
        scramble::launch(&gpu, &mut table).unwrap();
        match gpu.sync() {
            Ok(()) => assert_eq!(download(&table), plain(&rows, scramble)),
            refusal => assert_refused(&gpu, refusal, &["`scramble`", "Mesa"]),
        }
    }
}

#[test]
fn a_loop_within_the_limit_is_not_refused() {
    let Some(gpu) = device() else { return };
    let rows = counts([60_000; 20]);
    let mut table = upload(&gpu, &rows);
    scramble::launch(&gpu, &mut table).unwrap();
    assert_eq!(download(&table), plain(&rows, scramble));
}

#[test]
fn a_loop_that_was_cut_short_is_not_blamed_on_the_kernel() {
    let Some(gpu) = device() else { return };
    let mut table = upload(&gpu, &counts([200_000]));
    divide_at_the_end::launch(&gpu, &mut table).unwrap();
    match gpu.sync() {
        Ok(()) => assert_eq!(download(&table), counts([10])),
        refusal => assert_refused(&gpu, refusal, &["`divide_at_the_end`"]),
    }
}
