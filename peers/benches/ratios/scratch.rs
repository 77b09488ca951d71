//! Kernels with a scratch `[u32; 1024]` of which 32 are used, beside their plain functions.

use soa_core::Error;
use soa_core::prelude::*;

use crate::SIZES;
use crate::report::{Goal, Report};
use crate::turns::{contender, race_alike};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Task {
    seed: u32,
    used: u32,
    digest: u32,
}

#[kernel_fn]
fn next(random: u32) -> u32 {
    random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223)
}

/// All rows have the same index at the same time.
#[kernel]
fn reverse(task: &mut Task) {
    let (mut scratch, mut random) = ([0_u32; 1024], task.seed);
    for i in 0..task.used {
        random = next(random);
        scratch[i as usize] = random;
    }
    for i in (0..task.used).rev() {
        task.digest = next(task.digest) ^ scratch[i as usize];
    }
}

/// Each row has an index of its own.
#[kernel]
fn tally(task: &mut Task) {
    let (mut scratch, mut random) = ([0_u32; 1024], task.seed);
    for _ in 0..task.used {
        random = next(random);
        scratch[(random >> 27) as usize] += 1;
    }
    let counts = task.used as usize;
    task.digest = scratch.iter().take(counts).fold(0, |digest, count| next(digest) ^ count);
}

pub fn measure(report: &mut Report) {
    layout::<Soa>(report, "Soa");
    layout::<Aos>(report, "Aos");
}

fn layout<L: Layout + Default>(report: &mut Report, layout: &str) {
    kernel::<L>(report, &format!("a scratch array, in step, on `{layout}`"), reverse::run, reverse);
    kernel::<L>(report, &format!("a scratch array, at random, on `{layout}`"), tally::run, tally);
}

fn kernel<L: Layout + Default>(
    report: &mut Report,
    what: &str,
    run: impl Fn(&mut Table<Task, L>) -> Result<(), Error>,
    plain: impl Fn(&mut Task),
) {
    let task = |row: u32| Task { seed: row.wrapping_mul(0x9e37_79b9), used: 32, digest: 0 };
    let rows = Vec::from_iter((0..SIZES[0] as u32).map(task));
    let table = Table::<Task, L>::from(&rows[..]);
    let mut ours = contender(
        table.clone(),
        |now| now.clone_from(&table),
        |now| run(now).expect("every index is in range"),
    );
    let mut theirs =
        contender(rows.clone(), |now| now.clone_from(&rows), |now| now.iter_mut().for_each(&plain));
    let [a, b] = race_alike(rows.len(), [&mut ours, &mut theirs]);
    assert_eq!(ours.state.to_vec(), theirs.state, "{what}");
    report.compare((what, &a), rows.len(), ("the plain function", &b), Goal::Time(1.5));
}
