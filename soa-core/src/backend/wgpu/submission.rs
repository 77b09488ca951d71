//! Commands for the queue, each of which adds to the [proof](super::proof) that all have run.

use std::sync::MutexGuard;

use wgpu::ErrorFilter;

use super::context::{Context, one_line};
use super::proof::{RECEIPT_BYTES, State};
use crate::lock::lock;

/// Commands that are being recorded. No other thread submits meanwhile.
pub(super) struct Submission<'a> {
    context: &'a Context,
    state: MutexGuard<'a, State>,
    encoder: wgpu::CommandEncoder,
    /// What its seals add to the count.
    added: u32,
    /// Whether `written` will be set after the commands so far.
    has_written: bool,
}

/// The count that a download must bring.
pub(super) struct Receipt {
    count: u32,
    /// How many submissions its context had then.
    submissions: u64,
    /// wgpu's number for the download.
    pub index: Option<u64>,
}

impl<'a> Submission<'a> {
    pub(super) fn new(context: &'a Context) -> Self {
        let encoder = context.device.create_command_encoder(&Default::default());
        let state = lock(&context.proof.0);
        Self { context, has_written: state.has_written, state, encoder, added: 0 }
    }

    pub(super) fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        &mut self.encoder
    }

    /// Queues each write of bytes to a place in `buffer`. The next seal vouches for them.
    pub(super) fn write<'b>(
        &mut self,
        buffer: &wgpu::Buffer,
        writes: impl IntoIterator<Item = (usize, &'b [u8])>,
    ) {
        let Context { device, queue, .. } = self.context;
        let tally = &self.state.seal(device, queue).tally;
        writes.into_iter().for_each(|(at, bytes)| queue.write_buffer(buffer, at as u64, bytes));
        queue.write_buffer(tally, RECEIPT_BYTES, &1u32.to_le_bytes());
        (self.state.has_written, self.has_written) = (true, true);
    }

    /// Has the next seal vouch for the copies that have just been recorded.
    pub(super) fn vouch_for_copies(&mut self) {
        let seal = self.state.seal(&self.context.device, &self.context.queue);
        self.encoder.copy_buffer_to_buffer(&seal.one, 0, &seal.tally, RECEIPT_BYTES, 4);
        self.has_written = true;
    }

    /// Records a pass with the dispatches of `work`, and then a seal if it `is_sealed`.
    pub(super) fn pass(&mut self, is_sealed: bool, work: impl FnOnce(&mut wgpu::ComputePass<'_>)) {
        self.timed_pass(None, is_sealed, work);
    }

    fn timed_pass(
        &mut self,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites<'_>>,
        is_sealed: bool,
        work: impl FnOnce(&mut wgpu::ComputePass<'_>),
    ) {
        let descriptor = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
        let mut pass = self.encoder.begin_compute_pass(&descriptor);
        work(&mut pass);
        if is_sealed {
            let seal = self.state.seal(&self.context.device, &self.context.queue);
            pass.set_pipeline(&seal.pipeline);
            pass.set_bind_group(0, &seal.group, &[]);
            pass.dispatch_workgroups(1, 1, 1);
            self.added += 1 + u32::from(std::mem::take(&mut self.has_written));
        }
    }

    /// Records a pass with the dispatches of `work`, and submits it with a seal at its end.
    pub(super) fn run(
        mut self,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites<'_>>,
        work: impl FnOnce(&mut wgpu::ComputePass<'_>),
    ) -> Result<(), String> {
        // On Metal each pass is a command buffer, which is killed alone. The other APIs report what
        // they kill, so there the seal can stay outside the timestamps.
        let is_apart = timestamp_writes.is_some() && !self.context.is_metal;
        self.timed_pass(timestamp_writes, !is_apart, work);
        if is_apart {
            self.pass(true, |_| {});
        }
        self.submit().map(drop)
    }

    /// Submits the copies that have been recorded, and last one of the count to `at` in `staging`.
    pub(super) fn download(mut self, staging: &wgpu::Buffer, at: u64) -> Result<Receipt, String> {
        let tally = &self.state.seal(&self.context.device, &self.context.queue).tally;
        self.encoder.copy_buffer_to_buffer(tally, 0, staging, at, RECEIPT_BYTES);
        let count = self.state.count.wrapping_add(self.added);
        let submissions = self.state.submissions + 1;
        self.submit().map(|index| Receipt { count, submissions, index })
    }

    /// Gives its index.
    fn submit(self) -> Result<Option<u64>, String> {
        let Self { context, mut state, encoder, added, has_written } = self;
        // `wgpu::Queue::submit` gives an index that only a wait which may panic takes.
        let queue = context.queue.as_core().ok_or("wgpu cannot wait on this platform")?;
        let is_killed = context.restrictions.killed_submission == Some(state.submissions);
        state.submissions += 1;
        // Commands that wgpu refuses do not run, and must not be waited for in the count.
        let scope = context.device.push_error_scope(ErrorFilter::Validation);
        let commands = encoder.finish();
        let index = queue.submit(commands.as_core().filter(|_| !is_killed).as_slice());
        if let Some(error) = pollster::block_on(scope.pop()) {
            return Err(one_line(error));
        }
        (state.count, state.has_written) = (state.count.wrapping_add(added), has_written);
        Ok(index)
    }
}

impl Receipt {
    /// Whether nothing has been submitted after it.
    pub(super) fn is_latest(&self, context: &Context) -> bool {
        lock(&context.proof.0).submissions == self.submissions
    }

    /// Gives up the device unless `found`, which came with the download, is this receipt.
    pub(super) fn check(self, context: &Context, found: &[u8]) -> Result<(), String> {
        if found != bytemuck::bytes_of(&[self.count, 1]) {
            return Err(context.give_up("a kernel or a copy did not run to its end"));
        }
        lock(&context.proof.0).shown = self.count;
        Ok(())
    }
}
