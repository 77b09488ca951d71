//! Sets the rows of a table to one value: new ones, and those that are there.

use std::any::TypeId;

use super::RawDeviceTable;
use crate::backend::{Algorithm, Allocation, HostTable, Report};
use crate::compiler::builder::Programs;
use crate::device::Usage;
#[cfg(any(feature = "cuda", feature = "hip", feature = "inspect", feature = "wgpu"))]
use crate::plan::{Given, Operand, Plan};
use crate::scalar::isa::Isa;
use crate::table::{CopyPlan, RawTable, Span};
use crate::{AnyLayout, Device, Error, Schema};

/// The CPU repeats this many rows, which stay in its cache.
const PATTERN_ROWS: usize = 1024;

/// The bits go to a GPU as uniforms, of which one step can have a few kilobytes.
const LEAVES_IN_A_STEP: usize = 128;

/// Takes one table.
struct Fill<'a> {
    schema: &'static Schema,
    /// Each leaf that is set, with bits that are valid for it.
    leaves: &'a [(usize, u64)],
    /// A row is left alone if its index is a multiple of this.
    kept_every: Option<u32>,
}

impl RawDeviceTable {
    /// `rows` rows in which each leaf has its initial value. This does not wait.
    pub(crate) fn initial(
        device: &Device,
        schema: &'static Schema,
        layout: &AnyLayout,
        rows: usize,
    ) -> Result<Self, Error> {
        let mut table = Self::allocate(device, Allocation { schema, layout, rows })?;
        table.fill_initial(0).map(|()| table)
    }

    /// Gives their initial values to the rows from `first` to the capacity, which are zeros.
    pub(super) fn fill_initial(&mut self, first: usize) -> Result<(), Error> {
        let leaves = self.schema().leaves().iter().map(|leaf| leaf.initial()).enumerate();
        match &Vec::from_iter(leaves.filter(|&(_, bits)| bits != 0))[..] {
            [] => Ok(()),
            leaves => self.view(first..self.len).fill_leaves(leaves, None),
        }
    }

    /// Sets each row that is in use to the first of `value`, but for those whose index is a multiple
    /// of `kept_every`. This does not wait.
    pub(in crate::device) fn fill(
        &mut self,
        value: &RawTable,
        kept_every: Option<u32>,
    ) -> Result<(), Error> {
        assert!(value.schema() == self.schema());
        let leaves = (0..self.schema().leaves().len()).map(|leaf| (leaf, value.bits(0, leaf)));
        self.fill_leaves(&Vec::from_iter(leaves), kept_every)
    }

    fn fill_leaves(
        &mut self,
        leaves: &[(usize, u64)],
        kept_every: Option<u32>,
    ) -> Result<(), Error> {
        let fill = Fill { schema: self.schema(), leaves, kept_every };
        // A list keeps its length, and with that its faults.
        let usage = if self.is_list() { Usage::Changes } else { Usage::Replaces };
        // Filling each part of a split batch is the same as filling the whole.
        let is_part = self.marking.is_part() && !self.is_view() && kept_every.is_none();
        let marking = is_part.then(|| std::mem::take(&mut self.marking));
        // SAFETY: it takes one table of that record, which is borrowed exclusively.
        let outcome = unsafe { self.device.run_algorithm(&fill, &[(self, usage)]) };
        if let Some(marking) = marking {
            self.marking = marking;
        }
        outcome
    }

    /// Drops rows of a table, or adds copies of the first of `value`.
    pub(in crate::device) fn resize(&mut self, len: usize, value: &RawTable) -> Result<(), Error> {
        self.device.check_table("resize", self)?;
        let (schema, old) = (self.schema(), self.len);
        self.drop_copy();
        if len > self.capacity() {
            let allocation = Allocation { schema, layout: self.mapping().layout(), rows: len };
            let (driver, all) = (&self.device.driver, schema.choose_all());
            let mut storage = driver.allocate(allocation)?;
            driver.convert(self.stored(), &mut storage, &all, false)?;
            self.storage = storage;
        }
        self.len = len;
        self.view(old.min(len)..len).fill(value, None).inspect_err(|_| self.len = old)
    }
}

impl Fill<'_> {
    /// # Safety
    ///
    /// `rows` hold the record, and nothing else uses them.
    unsafe fn set_row(&self, rows: Span<'_>, row: usize) {
        for &(leaf, bits) in self.leaves {
            let size = self.schema.leaves()[leaf].ty().size();
            // SAFETY: the caller's promise, and the bits are valid.
            unsafe { rows.address(row, leaf).copy_from(bits.to_le_bytes().as_ptr(), size) };
        }
    }
}

impl Algorithm for Fill<'_> {
    fn name(&self) -> &'static str {
        "fill"
    }

    unsafe fn run(&self, _: Isa, tables: &[HostTable<'_>]) -> Result<Option<Report>, Error> {
        // SAFETY: the caller's promise.
        let rows = unsafe { tables[0].rows() };
        if rows.len == 0 {
            return Ok(None);
        }
        if let Some(period) = self.kept_every {
            let filled = (0..rows.len).filter(|row| !row.is_multiple_of(period as usize));
            // SAFETY: the caller's promise.
            filled.for_each(|row| unsafe { self.set_row(rows, row) });
            return Ok(None);
        }
        // SAFETY: the caller's promise.
        unsafe { self.set_row(rows, 0) };
        let mut chosen = vec![false; self.schema.leaves().len()];
        self.leaves.iter().for_each(|&(leaf, _)| chosen[leaf] = true);
        let (plan, mut done) = (CopyPlan::of_chosen(rows.mapping, rows.mapping, &chosen), 1);
        while done < rows.len {
            let len = done.min(PATTERN_ROWS).min(rows.len - done);
            // SAFETY: the first rows are done, and lie before those that are written.
            unsafe { plan.copy(rows.part(0, len), rows.part(done, len)) };
            done += len;
        }
        Ok(None)
    }

    #[cfg(any(feature = "cuda", feature = "hip", feature = "inspect", feature = "wgpu"))]
    fn plan(&self, plan: &mut Plan, tables: &[Given]) {
        static FILL: Programs<(TypeId, Vec<usize>, Option<u32>)> = Programs::new();
        let words = |leaf: usize| self.schema.leaves()[leaf].ty().size().div_ceil(4);
        for leaves in self.leaves.chunks(LEAVES_IN_A_STEP) {
            let indices = leaves.iter().map(|&(leaf, _)| leaf).collect();
            let key = (self.schema.id(), indices, self.kept_every);
            let compiled = FILL.get("fill", plan.target, key, |b| {
                let table = b.own_table("table", self.schema);
                let is_live = b.row().lt(table.len());
                let is_filled = self.kept_every.map_or(is_live, |n| is_live & (b.row() % n).ne(0));
                b.when(is_filled, || {
                    for &(leaf, _) in leaves {
                        let bits = Vec::from_iter((0..words(leaf)).map(|_| b.uniform("bits")));
                        table.store_words(leaf, b.row(), &bits);
                    }
                });
            });
            let bits = leaves.iter().flat_map(|&(leaf, bits)| {
                (0..words(leaf)).map(move |word| Operand::Number((bits >> (32 * word)) as u32))
            });
            let operands = Vec::from_iter([tables[0].operand].into_iter().chain(bits));
            plan.step(compiled, tables[0].len, &operands);
        }
    }
}
