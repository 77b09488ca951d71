//! Methods of floats that equal Rust's bit for bit.

use rand::RngExt;
use soa_core::prelude::*;
use soa_testing::hardware::{allows_quotient, is_ordinary};

use crate::support::{assert_agrees_within_wgsl, everywhere, rng};

#[derive(Clone, Copy, Debug, Default, Record)]
struct Floats<R: Real> {
    x: R,
    y: R,
    out: [R; 8],
    signs: [bool; 2],
}

#[derive(Clone, Copy, Debug, Record)]
struct Both(Floats<f32>, Floats<f64>);

#[kernel_fn]
fn exact_methods<R: Real>(row: &mut Floats<R>) {
    let (x, y) = (row.x, row.y);
    row.out = [
        x.to_radians(),
        x.to_degrees(),
        x.rem_euclid(y),
        x.signum(),
        x.powi(0),
        x.powi(-1),
        x.powi(2),
        x.powi(3),
    ];
    row.signs = [x.is_sign_negative(), x.is_sign_positive()];
}

#[kernel]
fn in_both_widths(both: &mut Both) {
    exact_methods(&mut both.0);
    exact_methods(&mut both.1);
}

#[test]
fn exact_methods_of_floats_agree_with_rust() {
    fn row<R: Real>(x: f64, y: f64) -> Floats<R> {
        Floats { x: R::lit(x), y: R::lit(y), ..Floats::default() }
    }
    let mut rng = rng();
    let edges = [0.0, 1e-9, 1.0, 2.5, 360.0, f64::INFINITY, f64::NAN].map(|x| [x, -x]).concat();
    let pairs = edges.iter().flat_map(|&x| edges.iter().map(move |&y| (x, y)));
    let random = (0..300).map(|_| (rng.random_range(-1e3..1e3), rng.random_range(-9.0..9.0)));
    let rows: Vec<_> = pairs.chain(random).map(|(x, y)| Both(row(x, y), row(x, y))).collect();
    assert_agrees_within_wgsl(&rows, in_both_widths, in_both_widths::launch, |found, expected| {
        forgive(&mut found.0, &expected.0);
        forgive(&mut found.1, &expected.1);
    });
}

fn forgive<R: Real>(found: &mut Floats<R>, &Floats { x, y, out, .. }: &Floats<R>) {
    for (nth, (found, expected)) in found.out.iter_mut().zip(out).enumerate() {
        let is_allowed = match nth {
            5 => allows_quotient(*found, R::ONE, x),
            _ => *found == expected || ![x, y, expected].into_iter().all(is_ordinary),
        };
        *found = if is_allowed { expected } else { *found };
    }
}

#[derive(Clone, Copy, Debug, Record)]
struct Angle {
    x: f32,
    together: [f32; 2],
    apart: [f32; 2],
}

#[kernel]
fn sine_and_cosine(angle: &mut Angle) {
    if angle.x > 0.0 {
        let (sin, cos) = angle.x.sin_cos();
        angle.together = [sin, cos];
        angle.apart = [f32::sin(angle.x), angle.x.cos()];
    }
}

#[test]
fn sin_cos_is_sin_and_cos_and_leaves_rows_alone_that_do_not_call_it() {
    let angles = (0..200).map(|i| (-1.5f32).powi(i * 37 % 200));
    let rows: Vec<_> = angles.map(|x| Angle { x, together: [7.0; 2], apart: [7.0; 2] }).collect();
    everywhere(&rows, sine_and_cosine::launch, |device, found| {
        for Angle { x, together, apart } in found {
            let expected = if x > 0.0 { x.sin_cos().into() } else { [7.0; 2] };
            assert_eq!(together, apart, "{x} on {device:?}");
            approx::assert_abs_diff_eq!(together[..], expected[..], epsilon = 2.0 * f32::EPSILON);
        }
    });
}
