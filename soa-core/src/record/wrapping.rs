//! `Wrapping<T>` as a field, which tables and files know as a `T`.

use std::fmt::{self, Debug};
use std::num::Wrapping;

use super::{At, Extent, Family, Field, Make, RecordMirror, Shape, Values, Zip};

/// The mirror struct of `Wrapping<T>`.
pub struct WrappingMirror<T: Field, F: Family>(pub T::Mirror<F>);

impl<T: Field<Mirror<F>: Copy>, F: Family> Copy for WrappingMirror<T, F> {}

impl<T: Field<Mirror<F>: Copy>, F: Family> Clone for WrappingMirror<T, F> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Field<Mirror<F>: Debug>, F: Family> Debug for WrappingMirror<T, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T: Field, F: Family> RecordMirror for WrappingMirror<T, F> {
    type Family = F;
    type Record = Wrapping<T>;
}

// SAFETY: it is `repr(transparent)`, and any `T` makes one.
#[diagnostic::do_not_recommend]
unsafe impl<T: Field> Field for Wrapping<T> {
    const LEAVES: usize = T::LEAVES;
    const SHAPE: &'static Shape = T::SHAPE;
    const STORABLE: bool = T::STORABLE;
    const EXTENT: Extent = T::EXTENT;
    type Mirror<F: Family> = WrappingMirror<T, F>;

    #[inline(always)]
    fn build<F: Family>(at: At, make: &mut impl Make<F>) -> WrappingMirror<T, F> {
        WrappingMirror(T::build(at, make))
    }

    #[inline(always)]
    fn zip<F: Family, G: Family>(
        a: &mut WrappingMirror<T, F>,
        b: &WrappingMirror<T, G>,
        at: At,
        zip: &mut impl Zip<F, G>,
    ) {
        T::zip(&mut a.0, &b.0, at, zip);
    }

    #[inline(always)]
    fn into_leaves(self) -> WrappingMirror<T, Values> {
        WrappingMirror(self.0.into_leaves())
    }

    #[inline(always)]
    fn from_leaves(leaves: WrappingMirror<T, Values>) -> Self {
        Self(T::from_leaves(leaves.0))
    }
}
