//! The host's processor as a device. A launch is over by the time it returns.

mod execute;
mod stage;

use std::sync::{Arc, Mutex, PoisonError};

pub(super) use execute::execute;

use super::backend::{Driver, Memory};
use super::{Argument, Backend, DeviceInfo, DeviceKind, RawDeviceTable};
use crate::Error;
use crate::kernel::Kernel;
use crate::scalar::isa::Isa;
use crate::table::RawTable;

struct Cpu {
    isa: Isa,
    info: DeviceInfo,
    /// Kept for the next `sync`, as on a GPU.
    fault: Mutex<Option<Error>>,
}

/// The processor once for each of its instruction sets.
pub(super) fn list() -> Vec<DeviceInfo> {
    let (name, threads) = (processor_name(), rayon::current_num_threads());
    let threads = if threads == 1 { "1 thread".into() } else { format!("{threads} threads") };
    let describe = |(index, isa): (usize, &Isa)| DeviceInfo {
        id: if index == 0 { "cpu".into() } else { format!("cpu:{}", isa.name()) },
        name: name.clone(),
        backend: Backend::Cpu,
        kind: DeviceKind::Cpu,
        detail: format!("{}, {threads}", isa.name()),
    };
    Isa::available().iter().enumerate().map(describe).collect()
}

/// The index in [`list`] of the instruction set `name`.
pub(super) fn index_of(name: &str) -> Option<usize> {
    Isa::available().iter().position(|isa| isa.name() == name)
}

pub(super) fn open(index: usize) -> Arc<dyn Driver> {
    Arc::new(Cpu {
        isa: Isa::available()[index],
        info: list().swap_remove(index),
        fault: Mutex::new(None),
    })
}

fn processor_name() -> String {
    let linux = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = linux.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    model.map_or_else(
        || format!("{} processor", std::env::consts::ARCH),
        |(_, name)| name.trim().into(),
    )
}

impl Driver for Cpu {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn upload(&self, table: &RawTable) -> Result<Memory, Error> {
        Ok(Box::new(table.copy_as(table.mapping().layout().clone(), 0)?))
    }

    fn overwrite(&self, memory: &mut Memory, table: &RawTable) -> Result<(), Error> {
        memory.downcast_mut::<RawTable>().expect("made by `upload`").copy_from(table);
        Ok(())
    }

    fn download(&self, memory: &Memory, bytes: &mut [u8]) -> Result<(), Error> {
        bytes.copy_from_slice(memory.downcast_ref::<RawTable>().expect("made by `upload`").bytes());
        Ok(())
    }

    unsafe fn launch(
        &self,
        kernel: &'static Kernel,
        rows: usize,
        arguments: &[Argument<'_, &RawDeviceTable>],
    ) -> Result<(), Error> {
        let arguments: Vec<_> = arguments
            .iter()
            .map(|argument| argument.map(|table| table.memory::<RawTable>().span()))
            .collect();
        // SAFETY: the caller's promise.
        match unsafe { execute(kernel, self.isa, rows, &arguments) } {
            Err(fault @ Error::Fault { .. }) => {
                self.fault.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(fault);
                Ok(())
            }
            other => other,
        }
    }

    fn sync(&self) -> Result<(), Error> {
        self.fault.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(Ok(()), Err)
    }
}
