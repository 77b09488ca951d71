//! Operators that a `#[kernel_fn] impl` gives to a type.

use std::ops;

use super::forms::{ByValue, Form, Once};
use super::guard::Guard;
use super::operands::{Operands, Order, Qualified};
use super::operators::not;
use super::value::{In, Lifted, Val, ValueIn, read, variable};
use crate::kernel::domain::Domain;
use crate::record::{Family, Field};
use crate::scalar::Scalar;

/// What `#[kernel_fn]` makes of `impl Op<Rhs> for Self`. `Op` is the type in [`op`] of that trait's
/// name, and `Rhs` is `()` for a unary operator.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use this operator of `{Self}`; put `#[kernel_fn]` on its `impl` block",
    label = "needs `#[kernel_fn]`",
    note = "each operator has an `impl` block of its own, and so have `+=` and an operator on references",
    note = "convert an `f16` or a `bf16` with `to_f32`, and the result back with `from_f32`",
    note = "to compute with a type of another crate, use its components or convert it: `soa_core::linalg::Vector::from(v)`",
    note = "the operators of a `bitflags!` type need soa-core's feature `bitflags`"
)]
pub trait Operator<Op, Rhs, D: Domain> {
    /// `Self`, without a `&`.
    type Left: Field;
    /// `Rhs`, without a `&`.
    type Right: Field;
    /// The result; `()` for an operator that assigns.
    type Output: Field;

    /// The lifted function. Only an operator that assigns changes `left`.
    fn __soa_operator(
        cx: &D,
        left: &mut Lifted<Self::Left, D>,
        right: Lifted<Self::Right, D>,
    ) -> Lifted<Self::Output, D>;
}

/// `X`, but only once rustc knows the type `T`, if that is a literal's.
///
/// The impls of `std`'s trait must decide a literal's type, as in the plain function. Asked any
/// earlier, [`Operator`] would decide it by those that have the attribute, which may be fewer.
type After<T, X> = Once<<T as Field>::Mirror<Primitives>, X>;

/// See [`After`].
pub struct Primitives;

impl Family for Primitives {
    type Of<T: Scalar> = T::Primitive;
}

macro_rules! overloads {
    (unary: $($unary:ident $Unary:ident),*; binary: $($name:ident $Trait:ident),*;) => { pastey::paste! {
        /// A type for each trait of an operator.
        #[expect(missing_docs, reason = "each stands for std's trait of that name")]
        pub mod op {
            $(pub struct $Unary;)*
            $(pub struct $Trait; pub struct [<$Trait Assign>];)*
            pub struct PartialEq;
            pub struct PartialOrd;
        }

        /// The operators of what is not a number. The methods take `&self`, so that those of
        /// [`Operands`] come first.
        #[expect(missing_docs, reason = "each is the operator of its name")]
        pub trait Overloads<A, B, FormA, FormB, G> {
            /// The operands and the guard.
            fn parts(&self) -> (A, B, G) where A: Copy, B: Copy, G: Copy;

            $(overloads!(@method $unary $Unary [P: ops::$Unary<Output = O>]);)*
            $(
                overloads!(@method $name $Trait [P: ops::$Trait<Q, Output = O>]);

                /// The new value of the left operand.
                #[inline(always)]
                fn [<$name _assign>]<D: Domain, Y, Q>(&self, cx: &D) -> A
                where
                    A: ValueIn<D, Plain: ops::[<$Trait Assign>]<Q>>,
                    B: ValueIn<D, Plain = Y>,
                    Y: Field<Mirror<In<D>> = B>,
                    G: Copy,
                    FormA: Form<A, A::Plain, Written = A::Plain>,
                    FormB: Form<B, Y, Written = Q>,
                    After<Y, A::Plain>: Operator<
                        op::[<$Trait Assign>], Q, D, Left = A::Plain, Right = Y, Output = (),
                    >,
                {
                    let (left, right, _) = self.parts();
                    let mut left = variable(cx, left);
                    <A::Plain as Operator<op::[<$Trait Assign>], Q, D>>::__soa_operator(cx, &mut left, right);
                    read(cx, left)
                }
            )*

            overloads!(@equality eq |_, equal| equal);
            overloads!(@equality ne not);

            /// For a trait's method, Rust evaluates the left side of `+=` first.
            fn order(&self, _: Order<false>) {}
        }
    }};
    (@method $name:ident $Trait:ident [$($plain:tt)*]) => {
        #[inline(always)]
        fn $name<D: Domain, X, Y, P, Q, O: Field>(&self, cx: &D) -> Lifted<O, D>
        where
            A: ValueIn<D, Plain = X>,
            B: ValueIn<D, Plain = Y>,
            X: Field<Mirror<In<D>> = A>,
            Y: Field<Mirror<In<D>> = B>,
            G: Guard<D>,
            FormA: Form<A, X, Written = P>,
            FormB: Form<B, Y, Written = Q>,
            $($plain)*,
            After<X, After<Y, P>>: Operator<op::$Trait, Q, D, Left = X, Right = Y, Output = O>,
            Lifted<O, D>: ValueIn<D>,
        {
            let (mut left, right, guard) = self.parts();
            guard.run(cx, #[inline(always)] || <P as Operator<op::$Trait, Q, D>>::__soa_operator(cx, &mut left, right))
        }
    };
    (@equality $name:ident $finish:expr) => {
        /// Of two different types.
        #[inline(always)]
        fn $name<D: Domain, P, Q>(&self, cx: &D) -> Val<bool, D>
        where
            A: ValueIn<D, Plain = P>,
            B: ValueIn<D, Plain = Q>,
            G: Guard<D>,
            P: Field<Mirror<In<D>> = A> + PartialEq<Q>,
            Q: Field<Mirror<In<D>> = B>,
            After<P, After<Q, P>>: Operator<op::PartialEq, Q, D, Left = P, Right = Q, Output = bool>,
        {
            let (mut left, right, guard) = self.parts();
            ($finish)(cx, guard.run(cx, #[inline(always)] || <P as Operator<op::PartialEq, Q, D>>::__soa_operator(cx, &mut left, right)))
        }
    };
}

overloads! {
    unary: neg Neg, not Not;
    binary: add Add, sub Sub, mul Mul, div Div, rem Rem, bit_and BitAnd, bit_or BitOr, bit_xor BitXor,
        shl Shl, shr Shr;
}

impl<A, B> Overloads<A, B, ByValue, ByValue, ()> for Operands<A, B> {
    #[inline(always)]
    fn parts(&self) -> (A, B, ())
    where
        A: Copy,
        B: Copy,
    {
        (self.0, self.1, ())
    }
}

impl<A, B, FormA, FormB, G> Overloads<A, B, FormA, FormB, G> for Qualified<A, B, FormA, FormB, G> {
    #[inline(always)]
    fn parts(&self) -> (A, B, G)
    where
        A: Copy,
        B: Copy,
        G: Copy,
    {
        (self.0, self.1, self.4)
    }
}
