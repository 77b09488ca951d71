//! Running work whose large local arrays may not fit the stack of the calling thread.

use std::panic::resume_unwind;
use std::thread;

/// What any thread is taken to have left. One of rayon's starts with 2 MiB.
const SPARE: usize = 512 << 10;

/// What a thread gets for all else that it does.
const USUAL: usize = 2 << 20;

/// Runs `work`, which needs about `bytes` of stack, on a thread of its own if that is a lot. Only
/// the pages that it touches take memory.
#[inline]
pub(crate) fn with_room<T: Send>(bytes: usize, work: impl FnOnce() -> T + Send) -> T {
    if bytes <= SPARE {
        return work();
    }
    let (mut work, mut result) = (Some(work), None);
    on_new_thread(bytes, &mut || result = work.take().map(|work| work()));
    result.expect("the work has been done")
}

/// If the system has no thread to give, the caller's may still do.
#[cold]
fn on_new_thread(bytes: usize, work: &mut (dyn FnMut() + Send)) {
    let ended = thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(bytes.saturating_add(USUAL));
        builder.spawn_scoped(scope, &mut *work).map(thread::ScopedJoinHandle::join)
    });
    match ended {
        Ok(outcome) => outcome.unwrap_or_else(|panic| resume_unwind(panic)),
        Err(_) => work(),
    }
}

/// Where the stack has got to.
#[inline(never)]
pub(crate) fn position() -> usize {
    let local = 0_u8;
    std::ptr::from_ref(std::hint::black_box(&local)).addr()
}
