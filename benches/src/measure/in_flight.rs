//! A pipeline's events per second, with several in flight.

use std::iter;
use std::time::Duration;

use soa_core::raw::{self, Input, Output, Staged};
use soa_core::{Device, DeviceInfo, DeviceKind, Error};

use super::rotation::take_turns;
use super::{HostMemory, nanoseconds};
use crate::results::{Estimate, EventRate, InFlight, MIN_SAMPLES, Outcome};
use crate::show::{bytes, events_in_flight};

/// One each to upload, to compute and to download, and one for the host to prepare.
const USUAL_QUEUES: usize = 4;

/// The copies of an event's tables that a queue may hold on the host: its own on the CPU, or else
/// those that it transfers through, with their room to spare; and the results of two bursts.
const HOST_COPIES: u64 = 5;

/// The same on a GPU: the tables with their room to spare, and scratch memory.
const DEVICE_COPIES: u64 = 3;

/// How many events are in flight unless the user says so.
pub(crate) fn usual_queues(device: &DeviceInfo) -> usize {
    match device.kind {
        DeviceKind::StandIn => 0,
        // Each queue is a thread, so more would get round `--threads`.
        DeviceKind::Cpu | DeviceKind::Software => USUAL_QUEUES.min(rayon::current_num_threads()),
        _ => USUAL_QUEUES,
    }
}

/// Events of one input on one device.
pub(super) struct Flights<'a, 'b> {
    pub input: &'a Input<'a>,
    pub device: &'b Device,
    pub queues: usize,
    /// A result that has passed the workload's check.
    pub right: &'b Output<'a>,
}

/// One layout's queues, and what they have done.
struct Flight<'a> {
    queues: raw::InFlight<'a>,
    /// For each queue, in one burst.
    events: usize,
    rates: Vec<f64>,
    upload_bytes: u64,
    last: Vec<Output<'a>>,
}

impl<'a> Flights<'a, '_> {
    /// The rate of each of `layouts`, which is sampled for the time `each`. As many take turns as
    /// there is memory for. The error is what becomes of the layout's cell.
    pub(super) fn time(
        &self,
        layouts: &[&Staged<'a>],
        each: Duration,
    ) -> Vec<Result<InFlight, Outcome>> {
        let at_once = match self.layouts_at_once() {
            Ok(at_once) => at_once,
            Err(reason) => return vec![self.with_rate(Err(reason)); layouts.len()],
        };
        let groups = layouts.chunks(at_once).flat_map(|group| {
            let group = group.iter().take_while(|_| !self.device.is_lost());
            let mut all = Vec::from_iter(group.map(|staged| self.warm_up(staged, each)));
            take_turns(&mut all, self.device, each, |flight| self.sample(flight));
            all.into_iter().map(|flight| self.summary(flight))
        });
        groups.chain(iter::repeat(Err(Outcome::lost()))).take(layouts.len()).collect()
    }

    /// Checks a few events, for a device whose times mean nothing.
    pub(super) fn check(&self, staged: &Staged<'a>) -> Result<(), Outcome> {
        let burst = staged.in_flight(self.queues).and_then(|mut queues| queues.run(2));
        burst.and_then(|burst| self.check_all(&burst.outputs)).map_err(|error| self.outcome(error))
    }

    /// The error says that the host has no room for one. A GPU says that itself.
    fn layouts_at_once(&self) -> Result<usize, String> {
        let (event, queues) = (self.input.footprint()[0].max(1), self.queues as u64);
        let (needed, available) =
            (event * (1 + HOST_COPIES * queues), HostMemory::now().available());
        if let Some(available) = available.filter(|&available| available < needed) {
            let [needed, available] = [needed, available].map(|n| bytes(n as f64));
            return Err(format!(
                "they need about {needed} of memory, and {available} are available; lower \
                 --in-flight or --rows"
            ));
        }
        let free = self.device.memory_budget().saturating_sub(self.device.memory_in_use());
        let on_device = free / (event * DEVICE_COPIES * queues);
        let at_once = available.map_or(on_device, |available| on_device.min(available / needed));
        Ok(usize::try_from(at_once).unwrap_or(usize::MAX).max(1))
    }

    /// An untimed burst tells how many events fill a sample's share of the time `each`.
    fn warm_up(&self, staged: &Staged<'a>, each: Duration) -> Result<Flight<'a>, Error> {
        let mut queues = staged.in_flight(self.queues)?;
        let event_ns = nanoseconds(queues.run(2)?.elapsed) / 2.0;
        // Fewer events are in flight as a burst starts and ends, which must not be most of it.
        let least = if each < Duration::from_millis(100) { 2 } else { 4 };
        let events = least.max((nanoseconds(each) / MIN_SAMPLES as f64 / event_ns) as usize);
        Ok(Flight { queues, events, rates: Vec::new(), upload_bytes: 0, last: Vec::new() })
    }

    fn sample(&self, flight: &mut Flight<'a>) -> Result<(), Error> {
        flight.last.clear();
        let (burst, events) = (flight.queues.run(flight.events)?, flight.events * self.queues);
        flight.rates.push(1e9 * events as f64 / nanoseconds(burst.elapsed));
        flight.upload_bytes = burst.uploaded_bytes / events as u64;
        flight.last = burst.outputs;
        Ok(())
    }

    fn summary(&self, flight: Result<Flight<'a>, Error>) -> Result<InFlight, Outcome> {
        match flight.and_then(|flight| self.check_all(&flight.last).map(|()| flight)) {
            Ok(flight) if flight.rates.len() < MIN_SAMPLES => Err(Outcome::lost()),
            Ok(Flight { rates, upload_bytes, .. }) => {
                self.with_rate(Ok(EventRate { per_s: Estimate::of(&rates), upload_bytes }))
            }
            // Several events may be beyond a device that one is not.
            Err(error @ (Error::OutOfMemory { .. } | Error::Unsupported { .. })) => {
                self.with_rate(Err(format!("{error}; lower --in-flight or --rows")))
            }
            Err(error) => Err(self.outcome(error)),
        }
    }

    /// The rows of an unordered list may differ between runs, so other bits get the full check.
    fn check_all(&self, outputs: &[Output<'a>]) -> Result<(), Error> {
        outputs.iter().try_for_each(|one| one.check_same_bits(self.right).or_else(|_| one.check()))
    }

    fn with_rate(&self, rate: Result<EventRate, String>) -> Result<InFlight, Outcome> {
        Ok(InFlight { queues: self.queues, rate })
    }

    fn outcome(&self, error: Error) -> Outcome {
        let explained = |reason| format!("{reason} (with {})", events_in_flight(self.queues));
        match error.into() {
            Outcome::Wrong(reason) => Outcome::Wrong(explained(reason)),
            Outcome::Failed(reason) => Outcome::Failed(explained(reason)),
            other => other,
        }
    }
}
