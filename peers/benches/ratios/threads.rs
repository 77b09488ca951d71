//! Two threads beside one.

use std::hint::black_box;

use rayon::{ThreadPool, ThreadPoolBuilder};
use soa_kernels::{Step, propagate};
use soa_peers::{Contender, OnTracks};

use crate::report::{Report, Target};
use crate::tracks::Ours;
use crate::turns::{contender, race_alike};

/// These stay in the last-level cache. What fits the second is over before a thread has woken up.
const ROWS: usize = 100_000;

pub fn measure(report: &mut Report) {
    let pools = [1, 2].map(|n| ThreadPoolBuilder::new().num_threads(n).build().expect("threads"));
    let [mut one, mut two] = pools.each_ref().map(|pool| {
        let ours = Ours::<Step>::new("propagate", ROWS, "soa", |(a, b)| propagate::run(a, b));
        contender(ours, Contender::restore, |ours| pool.install(|| ours.run()))
    });
    // Two processors may be threads of one core, or be shared with other machines.
    let [mut bare_one, mut bare_two] =
        pools.each_ref().map(|pool| contender(pool, |_| {}, |pool| multiply(pool)));
    let [a, b, c, d] = race_alike(ROWS, [&mut two, &mut one, &mut bare_two, &mut bare_one]);
    assert!(one.state.rows() == two.state.rows());
    report.compare(("`propagate`, two threads", &a), ROWS, ("one thread", &b), Target::Speed(1.8));
    report.compare(("bare arithmetic, two threads", &c), ROWS, ("one thread", &d), Target::Context);
}

/// About as much arithmetic as the kernel's, in registers, shared evenly.
fn multiply(pool: &ThreadPool) {
    pool.broadcast(|context| {
        let mut values = black_box([1.0_f32; 48]);
        for _ in 0..2 * ROWS / context.num_threads() {
            values = values.map(|value| value * 0.5 + 1.0);
        }
        black_box(values);
    });
}
