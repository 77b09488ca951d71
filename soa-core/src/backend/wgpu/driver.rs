//! The wgpu backend's side of [`Dispatcher`].

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::batch::{Batch, Replay};
use super::bound::{Bound, Buffer};
use super::budget::default_budget;
use super::clock::Clock;
use super::context::Context;
use super::launch::{Prepared, Window};
use super::mailbox::{self, Mailbox};
use super::pipeline::{Key, Pipeline};
use super::submission::Submission;
use super::{WgpuRestrictions, launch, memory};
use crate::backend::gpu::{
    Command, Dispatch, Dispatcher, GpuDriver, PAGE_BYTES, Piece, Reports, typed,
};
use crate::backend::pool::Kind;
use crate::backend::{Driver, Memory, Outcome, Started, StreamOrder};
use crate::compiler::ir::{Style, Target};
use crate::compiler::wgsl::Binding;
use crate::layout::{Mapping, Run};
use crate::lock::lock;
use crate::{DeviceInfo, Error};

pub(crate) struct Wgpu {
    pub context: Arc<Context>,
    /// All queues share it, and the pipelines.
    pub bound: Arc<Bound>,
    pipelines: Arc<Mutex<HashMap<Key, Arc<Pipeline>>>>,
    reports: Mutex<Reports<wgpu::Buffer>>,
    mailbox: Mutex<Mailbox>,
    clock: Mutex<Clock>,
}

/// Opens the adapter at `index` in [`list`](super::list).
pub(crate) fn open(index: usize) -> Result<Arc<dyn Driver>, String> {
    Context::open(index, WgpuRestrictions::default()).map(driver)
}

pub(crate) fn driver(context: Context) -> Arc<dyn Driver> {
    let budget = default_budget(&context.device);
    let (bound, pipelines, reports, mailbox, clock) = Default::default();
    Arc::new(GpuDriver::new(
        Wgpu { context: context.into(), bound, pipelines, reports, mailbox, clock },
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

    /// Gives `then` the windows of a launch, which it is to submit or to collect.
    fn with_windows<R>(
        &self,
        name: &'static str,
        dispatches: &[Dispatch<'_>],
        then: impl FnOnce(&[Window<'_>]) -> Result<R, Error>,
    ) -> Result<(R, Option<Outcome>), Error> {
        let pipelines = dispatches.iter().map(|dispatch| self.pipeline(name, dispatch));
        let pipelines: Vec<_> = pipelines.collect::<Result<_, _>>()?;
        // Held until the launch is submitted, or another thread could read its report too early.
        let can_report = pipelines.iter().any(|one| one.bindings.contains(&Binding::Reports));
        let mut reports = can_report.then(|| lock(&self.reports));
        let page = || {
            let allocate = || Ok(memory::storage(&self.context, "reports", PAGE_BYTES as u64));
            self.context.checked(format_args!("launching `{name}`"), allocate)
        };
        let words = reports.as_mut().map(|all| all.add(name, dispatches, page)).transpose()?;
        let result = then(&launch::windows(dispatches, &pipelines, words.as_ref()))?;
        Ok((result, words.map(|words| words.outcome)))
    }
}

impl Dispatcher for Wgpu {
    type Buffer = Buffer;
    type HostBuffer = wgpu::Buffer;
    type Launch = Vec<Prepared>;
    type Replay = Replay;

    const FAST: Style = Style::Guarded;

    fn info(&self) -> &DeviceInfo {
        &self.context.info
    }

    fn another_queue(&self) -> Result<Self, Error> {
        let (bound, pipelines) = (Arc::clone(&self.bound), Arc::clone(&self.pipelines));
        let (reports, mailbox, clock) = Default::default();
        Ok(Self {
            context: self.context.another_queue().into(),
            bound,
            pipelines,
            reports,
            mailbox,
            clock,
        })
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

    fn allocate_on_host(&self, bytes: usize, kind: Kind) -> Result<wgpu::Buffer, Error> {
        let doing = format_args!("allocating {bytes} bytes of the host's for a transfer");
        self.context.checked(doing, || Ok(memory::on_host(&self.context, bytes as u64, kind)))
    }

    unsafe fn stage(
        &self,
        buffer: &wgpu::Buffer,
        piece: &Piece,
        whole: &[u8],
    ) -> Result<(), Error> {
        self.context
            .checked("uploading a table", || memory::stage(&self.context, buffer, piece, whole))
    }

    unsafe fn unstage(
        &self,
        buffer: &wgpu::Buffer,
        runs: &[Run],
        whole: &mut [u8],
    ) -> Result<(), Error> {
        self.context
            .checked("downloading a table", || memory::unstage(&self.context, buffer, runs, whole))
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
        let stamps = if is_timed { lock(&self.clock).next(&self.context)? } else { None };
        let ((arguments, groups), outcome) = self.with_windows(name, dispatches, |windows| {
            let submit =
                || launch::submit(&self.context, &self.bound, name, windows, stamps.as_ref());
            self.context.checked(format_args!("launching `{name}`"), submit)
        })?;
        self.bound.keep(arguments, groups);
        let timing = stamps.map(|stamps| stamps.timing(Arc::clone(&self.context)));
        Ok(Started { timing, outcome, ..Started::default() })
    }

    unsafe fn prepare(
        &self,
        name: &'static str,
        dispatches: &[Dispatch<'_>],
    ) -> Result<(Self::Launch, Option<Outcome>), Error> {
        self.with_windows(name, dispatches, |windows| {
            launch::refuse_aliases(windows).map_err(|cause| Error::Device {
                device: self.context.info.to_string(),
                reason: format!("launching `{name}`: {cause}"),
            })?;
            Ok(windows.iter().map(|window| window.prepare(&self.context)).collect())
        })
    }

    fn start(
        &self,
        replay: &mut Replay,
        commands: &mut Vec<Command<Self::Launch>>,
        upload_buffer: impl FnOnce(usize) -> Result<Memory, Error>,
    ) -> Result<(), Error> {
        let (context, doing) = (&*self.context, "starting a pipeline");
        let (batch, mut bound) = (Batch::new(context, commands), None);
        if !batch.words.is_empty() {
            let (staged, words) =
                (upload_buffer(batch.uniform_bytes())?, bytemuck::cast_slice(&batch.words));
            let runs = vec![(0, Run { whole: 0, segment: 0, len: words.len() })];
            let piece = Piece { runs, bytes: words.len() };
            context.checked(doing, || memory::stage(context, typed(&staged), &piece, words))?;
            bound = Some((staged, batch.bind(context, &self.bound, replay)?));
        }
        let (reports, mut mailbox) = (lock(&self.reports), lock(&self.mailbox));
        let pages = Vec::from_iter(reports.used().map(|(page, _)| page));
        mailbox.reserve(context, pages.len())?;
        context.checked(doing, || {
            let mut submission = Submission::new(context);
            batch.encode(context, &mut submission, bound.as_ref());
            mailbox.post(submission, &pages)
        })
    }

    fn wait(&self) -> Result<(), Error> {
        self.context.checked("waiting for launches", || self.context.wait())
    }

    fn sync(&self) -> Result<(), Error> {
        let (context, doing) = (&*self.context, "waiting for launches");
        let (mut reports, mut mailbox) = (lock(&self.reports), lock(&self.mailbox));
        let pages = Vec::from_iter(reports.used().map(|(page, _)| page));
        if pages.is_empty() && mailbox.is_empty(context) {
            return self.wait();
        }
        mailbox.reserve(context, pages.len())?;
        let mail = context.checked(doing, || mailbox.collect(context, &pages))?;
        let all = [Run { whole: 0, segment: 0, len: PAGE_BYTES }];
        reports.collect(
            &context.info,
            |nth, _, bytes| bytes.copy_from_slice(&mail[mailbox::after(nth)..][..bytes.len()]),
            |page| context.checked(doing, || memory::write(context, page, &all, &[0; PAGE_BYTES])),
        )
    }

    fn is_lost(&self) -> bool {
        self.context.loss().is_some()
    }
}
