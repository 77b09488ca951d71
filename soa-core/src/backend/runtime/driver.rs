//! CUDA's and HIP's side of [`Dispatcher`].

use std::sync::{Arc, Mutex};

use super::api::Status;
use super::context::{Buffer, Gpu, Owned};
use super::graph::Graphs;
use super::kernel_call::KernelCall;
use super::modules::Modules;
use super::resources::{LoadedKernel, PinnedMemory, Stream};
use super::staging::Staging;
use super::timer::Timer;
use crate::backend::gpu::{Command, Dispatch, Dispatcher, PAGE_BYTES, PIECE, Piece, Reports};
use crate::backend::pool::Kind;
use crate::backend::ranges::Range;
use crate::backend::{Memory, Outcome, Started, StreamOrder, TimingEvent};
use crate::compiler::cpp::Input;
use crate::compiler::ir::{Style, Target};
use crate::layout::Run;
use crate::lock::lock;
use crate::{DeviceInfo, Error};

pub(crate) struct Runtime {
    gpu: Arc<Gpu>,
    /// All queues share them.
    modules: Arc<Modules>,
    /// Each page has a place on the host that a wait copies it to.
    reports: Mutex<Reports<(Buffer, Owned<PinnedMemory>)>>,
    /// Made for the first transfer.
    staging: Mutex<Option<Staging>>,
    /// For uploads and for downloads that run beside launches. Each is made for its first.
    uploads: Mutex<Option<Side>>,
    downloads: Mutex<Option<Side>>,
    /// Made for the first launch that is timed.
    timer: Mutex<Option<Timer>>,
}

/// A stream that is idle between transfers.
type Side = (Owned<Stream>, Staging);

impl Runtime {
    pub(super) fn new(gpu: Arc<Gpu>, modules: Arc<Modules>) -> Self {
        let (reports, staging, uploads, downloads, timer) = Default::default();
        Self { gpu, modules, reports, staging, uploads, downloads, timer }
    }

    /// Runs `work` on the stream of the launches, or else on that of `side` and to its end.
    fn transfer(
        &self,
        doing: &str,
        side: Option<&Mutex<Option<Side>>>,
        work: impl FnOnce(&mut Staging, &Stream) -> Status,
    ) -> Result<(), Error> {
        let failure = |error| self.gpu.failure(doing, error);
        let pin =
            || Staging::new(&self.gpu).map_err(|error| self.gpu.no_pinned_memory(2 * PIECE, error));
        let Some(side) = side else {
            let mut staging = lock(&self.staging);
            let staging = get_or_make(&mut staging, pin)?;
            return self.gpu.enter(|stream| work(staging, stream)).map_err(failure);
        };
        let mut side = lock(side);
        let (stream, staging) = get_or_make(&mut side, || {
            // The user's work on the default stream must not wait for this one.
            let stream = self.gpu.create(|api| Stream::new(api, false));
            Ok((stream.map_err(failure)?, pin()?))
        })?;
        // Also after a failure, no copy may outlast the call.
        self.gpu.enter(|_| work(staging, stream).and(stream.synchronize())).map_err(failure)
    }

    /// Has `work` put something on the stream of the launches, and gives its timing event if it `is_timed`.
    pub(crate) fn queue(
        &self,
        doing: &str,
        is_timed: bool,
        work: impl FnOnce(&Stream) -> Status,
    ) -> Result<Option<TimingEvent>, Error> {
        let queued = if is_timed {
            let mut timer = lock(&self.timer);
            get_or_make(&mut timer, || Timer::new(&self.gpu, &self.modules))?.time(work).map(Some)
        } else {
            self.gpu.enter(work).map(|()| None)
        };
        queued.map_err(|code| self.gpu.failure(doing, code))
    }

    /// Gives `then` the calls of a launch, which it is to queue or to collect.
    fn with_calls<R>(
        &self,
        name: &'static str,
        dispatches: &[Dispatch<'_>],
        then: impl FnOnce(Vec<KernelCall>) -> Result<R, Error>,
    ) -> Result<(R, Option<Outcome>), Error> {
        dispatches.iter().try_for_each(|one| self.gpu.check_grid(name, KernelCall::grid(one)))?;
        let loaded = dispatches.iter().map(|dispatch| self.modules.get(&self.gpu, name, dispatch));
        let loaded: Vec<_> = loaded.collect::<Result<_, _>>()?;
        // Held until the launch is queued, or another thread could read its report too early.
        let can_report = loaded.iter().any(|one| one.inputs.contains(&Input::Report));
        let mut reports = can_report.then(|| lock(&self.reports));
        let page = || {
            let failure = |code| self.gpu.failure(&format!("launching `{name}`"), code);
            let on_device = self.gpu.zeroed(PAGE_BYTES).map_err(failure)?;
            Ok::<_, Error>((on_device, self.allocate_on_host(PAGE_BYTES, Kind::Download)?))
        };
        let words = reports.as_mut().map(|all| all.add(name, dispatches, page)).transpose()?;
        let report = words.as_ref().map_or(0, |words| words.page.0.part(4 * words.first_word, 4));
        let all = dispatches.iter().zip(loaded);
        let result = then(all.map(|(one, loaded)| KernelCall::new(one, loaded, report)).collect())?;
        Ok((result, words.map(|words| words.outcome)))
    }

    /// The kernel `entry` of a source that is not generated.
    pub(crate) fn load_source(
        &self,
        source: &str,
        entry: &str,
        fuses: bool,
    ) -> Result<Owned<LoadedKernel>, Error> {
        self.modules.load_source(&self.gpu, entry, (source, entry), fuses)
    }
}

impl Dispatcher for Runtime {
    type Buffer = Buffer;
    type HostBuffer = Owned<PinnedMemory>;
    type Launch = Vec<KernelCall>;
    type Replay = Graphs;

    const FAST: Style = Style::Native;

    fn info(&self) -> &DeviceInfo {
        &self.gpu.info
    }

    fn another_queue(&self) -> Result<Self, Error> {
        let gpu =
            self.gpu.another_queue().map_err(|code| self.gpu.failure("making a queue", code))?;
        Ok(Self::new(gpu, Arc::clone(&self.modules)))
    }

    fn target(&self) -> Target {
        Target { warp: self.gpu.info.warp, ..self.modules.target() }
    }

    /// Kernels count bytes in 64 bits, so a table is always one segment.
    fn most_bytes(&self) -> usize {
        usize::MAX
    }

    fn allocate(&self, bytes: usize, content: &str) -> Result<Buffer, Error> {
        let failure =
            |error| self.gpu.failure(&format!("allocating {bytes} bytes for {content}"), error);
        self.gpu.zeroed(bytes).map_err(failure)
    }

    fn allocate_on_host(&self, bytes: usize, _: Kind) -> Result<Self::HostBuffer, Error> {
        let pinned = self.gpu.create(|api| PinnedMemory::new(api, bytes));
        pinned.map_err(|code| self.gpu.no_pinned_memory(bytes, code))
    }

    unsafe fn stage(
        &self,
        buffer: &Self::HostBuffer,
        piece: &Piece,
        whole: &[u8],
    ) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        piece.pack(whole, |start, bytes| unsafe {
            buffer.part(start, bytes.len()).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        });
        Ok(())
    }

    unsafe fn unstage(
        &self,
        buffer: &Self::HostBuffer,
        runs: &[Run],
        whole: &mut [u8],
    ) -> Result<(), Error> {
        for run in runs {
            // SAFETY: the caller's promise.
            unsafe { buffer.read(run.segment, &mut whole[run.whole..][..run.len]) };
        }
        Ok(())
    }

    fn write(
        &self,
        segment: &Buffer,
        runs: &[Run],
        whole: &[u8],
        order: StreamOrder,
    ) -> Result<(), Error> {
        self.transfer(
            "uploading a table",
            (order == StreamOrder::Aside).then_some(&self.uploads),
            |staging, stream| staging.write(stream, segment, runs, whole),
        )
    }

    fn read(
        &self,
        segment: &Buffer,
        runs: &[Run],
        whole: &mut [u8],
        order: StreamOrder,
    ) -> Result<(), Error> {
        self.transfer(
            "downloading a table",
            (order == StreamOrder::Aside).then_some(&self.downloads),
            |staging, stream| staging.read(stream, segment, runs, whole),
        )
    }

    unsafe fn dispatch(
        &self,
        name: &'static str,
        dispatches: &[Dispatch<'_>],
        is_timed: bool,
    ) -> Result<Started, Error> {
        let (timing, outcome) = self.with_calls(name, dispatches, |calls| {
            let _range = Range::push(name);
            self.queue(&format!("launching `{name}`"), is_timed, |stream| {
                // SAFETY: the caller's promise. Its tables and its module wait for it before they are freed.
                calls.iter().try_for_each(|call| unsafe { stream.start(&call.work()) })
            })
        })?;
        Ok(Started { timing, outcome, ..Started::default() })
    }

    unsafe fn prepare(
        &self,
        name: &'static str,
        dispatches: &[Dispatch<'_>],
    ) -> Result<(Self::Launch, Option<Outcome>), Error> {
        self.with_calls(name, dispatches, Ok)
    }

    fn start(
        &self,
        graphs: &mut Graphs,
        commands: &mut Vec<Command<Self::Launch>>,
        _: impl FnOnce(usize) -> Result<Memory, Error>,
    ) -> Result<(), Error> {
        let started = graphs.start(&self.gpu, commands);
        started.map_err(|code| self.gpu.failure("starting a pipeline", code))
    }

    fn wait(&self) -> Result<(), Error> {
        let waited = self.gpu.enter(|stream| stream.synchronize());
        waited.map_err(|error| self.gpu.failure("waiting for launches", error))
    }

    fn sync(&self) -> Result<(), Error> {
        let mut reports = lock(&self.reports);
        let failure = |error| self.gpu.failure("looking for faults", error);
        // The copies follow the launches, so that one wait serves both.
        for ((page, on_host), bytes) in reports.used() {
            let (to, from) = (on_host.part(0, bytes), page.part(0, bytes));
            // SAFETY: both have that many bytes, and wait for the stream before they are freed.
            let copy = |stream: &Stream| unsafe { stream.download(to, from, bytes) };
            self.gpu.enter(copy).map_err(failure)?;
        }
        self.wait()?;
        let collected = reports.collect(
            &self.gpu.info,
            // SAFETY: its copy is over.
            |_, (_, on_host), bytes| unsafe { on_host.read(0, bytes) },
            // SAFETY: a page waits for the stream before it is freed.
            |(page, _)| self.gpu.enter(|stream| unsafe { page.zero(stream) }),
        );
        collected.map_err(failure)
    }

    fn is_lost(&self) -> bool {
        self.gpu.is_lost()
    }
}

fn get_or_make<T>(
    kept: &mut Option<T>,
    make: impl FnOnce() -> Result<T, Error>,
) -> Result<&mut T, Error> {
    match kept {
        Some(value) => Ok(value),
        None => Ok(kept.insert(make()?)),
    }
}
