//! The rows for which an operator counts.
//!
//! The right side of `a && b < c` is computed for all live rows, and so is each field's part in `==`.
//! That is harmless for numbers. But an `impl` of the user's may fault, so it runs only in the rows in
//! which Rust would call it.

use super::operators::{bit_and, not};
use super::value::{Val, ValueIn, overwrite, read, unassigned};
use crate::kernel::domain::Domain;

/// Some of the live rows: `()` for all, or `(test, outcome, outer)` for those of `outer` in which
/// `test` has that outcome. It computes nothing until it is used.
pub trait Guard<D: Domain>: Copy {
    /// Whether `test` holds and the row is one of these.
    fn and(self, cx: &D, test: Val<bool, D>) -> Val<bool, D>;

    /// Runs `compute` in these rows. The others get any valid value.
    fn run<V: ValueIn<D>>(self, cx: &D, compute: impl FnOnce() -> V) -> V;
}

impl<D: Domain> Guard<D> for () {
    #[inline(always)]
    fn and(self, _: &D, test: Val<bool, D>) -> Val<bool, D> {
        test
    }

    #[inline(always)]
    fn run<V: ValueIn<D>>(self, _: &D, compute: impl FnOnce() -> V) -> V {
        compute()
    }
}

impl<D: Domain, G: Guard<D>> Guard<D> for (Val<bool, D>, bool, G) {
    #[inline(always)]
    fn and(self, cx: &D, test: Val<bool, D>) -> Val<bool, D> {
        bit_and(cx, rows(cx, self), test)
    }

    #[inline(always)]
    fn run<V: ValueIn<D>>(self, cx: &D, compute: impl FnOnce() -> V) -> V {
        let mut result = unassigned(cx);
        let mut branch = cx.branch(rows(cx, self).0);
        if cx.enter(&mut branch, true, true) {
            overwrite(cx, &mut result, compute());
        }
        cx.enter(&mut branch, false, true);
        cx.join(branch, false);
        read(cx, result)
    }
}

#[inline(always)]
fn rows<D: Domain>(
    cx: &D,
    (test, outcome, outer): (Val<bool, D>, bool, impl Guard<D>),
) -> Val<bool, D> {
    outer.and(cx, if outcome { test } else { not(cx, test) })
}
