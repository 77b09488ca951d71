//! The order of events in a measurement.

use std::time::{Duration, Instant};

use soa_core::workload::{Input, Output, Staged, Workload};
use soa_core::{AnyLayout, Device, DeviceKind, Error};

use super::statistics::MIN_SAMPLES;
use super::{Cell, Comparison, Outcome, Timing};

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
///
/// After `time_per_layout`, sampling ends as soon as there is an interval at all. It goes on for at
/// least a third of that, so that one quiet moment does not decide.
pub(crate) fn compare(
    workload: &Workload,
    input: &Input<'_>,
    device: &Device,
    layouts: &[AnyLayout],
    time_per_layout: Duration,
) -> Comparison {
    let (mut cells, mut contenders, mut right) = (Vec::new(), Vec::new(), None);
    for (cell, layout) in layouts.iter().enumerate() {
        let outcome = match stage_and_check(input, device, layout, &mut right) {
            Ok(staged) => {
                contenders.push(Contender { cell, staged, samples_ns: Vec::new() });
                Outcome::Checked
            }
            Err(error) => error.into(),
        };
        cells.push(Cell { layout: layout.clone(), outcome, shapes: String::new() });
    }
    drop(right);
    if device.info().kind != DeviceKind::StandIn {
        time(contenders, device, time_per_layout, &mut cells);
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
///
/// `right` is the first result that passed. One with the same bits needs no check of its own.
fn stage_and_check<'a>(
    input: &'a Input<'_>,
    device: &Device,
    layout: &AnyLayout,
    right: &mut Option<Output<'a>>,
) -> Result<Staged<'a>, Error> {
    let mut staged = input.stage(device, layout)?;
    staged.launch()?;
    let output = staged.download()?;
    if right.as_ref().is_none_or(|right| output.check_same_bits(right).is_err()) {
        output.check()?;
        right.get_or_insert(output);
    }
    Ok(staged)
}

/// Samples in rounds of one launch for each layout, so that a drift in speed hits all alike.
fn time(mut contenders: Vec<Contender<'_>>, device: &Device, most: Duration, cells: &mut [Cell]) {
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
            if is_enough(&contenders, start.elapsed(), most) {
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

fn is_enough(contenders: &[Contender<'_>], elapsed: Duration, most: Duration) -> bool {
    let each = elapsed.div_f64(contenders.len() as f64);
    let is_tight = |contender: &Contender| Timing::of(&contender.samples_ns).uncertainty() <= TIGHT;
    each >= most || (each >= most / 3 && contenders.iter().all(is_tight))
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
