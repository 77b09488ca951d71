//! Every operator and cast on every type, at the edges of its range.

use rand::RngExt;
use soa_core::prelude::*;
use soa_testing::hardware::{allows_quotient, allows_root, is_ordinary};

use crate::support::{assert_agrees, assert_agrees_within_wgsl, everywhere, rng};

#[derive(Clone, Copy, Debug, Default, Record)]
struct Casts(u8, i8, u16, i16, u32, i32, u64, i64, f32, f64);

#[derive(Clone, Copy, Debug, Default, Record)]
struct Row<T> {
    a: T,
    b: T,
    results: [T; 16],
    tests: [bool; 9],
    casts: Casts,
}

/// Each pair of `edges`, and then pairs of `random` values.
fn rows<T: Copy + Default>(edges: &[T], mut random: impl FnMut() -> T) -> Vec<Row<T>> {
    let pairs = edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b)));
    let pairs = pairs.chain((0..300).map(|_| (random(), random())));
    pairs.map(|(a, b)| Row { a, b, ..Row::default() }).collect()
}

macro_rules! integers {
    ($($test:ident: $ty:ident, |$x:ident| $signed:expr;)*) => {$(
        #[test]
        #[allow(clippy::unnecessary_cast)]
        fn $test() {
            #[kernel]
            fn operate(row: &mut Row<$ty>) {
                let (a, b, $x) = (row.a, row.b, row.a.max($ty::MIN + 1));
                let count = b as u32 % $ty::BITS;
                let (mut quotient, mut remainder) = (0, 0);
                if b != 0 && !(a == $ty::MIN && b == !0) {
                    (quotient, remainder) = (a / b, a % b);
                }
                row.results = [
                    a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), quotient, remainder,
                    a & b, a | b, a ^ b, !a, a << count, a >> count, a >> 3,
                    a.min(b), a.max(b), a.clamp(3, 100), $signed,
                ];
                row.tests = [a == b, a != b, a < b, a <= b, a > b, a >= b, (a < 9) == (b < 9), (a < 9) & (b > 9), (a < 9) ^ true];
                row.casts = Casts(
                    a as u8, a as i8, a as u16, a as i16, a as u32, a as i32, a as u64, a as i64, a as f32, a as f64,
                );
            }

            let edges = [0, 1, 2, 7, 127, !0, !1, $ty::MIN, $ty::MIN + 1, $ty::MAX, $ty::MAX - 1, $ty::MAX / 2 + 1];
            let mut rng = rng();
            let rows = rows(&edges, || rng.random::<$ty>() >> rng.random_range(0..$ty::BITS));
            assert_agrees(&rows, operate, operate::launch);
        }
    )*};
}

integers! {
    u8_means_what_it_does_in_rust: u8, |x| x;
    i8_means_what_it_does_in_rust: i8, |x| -x ^ x.abs();
    u16_means_what_it_does_in_rust: u16, |x| x;
    i16_means_what_it_does_in_rust: i16, |x| -x ^ x.abs();
    u32_means_what_it_does_in_rust: u32, |x| x;
    i32_means_what_it_does_in_rust: i32, |x| -x ^ x.abs();
    u64_means_what_it_does_in_rust: u64, |x| x;
    i64_means_what_it_does_in_rust: i64, |x| -x ^ x.abs();
}

macro_rules! floats {
    ($($test:ident: $ty:ident;)*) => {$(
        #[test]
        #[allow(clippy::unnecessary_cast)]
        fn $test() {
            #[kernel]
            fn operate(row: &mut Row<$ty>) {
                let (a, b) = (row.a, row.b);
                // Plain Rust leaves the order of the zeros open; adding zero makes both positive.
                let (low, high) = (a.min(b) + 0.0, a.max(b) + 0.0);
                row.results = [
                    a + b, a - b, a * b, a / b, a % b, -a.abs(), a.sqrt(), a.floor(), a.ceil(), a.fract(),
                    a.round(), a.round_ties_even(), low, high, a.clamp(-1.0, 2.0) * a.signum(),
                    $ty::from_bits(a.trunc().copysign(b.min(1.0)).to_bits()),
                ];
                row.tests = [a == b, a != b, a < b, a <= b, a > b, a >= b, a.is_nan(), a.is_finite(), a.is_infinite()];
                row.casts = Casts(
                    a as u8, a as i8, a as u16, a as i16, a as u32, a as i32, a as u64, a as i64, a as f32, a as f64,
                );
            }

            let sizes = [0.0, 0.499_999_97, 0.5, 1.0, 2.5, 255.9, 4e4, 8_388_609.0, 3e9, 5e9, 1e19, 2e19, $ty::INFINITY];
            let edges: Vec<$ty> = sizes.into_iter().flat_map(|size| [size, -size]).chain([$ty::NAN]).collect();
            let mut rng = rng();
            let rows = rows(&edges, || rng.random_range(-1.0..1.0) * (2 as $ty).powi(rng.random_range(-20..60)));
            assert_agrees_within_wgsl(&rows, operate, operate::launch, |found, expected| {
                let (a, b) = (expected.a, expected.b);
                for (nth, (found, expected)) in found.results.iter_mut().zip(expected.results).enumerate() {
                    let is_allowed = match nth {
                        3 => allows_quotient(*found, a, b),
                        6 => allows_root(*found, a),
                        // These are computed on the bits.
                        4 | 5 => false,
                        // A zero may have either sign.
                        _ => *found == expected || ![a, b, expected].into_iter().all(is_ordinary),
                    };
                    *found = if is_allowed { expected } else { *found };
                }
            });
        }
    )*};
}

floats! {
    f32_means_what_it_does_in_rust: f32;
    f64_means_what_it_does_in_rust: f64;
}

#[test]
fn overflow_wraps_and_min_and_max_order_the_zeros() {
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    struct Edges {
        byte: u8,
        int: [i32; 3],
        index: u32,
        zeros: [f32; 4],
    }

    #[kernel]
    fn overflow(row: &mut Edges) {
        row.byte += 10;
        row.int = [row.int[0] + 1, -row.int[1], row.int[2] << row.index];
        row.index = ((row.index as usize - 34) >> 63) as u32;
        let [plus, minus, ..] = row.zeros;
        row.zeros = [plus.min(minus), minus.min(plus), plus.max(minus), minus.max(plus)];
    }

    let row =
        Edges { byte: 250, int: [i32::MAX, i32::MIN, 1], index: 33, zeros: [0.0, -0.0, 1.0, 1.0] };
    everywhere(&[row; 20], overflow::launch, |device, found| {
        assert_eq!(
            found[19],
            Edges { byte: 4, int: [i32::MIN, i32::MIN, 2], index: 1, zeros: [0.0; 4] },
            "{device:?}"
        );
        assert_eq!(
            found[0].zeros.map(f32::is_sign_negative),
            [true, true, false, false],
            "{device:?}"
        );
    });
}

#[test]
fn widened_integers_compare_with_constants() {
    #[kernel]
    fn compared(row: &mut (i32, [[bool; 6]; 5])) {
        let n = row.0;
        let wide = [n as i64, n as i8 as i64, n as u32 as i64, n as u64 as i64, n as isize as i64];
        row.1 = wide.map(|x| [x < 1, x >= 0, x > -2, x <= 3, x == -1, x < 1 << 31]);
    }

    let numbers = (-3..5).chain([i32::MIN, i32::MAX, 128]);
    let rows = Vec::from_iter(numbers.map(|n| (n, [[false; 6]; 5])));
    assert_agrees(&rows, compared, compared::launch);
}
