//! Measures a device's peak rate of f32 operations, with a kernel that hardly touches memory.

use std::time::Duration;

use soa_core::Error;
use soa_core::prelude::*;

/// Independent chains hide an operation's latency. These and two constants fit 16 registers.
const CHAINS: usize = 12;

/// The steps of a round are written out, so that counting the rounds costs next to nothing.
const STEPS: usize = 4;
const ROUNDS: usize = 128;

/// A product and a sum count as two, also where fast arithmetic fuses them.
const OPERATIONS: usize = 2 * CHAINS * STEPS * ROUNDS;

/// Starting a launch is a small part of this time.
const LONG_ENOUGH: Duration = Duration::from_millis(4);

/// This is 30 times the threads that 132 multiprocessors hold.
const MOST_ROWS: usize = 1 << 23;

#[derive(Clone, Copy, Default, Record)]
struct Seed {
    value: f32,
}

/// The factors are parameters, so that no compiler can fold the steps.
#[kernel]
fn multiply_and_add(seed: &mut Seed, scale: f32, shift: f32) {
    let mut chains = [0.0_f32; CHAINS];
    for i in 0..CHAINS {
        chains[i] = seed.value + i as f32;
    }
    for _ in 0..ROUNDS {
        for _ in 0..STEPS {
            for i in 0..CHAINS {
                chains[i] = chains[i] * scale + shift;
            }
        }
    }
    seed.value = chains[0];
    for i in 1..CHAINS {
        seed.value += chains[i];
    }
}

/// GFLOP/s in the device's own arithmetic. The table grows until a launch is long enough to time.
pub(super) fn peak_rate(device: &Device) -> Result<f64, Error> {
    let most_rows = MOST_ROWS.min((device.memory_budget() / 4) as usize / size_of::<Seed>());
    let (mut rows, mut best) = (1, 0f64);
    loop {
        let shortest = shortest_launch(device, rows)?.max(Duration::from_nanos(1));
        best = best.max(rows as f64 * OPERATIONS as f64 / shortest.as_nanos() as f64);
        if shortest >= LONG_ENOUGH || rows >= most_rows {
            return Ok(best);
        }
        let growth = (1.25 * LONG_ENOUGH.div_duration_f64(shortest)).ceil() as usize;
        rows = rows.saturating_mul(growth).min(most_rows);
    }
}

/// The first launch of all also compiles the kernel, and so is never the shortest.
fn shortest_launch(device: &Device, rows: usize) -> Result<Duration, Error> {
    let mut table = Table::<Seed>::try_with_capacity(rows)?;
    table.resize(rows, Seed::default());
    let mut table = device.upload(&table)?;
    (0..4).try_fold(Duration::MAX, |shortest, _| {
        // Each chain tends to 2, so no value is subnormal or infinite, which would be slower.
        let time = device.time(|device| multiply_and_add::launch(device, &mut table, 0.5, 1.0))?;
        Ok(shortest.min(time.duration))
    })
}

#[cfg(test)]
mod tests {
    use soa_core::workload::Workload;

    use super::{CHAINS, OPERATIONS, Seed, multiply_and_add};

    #[test]
    fn the_kernel_does_the_operations_that_it_is_credited_with() {
        let generate = |rows, _: &mut _| (vec![Seed::default(); rows], 0.5, 1.0);
        let workload = Workload::new("probe", multiply_and_add::kernel(), generate, |_, _| Ok(()));
        let counted = workload.invocations()[0].operations().unwrap().fixed as usize;
        assert!((OPERATIONS..=OPERATIONS + 2 * CHAINS).contains(&counted), "{counted}");
    }
}
