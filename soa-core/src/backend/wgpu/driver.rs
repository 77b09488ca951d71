//! The wgpu backend's side of [`Dispatcher`].

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::bound::{Bound, Buffer};
use super::budget::default_budget;
use super::clock::Clock;
use super::context::Context;
use super::pipeline::{Key, Pipeline};
use super::{WgpuRestrictions, launch, memory};
use crate::backend::gpu::{Dispatch, Dispatcher, GpuDriver, PAGE_BYTES, Reports};
use crate::backend::{Driver, Started, StreamOrder};
use crate::compiler::ir::{Style, Target};
use crate::compiler::wgsl::Binding;
use crate::layout::{Mapping, Run};
use crate::lock::lock;
use crate::{DeviceInfo, Error};

pub(crate) struct Wgpu {
    pub context: Arc<Context>,
    pub bound: Arc<Bound>,
    pipelines: Mutex<HashMap<Key, Arc<Pipeline>>>,
    reports: Mutex<Reports<wgpu::Buffer>>,
    clock: Mutex<Clock>,
}

/// Opens the adapter at `index` in [`list`](super::list).
pub(crate) fn open(index: usize) -> Result<Arc<dyn Driver>, String> {
    Context::open(index, WgpuRestrictions::default()).map(driver)
}

pub(crate) fn driver(context: Context) -> Arc<dyn Driver> {
    let budget = default_budget(&context.device);
    let (bound, pipelines, reports, clock) = Default::default();
    Arc::new(GpuDriver::new(
        Wgpu { context: context.into(), bound, pipelines, reports, clock },
        budget,
    ))
}

impl Wgpu {
    fn pipeline(&self, kernel: &str, dispatch: &Dispatch<'_>) -> Result<Arc<Pipeline>, Error> {
        let key = Key::of(dispatch);
        if let Some(pipeline) = lock(&self.pipelines).get(&key) {
            return Ok(Arc::clone(pipeline));
        }
        // Without the lock, so that other threads go on launching meanwhile.
        let pipeline = Arc::new(Pipeline::new(&self.context, kernel, dispatch, &key)?);
        Ok(Arc::clone(lock(&self.pipelines).entry(key).or_insert(pipeline)))
    }
}

impl Dispatcher for Wgpu {
    type Buffer = Buffer;

    const FAST: Style = Style::Guarded;

    fn info(&self) -> &DeviceInfo {
        &self.context.info
    }

    fn target(&self) -> Target {
        Target { warp: self.context.subgroup_width(), ..Target::default() }
    }

    fn most_bytes(&self) -> usize {
        let limits = &self.context.limits;
        let most = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        // Shaders count bytes in 32 bits.
        most.min(u32::MAX.into()) as usize
    }

    fn allocate(&self, bytes: usize, content: &str) -> Result<Buffer, Error> {
        // No binding may be empty.
        let bytes = bytes.max(Mapping::GRANULE) as u64;
        let doing = format_args!("allocating {bytes} bytes for {content}");
        let raw =
            self.context.checked(doing, || Ok(memory::storage(&self.context, content, bytes)))?;
        Ok(Buffer { raw, bound: Arc::clone(&self.bound) })
    }

    /// wgpu has one queue, so all transfers are in order.
    fn write(
        &self,
        segment: &Buffer,
        runs: &[Run],
        whole: &[u8],
        _: StreamOrder,
    ) -> Result<(), Error> {
        let write = || memory::write(&self.context, &segment.raw, runs, whole);
        self.context.checked("uploading a table", write)
    }

    fn read(
        &self,
        segment: &Buffer,
        runs: &[Run],
        whole: &mut [u8],
        _: StreamOrder,
    ) -> Result<(), Error> {
        let read = || memory::read(&self.context, &segment.raw, runs, whole);
        self.context.checked("downloading a table", read)
    }

    unsafe fn dispatch(
        &self,
        name: &'static str,
        dispatches: &[Dispatch<'_>],
        is_timed: bool,
    ) -> Result<Started, Error> {
        let pipelines = dispatches.iter().map(|dispatch| self.pipeline(name, dispatch));
        let pipelines: Vec<_> = pipelines.collect::<Result<_, _>>()?;
        let stamps = if is_timed { lock(&self.clock).next(&self.context)? } else { None };

        // Held until the launch is submitted, or another thread could read its report too early.
        let can_report = pipelines.iter().any(|one| one.bindings.contains(&Binding::Reports));
        let mut reports = can_report.then(|| lock(&self.reports));
        let page = || {
            let allocate = || Ok(memory::storage(&self.context, "reports", PAGE_BYTES as u64));
            self.context.checked(format_args!("launching `{name}`"), allocate)
        };
        let words = reports.as_mut().map(|all| all.add(name, dispatches, page)).transpose()?;
        let windows = launch::windows(dispatches, &pipelines, words.as_ref());
        let submit = || launch::submit(&self.context, &self.bound, &windows, stamps.as_ref());
        let (arguments, groups) =
            self.context.checked(format_args!("launching `{name}`"), submit)?;
        self.bound.keep(arguments, groups);
        let timing = stamps.map(|stamps| stamps.timing(Arc::clone(&self.context)));
        Ok(Started { timing, outcome: words.map(|words| words.outcome), ..Started::default() })
    }

    fn wait(&self) -> Result<(), Error> {
        self.context.checked("waiting for launches", || self.context.wait())
    }

    fn sync(&self) -> Result<(), Error> {
        let (context, doing) = (&*self.context, "waiting for launches");
        context.checked(doing, || memory::prove(context))?;
        let all = [Run { whole: 0, segment: 0, len: PAGE_BYTES }];
        lock(&self.reports).collect(
            &context.info,
            |page, bytes| context.checked(doing, || memory::read_start(context, page, bytes)),
            |page| context.checked(doing, || memory::write(context, page, &all, &[0; PAGE_BYTES])),
        )
    }

    fn is_lost(&self) -> bool {
        self.context.loss().is_some()
    }
}
