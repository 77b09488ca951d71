//! The wgpu backend's side of [`Driver`].

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::WgpuRestrictions;
use super::context::Context;
use super::launch::Launch;
use super::memory::TableMemory;
use super::pipeline::Pipeline;
use super::reports::Reports;
use crate::device::backend::{Driver, Memory};
use crate::device::{Argument, RawDeviceTable};
use crate::kernel::Kernel;
use crate::kernel::print::wgsl::Binding;
use crate::layout::Mapping;
use crate::table::RawTable;
use crate::{AnyLayout, DeviceInfo, Error};

/// A kernel's address, and the layout of each of its tables.
type PipelineKey = (usize, Vec<AnyLayout>);

pub(super) struct Wgpu {
    pub context: Context,
    pipelines: Mutex<HashMap<PipelineKey, Arc<Pipeline>>>,
    reports: Mutex<Reports>,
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
        Self { context, pipelines: Mutex::default(), reports: Mutex::default() }
    }

    fn pipeline(
        &self,
        kernel: &'static Kernel,
        mappings: &[Option<&Mapping>],
    ) -> Result<Arc<Pipeline>, Error> {
        let layouts = mappings.iter().flatten().map(|mapping| mapping.layout().clone());
        let key = (std::ptr::from_ref(kernel).addr(), layouts.collect());
        if let Some(pipeline) = lock(&self.pipelines).get(&key) {
            return Ok(Arc::clone(pipeline));
        }
        // Without the lock, so that other threads go on launching meanwhile.
        let pipeline = Arc::new(Pipeline::new(&self.context, kernel, mappings)?);
        Ok(Arc::clone(lock(&self.pipelines).entry(key).or_insert(pipeline)))
    }
}

impl Driver for Wgpu {
    fn info(&self) -> &DeviceInfo {
        &self.context.info
    }

    fn upload(&self, table: &RawTable) -> Result<Memory, Error> {
        let memory = TableMemory::allocate(&self.context, table)?;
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
        rows: usize,
        arguments: &[Argument<'_, &RawDeviceTable>],
    ) -> Result<(), Error> {
        let mappings = arguments.iter().map(|argument| match argument {
            Argument::Table(table) => Some(table.mapping()),
            Argument::Uniform(_) => None,
        });
        let pipeline = self.pipeline(kernel, &mappings.collect::<Vec<_>>())?;

        // Held until the launch is submitted, or another thread could read its report too early.
        let mut reports =
            pipeline.bindings.contains(&Binding::Reports).then(|| lock(&self.reports));
        let report = reports.as_mut().map(|all| all.add(&self.context, kernel.name)).transpose()?;
        let launch = Launch { pipeline: &pipeline, rows: rows as u32, arguments, report };
        self.context.checked(format_args!("launching `{}`", kernel.name), || {
            launch.submit(&self.context);
            Ok(())
        })
    }

    fn sync(&self) -> Result<(), Error> {
        let reports = std::mem::take(&mut *lock(&self.reports));
        reports.check(&self.context)?;
        self.context.checked("waiting for launches", || self.context.wait())
    }
}

fn own(memory: &Memory) -> &TableMemory {
    memory.downcast_ref().expect("a driver is given only its own tables")
}

/// Both collections are whole between any two statements, so a panic elsewhere does them no harm.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
