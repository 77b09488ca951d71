//! The median of some samples, and how well it is known.

/// With fewer samples, even the least and the greatest enclose the median less than 95% of the time.
pub(crate) const MIN_SAMPLES: usize = 6;

/// Two copies of one table differ by up to about this factor, through where they lie in memory.
/// That is the same in all their samples, so no interval shows it.
const PLACEMENT: f64 = 1.05;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Estimate {
    pub median: f64,
    /// Holds the true median with a probability of at least 95%, whatever the distribution.
    pub ci95: [f64; 2],
}

impl Estimate {
    /// Summarises at least [`MIN_SAMPLES`] samples.
    pub(crate) fn of(samples: &[f64]) -> Self {
        let mut sorted = samples.to_vec();
        sorted.sort_by(f64::total_cmp);
        let (n, rank) = (sorted.len(), lower_rank(sorted.len()));
        Self {
            median: sorted[(n - 1) / 2].midpoint(sorted[n / 2]),
            ci95: [sorted[rank - 1], sorted[n - rank]],
        }
    }

    /// Applies `combine` to the medians of `parts`, and to each end of their intervals. If it only
    /// grows with its arguments, that errs on the wide side for independent parts.
    pub(crate) fn combine(parts: &[Self], combine: impl Fn(&[f64]) -> f64) -> Self {
        let of = |pick: fn(&Self) -> f64| combine(&Vec::from_iter(parts.iter().map(pick)));
        Self {
            median: of(|part| part.median),
            ci95: [of(|part| part.ci95[0]), of(|part| part.ci95[1])],
        }
    }

    /// This divided by an independent `other`.
    pub(crate) fn over(&self, other: &Self) -> Self {
        let ci95 = [self.ci95[0] / other.ci95[1], self.ci95[1] / other.ci95[0]];
        Self { median: self.median / other.median, ci95 }
    }

    /// How far the farther end of the interval is from the median, as a share of the median.
    pub(crate) fn uncertainty(&self) -> f64 {
        let [low, high] = self.ci95;
        (self.median - low).max(high - self.median) / self.median
    }

    /// Whether this time is less than `other` by more than chance explains.
    pub(crate) fn beats(&self, other: &Self) -> bool {
        self.ci95[1] < other.ci95[0] && self.median * PLACEMENT < other.median
    }
}

pub(crate) fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

/// The rank, from 1, of the sample at which the interval starts.
///
/// Each sample lies below the true median with probability ½, so their number is binomial. This is
/// the greatest rank that it falls short of with a probability of at most 2.5%.
fn lower_rank(samples: usize) -> usize {
    let n = samples as f64;
    // In logarithms, since 2⁻ⁿ underflows from about a thousand samples.
    let (mut ln_exactly, mut at_most, mut below) = (n * 0.5f64.ln(), 0.0, 0);
    loop {
        at_most += ln_exactly.exp();
        if at_most > 0.025 {
            return below;
        }
        ln_exactly += ((n - below as f64) / (below + 1) as f64).ln();
        below += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::{Estimate, MIN_SAMPLES, lower_rank};

    #[test]
    fn the_interval_has_the_ranks_of_the_sign_test() {
        for (n, low, high) in [(6, 1, 6), (9, 2, 8), (20, 6, 15), (100, 40, 61), (2000, 956, 1045)]
        {
            let descending: Vec<f64> = (1..=n).rev().map(f64::from).collect();
            let median = f64::from(n + 1) / 2.0;
            assert_eq!(
                Estimate::of(&descending),
                Estimate { median, ci95: [low.into(), high.into()] }
            );
        }
    }

    #[test]
    fn one_sample_less_than_the_minimum_has_no_interval() {
        assert_eq!(lower_rank(MIN_SAMPLES - 1), 0);
    }

    #[test]
    fn an_outlier_moves_neither_the_median_nor_the_interval() {
        let estimate = Estimate::of(&[10.0, 11.0, 12.0, 13.0, 14.0, 15.0, 16.0, 17.0, 1e9]);
        assert_eq!(estimate, Estimate { median: 14.0, ci95: [11.0, 17.0] });
    }
}
