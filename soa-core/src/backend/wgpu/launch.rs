//! The dispatches of one launch, as one submission.

use std::num::NonZeroU64;
use std::ops::Range;
use std::sync::Arc;

use wgpu::BufferUsages;

use super::bound::{Arguments, Bound, Buffer};
use super::clock::Stamps;
use super::context::Context;
use super::pipeline::{Pipeline, served};
use super::submission::Submission;
use crate::backend::gpu::{Dispatch, ReportWords};
use crate::backend::step;
use crate::compiler::wgsl::{Binding, Word};

/// The rows of a dispatch that one segment of each table serves.
pub(super) struct Window<'a> {
    dispatch: &'a Dispatch<'a>,
    pipeline: &'a Arc<Pipeline>,
    report: Option<&'a ReportWords<'a, wgpu::Buffer>>,
    rows: Range<usize>,
}

/// A window that a pipeline has collected.
pub(crate) struct Prepared {
    pub(super) pipeline: Arc<Pipeline>,
    pub words: Vec<u32>,
    pub buffers: Vec<wgpu::Buffer>,
    pub grid: [u32; 2],
}

pub(super) fn refuse_aliases(windows: &[Window<'_>]) -> Result<(), String> {
    if windows.iter().any(Window::has_writable_alias) {
        return Err("it would bind a writable buffer twice; this is a bug in soa-core, so \
                        please report it and use another device"
            .into());
    }
    Ok(())
}

/// Puts what `work` records in a debug group for the kernel, within one for the step.
pub(super) fn named(
    pass: &mut wgpu::ComputePass<'_>,
    step: Option<&str>,
    kernel: &str,
    work: impl FnOnce(&mut wgpu::ComputePass<'_>),
) {
    let names = step.into_iter().chain([kernel]);
    names.clone().for_each(|name| pass.push_debug_group(name));
    work(pass);
    names.for_each(|_| pass.pop_debug_group());
}

/// The words of `pipeline` are in `uniforms`, from the byte `start` on.
pub(super) fn bind_group<'a>(
    context: &Context,
    pipeline: &Pipeline,
    (uniforms, start): (&'a wgpu::Buffer, u64),
    buffers: impl Iterator<Item = &'a wgpu::Buffer>,
) -> wgpu::BindGroup {
    let size = NonZeroU64::new(4 * pipeline.words.len() as u64);
    let words = wgpu::BufferBinding { buffer: uniforms, offset: start, size };
    let storage = buffers.map(wgpu::Buffer::as_entire_binding);
    let entries: Vec<_> = (0..)
        .zip([wgpu::BindingResource::Buffer(words)].into_iter().chain(storage))
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
        .collect();
    let (label, layout) = (None, &pipeline.layout);
    context.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label,
        layout,
        entries: &entries,
    })
}

/// Returns the bind groups, and what they bind. They are made unless `bound` has them.
pub(super) fn submit(
    context: &Context,
    bound: &Bound,
    kernel: &str,
    windows: &[Window<'_>],
    stamps: Option<&Stamps>,
) -> Result<(Arguments, Vec<wgpu::BindGroup>), String> {
    refuse_aliases(windows)?;
    let alignment = context.limits.min_uniform_buffer_offset_alignment as usize / 4;
    let (mut words, mut starts) = (Vec::new(), Vec::new());
    for window in windows {
        words.resize(words.len().next_multiple_of(alignment), 0);
        starts.push(4 * words.len() as u64);
        words.extend(window.pipeline.words.iter().map(|&word| window.word(word)));
    }
    let arguments = Arguments {
        pipelines: windows.iter().map(|one| Arc::as_ptr(one.pipeline).addr()).collect(),
        words,
        buffers: windows.iter().flat_map(Window::buffers).cloned().collect(),
    };
    let mut submission = Submission::new(context);
    let known = bound.take(&arguments);
    let is_new = known.is_none();
    let bind_groups = known.unwrap_or_else(|| {
        let bytes: &[u8] = bytemuck::cast_slice(&arguments.words);
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        let uniforms = context.buffer("launch", bytes.len() as u64, usage);
        submission.write(&uniforms, [(0, bytes)]);
        let all = windows.iter().zip(starts);
        all.map(|(window, start)| {
            bind_group(context, window.pipeline, (&uniforms, start), window.buffers())
        })
        .collect()
    });
    let record = |pass: &mut wgpu::ComputePass<'_>, has_rows: bool| {
        for (window, bind_group) in windows.iter().zip(&bind_groups) {
            let [x, y] = if has_rows { window.grid(context) } else { [0, 0] };
            pass.set_pipeline(&window.pipeline.compiled);
            pass.set_bind_group(0, bind_group, &[]);
            pass.dispatch_workgroups(x, y, 1);
        }
    };
    // wgpu puts the upload of the uniforms and the zeroing of unused buffers into the first
    // submission that binds them. On Vulkan, the first timestamp waits only for earlier ones.
    if is_new && stamps.is_some() {
        submission.run(None, |pass| record(pass, false))?;
        submission = Submission::new(context);
    }
    submission.run(stamps.map(Stamps::writes), |pass| {
        named(pass, step::current(), kernel, |pass| record(pass, true))
    })?;
    Ok((arguments, bind_groups))
}

/// Each dispatch, cut wherever one of its tables goes on in another segment.
/// Each has a pipeline, and there is a `report` if one of those has [`Binding::Reports`].
pub(super) fn windows<'a>(
    dispatches: &'a [Dispatch<'a>],
    pipelines: &'a [Arc<Pipeline>],
    report: Option<&'a ReportWords<'a, wgpu::Buffer>>,
) -> Vec<Window<'a>> {
    let mut windows = Vec::new();
    for (dispatch, pipeline) in dispatches.iter().zip(pipelines) {
        let (mut start, rows) = (0, dispatch.rows as usize);
        while start < rows {
            let ends = pipeline.bindings.iter().filter_map(|binding| match *binding {
                Binding::Table { parameter, .. } => served(dispatch, parameter),
                Binding::Reports => None,
            });
            let ends = ends.map(|(first, served)| ((first + start) / served + 1) * served - first);
            let end = ends.fold(rows, usize::min);
            windows.push(Window { dispatch, pipeline, report, rows: start..end });
            start = end;
        }
    }
    windows
}

impl Window<'_> {
    /// As few lines of workgroups as the limit allows, of equal length, leave the fewest idle.
    fn grid(&self, context: &Context) -> [u32; 2] {
        let rows = self.rows.len() as u32 + self.pipeline.spare_rows;
        let groups = rows.div_ceil(self.pipeline.workgroup.rows);
        let lines = groups.div_ceil(context.limits.max_compute_workgroups_per_dimension);
        [groups.div_ceil(lines), lines]
    }

    fn word(&self, word: Word) -> u32 {
        let table = |parameter| self.dispatch.table(parameter);
        match word {
            Word::First => self.rows.start as u32,
            Word::Rows => self.rows.len() as u32,
            Word::AllRows => self.dispatch.rows,
            Word::Zero | Word::OtherZero => 0,
            Word::Report => self.report().first_word as u32,
            Word::Lanes(parameter) => table(parameter).mapping.scale().unwrap_or(0) as u32,
            Word::Len(parameter) => table(parameter).len as u32,
            Word::SegmentStart(parameter) => {
                (self.segment(parameter) * table(parameter).segment_rows) as u32
            }
            Word::SegmentRows(parameter) => table(parameter).segment_rows as u32,
            Word::Low(leaf) => self.dispatch.uniform(leaf) as u32,
            Word::High(leaf) => (self.dispatch.uniform(leaf) >> 32) as u32,
        }
    }

    /// The segment of a table that serves these rows.
    fn segment(&self, parameter: usize) -> usize {
        served(self.dispatch, parameter)
            .map_or(0, |(first, served)| (first + self.rows.start) / served)
    }

    /// One for each of its pipeline's bindings.
    fn buffers(&self) -> impl Iterator<Item = &wgpu::Buffer> {
        self.pipeline.bindings.iter().map(|&binding| match binding {
            Binding::Table { parameter, segment, .. } => {
                let segment = segment.unwrap_or_else(|| self.segment(parameter));
                &self.dispatch.table(parameter).memory::<Buffer>(segment).raw
            }
            Binding::Reports => self.report().page,
        })
    }

    /// Whether a writable binding has the buffer of another. WebGPU forbids that, and a driver may
    /// reorder their accesses, but wgpu does not check it if both are writable.
    fn has_writable_alias(&self) -> bool {
        let mut all = self.pipeline.bindings.iter().zip(self.buffers());
        all.any(|(binding, buffer)| {
            binding.is_writable() && self.buffers().filter(|&other| other == buffer).count() > 1
        })
    }

    pub(super) fn prepare(&self, context: &Context) -> Prepared {
        Prepared {
            pipeline: Arc::clone(self.pipeline),
            words: self.pipeline.words.iter().map(|&word| self.word(word)).collect(),
            buffers: self.buffers().cloned().collect(),
            grid: self.grid(context),
        }
    }

    fn report(&self) -> &ReportWords<'_, wgpu::Buffer> {
        self.report.expect("a launch that can report has its words")
    }
}

#[cfg(test)]
mod tests {
    use crate::backend::Argument;
    use crate::backend::gpu::{Dispatch, GpuDriver};
    use crate::backend::wgpu::driver::Wgpu;
    use crate::backend::wgpu::skip;
    use crate::compiler::ir::Style;
    use crate::compiler::recorder::Pass;
    use crate::prelude::*;

    #[derive(Clone, Copy, Record)]
    struct Counter(u32);

    #[kernel]
    fn step_both(a: &mut Counter, b: &mut Counter) {
        a.0 += 1;
        b.0 += 2;
    }

    fn seven(device: &Device) -> DeviceTable<Counter> {
        device.upload(&Table::from_iter([Counter(7)])).unwrap()
    }

    #[test]
    fn what_prepares_a_timed_launch_is_submitted_before_it() {
        let Ok(device) = Device::open("wgpu") else { return skip("no wgpu adapter") };
        let wgpu = GpuDriver::<Wgpu>::of(&*device.driver).unwrap();
        let (context, mut submissions) = (&wgpu.gpu.backend.context, Vec::new());
        if !context.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return skip("the adapter has no timestamps");
        }
        let [mut a, mut b] = [(); 2].map(|()| seven(&device));
        let mut launch = |device: &Device| {
            let before = context.proof.submissions();
            step_both::launch(device, &mut a, &mut b)
                .inspect(|()| submissions.push(context.proof.submissions() - before))
        };
        device.time(|timed| launch(timed).and_then(|()| launch(timed))).unwrap();
        assert_eq!((submissions, a.download().unwrap().read(0).0), (vec![2, 1], 9));
    }

    #[test]
    fn a_plan_of_two_kernels_is_replayed_on_other_tables() {
        let Ok(device) = Device::open("wgpu") else { return skip("no wgpu adapter") };
        crate::backend::gpu::tests::replay_a_plan_of_two_kernels::<Wgpu>(&device);
    }

    /// Every launch of every other test passes this check.
    #[test]
    fn a_buffer_is_never_bound_writable_twice() {
        let Ok(device) = Device::open("wgpu") else { return skip("no wgpu adapter") };
        let wgpu = GpuDriver::<Wgpu>::of(&*device.driver).unwrap();
        let table = seven(&device);
        let dispatch = Dispatch {
            compiled: step_both::kernel().kernel.compiled(Style::Exact, Pass::Write),
            rows: 1,
            shape: Default::default(),
            arguments: vec![Argument::Table(table.raw().stored()); 2],
        };
        // SAFETY: the table has that row.
        let result = unsafe { wgpu.gpu.dispatch("step_both", &[dispatch], false) };
        assert!(result.is_err_and(|error| error.to_string().contains("writable buffer twice")));
        assert_eq!(table.download().unwrap().read(0).0, 7);
    }
}
