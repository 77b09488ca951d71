//! A range of rows in some table's memory.

use std::marker::PhantomData;

use crate::layout::{Columns, Layout, Mapping};
use crate::record::{
    At, Field, Make, Schema, Take, Values, assemble, must_be_storable, take_apart,
};
use crate::scalar::Scalar;

/// Valid rows of a table that outlives `'a`. Whether they may be written is its holder's knowledge.
#[derive(Clone, Copy, Debug)]
pub struct Span<'a> {
    /// The start of the table's memory.
    pub(crate) memory: *mut u8,
    pub(crate) mapping: &'a Mapping,
    /// The table's row that is this span's row 0.
    pub(crate) first: usize,
    pub(crate) len: usize,
}

// SAFETY: rows are `Send + Sync`, and every access through a span is `unsafe`.
unsafe impl Send for Span<'_> {}
// SAFETY: as above.
unsafe impl Sync for Span<'_> {}

impl<'a> Span<'a> {
    /// `rows`, as an AoS table that may be written.
    pub(crate) fn of_slice<T: Field>(rows: &'a mut [T]) -> Self {
        const { assert!(T::PLAIN) };
        let mapping = Mapping::of_structs(Schema::of::<T>());
        Self { memory: rows.as_mut_ptr().cast(), mapping, first: 0, len: rows.len() }
    }

    /// `rows`, as an AoS table that is only read.
    pub(crate) fn of_shared_slice<T: Field>(rows: &'a [T]) -> Self {
        const { assert!(T::PLAIN) };
        let mapping = Mapping::of_structs(Schema::of::<T>());
        Self::over(rows.as_ptr().cast_mut().cast(), mapping, rows.len())
    }

    /// The first `len` rows in `memory`, which `mapping` describes.
    pub(crate) fn over(memory: *mut u8, mapping: &'a Mapping, len: usize) -> Self {
        Self { memory, mapping, first: 0, len }
    }

    /// The `len` rows from `first` on.
    #[inline(always)]
    pub(crate) fn part(self, first: usize, len: usize) -> Self {
        debug_assert!(first + len <= self.len);
        Self { first: self.first + first, len, ..self }
    }

    #[inline(always)]
    pub(crate) fn address(&self, row: usize, leaf: usize) -> *mut u8 {
        self.memory.wrapping_add(self.mapping.offset(self.first + row, leaf))
    }

    /// Copies as many of the first rows as fill whole blocks of one layout in both spans, and gives
    /// their number.
    ///
    /// # Safety
    ///
    /// `to` holds the same record, and has at least these rows. The spans do not overlap, and nothing
    /// else uses `to` or writes to this one. This one is a table's, and not a slice's.
    pub(super) unsafe fn copy_whole_blocks(self, to: Span<'_>) -> usize {
        let (layout, lanes) = (self.mapping.layout(), self.mapping.lanes());
        let is_alike =
            self.mapping.properties().is_array_of_blocks && layout == to.mapping.layout();
        if !is_alike || !self.first.is_multiple_of(lanes) || !to.first.is_multiple_of(lanes) {
            return 0;
        }
        let (blocks, block) =
            (self.len / lanes, self.mapping.strides().first().map_or(0, |s| s.block));
        let start = |span: Span<'_>| span.memory.wrapping_add(span.first / lanes * block);
        // SAFETY: the caller's promise. All bytes of a block are initialised, and belong to no other rows.
        unsafe { start(self).copy_to_nonoverlapping(start(to), blocks * block) };
        blocks * lanes
    }

    /// [`address`](Self::address), with what the types know filled in.
    ///
    /// # Safety
    ///
    /// The span holds `T`s in the layout `L`, and `at` is a leaf of `T` that is an `S`.
    #[inline(always)]
    pub(super) unsafe fn leaf<T: Field, L: Layout, S>(&self, row: usize, at: At) -> *mut S {
        // SAFETY: the caller's promise.
        self.memory
            .wrapping_add(unsafe { L::offset::<T, S>(self.mapping, self.first + row, at) })
            .cast()
    }

    /// # Safety
    ///
    /// The span holds `T`s in the layout `L`, `row` is in it, and nothing is writing to that row.
    #[inline(always)]
    pub(crate) unsafe fn read<T: Field, L: Layout>(&self, row: usize) -> T {
        assemble(self.row::<T, L>(row))
    }

    /// Writes leaf by leaf, since the padding of `value` would un-initialise the table's bytes.
    ///
    /// # Safety
    ///
    /// The span holds `T`s in the layout `L`, `row` is within the table's capacity, and nothing
    /// else is using that row.
    #[inline(always)]
    pub(crate) unsafe fn write<T: Field, L: Layout>(&self, row: usize, value: T) {
        take_apart(&value, self.row::<T, L>(row));
    }

    #[inline(always)]
    fn row<T: Field, L: Layout>(&self, row: usize) -> Row<'a, T, L> {
        // All typed rows pass through here, and a `usize` is wider than its place in a table.
        const { must_be_storable::<T>() };
        let span = Self { first: self.first + row, ..*self };
        let in_columns = L::in_columns(span.mapping, span.first);
        Row { span, in_columns, columns: Columns::of::<T>(), types: PhantomData }
    }
}

/// One walk over the leaves of a span's first row, for [`Span::read`] or [`Span::write`].
struct Row<'a, T, L> {
    span: Span<'a>,
    in_columns: Option<[usize; 3]>,
    columns: Columns,
    types: PhantomData<(T, L)>,
}

impl<T: Field, L: Layout> Row<'_, T, L> {
    #[inline(always)]
    fn next<S>(&mut self, at: At) -> *mut S {
        let (size, before) = (size_of::<S>(), self.columns.before_next::<S>());
        // SAFETY: `at` is a leaf of `T`, and the row is one of the table's.
        unsafe {
            match self.in_columns {
                Some([lanes, block, lane]) => {
                    self.span.memory.add(block + lanes * before + lane * size).cast()
                }
                None => self.span.leaf::<T, L, S>(0, at),
            }
        }
    }
}

impl<T: Field, L: Layout> Make<Values> for Row<'_, T, L> {
    #[inline(always)]
    fn leaf<S: Scalar>(&mut self, at: At) -> S {
        // SAFETY: the promise made to `read`. A table's leaves are aligned.
        unsafe { self.next::<S>(at).read() }
    }
}

impl<T: Field, L: Layout> Take for Row<'_, T, L> {
    #[inline(always)]
    fn take<S: Scalar>(&mut self, at: At, leaf: S) {
        // SAFETY: the promise made to `write`. A table's leaves are aligned.
        unsafe { self.next::<S>(at).write(leaf) }
    }
}
