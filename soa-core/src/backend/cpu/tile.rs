//! A few rows of a table, copied into the layout that the inner loop walks.

use std::cell::RefCell;

use super::cursor::Cursor;
use super::loop_order::{self, LoopOrder};
use crate::AnyLayout;
use crate::compiler::Parameter;
use crate::layout::{Mapping, Strides};
use crate::scalar::isa::Isa;
use crate::scalar::with_bits;
use crate::table::{CopyPlan, RawTable, Span, Wanted};

/// The most rows in a tile: a multiple of every register.
pub(super) const ROWS: usize = loop_order::ROWS;

/// So many rows, each of which moves `bytes`, stay in the first cache from their fetching to their
/// return. With fewer than the least, the cost of each step would outweigh that.
pub(super) fn rows_that_fit(bytes: usize) -> usize {
    const FIRST_CACHE: usize = 32 << 10;
    [ROWS, ROWS / 2].into_iter().find(|rows| rows * bytes <= FIRST_CACHE).unwrap_or(ROWS / 4)
}

/// Enough for a few kernels that take turns.
const MOST_SPARE: usize = 16;

thread_local! {
    /// What this thread has used, the latest last. Making it anew would take longer than a small launch.
    static SPARE: RefCell<Vec<Kept>> = const { RefCell::new(Vec::new()) };
}

/// All of a tile that outlasts a launch.
struct Kept {
    parameter: &'static Parameter,
    /// `ROWS` valid rows.
    scratch: RawTable,
    plans: Box<Plans>,
}

struct Plans {
    /// The numbers of the tables that the plans are for.
    lanes: usize,
    strides: Vec<Strides>,
    fill: CopyPlan,
    drain: CopyPlan,
}

impl Plans {
    fn new(parameter: &Parameter, table: &Mapping, scratch: &Mapping) -> Box<Self> {
        let access = &parameter.access;
        let fill = CopyPlan::new(table, scratch, |leaf| {
            if access[leaf].loaded { Wanted::Yes } else { Wanted::IfHandy }
        });
        // A leaf that was fetched may go back unchanged.
        let mut wanted = vec![Wanted::No; access.len()];
        fill.leaves().for_each(|leaf| wanted[leaf] = Wanted::IfHandy);
        parameter.leaves(|leaf| leaf.written).for_each(|leaf| wanted[leaf] = Wanted::Yes);
        let drain = CopyPlan::new(scratch, table, |leaf| wanted[leaf]);
        Box::new(Self { lanes: table.lanes(), strides: table.strides().to_vec(), fill, drain })
    }
}

impl Kept {
    fn take(parameter: &'static Parameter, table: &Mapping, layout: AnyLayout) -> Self {
        let spare = SPARE.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            let fits = |known: &Self| {
                std::ptr::eq(known.parameter, parameter)
                    && *known.scratch.mapping().layout() == layout
            };
            spare.iter().rposition(fits).map(|index| spare.remove(index))
        });
        let Some(mut spare) = spare.ok().flatten() else {
            let scratch = RawTable::with_capacity(parameter.schema, layout, ROWS)
                .and_then(|mut raw| raw.push_defaults(ROWS).map(|()| raw))
                .unwrap_or_else(|error| panic!("{error}"));
            let plans = Plans::new(parameter, table, scratch.mapping());
            return Self { parameter, scratch, plans };
        };
        if spare.plans.lanes != table.lanes() || spare.plans.strides != table.strides() {
            spare.plans = Plans::new(parameter, table, spare.scratch.mapping());
        }
        spare
    }
}

pub(super) struct Tile<'a> {
    table: Span<'a>,
    /// `None` only while dropping.
    kept: Option<Kept>,
}

impl<'a> Tile<'a> {
    pub(super) fn new(parameter: &'static Parameter, table: Span<'a>, isa: Isa) -> Self {
        let layout = if isa.lanes() == 1 { AnyLayout::Aos } else { AnyLayout::Soa };
        Self { table, kept: Some(Kept::take(parameter, table.mapping, layout)) }
    }

    fn kept(&self) -> &Kept {
        self.kept.as_ref().expect("present until dropped")
    }

    /// Fetches `len` rows from `first` on, and repeats the last up to `padded` rows. The repeats do
    /// only what that row does, so they cannot be the lowest to fault. They must not be counted, so
    /// accumulators mask them off.
    ///
    /// # Safety
    ///
    /// The table has those rows, nothing is writing to them, and `0 < len <= padded <= ROWS`.
    pub(super) unsafe fn fill(&mut self, first: usize, len: usize, padded: usize) -> Cursor {
        let Kept { parameter, scratch, plans } = self.kept();
        // SAFETY: the caller's promise; the scratch table is this tile's own.
        unsafe { plans.fill.copy(self.table.part(first, len), scratch.span()) };
        if padded > len {
            for leaf in parameter.leaves(|leaf| leaf.loaded) {
                // SAFETY: only SIMD lanes pad.
                unsafe { self.rearrange(leaf, Padding { len, padded }) };
            }
        }
        Cursor::table(scratch.span())
    }

    /// Puts the rows that were fetched into `order`.
    ///
    /// # Safety
    ///
    /// The tile is for SIMD lanes.
    pub(super) unsafe fn sort(&mut self, order: &LoopOrder) {
        for leaf in self.kept().parameter.leaves(|leaf| leaf.loaded) {
            // SAFETY: the caller's promise.
            unsafe { self.rearrange(leaf, Sorting::<false>(order)) };
        }
    }

    /// Undoes [`sort`](Self::sort), once the kernel has run.
    ///
    /// # Safety
    ///
    /// As there.
    pub(super) unsafe fn unsort(&mut self, order: &LoopOrder) {
        let parameter = self.kept().parameter;
        // A leaf that was only read may go back along with its neighbours.
        let moved = parameter.leaves(|leaf| leaf.loaded || leaf.written);
        for leaf in moved.take_while(|_| parameter.is_written()) {
            // SAFETY: the caller's promise.
            unsafe { self.rearrange(leaf, Sorting::<true>(order)) };
        }
    }

    /// # Safety
    ///
    /// The scratch table is SoA.
    unsafe fn rearrange(&self, leaf: usize, how: impl Rearrange) {
        let scratch = self.kept().scratch.span();
        let (column, size) = (scratch.address(0, leaf), scratch.mapping.strides()[leaf].size);
        // SAFETY: an aligned column of this tile's own, whose values stay valid if they only move.
        unsafe { with_bits!(size, W => how.apply::<W>(&mut *column.cast())) }
    }

    /// Writes back what the kernel may have changed.
    ///
    /// # Safety
    ///
    /// As for the `fill` before, and nothing else uses those rows if the kernel writes any leaf.
    pub(super) unsafe fn drain(&self, first: usize, len: usize) {
        let Kept { scratch, plans, .. } = self.kept();
        // SAFETY: the caller's promise.
        unsafe { plans.drain.copy(scratch.span().part(0, len), self.table.part(first, len)) };
    }
}

impl Drop for Tile<'_> {
    fn drop(&mut self) {
        // A thread that is ending keeps nothing.
        let _ = SPARE.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            if spare.len() == MOST_SPARE {
                spare.remove(0);
            }
            spare.extend(self.kept.take());
        });
    }
}

/// Moves or repeats the values within a column.
trait Rearrange {
    fn apply<W: Copy>(self, column: &mut [W; ROWS]);
}

struct Padding {
    len: usize,
    padded: usize,
}

impl Rearrange for Padding {
    fn apply<W: Copy>(self, column: &mut [W; ROWS]) {
        let last = column[self.len - 1];
        column[self.len..self.padded].fill(last);
    }
}

struct Sorting<'a, const BACK: bool>(&'a LoopOrder);

impl<const BACK: bool> Rearrange for Sorting<'_, BACK> {
    fn apply<W: Copy>(self, column: &mut [W; ROWS]) {
        let before = *column;
        for (place, row) in (0..ROWS).zip(self.0.rows()) {
            if BACK { column[row] = before[place] } else { column[place] = before[row] }
        }
    }
}
