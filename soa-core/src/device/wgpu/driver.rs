//! The wgpu backend's side of [`Driver`].

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::WgpuRestrictions;
use super::context::Context;
use super::launch::Launch;
use super::memory::TableMemory;
use super::pipeline::Pipeline;
use super::reports::Reports;
use crate::device::backend::{Driver, Memory, Stored};
use crate::device::passes::{self, Dispatcher, Scratch};
use crate::device::{Argument, Math, RawDeviceTable};
use crate::kernel::ir::Style;
use crate::kernel::print::wgsl::Binding;
use crate::kernel::{Kernel, Routine};
use crate::layout::Mapping;
use crate::table::RawTable;
use crate::{AnyLayout, DeviceInfo, Error};

/// A routine's address, and the layout of each of its tables.
type PipelineKey = (usize, Vec<AnyLayout>);

pub(super) struct Wgpu {
    pub context: Context,
    pipelines: Mutex<HashMap<PipelineKey, Arc<Pipeline>>>,
    reports: Mutex<Reports>,
    scratch: Scratch,
}

/// Opens the adapter at `index` in [`list`](super::list).
pub(in crate::device) fn open(index: usize) -> Result<Arc<dyn Driver>, String> {
    Ok(Arc::new(Wgpu::open(index, WgpuRestrictions::default())?))
}

impl Wgpu {
    pub(super) fn open(index: usize, restrictions: WgpuRestrictions) -> Result<Self, String> {
        Context::open(index, restrictions).map(Self::new)
    }

    pub(super) fn new(context: Context) -> Self {
        Self {
            context,
            pipelines: Mutex::default(),
            reports: Mutex::default(),
            scratch: Scratch::default(),
        }
    }

    fn pipeline(
        &self,
        routine: &'static Routine,
        mappings: &[Option<&Mapping>],
    ) -> Result<Arc<Pipeline>, Error> {
        let layouts = mappings.iter().flatten().map(|mapping| mapping.layout().clone());
        let key = (std::ptr::from_ref(routine).addr(), layouts.collect());
        if let Some(pipeline) = lock(&self.pipelines).get(&key) {
            return Ok(Arc::clone(pipeline));
        }
        // Without the lock, so that other threads go on launching meanwhile.
        let pipeline = Arc::new(Pipeline::new(&self.context, routine, mappings)?);
        Ok(Arc::clone(lock(&self.pipelines).entry(key).or_insert(pipeline)))
    }
}

impl Driver for Wgpu {
    fn info(&self) -> &DeviceInfo {
        &self.context.info
    }

    fn upload(&self, table: &RawTable) -> Result<Memory, Error> {
        let memory = TableMemory::for_table(&self.context, table)?;
        memory.write(&self.context, table)?;
        Ok(Box::new(memory))
    }

    fn overwrite(&self, memory: &mut Memory, table: &RawTable) -> Result<(), Error> {
        own(memory).write(&self.context, table)
    }

    fn download(&self, memory: &Memory, bytes: &mut [u8]) -> Result<(), Error> {
        own(memory).read(&self.context, bytes)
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
        let reports = std::mem::take(&mut *lock(&self.reports));
        reports.check(&self.context)?;
        self.context.checked("waiting for launches", || self.context.wait())
    }
}

impl Dispatcher for Wgpu {
    const FAST: Style = Style::Guarded;

    fn scratch(&self) -> &Scratch {
        &self.scratch
    }

    fn allocate(&self, kernel: &str, bytes: usize) -> Result<Memory, Error> {
        Ok(Box::new(TableMemory::allocate(
            &self.context,
            &format!("the targets of `{kernel}`"),
            bytes,
        )?))
    }

    unsafe fn dispatch(
        &self,
        routine: &'static Routine,
        rows: u32,
        arguments: &[Argument<'_, Stored<'_>>],
    ) -> Result<(), Error> {
        let mappings = arguments.iter().map(|argument| Some(argument.table()?.mapping));
        let pipeline = self.pipeline(routine, &mappings.collect::<Vec<_>>())?;

        // Held until the launch is submitted, or another thread could read its report too early.
        let mut reports =
            pipeline.bindings.contains(&Binding::Reports).then(|| lock(&self.reports));
        let report =
            reports.as_mut().map(|all| all.add(&self.context, routine.name)).transpose()?;
        let launch = Launch { pipeline: &pipeline, rows, arguments, report };
        self.context.checked(format_args!("launching `{}`", routine.name), || {
            launch.submit(&self.context);
            Ok(())
        })
    }
}

fn own(memory: &Memory) -> &TableMemory {
    memory.downcast_ref().expect("a driver is given only its own tables")
}

/// Both collections are whole between any two statements, so a panic elsewhere does them no harm.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
