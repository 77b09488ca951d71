//! The loops and the calls of the library's vectors and matrices.
//!
//! They are written out and inlined only where that pays. Without optimisation, each copy of a loop's
//! body has stack of its own, which for the inverse of a matrix would come to megabytes.

use super::constant_loop::{Steps, repeat};
use crate::kernel::domain::Domain;

/// Whether to leave it to the optimiser. What is recorded is the same either way.
const fn is_compact<D: Domain>() -> bool {
    cfg!(debug_assertions) || D::RECORDS
}

/// Runs the body of a method or an operator.
#[inline(always)]
pub fn matrix_function<D: Domain, T>(cx: &D, body: impl FnOnce() -> T) -> T {
    #[inline]
    fn apart<D: Domain, T>(cx: &D, body: impl FnOnce() -> T) -> T {
        cx.step(body)
    }
    if const { is_compact::<D>() } { apart(cx, body) } else { body() }
}

/// [`repeat`], for at most `SIZE` rows or columns.
#[inline(always)]
pub fn repeat_over_size<const SIZE: usize, D: Domain>(
    cx: &D,
    steps: Steps<usize>,
    exits: bool,
    body: impl FnMut(usize),
) {
    if const { is_compact::<D>() } {
        repeat::<0, D, usize>(cx, steps, exits, body);
    } else {
        repeat::<SIZE, D, usize>(cx, steps, exits, body);
    }
}
