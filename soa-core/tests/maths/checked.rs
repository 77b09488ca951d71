//! The `checked_` methods of integers.

use soa_core::prelude::*;

use super::bits::{Operands, operands, size_of_words, words_of_size};
use crate::support::assert_agrees;

#[derive(Clone, Copy, Debug, Default, Record)]
struct Results {
    numbers: [Option<[u32; 2]>; 16],
    logarithms: [Option<u32>; 3],
}

/// A function for each type, with the methods that only its signedness has.
macro_rules! methods {
    ($($name:ident: $ty:ident, |$a:ident, $b:ident| $own:expr;)*) => {$(
        #[kernel_fn]
        fn $name(operands: &Operands) -> Results {
            let ($a, $b) = (size_of_words(operands.a) as $ty, size_of_words(operands.b) as $ty);
            let (n, own) = (operands.n, $own);
            let numbers = [
                $a.checked_add($b), $a.checked_sub($b), $a.checked_mul($b), $a.checked_div($b),
                $a.checked_rem($b), $a.checked_div_euclid($b), $ty::checked_rem_euclid($a, $b),
                $a.checked_neg(), $a.checked_shl(n), $a.checked_shr(n), $a.checked_pow(n),
                own[0], own[1], own[2], own[3], own[4],
            ];
            Results {
                numbers: numbers.map(|found| found.map(|number| words_of_size(number as usize))),
                logarithms: [$a.checked_ilog2(), $a.checked_ilog10(), $a.checked_ilog($b)],
            }
        }
    )*};
}
// One of each kind of register, since each takes seconds to compile.
methods! {
    of_u16: u16, |a, b| [
        a.checked_add_signed(b as i16),
        a.checked_sub_signed(b as i16),
        a.checked_signed_diff(b).map(|difference| difference as u16),
        a.checked_next_multiple_of(b),
        a.checked_next_power_of_two(),
    ];
    of_i32: i32, |a, b| [
        a.checked_add_unsigned(b as u32),
        a.checked_sub_unsigned(b as u32),
        a.checked_abs(),
        a.checked_isqrt(),
        a.checked_div(-1),
    ];
    of_isize: isize, |a, b| [a.checked_add_unsigned(b as usize), a.checked_abs(), a.checked_rem(-1), None, None];
    of_u64: u64, |a, b| [a.checked_add_signed(b as i64), a.checked_next_power_of_two(), a.checked_div(0), None, None];
}

#[derive(Clone, Copy, Debug, Record)]
struct Row<const N: usize>(Operands, [Results; N]);

#[kernel]
fn without_64_bits(row: &mut Row<3>) {
    row.1 = [of_u16(&row.0), of_i32(&row.0), of_isize(&row.0)];
}

#[kernel]
fn with_64_bits(row: &mut Row<1>) {
    row.1 = [of_u64(&row.0)];
}

fn rows<const N: usize>() -> Vec<Row<N>> {
    operands().map(|operands| Row(operands, [Results::default(); N])).collect()
}

#[test]
fn checked_methods_agree_with_rust() {
    soa_testing::not_in!(Valgrind, "it has many rows");
    assert_agrees(&rows(), without_64_bits, without_64_bits::launch);
    assert_agrees(&rows(), with_64_bits, with_64_bits::launch);
}

#[test]
fn a_none_has_the_bytes_that_the_plain_function_gives_it_and_needs_no_64_bit_integers() {
    let mut expected = rows::<3>()[..200].to_vec();
    let before = Table::<_, Soa>::from_iter(expected.iter().copied());
    expected.iter_mut().for_each(without_64_bits);
    let expected = Table::<_, Soa>::from_iter(expected);
    for device in soa_testing::all_devices().into_iter().chain(soa_testing::least_wgpu(None)) {
        let mut table = device.upload(&before).unwrap();
        without_64_bits::launch(&device, &mut table).unwrap();
        let found = table.download().unwrap();
        let bytes = |table: &Table<_, Soa>| table.to_layout::<Aos>().as_bytes().to_vec();
        assert!(bytes(&found) == bytes(&expected), "{device:?}");
    }
}
