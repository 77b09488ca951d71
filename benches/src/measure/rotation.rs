//! Layouts that take turns for a fixed time, for figures that decide no verdict.

use std::time::{Duration, Instant};

use soa_core::{Device, Error};

use crate::results::MIN_SAMPLES;

/// Bounds the memory for very short samples.
const MOST_ROUNDS: usize = 2000;

/// Calls `sample` for each of `layouts` in rounds, for the time `each` for a layout, or until the
/// device is lost. A layout that fails is replaced by its error.
pub(super) fn take_turns<T>(
    layouts: &mut [Result<T, Error>],
    device: &Device,
    each: Duration,
    mut sample: impl FnMut(&mut T) -> Result<(), Error>,
) {
    let (count, start) = (layouts.len(), Instant::now());
    let time = each.saturating_mul(count as u32);
    let rounds = (0..MOST_ROUNDS).take_while(|&done| done < MIN_SAMPLES || start.elapsed() < time);
    // Each round starts one further on, so that no layout always comes first.
    let turns = rounds.flat_map(|round| (0..count).map(move |turn| (round + turn) % count));
    for index in turns.take_while(|_| !device.is_lost()) {
        if let Ok(layout) = &mut layouts[index]
            && let Err(error) = sample(layout)
        {
            layouts[index] = Err(error);
        }
    }
}
