//! Copies to the host that are queued like launches, and taken after a later wait.

use super::command::{Command, typed};
use super::dispatcher::Dispatcher;
use super::queue::Queue;
use crate::Error;
use crate::backend::pool::Kind;
use crate::backend::{Arrival, Memory, Storage};
use crate::layout::Mapping;

impl<G: Dispatcher> Queue<G> {
    /// As [`Driver::start_read`](crate::backend::Driver::start_read).
    pub(super) fn start_read(&self, from: &Storage, len: usize) -> Result<Arrival, Error> {
        let (open, bytes) = (self.recording(), from.segmentation.mapping.bytes());
        let recording = open.as_ref().unwrap_or_else(|| {
            self.loose.pool.begin();
            &self.loose
        });
        let used = from.rows(len).ranges().filter(|rows| !rows.is_empty() && bytes > 0).count();
        let (segments, reservation) =
            self.host_buffers(&recording.pool, Kind::Download, used, bytes)?;
        for (from, to) in from.segments.iter().zip(&segments) {
            let (from, to) = (Memory::clone(from), Memory::clone(to));
            self.add(recording, Command::Download { from, to, bytes })?;
        }
        if open.is_none() {
            self.flush()?;
        }
        let buffers = Storage::new(segments, from.segmentation.clone(), Some(reservation));
        Ok(Arrival { buffers, syncs: self.syncs() })
    }

    /// As [`Driver::finish_read`](crate::backend::Driver::finish_read).
    pub(super) fn finish_read(
        &self,
        arrival: &Arrival,
        len: usize,
        (to, whole): (&Mapping, &mut [u8]),
    ) -> Result<(), Error> {
        assert!(self.syncs() > arrival.syncs);
        let (from, all) = (arrival.buffers.rows(len), to.schema().choose_all());
        from.segments.iter().zip(from.ranges()).try_for_each(|(buffer, rows)| {
            let runs = to.runs(from.mapping, rows, &all);
            // SAFETY: its copy has been waited for, and `arrival` keeps it from being used again.
            unsafe { self.backend.unstage(typed(buffer), &runs, whole) }
        })
    }
}
