//! `triad` beside the driver's copy of as many bytes.

use soa_core::Error;
use soa_core::prelude::*;
use soa_core::raw::cuda::copy_on_cuda;
use soa_kernels::{Scale, Triple, triad};

use crate::turns::{Goal, is_real, print_line, race};

pub fn measure(device: &Device) -> Result<(), Error> {
    let rows = if is_real(device) { 100_000_000 } else { 1000 };
    let rows = rows.min(device.memory_budget() as usize / 4 / size_of::<Triple>());
    let triple = |row| Triple { a: 0.0, b: (row % 1021) as f32, c: 1.0 / (1 + row % 89) as f32 };
    let mut expected: Table<Triple> = (0..rows).map(triple).collect();
    let mut tables = [device.upload(&expected)?, device.upload(&expected)?];

    let start = |device: &Device, [ours, copied]: &mut [DeviceTable<Triple>; 2], contender| {
        if contender == 0 {
            return triad::launch(device, ours, Scale::DEFAULT);
        }
        // A copy reads and writes each byte, and `triad` does one or the other.
        let (from, half) = (copied.cuda_segments_mut()?[0].address, rows * size_of::<Triple>() / 2);
        // SAFETY: these are the two halves of a table's bytes, and any bits are floats.
        unsafe { copy_on_cuda(device, from + half.next_multiple_of(16) as u64, from, half) }
    };
    // `triad` does not read what it writes.
    let times = race(device, &mut tables, 2, |_| Ok(()), start)?;

    triad::run(&mut expected, Scale::DEFAULT)?;
    if tables[0].download()? != expected {
        return Err(Error::other("`triad` does not give the CPU's result"));
    }
    let pair = [("`triad` on `Soa`", &times[0][..]), ("`cuMemcpyDtoD`", &times[1])];
    print_line(device, rows, pair, Goal::Speed(0.9));
    Ok(())
}
