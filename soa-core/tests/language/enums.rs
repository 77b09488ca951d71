//! An enum's own `==`, `<` and `clone` mean in a kernel what they mean outside.
#![allow(clippy::non_canonical_clone_impl, clippy::clone_on_copy)]

use std::cmp::{self, Ordering};

use soa_core::prelude::*;

use crate::support::assert_agrees;

#[derive(Copy, Debug, Eq, Record)]
#[repr(u8)]
enum Quality {
    Good,
    Unknown,
    Unchecked,
    Bad,
}

impl Quality {
    fn rank(self) -> u8 {
        [2, 1, 1, 0][self as usize]
    }
}

impl PartialEq for Quality {
    fn eq(&self, other: &Self) -> bool {
        self.rank() == other.rank()
    }
}

impl Ord for Quality {
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank().cmp(&other.rank())
    }
}

impl PartialOrd for Quality {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Clone for Quality {
    fn clone(&self) -> Self {
        if matches!(self, Self::Good) { Self::Unchecked } else { *self }
    }
}

#[test]
fn min_and_max_need_an_ord_that_agrees_with_less_than() {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Record)]
    struct Key(Option<Quality>, u8);

    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Record)]
    enum Reversed {
        First,
        Second,
    }

    #[allow(clippy::derive_ord_xor_partial_ord)]
    impl Ord for Reversed {
        fn cmp(&self, other: &Self) -> Ordering {
            (*other as u8).cmp(&(*self as u8))
        }
    }

    #[kernel]
    fn best(keys: &mut [Key; 2]) {
        keys[0] = keys.iter().copied().max().unwrap();
    }

    #[kernel]
    fn reversed(both: &mut [Reversed; 2]) {
        both[0] = both.iter().copied().min_by_key(|&one| (one, 0)).unwrap();
    }

    let all = [None, Some(Quality::Good), Some(Quality::Unknown), Some(Quality::Unchecked)];
    let rows = Vec::from_iter((0..16).map(|at| [Key(all[at / 4], 1), Key(all[at % 4], 0)]));
    assert_agrees(&rows, best, best::launch);
    let error = reversed::run(&mut Table::<_, Soa>::from([[Reversed::First, Reversed::Second]]))
        .unwrap_err();
    assert!(error.to_string().contains("`Ord` and `PartialOrd` disagree"), "{error}");
}

#[derive(Clone, Copy, Debug, Record)]
struct Graded {
    both: [Quality; 2],
    tests: [bool; 8],
    values: [u8; 4],
}

#[test]
fn impls_that_are_written_by_hand_are_followed_and_patterns_ignore_them() {
    #[kernel]
    fn compared(g: &mut Graded) {
        let [a, b] = g.both;
        let is_between = (Quality::Unknown..Quality::Good).contains(&a);
        g.tests = [
            a == b,
            a != b,
            a < b,
            a <= b,
            a > b,
            a >= b,
            is_between,
            matches!(a, Quality::Unknown),
        ];
        let cloned = g.both.iter().cloned().fold(0, |all, one| 4 * all + one as u8);
        g.values = [cmp::min(a, b) as u8, cmp::max(a, b) as u8, a.clone() as u8, cloned];
    }

    let all = [Quality::Good, Quality::Unknown, Quality::Unchecked, Quality::Bad];
    let row =
        |at: usize| Graded { both: [all[at / 4], all[at % 4]], tests: [false; 8], values: [0; 4] };
    assert_agrees(&Vec::from_iter((0..16).map(row)), compared, compared::launch);
}
