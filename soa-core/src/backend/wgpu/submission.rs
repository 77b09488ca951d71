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
    is_sealed: bool,
}

/// The count that a download must bring.
pub(super) struct Receipt(u32);

impl<'a> Submission<'a> {
    pub(super) fn new(context: &'a Context) -> Self {
        let encoder = context.device.create_command_encoder(&Default::default());
        Self { context, state: lock(&context.proof.0), encoder, is_sealed: false }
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
        self.state.has_written = true;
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
        let descriptor = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
        let mut pass = self.encoder.begin_compute_pass(&descriptor);
        work(&mut pass);
        if is_apart {
            drop(pass);
            pass = self.encoder.begin_compute_pass(&Default::default());
        }
        let seal = self.state.seal(&self.context.device, &self.context.queue);
        pass.set_pipeline(&seal.pipeline);
        pass.set_bind_group(0, &seal.group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        drop(pass);
        self.is_sealed = true;
        self.submit()
    }

    /// Submits the copies that have been recorded, and last one of the count to `at` in `staging`.
    pub(super) fn download(mut self, staging: &wgpu::Buffer, at: u64) -> Result<Receipt, String> {
        let tally = &self.state.seal(&self.context.device, &self.context.queue).tally;
        self.encoder.copy_buffer_to_buffer(tally, 0, staging, at, RECEIPT_BYTES);
        let receipt = Receipt(self.state.count);
        self.submit().map(|()| receipt)
    }

    fn submit(self) -> Result<(), String> {
        let Self { context, mut state, encoder, is_sealed } = self;
        let is_killed = context.restrictions.killed_submission == Some(state.submissions);
        state.submissions += 1;
        // Commands that wgpu refuses do not run, and must not be waited for in the count.
        let scope = context.device.push_error_scope(ErrorFilter::Validation);
        context.queue.submit(Some(encoder.finish()).filter(|_| !is_killed));
        if let Some(error) = pollster::block_on(scope.pop()) {
            return Err(one_line(error));
        }
        if is_sealed {
            let added = 1 + u32::from(std::mem::take(&mut state.has_written));
            state.count = state.count.wrapping_add(added);
        }
        Ok(())
    }
}

impl Receipt {
    /// Gives up the device unless `found`, which came with the download, is this receipt.
    pub(super) fn check(self, context: &Context, found: &[u8]) -> Result<(), String> {
        if found != bytemuck::bytes_of(&[self.0, 1]) {
            return Err(context.give_up("a kernel or a copy did not run to its end"));
        }
        lock(&context.proof.0).shown = self.0;
        Ok(())
    }
}
