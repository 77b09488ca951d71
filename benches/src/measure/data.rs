//! What a kernel is measured on.

use soa_core::__private::TableUse;
use soa_core::DeviceInfo;
use soa_core::workload::Workload;

use crate::results::Kind;

/// Built-in data is the same in every run, so that runs can be compared.
pub(crate) const SEED: u64 = 1;

/// A round number of rows that fills up to `bytes` and that `fits`; a tenth where only answers count.
pub(crate) fn default_rows(
    workload: &Workload,
    device: &DeviceInfo,
    bytes: usize,
    fits: impl Fn(usize) -> bool,
) -> usize {
    let share = if Kind::from(device.kind).is_hardware() { 1 } else { 10 };
    let suits = |&rows: &usize| rows * workload.row_size() <= bytes && fits(rows / share);
    let rows = [1_000_000, 300_000, 100_000, 30_000, 10_000, 3000].into_iter().find(suits);
    workload.capped(rows.unwrap_or(1000) / share)
}

/// Each table of `workload` once, with what all its launches do to it.
pub(crate) fn tables_of(workload: &Workload) -> Vec<TableUse> {
    let mut tables: Vec<TableUse> = Vec::new();
    for table in workload.launches().iter().flat_map(|launch| launch.tables()) {
        let Some(known) = tables.iter_mut().find(|known| known.name == table.name) else {
            tables.push(table);
            continue;
        };
        for (known, leaf) in known.leaves.iter_mut().zip(table.leaves) {
            known.read |= leaf.read;
            known.loaded |= leaf.loaded;
            known.written |= leaf.written;
        }
    }
    tables
}
