//! What the checks share. No kernel uses any of it.

use std::fmt::Display;

use rayon::prelude::*;
use soa_core::Real;
use soa_core::workload::Mismatch;

/// Checks all rows, on all threads, and names the lowest that is wrong.
pub(crate) fn each_row(
    rows: usize,
    check: impl Fn(usize) -> Result<(), Mismatch> + Sync,
) -> Result<(), Mismatch> {
    let rows = (0..rows).into_par_iter().with_min_len(64);
    rows.find_map_first(|row| check(row).err()).map_or(Ok(()), Err)
}

/// Whether `found` is within `allowed` of `expected`. A NaN or an infinity agrees only with itself.
pub(crate) fn is_close<R: Real>(found: R, expected: f64, allowed: f64) -> bool {
    found == R::lit(expected)
        || (found.is_nan() && expected.is_nan())
        || (expected.is_finite()
            && approx::abs_diff_eq!(found.to_f64(), expected, epsilon = allowed))
}

/// [`is_close`], as the verdict on `field` of `row`.
pub(crate) fn close<R: Real>(
    row: usize,
    field: impl Display,
    found: R,
    expected: f64,
    allowed: f64,
) -> Result<(), Mismatch> {
    if is_close(found, expected, allowed) {
        return Ok(());
    }
    Err(Mismatch::new(row, field, found, expected))
}

/// The verdict on a `field` of `row` that must be exact.
pub(crate) fn equal<T: PartialEq + Display>(
    row: usize,
    field: impl Display,
    found: T,
    expected: T,
) -> Result<(), Mismatch> {
    if found == expected { Ok(()) } else { Err(Mismatch::new(row, field, found, expected)) }
}

/// `count` machine epsilons of `size`. A GPU may also take a subnormal number for zero.
pub(crate) fn epsilons<R: Real>(count: f64, size: f64) -> f64 {
    count * (R::EPSILON.to_f64() * size.abs() + R::MIN_POSITIVE.to_f64())
}

/// Whether something passes a cut. Of several cuts, the least decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Passes {
    No,
    /// It is so near the cut that rounding decides.
    Maybe,
    Yes,
}

impl Passes {
    /// The cut `value <= limit`, where rounding may be off by `slack`. A NaN fails.
    pub(crate) fn at_most(value: f64, limit: f64, slack: f64) -> Self {
        if slack.is_finite() && (value - limit).abs() <= slack {
            Self::Maybe
        } else if value <= limit {
            Self::Yes
        } else {
            Self::No
        }
    }
}

/// Checks that `found` is `candidates` in their order, without those that fail.
///
/// The error is a place in `found`, and what should be there.
pub(crate) fn filtered<T: PartialEq>(
    found: impl IntoIterator<Item = T>,
    candidates: impl IntoIterator<Item = (T, Passes)>,
) -> Result<(), (usize, Option<T>)> {
    let (mut found, mut place) = (found.into_iter().peekable(), 0);
    for (candidate, passes) in candidates {
        if passes != Passes::No && found.next_if_eq(&candidate).is_some() {
            place += 1;
        } else if passes == Passes::Yes {
            return Err((place, Some(candidate)));
        }
    }
    found.next().map_or(Ok(()), |_| Err((place, None)))
}

/// An entry of a list, which may be past its end.
pub(crate) fn entry(value: Option<impl Display>) -> String {
    value.map_or_else(|| "nothing".into(), |value| value.to_string())
}

/// Asserts that `check` accepts what `run` makes of `before`, and rejects that with any one error.
#[cfg(test)]
#[track_caller]
pub(crate) fn assert_rejects<T: Clone>(
    before: T,
    run: impl FnOnce(&mut T),
    check: impl Fn(&T, &T) -> Result<(), Mismatch>,
    errors: &[fn(&mut T)],
) {
    let mut after = before.clone();
    run(&mut after);
    assert_eq!(check(&before, &after), Ok(()));
    for (index, error) in errors.iter().enumerate() {
        let mut wrong = after.clone();
        error(&mut wrong);
        assert!(check(&before, &wrong).is_err(), "error {index} went unnoticed");
    }
}
