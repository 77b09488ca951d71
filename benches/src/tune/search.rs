//! Picking the best of some shapes, without being fooled by noise.

use soa_core::{Error, LaunchShape};

use super::candidates::with_simd;
use crate::results::Estimate;

/// Each heat has this many rounds, and this many shapes go on from it.
const HEATS: [(usize, usize); 2] = [(3, 5), (9, 1)];

/// The final has as many pairs as fill this time, within these bounds.
const FINAL_NS: f64 = 0.4e9;
const FINAL_PAIRS: (usize, usize) = (20, 200);

/// A launch whose shape can be varied.
pub(super) trait Trial {
    /// Launches once, which also compiles, and checks the result.
    fn check(&mut self, shape: LaunchShape) -> Result<(), Error>;

    fn time_ns(&mut self, shape: LaunchShape) -> Result<f64, Error>;
}

#[derive(Default)]
pub(crate) struct Found {
    /// The default, unless another shape has beaten it.
    pub shape: LaunchShape,
    /// The other shapes that gave a right result.
    pub right: usize,
    /// Those that are beyond the device.
    pub refused: usize,
    /// Those that gave a wrong result. They take no further part.
    pub wrong: Vec<(LaunchShape, Error)>,
    /// The default's median and what `shape` saves of it, if they met in a final.
    pub duel: Option<(f64, Estimate)>,
}

/// Tries `first`, and `then` of the best among them.
///
/// The best of many noisy times looks better than it is. So the winner of the heats meets the
/// default in a final of new samples, whose number is fixed before it starts.
pub(super) fn search(
    trial: &mut impl Trial,
    first: Vec<LaunchShape>,
    then: impl Fn(LaunchShape) -> Vec<LaunchShape>,
) -> Result<Found, Error> {
    let (mut found, default) = (Found::default(), LaunchShape::default());
    let field = found.admit(trial, first)?;
    let best = heats(trial, default, field)?;
    let field = found.admit(trial, then(best))?;
    let best = heats(trial, best, field)?;
    if best == default {
        return Ok(found);
    }

    let pairs = (FINAL_NS / (2.0 * trial.time_ns(default)?)) as usize;
    let (mut defaults, mut savings) = (Vec::new(), Vec::new());
    for pair in 0..pairs.clamp(FINAL_PAIRS.0, FINAL_PAIRS.1) {
        // Each goes first in turn, in case that matters.
        let mut times = [0.0; 2];
        for turn in [pair % 2, 1 - pair % 2] {
            times[turn] = trial.time_ns([default, best][turn])?;
        }
        defaults.push(times[0]);
        savings.push(times[0] - times[1]);
    }
    let saving = Estimate::of(&savings);
    if saving.ci95[0] > 0.0 {
        found.shape = best;
    }
    found.duel = Some((Estimate::of(&defaults).median, saving));
    Ok(found)
}

/// Has `found` say whether AoS runs in SIMD lanes or a row at a time, whichever is faster. Launches
/// would find that out by themselves, but two runs might then measure different code.
pub(super) fn pin_lanes(trial: &mut impl Trial, found: &mut Found) -> Result<(), Error> {
    let ways = [true, false].map(|simd| with_simd(found.shape, simd));
    if let Some((&first, others)) = found.admit(trial, ways.into())?.split_first() {
        found.shape = heats(trial, first, others.into())?;
    }
    Ok(())
}

/// As [`search`], on a device whose times mean nothing.
pub(super) fn check_only(
    trial: &mut impl Trial,
    first: Vec<LaunchShape>,
    then: impl Fn(LaunchShape) -> Vec<LaunchShape>,
) -> Result<Found, Error> {
    let mut found = Found::default();
    found.admit(trial, [first, then(LaunchShape::default())].concat())?;
    Ok(found)
}

impl Found {
    /// The `shapes` that give a right result.
    fn admit(
        &mut self,
        trial: &mut impl Trial,
        shapes: Vec<LaunchShape>,
    ) -> Result<Vec<LaunchShape>, Error> {
        let mut right = Vec::new();
        for shape in shapes {
            match trial.check(shape) {
                Ok(()) => right.push(shape),
                Err(Error::Unsupported { .. }) => self.refused += 1,
                Err(error @ (Error::Wrong { .. } | Error::Fault { .. })) => {
                    self.wrong.push((shape, error))
                }
                Err(error) => return Err(error),
            }
        }
        self.right += right.len();
        Ok(right)
    }
}

/// The fastest of `holder` and `field`. They take turns, so that a drift in speed hits all alike.
fn heats(
    trial: &mut impl Trial,
    holder: LaunchShape,
    field: Vec<LaunchShape>,
) -> Result<LaunchShape, Error> {
    let mut field: Vec<_> = [holder].into_iter().chain(field).map(|s| (s, Vec::new())).collect();
    for (rounds, survivors) in HEATS {
        if field.len() <= survivors {
            continue;
        }
        for _ in 0..rounds {
            for (shape, times) in &mut field {
                times.push(trial.time_ns(*shape)?);
            }
        }
        field.iter_mut().for_each(|(_, times)| times.sort_by(f64::total_cmp));
        field.sort_by(|(_, a), (_, b)| a[a.len() / 2].total_cmp(&b[b.len() / 2]));
        field.truncate(survivors);
    }
    Ok(field[0].0)
}

#[cfg(test)]
mod tests {
    use soa_core::workload::Rng;
    use soa_core::{Backend, Device, Error, LaunchShape};

    use super::{Found, Trial, pin_lanes, search};
    use crate::tune::candidates::{around, first};

    /// A launch whose time is `cost`, within 5% either way, on a machine that keeps slowing down.
    struct Simulated {
        cost: fn(LaunchShape) -> f64,
        is_right: fn(LaunchShape) -> bool,
        noise: Rng,
        drift: f64,
    }

    impl Trial for Simulated {
        fn check(&mut self, shape: LaunchShape) -> Result<(), Error> {
            if (self.is_right)(shape) {
                return Ok(());
            }
            crate::check::a_fault(&Device::open("cpu")?)
        }

        fn time_ns(&mut self, shape: LaunchShape) -> Result<f64, Error> {
            self.drift *= 1.001;
            Ok(1e6 * (self.cost)(shape) * self.drift * self.noise.uniform(0.95, 1.05))
        }
    }

    fn found(seed: u64, cost: fn(LaunchShape) -> f64, is_right: fn(LaunchShape) -> bool) -> Found {
        let mut trial = Simulated { cost, is_right, noise: Rng::new(seed), drift: 1.0 };
        search(&mut trial, first(Backend::Cuda, Some(32), 1 << 20), |best| {
            around(Backend::Cuda, Some(32), best)
        })
        .unwrap()
    }

    #[test]
    fn noise_alone_replaces_the_default_no_more_often_than_the_interval_allows() {
        let fooled = |&seed: &u64| found(seed, |_| 1.0, |_| true).shape != LaunchShape::default();
        let fooled = (0..400).filter(fooled).count();
        assert!(fooled <= 20, "{fooled} of 400");
    }

    #[test]
    fn a_real_gain_is_found_in_block_rows_and_bounds() {
        let cost = |shape: LaunchShape| match (shape.block, shape.rows_per_thread, shape.min_blocks)
        {
            (Some(64), Some(4), Some(16)) => 0.7,
            (Some(64), Some(4), _) => 0.85,
            _ => 1.0,
        };
        for seed in 0..20 {
            let shape = found(seed, cost, |_| true).shape;
            assert_eq!(shape.to_string(), "block 64, rows per thread 4, min blocks 16");
        }
    }

    #[test]
    fn the_faster_way_for_aos_is_pinned_on_top_of_the_shape_that_won() {
        let one_lane: fn(LaunchShape) -> f64 =
            |shape| if shape.simd == Some(true) { 1.2 } else { 1.0 };
        for (cost, expected) in
            [(one_lane, "one lane"), (|s| 1.0 + f64::from(s.simd == Some(false)), "SIMD")]
        {
            let mut trial = Simulated { cost, is_right: |_| true, noise: Rng::new(1), drift: 1.0 };
            let mut found = Found::default();
            found.shape.chunk = Some(2048);
            pin_lanes(&mut trial, &mut found).unwrap();
            assert_eq!(found.shape.to_string(), format!("chunk 2048, {expected}"));
        }
    }

    #[test]
    fn a_wrong_shape_never_wins_however_fast() {
        let cost = |shape: LaunchShape| shape.block.map_or(1.0, |block| f64::from(block) / 256.0);
        let found = found(1, cost, |shape| shape.block != Some(32));
        assert_eq!((found.shape.block, found.wrong.len()), (Some(64), 5));
    }
}
