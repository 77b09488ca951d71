//! `triad`: the STREAM benchmark's a = b + s·c. Every field is touched once.

use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

use crate::check::{close, each_row, epsilons};

/// One element of each of STREAM's three arrays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct Triple {
    /// The result.
    pub a: f32,
    /// The term that is taken as it is.
    pub b: f32,
    /// The term that is scaled.
    pub c: f32,
}

/// The setting of [`triad()`].
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Scale {
    /// The factor of `c`.
    #[soa(default = Scale::DEFAULT.s)]
    pub s: f32,
}

impl Scale {
    /// BabelStream's factor, 0.4.
    pub const DEFAULT: Self = Self { s: 0.4 };
}

/// The triad of the STREAM benchmark: a = b + s·c.
#[kernel]
#[inline]
pub fn triad(triple: &mut Triple, scale: Scale) {
    triple.a = triple.b + scale.s * triple.c;
}

type Tables = (Vec<Triple>, Scale);

pub(crate) fn workloads() -> Vec<Workload> {
    let workload = Workload::new("triad", triad::kernel(), generate, check);
    vec![workload.about("a = b + s * c, on three floats").results(&["a"])]
}

fn generate(rows: usize, rng: &mut Rng) -> Tables {
    let mut value = || rng.uniform(-1.0, 1.0) as f32;
    ((0..rows).map(|_| Triple { a: 0.0, b: value(), c: value() }).collect(), Scale::DEFAULT)
}

fn check((before, scale): &Tables, (after, _): &Tables) -> Result<(), Mismatch> {
    each_row(before.len(), |row| {
        let (b, sc) = (f64::from(before[row].b), f64::from(scale.s) * f64::from(before[row].c));
        close(row, "a", after[row].a, b + sc, epsilons::<f32>(2.0, b.abs() + sc.abs()))
    })
}

#[test]
fn the_check_rejects_small_errors() {
    crate::check::assert_rejects(
        generate(50, &mut Rng::new(1)),
        |(triples, scale)| triples.iter_mut().for_each(|triple| triad(triple, *scale)),
        check,
        &[|(triples, _)| triples[49].a += 1e-6],
    );
}
