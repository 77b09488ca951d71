//! `mul_add` rounds once, on every device.

use rand::RngExt;
use soa_core::Math;
use soa_core::prelude::*;
use soa_testing::hardware::unless_refused;

use super::double_double::{exponent, shifted};
use crate::support::{Rng, rng};

#[derive(Clone, Copy, Debug, Record)]
struct Terms<R: Real> {
    x: [R; 3],
    out: [R; 2],
}

#[kernel]
fn fuse<R: Real>(terms: &mut Terms<R>) {
    let [a, b, c] = terms.x;
    terms.out = [a.mul_add(b, c), R::mul_add(a, R::lit(3.0), R::ONE)];
}

/// Either sign, and a significand of any length, so that ties are common.
fn float(rng: &mut Rng, exponent: i32) -> f64 {
    let bits = rng.random::<u64>() >> rng.random_range(12..64) << rng.random_range(0..52);
    let fraction = if rng.random() { bits } else { !bits } & ((1 << 52) - 1);
    let size = shifted(f64::from_bits(1f64.to_bits() | fraction), exponent);
    if rng.random() { size } else { -size }
}

fn cases<R: Real>() -> Vec<[R; 3]> {
    let (least, step) = (R::MIN_POSITIVE, R::EPSILON);
    let sizes = [R::ZERO, least * step, least, R::lit(0.5), R::ONE + step, R::MAX, R::INFINITY];
    let edges = Vec::from_iter(sizes.into_iter().flat_map(|x| [x, -x]).chain([R::NAN]));
    let n = edges.len();
    let mut cases =
        Vec::from_iter((0..n.pow(3)).map(|i| [i % n, i / n % n, i / n / n].map(|at| edges[at])));

    let [low, high, digits] = [least * step, R::MAX, R::ONE / step].map(|x| exponent(x.to_f64()));
    let mut rng = rng();
    cases.extend((0..40_000).map(|nth| {
        // The product is of any size, or near underflow or overflow.
        let ranges = [low..high, low - 3..low + 2 * digits, high - 2..high + 2];
        let size = rng.random_range(ranges[nth % 3].clone());
        let first = rng.random_range((size - high).max(low)..=(size - low).min(high));
        let [a, b] = [first, size - first].map(|size| R::lit(float(&mut rng, size)));
        let gap = rng.random_range(-2 * digits - 20..digits + 5);
        let c = match rng.random_range(0..4) {
            0 => -a * b * (R::ONE + step * R::lit(rng.random_range(-2..=2).into())),
            1 => R::lit(float(&mut rng, first)),
            _ => R::lit(float(&mut rng, size + gap)),
        };
        [a, b, c]
    }));
    cases
}

fn launched<R: Real>(device: &Device, cases: &[[R; 3]]) -> Option<Vec<Terms<R>>> {
    let rows: Table<_> = cases.iter().map(|&x| Terms { x, out: [R::ZERO; 2] }).collect();
    let mut table = device.upload(&rows).unwrap();
    unless_refused(fuse::launch(device, &mut table), device)?;
    Some(table.download().unwrap().to_vec())
}

fn rounds_once<R: Real>() {
    let cases = cases::<R>();
    let is_same = |x: R, y: R| x.total_cmp(&y).is_eq() || (x.is_nan() && y.is_nan());
    let telling = cases.iter().filter(|&&[a, b, c]| !is_same(a.mul_add(b, c), a * b + c));
    assert!(telling.count() > cases.len() / 10, "too few cases tell one rounding from two");
    for device in soa_testing::all_devices_and_rough_wgpu() {
        for found in launched(&device, &cases).into_iter().flatten() {
            let mut expected = found;
            fuse(&mut expected);
            let agrees = found.out.into_iter().zip(expected.out).all(|(x, y)| is_same(x, y));
            assert!(agrees, "{found:?} is not {:?} on {device:?}", expected.out);
        }
    }
    for device in soa_testing::gpu_devices() {
        let device = device.with_math(Math::Fast);
        for found in launched(&device, &[[2.0, -3.5, 0.25].map(R::lit)]).into_iter().flatten() {
            assert_eq!(found.out, [-6.75, 7.0].map(R::lit), "{device:?}");
        }
    }
}

#[test]
fn mul_add_rounds_once_in_f32() {
    soa_testing::not_in!(Valgrind, "it has many rows");
    rounds_once::<f32>();
}

#[test]
fn mul_add_rounds_once_in_f64() {
    soa_testing::not_in!(Valgrind, "it has many rows");
    rounds_once::<f64>();
}
