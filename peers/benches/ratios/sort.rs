//! Rows of 16 bytes sorted by a 32-bit key, beside the standard library and a radix-sort crate. All
//! three sorts are stable.

use rayon::ThreadPoolBuilder;
use soa_core::prelude::*;

use crate::report::{Goal, Report};
use crate::turns::{InPool, contender, race_alike};

/// Rows that stay in the second-level cache, and rows that do not fit the last.
const SIZES: [usize; 2] = [8_000, 4_000_000];

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Hit {
    key: u32,
    phi: f32,
    z: f32,
    id: u32,
}

pub fn measure(report: &mut Report) {
    for rows in SIZES {
        at_size(report, &events(rows));
    }
}

/// Hits with random keys. There are so many that no branch predictor learns them by heart.
fn events(rows: usize) -> Vec<Vec<Hit>> {
    let mut state = 1_u64;
    let mut hit = |id| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        Hit { key: (state >> 32) as u32, phi: 0.5, z: id as f32, id }
    };
    (0..64_000_usize.div_ceil(rows)).map(|_| (0..rows as u32).map(&mut hit).collect()).collect()
}

fn at_size(report: &mut Report, events: &[Vec<Hit>]) {
    let rows = events[0].len();
    let pools = [1, 2].map(|n| ThreadPoolBuilder::new().num_threads(n).build().expect("threads"));
    let in_turn = || {
        let mut events = events.iter().cycle();
        move || &events.next().expect("a cycle has no end")[..]
    };
    let theirs = |sort: fn(&mut [Hit])| {
        let mut next = in_turn();
        let restore = move |hits: &mut Vec<Hit>| hits.copy_from_slice(next());
        InPool(&pools[0], contender(events[0].clone(), restore, move |hits| sort(hits)))
    };
    let ours = |layout: soa_core::AnyLayout, threads: usize| {
        let (mut next, mut table) = (in_turn(), Table::with_layout(layout));
        table.extend(events[0].iter().copied());
        let restore = move |hits: &mut Table<Hit, _>| hits.copy_from_view(View::from(next()));
        let sort = |hits: &mut Table<_, _>| hits.sort_by_fields(&["key"]).expect("there is memory");
        InPool(&pools[threads - 1], contender(table, restore, sort))
    };
    let mut std = theirs(|hits| hits.sort_by_key(|hit| hit.key));
    let mut radix = theirs(|hits| radsort::sort_by_key(hits, |hit| hit.key));
    let [mut aos, mut aos_two] = [1, 2].map(|threads| ours(Aos.to_any(), threads));
    let [mut soa, mut soa_two] = [1, 2].map(|threads| ours(Soa.to_any(), threads));
    let [a, b, c, d, e, f] =
        race_alike(rows, [&mut std, &mut radix, &mut aos, &mut aos_two, &mut soa, &mut soa_two]);

    let expected = std.1.state;
    assert!(radix.1.state == expected);
    assert!([aos, aos_two, soa, soa_two].iter().all(|ours| ours.1.state.to_vec() == expected));
    let faster = if a.median() < b.median() { ("`sort_by_key`", &a) } else { ("radsort", &b) };
    for (layout, one, two) in [("Aos", &c, &d), ("Soa", &e, &f)] {
        let what = format!("`sort_by_fields` on `{layout}`");
        report.compare((&what, one), rows, faster, Goal::Time(1.0));
        let what = format!("{what}, two threads");
        report.compare((what, two), rows, ("one thread", one), Goal::Speed(1.6));
    }
}
