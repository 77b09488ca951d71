//! Two threads beside one.

use std::hint::black_box;

use rayon::{ThreadPool, ThreadPoolBuilder};
use soa_kernels::{Step, propagate};
use soa_peers::OnTracks;

use crate::SIZES;
use crate::report::{Goal, Report};
use crate::tracks::Ours;
use crate::turns::{InPool, contender, race_alike};

/// These stay in the last-level cache. What fits the second is over before a thread has woken up.
const IN_CACHE: usize = 100_000;

pub fn measure(report: &mut Report) {
    at_size(report, IN_CACHE, Goal::Speed(1.8));
    at_size(report, SIZES[1], Goal::Context);
}

fn at_size(report: &mut Report, rows: usize, target: Goal) {
    let pools = [1, 2].map(|n| ThreadPoolBuilder::new().num_threads(n).build().expect("threads"));
    let [mut one, mut two] = pools.each_ref().map(|pool| {
        InPool(pool, Ours::<Step>::new("propagate", rows, "soa", |(a, b)| propagate::run(a, b)))
    });
    // Two processors may be threads of one core, or be shared with other machines.
    let [mut bare_one, mut bare_two] = pools
        .each_ref()
        .map(|pool| InPool(pool, contender(pool, |_| {}, |pool| multiply(pool, rows))));
    let [a, b, c, d] = race_alike(rows, [&mut two, &mut one, &mut bare_two, &mut bare_one]);
    assert!(one.1.rows() == two.1.rows());
    report.compare(("`propagate`, two threads", &a), rows, ("one thread", &b), target);
    report.compare(("bare arithmetic, two threads", &c), rows, ("one thread", &d), Goal::Context);
}

/// About as much arithmetic as the kernel's, in registers, shared evenly.
fn multiply(pool: &ThreadPool, rows: usize) {
    pool.broadcast(|context| {
        let mut values = black_box([1.0_f32; 48]);
        for _ in 0..2 * rows / context.num_threads() {
            values = values.map(|value| value * 0.5 + 1.0);
        }
        black_box(values);
    });
}
