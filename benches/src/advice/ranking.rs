//! Layouts in the order of their weighted time.

use crate::results::{Comparison, Estimate};

pub(crate) struct Standing {
    /// Its place among the cells of each comparison.
    pub cell: usize,
    /// The weighted mean of a launch.
    pub ns: Estimate,
    /// From AoS, for the kernel whose tables take longest.
    pub convert_ns: Option<f64>,
}

/// The layouts that are timed in all `comparisons`, fastest first. Each comparison has its weight,
/// and the same layouts.
pub(crate) fn rank(comparisons: &[(f64, Comparison)]) -> Vec<Standing> {
    let total: f64 = comparisons.iter().map(|(weight, _)| weight).sum();
    let mean = |times: &[f64]| {
        times.iter().zip(comparisons).map(|(ns, (weight, _))| ns * weight / total).sum()
    };
    let cells = comparisons.first().map_or(0, |(_, first)| first.cells.len());
    let standings = (0..cells).filter_map(|cell| {
        let all = comparisons.iter().map(|(_, comparison)| comparison.cells[cell].outcome.times());
        let all = all.collect::<Option<Vec<_>>>()?;
        let convert_ns = all.iter().filter_map(|times| times.transfers.convert_ns).reduce(f64::max);
        Some(Standing {
            cell,
            ns: Estimate::combine(&Vec::from_iter(all.iter().map(|times| times.ns)), mean),
            convert_ns,
        })
    });
    let mut standings = Vec::from_iter(standings);
    standings.sort_by(|a, b| a.ns.median.total_cmp(&b.ns.median));
    standings
}

impl Standing {
    /// The launches after which converting from `aos` has paid for itself, if this is surely faster.
    pub(crate) fn pays_after(&self, aos: &Self) -> Option<usize> {
        let saving = self.ns.beats(&aos.ns).then_some(aos.ns.median - self.ns.median)?;
        Some((self.convert_ns? / saving).ceil() as usize)
    }
}

#[cfg(test)]
mod tests {
    use crate::results::{Cell, Comparison, Estimate, Outcome, Setting, Times, Transfers};

    /// A time of 0 stands for a layout that failed. Each converts in 1,000 ns.
    fn comparison(times: [f64; 3]) -> Comparison {
        let cells = times.map(|median| {
            let transfers = Transfers { convert_ns: Some(1000.0), ..Transfers::default() };
            let times = Times {
                ns: Estimate { median, ci95: [median; 2] },
                samples: 9,
                quickest: None,
                vs_aos: None,
                transfers,
            };
            let outcome = if median > 0.0 {
                Outcome::Timed(times.into())
            } else {
                Outcome::Failed(String::new())
            };
            Cell { layout: String::new(), outcome, shapes: String::new() }
        });
        Comparison { setting: Setting::default(), cells: cells.into() }
    }

    #[test]
    fn the_weights_decide_and_a_conversion_pays_once_its_savings_add_up() {
        let ranked = |weight| {
            super::rank(&[
                (weight, comparison([200.0, 100.0, 1.0])),
                (1.0, comparison([100.0, 280.0, 0.0])),
            ])
        };
        assert_eq!(Vec::from_iter(ranked(1.0).iter().map(|standing| standing.cell)), [0, 1]);
        let [other, aos] = &ranked(3.0)[..] else { panic!("the layout that failed has no place") };
        assert_eq!((other.cell, other.ns.median, aos.ns.median), (1, 145.0, 175.0));
        assert_eq!((other.pays_after(aos), aos.pays_after(other)), (Some(34), None));
    }
}
