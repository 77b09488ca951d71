//! The way from the user's operators to the functions in `operators`.
//!
//! An operator is a method of its operands. Where they may be numbers, rustc picks the methods here,
//! which give both one type, as Rust's own rule for literals does. Otherwise it finds those of
//! [`Overloads`](super::Overloads).

use super::comparisons::{Equal, Ordered};
use super::forms::{ByValue, Form};
use super::guard::Guard;
use super::operators;
use super::value::Val;
use crate::kernel::domain::Domain;
use crate::scalar::{Bitwise, Integer, Number, Primitive, Signed};

/// The operands of an operator; a unary one has `()` as its second.
pub struct Operands<A, B>(pub A, pub B);

/// The same, with the [`Form`] of each, and a [`Guard`].
pub struct Qualified<A, B, FormA, FormB, G>(pub A, pub B, pub FormA, pub FormB, pub G);

/// The order in `a[i] += b`, which [`Operands::order`] picks.
#[derive(Clone, Copy)]
pub struct Order<const RIGHT_FIRST: bool>;

impl<const RIGHT_FIRST: bool> Order<RIGHT_FIRST> {
    /// Whether `b` is evaluated before `i`.
    #[inline(always)]
    pub fn is_right_first(self) -> bool {
        RIGHT_FIRST
    }
}

macro_rules! methods {
    ($operands:ident $(<$($more:ident),*> guarded by $guard:tt: $g:ident)?) => {
        methods!(@unary $operands [$($($more),*)?] Signed: neg);
        methods!(@unary $operands [$($($more),*)?] Bitwise: not);
        methods!(@binary $operands [$($($more),*)?] [T: Number] T: add sub mul div rem);
        methods!(@binary $operands [$($($more),*)?] [T: Bitwise] T: bit_and bit_or bit_xor);
        methods!(@binary $operands [$($($more),*)?] [T: Integer, U: Integer] U: shl shr);
        methods!(@compare $operands [$($($more),*)?] [$($g)?] [$($guard)?] Equal: eq ne);
        methods!(@compare $operands [$($($more),*)?] [$($g)?] [$($guard)?] Ordered: lt le gt ge);
    };
    (@unary $operands:ident [$($more:ident),*] $bound:ident: $name:ident) => {
        #[expect(missing_docs, reason = "it is the function of its name in `operators`")]
        #[allow(clippy::should_implement_trait, reason = "it takes the domain")]
        impl<T: $bound, D: Domain $(, $more)*> $operands<Val<T, D>, () $(, $more)*> {
            #[inline(always)]
            pub fn $name(self, cx: &D) -> Val<T, D> {
                operators::$name(cx, self.0)
            }
        }
    };
    (@binary $operands:ident [$($more:ident),*] [$($bounds:tt)*] $right:ident: $($name:ident)*) => {
        #[expect(missing_docs, reason = "each is the function of its name in `operators`")]
        #[allow(clippy::should_implement_trait, reason = "they take the domain")]
        impl<$($bounds)*, D: Domain $(, $more)*> $operands<Val<T, D>, Val<$right, D> $(, $more)*> {
            pastey::paste! {$(
                #[inline(always)]
                pub fn $name(self, cx: &D) -> Val<T, D> {
                    operators::$name(cx, self.0, self.1)
                }

                #[inline(always)]
                pub fn [<$name _assign>](self, cx: &D) -> Val<T, D> {
                    operators::$name(cx, self.0, self.1)
                }
            )*}
        }
    };
    (@compare $operands:ident [$($more:ident),*] $g:tt $guard:tt $bound:ident: $($name:ident)*) => {
        impl<A $(, $more)*> $operands<A, A $(, $more)*> {
            $(methods!(@comparison $g $guard $bound $name);)*
        }
    };
    (@comparison [$($g:ident)?] [$($guard:tt)?] $bound:ident $name:ident) => {
        #[doc = concat!("[`", stringify!($bound), "::", stringify!($name), "`].")]
        #[inline(always)]
        #[allow(unused_parens, reason = "without a guard they make a `()`")]
        pub fn $name<D: Domain>(self, cx: &D) -> Val<bool, D>
        where
            A: $bound<D>,
            $($g: Guard<D>)?
        {
            <A as $bound<D>>::$name(cx, self.0, self.1, ($(self.$guard)?))
        }
    };
}
methods!(Operands);
methods!(Qualified<FormA, FormB, G> guarded by 4: G);

impl<T: Primitive, U: Primitive, D: Domain> Operands<Val<T, D>, Val<U, D>> {
    /// For its own types, Rust evaluates the right side of `+=` first. A type parameter is none of
    /// those, and no bound of the user's makes it a `Primitive`.
    pub fn order(self, _: Order<true>) {}
}

impl<T: Primitive, U: Primitive, D: Domain, F> Qualified<Val<T, D>, Val<U, D>, ByValue, F, ()>
where
    F: Form<Val<U, D>, U, Written = U>,
{
    /// As [`Operands::order`], unless the right side is a reference.
    pub fn order(self, _: Order<true>) {}
}
