//! The operators of `Wrapping<T>`.

use std::num::Wrapping;

use super::comparisons::{Equal, Ordered, Outcome, RecordEqual, RecordOrdered};
use super::guard::Guard;
use super::operators::{self, eq, integer, not, sub};
use super::overloads::{Operator, op};
use super::value::{In, KnownClone, Lifted, Val, assign, read, select};
use crate::kernel::domain::Domain;
use crate::record::{Field, WrappingMirror};
use crate::scalar::{Integer, Primitive};

/// `divide(a, b)`, or `by_minus_one` where `b` is −1, which alone can overflow.
#[inline(always)]
fn without_overflow<D: Domain, T: Integer>(
    cx: &D,
    b: Val<T, D>,
    by_minus_one: Val<T, D>,
    divide: impl FnOnce(Val<T, D>) -> Val<T, D>,
) -> Val<T, D> {
    if const { !T::Primitive::TYPE.is_signed_integer() } {
        return divide(b);
    }
    let is_minus_one = eq(cx, b, integer(cx, -1));
    select(cx, is_minus_one, by_minus_one, divide(select(cx, is_minus_one, integer(cx, 1), b)))
}

#[inline(always)]
fn div<D: Domain, T: Integer>(cx: &D, a: Val<T, D>, b: Val<T, D>) -> Val<T, D> {
    without_overflow(
        cx,
        b,
        neg(cx, a),
        #[inline(always)]
        |b| operators::div(cx, a, b),
    )
}

#[inline(always)]
fn rem<D: Domain, T: Integer>(cx: &D, a: Val<T, D>, b: Val<T, D>) -> Val<T, D> {
    without_overflow(
        cx,
        b,
        integer(cx, 0),
        #[inline(always)]
        |b| operators::rem(cx, a, b),
    )
}

#[inline(always)]
fn neg<D: Domain, T: Integer>(cx: &D, a: Val<T, D>) -> Val<T, D> {
    sub(cx, integer(cx, 0), a)
}

/// `impl Op<Rhs> for Lhs`, where `Right` is `Rhs` without a `&`.
macro_rules! operator {
    ($op:ident<$rhs:ty> for $lhs:ty, $right:ty => $output:ty: |$cx:ident, $a:ident, $b:pat_param| $body:expr) => {
        #[diagnostic::do_not_recommend]
        impl<T: Integer, D: Domain> Operator<op::$op, $rhs, D> for $lhs {
            type Left = Wrapping<T>;
            type Right = $right;
            type Output = $output;

            #[inline(always)]
            fn __soa_operator(
                $cx: &D,
                $a: &mut Lifted<Wrapping<T>, D>,
                $b: Lifted<$right, D>,
            ) -> Lifted<$output, D> {
                $body
            }
        }
    };
}

/// The operator that gives a value, on values and on references. `b` is what the pattern makes of the
/// right operand.
macro_rules! giving {
    ($op:ident<$right:ty>, $b:ident in $pattern:pat, $function:path) => {
        giving!(@each $op, $right, $b in $pattern, $function:
            Wrapping<T>, $right; &Wrapping<T>, $right; Wrapping<T>, &$right; &Wrapping<T>, &$right;);
    };
    (@each $op:ident, $right:ty, $b:ident in $pattern:pat, $function:path: $($lhs:ty, $rhs:ty;)*) => {$(
        operator!($op<$rhs> for $lhs, $right => Wrapping<T>: |cx, a, $pattern| WrappingMirror($function(cx, a.0, $b)));
    )*};
}

/// The same for the operator that assigns.
macro_rules! assigning {
    ($op:ident<$right:ty>, $b:ident in $pattern:pat, $function:path) => {
        assigning!(@each $op, $right, $b in $pattern, $function: $right, &$right);
    };
    (@each $op:ident, $right:ty, $b:ident in $pattern:pat, $function:path: $($rhs:ty),*) => {$(
        operator!($op<$rhs> for Wrapping<T>, $right => (): |cx, a, $pattern| {
            let new = $function(cx, read(cx, a.0), $b);
            assign(cx, &mut a.0, new);
        });
    )*};
}

macro_rules! arithmetic {
    ($($op:ident $assign:ident $function:path;)*) => {$(
        giving!($op<Wrapping<T>>, b in WrappingMirror(b), $function);
        assigning!($assign<Wrapping<T>>, b in WrappingMirror(b), $function);
        assigning!(@each $assign, T, b in b, $function: T);
    )*};
}
arithmetic! {
    Add AddAssign operators::add;
    Sub SubAssign sub;
    Mul MulAssign operators::mul;
    Div DivAssign div;
    Rem RemAssign rem;
    BitAnd BitAndAssign operators::bit_and;
    BitOr BitOrAssign operators::bit_or;
    BitXor BitXorAssign operators::bit_xor;
}
giving!(Shl<usize>, b in b, operators::shl);
giving!(Shr<usize>, b in b, operators::shr);
assigning!(ShlAssign<usize>, b in b, operators::shl);
assigning!(ShrAssign<usize>, b in b, operators::shr);
operator!(Neg<()> for Wrapping<T>, () => Wrapping<T>: |cx, a, ()| WrappingMirror(neg(cx, a.0)));
operator!(Neg<()> for &Wrapping<T>, () => Wrapping<T>: |cx, a, ()| WrappingMirror(neg(cx, a.0)));
operator!(Not<()> for Wrapping<T>, () => Wrapping<T>: |cx, a, ()| WrappingMirror(not(cx, a.0)));
operator!(Not<()> for &Wrapping<T>, () => Wrapping<T>: |cx, a, ()| WrappingMirror(not(cx, a.0)));

#[diagnostic::do_not_recommend]
impl<T: Field<Mirror<In<D>>: KnownClone>, D: Domain> KnownClone for WrappingMirror<T, In<D>> {}

impl<T: Field<Mirror<In<D>>: Equal<D>>, D: Domain> RecordEqual<Self, D> for Wrapping<T> {
    #[inline(always)]
    fn equal(cx: &D, a: Lifted<Self, D>, b: Lifted<Self, D>, guard: impl Guard<D>) -> Val<bool, D> {
        Equal::eq(cx, a.0, b.0, guard)
    }
}

impl<T: Field<Mirror<In<D>>: Ordered<D>>, D: Domain> RecordOrdered<D> for Wrapping<T> {
    #[inline(always)]
    fn compare(cx: &D, a: Lifted<Self, D>, b: Lifted<Self, D>, guard: impl Guard<D>) -> Outcome<D> {
        Ordered::compare(cx, a.0, b.0, guard)
    }
}
