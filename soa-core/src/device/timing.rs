//! Timing launches with the device's own clock.

use std::time::Duration;

use crate::Error;
use crate::backend::{AosRows, TimingEvent};

/// What the launches that are being timed have left.
#[derive(Default)]
pub(super) struct Timings {
    /// For each launch, its event if the device gave one.
    events: Vec<Option<TimingEvent>>,
    aos_rows: AosRows,
}

/// What [`Device::time`](crate::Device::time) measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Elapsed {
    /// How long the launches took.
    pub duration: Duration,
    /// What measured it.
    pub clock: Clock,
    /// The same by the host's clock, whichever that was.
    pub on_host: Duration,
    /// How the CPU chose to compute the rows of [`Aos`](crate::Aos) tables.
    pub aos_rows: AosRows,
}

/// What measured a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Clock {
    /// CUDA's events or wgpu's timestamps, around each launch.
    Device,
    /// The host's clock. On a GPU it also counts handing over the work and waiting for it.
    Host,
}

impl Timings {
    pub(super) fn add(&mut self, event: Option<TimingEvent>, aos_rows: AosRows) {
        self.events.push(event);
        self.aos_rows += aos_rows;
    }

    /// Reads the events, once all launches are over.
    pub(super) fn elapsed(self, on_host: Duration) -> Result<Elapsed, Error> {
        let readings = self.events.into_iter().map(|event| event.map_or(Ok(None), |read| read()));
        let (duration, clock) = total(&readings.collect::<Result<Vec<_>, _>>()?, on_host);
        Ok(Elapsed { duration, clock, on_host, aos_rows: self.aos_rows })
    }
}

/// The sum of the device's `readings` if they make sense, and else the host's time.
fn total(readings: &[Option<Duration>], on_host: Duration) -> (Duration, Clock) {
    // Two clocks never run at quite one rate.
    let most = on_host + on_host / 20;
    let sum = readings.iter().try_fold(Duration::ZERO, |sum, reading| sum.checked_add((*reading)?));
    match sum.filter(|sum| !sum.is_zero() && *sum <= most) {
        Some(duration) => (duration, Clock::Device),
        None => (on_host, Clock::Host),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::{Clock, total};

    #[test]
    fn the_hosts_clock_stands_in_for_readings_that_make_no_sense() {
        let of = |timings: &[Option<u64>]| {
            let timings: Vec<_> =
                timings.iter().map(|timing| timing.map(Duration::from_micros)).collect();
            let (duration, clock) = total(&timings, Duration::from_micros(100));
            (duration.as_micros(), clock)
        };
        assert_eq!(of(&[Some(30), Some(40)]), (70, Clock::Device));
        for timings in [&[][..], &[Some(0)], &[Some(30), None], &[Some(60), Some(60)]] {
            assert_eq!(of(timings), (100, Clock::Host), "{timings:?}");
        }
    }
}
