//! Checks `find_clusters` without a map: from the sorted digits, in `f64`.

use rayon::prelude::*;
use soa_core::workload::Mismatch;

use super::{Digit, Tables, Thresholds};
use crate::PackedCluster;
use crate::check::{Passes, epsilons};

/// The digits by time and then by pad, and where each time bin starts.
struct Sorted {
    digits: Vec<Digit>,
    starts: Vec<usize>,
}

impl Sorted {
    fn new(digits: &[Digit]) -> Self {
        let mut digits = digits.to_vec();
        digits.sort_unstable_by_key(|digit| (digit.time, digit.pad));
        let end = digits.last().map_or(0, |digit| digit.time + 4);
        let starts = (0..end).map(|time| digits.partition_point(|digit| digit.time < time));
        Self { starts: starts.collect(), digits }
    }

    /// The digits within `reach` of `centre`, itself included.
    fn around(&self, centre: Digit, reach: u16) -> impl Iterator<Item = &Digit> {
        let (time, bins) = (centre.time as usize, usize::from(reach));
        (time.saturating_sub(bins)..=time + bins).flat_map(move |time| {
            let line = &self.digits[self.starts[time]..self.starts[time + 1]];
            let first = line.partition_point(|digit| digit.pad + reach < centre.pad);
            line[first..].iter().take_while(move |digit| digit.pad <= centre.pad + reach)
        })
    }

    fn cluster(&self, peak: Digit, thresholds: Thresholds) -> Option<Expected> {
        let rank = |digit: &Digit| (digit.charge, digit.pad, digit.time);
        if peak.charge <= thresholds.min_peak || self.around(peak, 1).any(|d| rank(d) > rank(&peak))
        {
            return None;
        }
        let window: Vec<&Digit> = self.around(peak, 2).collect();
        let weighted = |value: &dyn Fn(&Digit) -> f64| -> f64 {
            window.iter().map(|digit| f64::from(digit.charge) * value(digit)).sum()
        };
        let total = weighted(&|_| 1.0);
        let moments = |place: fn(&Digit) -> f64| {
            let mean = weighted(&place) / total;
            (mean, (weighted(&|digit| (place(digit) - mean).powi(2)) / total).sqrt())
        };
        let (time, sigma_time) = moments(|digit| digit.time.into());
        let (pad, sigma_pad) = moments(|digit| digit.pad.into());
        let (q_max, q_tot) = (f64::from(peak.charge), total.min(65535.0));

        // Whole charges add up exactly, so a total that equals the threshold is decided.
        let min_total = f64::from(thresholds.min_total);
        let is_whole = window.iter().all(|digit| digit.charge.fract() == 0.0);
        let slack = if is_whole { 0.0 } else { epsilons::<f32>(16.0, total) };
        let passes = match (total - slack > min_total, total + slack > min_total) {
            (true, _) => Passes::Yes,
            (_, true) => Passes::Maybe,
            _ => return None,
        };
        let steps = [time * 64.0, pad * 64.0, sigma_time * 32.0, sigma_pad * 32.0, q_max, q_tot];
        Some(Expected { steps, passes })
    }
}

struct Expected {
    /// Each field of the cluster, before it is rounded to a whole number.
    steps: [f64; 6],
    passes: Passes,
}

impl Expected {
    fn is(&self, cluster: &PackedCluster) -> bool {
        let PackedCluster { time_flags, pad, sigma_time, sigma_pad, q_max, q_tot } = *cluster;
        let found: [f64; 6] = [
            time_flags.into(),
            pad.into(),
            sigma_time.into(),
            sigma_pad.into(),
            q_max.into(),
            q_tot.into(),
        ];
        // A value near the middle between two steps may go to either.
        let slack = |i: usize| if i < 4 { 0.01 } else { epsilons::<f32>(16.0, self.steps[i]) };
        (0..6).all(|i| (found[i] - self.steps[i]).abs() <= 0.5 + slack(i))
    }
}

/// Each expected cluster must have one of its own in the list, in any order, and none be left over.
pub(super) fn check(before: &Tables, (.., clusters): &Tables) -> Result<(), Mismatch> {
    let (sorted, thresholds) = (Sorted::new(&before.0), before.3);
    let peaks = sorted.digits.par_iter().filter_map(|&digit| sorted.cluster(digit, thresholds));
    let mut expected: Vec<Expected> = peaks.collect();
    expected.sort_by_key(|cluster| cluster.passes != Passes::Yes);

    let mut by_time: Vec<(f64, usize)> =
        clusters.iter().zip(0..).map(|(cluster, row)| (cluster.time_flags.into(), row)).collect();
    by_time.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut is_claimed, mut missing) = (vec![false; clusters.len()], None);
    for wanted in &expected {
        let first = by_time.partition_point(|&(time, _)| time < wanted.steps[0] - 1.0);
        let mut near =
            by_time[first..].iter().take_while(|(time, _)| *time < wanted.steps[0] + 1.0);
        match near.find(|&&(_, row)| !is_claimed[row] && wanted.is(&clusters[row])) {
            Some(&(_, row)) => is_claimed[row] = true,
            None if wanted.passes == Passes::Yes => missing = missing.or(Some(wanted.steps)),
            None => {}
        }
    }
    let stray = is_claimed.iter().position(|claimed| !claimed);
    if stray.is_none() && missing.is_none() {
        return Ok(());
    }
    let found = stray.map_or("nothing".into(), |row| format!("{:?}", clusters[row]));
    let expected = missing.map_or("nothing".into(), |steps| format!("the fields {steps:.1?}"));
    Err(Mismatch::new(stray.unwrap_or(clusters.len()), "clusters", found, expected))
}

#[test]
fn the_check_rejects_small_errors() {
    use soa_core::workload::Rng;

    let mut input = super::generate::generate(500, &mut Rng::new(1));
    super::prepare(&mut input).unwrap();
    crate::check::assert_rejects(
        input,
        |(digits, shape, map, thresholds, clusters)| {
            digits.iter().for_each(|digit| super::map_digits(digit, *shape, &mut map.into()));
            for digit in digits {
                super::cluster_peaks(
                    digit,
                    *shape,
                    (&*map).into(),
                    *thresholds,
                    &mut clusters.into(),
                );
            }
        },
        check,
        &[
            |(.., clusters)| clusters[5].time_flags += 1,
            |(.., clusters)| clusters[5].time_flags |= 1 << 24,
            |(.., clusters)| clusters[5].pad += 1,
            |(.., clusters)| clusters[5].sigma_time += 1,
            |(.., clusters)| clusters[5].sigma_pad += 1,
            |(.., clusters)| clusters[5].q_max += 1,
            |(.., clusters)| clusters[5].q_tot += 1,
            |(.., clusters)| clusters.push(clusters[5]),
            |(.., clusters)| clusters.truncate(clusters.len() - 1),
        ],
    );
}
