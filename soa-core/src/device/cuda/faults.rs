//! Faults of launches that nobody has waited for yet.
//!
//! All launches share one word on the device, and a row that faults lowers it with `atomicMin`. So
//! a launch costs no copy, and a wait costs one only if some launch could fault.

use std::sync::Arc;

use cust::error::CudaResult;
use cust::memory::CopyDestination;

use super::context::{Buffer, Gpu};
use crate::kernel::print::cuda::{FAULT_LAUNCH_SHIFT, FAULT_ROW_SHIFT};
use crate::{Error, Fault};

/// Each byte of the word, until a row faults.
const NO_FAULT: u8 = u8::MAX;

/// Bounds the list of a program that never waits. The driver's own queue is far shorter.
const MAX_LAUNCHES: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Faults {
    /// Made for the first launch that can fault.
    word: Option<Buffer>,
    /// The kernel of each launch that may have written to the word.
    launches: Vec<&'static str>,
    unreported: Option<Error>,
}

/// What a launch needs to report a fault.
#[derive(Clone, Copy, Default)]
pub(super) struct Enrolled {
    /// The address of the word.
    pub word: u64,
    /// The launch's number.
    pub launch: u64,
}

impl Faults {
    /// Counts the next launch, which is of `kernel`.
    pub(super) fn enrol(&mut self, gpu: &Arc<Gpu>, kernel: &'static str) -> CudaResult<Enrolled> {
        if self.launches.len() == MAX_LAUNCHES {
            self.collect(gpu)?;
        }
        let word = match &mut self.word {
            Some(word) => word,
            none => none.insert(gpu.filled(size_of::<u64>(), NO_FAULT)?),
        };
        self.launches.push(kernel);
        Ok(Enrolled { word: word.as_device_ptr().as_raw(), launch: self.launches.len() as u64 - 1 })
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
        let mut found = [NO_FAULT; 8];
        // This copy goes to the default stream, which waits for ours.
        gpu.enter(|_| word.copy_to(&mut found))?;
        if found != [NO_FAULT; 8] {
            // SAFETY: the word waits for the stream before it is freed.
            gpu.enter(|stream| unsafe { word.set_8_async(NO_FAULT, stream) })?;
            self.unreported
                .get_or_insert_with(|| decode(u64::from_le_bytes(found), &self.launches, gpu));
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
