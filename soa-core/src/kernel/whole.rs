//! What a function that is generic over integers needs of them.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Rem, Shl, Shr, Sub};

use crate::scalar::{Integer, Number};

/// A number, with the operators that a generic plain function needs.
pub trait Operators:
    Number + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Rem<Output = Self>
{
}

impl<T> Operators for T where
    T: Number + Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Rem<Output = T>
{
}

/// An integer, likewise.
pub trait Whole:
    Integer
    + Operators
    + std::ops::Div<Output = Self>
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<Output = Self>
    + Shr<Output = Self>
{
    /// The unsigned integer of the same size.
    type Unsigned: Whole;
    /// The signed one.
    type Signed: Whole;

    fn wrapping_add(self, other: Self) -> Self;
    fn wrapping_sub(self, other: Self) -> Self;
    fn wrapping_mul(self, other: Self) -> Self;
}

/// An unsigned integer. On a signed one, a method that only these have would be some trait's.
pub trait Natural: Whole {}

impl<T: Whole<Unsigned = T>> Natural for T {}

/// A signed integer, likewise.
pub trait SignedWhole: Whole {}

impl<T: Whole<Signed = T>> SignedWhole for T {}

macro_rules! wholes {
    ($($unsigned:ty, $signed:ty;)*) => {$(
        wholes!($unsigned as $unsigned, $signed);
        wholes!($signed as $unsigned, $signed);
    )*};
    ($ty:ty as $unsigned:ty, $signed:ty) => {
        impl Whole for $ty {
            type Unsigned = $unsigned;
            type Signed = $signed;

            #[inline(always)]
            fn wrapping_add(self, other: Self) -> Self {
                <$ty>::wrapping_add(self, other)
            }

            #[inline(always)]
            fn wrapping_sub(self, other: Self) -> Self {
                <$ty>::wrapping_sub(self, other)
            }

            #[inline(always)]
            fn wrapping_mul(self, other: Self) -> Self {
                <$ty>::wrapping_mul(self, other)
            }
        }
    };
}
wholes! { u8, i8; u16, i16; u32, i32; u64, i64; usize, isize; }
