//! The order of events in a measurement.

use std::time::{Duration, Instant};

use soa_core::workload::{Input, Staged, Workload};
use soa_core::{AnyLayout, Device, DeviceKind, Error};

use super::statistics::MIN_SAMPLES;
use super::{Cell, Comparison, Outcome, Timing};

/// Sampling goes on at least this long for each layout, so that one quiet moment does not decide.
const LEAST_TIME: Duration = Duration::from_millis(100);
/// After this long for each layout, sampling ends as soon as there is an interval at all.
const MOST_TIME: Duration = Duration::from_millis(300);
/// Medians that are known to this share need no more samples.
const TIGHT: f64 = 0.01;

/// A layout whose result was right, and its times so far.
struct Contender<'a> {
    /// Its place among the cells.
    cell: usize,
    staged: Staged<'a>,
    samples_ns: Vec<f64>,
}

/// Checks the kernel in each layout, and times it in those where it is right.
pub(crate) fn compare(
    workload: &Workload,
    input: &Input<'_>,
    device: &Device,
    layouts: &[AnyLayout],
) -> Comparison {
    let (mut cells, mut contenders) = (Vec::new(), Vec::new());
    for (cell, layout) in layouts.iter().enumerate() {
        let outcome = match stage_and_check(input, device, layout) {
            Ok(staged) => {
                contenders.push(Contender { cell, staged, samples_ns: Vec::new() });
                Outcome::Checked
            }
            Err(error) => error.into(),
        };
        cells.push(Cell { layout: layout.clone(), outcome });
    }
    if device.info().kind != DeviceKind::StandIn {
        time(contenders, device, &mut cells);
    }
    Comparison {
        kernel: workload.name().to_owned(),
        device: device.info().clone(),
        math: device.math(),
        rows: input.rows(),
        bytes: input.bytes_touched(),
        cells,
    }
}

/// The launch that is checked also compiles the kernel and faults its pages in.
fn stage_and_check<'a>(
    input: &'a Input<'_>,
    device: &Device,
    layout: &AnyLayout,
) -> Result<Staged<'a>, Error> {
    let mut staged = input.stage(device, layout)?;
    staged.launch()?;
    staged.download()?.check()?;
    Ok(staged)
}

/// Samples in rounds of one launch for each layout, so that a drift in speed hits all alike.
fn time(mut contenders: Vec<Contender<'_>>, device: &Device, cells: &mut [Cell]) {
    let start = Instant::now();
    let mut next_review = MIN_SAMPLES;
    for round in 1.. {
        contenders.retain_mut(|contender| {
            let sampled = contender.sample(device);
            sampled.map_err(|error| cells[contender.cell].outcome = error.into()).is_ok()
        });
        if contenders.is_empty() {
            return;
        }
        if round == next_review {
            if is_enough(&contenders, start.elapsed()) {
                break;
            }
            // A review sorts all samples. After every round, that would outlast short launches.
            next_review += 1 + round / 16;
        }
    }
    for contender in contenders {
        cells[contender.cell].outcome = Outcome::Timed(Timing::of(&contender.samples_ns));
    }
}

fn is_enough(contenders: &[Contender<'_>], elapsed: Duration) -> bool {
    let each = elapsed.div_f64(contenders.len() as f64);
    let is_tight = |contender: &Contender| Timing::of(&contender.samples_ns).uncertainty() <= TIGHT;
    each >= MOST_TIME || (each >= LEAST_TIME && contenders.iter().all(is_tight))
}

impl Contender<'_> {
    fn sample(&mut self, device: &Device) -> Result<(), Error> {
        // A kernel may have less to do on its own output: a track that is at its target stays there.
        self.staged.restore()?;
        let start = Instant::now();
        self.staged.launch()?;
        device.sync()?;
        // A coarse clock can read 0, and rates divide by the time.
        self.samples_ns.push(start.elapsed().as_nanos().max(1) as f64);
        Ok(())
    }
}
