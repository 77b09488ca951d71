//! `tracks.wgsl` on the adapter of a [`Device`], with wgpu alone.
//!
//! The pipeline and the bind group are made once, so a run only records, submits and waits.

use std::marker::PhantomData;

use soa_core::prelude::*;
use soa_core::wgpu31::{device_and_queue, wgpu};
use soa_kernels::Track;
use wgpu::BufferUsages;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use super::{transposed, words};
use crate::Contender;

/// The `@workgroup_size` of `tracks.wgsl`.
const WORKGROUP: usize = 128;

/// A hand-written kernel, and its tracks, each with an `X`.
pub struct ByHand<X> {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::ComputePipeline,
    group: wgpu::BindGroup,
    /// Each with what it holds at first.
    buffers: [(wgpu::Buffer, Vec<u8>); 2],
    rows: usize,
    /// The length of a column, if the fields are in columns.
    pitch: Option<usize>,
    jobs: PhantomData<X>,
}

impl<X: Record + Default> ByHand<X> {
    /// `kernel` is `propagate` or `update`, and `device` one of wgpu.
    pub fn new(
        device: &Device,
        kernel: &str,
        in_columns: bool,
        tracks: &[Track],
        jobs: &[X],
    ) -> Self {
        let (device, queue) = device_and_queue(device).expect("a wgpu device");
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &device.create_shader_module(wgpu::include_wgsl!("tracks.wgsl")),
            entry_point: Some(&format!("{kernel}_all")),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[("IN_COLUMNS", u8::from(in_columns).into())],
                ..Default::default()
            },
            cache: None,
        });

        // An odd multiple of 32 aligns the columns, and keeps them out of each other's cache sets.
        let rows = tracks.len();
        let pitch = in_columns.then_some(rows.next_multiple_of(32) | 32);
        let buffer = |words: &[u32], usage| {
            let contents: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
            let descriptor = BufferInitDescriptor { label: None, contents: &contents, usage };
            (device.create_buffer_init(&descriptor), contents)
        };
        let buffers = [words(tracks), words(jobs)].map(|mut words| {
            if let Some(pitch) = pitch {
                let fields = words.len() / rows;
                words.resize(pitch * fields, 0);
                words = transposed(&words, fields);
            }
            buffer(&words, BufferUsages::STORAGE | BufferUsages::COPY_DST | BufferUsages::COPY_SRC)
        });
        let (size, _) = buffer(&[rows as u32, pitch.unwrap_or(0) as u32], BufferUsages::UNIFORM);
        let entries = (0..).zip([&size, &buffers[0].0, &buffers[1].0]).map(|(binding, buffer)| {
            wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() }
        });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &Vec::from_iter(entries),
        });
        let (device, queue) = (device.clone(), queue.clone());
        Self { device, queue, pipeline, group, buffers, rows, pitch, jobs: PhantomData }
    }

    /// The rows as they are now.
    pub fn download(&self) -> (Vec<Track>, Vec<X>) {
        (self.read(&self.buffers[0].0), self.read(&self.buffers[1].0))
    }

    fn read<T: Record + Default>(&self, buffer: &wgpu::Buffer) -> Vec<T> {
        let staging = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: buffer.size(),
            usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, None);
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., drop);
        self.finish([encoder.finish()]);
        let bytes = staging.get_mapped_range(..).expect("it has been waited for");
        let mut words = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes));
        if let Some(pitch) = self.pitch {
            words = transposed(&words, pitch);
        }
        let table: Table<T, Aos> = std::iter::repeat_n(T::default(), self.rows).collect();
        let mut bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        bytes.resize(table.as_bytes().len(), 0);
        table.with_bytes(&bytes).expect("each `bool` is one").to_vec()
    }

    fn finish<const N: usize>(&self, commands: [wgpu::CommandBuffer; N]) {
        self.queue.submit(commands);
        self.device.poll(wgpu::PollType::wait_indefinitely()).expect("the device works");
    }
}

impl<X: Record + Default> Contender for ByHand<X> {
    fn restore(&mut self) {
        self.buffers.iter().for_each(|(buffer, start)| self.queue.write_buffer(buffer, 0, start));
        self.finish([]);
    }

    fn run(&mut self) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.dispatch_workgroups(self.rows.div_ceil(WORKGROUP) as u32, 1, 1);
        drop(pass);
        self.finish([encoder.finish()]);
    }
}

#[cfg(test)]
mod tests {
    use soa_core::{Backend, Record};
    use soa_kernels::{Track, propagate, update};

    use super::ByHand;
    use crate::Contender;
    use crate::gpu::{before_and_after, words};

    /// A driver may fuse and reorder the peer's arithmetic, and a change may cancel what a field
    /// was. As a float, a `bool` is 0 or subnormal, so it must be equal.
    fn is_close(words: [u32; 3]) -> bool {
        let [start, found, expected] = words.map(f32::from_bits);
        let limit = 1e-5 * expected.abs().max(start.abs());
        words[1] == words[2] || expected.is_normal() && (found - expected).abs() <= limit
    }

    fn agrees<X: Record + Default>(kernel: &str, [before, after]: [(Vec<Track>, Vec<X>); 2]) {
        let Some(device) = soa_testing::device(Backend::Wgpu) else { return };
        for in_columns in [false, true] {
            let mut peer = ByHand::new(&device, kernel, in_columns, &before.0, &before.1);
            peer.run();
            peer.restore();
            peer.run();
            let all =
                [&before, &peer.download(), &after].map(|(a, b)| [words(a), words(b)].concat());
            let wrong = (0..all[0].len()).find(|&at| !is_close(all.each_ref().map(|one| one[at])));
            assert_eq!(wrong, None, "{kernel}, {in_columns}");
        }
    }

    #[test]
    fn the_hand_written_wgsl_gives_the_kernels_results() {
        agrees("propagate", before_and_after("propagate", propagate::run));
        agrees("update", before_and_after("update", update::run));
    }
}
