//! Arithmetic on loop counters and other values that are the same for every row.
//!
//! These stay plain Rust, and are evaluated even where no row is live. So they must wrap and
//! report faults as a row's arithmetic does, and never panic.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::Fault;
use crate::kernel::domain::Domain;
use crate::panics::{message_of, silence_expected};
use crate::record::{Convert, Field, Nothing, to_mirror};
use crate::scalar::{BinaryOp, Integer, Number, Primitive, Scalar};

#[inline]
fn apply<T: Number>(op: BinaryOp, a: T, b: T) -> T {
    T::from_primitive(a.primitive().binary(op, b.primitive()))
}

macro_rules! wrapping {
    ($($name:ident: $op:ident),*) => {$(
        #[doc = concat!("`BinaryOp::", stringify!($op), "`.")]
        #[inline]
        pub fn $name<T: Number>(a: T, b: T) -> T {
            apply(BinaryOp::$op, a, b)
        }
    )*};
}
wrapping!(add: Add, sub: Sub, mul: Mul);

macro_rules! dividing {
    ($($name:ident: $op:ident),*) => {$(
        #[doc = concat!("`BinaryOp::", stringify!($op), "`.")]
        #[inline]
        pub fn $name<T: Number>(a: T, b: T) -> Result<T, Fault> {
            check_division(a.primitive(), b.primitive())?;
            Ok(apply(BinaryOp::$op, a, b))
        }
    )*};
}
dividing!(div: Div, rem: Rem);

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

macro_rules! shifting {
    ($($name:ident: $op:ident),*) => {$(
        #[doc = concat!("`BinaryOp::", stringify!($op), "`.")]
        #[inline]
        pub fn $name<T: Integer, U: Integer>(a: T, count: U) -> T {
            apply(BinaryOp::$op, a, T::from_primitive(count.primitive().cast()))
        }
    )*};
}
shifting!(shl: Shl, shr: Shr);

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
