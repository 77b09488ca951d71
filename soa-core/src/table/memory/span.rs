//! A range of rows in some table's memory.

use std::marker::PhantomData;
use std::mem::MaybeUninit;

use crate::layout::{Columns, Layout, Mapping};
use crate::record::{At, Field, Schema, Visit, must_be_storable, visit_leaves};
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
        let mapping = Mapping::of_structs(Schema::of::<T>());
        Self { memory: rows.as_mut_ptr().cast(), mapping, first: 0, len: rows.len() }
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
    pub(super) unsafe fn leaf<T, L: Layout, S>(&self, row: usize, at: At) -> *mut S {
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
        let mut value = MaybeUninit::<T>::uninit();
        // SAFETY: the caller's promise. Valid leaves make a valid `Field`.
        unsafe {
            self.transfer::<T, L, false>(row, value.as_mut_ptr());
            value.assume_init()
        }
    }

    /// Writes leaf by leaf, since the padding of `value` would un-initialise the table's bytes.
    ///
    /// # Safety
    ///
    /// The span holds `T`s in the layout `L`, `row` is within the table's capacity, and nothing
    /// else is using that row.
    #[inline(always)]
    pub(crate) unsafe fn write<T: Field, L: Layout>(&self, row: usize, mut value: T) {
        // SAFETY: the caller's promise.
        unsafe { self.transfer::<T, L, true>(row, &raw mut value) }
    }

    /// # Safety
    ///
    /// As for `write` if `WRITE`, else as for `read`; `value` has room for a `T`.
    #[inline(always)]
    unsafe fn transfer<T: Field, L: Layout, const WRITE: bool>(&self, row: usize, value: *mut T) {
        struct Transfer<'a, T, L, const WRITE: bool> {
            row: Span<'a>,
            value: *mut T,
            in_columns: Option<[usize; 3]>,
            columns: Columns,
            layout: PhantomData<L>,
        }
        impl<T, L: Layout, const WRITE: bool> Visit for Transfer<'_, T, L, WRITE> {
            #[inline(always)]
            fn leaf<S: Scalar>(&mut self, at: At) {
                let (size, before) = (size_of::<S>(), self.columns.before_next::<S>());
                // SAFETY: `at` is a leaf of `T`, and a table's leaves are aligned.
                unsafe {
                    let stored = match self.in_columns {
                        Some([lanes, block, lane]) => {
                            self.row.memory.add(block + lanes * before + lane * size).cast()
                        }
                        None => self.row.leaf::<T, L, S>(0, at),
                    };
                    let field = self.value.byte_add(at.offset).cast::<S>();
                    if WRITE { stored.write(field.read()) } else { field.write(stored.read()) }
                }
            }
        }
        // All typed rows pass through here, and a `usize` is wider than its place in a table.
        const { must_be_storable::<T>() };
        let row = Self { first: self.first + row, ..*self };
        let in_columns = L::in_columns(row.mapping, row.first);
        visit_leaves::<T>(Transfer::<T, L, WRITE> {
            row,
            value,
            in_columns,
            columns: Columns::of::<T>(),
            layout: PhantomData,
        });
    }
}
