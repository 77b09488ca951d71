//! Memory that launches and transfers use in turn. It is kept, since freeing it would make CUDA wait.

use std::sync::{Mutex, MutexGuard};

use super::Dispatcher;
use super::allocator::Allocator;
use crate::Error;
use crate::backend::{Allocation, Memory, Reservation, Storage};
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

/// The sole use of the scratch memory. It is held until all work on that is queued, or another
/// thread's could come in between.
pub(super) struct Lease<'a, G> {
    gpu: &'a G,
    allocator: &'a Allocator,
    scratch: MutexGuard<'a, Scratch>,
    taken: usize,
}

impl<'a, G: Dispatcher> Lease<'a, G> {
    pub(super) fn new(gpu: &'a G, allocator: &'a Allocator, scratch: &'a Mutex<Scratch>) -> Self {
        Self { gpu, allocator, scratch: lock(scratch), taken: 0 }
    }

    /// Memory with any content. `content` says, in the plural, what it is for.
    pub(super) fn take(
        &mut self,
        allocation: Allocation<'_>,
        content: &str,
    ) -> Result<Storage, Error> {
        let gpu = self.gpu;
        let segmentation = allocation.segment(gpu.most_bytes(), gpu.info())?;
        let segments =
            (0..segmentation.segments).map(|_| self.buffer(segmentation.mapping.bytes(), content));
        Ok(Storage {
            segments: segments.collect::<Result<_, _>>()?,
            segmentation,
            _reservation: None,
        })
    }

    fn buffer(&mut self, bytes: usize, content: &str) -> Result<Memory, Error> {
        let (scratch, index) = (&mut self.scratch, self.taken);
        if scratch.buffers.get(index).is_none_or(|buffer| buffer.bytes < bytes) {
            if index < scratch.buffers.len() {
                let old = scratch.buffers.remove(index);
                scratch.outgrown.push(old);
            }
            let (mut segments, reservation) =
                self.allocator.segments(self.gpu, 1, bytes, content, || scratch.shrink(index))?;
            let memory = segments.remove(0);
            scratch.buffers.insert(index, Buffer { memory, bytes, _reservation: reservation });
        }
        self.taken += 1;
        Ok(Memory::clone(&self.scratch.buffers[index].memory))
    }
}
