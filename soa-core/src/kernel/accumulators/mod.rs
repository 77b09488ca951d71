//! The parameters that all rows of a launch write to together.
//!
//! Each has a plain form, which does what a loop over the rows in order would, and a lifted one.
//! A kernel can only add to an accumulator, and never read it, so no row depends on another.

mod append;
mod extremes;
mod histogram;
mod reduction;
mod scatter;
mod sum;

pub use append::{Append, Appending, LiftedAppend};
pub use extremes::{LiftedMax, LiftedMin, Max, Min};
pub use histogram::{Histogram, LiftedHistogram};
pub use reduction::Reduction;
pub use scatter::{LiftedScatter, Scatter, Scattering};
pub use sum::{LiftedSum, Sum};

use super::domain::Domain;
use crate::kernel::lifted::{In, Lifted, Val};
use crate::record::{At, Field, Zip};
use crate::scalar::Scalar;

/// A [`Sum`], [`Min`], [`Max`] or [`Histogram`]: what a launch adds to. The trait is sealed.
pub trait Total: TotalRows {}

/// A total as the rows of a table, which is how devices and files hold it.
pub trait TotalRows: Sized + 'static {
    type Row: Field;
    /// What a checkpoint calls it, so this must never change.
    const KIND: &'static str;
    const IS_ONE_ROW: bool = true;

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
