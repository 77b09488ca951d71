//! Memory that launches and transfers use in turn. It is kept, since freeing it would make CUDA and HIP wait.

use std::sync::{Mutex, MutexGuard};

use super::Dispatcher;
use super::allocator::Allocator;
use super::queue::Queue;
use crate::Error;
use crate::backend::budget::Spare;
use crate::backend::{Allocation, Memory, Reservation, Storage};
use crate::layout::Mapping;
use crate::lock::lock;

#[derive(Default)]
pub(super) struct Scratch {
    buffers: Vec<Buffer>,
    /// Those that larger ones have replaced. The next wait frees them.
    pub outgrown: Vec<Buffer>,
}

pub(super) struct Buffer {
    memory: Memory,
    bytes: usize,
    _reservation: Reservation,
}

impl Scratch {
    /// Frees all but the first `keep` buffers, and returns whether there were others.
    pub(super) fn shrink(&mut self, keep: usize) -> bool {
        let before = self.buffers.len() + self.outgrown.len();
        self.buffers.truncate(keep);
        self.outgrown.clear();
        before > self.buffers.len()
    }
}

impl Spare for Mutex<Scratch> {
    fn give_way(&self) -> bool {
        self.try_lock().is_ok_and(|mut scratch| scratch.shrink(0))
    }
}

/// The sole use of the scratch memory. It is held until all work on that is queued, or another
/// thread's could come in between.
pub(super) struct Lease<'a, G: Dispatcher> {
    gpu: &'a Queue<G>,
    allocator: &'a Allocator,
    scratch: MutexGuard<'a, Scratch>,
    taken: usize,
}

impl<'a, G: Dispatcher> Lease<'a, G> {
    pub(super) fn new(
        gpu: &'a Queue<G>,
        allocator: &'a Allocator,
        scratch: &'a Mutex<Scratch>,
    ) -> Self {
        Self { gpu, allocator, scratch: lock(scratch), taken: 0 }
    }

    /// Memory with any content. `content` says, in the plural, what it is for.
    pub(super) fn take(
        &mut self,
        allocation: Allocation<'_>,
        content: &str,
    ) -> Result<Storage, Error> {
        let gpu = self.gpu;
        let segmentation = allocation.segment(gpu.backend.most_bytes(), gpu.info())?;
        let segments =
            (0..segmentation.segments).map(|_| self.buffer(segmentation.mapping.bytes(), content));
        Ok(Storage::new(segments.collect::<Result<_, _>>()?, segmentation, None))
    }

    fn buffer(&mut self, bytes: usize, content: &str) -> Result<Memory, Error> {
        let (scratch, index) = (&mut self.scratch, self.taken);
        if scratch.buffers.get(index).is_none_or(|buffer| buffer.bytes < bytes) {
            let mut roomy = bytes;
            if index < scratch.buffers.len() {
                let old = scratch.buffers.remove(index);
                // A pipeline's next event may be a little larger again.
                let spare = self.allocator.budget.account();
                let more = (old.bytes + old.bytes / 2).min(self.gpu.backend.most_bytes());
                if self.gpu.recording().is_some() && spare.used + 2 * more as u64 <= spare.limit / 2
                {
                    roomy = bytes.max(more - more % Mapping::GRANULE);
                }
                scratch.outgrown.push(old);
            }
            let bytes = roomy;
            let (mut segments, reservation) =
                self.allocator.segments(self.gpu, 1, bytes, content, || scratch.shrink(index))?;
            let memory = segments.remove(0);
            scratch.buffers.insert(index, Buffer { memory, bytes, _reservation: reservation });
        }
        self.taken += 1;
        Ok(Memory::clone(&self.scratch.buffers[index].memory))
    }
}
