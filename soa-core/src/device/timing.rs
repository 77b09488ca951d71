//! Timing launches with the device's own clock.

use std::cell::RefCell;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::Error;
use crate::backend::{AosRows, QueueId, TimingEvent, step};

/// What the launches that are being timed have left.
#[derive(Default)]
pub(super) struct Timings {
    /// For each launch, its event if the device gave one.
    events: Vec<Option<TimingEvent>>,
    /// If they are wanted, the same launches by the host's clock.
    steps: Option<Vec<StepTime>>,
    aos_rows: AosRows,
}

thread_local! {
    /// The innermost is last.
    static OPEN: RefCell<Vec<(QueueId, Arc<Mutex<Timings>>)>> = const { RefCell::new(Vec::new()) };
}

/// While it lives, this thread's work on a queue is timed. An algorithm or a pipeline is given no device.
pub(super) struct Open(());

impl Open {
    pub(super) fn new(queue: QueueId, timings: &Arc<Mutex<Timings>>) -> Self {
        let _ = OPEN.try_with(|open| open.borrow_mut().push((queue, Arc::clone(timings))));
        Self(())
    }

    #[inline]
    pub(super) fn find(queue: impl Fn() -> QueueId) -> Option<Arc<Mutex<Timings>>> {
        let found = OPEN.try_with(|open| {
            open.borrow()
                .iter()
                .rfind(|(known, _)| *known == queue())
                .map(|(_, one)| Arc::clone(one))
        });
        found.ok().flatten()
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        let _ = OPEN.try_with(|open| open.borrow_mut().pop());
    }
}

/// One launch or algorithm, as [`Device::time_steps`](crate::Device::time_steps) measured it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepTime {
    /// The name that [`Device::step`](crate::Device::step) gave it.
    pub step: Option<&'static str>,
    /// The name of the kernel or the algorithm.
    pub kernel: &'static str,
    /// How long it took.
    pub elapsed: Elapsed,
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
    /// CUDA's or HIP's events or wgpu's timestamps, around each launch.
    Device,
    /// The host's clock. On a GPU it also counts handing over the work and waiting for it.
    Host,
}

impl Timings {
    pub(super) fn of_steps() -> Self {
        Self { steps: Some(Vec::new()), ..Self::default() }
    }

    /// Whether the host is to time each launch.
    pub(super) fn is_of_steps(&self) -> bool {
        self.steps.is_some()
    }

    pub(super) fn add(
        &mut self,
        kernel: &'static str,
        event: Option<TimingEvent>,
        aos_rows: AosRows,
        on_host: Option<Duration>,
    ) {
        self.events.push(event);
        self.aos_rows += aos_rows;
        if let Some((steps, on_host)) = self.steps.as_mut().zip(on_host) {
            let elapsed = Elapsed { duration: on_host, clock: Clock::Host, on_host, aos_rows };
            steps.push(StepTime { step: step::current(), kernel, elapsed });
        }
    }

    /// Reads the events, once all launches are over.
    pub(super) fn elapsed(self, on_host: Duration) -> Result<(Elapsed, Vec<StepTime>), Error> {
        let readings = self.events.into_iter().map(|event| event.map_or(Ok(None), |read| read()));
        let readings = readings.collect::<Result<Vec<_>, _>>()?;
        let (duration, clock) = total(&readings, on_host);
        let mut whole = Elapsed { duration, clock, on_host, aos_rows: self.aos_rows };
        let Some(mut steps) = self.steps else { return Ok((whole, Vec::new())) };
        for (StepTime { elapsed, .. }, &reading) in steps.iter_mut().zip(&readings) {
            (elapsed.duration, elapsed.clock) = total(&[reading], elapsed.on_host);
        }
        whole.duration = steps.iter().map(|step| step.elapsed.duration).sum();
        if steps.iter().any(|step| step.elapsed.clock == Clock::Host) {
            whole.clock = Clock::Host;
        }
        Ok((whole, steps))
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
