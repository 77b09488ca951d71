//! `==`, `<`, `cmp::min` and `clone`, for which an enum may have a meaning of its own.

use super::constant::caught;
use super::operators::{bit_and, eq};
use super::value::{Val, lift, select};
use crate::kernel::domain::{Domain, step};
use crate::scalar::Scalar;

/// What `written` makes of `a` and `b`, given that `usual` makes `result` of their discriminants.
///
/// An enum has few values, so each pair is tried on the host, and those that differ get a select.
/// For a derived impl none does, and the optimiser removes the loops.
#[inline(always)]
pub(super) fn as_written<D: Domain, T: Scalar, U: Scalar>(
    cx: &D,
    [a, b]: [Val<T, D>; 2],
    mut result: Val<U, D>,
    usual: impl Fn(T::Primitive, T::Primitive) -> U::Primitive,
    written: impl Fn(T, T) -> U,
) -> Val<U, D> {
    if const { T::VALUES.is_empty() } {
        return result;
    }
    step!(cx, {
        for &x in T::VALUES {
            for &y in T::VALUES {
                let found = caught(|| Ok(written(x, y)));
                if found.is_ok_and(|found| found.primitive() == usual(x.primitive(), y.primitive()))
                {
                    continue;
                }
                let is_pair = bit_and(cx, eq(cx, a, lift(cx, x)), eq(cx, b, lift(cx, y)));
                match found {
                    Ok(found) => result = select(cx, is_pair, lift(cx, found), result),
                    Err(fault) => cx.trap(is_pair.0, fault),
                }
            }
        }
        result
    })
}
