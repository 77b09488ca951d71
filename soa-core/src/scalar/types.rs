//! The scalar types, as values.

use std::fmt;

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
}

impl ScalarType {
    /// The size in bytes, which is also the alignment.
    pub const fn size(self) -> usize {
        match self {
            Self::Bool | Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// The unsigned integer of the same size.
    pub(crate) const fn bits_type(self) -> Self {
        match self.size() {
            1 => Self::U8,
            2 => Self::U16,
            4 => Self::U32,
            _ => Self::U64,
        }
    }

    pub(crate) const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub(crate) const fn is_integer(self) -> bool {
        !self.is_float() && !matches!(self, Self::Bool)
    }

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
            $($crate::scalar::ScalarType::$variant => {
                type $p = $rust;
                $body
            })*
            $(_ => $other,)?
        }
    };
}
pub(crate) use with_primitive;

impl fmt::Display for ScalarType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(with_primitive!(self, P => std::any::type_name::<P>()))
    }
}
