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
