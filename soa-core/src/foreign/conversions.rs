//! `from` and `into` in kernels, for the types whose conversion only moves leaves.

use crate::kernel::Real;
use crate::kernel::domain::Domain;
use crate::kernel::lifted::{In, Lifted, Value, method_id};
use crate::record::{Family, Field};

/// The mirror struct of `T`.
pub(super) type Mirror<T, F> = <T as Field>::Mirror<F>;

/// A type of another crate that is `N` components of one type. Its own conversions to and from
/// arrays, if it has any, keep their order.
pub trait Components<const N: usize>: Field {
    /// The type of each.
    type Part: Field;

    /// The components of a mirror struct.
    fn split<F: Family>(whole: Self::Mirror<F>) -> [Mirror<Self::Part, F>; N];

    /// The reverse of [`split`](Self::split).
    fn join<F: Family>(parts: [Mirror<Self::Part, F>; N]) -> Self::Mirror<F>;
}

/// A matrix of another crate, with `M` rows and `N` columns.
pub trait Entries<const M: usize, const N: usize>: Field {
    /// The type of its elements.
    type Element: Real;

    /// Row `i` and column `j` of a mirror struct.
    fn cell<F: Family>(
        whole: &mut Self::Mirror<F>,
        i: usize,
        j: usize,
    ) -> &mut F::Of<Self::Element>;
}

/// A type whose `Into<U>` only moves its leaves.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot convert `{Self}` to `{U}`",
    note = "a vector or matrix of another crate converts to and from `soa_core::linalg::Vector` or `Matrix`",
    note = "a field with `#[soa(stored_as = T)]` converts to `T`"
)]
pub trait ConvertsTo<U: Field>: Field {
    /// `value.into()`.
    fn convert<D: Domain>(cx: &D, value: Lifted<Self, D>) -> Lifted<U, D>;
}

/// The lifted `from` and `into`.
#[expect(missing_docs, reason = "each is std's function of that name")]
pub trait Conversions: Field {
    #[inline(always)]
    fn __soa_fn_from<D: Domain, V>(cx: &D, value: V) -> Lifted<Self, D>
    where
        V: Value<Domain = D, Plain: ConvertsTo<Self>>,
    {
        V::Plain::convert(cx, value)
    }

    #[inline(always)]
    fn __soa_into<D: Domain, V>(self, cx: &D, value: &Lifted<Self, D>) -> V
    where
        V: Value<Domain = D>,
        Self: ConvertsTo<V::Plain, Mirror<In<D>>: Copy>,
    {
        Self::convert(cx, *value)
    }
}

/// Lets kernels call `from` and `into` on a type.
macro_rules! convertible {
    ([$($generics:tt)*] $ty:ty) => {
        impl<$($generics)*> $crate::foreign::conversions::Conversions for $ty {}

        impl<$($generics)*> $crate::kernel::lifted::TakesRef<{ $crate::foreign::conversions::INTO }> for $ty {}
    };
}
pub(super) use convertible;

/// What `TakesRef` knows `into` by.
pub(super) const INTO: u64 = method_id!(into);

convertible!([T: Field, const N: usize] [T; N]);
