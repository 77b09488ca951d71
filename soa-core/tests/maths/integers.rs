//! Methods of integers.

use rand::RngExt;
use soa_core::prelude::*;
use soa_core::{Error, Fault};

use crate::support::{Rng, assert_agrees, everywhere, rng};

/// A record for each type, with a method that calls all that the type has.
macro_rules! cases {
    ($($name:ident: $ty:ident, |$a:ident, $b:ident, $divisor:ident| $own:expr;)*) => {$(
        #[derive(Clone, Copy, Debug, Default, Record)]
        struct $name {
            a: $ty,
            b: $ty,
            divisor: $ty,
            base: $ty,
            n: u32,
            out: [$ty; 6],
            counts: [u32; 3],
            unsigned: [u64; 3],
        }

        #[kernel_fn]
        impl $name {
            fn call_all(&mut self) {
                let ($a, $b, $divisor) = (self.a, self.b, self.divisor);
                self.out = [
                    $a.saturating_add($b),
                    $a.saturating_sub($b),
                    $a.div_euclid($divisor),
                    $a.rem_euclid($divisor),
                    self.base.pow(self.n),
                    ($a % 5).pow(3),
                ];
                self.counts = [$a.count_ones(), $a.leading_zeros(), $a.trailing_zeros()];
                let own = $own;
                self.unsigned = [$a.abs_diff($b) as u64, own.0 as u64, own.1 as u64];
            }
        }

        impl $name {
            /// A case in which Rust does not panic.
            fn random(rng: &mut Rng) -> Self {
                let mut number = || match rng.random_range(0..4) {
                    0 => rng.random_range(-4..=4i8) as $ty,
                    1 => $ty::MAX.wrapping_add(rng.random_range(-2..=2i8) as $ty),
                    _ => rng.random::<$ty>() >> rng.random_range(0..$ty::BITS),
                };
                let (a, b, base) = (number(), number(), number());
                let divisor = if a.checked_div(b).is_some() { b } else { 3 };
                let most = rng.random_range(0..70);
                let n = (0..=most).rfind(|&n| base.checked_pow(n).is_some()).unwrap();
                Self { a, b, divisor, base, n, ..Self::default() }
            }
        }
    )*};
}
// One of each kind of register, since each takes seconds to compile.
cases! {
    I8: i8, |a, b, divisor| (a.signum(), a.unsigned_abs());
    U32: u32, |a, b, divisor| (a.div_ceil(divisor), a.is_multiple_of(b));
    I64: i64, |a, b, divisor| (a.signum(), a.unsigned_abs());
}

#[derive(Clone, Copy, Debug, Record)]
struct All(I8, U32, I64);

#[kernel]
fn call_all(all: &mut All) {
    all.0.call_all();
    all.1.call_all();
    all.2.call_all();
}

fn random(rng: &mut Rng) -> All {
    All(I8::random(rng), U32::random(rng), I64::random(rng))
}

#[test]
fn methods_of_integers_agree_with_rust() {
    let mut rng = rng();
    let rows: Vec<_> = (0..1001).map(|_| random(&mut rng)).collect();
    assert_agrees(&rows, call_all, call_all::launch);
}

#[test]
fn a_power_wraps() {
    let mut row = random(&mut rng());
    (row.2.base, row.2.n) = (-7, u32::MAX - 8);
    everywhere(&[row], call_all::launch, |device, found| {
        assert_eq!(found[0].2.out[4], (-7i64).wrapping_pow(u32::MAX - 8), "{device:?}");
    });
}

#[test]
fn euclidean_division_faults_where_rust_panics() {
    for (divisor, expected) in [(0, Fault::DivisionByZero), (-1, Fault::DivisionOverflow)] {
        let mut row = random(&mut rng());
        (row.2.a, row.2.divisor) = (i64::MIN, divisor);
        let result = call_all::run(&mut Table::<All>::from_iter([row]));
        assert!(
            matches!(result, Err(Error::Fault { fault, .. }) if fault == expected),
            "{result:?}"
        );
    }
}
