//! The functions of other crates' types that only move components. A type implements the traits of
//! those that it has.

use super::conversions::Components;
use crate::kernel::domain::Domain;
use crate::kernel::lifted::{In, Lifted, ValueIn};
use crate::record::Field;

macro_rules! constructors {
    ($($trait:ident: $name:ident($($part:ident),*), $len:literal;)*) => {$(
        /// A function that takes each component.
        pub trait $trait: Components<$len> {
            /// The arguments in the order of the components.
            #[inline(always)]
            fn __soa_in_order<V>(arguments: [V; $len]) -> [V; $len] {
                arguments
            }

            /// The lifted function. `V` lets rustc infer the `T` of a `Complex<T>` from the arguments.
            #[inline(always)]
            fn $name<D: Domain, V>(_: &D, $($part: V),*) -> Lifted<Self, D>
            where
                Self::Part: Field<Mirror<In<D>> = V>,
                V: ValueIn<D, Plain = Self::Part>,
            {
                Self::join::<In<D>>(<Self as $trait>::__soa_in_order([$($part),*]))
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

/// The length that a constant index is checked against, for a type that has no `len` of its own.
#[expect(clippy::len_without_is_empty, reason = "it is never empty")]
pub trait Counted<const N: usize>: Components<N> {
    /// The number of components.
    #[inline(always)]
    fn len(&self) -> usize {
        N
    }
}

impl<T: Components<N>, const N: usize> Counted<N> for T {}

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
