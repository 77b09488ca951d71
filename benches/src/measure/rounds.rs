//! The samples of a comparison.

use std::time::Duration;

use soa_core::{AosRows, Clock, Elapsed};

use crate::results::{MIN_SAMPLES, Timer};

/// At least 1. A coarse clock can read 0, and rates divide by the time.
pub(crate) fn nanoseconds(time: Duration) -> f64 {
    time.as_nanos().max(1) as f64
}

pub(super) struct Rounds {
    /// For each layout, its time in each round.
    times: Vec<Vec<Elapsed>>,
}

impl Rounds {
    pub(super) fn new(layouts: usize) -> Self {
        Self { times: vec![Vec::new(); layouts] }
    }

    pub(super) fn len(&self) -> usize {
        self.times.first().map_or(0, Vec::len)
    }

    /// Adds a time for each layout, with its index.
    pub(super) fn push(&mut self, round: Vec<(usize, Elapsed)>) {
        round.into_iter().for_each(|(layout, time)| self.times[layout].push(time));
    }

    pub(super) fn remove(&mut self, layout: usize) {
        self.times.remove(layout);
    }

    /// Of the rows for which the CPU chose between SIMD lanes and one lane, the share that took SIMD.
    pub(super) fn simd_share(&self, layout: usize) -> Option<f64> {
        let mut rows = AosRows::default();
        self.times[layout].iter().for_each(|time| rows += time.aos_rows);
        (rows != AosRows::default()).then(|| rows.simd as f64 / (rows.simd + rows.one_lane) as f64)
    }

    /// The nanoseconds of each layout. The two clocks measure different things, so they are never
    /// mixed: a round in which the device's failed is left out, unless that happens often.
    pub(super) fn by_one_clock(&self) -> (Timer, Vec<Vec<f64>>) {
        let is_sound =
            |&round: &usize| self.times.iter().all(|times| times[round].clock == Clock::Device);
        let sound = Vec::from_iter((0..self.len()).filter(is_sound));
        let is_usable = sound.len() >= MIN_SAMPLES.max(self.len() / 2);
        let of_layout = |times: &Vec<Elapsed>| match is_usable {
            true => sound.iter().map(|&round| nanoseconds(times[round].duration)).collect(),
            false => times.iter().map(|time| nanoseconds(time.on_host)).collect(),
        };
        (
            if is_usable { Timer::Device } else { Timer::Host },
            self.times.iter().map(of_layout).collect(),
        )
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use soa_core::{Clock, Device};

    use super::{Rounds, Timer};

    /// Two layouts. `device_ns` gives the second one's reading in a round, and the host reads 1,000.
    fn rounds(count: usize, device_ns: impl Fn(usize) -> Option<u64>) -> Rounds {
        let blank = Device::open("cpu").unwrap().time(|_| Ok(())).unwrap();
        let elapsed = |reading: Option<u64>| {
            let mut elapsed = blank;
            elapsed.on_host = Duration::from_nanos(1000);
            elapsed.duration = reading.map_or(elapsed.on_host, Duration::from_nanos);
            elapsed.clock = if reading.is_some() { Clock::Device } else { Clock::Host };
            elapsed
        };
        let mut rounds = Rounds::new(2);
        (0..count)
            .for_each(|n| rounds.push(vec![(1, elapsed(device_ns(n))), (0, elapsed(Some(10)))]));
        rounds
    }

    #[test]
    fn a_rare_failure_of_the_clock_costs_its_round_and_a_frequent_one_the_clock() {
        let rare = rounds(20, |round| (round != 3).then_some(50)).by_one_clock();
        assert_eq!(rare, (Timer::Device, vec![vec![10.0; 19], vec![50.0; 19]]));
        let frequent = rounds(20, |round| (round % 3 == 0).then_some(50)).by_one_clock();
        assert_eq!(frequent, (Timer::Host, vec![vec![1000.0; 20]; 2]));
    }
}
