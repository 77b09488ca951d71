//! Whether a measurement fits in the host's memory.
//!
//! Linux grants far more memory than it has and kills the process that then uses it, so a refused
//! allocation cannot be relied on.

use soa_core::__private::{MemoryLimit, Walk, available_host_memory};
use soa_core::AnyLayout;
use soa_core::workload::Workload;

use super::tables_of;
use crate::show::{bytes, count};

/// The copies of the rows that [`HostMemory::check`] counts for one layout.
const LEAST_COPIES: u64 = 7;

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
        let available = self.available.unwrap_or(u64::MAX);
        let tables = tables_of(workload).into_iter().filter(|table| table.walk == Walk::PerRow);
        let rows = available / LEAST_COPIES / workload.row_size().max(1) as u64;
        MemoryLimit {
            // Any table is read, put in its layout, uploaded and downloaded.
            bytes: available / 4,
            rows: usize::try_from(rows).unwrap_or(usize::MAX),
            per_row: tables.map(|table| table.name).collect(),
        }
    }

    /// Says why `rows` rows do not fit in all of `layouts` at once, if they do not.
    pub(crate) fn check(
        self,
        workload: &Workload,
        rows: usize,
        layouts: &[AnyLayout],
    ) -> Result<(), String> {
        // This leaves out the padding of groups, which is less than one leaf for each.
        let blocks = layouts.iter().map(|layout| layout.block_rows() as f64);
        let stored = blocks.map(|block| (rows as f64 / block).ceil() * block);
        // Each layout is held on its device, which may be the host, and again to restore it from.
        let staged = 2.0 * stored.clone().sum::<f64>();
        // The input, a right result and a download, and two of them again to be compared.
        let checked = 3.0 * rows as f64 + 2.0 * stored.fold(0.0, f64::max);
        let needed = (staged + checked) * workload.row_size() as f64;
        match self.available {
            Some(available) if needed > available as f64 => {
                let layouts: Vec<String> = layouts.iter().map(AnyLayout::to_string).collect();
                Err(format!(
                    "`{}` on {} as {} needs about {} of memory, and {} are available; use fewer \
                     rows, fewer layouts or smaller blocks",
                    workload.name(),
                    count(rows, "row"),
                    layouts.join(", "),
                    bytes(needed),
                    bytes(available as f64),
                ))
            }
            _ => Ok(()),
        }
    }
}
