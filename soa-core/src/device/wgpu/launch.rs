//! One dispatch of a compiled kernel.

use wgpu::BufferUsages;

use super::context::Context;
use super::memory::TableMemory;
use super::pipeline::Pipeline;
use super::reports::Slot;
use crate::device::Argument;
use crate::device::backend::Stored;
use crate::kernel::ir::LeafId;
use crate::kernel::print::wgsl::{Binding, WORKGROUP_SIZE, Word};

pub(super) struct Launch<'a> {
    pub pipeline: &'a Pipeline,
    pub rows: u32,
    pub arguments: &'a [Argument<'a, Stored<'a>>],
    /// Present if the pipeline has [`Binding::Reports`].
    pub report: Option<Slot>,
}

impl Launch<'_> {
    pub(super) fn submit(&self, context: &Context) {
        let words: Vec<u32> = self.pipeline.words.iter().map(|&word| self.word(word)).collect();
        let bytes: &[u8] = bytemuck::cast_slice(&words);
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        let uniforms = context.buffer("launch", bytes.len() as u64, usage);
        context.queue.write_buffer(&uniforms, 0, bytes);

        let storage = self.pipeline.bindings.iter().map(|&binding| self.resource(binding));
        let entries: Vec<_> = (0..)
            .zip([uniforms.as_entire_binding()].into_iter().chain(storage))
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let bind_group = context.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.pipeline.layout,
            entries: &entries,
        });

        // As few lines of workgroups as the limit allows, of equal length, leave the fewest idle.
        let groups = self.rows.div_ceil(WORKGROUP_SIZE);
        let lines = groups.div_ceil(context.limits.max_compute_workgroups_per_dimension);
        let mut encoder = context.encoder();
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
        pass.set_pipeline(&self.pipeline.compiled);
        pass.set_bind_group(0, &bind_group, &[]);
        pass.dispatch_workgroups(groups.div_ceil(lines), lines, 1);
        drop(pass);
        context.queue.submit([encoder.finish()]);
    }

    fn word(&self, word: Word) -> u32 {
        match word {
            Word::Rows => self.rows,
            Word::Zero | Word::OtherZero => 0,
            Word::Report => self.report().first_word,
            Word::Lanes(parameter) => self.table(parameter).mapping.scale().unwrap_or(0) as u32,
            Word::Len(parameter) => self.table(parameter).len as u32,
            Word::Low(leaf) => self.uniform(leaf) as u32,
            Word::High(leaf) => (self.uniform(leaf) >> 32) as u32,
        }
    }

    fn resource(&self, binding: Binding) -> wgpu::BindingResource<'_> {
        match binding {
            Binding::Table { parameter, .. } => {
                self.table(parameter).memory::<TableMemory>().binding()
            }
            Binding::Reports => self.report().page.as_entire_binding(),
        }
    }

    fn report(&self) -> &Slot {
        self.report.as_ref().expect("a launch that can report has a slot")
    }

    fn table(&self, parameter: usize) -> Stored<'_> {
        self.arguments[parameter].table().expect("arguments match their parameters")
    }

    fn uniform(&self, LeafId { parameter, leaf }: LeafId) -> u64 {
        match self.arguments[parameter] {
            Argument::Uniform(value) => value.bits(leaf),
            Argument::Table(_) => unreachable!("arguments match their parameters"),
        }
    }
}
