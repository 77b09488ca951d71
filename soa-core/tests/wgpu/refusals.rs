//! On a lesser adapter a kernel runs if it can, and is refused by name if it cannot.

use soa_core::__private::WgpuRestrictions;
use soa_core::prelude::*;
use soa_testing::hardware::unless_refused;

use crate::support::{
    Count, assert_refused, counts, download, layouts, least_device, plain, restricted, upload,
    upload_as,
};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Event {
    time: f64,
    id: u64,
    energy: f32,
    layer: u8,
}

const EVENT: Event = Event { time: 0.1, id: u64::MAX - 5, energy: 1.5, layer: 7 };

#[kernel]
fn delay(event: &mut Event, by: f64) {
    event.time += by;
}

#[kernel]
fn renumber(event: &mut Event, by: u64) {
    event.id -= by;
}

#[kernel]
fn calibrate(event: &mut Event, like: Event) {
    if event.layer == like.layer {
        event.energy *= like.energy;
    }
}

#[test]
fn f64_is_refused_by_name_and_64_bit_integers_still_run() {
    let restrictions = WgpuRestrictions { no_f64: true, ..Default::default() };
    let Some(gpu) = restricted(restrictions) else { return };
    let mut events = upload(&gpu, &[EVENT]);
    assert_refused(&gpu, delay::launch(&gpu, &mut events, 1.0), &["`delay`", "needs f64"]);
    let Some(()) = unless_refused(renumber::launch(&gpu, &mut events, 1 << 40), &gpu) else {
        return soa_testing::skip("the rest needs an adapter with 64-bit integers; use lavapipe");
    };
    assert_eq!(download(&events), [Event { id: EVENT.id - (1 << 40), ..EVENT }]);
}

#[test]
fn without_64_bit_integers_both_they_and_f64_are_refused() {
    let restrictions = WgpuRestrictions { no_int64: true, ..Default::default() };
    let Some(gpu) = restricted(restrictions) else { return };
    let mut events = upload(&gpu, &[EVENT]);
    assert_refused(&gpu, renumber::launch(&gpu, &mut events, 1), &["`renumber`", "64-bit"]);
    assert_refused(&gpu, delay::launch(&gpu, &mut events, 1.0), &["`delay`", "f64"]);
    assert_eq!(download(&events), [EVENT]);
}

#[test]
fn wide_leaves_that_the_kernel_leaves_alone_need_no_feature() {
    let Some(gpu) = least_device() else { return };
    for layout in layouts() {
        let mut events = upload_as(&gpu, &[EVENT; 40], &layout);
        calibrate::launch(&gpu, &mut events, EVENT).unwrap();
        assert_eq!(download(&events), [Event { energy: 2.25, ..EVENT }; 40]);
    }
}

/// A kernel of nine tables, which adds those in the first list to `event`.
macro_rules! many_tables {
    ($name:ident, [$($used:ident)*], [$($unused:ident)*]) => {
        #[kernel]
        #[allow(clippy::too_many_arguments)]
        fn $name(event: &mut Event, $($used: &Count,)* $($unused: &Count,)*) {
            event.layer += 1;
            event.energy += (0 $(+ $used.n)*) as f32;
        }
    };
}
many_tables!(uses_eight, [a b c d e f g], [_h]);
many_tables!(uses_nine, [a b c d e f g h], []);

#[test]
fn eight_tables_fit_the_default_bindings_and_nine_are_refused() {
    let Some(gpu) = least_device() else { return };
    let (mut events, t) = (upload(&gpu, &[EVENT; 1000]), &upload(&gpu, &counts([2; 1000])));
    let nine = uses_nine::launch(&gpu, &mut events, t, t, t, t, t, t, t, t);
    assert_refused(&gpu, nine, &["`uses_nine`", "9 storage buffers", "has 8"]);
    uses_eight::launch(&gpu, &mut events, t, t, t, t, t, t, t, t).unwrap();
    assert_eq!(download(&events), [Event { energy: 15.5, layer: 8, ..EVENT }; 1000]);
}

#[kernel]
fn weigh(count: &mut Count, weights: [u32; 20]) {
    count.n = weights[count.n as usize];
}

#[kernel]
fn weigh_last(count: &mut Count, weights: [u32; 20]) {
    count.n *= weights[19];
}

#[test]
fn only_the_uniforms_in_use_count_against_the_limit() {
    let restrictions = WgpuRestrictions { uniform_bytes: Some(64), ..Default::default() };
    let Some(gpu) = restricted(restrictions) else { return };
    let (rows, weights) = (counts(0..9), std::array::from_fn(|i| i as u32));
    let mut table = upload(&gpu, &rows);
    assert_refused(&gpu, weigh::launch(&gpu, &mut table, weights), &["`weigh`", "uniforms"]);
    weigh_last::launch(&gpu, &mut table, weights).unwrap();
    assert_eq!(download(&table), plain(&rows, |row| weigh_last(row, weights)));
}
