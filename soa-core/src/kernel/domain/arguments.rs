//! How a domain reaches a kernel's arguments.

use std::mem::MaybeUninit;

use super::arithmetic::Arithmetic;
use crate::kernel::{Operation, op};
use crate::record::{At, Field};
use crate::scalar::Primitive;

/// Loads and stores, lookups, and what is sent to accumulators.
pub trait ArgumentAccess: Arithmetic {
    /// The way to one argument.
    type Cursor: Copy;
    /// Where each row's index points in a lookup table.
    type Found;
    /// Where each row's record goes in a scatter or an append.
    type Places: Copy;

    /// The number of this row in the launch.
    fn row(&self) -> Self::Reg<u32>;
    /// The same, counted from the start of the batch if the launch is on a part of one.
    #[inline(always)]
    fn row_index(&self) -> Self::Reg<u32> {
        self.row()
    }
    /// Moves a cursor in a table of `T`s on to the next rows.
    #[inline(always)]
    fn advance<T: Field>(_cursor: &mut Self::Cursor) {}
    /// A leaf of this row. `before` is from `layout::Columns`, and only SIMD lanes need it.
    fn load<P: Primitive>(&self, cursor: Self::Cursor, at: At, before: usize) -> Self::Reg<P>;
    /// Writes a leaf of this row, if the variable that it was loaded into is ever assigned to.
    fn store<P: Primitive>(&self, cursor: Self::Cursor, at: At, before: usize, value: Self::Reg<P>);
    /// A leaf of a uniform.
    fn uniform<P: Primitive>(&self, cursor: Self::Cursor, at: At) -> Self::Reg<P>;
    /// The length of a lookup table, a histogram or a table that is scattered to.
    fn len(&self, cursor: Self::Cursor) -> Self::Reg<u32>;
    /// Finds the rows of a lookup table that the live rows ask for, or `None` if it is empty. Any index is safe.
    fn find(&self, cursor: Self::Cursor, index: Self::Reg<u32>) -> Option<Self::Found>;
    /// As [`find`](Self::find), but only if several rows are in flight and all have one index that is
    /// in range, as in a loop over the whole table. A leaf then takes one load, not one for each row.
    #[inline(always)]
    fn find_shared(&self, _cursor: Self::Cursor, _index: Self::Reg<u32>) -> Option<Self::Found> {
        None
    }
    /// A leaf of the one row found.
    #[inline(always)]
    fn broadcast<P: Primitive>(
        &self,
        cursor: Self::Cursor,
        found: &Self::Found,
        at: At,
    ) -> Self::Reg<P> {
        self.gather::<P>(cursor, found, at)
    }
    /// As [`find`](Self::find), but only if several rows are in flight, and ask for rows that follow
    /// one another in a table of columns, as when each looks at its neighbour.
    #[inline(always)]
    fn find_run(&self, _cursor: Self::Cursor, _index: Self::Reg<u32>) -> Option<Self::Found> {
        None
    }
    /// A leaf of the rows that [`find_run`](Self::find_run) has found, in one load.
    #[inline(always)]
    fn load_run<P: Primitive>(
        &self,
        cursor: Self::Cursor,
        found: &Self::Found,
        at: At,
    ) -> Self::Reg<P> {
        self.gather::<P>(cursor, found, at)
    }
    /// Only if one row is in flight, and `T` is plain: the row `index` of a lookup table as a uniform, which may be in
    /// `spare`. It traps an index out of range.
    #[inline(always)]
    fn find_struct<T: Field>(
        &self,
        _cursor: Self::Cursor,
        _index: Self::Reg<u32>,
        _spare: &mut MaybeUninit<T>,
    ) -> Option<Self::Cursor> {
        None
    }
    /// As [`find`](Self::find), but only in a table whose layout makes that quick. It gives two
    /// numbers for each row, which only [`gather_quickly`](Self::gather_quickly) understands.
    #[inline(always)]
    fn find_quickly(
        &self,
        _cursor: Self::Cursor,
        _index: Self::Reg<u32>,
    ) -> Option<[Self::Reg<u32>; 2]> {
        None
    }
    /// A leaf of the rows that [`find_quickly`](Self::find_quickly) has found.
    #[inline(always)]
    fn gather_quickly<P: Primitive>(
        &self,
        _cursor: Self::Cursor,
        _found: [Self::Reg<u32>; 2],
        _at: At,
    ) -> Self::Reg<P> {
        self.literal(P::BLANK)
    }
    /// A leaf of the rows found.
    fn gather<P: Primitive>(
        &self,
        cursor: Self::Cursor,
        found: &Self::Found,
        at: At,
    ) -> Self::Reg<P>;

    /// Finds an item of each row's own list, for [`gather`](Self::gather). An index out of range has
    /// been trapped, and some live row has not faulted.
    fn find_item(&self, cursor: Self::Cursor, row: Self::Reg<u32>) -> Self::Found;
    /// The same for [`gather_quickly`](Self::gather_quickly), if that is the quicker way.
    #[inline(always)]
    fn find_item_quickly(
        &self,
        _cursor: Self::Cursor,
        _row: Self::Reg<u32>,
    ) -> Option<[Self::Reg<u32>; 2]> {
        None
    }
    /// Writes a leaf of an item of its own list, in the live rows. An index out of range has been trapped.
    fn store_item<P: Primitive>(
        &self,
        cursor: Self::Cursor,
        row: Self::Reg<u32>,
        at: At,
        value: Self::Reg<P>,
    );

    /// Hands over a leaf of this row's part of a reduction, once the row has run.
    fn store_partial<P: Primitive>(&self, cursor: Self::Cursor, leaf: usize, value: Self::Reg<P>);
    /// The same for both leaves of a minimum or a maximum.
    #[inline(always)]
    fn store_extreme<P: Primitive, const IS_MIN: bool>(
        &self,
        cursor: Self::Cursor,
        value: Self::Reg<P>,
        row: Self::Reg<u32>,
    ) {
        self.store_partial::<P>(cursor, 0, value);
        self.store_partial::<u32>(cursor, 1, row);
    }
    /// Adds to a bin of a histogram, in the live rows. A bin out of range has been trapped.
    fn count(&self, cursor: Self::Cursor, bin: Self::Reg<u32>, weight: Self::Reg<u32>);
    /// Combines `value` into a leaf of the row `index`, or into one of the two sums of that slot of a
    /// histogram with an axis, in the live rows. An index out of range has been trapped.
    fn accumulate<O: Operation, P: Primitive>(
        &self,
        cursor: Self::Cursor,
        index: Self::Reg<u32>,
        leaf: usize,
        value: Self::Reg<P>,
    );
    /// Adds a weight and its square to a slot of a histogram with an axis, in the live rows.
    #[inline(always)]
    fn fill(&self, cursor: Self::Cursor, slot: Self::Reg<u32>, terms: [Self::Reg<f32>; 2]) {
        self.accumulate::<op::Add, f32>(cursor, slot, 0, terms[0]);
        self.accumulate::<op::Add, f32>(cursor, slot, 1, terms[1]);
    }
    /// The low and the high half of a `u64` row. Only a domain that records has them apart.
    fn gather_halves(&self, _cursor: Self::Cursor, _row: Self::Reg<u32>) -> [Self::Reg<u32>; 2] {
        unreachable!("this domain gathers whole leaves")
    }
    /// Scatters a `T` to `index`, or else appends it, in the live rows. An index out of range has
    /// been trapped. `write` must [`put`](Self::put) every leaf.
    fn emit<T: Field>(
        &self,
        cursor: Self::Cursor,
        index: Option<Self::Reg<u32>>,
        write: impl FnOnce(Self::Places),
    );
    /// Writes a leaf of a record that is being emitted.
    fn put<P: Primitive>(
        &self,
        cursor: Self::Cursor,
        places: Self::Places,
        at: At,
        value: Self::Reg<P>,
    );
}
