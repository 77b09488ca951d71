//! Whether a measurement fits in the host's memory.
//!
//! Linux grants far more memory than it has and kills the process that then uses it, so a refused
//! allocation cannot be relied on.

use soa_core::AnyLayout;
use soa_core::workload::Workload;
use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::show::{bytes, count};

#[derive(Clone, Copy)]
pub(crate) struct HostMemory {
    /// Nothing if the system does not say.
    available: Option<u64>,
}

impl HostMemory {
    /// What this process can still have, within the limit of its container or batch job.
    pub(crate) fn now() -> Self {
        let Ok(mut system) = System::new() else { return Self { available: None } };
        system.refresh_memory();
        let group = sysinfo::get_current_pid().ok().and_then(|pid| {
            let this = ProcessesToUpdate::Some(&[pid]);
            system.refresh_processes_specifics(this, false, ProcessRefreshKind::nothing());
            system.process(pid).and_then(Process::cgroup_limits)
        });
        // A group's `free_memory` counts the page cache as taken, although it would give way.
        let in_group = group.map_or(u64::MAX, |g| g.total_memory.saturating_sub(g.rss));
        let on_host = Some(system.available_memory()).filter(|&available| available > 0);
        Self { available: on_host.map(|available| available.min(in_group)) }
    }

    /// Says why `rows` rows do not fit in all of `layouts` at once, if they do not.
    pub(crate) fn check(
        self,
        workload: &Workload,
        rows: usize,
        layouts: &[AnyLayout],
    ) -> Result<(), String> {
        let stored = layouts.iter().map(|layout| match layout {
            AnyLayout::Aosoa(lanes) => {
                (rows as f64 / lanes.get() as f64).ceil() * lanes.get() as f64
            }
            // This leaves out the padding of groups, which is less than one leaf for each.
            _ => rows as f64,
        });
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
