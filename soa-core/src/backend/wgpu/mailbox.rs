//! The buffer in which a wait finds the fault reports, and the [receipt](super::proof) for all work before.
//!
//! A pipeline's submission ends by filling it. The wait then submits nothing, and so does not get
//! behind the work of other queues.

use wgpu::MapMode;

use super::context::{Context, one_line};
use super::memory;
use super::proof::RECEIPT_BYTES;
use super::submission::{Receipt, Submission};
use crate::Error;
use crate::backend::gpu::PAGE_BYTES;
use crate::backend::pool::Kind;

#[derive(Default)]
pub(super) struct Mailbox {
    buffer: Option<wgpu::Buffer>,
    /// That of the last submission to fill it, and how many pages it copied.
    posted: Option<(Receipt, usize)>,
}

/// Where the page after `pages` others starts.
pub(super) fn after(pages: usize) -> usize {
    RECEIPT_BYTES as usize + pages * PAGE_BYTES
}

impl Mailbox {
    /// Whether the next [`collect`](Self::collect) has anything to say.
    pub(super) fn is_empty(&self, context: &Context) -> bool {
        self.posted.is_none() && context.proof.is_complete()
    }

    pub(super) fn reserve(&mut self, context: &Context, pages: usize) -> Result<(), Error> {
        if self.buffer.as_ref().is_none_or(|buffer| buffer.size() < after(pages) as u64) {
            let bytes = after(pages.next_power_of_two().max(4)) as u64;
            let make = || Ok(memory::on_host(context, bytes, Kind::Download));
            *self =
                Self { buffer: Some(context.checked("looking for faults", make)?), posted: None };
        }
        Ok(())
    }

    /// Submits `submission`, with copies of `pages` at its end. There is room for them.
    pub(super) fn post(
        &mut self,
        mut submission: Submission<'_>,
        pages: &[&wgpu::Buffer],
    ) -> Result<(), String> {
        let buffer = self.buffer.as_ref().expect("room is reserved");
        for (nth, page) in pages.iter().enumerate() {
            let (at, len) = (after(nth) as u64, PAGE_BYTES as u64);
            submission.encoder().copy_buffer_to_buffer(page, 0, buffer, at, len);
        }
        self.posted = Some((submission.download(buffer, 0)?, pages.len()));
        Ok(())
    }

    /// Waits for the queue's work, and gives the buffer's bytes up to the end of `pages`.
    pub(super) fn collect(
        &mut self,
        context: &Context,
        pages: &[&wgpu::Buffer],
    ) -> Result<Vec<u8>, String> {
        let is_current = |(receipt, copied): &(Receipt, usize)| {
            receipt.is_latest(context) && *copied == pages.len()
        };
        if !self.posted.as_ref().is_some_and(is_current) {
            self.post(Submission::new(context), pages)?;
        }
        let ((receipt, _), buffer) = self.posted.take().zip(self.buffer.as_ref()).expect("posted");
        context.wait_for(receipt.index)?;
        let bytes = memory::mapped(context, buffer, MapMode::Read, || {
            Ok(buffer.get_mapped_range(..).map_err(one_line)?[..after(pages.len())].to_vec())
        })?;
        receipt.check(context, &bytes[..after(0)]).map(|()| bytes)
    }
}
