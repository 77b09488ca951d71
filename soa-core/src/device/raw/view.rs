//! A range of a table's rows, which shares the table's memory and its faults.

use std::any::TypeId;
use std::ops::Range;

use super::RawDeviceTable;
use crate::backend::{Algorithm, HostTable, Report, Storage};
use crate::compiler::builder::Programs;
use crate::device::Usage;
#[cfg(any(feature = "cuda", feature = "hip", feature = "inspect", feature = "wgpu"))]
use crate::plan::{Given, Plan};
use crate::scalar::isa::Isa;
use crate::table::{CopyPlan, Wanted};
use crate::{Error, Schema};

/// Takes a view, and then a table of its length.
struct CopyRows {
    name: &'static str,
    schema: &'static Schema,
}

impl RawDeviceTable {
    /// Only launches and algorithms may be given the result. For a list, `rows` are of its capacity.
    pub(in crate::device) fn view(&self, rows: Range<usize>) -> Self {
        self.refuse_cache().unwrap_or_else(|error| panic!("{error}"));
        assert!(rows.end <= self.len && self.start.is_none());
        // A write through the view would not reach the copy.
        self.drop_copy();
        let rows = if rows.is_empty() { 0..0 } else { rows };
        let Storage { segments, segmentation, .. } = &self.storage;
        // It keeps only the segments that it touches, since a shader can bind few.
        let segment = |row: usize| row / segmentation.rows;
        let (first, last) = (segment(rows.start), segment(rows.end.saturating_sub(1)));
        let (segments, segmentation) = (segments[first..=last].to_vec(), segmentation.clone());
        Self {
            start: Some(rows.start - first * segmentation.rows),
            storage: Storage {
                guests: self.storage.guests.share(),
                segments,
                segmentation,
                // It may outlive the table, and a pool must not hand the memory out meanwhile.
                _reservation: self.storage._reservation.clone(),
            },
            len: rows.len(),
            counter: None,
            is_unordered: false,
            history: self.history.clone(),
            directory: None,
            marking: self.marking.copy(),
            conversions: Default::default(),
            device: self.device.clone(),
        }
    }

    /// A table with the rows of this view, made by a step called `name`. This does not wait.
    pub(in crate::device) fn copy_of_view(&self, name: &'static str) -> Result<Self, Error> {
        let schema = self.schema();
        let copy = self.allocate_like(schema, self.mapping().layout())?;
        let tables = [(self, Usage::Reads), (&copy, Usage::Replaces)];
        // SAFETY: those are its tables, and nobody else has the copy.
        unsafe { self.device.run_algorithm(&CopyRows { name, schema }, &tables) }.map(|()| copy)
    }

    pub(in crate::device) fn is_view(&self) -> bool {
        self.start.is_some()
    }

    /// How many rows a GPU must be able to number, to reach the last.
    pub(in crate::device) fn end(&self) -> usize {
        self.start.unwrap_or(0) + self.len
    }
}

impl Algorithm for CopyRows {
    fn name(&self) -> &'static str {
        self.name
    }

    unsafe fn run(&self, _: Isa, tables: &[HostTable<'_>]) -> Result<Option<Report>, Error> {
        let (from, to) = (tables[0].room, tables[1].room);
        // SAFETY: the caller's promise, and they have one length.
        unsafe { CopyPlan::new(from.mapping, to.mapping, |_| Wanted::Yes).copy(from, to) };
        Ok(None)
    }

    #[cfg(any(feature = "cuda", feature = "hip", feature = "inspect", feature = "wgpu"))]
    fn plan(&self, plan: &mut Plan, tables: &[Given]) {
        static COPY: Programs<TypeId> = Programs::new();
        let copy = COPY.get("copy_rows", plan.target, self.schema.id(), |b| {
            let (from, to) = (b.own_table("from", self.schema), b.own_table("to", self.schema));
            b.when(b.row().lt(to.len()), || to.copy_row(b.row(), from, b.row()));
        });
        plan.step(copy, tables[0].len, &[tables[0].operand, tables[1].operand]);
    }
}
