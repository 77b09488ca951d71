//! The order of events in a measurement.

use std::time::{Duration, Instant, SystemTime};

use soa_core::raw::{Input, Output, Staged};
use soa_core::workload::Workload;
use soa_core::{Device, DeviceKind, Error};

use super::bandwidth_probe::BandwidthProbe;
use super::in_flight::Flights;
use super::pairing::{over_best, ratios};
use super::repeatable::{BetweenRounds, Solo};
use super::rounds::Rounds;
use super::steps::time_steps;
use super::stopping::Stopping;
use super::{Budget, Entrant, last_cache, nanoseconds};
use crate::results::{
    Cache, Cell, Comparison, Estimate, InCache, InFlight, Machine, Outcome, Setting, Step, Times,
    Transfers,
};

/// What the caches held makes no difference to a launch that takes this long.
const LONG: Duration = Duration::from_millis(5);

/// Launches once, and downloads what that makes.
pub(crate) fn result_of<'a>(staged: &mut Staged<'a>) -> Result<Output<'a>, Error> {
    staged.launch()?;
    staged.download()
}

/// `right` is the first result that passed. One with the same bits needs no check of its own.
pub(crate) fn check_unless_known<'a>(
    output: Output<'a>,
    right: &mut Option<Output<'a>>,
) -> Result<(), Error> {
    if right.as_ref().is_none_or(|right| output.check_same_bits(right).is_err()) {
        output.check()?;
        right.get_or_insert(output);
    }
    Ok(())
}

/// One kernel on one input and one device.
pub(crate) struct Trial<'a> {
    pub workload: &'a Workload,
    pub input: &'a Input<'a>,
    pub device: &'a Device,
    pub probe: &'a mut BandwidthProbe,
    pub cache: Cache,
    pub times_transfers: bool,
    pub budget: Budget,
    /// For results that are stored, and may be compared with another run's.
    pub solo: Option<&'a mut Solo>,
    pub pipeline: PipelineWork,
}

/// What is measured of a pipeline, beyond the time of a run. The default is nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct PipelineWork {
    pub times_steps: bool,
    /// For events in flight.
    pub queues: usize,
}

/// A layout whose result was right.
struct Contender<'a> {
    /// Its place among the cells.
    cell: usize,
    staged: Staged<'a>,
}

impl<'a> Trial<'a> {
    /// Checks the kernel in each layout, and times it in those where it is right. The setting
    /// lacks where the input is from.
    ///
    /// A layout that costs the device is the only one that fails for it. The others are not measured.
    pub(crate) fn compare(mut self, entrants: &[Entrant]) -> Comparison {
        let cells = entrants.iter().map(|entrant| Cell {
            layout: entrant.name.clone(),
            outcome: self.probe.loss.clone().map_or_else(Outcome::lost, Outcome::NotMeasured),
            shapes: String::new(),
        });
        let mut comparison = Comparison { setting: self.setting(), cells: cells.collect() };
        self.fill(&mut comparison, entrants);
        comparison
    }

    /// Gives each cell its outcome, for as long as the device lasts.
    fn fill(&mut self, Comparison { setting, cells }: &mut Comparison, entrants: &[Entrant]) {
        let (device, mut contenders, mut right) = (self.device, Vec::new(), None);
        for (cell, entrant) in entrants.iter().enumerate().take_while(|_| !device.is_lost()) {
            match self.stage_and_check(entrant, &mut right) {
                Ok(staged) => contenders.push(Contender { cell, staged }),
                Err(error) => cells[cell].outcome = error.into(),
            }
        }
        // Only events in flight need it again, and it is as large as the input.
        let (input, queues) = (self.input, self.pipeline.queues);
        let right = right.filter(|_| queues > 0);
        let flights = right.as_ref().map(|right| Flights { input, device, queues, right });
        if device.is_lost() {
            return;
        }
        if device.info().kind == DeviceKind::StandIn {
            for Contender { cell, staged } in contenders.iter().take_while(|_| !device.is_lost()) {
                let verdict = flights.as_ref().map_or(Ok(()), |flights| flights.check(staged));
                cells[*cell].outcome = verdict.err().unwrap_or(Outcome::Checked);
            }
            return;
        }

        let is_on_cpu = matches!(device.info().kind, DeviceKind::Cpu | DeviceKind::Software);
        let mut reference = (is_on_cpu && self.solo.is_some()).then(BetweenRounds::default);
        let mut rounds = self.sample(&mut contenders, cells, reference.as_mut());
        let mut solo = Vec::new();
        if let Some(sampler) = self.solo.as_mut().filter(|_| device.info().kind == DeviceKind::Cpu)
        {
            let mut staged = Vec::from_iter(contenders.iter_mut().map(|one| &mut one.staged));
            match sampler.sample(&mut staged, self.budget) {
                Ok(all) => solo = all,
                Err((index, error)) => {
                    cells[contenders.remove(index).cell].outcome = error.into();
                    rounds.remove(index);
                }
            }
        }
        let (clock, samples) = rounds.by_one_clock();
        let primes = samples.iter().flatten().any(|&ns| ns < nanoseconds(LONG));
        let mut details = self.details(&mut contenders, cells, flights.as_ref(), primes);
        drop(right);
        let timed = Vec::from_iter(contenders.into_iter().map(|contender| contender.cell));
        if device.is_lost() {
            return;
        }
        let aos = timed.iter().position(|&cell| cells[cell].layout == "aos");
        let all = timed.iter().zip(&samples).zip(over_best(&samples)).enumerate();
        for (index, ((&cell, own), over_best)) in all.take_while(|_| !device.is_lost()) {
            let Some((steps, in_flight)) = details[index].take() else { continue };
            let ns = Estimate::of(own);
            cells[cell].outcome = match self.transfers(&entrants[cell]) {
                Err(error) => error.into(),
                Ok(transfers) => Outcome::Timed(Box::new(Times {
                    ns,
                    samples: own.len(),
                    quickest: own.iter().copied().reduce(f64::min).map(|least| least / ns.median),
                    vs_aos: aos.map(|aos| Estimate::of(&ratios(&samples[aos], own))),
                    over_best: Some(over_best),
                    reference_ns: reference.as_ref().and_then(|reference| reference.least_ns),
                    simd_share: rounds.simd_share(index),
                    solo: solo.get(index).copied(),
                    transfers,
                    steps,
                    in_flight,
                })),
            };
        }
        setting.clock = clock;
    }

    /// The steps and the events in flight of each contender, as far as they are wanted. One that
    /// fails has nothing, and its cell says why.
    fn details(
        &mut self,
        contenders: &mut [Contender<'a>],
        cells: &mut [Cell],
        flights: Option<&Flights<'a, '_>>,
        primes: bool,
    ) -> Vec<Option<(Vec<Step>, Option<InFlight>)>> {
        let (device, each) = (self.device, self.budget.usual);
        let mut details = vec![Some((Vec::new(), None)); contenders.len()];
        if self.pipeline.times_steps {
            let mut staged = Vec::from_iter(contenders.iter_mut().map(|one| &mut one.staged));
            let all = time_steps(&mut staged, device, each, |one| self.get_ready(one, primes));
            for (index, steps) in all.into_iter().enumerate() {
                let steps = steps.map_err(|e| cells[contenders[index].cell].outcome = e.into());
                details[index] = steps.ok().map(|steps| (steps, None));
            }
        }
        if let Some(flights) = flights {
            let left =
                Vec::from_iter(contenders.iter().zip(&mut details).filter(|x| x.1.is_some()));
            let all = flights.time(&Vec::from_iter(left.iter().map(|(one, _)| &one.staged)), each);
            for ((contender, details), in_flight) in left.into_iter().zip(all) {
                let in_flight = in_flight.map_err(|bad| cells[contender.cell].outcome = bad).ok();
                *details =
                    details.take().zip(in_flight).map(|((steps, _), new)| (steps, Some(new)));
            }
        }
        details
    }

    fn setting(&self) -> Setting {
        let info = self.device.info();
        let (footprint, cache_bytes) = (self.input.footprint(), last_cache(info));
        Setting {
            kernel: self.workload.name().into(),
            rows: self.input.rows(),
            bytes: self.input.bytes_touched(),
            table_bytes: Some(footprint[0]),
            in_cache: cache_bytes.map(|bytes| InCache::of(footprint, bytes)),
            math: self.device.math().to_string(),
            cache: self.cache,
            device: info.id.clone(),
            backend: info.backend.to_string(),
            device_name: info.name.clone(),
            device_kind: info.kind.into(),
            device_detail: info.detail.clone(),
            device_gb_per_s: self.probe.gb_per_s,
            device_gflop_per_s: self.probe.gflop_per_s,
            device_cache_bytes: cache_bytes,
            machine: Machine::this(),
            measured_at: humantime::format_rfc3339_micros(SystemTime::now()).to_string(),
            ..Setting::default()
        }
    }

    /// The launch that is checked also compiles the kernel and faults its pages in.
    fn stage_and_check(
        &self,
        entrant: &Entrant,
        right: &mut Option<Output<'a>>,
    ) -> Result<Staged<'a>, Error> {
        let mut staged = self.input.stage_each(self.device, &entrant.layouts(self.workload)?)?;
        check_unless_known(result_of(&mut staged)?, right)?;
        Ok(staged)
    }

    /// Samples in rounds of one launch for each layout, so that a drift in speed hits all alike.
    /// A contender that fails leaves, and its cell says why.
    fn sample(
        &mut self,
        contenders: &mut Vec<Contender<'_>>,
        cells: &mut [Cell],
        mut reference: Option<&mut BetweenRounds>,
    ) -> Rounds {
        let (mut rounds, mut stopping) =
            (Rounds::new(contenders.len()), Stopping::new(self.budget));
        // The shortest launch of the first round. That round may compile, so neither it nor its time counts.
        let (mut start, mut warm_up) = (Instant::now(), None);
        while !contenders.is_empty()
            && !self.device.is_lost()
            && !stopping.is_due(
                start.elapsed().div_f64(contenders.len() as f64),
                rounds.len(),
                || rounds.by_one_clock().1,
            )
        {
            if let Some(reference) = &mut reference {
                reference.time();
            }
            // Each round starts one further on, so that no layout always comes first.
            let turns = (0..contenders.len()).map(|turn| (turn + rounds.len()) % contenders.len());
            let (turns, primes) = (Vec::from_iter(turns), warm_up.is_some_and(|time| time < LONG));
            let round = turns.into_iter().map(|index| {
                let staged = &mut contenders[index].staged;
                let time = self.get_ready(staged, primes).and_then(|()| staged.time());
                time.map(|time| (index, time)).map_err(|error| (index, error))
            });
            match round.collect::<Result<Vec<_>, _>>() {
                Ok(round) if warm_up.is_none() => {
                    warm_up = round.iter().map(|(_, time)| time.duration).min();
                    start = Instant::now();
                }
                Ok(round) => rounds.push(round),
                Err((index, error)) => {
                    cells[contenders.remove(index).cell].outcome = error.into();
                    rounds.remove(index);
                }
            }
        }
        rounds
    }

    /// With `primes`, an untimed launch first brings back what the other layouts have pushed out.
    fn get_ready(&mut self, staged: &mut Staged<'_>, primes: bool) -> Result<(), Error> {
        // A kernel may have less to do on its own output: a track that is at its target stays there.
        staged.restore()?;
        match self.cache {
            Cache::Cold => self.probe.flush_caches(self.device),
            Cache::Warm if primes => staged.launch().and_then(|()| staged.restore()),
            Cache::Warm => Ok(()),
        }
    }

    /// They need other memory than a launch, so they may be beyond a device that the kernel is not.
    fn transfers(&self, entrant: &Entrant) -> Result<Transfers, Error> {
        if !self.times_transfers {
            return Ok(Transfers::default());
        }
        let rounds = if self.budget.usual < Duration::from_millis(100) { 1 } else { 3 };
        let all = match self.input.time_transfers(
            self.device,
            &entrant.layouts(self.workload)?,
            rounds,
        ) {
            Err(Error::OutOfMemory { .. } | Error::Unsupported { .. }) => {
                return Ok(Transfers::default());
            }
            all => all?,
        };
        let [upload_ns, download_ns, convert_ns] = all.map(|mut times| {
            times.sort();
            Some(times[rounds / 2].as_nanos() as f64).filter(|&ns| ns > 0.0)
        });
        Ok(Transfers { upload_ns, download_ns, convert_ns })
    }
}
