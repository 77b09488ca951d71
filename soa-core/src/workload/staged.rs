//! An input on a device.

use std::fmt;

use super::{Input, Output};
use crate::device::{Argument, RawDeviceTable};
use crate::kernel::Role;
use crate::table::RawTable;
use crate::{AnyLayout, Device, Error};

/// An [`Input`] on a device in one layout, made by [`Input::stage`].
pub struct Staged<'a> {
    input: &'a Input<'a>,
    device: Device,
    /// For each parameter, nothing if it is a uniform.
    tables: Vec<Option<StagedTable>>,
}

struct StagedTable {
    on_device: RawDeviceTable,
    /// What was uploaded, kept if the kernel changes the table.
    original: Option<RawTable>,
}

impl<'a> Staged<'a> {
    pub(super) fn new(
        input: &'a Input<'a>,
        device: &Device,
        layout: &AnyLayout,
    ) -> Result<Self, Error> {
        let tables = input.arguments().map(|(parameter, table)| {
            if parameter.role == Role::Uniform {
                return Ok(None);
            }
            let table = table.copy_as(layout.clone(), 0)?;
            let on_device = RawDeviceTable::upload(device, &table)?;
            let changes = parameter.access.iter().any(|access| access.written);
            Ok(Some(StagedTable { on_device, original: changes.then_some(table) }))
        });
        Ok(Self { input, device: device.clone(), tables: tables.collect::<Result<_, Error>>()? })
    }

    /// Starts the kernel. [`Device::sync`] waits for it.
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] if the device cannot run the kernel, or a failure of the device.
    pub fn launch(&mut self) -> Result<(), Error> {
        let arguments =
            (self.tables.iter_mut().zip(self.input.arguments())).map(|(staged, (_, on_host))| {
                match staged {
                    Some(staged) => Argument::Table(&mut staged.on_device),
                    None => Argument::Uniform(on_host.value(0)),
                }
            });
        self.device.launch_exclusive(self.input.workload.kernel, arguments)
    }

    /// Undoes all launches, so that the next does the same work as the first, and waits for that.
    ///
    /// # Errors
    ///
    /// As [`Device::sync`].
    pub fn restore(&mut self) -> Result<(), Error> {
        for table in self.tables.iter_mut().flatten() {
            if let Some(original) = &table.original {
                table.on_device.overwrite(original)?;
            }
        }
        self.device.sync()
    }

    /// Waits for all launches, and copies the tables to the host.
    ///
    /// # Errors
    ///
    /// As [`Device::sync`].
    pub fn download(&self) -> Result<Output<'a>, Error> {
        let tables = (self.tables.iter())
            .map(|table| table.as_ref().map(|table| table.on_device.download()).transpose());
        Ok(Output::new(self.input, tables.collect::<Result<_, _>>()?))
    }
}

impl fmt::Debug for Staged<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} on {}", self.input, self.device.info())
    }
}
