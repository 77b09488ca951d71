//! Types of `bitflags!` as fields and in kernels.

use bitflags::bitflags;
use soa_core::prelude::*;

use crate::support::assert_agrees;

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    struct Inside: u8 {
        const A = 1;
        const B = 2;
        const BOTH = 3;
        const HIGH = 0x80;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Beside(i32);

bitflags! {
    impl Beside: i32 {
        const A = 1;
        const B = 2;
        const HIGH = i32::MIN;
        const _ = 4;
    }
}

#[kernel_fn]
impl Beside {
    fn is_good(self) -> bool {
        self.contains(Self::A) && !self.intersects(Self::HIGH)
    }
}

#[derive(Clone, Copy, Debug, Record)]
struct Row<F> {
    pair: [F; 2],
    out: [F; 14],
    tests: [bool; 7],
    checked: Option<F>,
}

macro_rules! every_method {
    ($($test:ident: $flags:ident, $bits:expr, |$a:ident| $own:expr;)*) => {$(
        #[test]
        fn $test() {
            #[kernel]
            fn flagged(row: &mut Row<$flags>) {
                let [$a, b] = row.pair;
                row.tests = [
                    $a.contains(b),
                    $a.intersects(b),
                    $a.is_empty(),
                    $a.is_all(),
                    $a == b,
                    matches!($a, $flags::B),
                    $own,
                ];
                let (mut changed, mut assigned) = ([$a; 4], $a);
                changed[0].insert(b);
                changed[1].toggle(b);
                changed[2].set(b, b.bits() % 2 == 0);
                if $a != b {
                    changed[3].remove(b);
                    assigned |= $flags::B | $flags::HIGH;
                    assigned ^= b;
                }
                assigned &= !$flags::A;
                assigned -= b - $a;
                row.out = [
                    ($a | b) ^ ($a & $flags::A),
                    $a - b,
                    !$a,
                    $a.union(b).symmetric_difference($a.intersection(b)),
                    $a.difference(b),
                    b.complement(),
                    row.pair.into_iter().fold($flags::empty(), $flags::union),
                    $flags::from_bits_retain($a.bits() >> 1),
                    $flags::from_bits_truncate($flags::bits(&b) >> 1),
                    changed[0],
                    changed[1],
                    changed[2],
                    changed[3],
                    assigned,
                ];
                row.checked = $flags::from_bits($a.bits());
            }

            let values = $bits.map($flags::from_bits_retain);
            let row = |at: usize| Row {
                pair: [values[at / 8], values[at % 8]],
                out: [$flags::empty(); 14],
                tests: [false; 7],
                checked: None,
            };
            assert_agrees(&Vec::from_iter((0..64).map(row)), flagged, flagged::launch);
        }
    )*};
}
every_method! {
    with_the_derive_inside_the_macro: Inside, [0, 1, 2, 3, 0x14, 0x83, 0x81, 0xff], |a| a.contains(Inside::BOTH);
    with_the_macro_beside_the_struct: Beside, [0, 1, 2, 4, 0x13, i32::MIN + 7, i32::MIN + 3, -1], |a| a.is_good();
}
