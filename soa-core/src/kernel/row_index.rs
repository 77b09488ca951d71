//! The number of the row that a kernel is working on.

use super::domain::Domain;
use super::lifted::{Lifted, Val, lift};
use crate::{Record, kernel_fn};

/// A kernel's parameter that tells a row its number, from 0. The caller passes nothing for it.
///
/// In a view, rows count from the view's start, and in a stream from the batch's. To call the plain function, make one with [`From`].
///
/// ```
/// use soa_core::prelude::*;
///
/// #[derive(Clone, Copy, Default, Record)]
/// struct Hit { id: u32 }
///
/// #[kernel]
/// fn number(hit: &mut Hit, row: RowIndex, first: u32) {
///     hit.id = first + row.get();
/// }
///
/// let mut hits: Table<Hit> = vec![Hit::default(); 50].into_iter().collect();
/// number::run(&mut hits, 1000)?;
/// assert_eq!(hits.read(42).id, 1042);
/// # Ok::<(), soa_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Record)]
pub struct RowIndex(u32);

#[kernel_fn]
impl RowIndex {
    /// The number.
    #[inline]
    pub fn get(self) -> u32 {
        self.0
    }
}

impl From<u32> for RowIndex {
    #[inline]
    fn from(row: u32) -> Self {
        Self(row)
    }
}

/// The index of the rows in flight.
#[inline(always)]
pub fn row_index<D: Domain>(cx: &D) -> Lifted<RowIndex, D> {
    let mut index = lift(cx, RowIndex(0));
    index.0 = Val(cx.row_index());
    index
}
