//! The methods of tables, views and lists on the host.

use super::cpu::{self, Faulted};
use super::key::{BinKey, Key};
use crate::algorithms::tasks::filled;
use crate::backend::step;
use crate::scalar::isa::Isa;
use crate::table::Span;
use crate::{Error, Layout, Lists, Offsets, Record, Schema, Soa, Table, View, ViewMut};

macro_rules! reading {
    ($($lifetime:lifetime)?; $owner:ident) => {
        impl<T: Record, L: Layout> $owner<$($lifetime,)? T, L> {
            /// A copy whose rows are in the order of [`sort_by_fields`](Table::sort_by_fields).
            ///
            /// # Errors
            ///
            /// As for that.
            pub fn sorted_by_fields(&self, fields: &[&str]) -> Result<Table<T, L>, Error> {
                let rows = self.as_view().span();
                let key = key("sorted_by_fields", rows, fields)?;
                // SAFETY: the rows are borrowed, and each of the new ones is written.
                unsafe { filled(self.layout(), rows.len, |to| cpu::sort_copy(Isa::best(), &key, rows, to)) }
            }

            /// The indices of the rows in the order of [`sort_by_fields`](Table::sort_by_fields).
            ///
            /// # Errors
            ///
            /// As for that.
            pub fn argsort_by_fields(&self, fields: &[&str]) -> Result<Table<u32>, Error> {
                let rows = self.as_view().span();
                let key = key("argsort_by_fields", rows, fields)?;
                // SAFETY: the rows are borrowed, and any bits are an index.
                unsafe { filled(&Soa, rows.len, |to| cpu::argsort(Isa::best(), &key, rows, to)) }
            }

            /// A table of the rows at `indices`, which may repeat.
            ///
            /// # Errors
            ///
            /// [`Error::Fault`] names the lowest row of `indices` that is out of range.
            /// [`Error::OutOfMemory`] if the memory cannot be had.
            pub fn gather_by<M: Layout>(&self, indices: &Table<u32, M>) -> Result<Table<T, L>, Error> {
                let (rows, indices) = (self.as_view().span(), indices.as_view().span());
                // SAFETY: both are borrowed, and each of the new rows is written.
                unsafe { filled(self.layout(), indices.len, |to| gather(rows, indices, to)) }
            }

            /// A copy of the rows in `bins` lists. The value of `field` is the number of a row's list,
            /// and the rows of a list keep their order.
            ///
            /// # Errors
            ///
            /// [`Error::Fault`] names the lowest row whose value is not from 0 to `bins - 1`.
            /// [`Error::Usage`] unless the field is one integer, `bool` or enum without data. Otherwise as
            /// [`sort_by_fields`](Table::sort_by_fields).
            pub fn bin_by_field(&self, bins: usize, field: &str) -> Result<Lists<T, L>, Error> {
                let (rows, mut offsets) = (self.as_view().span(), Table::new());
                // SAFETY: the rows are borrowed, and each of the new ones is written.
                let items = unsafe {
                    filled(self.layout(), rows.len, |to| {
                        bin(rows, bins, field, to).map(|found| offsets = found)
                    })
                }?;
                Lists::from_parts(offsets, items)
            }
        }
    };
}

reading!(; Table);
reading!('_; View);
reading!('_; ViewMut);

macro_rules! changing {
    ($($lifetime:lifetime)?; $owner:ident) => {
        impl<T: Record, L: Layout> $owner<$($lifetime,)? T, L> {
            /// Sorts the rows by the first of `fields`, those that tie by the next, and so on. Rows that
            /// tie in all keep their order. This is a radix sort, on all threads.
            ///
            /// Floats are ordered as by `total_cmp`, and all else as by a derived `Ord`. A minus before
            /// a name, as in `"-pt"`, puts the greatest first. `docs/sorting.md` has more.
            ///
            /// # Errors
            ///
            /// [`Error::Usage`] if the record lacks a field, if none is named, or if the rows are more
            /// than `u32::MAX`. [`Error::OutOfMemory`] if scratch memory cannot be had. No row is lost.
            pub fn sort_by_fields(&mut self, fields: &[&str]) -> Result<(), Error> {
                let rows = self.as_view().span();
                // SAFETY: the rows are borrowed exclusively.
                unsafe { cpu::sort(Isa::best(), &key("sort_by_fields", rows, fields)?, rows) }
            }

            /// Makes row `i` the row that was at `indices[i]`, as from
            /// [`argsort_by_fields`](Self::argsort_by_fields).
            ///
            /// # Errors
            ///
            /// [`Error::Usage`] unless there is an index for each row. [`Error::Fault`] names the lowest
            /// row of `indices` that is out of range or repeats an earlier one. [`Error::OutOfMemory`] if
            /// scratch memory cannot be had. Nothing has changed then.
            pub fn permute_by<M: Layout>(&mut self, indices: &Table<u32, M>) -> Result<(), Error> {
                // SAFETY: the rows are borrowed exclusively, and the indices are borrowed.
                unsafe { permute(self.as_view().span(), indices.as_view().span()) }
            }
        }
    };
}

changing!(; Table);
changing!('_; ViewMut);

impl<T: Record, L: Layout> Lists<T, L> {
    /// Sorts the items within each list, as [`Table::sort_by_fields`] does.
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn sort_each_by_fields(&mut self, fields: &[&str]) -> Result<(), Error> {
        let (key, items) = (Key::new(Schema::of::<T>(), fields)?, self.items().as_view().span());
        // SAFETY: the items are borrowed exclusively, and their lists follow each other.
        unsafe { cpu::sort_each(Isa::best(), &key, self.offsets().columns().end, items) }
    }
}

fn key(name: &str, rows: Span<'_>, fields: &[&str]) -> Result<Key, Error> {
    check_length(name, rows)?;
    Key::new(rows.mapping.schema(), fields)
}

fn check_length(name: &str, rows: Span<'_>) -> Result<(), Error> {
    if u32::try_from(rows.len).is_ok() {
        return Ok(());
    }
    let (record, len, most) = (rows.mapping.schema().name(), rows.len, u32::MAX);
    let reason =
        format!("`{name}`: the table of `{record}` has {len} rows, and it takes at most {most}");
    Err(Error::Usage { reason })
}

pub(super) fn check_permutation_length(indices: usize, rows: usize) -> Result<(), Error> {
    if indices == rows {
        return Ok(());
    }
    let reason =
        format!("{indices} indices cannot permute {rows} rows; `gather_by` takes any number");
    Err(Error::Usage { reason })
}

fn as_error(kernel: &'static str, faulted: Faulted) -> Result<(), Error> {
    faulted.map_or(Ok(()), |(row, fault)| {
        Err(Error::Fault { step: step::current(), kernel, row, fault, overflows: Vec::new() })
    })
}

/// # Safety
///
/// As for [`cpu::gather`], and nothing writes to `indices`, a table of `u32`.
unsafe fn gather(from: Span<'_>, indices: Span<'_>, to: Span<'_>) -> Result<(), Error> {
    // SAFETY: the caller's promise.
    let faulted = unsafe { cpu::with_column(indices, 0, |all| Ok(cpu::gather(from, all, to))) };
    as_error("gather_by", faulted?)
}

/// # Safety
///
/// Nothing else uses the rows, or writes to `indices`, a table of `u32`.
unsafe fn permute(rows: Span<'_>, indices: Span<'_>) -> Result<(), Error> {
    check_permutation_length(indices.len, rows.len)?;
    // SAFETY: the caller's promise.
    as_error("permute_by", unsafe { cpu::with_column(indices, 0, |all| cpu::permute(rows, all)) }?)
}

/// # Safety
///
/// As for [`cpu::sort_copy`], but for the length.
unsafe fn bin(
    from: Span<'_>,
    bins: usize,
    field: &str,
    to: Span<'_>,
) -> Result<Table<Offsets>, Error> {
    const NAME: &str = "bin_by_field";
    check_length(NAME, from)?;
    let key = BinKey::new(from.mapping.schema(), field, bins)?;
    // SAFETY: the caller's promise, and any bits are offsets.
    unsafe {
        filled(&Soa, bins, |offsets| {
            as_error(NAME, cpu::bin(Isa::best(), &key, from, to, offsets)?)
        })
    }
}
