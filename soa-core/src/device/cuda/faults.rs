//! Faults of launches that nobody has waited for yet.
//!
//! All launches share one word on the device, and a row that faults lowers it with `atomicMin`. So
//! a launch costs no copy, and a wait costs one only if some launch could fault.

use std::sync::Arc;

use cust::error::CudaResult;
use cust::memory::{CopyDestination, DeviceBuffer};

use super::context::{Gpu, Owned};
use crate::kernel::print::cuda::{FAULT_LAUNCH_SHIFT, FAULT_ROW_SHIFT};
use crate::{Error, Fault};

const NO_FAULT: u64 = u64::MAX;

/// Bounds the list of a program that never waits. The driver's own queue is far shorter.
const MAX_LAUNCHES: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Faults {
    /// Made for the first launch that can fault.
    word: Option<Owned<DeviceBuffer<u64>>>,
    /// The kernel of each launch that may have written to the word.
    launches: Vec<&'static str>,
    unreported: Option<Error>,
}

impl Faults {
    /// The address of the word, and the number for the next launch, which is of `kernel`.
    pub(super) fn enrol(&mut self, gpu: &Arc<Gpu>, kernel: &'static str) -> CudaResult<(u64, u64)> {
        if self.launches.len() == MAX_LAUNCHES {
            self.collect(gpu)?;
        }
        let word = match &mut self.word {
            Some(word) => word,
            none => none.insert(gpu.create(|| DeviceBuffer::from_slice(&[NO_FAULT]))?),
        };
        self.launches.push(kernel);
        Ok((word.as_device_ptr().as_raw(), self.launches.len() as u64 - 1))
    }

    /// The earliest fault since the last call.
    pub(super) fn take(&mut self, gpu: &Gpu) -> CudaResult<Option<Error>> {
        self.collect(gpu)?;
        Ok(self.unreported.take())
    }

    /// Waits for the enrolled launches, and clears the word.
    fn collect(&mut self, gpu: &Gpu) -> CudaResult<()> {
        let Some(word) = self.word.as_mut().filter(|_| !self.launches.is_empty()) else {
            return Ok(());
        };
        let mut found = [NO_FAULT];
        gpu.enter(|_| word.copy_to(&mut found))?;
        if found != [NO_FAULT] {
            gpu.enter(|_| word.copy_from(&[NO_FAULT]))?;
            self.unreported.get_or_insert_with(|| decode(found[0], &self.launches, gpu));
        }
        self.launches.clear();
        Ok(())
    }
}

fn decode(word: u64, launches: &[&'static str], gpu: &Gpu) -> Error {
    let kernel = launches.get((word >> FAULT_LAUNCH_SHIFT) as usize);
    let row = (word >> FAULT_ROW_SHIFT) as u32 as usize;
    let fault = Fault::ALL.get((word % (1 << FAULT_ROW_SHIFT)) as usize);
    match kernel.zip(fault) {
        Some((&kernel, &fault)) => Error::Fault { kernel, row, fault },
        None => Error::Device {
            device: gpu.info.to_string(),
            reason: "its memory was overwritten, perhaps by other CUDA code in this program; run \
                     that under `compute-sanitizer`"
                .into(),
        },
    }
}
