//! Adding to a device's [`Trace`], if it has one.

use std::sync::{Arc, Mutex};

use super::trace::{Seen, Trace, Traced, Work};
use super::{Device, RawDeviceTable};
use crate::backend::{Argument, step};
use crate::compiler::{Access, Kernel};
use crate::lock::lock;

fn seen(table: &RawDeviceTable) -> Seen {
    let (id, is_list) = (table.history.id, table.is_list());
    Seen { id, schema: table.schema(), rows: table.len(), is_list }
}

impl Device {
    /// The same device, which adds to `trace`. So does each table that is made through it.
    pub(crate) fn traced(&self, trace: &Arc<Mutex<Trace>>) -> Self {
        Self { trace: Some(Arc::clone(trace)), ..self.clone() }
    }

    #[inline]
    pub(super) fn trace_launch(
        &self,
        kernel: &'static Kernel,
        arguments: &[Argument<'_, &RawDeviceTable>],
    ) {
        let tables = arguments.iter().map(|one| one.table().map(seen));
        self.trace_work(|| Work::Launch(kernel, tables.collect()));
    }

    /// Each table comes with whether it is read, and whether it is written. That holds for all its
    /// leaves, or in the first table for `only_leaf`.
    pub(super) fn trace_algorithm<'a>(
        &self,
        name: &'static str,
        mut only_leaf: Option<usize>,
        tables: impl IntoIterator<Item = (&'a RawDeviceTable, bool, bool)>,
    ) {
        let tables = tables.into_iter().map(|(table, read, written)| {
            let (only, untouched) = (only_leaf.take(), Access::default());
            let access = |leaf| match only.is_none_or(|only| only == leaf) {
                true => Access { read, loaded: read, written, ..untouched },
                false => untouched,
            };
            (seen(table), (0..table.schema().leaves().len()).map(access).collect())
        });
        self.trace_work(|| Work::Algorithm(name, tables.collect()));
    }

    pub(crate) fn trace_name(&self, name: &'static str, table: &RawDeviceTable) {
        if let Some(trace) = &self.trace {
            lock(trace).names.push((name, seen(table)));
        }
    }

    #[inline]
    fn trace_work(&self, work: impl FnOnce() -> Work) {
        if let Some(trace) = &self.trace {
            lock(trace).work.push(Traced { step: step::current(), work: work() });
        }
    }
}
