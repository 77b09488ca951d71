//! Timing work on a stream, without the host's time to queue it.
//!
//! An event on an idle stream happens at once, so the launch that follows it would be timed too. A
//! kernel therefore holds the stream until the events and the work are all queued.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::api::{Api, Status};
use super::context::{Gpu, Owned};
use super::modules::Modules;
use super::resources::{Event, LoadedKernel, PinnedMemory, Stream};
use crate::Error;
use crate::backend::TimingEvent;

/// Spins until the host has released `ticket`. It gives up after about a tenth of a second, since a
/// launch may itself wait for the stream, as under `CUDA_LAUNCH_BLOCKING` or a profiler.
fn hold_source(&Api { clock: (clock, ticks), .. }: &Api) -> String {
    format!(
        r#"
extern "C" __global__ void hold(volatile unsigned long long* flags, unsigned long long ticket) {{
    const long long start = {clock}();
    while (flags[0] < ticket) {{
        if ({clock}() - start > {ticks}) {{
            flags[1] = ticket;
            return;
        }}
    }}
}}"#
    )
}

pub(super) struct Timer {
    gpu: Arc<Gpu>,
    hold: Owned<LoadedKernel>,
    flags: Arc<Flags>,
    /// The number of the latest hold.
    ticket: u64,
}

/// What the host and the holding kernel share.
struct Flags(Owned<PinnedMemory>);

impl Flags {
    /// The latest ticket that the host has released, and the latest whose hold gave up.
    fn words(&self) -> &[AtomicU64; 2] {
        // SAFETY: the memory has that size, starts on a page, and is only used a word at a time.
        unsafe { &*self.0.start.cast() }
    }
}

impl Timer {
    pub(super) fn new(gpu: &Arc<Gpu>, modules: &Modules) -> Result<Self, Error> {
        let hold = modules.load_source(gpu, "hold", (&hold_source(gpu.api()), "hold"), false)?;
        let flags = gpu.create(|api| PinnedMemory::new(api, size_of::<[AtomicU64; 2]>()));
        let flags = flags.map_err(|code| gpu.failure("pinning memory for a timer", code))?;
        Ok(Self { gpu: Arc::clone(gpu), hold, flags: Arc::new(Flags(flags)), ticket: 0 })
    }

    /// Times what `queue` puts on the stream of the launches. It must not wait for that stream.
    pub(super) fn time(&mut self, queue: impl FnOnce(&Stream) -> Status) -> Status<TimingEvent> {
        let event = || self.gpu.create(|api| Event::new(api, true));
        let (start, end) = (event()?, event()?);
        self.ticket += 1;
        let (flags, ticket) = (Arc::clone(&self.flags), self.ticket);
        let queued = self.gpu.enter(|stream| {
            let values = [flags.0.start.expose_provenance() as u64, ticket];
            // SAFETY: these are its parameters. It and the flags wait for the stream before they are freed.
            unsafe { stream.start(&self.hold.on([1, 1], values.chunks(1))) }?;
            start.record(stream)?;
            queue(stream)?;
            end.record(stream)
        });
        flags.words()[0].store(ticket, Ordering::SeqCst);
        queued?;
        Ok(Box::new(move || {
            // After a hold that gave up, the reading may have the host's time in it.
            if flags.words()[1].load(Ordering::SeqCst) >= ticket {
                return Ok(None);
            }
            let reading = end.gpu().enter(|_| end.since(&start));
            reading.map_err(|code| end.gpu().failure("timing a launch", code))
        }))
    }
}
