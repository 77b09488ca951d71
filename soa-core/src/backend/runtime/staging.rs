//! Transfers through pinned memory, which a GPU copies from and to by itself.
//!
//! There are two buffers, so that the host fills or empties one while the GPU copies the other.

use std::slice;
use std::sync::Arc;

use super::api::{Api, Status};
use super::context::{Buffer, Gpu, Owned};
use super::resources::{Event, PinnedMemory, Stream};
use crate::backend::gpu::{PIECE, Piece, pieces};
use crate::layout::Run;

pub(super) struct Staging {
    /// The one that is being filled, and then the other.
    buffers: [Owned<Pinned>; 2],
    /// The bytes of the first that queued copies may still use. Small uploads follow each other
    /// there, and so wait for nothing.
    used: usize,
}

/// [`PIECE`] bytes of pinned memory.
struct Pinned {
    memory: PinnedMemory,
    /// Happens when the copies that were queued before the last swap are over.
    free: Event,
}

impl Staging {
    pub(super) fn new(gpu: &Arc<Gpu>) -> Status<Self> {
        let pinned = || gpu.create(Pinned::new);
        Ok(Self { buffers: [pinned()?, pinned()?], used: 0 })
    }

    /// Queues the copy of `runs` of `whole` to `segment`. `whole` is free again at once.
    pub(super) fn write(
        &mut self,
        stream: &Stream,
        segment: &Buffer,
        runs: &[Run],
        whole: &[u8],
    ) -> Status {
        for piece in pieces(runs) {
            if self.used + piece.bytes > PIECE {
                self.swap_buffers(stream)?;
            }
            let first = self.used;
            self.used += piece.bytes;
            for (start, run) in piece.runs {
                // SAFETY: no queued copy uses these bytes, and none will be given them before the
                // event after this one's has happened.
                unsafe {
                    let staged = self.buffers[0].bytes(first + start, run.len);
                    staged.copy_from_slice(&whole[run.whole..][..run.len]);
                    let to = segment.part(run.segment, run.len);
                    stream.upload(to, staged.as_ptr(), run.len)?;
                }
            }
        }
        Ok(())
    }

    /// Copies `runs` of `segment` to `whole`.
    pub(super) fn read(
        &mut self,
        stream: &Stream,
        segment: &Buffer,
        runs: &[Run],
        whole: &mut [u8],
    ) -> Status {
        let mut arriving: Option<Piece> = None;
        for piece in pieces(runs) {
            self.swap_buffers(stream)?;
            self.used = PIECE;
            for &(start, run) in &piece.runs {
                // SAFETY: no other copy uses the buffer, and it is read only after a wait.
                unsafe {
                    let to = self.buffers[0].bytes(start, run.len).as_mut_ptr();
                    let from = segment.part(run.segment, run.len);
                    stream.download(to, from, run.len)
                }?;
            }
            if let Some(earlier) = arriving.replace(piece) {
                self.buffers[1].free.synchronize()?;
                // SAFETY: its copies are over.
                earlier.unpack(unsafe { self.buffers[1].bytes(0, earlier.bytes) }, whole);
            }
        }
        if let Some(last) = arriving {
            stream.synchronize()?;
            // SAFETY: all copies are over.
            last.unpack(unsafe { self.buffers[0].bytes(0, last.bytes) }, whole);
            self.used = 0;
        }
        Ok(())
    }

    /// Goes on with the other buffer, once the copies that use it are over.
    fn swap_buffers(&mut self, stream: &Stream) -> Status {
        self.buffers[0].free.record(stream)?;
        self.buffers[1].free.synchronize()?;
        self.buffers.swap(0, 1);
        self.used = 0;
        Ok(())
    }
}

impl Pinned {
    fn new(api: &'static Api) -> Status<Self> {
        Ok(Self { free: Event::new(api, false)?, memory: PinnedMemory::new(api, PIECE)? })
    }

    /// # Safety
    ///
    /// No queued copy uses these bytes.
    unsafe fn bytes(&mut self, first: usize, len: usize) -> &mut [u8] {
        assert!(first + len <= PIECE);
        // SAFETY: they are within the allocation, and the caller's promise.
        unsafe { slice::from_raw_parts_mut(self.memory.start.add(first), len) }
    }
}
