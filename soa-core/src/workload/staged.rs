//! An input on a device.

use std::fmt;
use std::sync::Arc;

use super::chain::is_table;
use super::layouts::Layouts;
use super::originals::is_large;
use super::running::Running;
use super::{Context, Input, Output, Workload};
use crate::backend::Argument;
use crate::device::RawDeviceTable;
use crate::kernel::Role;
use crate::table::RawTable;
use crate::{AnyLayout, Backend, Device, Elapsed, Error, Fault, StepTime, Tuning};

/// An [`Input`] on a device, which can be launched and restored again and again. [`Input::stage`] makes it.
pub struct Staged<'a> {
    input: &'a Input<'a>,
    device: Device,
    /// For each parameter that a pipeline does not return, nothing if it is a uniform.
    tables: Vec<Option<StagedTable>>,
    /// One for each of those that is something.
    on_device: Vec<RawDeviceTable>,
    pipeline: Option<Running<'a>>,
    /// Whether each list is known to have room for a launch.
    lists_fit: bool,
}

struct StagedTable {
    layout: AnyLayout,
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
    /// Likewise, and a later kernel of the chain may change those.
    Refill(RawTable),
    /// These leaves are copied from the host. That is for the CPU, and for totals, which are small.
    FromHost(RawTable, Vec<bool>),
    /// These leaves are copied within the GPU.
    OnDevice(Vec<bool>),
}

impl Workload {
    /// Runs the kernel or the pipeline once on `rows` generated rows and checks the result: all that a test needs.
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
        Staged::new(self, device, &Layouts::new(layout.clone()), false)
    }
}

impl<'a> Staged<'a> {
    /// With `is_hurried`, a GPU gets a large table once for all layouts. Otherwise each table
    /// crosses the bus in its layout, so that a check covers that too.
    pub(crate) fn new(
        input: &'a Input<'a>,
        device: &Device,
        layouts: &Layouts,
        is_hurried: bool,
    ) -> Result<Self, Error> {
        let is_gpu = device.info().backend != Backend::Cpu;
        let (workload, mut all) = (input.workload, Vec::new());
        let given = input.arguments().enumerate().filter(|&(nth, _)| !workload.is_returned(nth));
        let tables = given.map(|(index, (parameter, table))| {
            if parameter.role == Role::Uniform {
                return Ok(None);
            }
            let layout = if parameter.role.is_total() {
                AnyLayout::Aos
            } else if workload.wiring.is_some() && workload.lists().any(|[own, _]| own == index) {
                AnyLayout::Soa
            } else {
                layouts.of(parameter.name).clone()
            };
            // Columns that the kernel leaves alone would only push the others out of the caches.
            let written = Vec::from_iter(parameter.access.iter().map(|leaf| leaf.written));
            if is_hurried && is_gpu && is_table(parameter.role) && is_large(table) {
                let original = input.originals.get(device, index, table)?;
                all.push(original.convert(&layout)?);
                return Ok(Some(StagedTable {
                    undo: if parameter.is_written() {
                        Undo::OnDevice(written)
                    } else {
                        Undo::Unwritten
                    },
                    original: Some(original),
                    crosses_as_structs: layout != AnyLayout::Aos,
                    layout,
                }));
            }
            let is_list = parameter.role == Role::Append;
            let table = table.copy_as(layout.clone(), 0)?;
            all.push(if is_list {
                RawDeviceTable::upload_list(device, &table, table.len() + input.rows())?
            } else {
                RawDeviceTable::upload(device, &table)?
            });
            let undo = if is_list {
                let is_changed = workload.chain.roles(index).any(|role| role != Role::Append);
                if is_changed && !table.is_empty() {
                    Undo::Refill(table)
                } else {
                    Undo::Truncate(table)
                }
            } else if !parameter.is_written() {
                Undo::Unwritten
            } else if is_gpu && is_table(parameter.role) {
                Undo::OnDevice(written)
            } else if table.mapping().keeps_apart(&written) {
                Undo::FromHost(table, written)
            } else {
                Undo::FromHost(table, parameter.schema.choose_all())
            };
            Ok(Some(StagedTable { layout, undo, original: None, crosses_as_structs: false }))
        });
        let tables: Vec<_> = tables.collect::<Result<_, Error>>()?;
        let running = |wiring| Running::new(wiring, Context::of(device, layouts.clone()));
        let pipeline = workload.wiring.as_ref().map(running);
        let lists_fit = pipeline.is_none() && !all.iter().any(RawDeviceTable::is_list);
        Ok(Self { input, device: device.clone(), tables, on_device: all, pipeline, lists_fit })
    }

    /// Starts the kernel, or all of a chain or a pipeline. [`Device::sync`] waits for it.
    ///
    /// The first launch of a pipeline, or of a kernel that appends, does wait. It is repeated until
    /// its lists have room.
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] if the device cannot run the kernel, or a failure of the device.
    pub fn launch(&mut self) -> Result<(), Error> {
        let device = self.device.clone();
        if self.lists_fit {
            return self.start(&device);
        }
        while let Err(error) = self.start(&device).and_then(|()| device.sync()) {
            if !self.grow_lists(&error)? {
                return Err(error);
            }
            self.restore()?;
        }
        self.lists_fit = true;
        Ok(())
    }

    /// Runs the kernel, or all of a chain or a pipeline, as [`Device::time`] does. The first call
    /// launches once more before that, for a pipeline or a kernel that appends.
    ///
    /// # Errors
    ///
    /// As [`launch`](Self::launch) and [`Device::sync`].
    pub fn time(&mut self) -> Result<Elapsed, Error> {
        self.fit_lists()?;
        self.device.clone().time(|device| self.start(device))
    }

    /// Runs it once, as [`Device::time_steps`] does, and otherwise as [`time`](Self::time).
    ///
    /// # Errors
    ///
    /// As [`time`](Self::time).
    pub fn time_steps(&mut self) -> Result<Vec<StepTime>, Error> {
        self.fit_lists()?;
        self.device.clone().time_steps(|device| self.start(device)).map(|(_, steps)| steps)
    }

    pub(super) fn input(&self) -> &'a Input<'a> {
        self.input
    }

    /// That of each input that is no uniform.
    pub(super) fn layouts(&self) -> impl Iterator<Item = &AnyLayout> {
        self.tables.iter().flatten().map(|table| &table.layout)
    }

    /// Nothing unless it is a pipeline.
    pub(super) fn context(&self) -> Option<&Context> {
        self.pipeline.as_ref().map(|pipeline| &pipeline.context)
    }

    /// Gives the lists their room, unless they have it.
    pub(crate) fn fit_lists(&mut self) -> Result<(), Error> {
        if self.lists_fit { Ok(()) } else { self.launch().and_then(|()| self.restore()) }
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
        if let Some(pipeline) = &mut self.pipeline {
            return pipeline.start(device, self.input, &mut self.on_device);
        }
        let mut tables = self.on_device.iter_mut();
        let all = self.input.arguments().filter_map(|(parameter, on_host)| match parameter.role {
            Role::Uniform => Some(Argument::Uniform(on_host.value(0))),
            _ => tables.next().map(Argument::Table),
        });
        self.input.workload.chain.launch(device, &mut Vec::from_iter(all))
    }

    /// If `error` is that lists have turned rows away, gives them more room. Returns whether there
    /// was any that a launch can fill.
    fn grow_lists(&mut self, error: &Error) -> Result<bool, Error> {
        if let Some(pipeline) = &self.pipeline {
            return Ok(pipeline.context.make_room(error));
        }
        let mut grown = false;
        for (staged, list) in self.tables.iter().flatten().zip(&mut self.on_device) {
            if let Error::Fault { fault: Fault::ListFull, .. } = error
                && let Undo::Truncate(original) | Undo::Refill(original) = &staged.undo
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
        if let Some(pipeline) = &mut self.pipeline {
            pipeline.results.clear();
        }
        let tables = self.tables.iter_mut().zip(self.input.arguments()).enumerate();
        let tables =
            tables.filter_map(|(nth, (own, (_, given)))| Some((nth, own.as_mut()?, given)));
        for ((parameter, staged, given), on_device) in tables.zip(&mut self.on_device) {
            let StagedTable { layout, undo, original: kept, .. } = staged;
            // A pipeline may have resized the table, or put another in its place.
            if self.pipeline.is_some()
                && (on_device.len(), on_device.mapping().layout()) != (given.len(), layout)
            {
                let table = given.copy_as(layout.clone(), 0)?;
                *on_device = RawDeviceTable::upload(&self.device, &table)?;
                continue;
            }
            match undo {
                Undo::Unwritten => {}
                Undo::Truncate(original) => on_device.set_count(original.len())?,
                Undo::Refill(original) => on_device.refill_list(original)?,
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
        let mut on_device = self.on_device.iter();
        let given = self.tables.iter().map(|staged| {
            let (staged, table) = (staged.as_ref()?, on_device.next()?);
            Some(match staged.crosses_as_structs {
                true => table.convert(&AnyLayout::Aos).and_then(|structs| structs.download()),
                false => table.download(),
            })
        });
        let results = self.pipeline.iter().flat_map(|pipeline| &pipeline.results);
        let all = given.chain(results.map(|table| Some(table.download())));
        let all = all.chain(std::iter::repeat_with(|| None)).take(self.input.arguments().count());
        let tables = all.map(Option::transpose);
        Ok(Output::new(self.input, tables.collect::<Result<_, _>>()?))
    }
}

impl fmt::Debug for Staged<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} on {}", self.input, self.device.info())
    }
}
