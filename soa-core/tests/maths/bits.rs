//! The methods of integers that move bits, take logarithms or tell of overflow.

use rand::RngExt;
use soa_core::prelude::*;
use soa_core::{Error, Fault};

use crate::support::{Rng, assert_agrees, rng};

/// The bits of two operands, of which each type takes the low ones, and a count.
#[derive(Clone, Copy, Debug, Default, Record)]
pub struct Operands {
    pub a: [u32; 2],
    pub b: [u32; 2],
    pub n: u32,
}

/// Next to 0, to a limit or to the root of a limit of a type with this many bits, or of any size.
fn number(rng: &mut Rng, bits: u32) -> [u32; 2] {
    let near = [0, 1 << (bits - 1), 1 << (bits / 2), 1 << (bits / 2 - 1), 10_u64.pow(bits / 4)];
    let size = match near.get(rng.random_range(0..near.len() + 3)) {
        Some(centre) => centre.wrapping_add_signed(rng.random_range(-2..=2)),
        None => rng.random::<u64>() >> rng.random_range(64 - bits..64),
    };
    let value = if rng.random_ratio(1, 3) { size.wrapping_neg() } else { size };
    [value as u32, (value >> 32) as u32]
}

pub fn operands() -> impl Iterator<Item = Operands> {
    let mut rng = rng();
    (0..3001).map(move |nth| {
        let bits = 8 << (nth % 4);
        let n = rng.random::<u32>() >> [0, 25, 28, 30][rng.random_range(0..4)];
        Operands { a: number(&mut rng, bits), b: number(&mut rng, bits), n }
    })
}

#[kernel_fn]
pub fn size_of_words(words: [u32; 2]) -> usize {
    words[0] as usize | (words[1] as usize) << 32
}

#[kernel_fn]
pub fn words_of_size(size: usize) -> [u32; 2] {
    [size as u32, (size >> 32) as u32]
}

#[derive(Clone, Copy, Debug, Default, Record)]
struct Results {
    numbers: [[u32; 2]; 21],
    counts: [u32; 6],
    flags: [bool; 7],
}

/// A function for each type. Numbers come and go as `usize`, which needs no 64-bit integers.
macro_rules! methods {
    ($($name:ident: $ty:ident, |$a:ident, $b:ident| $own:expr;)*) => {$(
        #[kernel_fn]
        fn $name(operands: &Operands) -> Results {
            let ($a, $b) = (size_of_words(operands.a) as $ty, size_of_words(operands.b) as $ty);
            let (n, positive) = (operands.n, $a.max(1));
            let (sum, difference) = ($a.overflowing_add($b), $a.overflowing_sub($b));
            let (product, power) = ($a.overflowing_mul($b), $a.overflowing_pow(n));
            let (negated, own) = ($a.overflowing_neg(), $own);
            let numbers = [
                $a.rotate_left(n), $a.rotate_right(n), $a.rotate_right(3), $a.swap_bytes(),
                $a.reverse_bits(), $a.wrapping_neg(), $a.wrapping_shl(n), $a.wrapping_shr(n),
                $a.saturating_mul($b), $a.saturating_pow(n), positive.isqrt(),
                sum.0, difference.0, product.0, power.0, negated.0,
                own.0[0], own.0[1], own.0[2], own.0[3], own.0[4],
            ];
            Results {
                numbers: numbers.map(|number| words_of_size(number as usize)),
                counts: [
                    $a.count_zeros(), $a.leading_ones(), $a.trailing_ones(),
                    positive.ilog2(), positive.ilog10(), positive.ilog($b.max(2)),
                ],
                flags: [sum.1, difference.1, product.1, power.1, negated.1, own.1, own.2],
            }
        }
    )*};
}
// One of each kind of register, since each takes seconds to compile.
methods! {
    of_i8: i8, |a, b| (
        [a.wrapping_abs(), a.cast_unsigned() as i8, a.wrapping_pow(b as u32), 0, 0],
        a.is_negative(),
        a.is_positive(),
    );
    of_u32: u32, |a, b| (
        [
            (a >> 1).next_power_of_two(),
            (a >> 1).next_multiple_of((b >> 1).max(1)),
            a.wrapping_add_signed(b as i32),
            a.saturating_add_signed(b.cast_signed()),
            0,
        ],
        a.is_power_of_two(),
        false,
    );
    of_i64: i64, |a, b| ([a.wrapping_abs(), 0, 0, 0, 0], a.is_negative(), a.is_positive());
    of_usize: usize, |a, b| (
        [(a >> 1).next_power_of_two(), a.saturating_add_signed(b as isize), 0, 0, 0],
        a.is_power_of_two(),
        false,
    );
}

#[derive(Clone, Copy, Debug, Record)]
struct Row<const N: usize>(Operands, [Results; N]);

#[kernel]
fn without_64_bits(row: &mut Row<3>) {
    row.1 = [of_i8(&row.0), of_u32(&row.0), of_usize(&row.0)];
}

#[kernel]
fn with_64_bits(row: &mut Row<1>) {
    row.1 = [of_i64(&row.0)];
}

fn rows<const N: usize>() -> Vec<Row<N>> {
    operands().map(|operands| Row(operands, [Results::default(); N])).collect()
}

#[test]
fn methods_of_bits_and_overflow_agree_with_rust() {
    soa_testing::not_in!(Valgrind, "it has many rows");
    assert_agrees(&rows(), without_64_bits, without_64_bits::launch);
    assert_agrees(&rows(), with_64_bits, with_64_bits::launch);
}

#[test]
fn only_64_bit_types_need_64_bit_integers() {
    let Some(device) = soa_testing::least_wgpu(None) else { return };
    let mut table = device
        .upload(&Table::<Row<3>>::from_iter([Row(Operands::default(), Default::default())]))
        .unwrap();
    without_64_bits::launch(&device, &mut table).unwrap();
    assert_eq!(table.download().unwrap().read(0).1.map(|found| found.counts[0]), [8, 32, 64]);
}

#[derive(Clone, Copy, Debug, Record)]
struct Domain {
    method: u32,
    x: i16,
    base: i16,
}

#[kernel]
fn partial(row: &mut Domain) {
    row.method = match row.method {
        0 => row.x.ilog2(),
        1 => row.x.ilog10(),
        2 => row.x.ilog(row.base),
        _ => row.x.isqrt() as u32,
    };
}

#[test]
fn logarithms_and_roots_fault_where_rust_panics() {
    let cases = [(0, 0, 2), (0, -4, 2), (1, 0, 2), (2, 0, 2), (2, 9, 1), (2, 9, -3), (3, -1, 2)];
    for device in soa_testing::all_devices() {
        for (method, x, base) in cases {
            let rows = [Domain { method: 3, x: 0, base: 0 }, Domain { method, x, base }];
            let mut table = device.upload(&Table::<Domain>::from_iter(rows)).unwrap();
            let result = partial::launch(&device, &mut table).and_then(|()| table.download());
            assert!(
                matches!(result, Err(Error::Fault { fault: Fault::Panic, row: 1, .. })),
                "{rows:?} on {device:?}: {result:?}"
            );
        }
    }
}
