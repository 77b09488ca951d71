//! Arithmetic on one value: the definition that SIMD lanes and GPUs must agree with.

use std::cmp::Ordering;
use std::fmt::Debug;

use super::vector::Vectorised;
use super::{BinaryOp, CompareOp, PrimitiveType, ScalarType, UnaryOp};

/// A value that a kernel holds in one register: a `Primitive`, a 16-bit float or a field-less enum.
///
/// # Safety
///
/// `Self` has the bytes of `self.primitive()`. Every value of the primitive is a valid `Self`, or
/// else exactly those in `VARIANTS` are. The primitive of `STORED` is `Self::Primitive`.
pub unsafe trait Scalar: Copy + Send + Sync + 'static {
    /// What registers hold the value as, and what a kernel compares and computes with.
    type Primitive: Primitive;
    /// What tables and files know the value as.
    const STORED: ScalarType = Self::Primitive::STORED;
    /// Some valid value, for a register that nothing has been written to yet.
    const BLANK: Self;
    /// For an enum, each variant.
    const VALUES: &'static [Self] = &[];
    /// For an enum, each variant's name and bits.
    const VARIANTS: &'static [(&'static str, u64)] = &[];

    /// The value as a register holds it.
    fn primitive(self) -> Self::Primitive;
}

/// The inverse of [`Scalar::primitive`].
///
/// # Panics
///
/// If `S` is an enum.
#[inline(always)]
pub(crate) fn number_of<S: Scalar>(primitive: S::Primitive) -> S {
    assert!(S::VARIANTS.is_empty(), "an enum is no number");
    // SAFETY: by the trait's contract, `S` has the bytes of its primitive, and any are valid.
    unsafe { std::mem::transmute_copy(&primitive) }
}

/// One of the types of [`PrimitiveType`], or a 64-bit `usize` or `isize`.
pub trait Primitive: Scalar<Primitive = Self> + Vectorised + Debug + PartialOrd {
    /// This type, as a value.
    const TYPE: PrimitiveType = Self::STORED.primitive();
    /// Whether this is `usize` or `isize`, which SIMD lanes and GPUs keep as two `u32`s.
    const IS_SIZE: bool = false;

    /// The stored bytes, extended with zeros.
    fn to_bits64(self) -> u64;
    /// The value stored as the low bytes of `bits`.
    fn from_bits64(bits: u64) -> Self;
    /// The value in a type that holds it exactly.
    fn widen(self) -> Wide;
    /// Converts as `as` does.
    fn narrow(wide: Wide) -> Self;
    /// Applies an operation that this type has.
    fn unary(self, op: UnaryOp) -> Self;
    /// Applies an operation that this type has.
    fn binary(self, op: BinaryOp, other: Self) -> Self;

    /// `self * factor + addend` of floats, with one rounding.
    fn fused(self, _factor: Self, _addend: Self) -> Self {
        unreachable!("a float operation on an integer")
    }

    /// Compares as Rust does.
    #[inline(always)]
    fn compare(self, op: CompareOp, other: Self) -> bool {
        match op {
            CompareOp::Eq => self == other,
            CompareOp::Ne => self != other,
            CompareOp::Lt => self < other,
            CompareOp::Le => self <= other,
            CompareOp::Gt => self > other,
            CompareOp::Ge => self >= other,
        }
    }

    /// Converts as `as` does.
    #[inline(always)]
    fn cast<Q: Primitive>(self) -> Q {
        Q::narrow(self.widen())
    }
}

/// Any primitive without loss, so that a cast is two steps and not a table of every pair.
#[derive(Clone, Copy)]
pub enum Wide {
    Unsigned(u64),
    Signed(i64),
    F32(f32),
    F64(f64),
}

macro_rules! scalar {
    ($($ty:ty as $primitive:ty: $stored:ident = $blank:expr),*) => {$(
        // SAFETY: the two have the same bytes.
        unsafe impl Scalar for $ty {
            type Primitive = $primitive;
            const STORED: ScalarType = ScalarType::$stored;
            const BLANK: Self = $blank;

            #[inline(always)]
            fn primitive(self) -> $primitive {
                self as $primitive
            }
        }
    )*};
}
scalar!(
    bool as bool: Bool = false,
    u8 as u8: U8 = 0,
    i8 as i8: I8 = 0,
    u16 as u16: U16 = 0,
    i16 as i16: I16 = 0,
    u32 as u32: U32 = 0,
    i32 as i32: I32 = 0,
    u64 as u64: U64 = 0,
    i64 as i64: I64 = 0,
    f32 as f32: F32 = 0.0,
    f64 as f64: F64 = 0.0
);
#[cfg(target_pointer_width = "64")]
scalar!(usize as usize: U64 = 0, isize as isize: I64 = 0);
#[cfg(target_pointer_width = "32")]
scalar!(usize as u32: U32 = 0, isize as i32: I32 = 0);

#[cfg(feature = "half")]
macro_rules! half_floats {
    ($($ty:ident: $stored:ident),*) => {$(
        // SAFETY: it is a `repr(transparent)` struct of its bits, and any bits are valid.
        unsafe impl Scalar for half::$ty {
            type Primitive = u16;
            const STORED: ScalarType = ScalarType::$stored;
            const BLANK: Self = Self::ZERO;

            #[inline(always)]
            fn primitive(self) -> u16 {
                self.to_bits()
            }
        }
    )*};
}
#[cfg(feature = "half")]
half_floats!(f16: F16, bf16: Bf16);

// SAFETY: it is `repr(i8)`, and has these three variants.
unsafe impl Scalar for Ordering {
    type Primitive = i8;
    const BLANK: Self = Self::Equal;
    const VALUES: &'static [Self] = &[Self::Less, Self::Equal, Self::Greater];
    const VARIANTS: &'static [(&'static str, u64)] =
        &[("Less", 0xff), ("Equal", 0), ("Greater", 1)];

    #[inline(always)]
    fn primitive(self) -> i8 {
        self as i8
    }
}

macro_rules! conversions {
    ($wide:ident) => {
        #[inline(always)]
        fn widen(self) -> Wide {
            Wide::$wide(self as _)
        }

        #[inline(always)]
        fn narrow(wide: Wide) -> Self {
            match wide {
                Wide::Unsigned(value) => value as Self,
                Wide::Signed(value) => value as Self,
                Wide::F32(value) => value as Self,
                Wide::F64(value) => value as Self,
            }
        }
    };
}

macro_rules! integer {
    ($($ty:ty, $unsigned:ty, $wide:ident $(, $is_size:literal)?;)*) => {$(
        impl Primitive for $ty {
            $(const IS_SIZE: bool = $is_size;)?

            conversions!($wide);

            #[inline(always)]
            fn to_bits64(self) -> u64 {
                self as $unsigned as u64
            }

            #[inline(always)]
            fn from_bits64(bits: u64) -> Self {
                bits as Self
            }

            #[inline(always)]
            fn unary(self, op: UnaryOp) -> Self {
                match op {
                    UnaryOp::Neg => self.wrapping_neg(),
                    UnaryOp::Not => !self,
                    UnaryOp::Abs => self.max(self.wrapping_neg()),
                    _ => unreachable!("a float operation on an integer"),
                }
            }

            #[inline(always)]
            fn binary(self, op: BinaryOp, other: Self) -> Self {
                match op {
                    BinaryOp::Add => self.wrapping_add(other),
                    BinaryOp::Sub => self.wrapping_sub(other),
                    BinaryOp::Mul => self.wrapping_mul(other),
                    BinaryOp::Div => self.checked_div(other).unwrap_or(0),
                    BinaryOp::Rem => self.checked_rem(other).unwrap_or(0),
                    BinaryOp::And => self & other,
                    BinaryOp::Or => self | other,
                    BinaryOp::Xor => self ^ other,
                    BinaryOp::Shl => self.wrapping_shl(other as u32),
                    BinaryOp::Shr => self.wrapping_shr(other as u32),
                    BinaryOp::Min => self.min(other),
                    BinaryOp::Max => self.max(other),
                    BinaryOp::Copysign => unreachable!("a float operation on an integer"),
                }
            }
        }
    )*};
}
integer! {
    u8, u8, Unsigned; i8, u8, Signed; u16, u16, Unsigned; i16, u16, Signed;
    u32, u32, Unsigned; i32, u32, Signed; u64, u64, Unsigned; i64, u64, Signed;
}
#[cfg(target_pointer_width = "64")]
integer! { usize, u64, Unsigned, true; isize, u64, Signed, true; }

macro_rules! float {
    ($($ty:ty, $variant:ident, $bits:ty;)*) => {$(
        impl Primitive for $ty {
            conversions!($variant);

            #[inline(always)]
            fn to_bits64(self) -> u64 {
                self.to_bits().into()
            }

            #[inline(always)]
            fn from_bits64(bits: u64) -> Self {
                Self::from_bits(bits as $bits)
            }

            #[inline(always)]
            fn fused(self, factor: Self, addend: Self) -> Self {
                self.mul_add(factor, addend)
            }

            #[inline(always)]
            fn unary(self, op: UnaryOp) -> Self {
                match op {
                    UnaryOp::Neg => -self,
                    UnaryOp::Abs => self.abs(),
                    UnaryOp::Sqrt => self.sqrt(),
                    UnaryOp::Floor => self.floor(),
                    UnaryOp::Ceil => self.ceil(),
                    UnaryOp::Trunc => self.trunc(),
                    UnaryOp::RoundTiesEven => self.round_ties_even(),
                    UnaryOp::Not => unreachable!("a bit operation on a float"),
                }
            }

            #[inline(always)]
            fn binary(self, op: BinaryOp, other: Self) -> Self {
                let least = |a: Self, b: Self| if a < b { a } else { b }.to_bits();
                let greatest = |a: Self, b: Self| if a > b { a } else { b }.to_bits();
                match op {
                    BinaryOp::Add => self + other,
                    BinaryOp::Sub => self - other,
                    BinaryOp::Mul => self * other,
                    BinaryOp::Div => self / other,
                    BinaryOp::Rem => self % other,
                    BinaryOp::Min | BinaryOp::Max if self.is_nan() | other.is_nan() => {
                        std::hint::cold_path();
                        if other.is_nan() { self } else { other }
                    }
                    // Rust leaves the order of the zeros open. Taken both ways round, equal values
                    // differ at most in the sign, and no branch depends on the data.
                    BinaryOp::Min => Self::from_bits(least(self, other) | least(other, self)),
                    BinaryOp::Max => Self::from_bits(greatest(self, other) & greatest(other, self)),
                    BinaryOp::Copysign => self.copysign(other),
                    _ => unreachable!("a bit operation on a float"),
                }
            }
        }
    )*};
}
float! { f32, F32, u32; f64, F64, u64; }

impl Primitive for bool {
    #[inline(always)]
    fn to_bits64(self) -> u64 {
        self.into()
    }

    #[inline(always)]
    fn from_bits64(bits: u64) -> Self {
        bits as u8 != 0
    }

    #[inline(always)]
    fn widen(self) -> Wide {
        Wide::Unsigned(self.into())
    }

    #[inline(always)]
    fn narrow(wide: Wide) -> Self {
        u8::narrow(wide) != 0
    }

    #[inline(always)]
    fn unary(self, _not: UnaryOp) -> Self {
        !self
    }

    #[inline(always)]
    fn binary(self, op: BinaryOp, other: Self) -> Self {
        u8::from(self).binary(op, other.into()) != 0
    }
}
