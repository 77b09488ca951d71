//! The functions that are written in the kernel language.

use rand::RngExt;
use soa_core::Backend;
use soa_core::prelude::*;

use crate::support::{everywhere, rng};

#[derive(Clone, Copy, Debug, Record)]
struct Value<R: Real>(R);

#[kernel]
fn arcsine<R: Real>(value: &mut Value<R>) {
    value.0 = value.0.asin();
}

/// The system's `f64` function is the reference: near exact for `f32`, and within an ULP for `f64`.
fn asin_is_within<R: Real>(ulps: f64) {
    let mut rng = rng();
    let edges = [0.0, 1e-30, 0.5, 0.500_000_1, 1.0, 1.000_001, f64::INFINITY, f64::NAN];
    let random = (0..20_000).map(|_| rng.random_range(0.0..1.0));
    let rows: Vec<_> =
        edges.into_iter().chain(random).flat_map(|x| [x, -x]).map(|x| Value(R::lit(x))).collect();
    let mut first = None;
    everywhere(&rows, arcsine::launch, |device, found| {
        for (Value(x), Value(found)) in rows.iter().zip(&found) {
            let (found, expected) = (found.to_f64(), x.to_f64().asin());
            let ulp = expected.abs().log2().floor().exp2() * R::EPSILON.to_f64();
            let agrees =
                (found - expected).abs() <= ulps * ulp && found.signum() == expected.signum();
            assert!(
                agrees || (found.is_nan() && expected.is_nan()),
                "asin({x}) = {found} on {device:?}"
            );
        }
        if device.info().backend != Backend::Wgpu {
            let bits = format!("{found:?}");
            assert!(*first.get_or_insert_with(|| bits.clone()) == bits, "other bits on {device:?}");
        }
    });
}

#[test]
fn asin_is_accurate_and_the_same_everywhere_in_f32() {
    asin_is_within::<f32>(2.0);
}

#[test]
fn asin_is_accurate_and_the_same_everywhere_in_f64() {
    asin_is_within::<f64>(2.0);
}
