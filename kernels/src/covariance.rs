//! `project_errors`: a covariance is read and hardly computed with, so its size decides the time.
//! It comes in `f32` and in `f16`.

use std::array::from_fn;

use half::f16;
use soa_core::Field;
use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

use crate::check::{close, each_row, epsilons};

/// The covariance of a track's five parameters, stored as `S`.
///
/// Variances span more than the range of an `f16`. Their roots do not, and correlations are at most 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct TrackErrors<S: Field = f32> {
    /// The standard deviations of `y`, `z`, `snp`, `tgl` and `q2pt`.
    pub sigma: [S; 5],
    /// The correlations below the diagonal, row by row.
    pub rho: [S; 10],
    /// The result.
    pub variance: f32,
}

/// The setting of [`project_errors()`].
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Projection {
    /// The derivatives of some quantity by the five parameters.
    #[soa(default = Projection::DEFAULT.gradient)]
    pub gradient: [f32; 5],
}

impl Projection {
    /// Roughly that of y + z after a step of 10 cm in a field of 5 kG.
    pub const DEFAULT: Self = Self { gradient: [1.0, 1.0, 10.0, 10.0, -0.075] };
}

/// The place in `rho` of the parameters `i` and `j`, for `j < i`.
const fn below_diagonal(i: usize, j: usize) -> usize {
    i * (i - 1) / 2 + j
}

#[kernel_fn]
#[inline]
fn projected(sigma: [f32; 5], rho: [f32; 10], gradient: [f32; 5]) -> f32 {
    let spread: [f32; 5] = from_fn(|i| gradient[i] * sigma[i]);
    let mut variance = spread[0] * spread[0];
    for i in 1..5 {
        let mut earlier = rho[below_diagonal(i, 0)] * spread[0];
        for j in 1..i {
            earlier += rho[below_diagonal(i, j)] * spread[j];
        }
        variance += spread[i] * (spread[i] + 2.0 * earlier);
    }
    variance
}

/// The variance gᵀ C g of a quantity that has the gradient g.
#[kernel]
#[inline]
pub fn project_errors(errors: &mut TrackErrors, projection: Projection) {
    errors.variance = projected(errors.sigma, errors.rho, projection.gradient);
}

/// [`project_errors()`], for a covariance of half the size. It still computes in `f32`.
#[kernel]
#[inline]
pub fn project_errors_f16(errors: &mut TrackErrors<f16>, projection: Projection) {
    let (sigma, rho) = (errors.sigma.map(f16::to_f32), errors.rho.map(f16::to_f32));
    errors.variance = projected(sigma, rho, projection.gradient);
}

type Tables<S> = (Vec<TrackErrors<S>>, Projection);

pub(crate) fn workloads() -> Vec<Workload> {
    let single = |rows, rng: &mut Rng| generate(rows, rng, |x| x);
    let half = |rows, rng: &mut Rng| generate(rows, rng, f16::from_f32);
    vec![
        Workload::new("project_errors", project_errors::kernel(), single, check)
            .about("the variance of a quantity, from a covariance in f32")
            .results(&["variance"]),
        Workload::new("project_errors_f16", project_errors_f16::kernel(), half, check)
            .about("the variance of a quantity, from a covariance in f16")
            .results(&["variance"]),
    ]
}

/// The correlations are the cosines between five random directions, and so are possible together.
fn generate<S: Field>(rows: usize, rng: &mut Rng, store: fn(f32) -> S) -> Tables<S> {
    let errors = |_| {
        let sigma = [0.03, 0.05, 1e-3, 1e-3, 0.02].map(|usual| usual * rng.uniform(0.3, 3.0));
        let directions: [[f64; 8]; 5] = from_fn(|_| from_fn(|_| rng.uniform(-1.0, 1.0)));
        let dot = |i: usize, j: usize| -> f64 {
            directions[i].iter().zip(directions[j]).map(|(a, b)| a * b).sum()
        };
        let mut pairs = (1..5).flat_map(|i| (0..i).map(move |j| (i, j)));
        let rho = from_fn(|_| {
            let (i, j) = pairs.next().expect("there are ten pairs");
            store((dot(i, j) / (dot(i, i) * dot(j, j)).sqrt()) as f32)
        });
        TrackErrors { sigma: sigma.map(|sigma| store(sigma as f32)), rho, variance: 0.0 }
    };
    ((0..rows).map(errors).collect(), Projection::DEFAULT)
}

/// The sum of the 25 terms of gᵀ C g in `f64`, and that of their sizes.
fn sums<S: Field + Into<f64>>(errors: &TrackErrors<S>, projection: &Projection) -> (f64, f64) {
    let (mut matrix, mut rho) = ([[1.0; 5]; 5], errors.rho.into_iter());
    for (i, j) in (1..5).flat_map(|i| (0..i).map(move |j| (i, j))) {
        matrix[i][j] = rho.next().expect("there are ten pairs").into();
        matrix[j][i] = matrix[i][j];
    }
    let factor = |i: usize| f64::from(projection.gradient[i]) * errors.sigma[i].into();
    let terms = (0..25).map(|at| factor(at / 5) * matrix[at / 5][at % 5] * factor(at % 5));
    (terms.clone().sum(), terms.map(f64::abs).sum())
}

fn check<S: Field + Into<f64>>(
    (before, projection): &Tables<S>,
    (after, _): &Tables<S>,
) -> Result<(), Mismatch> {
    each_row(before.len(), |row| {
        let ((expected, terms), found) = (sums(&before[row], projection), after[row].variance);
        // The order of the terms decides between an infinity and a NaN.
        if !(terms as f32).is_finite() && !found.is_finite() {
            return Ok(());
        }
        close(row, "variance", found, expected, epsilons::<f32>(8.0, terms))
    })
}

#[test]
fn the_check_rejects_small_errors() {
    crate::check::assert_rejects(
        generate(50, &mut Rng::new(1), f16::from_f32),
        |(rows, projection)| rows.iter_mut().for_each(|row| project_errors_f16(row, *projection)),
        check,
        &[
            |(rows, _)| rows[49].variance *= 1.0001,
            |(rows, _)| rows[0].variance = f32::NAN,
            |(rows, projection)| {
                rows[7].rho.swap(1, 2);
                project_errors_f16(&mut rows[7], *projection);
            },
        ],
    );
}

/// Each term is a product of three numbers that are each rounded to 11 bits.
#[test]
fn half_precision_costs_at_most_three_roundings_of_the_terms() {
    let (singles, projection) = generate(2000, &mut Rng::new(1), |x| x);
    let (halves, _) = generate(2000, &mut Rng::new(1), f16::from_f32);
    for (single, mut half) in singles.into_iter().zip(halves) {
        project_errors_f16(&mut half, projection);
        let (exact, terms) = sums(&single, &projection);
        assert!((f64::from(half.variance) - exact).abs() <= 3.0 / 2048.0 * terms, "{single:?}");
    }
}
