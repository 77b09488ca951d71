//! The host's processor as a device. A launch is over by the time it returns.

mod collect;
mod execute;
mod stage;

use std::sync::{Arc, Mutex, PoisonError};

pub use collect::Appended;
pub(super) use collect::write_logs;
pub(super) use execute::execute;

use super::backend::{Driver, Memory};
use super::{Argument, Backend, DeviceInfo, DeviceKind, Math, RawDeviceTable};
use crate::kernel::domain::Log;
use crate::kernel::{Kernel, Role};
use crate::scalar::isa::Isa;
use crate::table::{RawTable, Span};
use crate::{Error, Fault};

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

fn span(table: &RawDeviceTable) -> Span<'_> {
    table.stored().memory::<RawTable>().span().part(0, table.len())
}

/// # Safety
///
/// `appended` is what `kernel` made of `arguments`, whose lists nothing else is using.
unsafe fn fill_lists(
    kernel: &Kernel,
    arguments: &[Argument<'_, &RawDeviceTable>],
    appended: &Appended,
) -> Result<(), Error> {
    let mut left_out = None;
    for (index, argument) in arguments.iter().enumerate() {
        let Some(list) = argument.table().filter(|_| kernel.parameters[index].role == Role::Append)
        else {
            continue;
        };
        // SAFETY: the caller's promise; a counter is one `u32`.
        let count = unsafe { &mut *span(list.counter()).address(0, 0).cast::<u32>() };
        let used = list.len().min(*count as usize);
        let (logs, room) = (appended.logs(index), span(list).part(used, list.len() - used));
        let added: usize = logs.iter().map(Log::len).sum();
        if added <= room.len {
            // SAFETY: the caller's promise, and the entries fit.
            unsafe { write_logs(logs, room) };
        } else {
            let first =
                logs.iter().flat_map(Log::in_order).nth(room.len).map(|(row, ..)| row as usize);
            left_out = left_out.into_iter().chain(first).min();
        }
        *count = (used + added).try_into().unwrap_or(u32::MAX);
    }
    left_out.map_or(Ok(()), |row| {
        Err(Error::Fault { kernel: kernel.name, row, fault: Fault::ListFull })
    })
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

    /// Fast arithmetic would need a second copy of every kernel's code, so the CPU is always exact.
    unsafe fn launch(
        &self,
        kernel: &'static Kernel,
        _: Math,
        rows: usize,
        arguments: &[Argument<'_, &RawDeviceTable>],
    ) -> Result<(), Error> {
        let spans: Vec<_> = arguments.iter().map(|argument| argument.map(span)).collect();
        // SAFETY: the caller's promise.
        let result = unsafe {
            execute(kernel, self.isa, rows, &spans)
                .and_then(|appended| fill_lists(kernel, arguments, &appended))
        };
        match result {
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
