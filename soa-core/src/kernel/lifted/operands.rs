//! The way from the user's operators to the functions in `operators`, on which an operand that is
//! no scalar gets one error.

use super::enums::as_written;
use super::operators;
use super::value::Val;
use crate::kernel::domain::Domain;
use crate::scalar::{Bitwise, Integer, Number, Scalar, Signed};

/// The operands of an operator; a unary one has `()` as its second.
///
/// As the receiver of a method, they have their types before [`Scalars`] is asked for. As a
/// function's arguments, they would be expected to have the types of its one impl, and mismatch.
pub struct Operands<A, B>(pub A, pub B);

/// Operands that are a `Val<T, D>` and a `B`.
#[diagnostic::on_unimplemented(
    message = "in a kernel, operators work only on numbers, `bool` and enums",
    label = "used on an array, a tuple or a record",
    note = "apply it to each field or element, or write a method in a `#[kernel_fn]` `impl` block"
)]
pub trait Scalars<T: Scalar, B, D: Domain> {
    /// `Val<T, D>`, but unknown after a mistake, which thus causes no second error.
    type Output;

    /// The operands.
    fn values(self) -> (Val<T, D>, B);

    /// `value` itself.
    fn output(value: Val<T, D>) -> Self::Output;
}

#[diagnostic::do_not_recommend]
impl<T: Scalar, B, D: Domain> Scalars<T, B, D> for Operands<Val<T, D>, B> {
    type Output = Val<T, D>;

    #[inline(always)]
    fn values(self) -> (Val<T, D>, B) {
        (self.0, self.1)
    }

    #[inline(always)]
    fn output(value: Val<T, D>) -> Val<T, D> {
        value
    }
}

macro_rules! arithmetic {
    ($($name:ident<T: $bound:ident $(, $count:ident)?>($($b:ident: $right:ident)?);)*) => {$(
        #[inline(always)]
        pub fn $name<T: $bound, $($count: Integer,)? D: Domain>(
            self,
            cx: &D,
        ) -> <Self as Scalars<T, ($(Val<$right, D>)?), D>>::Output
        where
            Self: Scalars<T, ($(Val<$right, D>)?), D>,
        {
            let (a, ($($b)?)) = self.values();
            Self::output(operators::$name(cx, a $(, $b)?))
        }
    )*};
}

macro_rules! comparisons {
    ($($bound:ident: $($name:ident)*;)*) => {$($(
        #[inline(always)]
        pub fn $name<T: Scalar + $bound, D: Domain>(self, cx: &D) -> Val<bool, D>
        where
            Self: Scalars<T, Val<T, D>, D>,
        {
            let (a, b) = self.values();
            let usual = operators::$name(cx, a, b);
            if const { T::VALUES.is_empty() } {
                return usual;
            }
            as_written(cx, [a, b], usual, |a, b| a.$name(&b), |a, b| a.$name(&b))
        }
    )*)*};
}

#[expect(missing_docs, reason = "each is the function of its name in `operators`")]
#[allow(unused_parens, clippy::should_implement_trait, reason = "one macro serves all operators")]
impl<A, B> Operands<A, B> {
    arithmetic! {
        neg<T: Signed>(); not<T: Bitwise>();
        add<T: Number>(b: T); sub<T: Number>(b: T); mul<T: Number>(b: T);
        div<T: Number>(b: T); rem<T: Number>(b: T);
        bit_and<T: Bitwise>(b: T); bit_or<T: Bitwise>(b: T); bit_xor<T: Bitwise>(b: T);
        shl<T: Integer, U>(b: U); shr<T: Integer, U>(b: U);
    }
    comparisons!(PartialEq: eq ne; PartialOrd: lt le gt ge;);
}
