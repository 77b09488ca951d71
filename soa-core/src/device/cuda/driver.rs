//! The CUDA backend's side of [`Dispatcher`].

use std::ffi::c_void;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use cust::error::CudaResult;
use cust::event::{Event, EventFlags};
use cust::memory::CopyDestination;
use cust::stream::{Stream, StreamFlags};

use super::context::{Buffer, Gpu, Owned};
use super::modules::{Loaded, Modules};
use super::staging::Staging;
use crate::device::backend::{Started, Turn};
use crate::device::faults::Outcome;
use crate::device::gpu::{Dispatch, Dispatcher, PAGE_BYTES, Reports};
use crate::device::lock;
use crate::device::timing::Lap;
use crate::kernel::ir::Style;
use crate::kernel::print::cuda::{BLOCK, Input, WARP};
use crate::layout::Run;
use crate::{DeviceInfo, Error};

pub(super) struct Cuda {
    gpu: Arc<Gpu>,
    modules: Modules,
    reports: Mutex<Reports<Buffer>>,
    /// Made for the first transfer.
    staging: Mutex<Option<Staging>>,
    /// For uploads and for downloads that run beside launches. Each is made for its first.
    uploads: Mutex<Option<Side>>,
    downloads: Mutex<Option<Side>>,
}

/// A stream that is idle between transfers.
type Side = (Owned<Stream>, Staging);

impl Cuda {
    pub(super) fn new(gpu: Arc<Gpu>, modules: Modules) -> Self {
        let (reports, staging, uploads, downloads) = Default::default();
        Self { gpu, modules, reports, staging, uploads, downloads }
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
            let stream = self.gpu.create(|_| Stream::new(StreamFlags::NON_BLOCKING, None));
            Ok((stream.map_err(failure)?, pin()?))
        })?;
        // Also after a failure, no copy may outlast the call.
        self.gpu.enter(|_| work(staging, stream).and(stream.synchronize())).map_err(failure)
    }

    /// # Safety
    ///
    /// As for [`Dispatcher::dispatch`], and `loaded` has each one's routine for its layouts.
    unsafe fn start_all(
        &self,
        name: &'static str,
        dispatches: &[Dispatch<'_>],
        loaded: &[Arc<Loaded>],
        events: Option<&[Owned<Event>; 2]>,
    ) -> CudaResult<Option<Outcome>> {
        // Held until the launch is queued, or another thread could read its report too early.
        let can_report = loaded.iter().any(|one| one.inputs.contains(&Input::Report));
        let mut reports = can_report.then(|| lock(&self.reports));
        let page = || self.gpu.filled(PAGE_BYTES, 0);
        let slot = reports.as_mut().map(|all| all.add(name, dispatches, page)).transpose()?;
        let report = (slot.as_ref())
            .map_or(0, |slot| slot.page.as_device_ptr().as_raw() + 4 * slot.first_word as u64);
        self.gpu.enter(|stream| {
            events.map(|[start, _]| start.record(stream)).transpose()?;
            for (dispatch, loaded) in dispatches.iter().zip(loaded) {
                // SAFETY: the caller's promise.
                unsafe { start(stream, dispatch, loaded, report) }?;
            }
            events.map(|[_, end]| end.record(stream)).transpose()
        })?;
        Ok(slot.map(|slot| slot.outcome))
    }
}

/// `report` is the address of the launch's report.
///
/// # Safety
///
/// As for [`Cuda::start_all`], and the context is current.
unsafe fn start(
    stream: &Stream,
    dispatch: &Dispatch<'_>,
    loaded: &Loaded,
    report: u64,
) -> CudaResult<()> {
    // The driver reads as many bytes as a parameter has, and the low ones come first.
    let mut values: Vec<u64> = Vec::from_iter(loaded.inputs.iter().map(|input| match *input {
        Input::Rows => dispatch.rows.into(),
        Input::Table(index) => dispatch.table(index).memory::<Buffer>(0).as_device_ptr().as_raw(),
        Input::Warps(index) | Input::StoreWarps(index) => {
            let scale = dispatch.table(index).mapping.scale().unwrap_or(0);
            assert!(scale.is_multiple_of(WARP), "a layout's columns are whole warps");
            (scale / WARP) as u64
        }
        Input::StoreLanes(index) => dispatch.table(index).mapping.scale().unwrap_or(0) as u64,
        Input::Len(index) => dispatch.table(index).len as u64,
        Input::Uniform(at) => dispatch.uniform(at),
        Input::Report => report,
    }));
    let pointers: Vec<*mut c_void> =
        values.iter_mut().map(|value| std::ptr::from_mut(value).cast()).collect();
    let block = dispatch.shape.block.unwrap_or(BLOCK);
    let grid = dispatch.rows.div_ceil(block * dispatch.shape.rows_per_thread.unwrap_or(1));
    let function = loaded.module.get_function(&loaded.entry)?;
    // SAFETY: there is a value for each parameter, which the driver copies before it returns.
    // The kernel stays within its tables, and they wait for it before they are freed.
    unsafe { stream.launch(&function, grid, block, 0, &pointers) }
}

impl Dispatcher for Cuda {
    type Buffer = Buffer;

    const FAST: Style = Style::Native;

    fn info(&self) -> &DeviceInfo {
        &self.gpu.info
    }

    /// Kernels count bytes in 64 bits, so a table is always one segment.
    fn most_bytes(&self) -> usize {
        usize::MAX
    }

    fn allocate(&self, bytes: usize, content: &str) -> Result<Buffer, Error> {
        let failure =
            |error| self.gpu.failure(&format!("allocating {bytes} bytes for {content}"), error);
        self.gpu.filled(bytes, 0).map_err(failure)
    }

    fn write(&self, segment: &Buffer, runs: &[Run], whole: &[u8], turn: Turn) -> Result<(), Error> {
        self.transfer(
            "uploading a table",
            (turn == Turn::Aside).then_some(&self.uploads),
            |staging, stream| staging.write(stream, segment, runs, whole),
        )
    }

    fn read(
        &self,
        segment: &Buffer,
        runs: &[Run],
        whole: &mut [u8],
        turn: Turn,
    ) -> Result<(), Error> {
        self.transfer(
            "downloading a table",
            (turn == Turn::Aside).then_some(&self.downloads),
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
        let launch = || {
            let event = || self.gpu.create(|_| Event::new(EventFlags::DEFAULT));
            let events = if is_timed { Some([event()?, event()?]) } else { None };
            // SAFETY: the caller's promise.
            unsafe { self.start_all(name, dispatches, &loaded, events.as_ref()) }
                .map(|outcome| (events, outcome))
        };
        let (events, outcome) =
            launch().map_err(|error| self.gpu.failure(&format!("launching `{name}`"), error))?;
        Ok(Started { lap: events.map(|events| Box::new(|| elapsed(events)) as Lap), outcome })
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
            |page, bytes| self.gpu.enter(|_| page.index(..bytes.len()).copy_to(bytes)),
            // SAFETY: a page waits for the stream before it is freed.
            |page| self.gpu.enter(|stream| unsafe { page.set_8_async(0, stream) }),
        );
        collected.map_err(|error| self.gpu.failure("looking for faults", error))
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

fn elapsed([start, end]: [Owned<Event>; 2]) -> Result<Option<Duration>, Error> {
    let milliseconds = end.gpu().enter(|_| end.elapsed_time_f32(&start));
    let milliseconds = milliseconds.map_err(|error| end.gpu().failure("timing a launch", error))?;
    Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3).ok())
}
