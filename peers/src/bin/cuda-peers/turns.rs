//! Timing contenders in turns by a device's clock, and the line that says how they did.

use soa_core::{Clock, Device, DeviceKind, Error};

use crate::estimate::{Estimate, MIN_SAMPLES};

const ROUNDS: usize = 201;

/// What a ratio is held to.
#[derive(Clone, Copy)]
pub enum Goal {
    /// Our time over the peer's is at most this.
    Time(f64),
    /// Our speed over the peer's is at least this.
    Speed(f64),
}

/// Whether times on `device` mean anything.
pub fn is_real(device: &Device) -> bool {
    device.info().kind == DeviceKind::Gpu
}

/// The microseconds of each of `contenders` in each round. `start` queues one's work on `state`, and
/// `restore` undoes that. Each round starts with another, and each time follows an untimed run.
pub fn race<S>(
    device: &Device,
    state: &mut S,
    contenders: usize,
    restore: impl Fn(&mut S) -> Result<(), Error>,
    start: impl Fn(&Device, &mut S, usize) -> Result<(), Error>,
) -> Result<Vec<Vec<f64>>, Error> {
    let mut times = vec![Vec::new(); contenders];
    for round in 0..if is_real(device) { ROUNDS } else { MIN_SAMPLES } {
        for contender in (0..contenders).map(|turn| (round + turn) % contenders) {
            restore(state)?;
            start(device, state, contender)?;
            restore(state)?;
            let elapsed = device.time(|device| start(device, state, contender))?;
            let is_sound = elapsed.clock == Clock::Device;
            times[contender].push(is_sound.then_some(elapsed.duration.as_secs_f64() * 1e6));
        }
    }
    let sound = |&round: &usize| times.iter().all(|own| own[round].is_some());
    let sound = Vec::from_iter((0..times[0].len()).filter(sound));
    if sound.len() < MIN_SAMPLES {
        return Err(Error::other("the GPU's clock gives no readings; unset CUDA_LAUNCH_BLOCKING"));
    }
    Ok(times.iter().map(|own| sound.iter().filter_map(|&round| own[round]).collect()).collect())
}

/// Prints a line of the table, from the names and times of ours and of the peer.
pub fn print_line(device: &Device, rows: usize, pair: [(&str, &[f64]); 2], target: Goal) {
    let [(name, ours), (peer, theirs)] = pair;
    if !is_real(device) {
        return println!("| {name} | {rows} | {peer} | | | checked, not timed | |");
    }
    let ratios =
        |a: &[f64], b: &[f64]| Estimate::of(&Vec::from_iter(a.iter().zip(b).map(|(a, b)| a / b)));
    let (ratio, unit, bound, limit) = match target {
        Goal::Time(limit) => (ratios(ours, theirs), "time", "at most", limit),
        Goal::Speed(limit) => (ratios(theirs, ours), "speed", "at least", limit),
    };
    let verdict = match ratio.ci95.map(|end| match target {
        Goal::Time(_) => end <= limit,
        Goal::Speed(_) => end >= limit,
    }) {
        [true, true] => "met",
        [false, false] => "**missed**",
        _ => "inconclusive",
    };
    let ([low, high], [ours, theirs]) = (ratio.ci95, [ours, theirs].map(Estimate::of));
    println!(
        "| {name} | {rows} | {peer} | {:.1} µs | {:.1} µs | {:.3} of its {unit} ({low:.3} to {high:.3}) \
         | {bound} {limit}: {verdict} |",
        ours.median, theirs.median, ratio.median
    );
}
