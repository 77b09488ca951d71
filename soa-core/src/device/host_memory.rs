//! How much memory the host has left.

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// The bytes that this process can still have, within the limit of its container or batch job.
/// `None` if the system does not say.
pub fn available_host_memory() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let group = sysinfo::get_current_pid().ok().and_then(|pid| {
        let this = ProcessesToUpdate::Some(&[pid]);
        system.refresh_processes_specifics(this, false, ProcessRefreshKind::nothing());
        system.process(pid).and_then(Process::cgroup_limits)
    });
    // A group's `free_memory` counts the page cache as taken, although it would give way.
    let in_group = group.map_or(u64::MAX, |group| group.total_memory.saturating_sub(group.rss));
    let on_host = Some(system.available_memory()).filter(|&available| available > 0);
    on_host.map(|available| available.min(in_group))
}
