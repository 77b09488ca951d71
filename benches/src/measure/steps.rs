//! A pipeline's time by step.

use std::time::Duration;

use soa_core::raw::Staged;
use soa_core::{Clock, Device, Elapsed, Error, StepTime};

use super::rotation::take_turns;
use super::rounds::Rounds;
use crate::lists::grouped_by;
use crate::results::{Estimate, Step};

/// The steps of each of `layouts`, which is sampled for the time `each`. `get_ready` comes before
/// every run.
pub(super) fn time_steps<'a>(
    layouts: &mut [&mut Staged<'a>],
    device: &Device,
    each: Duration,
    mut get_ready: impl FnMut(&mut Staged<'a>) -> Result<(), Error>,
) -> Vec<Result<Vec<Step>, Error>> {
    let mut all = Vec::from_iter(layouts.iter_mut().map(|staged| Ok((staged, Vec::new()))));
    take_turns(&mut all, device, each, |(staged, samples)| {
        get_ready(staged)?;
        staged.time_steps().map(|calls| samples.extend(by_name(&calls)))
    });
    all.into_iter().map(|layout| layout.map(|(_, samples)| medians(samples))).collect()
}

/// Adds up the `calls` of one run. A sum is by the device's clock only if all its parts are.
fn by_name(calls: &[StepTime]) -> impl Iterator<Item = (&'static str, Elapsed)> {
    let steps = grouped_by(calls, |call| call.step.unwrap_or(call.kernel));
    steps.into_iter().map(|(name, calls)| {
        let mut sum = calls[0].elapsed;
        for StepTime { elapsed, .. } in &calls[1..] {
            sum.duration += elapsed.duration;
            sum.on_host += elapsed.on_host;
            if elapsed.clock != Clock::Device {
                sum.clock = elapsed.clock;
            }
        }
        (name, sum)
    })
}

fn medians(samples: Vec<(&'static str, Elapsed)>) -> Vec<Step> {
    let steps = grouped_by(samples, |(name, _)| *name).into_iter().map(|(name, samples)| {
        let mut rounds = Rounds::new(1);
        samples.into_iter().for_each(|(_, time)| rounds.push(vec![(0, time)]));
        let (clock, times) = rounds.by_one_clock();
        let Estimate { median, ci95 } = Estimate::of(&times[0]);
        Step { name: name.into(), median_ns: median, ci95_ns: ci95, samples: times[0].len(), clock }
    });
    steps.collect()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use soa_core::{Clock, Device, DeviceTable, StepTime};

    use super::{by_name, medians};
    use crate::results::Timer;

    #[test]
    fn calls_of_one_name_add_up_and_a_step_keeps_to_one_clock() {
        let device = Device::open("cpu").unwrap();
        let fill = |device: &Device| DeviceTable::<u32>::with_len(device, 1)?.fill(1);
        let blank = device.time_steps(fill).unwrap().1[0];
        let call = |step, kernel, device_ns: Option<u64>| {
            let mut call: StepTime = blank;
            (call.step, call.kernel) = (step, kernel);
            call.elapsed.on_host = Duration::from_nanos(1000);
            call.elapsed.duration = Duration::from_nanos(device_ns.unwrap_or(1000));
            call.elapsed.clock = if device_ns.is_some() { Clock::Device } else { Clock::Host };
            call
        };
        let run = [
            call(Some("seed"), "pair", Some(10)),
            call(None, "fit", Some(7)),
            call(Some("seed"), "triple", Some(20)),
            call(None, "fit", None),
        ];
        let steps = medians((0..6).flat_map(|_| by_name(&run)).collect());
        let found = Vec::from_iter(steps.iter().map(|s| (s.name.as_str(), s.median_ns, s.clock)));
        assert_eq!(found, [("seed", 30.0, Timer::Device), ("fit", 2000.0, Timer::Host)]);
    }
}
