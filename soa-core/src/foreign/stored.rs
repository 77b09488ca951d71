//! Fields with `#[soa(stored_as ..)]`.
//!
//! To the rest of the library, such a field has the type [`StoredAs`], which holds only the stored
//! value. The derive converts, in safe code, wherever a record is taken apart or put together.

use std::fmt::{self, Debug};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use soa_macros::Record;

use super::conversions::{ConvertsTo, convertible};
use super::ways::{ByFrom, ByName, ByTryFrom, Conversion, Way};
use crate::kernel::domain::Domain;
use crate::kernel::lifted::{In, Lifted, ScalarSource, StandsFor, Val, never};
use crate::record::{At, Extent, Family, Field, Make, RecordMirror, Shape, Values, Zip};
use crate::scalar::Scalar;

/// A `P` that is kept as an `S`, in the `Way` `W`.
pub struct StoredAs<P, S, W>(pub S, PhantomData<fn() -> (P, W)>);

impl<P, S: Copy, W> Copy for StoredAs<P, S, W> {}

impl<P, S: Copy, W> Clone for StoredAs<P, S, W> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<P, S, W> StoredAs<P, S, W> {
    /// Wraps the stored value.
    #[inline(always)]
    pub fn new(stored: S) -> Self {
        Self(stored, PhantomData)
    }
}

/// Without these, rustc would refuse an operator twice: as no trait's, and as not lifted.
macro_rules! refused_operators {
    ($($trait:ident $method:ident),*) => { pastey::paste! {$(
        #[diagnostic::do_not_recommend]
        impl<P, S, W, Rhs> std::ops::$trait<Rhs> for StoredAs<P, S, W> {
            type Output = Self;

            fn $method(self, _: Rhs) -> Self {
                never()
            }
        }

        #[diagnostic::do_not_recommend]
        impl<P, S, W, Rhs> std::ops::[<$trait Assign>]<Rhs> for StoredAs<P, S, W> {
            fn [<$method _assign>](&mut self, _: Rhs) {
                never()
            }
        }
    )*}};
}
refused_operators!(Add add, Sub sub, Mul mul, Div div);

/// The mirror struct of a [`StoredAs`]. It is not that of `S`, whose operators are not those of `P`.
pub struct StoredMirror<P, S: Field, W, F: Family>(S::Mirror<F>, PhantomData<fn() -> (P, W)>);

impl<P, S: Field, W, F: Family> StoredMirror<P, S, W, F> {
    /// The references or the columns of the type that the field is stored as.
    #[inline(always)]
    pub fn stored(self) -> S::Mirror<F> {
        self.0
    }
}

impl<P, S: Field<Mirror<F>: Copy>, W, F: Family> Copy for StoredMirror<P, S, W, F> {}

impl<P, S: Field<Mirror<F>: Copy>, W, F: Family> Clone for StoredMirror<P, S, W, F> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<P, S: Field<Mirror<F>: Debug>, W, F: Family> Debug for StoredMirror<P, S, W, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// `S` has the fields of `P` under their own names, and no methods.
impl<P, S: Field, F: Family> Deref for StoredMirror<P, S, ByName, F> {
    type Target = S::Mirror<F>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<P, S: Field, F: Family> DerefMut for StoredMirror<P, S, ByName, F> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<P: 'static, S: Field, W: Way<P, S>, F: Family> RecordMirror for StoredMirror<P, S, W, F> {
    type Family = F;
    type Record = StoredAs<P, S, W>;
}

// SAFETY: the leaves of `S`, at their places. It is not plain, so neither is the record around it,
// whose bytes hold a `P`.
#[diagnostic::do_not_recommend]
unsafe impl<P: 'static, S: Field, W: Way<P, S>> Field for StoredAs<P, S, W> {
    const LEAVES: usize = S::LEAVES;
    const SHAPE: &'static Shape = W::SHAPE;
    const STORABLE: bool = S::STORABLE;
    const EXTENT: Extent = Extent { is_plain: false, ..S::EXTENT };
    type Mirror<F: Family> = StoredMirror<P, S, W, F>;

    #[inline(always)]
    fn build<F: Family>(at: At, make: &mut impl Make<F>) -> Self::Mirror<F> {
        StoredMirror(S::build(at, make), PhantomData)
    }

    #[inline(always)]
    fn zip<F: Family, G: Family>(
        a: &mut Self::Mirror<F>,
        b: &Self::Mirror<G>,
        at: At,
        zip: &mut impl Zip<F, G>,
    ) {
        S::zip(&mut a.0, &b.0, at, zip);
    }

    #[inline(always)]
    fn into_leaves(self) -> Self::Mirror<Values> {
        StoredMirror(self.0.into_leaves(), PhantomData)
    }

    #[inline(always)]
    fn from_leaves(leaves: Self::Mirror<Values>) -> Self {
        Self::new(S::from_leaves(leaves.0))
    }
}

macro_rules! stand_ins {
    ($($way:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<P, S> StandsFor<P> for StoredAs<P, S, $way> where $way: Conversion<P, S> {
            #[inline(always)]
            fn written(self) -> P {
                $way::load(self.0)
            }
        }
    )*};
}
stand_ins!(ByFrom, ByTryFrom);

#[diagnostic::do_not_recommend]
impl<P: Default, S> StandsFor<P> for StoredAs<P, S, ByName> {
    #[inline(always)]
    fn written(self) -> P {
        P::default()
    }
}

// There is no way back in a kernel: the plain function's `from` may change the value, as by clamping.
convertible!([P: 'static, S: Field, W: Conversion<P, S>] StoredAs<P, S, W>);

#[diagnostic::do_not_recommend]
impl<P: 'static, S: Field, W: Conversion<P, S>> ConvertsTo<S> for StoredAs<P, S, W> {
    #[inline(always)]
    fn convert<D: Domain>(_: &D, value: Lifted<Self, D>) -> Lifted<S, D> {
        value.0
    }
}

#[diagnostic::do_not_recommend]
impl<P, S: Scalar, W: Conversion<P, S>, D: Domain> ScalarSource<S, D>
    for StoredMirror<P, S, W, In<D>>
{
    #[inline(always)]
    fn converted(self, _: &D) -> Val<S, D> {
        self.0
    }
}

/// The usual lists of fields. With one type for each, a kernel can copy between two records.
macro_rules! lists_of_fields {
    ($($name:ident { $($field:ident: $ty:ident),* })*) => {$(
        /// What a type with these fields is stored as.
        #[derive(Clone, Copy, Record)]
        #[expect(missing_docs, reason = "each is the field of its name")]
        pub struct $name<$($ty),*> {
            $(pub $field: $ty),*
        }
    )*};
}
lists_of_fields! {
    Valued { value: V }
    Xy { x: X, y: Y }
    Xyz { x: X, y: Y, z: Z }
    Xyzw { x: X, y: Y, z: Z, w: W }
}
