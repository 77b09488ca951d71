//! Transfers and launches on one CUDA GPU.

use std::ffi::c_void;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cust::error::CudaResult;
use cust::memory::{CopyDestination, DeviceBuffer};

use super::context::{Gpu, Owned};
use super::faults::Faults;
use super::modules::{Loaded, Modules};
use super::nvrtc::{Nvrtc, Target};
use crate::device::backend::{Driver, Memory, Stored};
use crate::device::passes::{self, Dispatcher, Scratch};
use crate::device::{Argument, Math, RawDeviceTable};
use crate::kernel::ir::Style;
use crate::kernel::print::cuda::Input;
use crate::kernel::{Kernel, Routine};
use crate::table::RawTable;
use crate::{DeviceInfo, Error};

/// Threads in a block. It fits on every GPU even at the most registers that a thread can have.
const BLOCK: u32 = 256;

/// A table's bytes, as on the host. cust makes an empty one a null pointer, and copies nothing.
pub(super) type Buffer = Owned<DeviceBuffer<u8>>;

const FOREIGN_MEMORY: &str = "a driver is given only its own memory";

pub(super) struct CudaDriver {
    gpu: Arc<Gpu>,
    modules: Modules,
    faults: Mutex<Faults>,
    scratch: Scratch,
}

impl CudaDriver {
    pub(super) fn new(gpu: Arc<Gpu>, nvrtc: Nvrtc, target: Target) -> Self {
        Self {
            gpu,
            modules: Modules::new(nvrtc, target),
            faults: Mutex::default(),
            scratch: Scratch::default(),
        }
    }

    fn faults(&self) -> MutexGuard<'_, Faults> {
        self.faults.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// # Safety
    ///
    /// As for [`Dispatcher::dispatch`], and `loaded` is `routine` for the layouts of `arguments`.
    unsafe fn start(
        &self,
        loaded: &Loaded,
        routine: &Routine,
        rows: u32,
        arguments: &[Argument<'_, Stored<'_>>],
    ) -> CudaResult<()> {
        // Held until the launch is queued, so that launches are numbered in the order they run.
        let mut faults = loaded.inputs.contains(&Input::FaultWord).then(|| self.faults());
        let (fault_word, launch) = match &mut faults {
            Some(faults) => faults.enrol(&self.gpu, routine.name)?,
            None => (0, 0),
        };
        let table = |index: usize| arguments[index].table().expect("the parameter is a table");
        // The driver reads as many bytes as a parameter has, and the low ones come first.
        let mut values: Vec<u64> = Vec::from_iter(loaded.inputs.iter().map(|input| match *input {
            Input::Rows => rows.into(),
            Input::Table(index) => table(index).memory::<Buffer>().as_device_ptr().as_raw(),
            Input::Lanes(index) | Input::StoreLanes(index) => {
                table(index).mapping.scale().unwrap_or(0) as u64
            }
            Input::Len(index) => table(index).len as u64,
            Input::Uniform(at) => match &arguments[at.parameter] {
                Argument::Uniform(value) => value.bits(at.leaf),
                Argument::Table(_) => unreachable!("the parameter is a uniform"),
            },
            Input::FaultWord => fault_word,
            Input::Launch => launch,
        }));
        let pointers: Vec<*mut c_void> =
            values.iter_mut().map(|value| std::ptr::from_mut(value).cast()).collect();
        self.gpu.enter(|stream| {
            let function = loaded.module.get_function(&loaded.entry)?;
            // SAFETY: there is a value for each parameter, which the driver copies before it returns.
            // The kernel stays within its tables, and they wait for it before they are freed.
            unsafe { stream.launch(&function, rows.div_ceil(BLOCK), BLOCK, 0, &pointers) }
        })
    }
}

fn uploading(table: &RawTable) -> String {
    let (rows, record, bytes) = (table.len(), table.schema().name(), table.bytes().len());
    format!("uploading {rows} rows of {record}, {bytes} bytes")
}

impl Driver for CudaDriver {
    fn info(&self) -> &DeviceInfo {
        &self.gpu.info
    }

    fn upload(&self, table: &RawTable) -> Result<Memory, Error> {
        match self.gpu.create(|| DeviceBuffer::from_slice(table.bytes())) {
            Ok(buffer) => Ok(Box::<Buffer>::new(buffer)),
            Err(error) => Err(self.gpu.failure(&uploading(table), error)),
        }
    }

    fn overwrite(&self, memory: &mut Memory, table: &RawTable) -> Result<(), Error> {
        let buffer: &mut Buffer = memory.downcast_mut().expect(FOREIGN_MEMORY);
        let copied = self.gpu.enter(|_| buffer.copy_from(table.bytes()));
        copied.map_err(|error| self.gpu.failure(&uploading(table), error))
    }

    fn download(&self, memory: &Memory, bytes: &mut [u8]) -> Result<(), Error> {
        let buffer: &Buffer = memory.downcast_ref().expect(FOREIGN_MEMORY);
        let copied = self.gpu.enter(|_| buffer.copy_to(bytes));
        copied.map_err(|error| self.gpu.failure("downloading a table", error))
    }

    unsafe fn launch(
        &self,
        kernel: &'static Kernel,
        math: Math,
        rows: usize,
        arguments: &[Argument<'_, &RawDeviceTable>],
    ) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe { passes::launch(self, kernel, math, rows, arguments) }
    }

    fn sync(&self) -> Result<(), Error> {
        let waited = self.gpu.enter(|stream| stream.synchronize());
        let fault = waited.and_then(|()| self.faults().take(&self.gpu));
        fault.map_err(|error| self.gpu.failure("waiting for launches", error))?.map_or(Ok(()), Err)
    }
}

impl Dispatcher for CudaDriver {
    const FAST: Style = Style::Native;

    fn scratch(&self) -> &Scratch {
        &self.scratch
    }

    fn allocate(&self, kernel: &str, bytes: usize) -> Result<Memory, Error> {
        // SAFETY: the host never reads these bytes.
        match self.gpu.create(|| unsafe { DeviceBuffer::uninitialized(bytes) }) {
            Ok(buffer) => Ok(Box::<Buffer>::new(buffer)),
            Err(error) => Err(self.gpu.failure(
                &format!("allocating {bytes} bytes for the targets of `{kernel}`"),
                error,
            )),
        }
    }

    unsafe fn dispatch(
        &self,
        routine: &'static Routine,
        rows: u32,
        arguments: &[Argument<'_, Stored<'_>>],
    ) -> Result<(), Error> {
        let mappings: Vec<_> =
            arguments.iter().map(|argument| Some(argument.table()?.mapping)).collect();
        let loaded = self.modules.get(&self.gpu, routine, &mappings)?;
        // SAFETY: the caller's promise.
        unsafe { self.start(&loaded, routine, rows, arguments) }
            .map_err(|error| self.gpu.failure(&format!("launching `{}`", routine.name), error))
    }
}
