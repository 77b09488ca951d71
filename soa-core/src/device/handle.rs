//! The device that users hold.

use std::fmt;
use std::sync::Arc;

use super::arguments::{check_launch, wrong};
use super::backend::Driver;
use super::{Argument, Backend, DeviceInfo, DeviceTable, Math, RawDeviceTable, open};
use crate::kernel::Kernel;
use crate::{Error, Layout, Record, Table};

/// The CPU or a GPU. Clones share the device, and may go to other threads.
#[derive(Clone)]
pub struct Device {
    pub(super) driver: Arc<dyn Driver>,
    math: Math,
}

impl Device {
    pub(super) fn new(driver: Arc<dyn Driver>) -> Self {
        Self { driver, math: Math::Exact }
    }

    /// Opens a device by name.
    ///
    /// | name | opens |
    /// |---|---|
    /// | `auto` | a CUDA GPU, or else a hardware wgpu adapter, or else the CPU |
    /// | `cpu` | the CPU, with the widest instruction set it has |
    /// | `cpu:sse2`, `cpu:avx2`, `cpu:avx512`, `cpu:neon`, `cpu:scalar` | the CPU, with that one |
    /// | `wgpu` | the best wgpu adapter; a software one if there is no other |
    /// | `cuda` | the first CUDA GPU |
    /// | `wgpu:1`, `cuda:1` | that one of [`Device::list`] |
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

    /// How launches on this device compute.
    pub fn math(&self) -> Math {
        self.math
    }

    /// Copies a table to the device, in the layout that it has.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`] or [`Error::Unsupported`] if it does not fit.
    pub fn upload<T: Record, L: Layout>(
        &self,
        table: &Table<T, L>,
    ) -> Result<DeviceTable<T, L>, Error> {
        Ok(DeviceTable::new(RawDeviceTable::upload(self, table.raw())?, table.layout().clone()))
    }

    /// Waits for all launches.
    ///
    /// # Errors
    ///
    /// [`Error::Fault`] for the earliest launch since the last wait in which a row faulted. The
    /// device stays usable.
    pub fn sync(&self) -> Result<(), Error> {
        self.driver.sync()
    }

    /// As [`launch`](Self::launch), for a caller that holds all tables exclusively.
    pub(crate) fn launch_exclusive<'a>(
        &self,
        kernel: &'static Kernel,
        arguments: impl Iterator<Item = Argument<'a, &'a mut RawDeviceTable>>,
    ) -> Result<(), Error> {
        let arguments: Vec<_> = arguments.map(|argument| argument.map(|table| &*table)).collect();
        // SAFETY: each table was borrowed exclusively.
        unsafe { self.launch(kernel, &arguments) }
    }

    /// Checks the arguments and starts `kernel`.
    ///
    /// # Safety
    ///
    /// Each table that the kernel takes as `&mut` is borrowed exclusively by the caller.
    pub(crate) unsafe fn launch(
        &self,
        kernel: &'static Kernel,
        arguments: &[Argument<'_, &RawDeviceTable>],
    ) -> Result<(), Error> {
        for (parameter, argument) in kernel.parameters.iter().zip(arguments) {
            if let Argument::Table(table) = argument
                && !Arc::ptr_eq(&table.device().driver, &self.driver)
            {
                let (name, home, here) = (parameter.name, table.device().info(), self.info());
                return Err(wrong(
                    kernel,
                    format!(
                        "`{name}` was uploaded through another `Device` ({home}) than the one \
                         launched on ({here}); upload it through this one"
                    ),
                ));
            }
        }
        match check_launch(kernel, arguments, |table| (table.mapping().schema(), table.len()))? {
            0 => Ok(()),
            // SAFETY: checked above, and the caller's promise.
            rows => unsafe { self.driver.launch(kernel, self.math, rows, arguments) },
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(self.info()).field(&self.math).finish()
    }
}
