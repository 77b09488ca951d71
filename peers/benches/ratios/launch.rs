//! What a launch costs before it does any work.

use std::hint::black_box;

use soa_core::Error;
use soa_core::prelude::*;
use soa_kernels::{Scale, Step, Track, Triple, propagate, triad};

use crate::input;
use crate::report::{Goal, Report};
use crate::turns::{contender, race_alike};

const ROWS: usize = 16;

/// The launches in one timing, each on tables of its own.
const LAUNCHES: usize = 32;

pub fn measure(report: &mut Report) {
    layout::<Soa>(report, "Soa");
    layout::<Aos>(report, "Aos");
}

fn layout<L: Layout + Default>(report: &mut Report, layout: &str) {
    let (triples, scale): (Vec<Triple>, Scale) = input("triad", ROWS).typed();
    kernel::<_, Scale, L>(
        report,
        &format!("a launch of `triad` on `{layout}`"),
        (triples, Vec::new()),
        |all, _| triad::run(all, scale),
        |all, _| all.iter_mut().for_each(|triple| triad(triple, scale)),
    );
    kernel::<Track, Step, L>(
        report,
        &format!("a launch of `propagate` on `{layout}`"),
        input("propagate", ROWS).typed(),
        propagate::run,
        |tracks, steps| tracks.iter_mut().zip(steps).for_each(|(t, step)| propagate(t, step)),
    );
}

/// The section `plain` checks these kernels' results.
fn kernel<A: Record, B: Record, L: Layout + Default>(
    report: &mut Report,
    what: &str,
    rows: (Vec<A>, Vec<B>),
    run: impl Fn(&mut Table<A, L>, &mut Table<B, L>) -> Result<(), Error>,
    plain: impl Fn(&mut [A], &mut [B]),
) {
    let tables = (Table::from(&rows.0[..]), Table::from(&rows.1[..]));
    let mut ours = contender(
        vec![tables.clone(); LAUNCHES],
        |all| {
            all.iter_mut().for_each(|(a, b)| _ = (a.clone_from(&tables.0), b.clone_from(&tables.1)))
        },
        |all| all.iter_mut().for_each(|(a, b)| run(a, b).expect("nothing can fault")),
    );
    let mut theirs = contender(
        vec![rows.clone(); LAUNCHES],
        |all| all.iter_mut().for_each(|(a, b)| _ = (a.clone_from(&rows.0), b.clone_from(&rows.1))),
        |all| all.iter_mut().for_each(|(a, b)| plain(black_box(a), b)),
    );
    let [a, b] = race_alike(LAUNCHES, [&mut ours, &mut theirs]);
    report.compare((what, &a), ROWS, ("the plain loop, per launch", &b), Goal::Extra(200.0));
}
