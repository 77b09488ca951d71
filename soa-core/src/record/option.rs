//! `Option<T>` as a field: a `bool`, and the leaves of the value.

use std::fmt::{self, Debug};

use super::{
    At, Extent, Family, Field, Make, Member, Part, RecordMirror, Shape, Values, Zip, blank_leaves,
};

/// The mirror struct of `Option<T>`.
pub struct OptionMirror<T: Field, F: Family> {
    /// Whether there is a value.
    pub is_some: F::Of<bool>,
    /// The value, which means nothing unless there is one.
    pub value: T::Mirror<F>,
}

impl<T: Field<Mirror<F>: Copy>, F: Family<Of<bool>: Copy>> Copy for OptionMirror<T, F> {}

impl<T: Field<Mirror<F>: Copy>, F: Family<Of<bool>: Copy>> Clone for OptionMirror<T, F> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Field<Mirror<F>: Debug>, F: Family<Of<bool>: Debug>> Debug for OptionMirror<T, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Option")
            .field("is_some", &self.is_some)
            .field("value", &self.value)
            .finish()
    }
}

impl<T: Field, F: Family> RecordMirror for OptionMirror<T, F> {
    type Family = F;
    type Record = Option<T>;
}

// SAFETY: the value, and the `bool` after it. Neither is read from an `Option`'s own bytes.
#[diagnostic::do_not_recommend]
unsafe impl<T: Field> Field for Option<T> {
    const LEAVES: usize = 1 + T::LEAVES;
    const SHAPE: &'static Shape = &Shape::Struct(&[
        Member::plain("is_some", T::STORED_SIZE, bool::SHAPE),
        Member { present_if: Some(1), ..Member::plain("", 0, T::SHAPE) },
    ]);
    const STORABLE: bool = T::STORABLE;
    const EXTENT: Extent = Extent::side_by_side(&[
        Part { offset: 0, extent: T::EXTENT },
        Part { offset: 0, extent: bool::EXTENT },
    ]);
    type Mirror<F: Family> = OptionMirror<T, F>;

    #[inline(always)]
    fn build<F: Family>(at: At, make: &mut impl Make<F>) -> OptionMirror<T, F> {
        let is_some = make.leaf::<bool>(at.part(0, T::STORED_SIZE));
        OptionMirror { is_some, value: T::build(at.part(1, 0), make) }
    }

    #[inline(always)]
    fn zip<F: Family, G: Family>(
        a: &mut OptionMirror<T, F>,
        b: &OptionMirror<T, G>,
        at: At,
        zip: &mut impl Zip<F, G>,
    ) {
        zip.leaves::<bool>(&mut a.is_some, &b.is_some, at.part(0, T::STORED_SIZE));
        if zip.enters::<bool>(&b.is_some, true) {
            T::zip(&mut a.value, &b.value, at.part(1, 0), zip);
        }
    }

    #[inline(always)]
    fn into_leaves(self) -> OptionMirror<T, Values> {
        match self {
            Some(value) => OptionMirror { is_some: true, value: value.into_leaves() },
            None => OptionMirror { is_some: false, value: blank_leaves::<T>() },
        }
    }

    #[inline(always)]
    fn from_leaves(leaves: OptionMirror<T, Values>) -> Self {
        if leaves.is_some { Some(T::from_leaves(leaves.value)) } else { None }
    }
}
