//! Kernels that only move memory, beside a bare loop over the same columns of the same table.

use std::hint::black_box;

use soa_core::prelude::*;
use soa_core::workload::Arguments;
use soa_kernels::{Particle, Scale, Sparse, Triple, one_of_many, pos_vel, triad};

use crate::input;
use crate::report::{Goal, Report};
use crate::turns::{contender, race_alike};

const ROWS: usize = 4_000_000;

/// Far more than any processor's last cache gives one core.
const EVICTED_BYTES: usize = 256 << 20;

pub fn measure(report: &mut Report) {
    let scale = Scale::DEFAULT;
    let first = |(rows, _): (Vec<Triple>, Scale)| rows;
    kernel(
        report,
        "triad",
        first,
        |all| triad::run(all, scale),
        |all| {
            let all = all.columns_mut();
            all.a.iter_mut().zip(&*all.b).zip(&*all.c).for_each(|((a, b), c)| *a = b + scale.s * c);
        },
    );
    kernel(
        report,
        "pos_vel",
        |(rows,): (Vec<Particle>,)| rows,
        pos_vel::run,
        |all| {
            let all = all.columns_mut();
            for (position, velocity) in all.position.into_iter().zip(all.velocity) {
                position.iter_mut().zip(&*velocity).for_each(|(x, v)| *x += 0.1 * v);
            }
        },
    );
    kernel(
        report,
        "one_of_many",
        |(rows,): (Vec<Sparse>,)| rows,
        one_of_many::run,
        |all| {
            all.columns_mut().x.iter_mut().for_each(|x| *x += 1.0);
        },
    );
}

fn kernel<T: Record + PartialEq, D: Arguments>(
    report: &mut Report,
    name: &str,
    rows: impl Fn(D) -> Vec<T>,
    run: impl Fn(&mut Table<T>) -> Result<(), soa_core::Error>,
    bare: impl Fn(&mut Table<T>),
) {
    if !report.wants(name) {
        return;
    }
    let table = Table::from(rows(input(name, ROWS).typed()));
    let other = vec![1_u64; EVICTED_BYTES / 8];
    let evict = |_: &mut Table<T>| _ = black_box(black_box(&other).iter().sum::<u64>());
    let mut ours = contender(table.clone(), evict, |all| run(all).expect("nothing can fault"));
    let mut theirs = contender(table, evict, bare);
    let [a, b] = race_alike(ROWS, [&mut ours, &mut theirs]);
    assert!(ours.state == theirs.state, "the bare loop of `{name}` does other work");
    report.compare((format!("`{name}` on `Soa`"), &a), ROWS, ("a bare loop", &b), Goal::Speed(0.9));
}
