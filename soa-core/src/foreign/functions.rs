//! The functions of other crates' types that only move components. A type implements the traits of
//! those that it has.

use super::conversions::Components;
use crate::kernel::domain::Domain;
use crate::kernel::lifted::{In, Lifted};

macro_rules! constructors {
    ($($trait:ident: $name:ident($($part:ident),*), $len:literal;)*) => {$(
        /// A function that takes each component.
        pub trait $trait: Components<$len> {
            /// The lifted function.
            #[inline(always)]
            fn $name<D: Domain>(_: &D, $($part: Lifted<Self::Part, D>),*) -> Lifted<Self, D> {
                Self::join::<In<D>>([$($part),*])
            }
        }
    )*};
}
constructors! {
    New2: __soa_fn_new(x, y), 2;
    New3: __soa_fn_new(x, y, z), 3;
    New4: __soa_fn_new(x, y, z, w), 4;
    FromXyzw: __soa_fn_from_xyzw(x, y, z, w), 4;
    FromCols2: __soa_fn_from_cols(x, y), 2;
    FromCols3: __soa_fn_from_cols(x, y, z), 3;
    FromCols4: __soa_fn_from_cols(x, y, z, w), 4;
}

/// `from_array` and `to_array`.
#[expect(missing_docs, reason = "each is glam's function of that name")]
pub trait FromArray<const N: usize>: Components<N> {
    #[inline(always)]
    fn __soa_fn_from_array<D: Domain>(_: &D, parts: [Lifted<Self::Part, D>; N]) -> Lifted<Self, D> {
        Self::join::<In<D>>(parts)
    }

    #[inline(always)]
    fn __soa_to_array<D: Domain>(self, _: &D, whole: &Lifted<Self, D>) -> [Lifted<Self::Part, D>; N]
    where
        Lifted<Self, D>: Copy,
    {
        Self::split::<In<D>>(*whole)
    }
}

/// `splat`.
pub trait Splat<const N: usize>: Components<N> {
    /// The lifted function.
    #[inline(always)]
    fn __soa_fn_splat<D: Domain>(_: &D, part: Lifted<Self::Part, D>) -> Lifted<Self, D>
    where
        Lifted<Self::Part, D>: Copy,
    {
        Self::join::<In<D>>([part; N])
    }
}
