//! What a backend implements.

use std::any::Any;

use super::{DeviceInfo, Math, RawDeviceTable};
use crate::Error;
use crate::kernel::Kernel;
use crate::layout::Mapping;
use crate::record::RawValue;
use crate::table::RawTable;

/// A table's memory on a device, of a type that its backend chooses. Dropping it frees it, also
/// while launches that use it are in flight.
pub(crate) type Memory = Box<dyn Any + Send + Sync>;

/// Rows in a device's memory.
#[derive(Clone, Copy)]
pub(super) struct Stored<'a> {
    pub memory: &'a Memory,
    pub mapping: &'a Mapping,
    pub len: usize,
}

impl<'a> Stored<'a> {
    /// The memory, as the type `M` that its driver made.
    pub(super) fn memory<M: 'static>(self) -> &'a M {
        self.memory.downcast_ref().expect("a launch is given only its own device's tables")
    }
}

/// One argument of a launch. `T` is how a table is passed: on a device or on the host.
#[derive(Clone, Copy)]
pub enum Argument<'a, T> {
    /// For any parameter but a uniform.
    Table(T),
    /// For a uniform.
    Uniform(RawValue<'a>),
}

impl<'a, T> Argument<'a, T> {
    /// The table, unless this is a uniform.
    pub(super) fn table(self) -> Option<T> {
        match self {
            Self::Table(table) => Some(table),
            Self::Uniform(_) => None,
        }
    }

    pub(super) fn map<U>(self, convert: impl FnOnce(T) -> U) -> Argument<'a, U> {
        match self {
            Self::Table(table) => Argument::Table(convert(table)),
            Self::Uniform(value) => Argument::Uniform(value),
        }
    }
}

/// An open device. [`Device`](super::Device) checks all arguments before they get here.
pub(crate) trait Driver: Any + Send + Sync {
    fn info(&self) -> &DeviceInfo;

    /// Copies a table, which has no more capacity than its rows need, and may be empty.
    fn upload(&self, table: &RawTable) -> Result<Memory, Error>;

    /// Replaces the bytes of an upload with those of a table of the same mapping.
    fn overwrite(&self, memory: &mut Memory, table: &RawTable) -> Result<(), Error>;

    /// Copies the bytes of an upload back. The caller has just called [`sync`](Self::sync).
    fn download(&self, memory: &Memory, bytes: &mut [u8]) -> Result<(), Error>;

    /// Starts `kernel` on `rows` rows, from 1 to `u32::MAX`, and need not wait for it.
    ///
    /// # Safety
    ///
    /// `arguments` match the kernel's parameters in role and record. Tables were uploaded by this
    /// driver; per-row ones have `rows` rows, all at most `u32::MAX`, and a list has a counter. Nothing else
    /// uses a table that the kernel may write during this call.
    unsafe fn launch(
        &self,
        kernel: &'static Kernel,
        math: Math,
        rows: usize,
        arguments: &[Argument<'_, &RawDeviceTable>],
    ) -> Result<(), Error>;

    /// Waits for all launches. Returns, once, the fault of the earliest one that had any.
    fn sync(&self) -> Result<(), Error>;
}
