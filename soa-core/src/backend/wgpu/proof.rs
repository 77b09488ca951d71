//! Submissions that prove that they have run to their end.
//!
//! On Metal, wgpu does not look at a command buffer's status, so work that the system has killed
//! seems finished. Therefore each launch and upload ends in a *seal*: a dispatch of one thread that
//! adds to a count on the device. Each download brings the count along, and the host compares it
//! with its own.

use std::sync::Mutex;

use wgpu::BufferUsages;

use crate::lock::lock;

/// wgpu gives queued writes a command buffer of their own, so the last of them sets `written`. So does
/// the last of the copies between two passes.
const SEAL: &str = "\
struct Tally {
    count: u32,
    mark: u32,
    written: u32,
}

@group(0) @binding(0) var<storage, read_write> tally: Tally;

@compute @workgroup_size(1)
fn main() {
    tally.count += 1u + tally.written;
    tally.written = 0u;
}
";

/// The size of a receipt in a buffer: `count` and `mark`, which tells it from untouched zeros.
pub(super) const RECEIPT_BYTES: u64 = 8;

#[derive(Default)]
pub(super) struct Proof(pub Mutex<State>);

#[derive(Default)]
pub(super) struct State {
    /// Made for the first submission.
    seal: Option<Seal>,
    /// What the count will be once all that has been submitted has run.
    pub count: u32,
    /// The count that a download has shown last.
    pub shown: u32,
    /// Whether `written` will be set when the next seal runs.
    pub has_written: bool,
    pub submissions: u64,
}

pub(super) struct Seal {
    pub tally: wgpu::Buffer,
    /// Holds a 1, for a copy to `written`.
    pub one: wgpu::Buffer,
    pub pipeline: wgpu::ComputePipeline,
    pub group: wgpu::BindGroup,
}

impl Proof {
    /// Whether a download has shown that all work so far has run to its end.
    pub(super) fn is_complete(&self) -> bool {
        let state = lock(&self.0);
        state.shown == state.count
    }

    #[cfg(test)]
    pub(super) fn submissions(&self) -> u64 {
        lock(&self.0).submissions
    }
}

impl Seal {
    fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let label = Some("seal");
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let [tally, one] = [("tally", 12), ("one", 4)].map(|(label, size)| {
            let label = Some(label);
            device.create_buffer(&wgpu::BufferDescriptor {
                label,
                size,
                usage,
                mapped_at_creation: false,
            })
        });
        queue.write_buffer(&one, 0, &1u32.to_le_bytes());
        queue.write_buffer(&tally, 0, bytemuck::bytes_of(&[0u32, 1, 0]));
        let source = wgpu::ShaderSource::Wgsl(SEAL.into());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: None,
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions::default(),
            cache: None,
        });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: tally.as_entire_binding() }],
        });
        Self { tally, one, pipeline, group }
    }
}

impl State {
    pub(super) fn seal(&mut self, device: &wgpu::Device, queue: &wgpu::Queue) -> &Seal {
        self.seal.get_or_insert_with(|| Seal::new(device, queue))
    }
}
