//! Whether a measurement fits in the host's memory.
//!
//! Linux grants far more memory than it has and kills the process that then uses it, so a refused
//! allocation cannot be relied on.

use soa_core::raw::files::MemoryLimit;
use soa_core::raw::host::available_host_memory;
use soa_core::workload::Workload;

use crate::choice::Choice;
use crate::lists::joined;
use crate::show::{bytes, count};

/// The copies of the rows that [`HostMemory::check`] counts for one layout.
const LEAST_COPIES: u64 = 7;

/// `apply` holds the rows twice. A table that has grown while it was read may have room for as many again.
const APPLY_COPIES: u64 = 3;

#[derive(Clone, Copy)]
pub(crate) struct HostMemory {
    /// Nothing if the system does not say.
    available: Option<u64>,
}

impl HostMemory {
    /// What this process can still have, within `ulimit` and the limit of its container or batch job.
    pub(crate) fn now() -> Self {
        Self { available: available_host_memory() }
    }

    pub(crate) fn available(self) -> Option<u64> {
        self.available
    }

    /// What an input from files may take. More rows would fail [`check`](Self::check) in any layout.
    pub(crate) fn room(self, workload: &Workload) -> MemoryLimit {
        // Any table is read, put in its layout, uploaded and downloaded.
        self.limit(workload, LEAST_COPIES, 4)
    }

    /// The same for [`check_apply`](Self::check_apply).
    pub(crate) fn room_to_apply(self, workload: &Workload) -> MemoryLimit {
        self.limit(workload, APPLY_COPIES, APPLY_COPIES)
    }

    fn limit(self, workload: &Workload, copies_of_rows: u64, copies_of_any: u64) -> MemoryLimit {
        let available = self.available.unwrap_or(u64::MAX);
        let per_row = workload.parameters().iter().filter(|parameter| parameter.role.is_per_row());
        let rows = available / copies_of_rows / workload.row_size().max(1) as u64;
        MemoryLimit {
            bytes: available / copies_of_any,
            rows: usize::try_from(rows).unwrap_or(usize::MAX),
            per_row: per_row.map(|parameter| parameter.name).collect(),
        }
    }

    /// Says why `rows` rows cannot be measured in all of `layouts` at once, if they cannot.
    pub(crate) fn check(
        self,
        workload: &Workload,
        rows: usize,
        layouts: &[Choice],
    ) -> Result<(), String> {
        let stored = layouts.iter().map(|layout| stored_rows(rows, layout));
        // Each layout is held on its device, which may be the host, and again to restore it from.
        let staged = 2.0 * stored.clone().sum::<f64>();
        // The input, a right result and a download, and two of them again to be compared.
        let checked = 3.0 * rows as f64 + 2.0 * stored.fold(0.0, f64::max);
        self.check_held(workload, rows, layouts, staged + checked)
    }

    /// Says why `apply` cannot take `rows` rows as one batch, if it cannot.
    pub(crate) fn check_apply(
        self,
        workload: &Workload,
        rows: usize,
        layout: &Choice,
    ) -> Result<(), String> {
        let held = APPLY_COPIES as f64 * stored_rows(rows, layout);
        self.check_held(workload, rows, std::slice::from_ref(layout), held)
    }

    /// `held` counts the rows of all copies.
    fn check_held(
        self,
        workload: &Workload,
        rows: usize,
        layouts: &[Choice],
        held: f64,
    ) -> Result<(), String> {
        let needed = held * workload.row_size() as f64;
        match self.available {
            Some(available) if needed > available as f64 => Err(format!(
                "`{}` on {} as {} needs about {} of memory, and {} are available; use fewer \
                     rows, fewer layouts or smaller blocks",
                workload.name(),
                count(rows, "row"),
                joined(layouts, ", "),
                bytes(needed),
                bytes(available as f64),
            )),
            _ => Ok(()),
        }
    }
}

/// The rows that a table of `rows` rows has memory for.
fn stored_rows(rows: usize, layout: &Choice) -> f64 {
    // This leaves out the padding of groups, which is less than one leaf for each.
    let block = layout.block_rows() as f64;
    (rows as f64 / block).ceil() * block
}
