//! `==`, `<`, `cmp::min` and `clone`, for which an enum may have a meaning of its own.

use super::constant::caught;
use super::guard::Guard;
use super::operators::{bit_and, eq, lt};
use super::value::{In, KnownClone, Val, ValueIn, lift, read, select};
use crate::kernel::domain::{Domain, step};
use crate::record::{At, Field, Zip};
use crate::scalar::Scalar;

/// What `written` makes of `a` and `b`, given that `usual` makes `result` of their discriminants.
///
/// An enum has few values, so each pair is tried on the host, and those that differ get a select.
/// For a derived impl none does, and the optimiser removes the loops.
#[inline(always)]
pub(super) fn as_written<D: Domain, T: Scalar, U: Scalar>(
    cx: &D,
    operands: [Val<T, D>; 2],
    result: Val<U, D>,
    usual: impl Fn(T::Primitive, T::Primitive) -> U::Primitive,
    written: impl Fn(T, T) -> U,
) -> Val<U, D> {
    as_written_in(cx, (), operands, result, usual, written)
}

/// The same, where only the rows of `guard` fault if `written` panics.
#[inline(always)]
pub(super) fn as_written_in<D: Domain, T: Scalar, U: Scalar>(
    cx: &D,
    guard: impl Guard<D>,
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
                    Err(fault) => cx.trap(guard.and(cx, is_pair).0, fault),
                }
            }
        }
        result
    })
}

/// `std::cmp::min`.
#[inline(always)]
pub fn min<D: Domain, T: Scalar + Ord>(cx: &D, a: Val<T, D>, b: Val<T, D>) -> Val<T, D> {
    let least = Val(cx.select::<T::Primitive>(lt(cx, b, a).0, b.0, a.0));
    as_written(cx, [a, b], least, |a, b| if b < a { b } else { a }, std::cmp::min)
}

/// `std::cmp::max`.
#[inline(always)]
pub fn max<D: Domain, T: Scalar + Ord>(cx: &D, a: Val<T, D>, b: Val<T, D>) -> Val<T, D> {
    let greatest = Val(cx.select::<T::Primitive>(lt(cx, b, a).0, a.0, b.0));
    as_written(cx, [a, b], greatest, |a, b| if b < a { a } else { b }, std::cmp::max)
}

/// `place.clone()`.
#[inline(always)]
pub fn cloned<D: Domain, V: ValueIn<D> + KnownClone>(cx: &D, place: V) -> V {
    struct Clones<'a, D>(&'a D);
    impl<D: Domain> Zip<In<D>, In<D>> for Clones<'_, D> {
        #[inline]
        #[expect(clippy::clone_on_copy, reason = "an enum's `clone` may be written by hand")]
        fn leaves<S: Scalar>(&mut self, copy: &mut Val<S, D>, _: &Val<S, D>, _: At) {
            *copy = as_written(self.0, [*copy; 2], *copy, |a, _| a, |a, _| a.clone());
        }
    }
    let mut value = read(cx, place);
    V::Plain::zip::<In<D>, In<D>>(&mut value, &place, At::START, &mut Clones(cx));
    value
}
