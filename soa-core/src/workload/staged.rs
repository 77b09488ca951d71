//! An input on a device.

use std::fmt;
use std::sync::Arc;

use super::chain::is_table;
use super::originals::is_large;
use super::{Input, Output, Workload};
use crate::backend::Argument;
use crate::device::RawDeviceTable;
use crate::kernel::Role;
use crate::table::RawTable;
use crate::{AnyLayout, Backend, Device, Elapsed, Error, Fault, Schema, Tuning};

/// An [`Input`] on a device, which can be launched and restored again and again. [`Input::stage`] makes it.
pub struct Staged<'a> {
    input: &'a Input<'a>,
    device: Device,
    /// For each parameter, nothing if it is a uniform.
    tables: Vec<Option<StagedTable>>,
    /// Whether each list is known to have room for a launch.
    lists_fit: bool,
}

struct StagedTable {
    on_device: RawDeviceTable,
    undo: Undo,
    /// The input's copy on the GPU, once that is needed.
    original: Option<Arc<RawDeviceTable>>,
    /// Whether it crosses the bus as structs, and the GPU converts it.
    crosses_as_structs: bool,
}

/// How a table gets back what it held before the launches.
enum Undo {
    Unwritten,
    /// It is a list, which held these rows.
    Truncate(RawTable),
    /// These leaves are copied from the host. That is for the CPU, and for totals, which are small.
    FromHost(RawTable, Vec<bool>),
    /// These leaves are copied within the GPU.
    OnDevice(Vec<bool>),
}

impl Workload {
    /// Runs the kernel once on `rows` generated rows and checks the result: all that a test needs.
    ///
    /// # Errors
    ///
    /// [`Error::Wrong`] if the result is wrong, or whatever kept the kernel from running.
    pub fn verify(&self, device: &Device, layout: &AnyLayout, rows: usize) -> Result<(), Error> {
        let input = self.generate(rows, rows as u64)?;
        let mut staged = input.stage(device, layout)?;
        staged.launch()?;
        staged.download()?.check()
    }
}

impl Input<'_> {
    /// Copies the tables to `device`, all in `layout`.
    ///
    /// # Errors
    ///
    /// As [`Device::upload`].
    pub fn stage(&self, device: &Device, layout: &AnyLayout) -> Result<Staged<'_>, Error> {
        Staged::new(self, device, &|_| layout.clone(), false)
    }
}

impl<'a> Staged<'a> {
    /// With `is_hurried`, a GPU gets a large table once for all layouts. Otherwise each table
    /// crosses the bus in its layout, so that a check covers that too.
    pub(crate) fn new(
        input: &'a Input<'a>,
        device: &Device,
        layout_of: &dyn Fn(&Schema) -> AnyLayout,
        is_hurried: bool,
    ) -> Result<Self, Error> {
        let is_gpu = device.info().backend != Backend::Cpu;
        let tables = input.arguments().enumerate().map(|(index, (parameter, table))| {
            if parameter.role == Role::Uniform {
                return Ok(None);
            }
            let layout = if parameter.role.is_total() {
                AnyLayout::Aos
            } else {
                layout_of(parameter.schema)
            };
            // Columns that the kernel leaves alone would only push the others out of the caches.
            let written = Vec::from_iter(parameter.access.iter().map(|leaf| leaf.written));
            if is_hurried && is_gpu && is_table(parameter.role) && is_large(table) {
                let original = input.originals.get(device, index, table)?;
                return Ok(Some(StagedTable {
                    on_device: original.convert(&layout)?,
                    undo: if parameter.is_written() {
                        Undo::OnDevice(written)
                    } else {
                        Undo::Unwritten
                    },
                    original: Some(original),
                    crosses_as_structs: layout != AnyLayout::Aos,
                }));
            }
            let (table, is_list) = (table.copy_as(layout, 0)?, parameter.role == Role::Append);
            let on_device = if is_list {
                RawDeviceTable::upload_list(device, &table, table.len() + input.rows())?
            } else {
                RawDeviceTable::upload(device, &table)?
            };
            let undo = if is_list {
                Undo::Truncate(table)
            } else if !parameter.is_written() {
                Undo::Unwritten
            } else if is_gpu && is_table(parameter.role) {
                Undo::OnDevice(written)
            } else if table.mapping().keeps_apart(&written) {
                Undo::FromHost(table, written)
            } else {
                Undo::FromHost(table, parameter.schema.choose_all())
            };
            Ok(Some(StagedTable { on_device, undo, original: None, crosses_as_structs: false }))
        });
        let tables: Vec<_> = tables.collect::<Result<_, Error>>()?;
        let lists_fit = !tables.iter().flatten().any(|t| matches!(t.undo, Undo::Truncate(_)));
        Ok(Self { input, device: device.clone(), tables, lists_fit })
    }

    /// Starts the kernel, or all of a chain. [`Device::sync`] waits for it.
    ///
    /// The first launch of a kernel that appends does wait, and is repeated until its lists have room.
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] if the device cannot run the kernel, or a failure of the device.
    pub fn launch(&mut self) -> Result<(), Error> {
        let device = self.device.clone();
        self.start(&device)?;
        while !self.lists_fit {
            match self.device.sync() {
                Err(Error::Fault { fault: Fault::ListFull, .. }) if self.grow_lists()? => {
                    self.restore()?;
                    self.start(&device)?;
                }
                verdict => self.lists_fit = verdict.map(|()| true)?,
            }
        }
        Ok(())
    }

    /// Runs the kernel, or all of a chain, as [`Device::time`] does. The first call launches once
    /// more before that, if the kernel appends.
    ///
    /// # Errors
    ///
    /// As [`launch`](Self::launch) and [`Device::sync`].
    pub fn time(&mut self) -> Result<Elapsed, Error> {
        if !self.lists_fit {
            self.launch()?;
            self.restore()?;
        }
        self.device.clone().time(|device| self.start(device))
    }

    /// Gives later launches the shapes of `tuning`.
    ///
    /// # Errors
    ///
    /// As [`Device::with_tuning`].
    pub fn tune(&mut self, tuning: &Tuning) -> Result<(), Error> {
        self.device = self.device.with_tuning(tuning)?;
        Ok(())
    }

    fn start(&mut self, device: &Device) -> Result<(), Error> {
        let all = self.tables.iter_mut().zip(self.input.arguments());
        let all = all.map(|(staged, (_, on_host))| match staged {
            Some(staged) => Argument::Table(&mut staged.on_device),
            None => Argument::Uniform(on_host.value(0)),
        });
        self.input.workload.chain.launch(device, &mut Vec::from_iter(all))
    }

    /// Gives more room to each list that has turned rows away, and returns whether there was any that a
    /// launch can fill.
    fn grow_lists(&mut self) -> Result<bool, Error> {
        let mut grown = false;
        for StagedTable { on_device: list, undo, .. } in self.tables.iter_mut().flatten() {
            if let Undo::Truncate(original) = undo
                && let left_out @ 1.. = list.left_out()
                && let Ok(needed) = u32::try_from(left_out.saturating_add(list.len() as u64))
            {
                *list = RawDeviceTable::upload_list(&self.device, original, needed as usize)?;
                grown = true;
            }
        }
        Ok(grown)
    }

    /// Undoes all launches, so that the next does the same work as the first, and waits for that.
    ///
    /// # Errors
    ///
    /// As [`Device::sync`].
    pub fn restore(&mut self) -> Result<(), Error> {
        let tables = self.tables.iter_mut().zip(self.input.arguments()).enumerate();
        for (parameter, (staged, (_, given))) in tables {
            let Some(StagedTable { on_device, undo, original: kept, .. }) = staged else {
                continue;
            };
            match undo {
                Undo::Unwritten => {}
                Undo::Truncate(original) => on_device.set_count(original.len())?,
                Undo::FromHost(original, leaves) => on_device.write(original, leaves)?,
                Undo::OnDevice(leaves) => {
                    let original = match kept {
                        Some(original) => original,
                        None => {
                            kept.insert(self.input.originals.get(&self.device, parameter, given)?)
                        }
                    };
                    on_device.restore(&self.device, original, leaves)?;
                }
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
        let download = |table: &StagedTable| match table.crosses_as_structs {
            true => table.on_device.convert(&AnyLayout::Aos)?.download(),
            false => table.on_device.download(),
        };
        let tables = self.tables.iter().map(|table| table.as_ref().map(download).transpose());
        Ok(Output::new(self.input, tables.collect::<Result<_, _>>()?))
    }
}

impl fmt::Debug for Staged<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} on {}", self.input, self.device.info())
    }
}
