//! The parameters that all rows of a launch write to together.
//!
//! Each has a plain form, which does what a loop over the rows in order would, and a lifted one.
//! A kernel can either add to an accumulator or read it, so no row depends on another.

mod append;
pub(crate) mod axis;
mod combine;
pub(crate) mod exact;
mod extremes;
mod histogram;
mod reading;
mod reduction;
mod scatter;
mod sum;
mod weighted;

pub use append::{Append, Appending, LiftedAppend};
pub use combine::{Combining, LiftedCombining};
pub use extremes::{LiftedMax, LiftedMin, Max, Min};
pub use histogram::{Histogram, LiftedHistogram};
pub use reading::{LiftedReading, Reading};
pub use reduction::Reduction;
pub use scatter::{LiftedScatter, Scatter, Scattering};
pub use sum::{LiftedSum, Sum};
pub use weighted::LiftedWeighted;

use super::TotalKind;
use super::domain::Domain;
use crate::kernel::lifted::{In, Lifted, Val};
use crate::record::{At, Field, Zip};
use crate::scalar::Scalar;

/// A [`Sum`], [`Min`], [`Max`] or [`Histogram`]: what a launch adds to. The trait is sealed.
pub trait Total: TotalRows {}

/// A total as the rows of a table, which is how devices and files hold it.
pub trait TotalRows: Sized + 'static {
    type Row: Field;
    const KIND: TotalKind;

    fn rows(&self) -> &[Self::Row];
    fn rows_mut(&mut self) -> &mut [Self::Row];
    fn from_rows(rows: Vec<Self::Row>) -> Self;

    /// A row whose index is a multiple of this describes an axis, and stays when the total is reset.
    const AXIS_EVERY: Option<u32> = None;

    /// What each other row holds in an empty total.
    fn empty_row() -> Self::Row {
        crate::record::placeholder()
    }
}

/// What the rows of a total of this `kind` must be, unless `len` of them will do.
pub(crate) fn wanted_rows(kind: TotalKind, len: usize) -> Option<&'static str> {
    match kind {
        TotalKind::Histogram => None,
        TotalKind::Sum | TotalKind::Min | TotalKind::Max => (len != 1).then_some("one row"),
        _ => (!axis::is_histogram(len)).then_some("the rows of a histogram with an axis"),
    }
}

/// The type of this module that the binding `B` is for. `#[kernel]` knows them only by their names.
#[diagnostic::on_unimplemented(
    message = "in a kernel's parameters, this name means the type of soa-core, and not `{Self}`",
    note = "import soa-core's type, or give yours another name with `type` or `use .. as`"
)]
pub trait Accumulator<B> {}

/// Stops the build unless `T` is the accumulator that its name suggests.
pub const fn must_be_accumulator<T: Accumulator<B>, B>() {}

/// Sends `record` from each live row to the row `index` of a table, or else to the end of a list.
#[inline(always)]
fn emit<T: Field, D: Domain>(
    cx: &D,
    cursor: D::Cursor,
    index: Option<Val<u32, D>>,
    record: Lifted<T, D>,
) {
    struct Put<'a, D: Domain>(&'a D, D::Cursor, D::Places);
    impl<D: Domain> Zip<In<D>, In<D>> for Put<'_, D> {
        #[inline]
        fn leaves<S: Scalar>(&mut self, _: &mut Val<S, D>, value: &Val<S, D>, at: At) {
            self.0.put::<S::Primitive>(self.1, self.2, at, value.0);
        }
    }
    cx.emit::<T>(
        cursor,
        index.map(|index| index.0),
        #[inline(always)]
        |places| {
            let mut unused = super::lifted::blank::<D, T>(cx);
            T::zip::<In<D>, In<D>>(&mut unused, &record, At::START, &mut Put(cx, cursor, places));
        },
    );
}
