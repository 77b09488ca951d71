//! Borrowed ranges of rows.

use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds};

use super::Span;
use super::caches::convert;
use crate::layout::{AnyLayout, Aos, Layout, Mapping, Soa};
use crate::record::{Record, Schema, must_be_storable};

/// Some rows of a [`Table`](crate::Table), to read: what `&[T]` is to a `Vec<T>`.
///
/// A slice converts to a `View<T, Aos>` without a copy, so a kernel can read a `Vec` where it is.
pub struct View<'a, T, L = Soa> {
    pub(super) span: Span<'a>,
    layout: &'a L,
    rows: PhantomData<&'a [T]>,
}

/// Some rows of a [`Table`](crate::Table), to change: what `&mut [T]` is to a `Vec<T>`.
///
/// A slice converts to a `ViewMut<T, Aos>` without a copy, so a kernel can change a `Vec` where it is.
pub struct ViewMut<'a, T, L = Soa> {
    /// Never handed out for longer than `self` is borrowed.
    pub(super) shared: View<'a, T, L>,
    rows: PhantomData<&'a mut [T]>,
}

impl<T, L> Copy for View<'_, T, L> {}

impl<T, L> Clone for View<'_, T, L> {
    fn clone(&self) -> Self {
        *self
    }
}

/// `range` as plain bounds. Panics unless it lies within `len` rows.
#[inline]
#[track_caller]
pub(crate) fn check_range(range: impl RangeBounds<usize>, len: usize) -> Range<usize> {
    let start = match range.start_bound() {
        Bound::Included(&start) => Some(start),
        Bound::Excluded(start) => start.checked_add(1),
        Bound::Unbounded => Some(0),
    };
    let end = match range.end_bound() {
        Bound::Included(end) => end.checked_add(1),
        Bound::Excluded(&end) => Some(end),
        Bound::Unbounded => Some(len),
    };
    let (Some(start), Some(end)) = (start, end) else { panic!("rows past the largest index") };
    assert!(start <= end && end <= len, "rows {start}..{end} of a table of {len} rows");
    start..end
}

impl<'a, T: Record, L: Layout> View<'a, T, L> {
    /// # Safety
    ///
    /// `span` holds `T`s in `layout`, and nothing writes to them during `'a`.
    #[inline]
    pub(super) unsafe fn new(span: Span<'a>, layout: &'a L) -> Self {
        Self { span, layout, rows: PhantomData }
    }

    #[inline]
    pub(crate) fn span(&self) -> Span<'a> {
        self.span
    }

    #[inline]
    pub(in crate::table) fn layout_ref(&self) -> &'a L {
        self.layout
    }

    /// The same rows, with the layout as a value.
    pub(crate) fn with_any_layout(self) -> View<'a, T, AnyLayout> {
        View { span: self.span, layout: self.span.mapping.layout(), rows: PhantomData }
    }

    /// This view again.
    #[inline]
    pub fn as_view(&self) -> Self {
        *self
    }

    #[inline]
    #[track_caller]
    pub(super) fn check(&self, index: usize) {
        assert!(index < self.span.len, "row {index} of a table of {} rows", self.span.len);
    }

    #[inline]
    #[track_caller]
    pub(in crate::table) fn part(self, range: impl RangeBounds<usize>) -> Self {
        let range = check_range(range, self.span.len);
        Self { span: self.span.part(range.start, range.len()), ..self }
    }

    /// Gives away the first `count` rows, and keeps the rest.
    #[inline]
    pub(super) fn take_front(&mut self, count: usize) -> Self {
        let front = self.part(..count);
        *self = self.part(count..);
        front
    }

    #[inline]
    #[track_caller]
    pub(in crate::table) fn value(&self, index: usize) -> T {
        self.check(index);
        // SAFETY: a row of this view.
        unsafe { self.span.read::<T, L>(index) }
    }

    /// # Safety
    ///
    /// `to` is room for as many `T`s in the layout `M`, which nothing else uses.
    pub(super) unsafe fn copy_to<M: Layout>(self, to: Span<'_>) {
        /// Fewer rows than this are not worth a plan.
        const FEW_ROWS: usize = 32;
        let from = self.span;
        // SAFETY: the caller's promise.
        unsafe {
            let are_structs = |span: Span<'_>| span.mapping.properties().rows_are_structs;
            // The padding of a slice's structs need not be initialised, and a table's must be.
            if const { T::SHAPE.bytes_wider_than(0) == T::STORED_SIZE }
                && are_structs(from)
                && are_structs(to)
            {
                let start = |span: Span<'_>| span.memory.add(span.first * T::STORED_SIZE);
                start(from).copy_to_nonoverlapping(start(to), from.len * T::STORED_SIZE);
            } else if are_structs(from) && are_structs(to) {
                (0..from.len).for_each(|row| to.write::<T, Aos>(row, from.read::<T, Aos>(row)));
            } else if from.len < FEW_ROWS || from.mapping.lanes().max(to.mapping.lanes()) == 1 {
                (0..from.len).for_each(|row| to.write::<T, M>(row, from.read::<T, L>(row)));
            } else if let done = from.copy_whole_blocks(to)
                && done < from.len
            {
                convert(from.part(done, from.len - done), to.part(done, from.len - done));
            }
        }
    }
}

impl<'a, T: Record, L: Layout> ViewMut<'a, T, L> {
    /// # Safety
    ///
    /// `span` holds `T`s in `layout`, and nothing else uses them during `'a`.
    #[inline]
    pub(super) unsafe fn new(span: Span<'a>, layout: &'a L) -> Self {
        // SAFETY: the caller's promise, and the rule on `shared`.
        Self { shared: unsafe { View::new(span, layout) }, rows: PhantomData }
    }

    /// These rows, to read.
    #[inline]
    pub fn as_view(&self) -> View<'_, T, L> {
        self.shared
    }

    /// These rows, borrowed again for a shorter time.
    #[inline]
    pub fn as_view_mut(&mut self) -> ViewMut<'_, T, L> {
        ViewMut { shared: self.shared, rows: PhantomData }
    }

    /// Gives away the first `count` rows, and keeps the rest.
    #[inline]
    #[track_caller]
    pub(in crate::table) fn take_front(&mut self, count: usize) -> Self {
        Self { shared: self.shared.take_front(count), rows: PhantomData }
    }

    #[inline]
    #[track_caller]
    pub(in crate::table) fn set(&mut self, index: usize, row: T) {
        self.shared.check(index);
        // SAFETY: a row of this view, which is borrowed exclusively.
        unsafe { self.shared.span.write::<T, L>(index, row) }
    }

    #[track_caller]
    pub(in crate::table) fn set_all<M: Layout>(&mut self, rows: View<'_, T, M>) {
        let (given, len) = (rows.span.len, self.shared.span.len);
        assert!(given == len, "{given} rows cannot replace {len} rows");
        // SAFETY: as many rows, borrowed exclusively, so `rows` cannot overlap them.
        unsafe { rows.copy_to::<L>(self.shared.span) }
    }
}

/// In a `const` block, stops the build where a slice and a table would share memory that differs.
const fn must_be_plain<T: Record>() {
    assert!(
        T::PLAIN,
        "a table does not store this record as a slice does, since it holds an `Option` or another \
         converted type; copy the rows, with `Table::from` or `to_vec`"
    );
}

/// `len` structs at `start`, as the rows of an AoS table.
fn struct_span<'a, T: Record>(start: *mut T, len: usize) -> Span<'a> {
    const { must_be_storable::<T>() };
    assert!(T::PLAIN);
    let mapping = Mapping::of_structs(Schema::of::<T>());
    Span { memory: start.cast(), mapping, first: 0, len }
}

impl<'a, T: Record> From<&'a [T]> for View<'a, T, Aos> {
    fn from(rows: &'a [T]) -> Self {
        const { must_be_plain::<T>() };
        Self::of_plain(rows)
    }
}

impl<'a, T: Record> From<&'a mut [T]> for ViewMut<'a, T, Aos> {
    fn from(rows: &'a mut [T]) -> Self {
        const { must_be_plain::<T>() };
        // SAFETY: as for a `View`, and the borrow is exclusive.
        unsafe { Self::new(struct_span(rows.as_mut_ptr(), rows.len()), &Aos) }
    }
}

impl<'a, T: Record> View<'a, T, Aos> {
    /// As [`From`], for code that is compiled for any record and runs only for a plain one.
    pub(in crate::table) fn of_plain(rows: &'a [T]) -> Self {
        // SAFETY: a slice is AoS. A view touches only leaves, so its padding may be uninitialised.
        unsafe { Self::new(struct_span(rows.as_ptr().cast_mut(), rows.len()), &Aos) }
    }

    pub(in crate::table) fn into_slice(self) -> &'a [T] {
        const { must_be_plain::<T>() };
        // SAFETY: AoS rows are the structs, aligned, and unchanged during `'a`.
        unsafe {
            std::slice::from_raw_parts(
                self.span.memory.cast::<T>().add(self.span.first),
                self.span.len,
            )
        }
    }
}

impl<'a, T: Record + bytemuck::NoUninit> ViewMut<'a, T, Aos> {
    /// As [`as_mut_slice`](Self::as_mut_slice), for as long as the table is borrowed.
    pub fn into_slice(self) -> &'a mut [T] {
        const { must_be_plain::<T>() };
        let span = self.shared.span;
        // SAFETY: as for a `View`. Without padding, writing a whole `T` leaves all bytes initialised.
        unsafe { std::slice::from_raw_parts_mut(span.memory.cast::<T>().add(span.first), span.len) }
    }
}
