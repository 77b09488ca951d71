//! Which scalars have which operators. Enums have none, so a kernel cannot make an invalid one.

use std::fmt::Debug;

use super::Scalar;

/// An integer or a float.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot do arithmetic on `{Self}`",
    note = "this works only on numbers; in place of `sum` or `product`, write a `fold`",
    note = "convert an `f16` or a `bf16` with `to_f32`, and the result back with `from_f32`"
)]
pub trait Number: Scalar + PartialOrd {
    /// The inverse of [`Scalar::primitive`].
    fn from_primitive(primitive: Self::Primitive) -> Self;
}

/// A number that can be negative.
pub trait Signed: Number {}

/// An integer or a `bool`.
pub trait Bitwise: Scalar {}

/// An integer.
pub trait Integer: Number + Bitwise + Ord {
    /// An unsigned type of at least 32 bits that holds the distance between any two values.
    type Distance: Integer;
}

/// A number that a [`Sum`](crate::Sum), [`Min`](crate::Min) or [`Max`](crate::Max) can hold: one of
/// 32 or 64 bits. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "a sum, minimum or maximum cannot hold `{Self}`",
    note = "use `u32`, `i32`, `u64`, `i64`, `f32` or `f64`"
)]
pub trait Reducible: Number + Debug + Default {}

impl Reducible for u32 {}
impl Reducible for i32 {}
impl Reducible for u64 {}
impl Reducible for i64 {}
impl Reducible for f32 {}
impl Reducible for f64 {}

/// `f32` or `f64`.
pub trait Float: Signed + Reducible {
    /// The unsigned integer of the same size.
    type Bits: Integer;
}

macro_rules! numbers {
    ($($ty:ty),*) => {$(
        impl Number for $ty {
            #[inline(always)]
            fn from_primitive(primitive: Self::Primitive) -> Self {
                primitive as Self
            }
        }
    )*};
}
numbers!(u8, i8, u16, i16, u32, i32, u64, i64, usize, isize, f32, f64);

macro_rules! integers {
    ($($ty:ty: $distance:ty),*) => {$(
        impl Bitwise for $ty {}
        impl Integer for $ty {
            type Distance = $distance;
        }
    )*};
}
integers!(u8: u32, u16: u32, u32: u32, u64: u64, usize: usize);
integers!(i8: u32, i16: u32, i32: u32, i64: u64, isize: usize);

impl Bitwise for bool {}

impl Signed for i8 {}
impl Signed for i16 {}
impl Signed for i32 {}
impl Signed for i64 {}
impl Signed for isize {}
impl Signed for f32 {}
impl Signed for f64 {}

impl Float for f32 {
    type Bits = u32;
}

impl Float for f64 {
    type Bits = u64;
}
