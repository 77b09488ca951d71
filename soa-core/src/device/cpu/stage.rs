//! A few rows of a table, copied into the layout that the inner loop walks.

use std::cell::RefCell;

use crate::AnyLayout;
use crate::kernel::Parameter;
use crate::kernel::domain::Port;
use crate::scalar::isa::Isa;
use crate::table::{CopyPlan, RawTable, Span, Wanted};

/// The rows in a stage: a multiple of every register, and few enough to stay in the first cache.
pub(super) const ROWS: usize = 128;

thread_local! {
    /// Scratch tables that this thread has used, one or a few for each record.
    static SPARE: RefCell<Vec<RawTable>> = const { RefCell::new(Vec::new()) };
}

pub(super) struct Stage<'a> {
    parameter: &'a Parameter,
    table: Span<'a>,
    /// `ROWS` valid rows; `None` only while dropping.
    scratch: Option<RawTable>,
    fill: CopyPlan,
    drain: CopyPlan,
}

impl<'a> Stage<'a> {
    pub(super) fn new(parameter: &'a Parameter, table: Span<'a>, isa: Isa) -> Self {
        let layout = if isa.lanes() == 1 { AnyLayout::Aos } else { AnyLayout::Soa };
        let spare = SPARE.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            let fits = |raw: &RawTable| {
                raw.schema() == parameter.schema && *raw.mapping().layout() == layout
            };
            spare.iter().position(fits).map(|index| spare.swap_remove(index))
        });
        let scratch = spare.ok().flatten().unwrap_or_else(|| {
            RawTable::with_capacity(parameter.schema, layout, ROWS)
                .and_then(|mut raw| raw.push_defaults(ROWS).map(|()| raw))
                .unwrap_or_else(|error| panic!("{error}"))
        });
        let access = &parameter.access;
        let fill = CopyPlan::new(table.mapping, scratch.mapping(), |leaf| {
            if access[leaf].loaded { Wanted::Yes } else { Wanted::IfHandy }
        });
        // A leaf that was fetched may go back unchanged.
        let mut wanted = vec![Wanted::No; access.len()];
        fill.leaves().for_each(|leaf| wanted[leaf] = Wanted::IfHandy);
        parameter.leaves(|leaf| leaf.written).for_each(|leaf| wanted[leaf] = Wanted::Yes);
        let drain = CopyPlan::new(scratch.mapping(), table.mapping, |leaf| wanted[leaf]);
        Self { parameter, table, scratch: Some(scratch), fill, drain }
    }

    fn scratch(&self) -> Span<'_> {
        self.scratch.as_ref().expect("present until dropped").span()
    }

    /// Fetches `len` rows from `first` on, and repeats the last up to `padded` rows. The repeats do
    /// only what that row does, so they cannot be the lowest to fault, and only targets need to leave them out.
    ///
    /// # Safety
    ///
    /// The table has those rows, nothing is writing to them, and `0 < len <= padded <= ROWS`.
    pub(super) unsafe fn fill(&mut self, first: usize, len: usize, padded: usize) -> Port {
        let scratch = self.scratch();
        // SAFETY: the caller's promise; the scratch table is this stage's own.
        unsafe { self.fill.copy(self.table.part(first, len), scratch) };
        if padded > len {
            for leaf in self.parameter.leaves(|leaf| leaf.loaded) {
                let (last, size) =
                    (scratch.address(len - 1, leaf), scratch.mapping.slots()[leaf].size);
                // SAFETY: only SIMD lanes pad, and their scratch is SoA, so a column's rows are side
                // by side. Copying bytes in order from one row back repeats that row.
                (0..(padded - len) * size)
                    .for_each(|byte| unsafe { *last.add(size + byte) = *last.add(byte) });
            }
        }
        Port::table(scratch)
    }

    /// Writes back what the kernel may have changed.
    ///
    /// # Safety
    ///
    /// As for the `fill` before, and nothing else uses those rows if the kernel writes any leaf.
    pub(super) unsafe fn drain(&self, first: usize, len: usize) {
        // SAFETY: the caller's promise.
        unsafe { self.drain.copy(self.scratch().part(0, len), self.table.part(first, len)) };
    }
}

impl Drop for Stage<'_> {
    fn drop(&mut self) {
        // A thread that is ending keeps nothing.
        let _ = SPARE.try_with(|spare| spare.borrow_mut().extend(self.scratch.take()));
    }
}
