//! Settings of the whole process, which are the program's to make and not a library's.

/// Called once the command line is parsed, and before any thread is started.
pub(crate) fn prepare() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    limit_malloc_arenas();
    // Without the handler the program works all the same, and the next run deletes the drafts.
    #[cfg(unix)]
    let _ = delete_drafts_on_signals();
}

/// The process still dies of the signal, so that a shell's loop or a scheduler sees why it ended.
#[cfg(unix)]
fn delete_drafts_on_signals() -> std::io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::emulate_default_handler;
    use soa_core::raw::host::Draft;

    // No signal is caught until there is a thread to act on it.
    let mut signals = Signals::new([0; 0])?;
    let handle = signals.handle();
    std::thread::Builder::new().name("soa-signals".into()).spawn(move || {
        for signal in &mut signals {
            Draft::abandon_all(|| drop(emulate_default_handler(signal)));
        }
    })?;
    [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU]
        .into_iter()
        .filter(|&signal| has_default_action(signal))
        .try_for_each(|signal| handle.add_signal(signal))
}

/// A signal that `nohup` has set to be ignored, or that the caller handles, must stay so.
#[cfg(unix)]
fn has_default_action(signal: libc::c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and without a new action the call only fills in the old.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_DFL
    }
}

/// glibc reserves 64 MiB of addresses for each thread's heap. Under `ulimit -v`, the threads of a
/// large machine would take them all, so their heaps get a sixteenth.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn limit_malloc_arenas() {
    if let Some(limit) = soa_core::raw::host::address_space_limit() {
        let arenas = (limit / 16 / (64 << 20)).clamp(1, 1024);
        // SAFETY: this sets a number, before the program starts its threads.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, arenas as libc::c_int) };
    }
}
