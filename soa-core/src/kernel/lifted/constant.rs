//! Arithmetic on loop counters and other values that are the same for every row.
//!
//! These stay plain Rust, and are evaluated even where no row is live. So they must wrap and
//! report faults as a row's arithmetic does, and never panic.

use std::any::Any;
use std::ops;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::value::{Lifted, Val, lift};
use crate::Fault;
use crate::kernel::domain::Domain;
use crate::panics::{message_of, silence_expected};
use crate::record::{Convert, Field, Nothing, placeholder, to_mirror};
use crate::scalar::{BinaryOp, Integer, Number, Primitive, Scalar};

#[inline]
fn apply<T: Number>(op: BinaryOp, a: T, b: T) -> T {
    T::from_primitive(a.primitive().binary(op, b.primitive()))
}

/// The operands of an operator. rustc picks their own methods if they may be numbers, and otherwise
/// those of [`OwnOperators`].
pub struct Constants<A, B>(pub A, pub B);

macro_rules! operators {
    (wrapping: $($name:ident $op:ident),*; dividing: $($division:ident $divide:ident),*;
     shifting: $($shift:ident $direction:ident),*;) => {
        #[expect(missing_docs, reason = "each is the operator of its name")]
        #[allow(clippy::should_implement_trait, reason = "they take the domain")]
        impl<T: Number> Constants<T, T> {
            $(#[inline]
            pub fn $name<D>(self, _: &D) -> T {
                apply(BinaryOp::$op, self.0, self.1)
            })*

            $(#[inline]
            pub fn $division<D>(self, _: &D) -> Result<T, Fault> {
                check_division(self.0.primitive(), self.1.primitive())?;
                Ok(apply(BinaryOp::$divide, self.0, self.1))
            })*
        }

        #[expect(missing_docs, reason = "each is the operator of its name")]
        #[allow(clippy::should_implement_trait, reason = "they take the domain")]
        impl<T: Integer, U: Integer> Constants<T, U> {
            $(#[inline]
            pub fn $shift<D>(self, _: &D) -> T {
                apply(BinaryOp::$direction, self.0, T::from_primitive(self.1.primitive().cast()))
            })*
        }

        /// The operators of constants that are not numbers. Each is a call of the user's function.
        #[expect(missing_docs, reason = "each is the operator of its name")]
        pub trait OwnOperators<A, B> {
            /// The operands.
            fn pair(&self) -> (A, B) where A: Copy, B: Copy;

            /// The first, in every row.
            #[inline(always)]
            fn in_rows<D: Domain>(&self, cx: &D) -> Lifted<A, D> where A: Field, B: Copy {
                lift(cx, self.pair().0)
            }

            $(operators!(@own $name $op);)*
            $(operators!(@own $shift $direction);)*

            $(#[inline]
            fn $division<D: Domain, O: Field>(&self, cx: &D) -> Result<O, Fault>
            where
                A: Copy + ops::$divide<B, Output = O>,
                B: Copy,
            {
                let (a, b) = self.pair();
                caught(|| Ok(a.$division(b))).map(|value| noted(cx, value))
            })*
        }
    };
    (@own $name:ident $op:ident) => {
        /// If it panics, all live rows fault, and go on with any value.
        #[inline]
        fn $name<D: Domain, O: Field>(&self, cx: &D) -> O
        where
            A: Copy + ops::$op<B, Output = O>,
            B: Copy,
        {
            let (a, b) = self.pair();
            let result = caught(|| Ok(a.$name(b))).inspect_err(|&fault| fail(cx, fault));
            noted(cx, result.unwrap_or_else(|_| placeholder()))
        }
    };
}
operators! {
    wrapping: add Add, sub Sub, mul Mul;
    dividing: div Div, rem Rem;
    shifting: shl Shl, shr Shr;
}

impl<T: Scalar> Constants<T, ()> {
    /// The constant, in every row. Unlike `lit`, which must allow for a `u128`, this tells at once
    /// that an integer literal is a scalar. That decides between the impls of an operator.
    #[inline(always)]
    pub fn in_rows<D: Domain>(self, cx: &D) -> Val<T, D> {
        Val(cx.literal(self.0.primitive()))
    }
}

impl<A, B> OwnOperators<A, B> for Constants<A, B> {
    #[inline]
    fn pair(&self) -> (A, B)
    where
        A: Copy,
        B: Copy,
    {
        (self.0, self.1)
    }
}

#[inline]
fn check_division<P: Primitive>(a: P, b: P) -> Result<(), Fault> {
    let least = 1 << (8 * size_of::<P>() - 1);
    if P::TYPE.is_integer() && b.to_bits64() == 0 {
        Err(Fault::DivisionByZero)
    } else if P::TYPE.is_signed_integer() && a.to_bits64() == least && b.cast::<i64>() == -1 {
        Err(Fault::DivisionOverflow)
    } else {
        Ok(())
    }
}

/// `index`, if an array of `len` elements has it.
#[inline]
pub fn index(index: usize, len: usize) -> Result<usize, Fault> {
    if index < len { Ok(index) } else { Err(Fault::IndexOutOfRange) }
}

/// The same for a literal, where a branch would cost too much build time. If it is out of range, all
/// live rows fault, and go on with the first element.
#[inline]
pub fn literal_index<D: Domain>(cx: &D, index: usize, len: usize) -> usize {
    if index < len {
        return index;
    }
    fail(cx, Fault::IndexOutOfRange);
    0
}

/// [`index`] of a constant, which may have to be [`noted`]. All live rows fault if there is none.
#[inline]
pub fn checked_index<const IS_NOTED: bool, D: Domain>(
    cx: &D,
    constant: Result<usize, Fault>,
    len: usize,
) -> Option<usize> {
    if IS_NOTED && let Ok(index) = constant {
        noted(cx, index);
    }
    let fault = match constant {
        Ok(index) if index < len => return Some(index),
        Ok(_) => Fault::IndexOutOfRange,
        Err(fault) => fault,
    };
    fail(cx, fault);
    None
}

/// Evaluates a constant that calls the user's functions. This costs nothing if they cannot panic.
///
/// The optimiser boils it down once, before it copies it into each round of an unrolled loop.
#[inline]
pub fn caught<T>(constant: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    match catch_unwind(AssertUnwindSafe(constant)) {
        Ok(result) => result,
        Err(payload) => Err(rare_panic(payload)),
    }
}

/// The fault that the same panic would be in a lifted function. Only the first prints its message.
#[cold]
#[inline(never)]
fn rare_panic(payload: Box<dyn Any + Send>) -> Fault {
    silence_expected();
    match message_of(&*payload).unwrap_or_default() {
        "attempt to divide by zero"
        | "attempt to calculate the remainder with a divisor of zero" => Fault::DivisionByZero,
        "attempt to divide with overflow" | "attempt to calculate the remainder with overflow" => {
            Fault::DivisionOverflow
        }
        message if message.starts_with("index out of bounds") => Fault::IndexOutOfRange,
        _ => Fault::Panic,
    }
}

/// Faults in all live rows.
#[inline]
pub fn fail<D: Domain>(cx: &D, fault: Fault) {
    cx.trap(cx.literal(true), fault);
}

/// `value`, which the user's functions have had a part in. See [`Domain::note`].
#[inline]
pub fn noted<D: Domain, T: Field>(cx: &D, value: T) -> T {
    struct Note<'a, D>(&'a D);

    impl<D: Domain> Convert<Nothing> for Note<'_, D> {
        #[inline(always)]
        fn convert<S: Scalar>(&self, leaf: S) {
            self.0.note(leaf.primitive().to_bits64());
        }
    }
    if const { D::NOTES } {
        to_mirror(value, Note(cx));
    }
    value
}

/// What `Iterator::sum` starts from. For a float that is −0, which keeps the sign of any zero.
#[inline]
pub fn empty_sum<T: Number>() -> T {
    T::from_primitive((-0.0_f32).cast())
}

/// What `Iterator::product` starts from.
#[inline]
pub fn empty_product<T: Number>() -> T {
    T::from_primitive(1_u8.cast())
}

/// `*constant`, whether or not it is still a reference.
pub trait Copied: Copy {
    /// The value itself.
    #[inline(always)]
    fn __soa_copied(&self) -> Self {
        *self
    }
}

impl<T: Copy> Copied for T {}
