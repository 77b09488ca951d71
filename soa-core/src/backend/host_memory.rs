//! How much memory the host has left.

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// The bytes that this process can still have, within `ulimit` and the limit of its container or batch job.
/// `None` if the system does not say.
pub fn available_host_memory() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let process = sysinfo::get_current_pid().ok().and_then(|pid| {
        let this = ProcessesToUpdate::Some(&[pid]);
        system.refresh_processes_specifics(
            this,
            false,
            ProcessRefreshKind::nothing().with_memory(),
        );
        system.process(pid)
    });
    let group = process.and_then(Process::cgroup_limits);
    // Threads that are yet to start take addresses for their stacks and heaps.
    let in_limit = address_space_limit().map_or(u64::MAX, |limit| {
        let stacks = std::thread::available_parallelism().map_or(1, |n| n.get() as u64) << 21;
        (limit - limit / 8).saturating_sub(stacks + process.map_or(0, Process::virtual_memory))
    });
    // A group's `free_memory` counts the page cache as taken, although it would give way.
    let in_group = group.map_or(u64::MAX, |group| group.total_memory.saturating_sub(group.rss));
    let on_host = Some(system.available_memory()).filter(|&available| available > 0);
    on_host.map(|available| available.min(in_group).min(in_limit))
}

/// The lesser of `ulimit -v` and `ulimit -d`, if either is set.
pub fn address_space_limit() -> Option<u64> {
    #[cfg(target_os = "linux")]
    let limits = [libc::RLIMIT_AS, libc::RLIMIT_DATA].map(|resource| {
        let mut limit = libc::rlimit64 { rlim_cur: u64::MAX, rlim_max: u64::MAX };
        // SAFETY: the call only fills in `limit`.
        unsafe { libc::getrlimit64(resource, &mut limit) };
        limit.rlim_cur
    });
    #[cfg(not(target_os = "linux"))]
    let limits = [u64::MAX];
    limits.into_iter().min().filter(|&limit| limit != u64::MAX)
}
