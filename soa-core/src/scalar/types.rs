//! The types that leaves are stored as, and those that registers compute with, as values.
//!
//! Layouts and files know a leaf by its [`ScalarType`]. SIMD code, the IR and the printers know only
//! its [`PrimitiveType`], so a leaf type that is carried in one of those adds no case to them.

use std::fmt;

use super::HalfFormat;

/// The type of a leaf as it is stored. An enum is stored as its `repr`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant is the Rust type of its name")]
pub enum ScalarType {
    Bool,
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F32,
    F64,
    /// `half::f16`, which is IEEE 754's binary16.
    F16,
    /// `half::bf16`, which is the upper half of an `f32`.
    Bf16,
}

impl ScalarType {
    /// The integer that has these `bits`, extended with zeros.
    pub(crate) fn integer(self, bits: u64) -> i128 {
        let spare = 64 - 8 * self.size();
        if self.is_signed_integer() {
            ((bits << spare) as i64 >> spare).into()
        } else {
            bits.into()
        }
    }

    /// The size in bytes, which is also the alignment.
    #[inline]
    pub const fn size(self) -> usize {
        self.primitive().size()
    }

    /// Rust's name for it, what its bits mean, and what carries those bits unchanged.
    #[inline]
    const fn describe(self) -> (&'static str, Kind, PrimitiveType) {
        match self {
            Self::Bool => ("bool", Kind::Bool, PrimitiveType::Bool),
            Self::U8 => ("u8", Kind::Unsigned, PrimitiveType::U8),
            Self::I8 => ("i8", Kind::Signed, PrimitiveType::I8),
            Self::U16 => ("u16", Kind::Unsigned, PrimitiveType::U16),
            Self::I16 => ("i16", Kind::Signed, PrimitiveType::I16),
            Self::U32 => ("u32", Kind::Unsigned, PrimitiveType::U32),
            Self::I32 => ("i32", Kind::Signed, PrimitiveType::I32),
            Self::U64 => ("u64", Kind::Unsigned, PrimitiveType::U64),
            Self::I64 => ("i64", Kind::Signed, PrimitiveType::I64),
            Self::F32 => ("f32", Kind::Float, PrimitiveType::F32),
            Self::F64 => ("f64", Kind::Float, PrimitiveType::F64),
            Self::F16 => ("f16", Kind::Float, PrimitiveType::U16),
            Self::Bf16 => ("bf16", Kind::Float, PrimitiveType::U16),
        }
    }

    /// What a kernel loads, holds and stores the leaf as.
    #[inline]
    pub(crate) const fn primitive(self) -> PrimitiveType {
        self.describe().2
    }

    /// The format of a 16-bit float. Its primitive is an integer, which only carries the bits.
    #[inline]
    pub(crate) const fn half_format(self) -> Option<HalfFormat> {
        match self {
            Self::F16 => Some(HalfFormat::F16),
            Self::Bf16 => Some(HalfFormat::BF16),
            _ => None,
        }
    }

    #[inline]
    pub(crate) const fn is_float(self) -> bool {
        matches!(self.describe().1, Kind::Float)
    }

    #[inline]
    pub(crate) const fn is_integer(self) -> bool {
        matches!(self.describe().1, Kind::Unsigned | Kind::Signed)
    }

    #[inline]
    pub(crate) const fn is_signed_integer(self) -> bool {
        matches!(self.describe().1, Kind::Signed)
    }
}

#[derive(Clone, Copy)]
enum Kind {
    Bool,
    Unsigned,
    Signed,
    Float,
}

impl fmt::Display for ScalarType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.describe().0)
    }
}

/// A type that every device has arithmetic for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PrimitiveType {
    Bool,
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F32,
    F64,
}

impl PrimitiveType {
    /// In bytes.
    #[inline]
    pub(crate) const fn size(self) -> usize {
        match self {
            Self::Bool | Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// The type of the register that holds it, where none is narrower than 32 bits.
    #[inline]
    pub(crate) const fn register(self) -> Self {
        match self {
            Self::U8 | Self::U16 => Self::U32,
            Self::I8 | Self::I16 => Self::I32,
            _ => self,
        }
    }

    /// The unsigned integer of the same size.
    #[inline]
    pub(crate) const fn bits_type(self) -> Self {
        match self.size() {
            1 => Self::U8,
            2 => Self::U16,
            4 => Self::U32,
            _ => Self::U64,
        }
    }

    #[inline]
    pub(crate) const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    #[inline]
    pub(crate) const fn is_integer(self) -> bool {
        !self.is_float() && !matches!(self, Self::Bool)
    }

    #[inline]
    pub(crate) const fn is_signed_integer(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }
}

/// Evaluates `$body` with `$p` naming the Rust type that `$ty` stands for.
macro_rules! with_primitive {
    ($ty:expr, $p:ident => $body:expr) => {
        with_primitive!($ty, $p => $body; Bool bool, U8 u8, I8 i8, U16 u16, I16 i16,
            U32 u32, I32 i32, U64 u64, I64 i64, F32 f32, F64 f64)
    };
    ($ty:expr, $p:ident => $body:expr; $($variant:ident $rust:ty),* $(; _ => $other:expr)?) => {
        match $ty {
            $($crate::scalar::PrimitiveType::$variant => {
                type $p = $rust;
                $body
            })*
            $(_ => $other,)?
        }
    };
}
pub(crate) use with_primitive;

/// Evaluates `$body` with `$w` naming the unsigned integer of `$size` bytes, for code that only
/// moves a leaf.
macro_rules! with_bits {
    ($size:expr, $w:ident => $body:expr) => {
        with_bits!($size, $w => $body; 4 u32, 8 u64, 2 u16, _ u8)
    };
    ($size:expr, $w:ident => $body:expr; $($bytes:tt $rust:ty),*) => {
        match $size {
            $($bytes => {
                type $w = $rust;
                $body
            })*
        }
    };
}
pub(crate) use with_bits;

impl fmt::Display for PrimitiveType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(with_primitive!(self, P => std::any::type_name::<P>()))
    }
}
