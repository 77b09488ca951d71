//! The device that users hold.

use std::fmt;
use std::sync::{Arc, Mutex, Weak};
use std::time::Instant;

use super::faults::Ledger;
use super::timing::{self, Elapsed, StepTime, Timings};
use super::trace::Trace;
use super::tuning::Tuning;
use crate::backend::{Backend, DeviceInfo, Driver, Outcome, Started, open};
use crate::lock::lock;
use crate::{Error, Math};

/// The CPU or a GPU. Clones share the device, and may go to other threads.
#[derive(Clone)]
pub struct Device {
    pub(crate) driver: Arc<dyn Driver>,
    pub(super) ledger: Arc<Ledger>,
    pub(super) math: Math,
    pub(super) tuning: Option<Arc<Tuning>>,
    /// Alive while [`time`](Self::time) runs.
    pub(super) timings: Weak<Mutex<Timings>>,
    /// What the `RowIndex` of its launches counts from.
    pub(super) first_row: u32,
    /// While a pipeline is run to find out what it does.
    pub(super) trace: Option<Arc<Mutex<Trace>>>,
}

impl Device {
    pub(crate) fn new(driver: Arc<dyn Driver>) -> Self {
        Self {
            driver,
            ledger: Arc::default(),
            math: Math::Exact,
            tuning: None,
            timings: Weak::new(),
            first_row: 0,
            trace: None,
        }
    }

    /// Opens a device by name.
    ///
    /// | name | opens |
    /// |---|---|
    /// | `auto` | a CUDA GPU, or else a HIP GPU, or else a hardware wgpu adapter, or else the CPU |
    /// | `cpu` | the CPU, with the widest instruction set it has |
    /// | `cpu:sse2`, `cpu:avx2`, `cpu:avx512`, `cpu:neon`, `cpu:scalar` | the CPU, with that one |
    /// | `wgpu` | the best wgpu adapter; a software one if there is no other |
    /// | `cuda`, `hip` | the first GPU of NVIDIA's, or of AMD's |
    /// | `wgpu:1`, `cuda:1`, `hip:1` | that one of [`Device::list`] |
    ///
    /// # Errors
    ///
    /// [`Error::NoDevice`] if it is not there. A device asked for by name is never replaced by another.
    pub fn open(name: &str) -> Result<Self, Error> {
        open::open(name).map(Self::new)
    }

    /// The devices of one backend, best first.
    ///
    /// # Errors
    ///
    /// [`Error::NoDevice`], with the reason, if there are none.
    pub fn list(backend: Backend) -> Result<Vec<DeviceInfo>, Error> {
        open::list(backend).map_err(|reason| Error::NoDevice { name: backend.to_string(), reason })
    }

    /// What this device is.
    pub fn info(&self) -> &DeviceInfo {
        self.driver.info()
    }

    /// The same device, whose launches compute as `math` says. The two share their tables.
    #[must_use]
    pub fn with_math(&self, math: Math) -> Self {
        Self { math, ..self.clone() }
    }

    /// The same device, whose launches have the shapes of `tuning`. The two share their tables.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] if `tuning` is for another kind of device.
    pub fn with_tuning(&self, tuning: &Tuning) -> Result<Self, Error> {
        tuning.check_device(self.info())?;
        Ok(Self { tuning: Some(Arc::new(tuning.clone())), ..self.clone() })
    }

    /// How launches on this device compute.
    pub fn math(&self) -> Math {
        self.math
    }

    /// The bytes that tables, lists, totals and the scratch memory of launches may take together.
    ///
    /// | device | starts with |
    /// |---|---|
    /// | CUDA, HIP | the GPU's memory |
    /// | wgpu, with memory of its own | nine tenths of that on Vulkan; `u64::MAX` on DX12, where the system pages it |
    /// | wgpu, in the host's memory | three quarters of what is available, and no more than Vulkan offers a real GPU |
    /// | CPU | `u64::MAX` |
    pub fn memory_budget(&self) -> u64 {
        self.driver.budget().account().limit
    }

    /// Sets [`memory_budget`](Self::memory_budget), for all clones of the device.
    ///
    /// What would exceed it is refused with [`Error::OutOfMemory`] before the driver is asked, and
    /// the device stays usable. What is already there stays.
    pub fn set_memory_budget(&self, bytes: u64) {
        self.driver.budget().set_limit(bytes);
    }

    /// The bytes of the budget that are taken. Scratch memory, and what pipelines keep for their next
    /// event, gives way when a table needs the room.
    pub fn memory_in_use(&self) -> u64 {
        self.driver.budget().account().used
    }

    /// Waits for all launches of this queue.
    ///
    /// # Errors
    ///
    /// [`Error::Fault`] for the earliest of this thread's launches since its last wait in which a
    /// row faulted, or that read the results of one. Other threads' faults stay theirs. The device
    /// stays usable.
    pub fn sync(&self) -> Result<(), Error> {
        self.ledger.sync(&*self.driver)
    }

    /// Times the launches and algorithms that `work` starts on this queue, and waits for them. Those of
    /// other threads count if they use the device that `work` is given.
    ///
    /// A GPU's own clock is used, unless it has none, or its readings are zero, run backwards or
    /// exceed the host's. It does not count the host's time to start a launch. A kernel is compiled
    /// at its first launch, so launch it once before.
    ///
    /// # Errors
    ///
    /// That of `work`, or as [`sync`](Self::sync).
    pub fn time(&self, work: impl FnOnce(&Self) -> Result<(), Error>) -> Result<Elapsed, Error> {
        self.timed(Timings::default(), work).map(|(elapsed, _)| elapsed)
    }

    /// As [`time`](Self::time), and also gives the time of each launch and algorithm, in their order.
    ///
    /// The host waits around each of them, so that its own clock can stand in for the device's. The
    /// total is the sum of the steps.
    ///
    /// # Errors
    ///
    /// As [`time`](Self::time).
    pub fn time_steps(
        &self,
        work: impl FnOnce(&Self) -> Result<(), Error>,
    ) -> Result<(Elapsed, Vec<StepTime>), Error> {
        self.timed(Timings::of_steps(), work)
    }

    fn timed(
        &self,
        timings: Timings,
        work: impl FnOnce(&Self) -> Result<(), Error>,
    ) -> Result<(Elapsed, Vec<StepTime>), Error> {
        let timings = Arc::new(Mutex::new(timings));
        let timed = Self { timings: Arc::downgrade(&timings), ..self.clone() };
        self.sync()?;
        let on_this_thread = timing::Open::new(self.driver.id(), &timings);
        let start = Instant::now();
        work(&timed)?;
        self.sync()?;
        let on_host = start.elapsed();
        drop(on_this_thread);
        let timings = std::mem::take(&mut *lock(&timings));
        timings.elapsed(on_host)
    }

    /// Tells `start` whether its work is being timed, and if so keeps what it says of that under `kernel`.
    pub(crate) fn with_timing(
        &self,
        kernel: &'static str,
        start: impl FnOnce(bool) -> Result<Started, Error>,
    ) -> Result<Option<Outcome>, Error> {
        let timings = timing::Open::find(|| self.driver.id()).or_else(|| self.timings.upgrade());
        let waits = timings.as_ref().is_some_and(|timings| lock(timings).is_of_steps());
        let began = waits.then(|| self.driver.sync().map(|()| Instant::now())).transpose()?;
        let Started { timing, outcome, aos_rows } = start(timings.is_some())?;
        // The launch must be recorded whatever happens now. The last wait finds a lost device.
        let on_host = began.map(|began| (self.driver.sync(), began.elapsed()).1);
        timings.inspect(|timings| lock(timings).add(kernel, timing, aos_rows, on_host));
        Ok(outcome)
    }

    /// Whether a failure has cost the device, with all that is on it, so that all later work fails.
    ///
    /// Under CUDA and HIP, a lost GPU stays lost until the process ends.
    pub fn is_lost(&self) -> bool {
        self.driver.is_lost()
    }

    /// Whether the two are clones, and so one queue.
    pub(crate) fn shares_tables_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.driver, &other.driver)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(self.info()).field(&self.math).finish()
    }
}

#[cfg(feature = "wgpu")]
impl crate::backend::wgpu::WgpuRestrictions {
    /// Opens the best adapter, with these restrictions.
    pub fn open(self) -> Result<Device, Error> {
        use crate::backend::wgpu::{Context, driver};

        let context = Context::open(0, self)
            .map_err(|reason| Error::NoDevice { name: Backend::Wgpu.to_string(), reason })?;
        Ok(Device::new(driver(context)))
    }
}
