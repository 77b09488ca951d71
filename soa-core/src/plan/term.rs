//! The numbers that a GPU adds up. Integers are kept as `u32`s, so they need no 64-bit types.

use crate::compiler::builder::{Builder, TableParameter, Val};
use crate::scalar::PrimitiveType::{self, F32, F64, I32, U32};

/// What a sum is computed in. A value of it is one [`Val`], or for a `Pair` the low and the high word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Term {
    Word,
    Pair,
    Single,
    Double,
}

impl Term {
    /// For sums of the type `ty`, which has 32 or 64 bits.
    pub(crate) fn of(ty: PrimitiveType) -> Self {
        match ty {
            F32 => Self::Single,
            F64 => Self::Double,
            _ if ty.size() == 8 => Self::Pair,
            _ => Self::Word,
        }
    }

    /// The type of each part of a value.
    pub(crate) fn types(self) -> &'static [PrimitiveType] {
        match self {
            Self::Word => &[U32],
            Self::Pair => &[U32, U32],
            Self::Single => &[F32],
            Self::Double => &[F64],
        }
    }

    pub(crate) fn words(self) -> u32 {
        if matches!(self, Self::Pair | Self::Double) { 2 } else { 1 }
    }

    pub(crate) fn zero(self, b: &Builder) -> Vec<Val<'_>> {
        self.types().iter().map(|&ty| b.literal(ty, 0)).collect()
    }

    /// Integers wrap around.
    pub(crate) fn add<'a>(self, left: &[Val<'a>], right: &[Val<'a>]) -> Vec<Val<'a>> {
        let low = left[0] + right[0];
        match self {
            Self::Pair => vec![low, left[1] + right[1] + low.lt(left[0]).cast(U32)],
            _ => vec![low],
        }
    }

    /// A float for a float, or else an integer or a `bool`, converted as by `as`.
    pub(crate) fn load<'a>(
        self,
        table: TableParameter<'a>,
        leaf: usize,
        row: Val<'a>,
    ) -> Vec<Val<'a>> {
        let ty = table.ty(leaf);
        if ty.is_float() {
            return vec![table.load(leaf, row).cast(self.types()[0])];
        }
        let mut words = match ty.size() {
            8 => table.load_words(leaf, row),
            _ => {
                let low = table.load(leaf, row).cast(U32);
                let sign = (low.cast(I32) >> 31).cast(U32);
                vec![low, if ty.is_signed_integer() { sign } else { table.b.number(0) }]
            }
        };
        words.truncate(self.types().len());
        words
    }

    /// To a leaf of its type.
    pub(crate) fn store<'a>(
        self,
        table: TableParameter<'a>,
        leaf: usize,
        row: Val<'a>,
        value: &[Val<'a>],
    ) {
        match self {
            Self::Word | Self::Pair => table.store_words(leaf, row, value),
            Self::Single | Self::Double => table.store(leaf, row, value[0]),
        }
    }
}
