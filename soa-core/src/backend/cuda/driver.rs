//! The CUDA backend's side of [`Dispatcher`].

use std::sync::{Arc, Mutex};

use cust::sys::CUstream_flags::CU_STREAM_NON_BLOCKING;

use super::calls::CudaResult;
use super::context::{Buffer, Gpu, Owned};
use super::modules::{Loaded, Modules};
use super::resources::{LoadedKernel, Stream};
use super::staging::Staging;
use super::timer::Timer;
use crate::backend::gpu::{Dispatch, Dispatcher, PAGE_BYTES, Reports};
use crate::backend::{Started, StreamOrder, TimingEvent};
use crate::compiler::cpp::{BLOCK, Input};
use crate::compiler::ir::{Style, Target};
use crate::layout::{Mapping, Run};
use crate::lock::lock;
use crate::{DeviceInfo, Error};

pub(crate) struct Cuda {
    gpu: Arc<Gpu>,
    modules: Modules,
    reports: Mutex<Reports<Buffer>>,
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

impl Cuda {
    pub(super) fn new(gpu: Arc<Gpu>, modules: Modules) -> Self {
        let (reports, staging, uploads, downloads, timer) = Default::default();
        Self { gpu, modules, reports, staging, uploads, downloads, timer }
    }

    /// Runs `work` on the stream of the launches, or else on that of `side` and to its end.
    fn transfer(
        &self,
        doing: &str,
        side: Option<&Mutex<Option<Side>>>,
        work: impl FnOnce(&mut Staging, &Stream) -> CudaResult<()>,
    ) -> Result<(), Error> {
        let failure = |error| self.gpu.failure(doing, error);
        let pin = || Staging::new(&self.gpu).map_err(|error| self.gpu.no_pinned_memory(error));
        let Some(side) = side else {
            let mut staging = lock(&self.staging);
            let staging = get_or_make(&mut staging, pin)?;
            return self.gpu.enter(|stream| work(staging, stream)).map_err(failure);
        };
        let mut side = lock(side);
        let (stream, staging) = get_or_make(&mut side, || {
            // The look for faults goes to the default stream, which must not wait for this one.
            let stream = self.gpu.create(|_| Stream::new(CU_STREAM_NON_BLOCKING));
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
        work: impl FnOnce(&Stream) -> CudaResult<()>,
    ) -> Result<Option<TimingEvent>, Error> {
        let queued = if is_timed {
            let mut timer = lock(&self.timer);
            get_or_make(&mut timer, || Timer::new(&self.gpu, &self.modules))?.time(work).map(Some)
        } else {
            self.gpu.enter(work).map(|()| None)
        };
        queued.map_err(|code| self.gpu.failure(doing, code))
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

/// `report` is the address of the launch's report.
///
/// # Safety
///
/// As for [`Dispatcher::dispatch`]. `loaded` has the compiled kernel for its layouts, and the context is current.
unsafe fn start(
    stream: &Stream,
    dispatch: &Dispatch<'_>,
    loaded: &Loaded,
    report: u64,
) -> CudaResult<()> {
    // A parameter of fewer bytes takes the low ones, which come first.
    let values: Vec<u64> = Vec::from_iter(loaded.inputs.iter().map(|input| match *input {
        Input::Rows => dispatch.rows.into(),
        Input::Table(index) => dispatch.table(index).memory::<Buffer>(0).address,
        Input::Steps(index) | Input::StoreSteps(index) => {
            let scale = dispatch.table(index).mapping.scale().unwrap_or(0);
            assert!(scale.is_multiple_of(Mapping::SCALE_STEP));
            (scale / Mapping::SCALE_STEP) as u64
        }
        Input::StoreLanes(index) => dispatch.table(index).mapping.scale().unwrap_or(0) as u64,
        Input::Len(index) => dispatch.table(index).len as u64,
        Input::Uniform(at) => dispatch.uniform(at),
        Input::Report => report,
    }));
    let threads = dispatch.shape.block.unwrap_or(BLOCK);
    let (block, rows) = match &dispatch.compiled.program.block {
        Some(block) => (block.threads, block.rows),
        None => (threads, threads * dispatch.shape.rows_per_thread.unwrap_or(1)),
    };
    let grid = dispatch.rows.div_ceil(rows);
    // SAFETY: there is a value for each parameter. The kernel stays within its tables, and they and
    // its module wait for it before they are freed.
    unsafe { stream.launch(&loaded.kernel, [grid, block], values.chunks(1)) }
}

impl Dispatcher for Cuda {
    type Buffer = Buffer;

    const FAST: Style = Style::Native;

    fn info(&self) -> &DeviceInfo {
        &self.gpu.info
    }

    fn target(&self) -> Target {
        Target { warp: Some(self.gpu.warp), ..Target::CUDA }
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
        let loaded = dispatches.iter().map(|dispatch| self.modules.get(&self.gpu, name, dispatch));
        let loaded: Vec<_> = loaded.collect::<Result<_, _>>()?;
        let doing = &format!("launching `{name}`");
        // Held until the launch is queued, or another thread could read its report too early.
        let can_report = loaded.iter().any(|one| one.inputs.contains(&Input::Report));
        let mut reports = can_report.then(|| lock(&self.reports));
        let page = || self.gpu.zeroed(PAGE_BYTES).map_err(|code| self.gpu.failure(doing, code));
        let words = reports.as_mut().map(|all| all.add(name, dispatches, page)).transpose()?;
        let report = words.as_ref().map_or(0, |words| words.page.part(4 * words.first_word, 4));
        let timing = self.queue(doing, is_timed, |stream| {
            let mut all = dispatches.iter().zip(&loaded);
            // SAFETY: the caller's promise.
            all.try_for_each(|(dispatch, loaded)| unsafe {
                start(stream, dispatch, loaded, report)
            })
        })?;
        Ok(Started { timing, outcome: words.map(|words| words.outcome), ..Started::default() })
    }

    fn wait(&self) -> Result<(), Error> {
        let waited = self.gpu.enter(|stream| stream.synchronize());
        waited.map_err(|error| self.gpu.failure("waiting for launches", error))
    }

    fn sync(&self) -> Result<(), Error> {
        self.wait()?;
        let collected = lock(&self.reports).collect(
            &self.gpu.info,
            // This copy goes to the default stream, which waits for ours.
            |page, bytes| self.gpu.enter(|_| page.read(bytes)),
            // SAFETY: a page waits for the stream before it is freed.
            |page| self.gpu.enter(|stream| unsafe { page.zero(stream) }),
        );
        collected.map_err(|error| self.gpu.failure("looking for faults", error))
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
