//! The verdicts on times, device by device.

use super::noise::Test;
use super::reading::Reading;
use super::{Change, Verdict};
use crate::lists::grouped_by;
use crate::results::{Kind, Times, lower_quartile};

/// Two copies of a table differ by up to about 5%, through where they lie in memory.
const NOISE_ON_A_GPU: f64 = 0.02;

/// A CPU shares its caches and its memory with whatever else runs.
const NOISE_ON_A_CPU: f64 = 0.04;

/// Judges those of `changes` that have times in both runs.
pub(super) fn judge(changes: &mut [Change<'_>], threshold: f64) {
    let timed = Vec::from_iter(changes.iter_mut().filter(|change| change.times().is_some()));
    let has_hardware = timed.iter().any(|change| change.setting.device_kind.is_hardware());
    let devices = grouped_by(timed, |change| {
        let has = |is_there: fn(&Times) -> bool| {
            change.times().is_some_and(|both| both.into_iter().all(is_there))
        };
        let references =
            (has(|times| times.solo.is_some()), has(|times| times.reference_ns.is_some()));
        (change.setting.hardware(), change.setting.device_kind, references)
    });
    for ((_, kind, (has_solo, has_reference)), mut changes) in devices {
        if has_hardware && !kind.is_hardware() {
            changes.iter_mut().for_each(|change| change.verdict = Verdict::Ignored);
            continue;
        }
        let is_on_cpu = matches!(kind, Kind::Cpu | Kind::Software);
        let test = Test {
            threshold: threshold.ln_1p(),
            usual_noise: if is_on_cpu { NOISE_ON_A_CPU } else { NOISE_ON_A_GPU },
            blames_all: has_reference || !is_on_cpu,
            blames_one: true,
        };
        if has_solo {
            let all = changes.iter().filter_map(|change| change.times()).flatten();
            let references = Vec::from_iter(all.filter_map(|times| Some(times.solo?.reference_ns)));
            let quiet_ns = lower_quartile(&references).expect("all have one");
            apply(&mut changes, test, |old, new| {
                Reading::solo(old, new, quiet_ns).expect("both have one")
            });
        }
        // Beside those on one thread, times on all threads only find a loss that most kernels share.
        apply(&mut changes, Test { blames_one: !has_solo, ..test }, Reading::rounds);
    }
}

/// Keeps the graver verdict, where a cell has one already.
fn apply(changes: &mut [&mut Change<'_>], test: Test, read: impl Fn(&Times, &Times) -> Reading) {
    let timed = changes.iter_mut().filter_map(|change| Some((change.times()?, change)));
    let kernels =
        grouped_by(timed.map(|([old, new], change)| (read(old, new), change)), |(_, change)| {
            (change.setting.kernel.clone(), change.setting.work(), change.setting.tuned)
        });
    let readings =
        kernels.iter().map(|(_, cells)| cells.iter().map(|(reading, _)| *reading).collect());
    let verdicts = test.judge(&Vec::from_iter(readings));
    let cells = kernels.into_iter().flat_map(|(_, cells)| cells);
    for ((reading, change), verdict) in cells.zip(verdicts.concat()) {
        if change.judged.is_none() || verdict < change.verdict {
            (change.verdict, change.judged) = (verdict, Some(reading.change.exp()));
        }
    }
}
