//! The loops and the calls of the library's vectors and matrices.

use super::constant_loop::{Steps, repeat};
use crate::kernel::domain::Domain;

/// Runs the body of a method or an operator through `Arithmetic::apart`.
#[inline(always)]
pub fn matrix_function<D: Domain, T>(cx: &D, body: impl FnOnce() -> T) -> T {
    cx.apart(body)
}

/// [`repeat`], for at most `SIZE` rows or columns.
///
/// Without optimisation, each copy of the body has stack of its own, which for an inverse comes to
/// megabytes. So a debug build keeps the loop, as does a recording, which is the same either way.
#[inline(always)]
pub fn repeat_over_size<const SIZE: usize, D: Domain>(
    cx: &D,
    steps: Steps<usize>,
    exits: bool,
    body: impl FnMut(usize),
) {
    if const { cfg!(debug_assertions) || D::RECORDS } {
        repeat::<0, D, usize>(cx, steps, exits, body);
    } else {
        repeat::<SIZE, D, usize>(cx, steps, exits, body);
    }
}
